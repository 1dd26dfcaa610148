; A store may give allocated memory a new type, so `!tbaa` does not make a store dead or idle.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 15 %t

@cell = global i32 0
@address = global ptr @cell

; The first store is read as a long, before the bytes become an int.
define i32 @read_between(ptr %p, ptr %q) noinline {
  store i32 1, ptr %p, !tbaa !5
  %x = load i32, ptr %q, !tbaa !5
  store i32 9, ptr %p, !tbaa !4
  ret i32 %x
}

define void @stored_again(ptr %p, ptr %q) noinline {
  store i32 2, ptr %p, !tbaa !4
  store i32 0, ptr %q, !tbaa !5
  store i32 2, ptr %p, !tbaa !4
  ret void
}

define void @stored_back(ptr %p, ptr %q) noinline {
  %old = load i32, ptr %p, !tbaa !4
  store i32 0, ptr %q, !tbaa !5
  store i32 %old, ptr %p, !tbaa !4
  ret void
}

; The second store changes only the type. Inlining has the code simplified once more.
define internal i32 @retype(ptr %p, ptr %q, i32 %v) {
  %before = load i32, ptr %q, !tbaa !5
  store i32 %v, ptr %p, !tbaa !4
  store i32 %v, ptr %p, !tbaa !5
  %after = load i32, ptr %q, !tbaa !5
  %sum = add i32 %before, %after
  ret i32 %sum
}

define i32 @retyped(ptr %p, ptr %q, i32 %v) noinline {
  %sum = call i32 @retype(ptr %p, ptr %q, i32 %v)
  ret i32 %sum
}

define i32 @main() {
  %p = load volatile ptr, ptr @address
  %one = call i32 @read_between(ptr %p, ptr %p)
  call void @stored_again(ptr %p, ptr %p)
  %two = load volatile i32, ptr %p
  store volatile i32 4, ptr %p
  call void @stored_back(ptr %p, ptr %p)
  %four = load volatile i32, ptr %p
  store volatile i32 0, ptr %p
  %eight = call i32 @retyped(ptr %p, ptr %p, i32 8)
  %three = or i32 %one, %two
  %seven = or i32 %three, %four
  %all = or i32 %seven, %eight
  ret i32 %all
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"long", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
