; A load that is hoisted to where it might not have run loses its `!tbaa`, since the bytes may have another type.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 0 %t

@cell = global i32 1
@addr = global ptr @cell
@sink = global i32 0

define i32 @f(ptr %q, i32 %n, i1 %isint) noinline {
e:
  br label %l1
l1:
  %i1 = phi i32 [0, %e], [%j1, %k1]
  br i1 %isint, label %r1, label %k1
r1:
  %v1 = load i32, ptr @cell, !tbaa !4
  store i32 %v1, ptr @sink
  br label %k1
k1:
  %j1 = add i32 %i1, 1
  %c1 = icmp ult i32 %j1, %n
  br i1 %c1, label %l1, label %m
m:
  store i32 0, ptr %q, !tbaa !5
  br label %l2
l2:
  %i2 = phi i32 [0, %m], [%j2, %k2]
  br i1 %isint, label %r2, label %k2
r2:
  %v2 = load i32, ptr @cell, !tbaa !4
  store i32 %v2, ptr @sink
  br label %k2
k2:
  %j2 = add i32 %i2, 1
  %c2 = icmp ult i32 %j2, %n
  br i1 %c2, label %l2, label %x
x:
  %y = load i32, ptr @cell, !tbaa !5
  ret i32 %y
}

define i32 @main() {
  %p = load volatile ptr, ptr @addr
  %r = call i32 @f(ptr %p, i32 3, i1 false)
  ret i32 %r
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"long", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
