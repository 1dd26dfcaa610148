; The frame that a longjmp returns to keeps all its variables, however few the frame that jumps has.
; RUN: exits 42 icefold --interpret %s

@buffer = global [64 x i32] zeroinitializer

declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)

define void @leave() {
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
}

define i32 @main() {
  %kept = alloca i32
  store volatile i32 42, ptr %kept
  %again = call i32 @setjmp(ptr @buffer)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %jump, label %done
jump:
  call void @leave()
  unreachable
done:
  %result = load volatile i32, ptr %kept
  ret i32 %result
}
