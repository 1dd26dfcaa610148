; A last call becomes a tail call, unless it may see the frame.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=tail-calls --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @last(
; OFF-NOT: tail call
; OFF: ret

; CHECK-LABEL: @last(
; CHECK: %r = tail call
; CHECK-NEXT: ret i32 %r
define i32 @last(i1 %c) {
entry:
  br i1 %c, label %call, label %done
call:
  %r = call i32 @use(ptr null)
  br label %done
done:
  %result = phi i32 [ %r, %call ], [ 0, %entry ]
  ret i32 %result
}

; CHECK-LABEL: @lends(
; CHECK: %r = call
define i32 @lends() {
  %local = alloca i32
  call i32 @use(ptr %local)
  %r = call i32 @use(ptr null)
  ret i32 %r
}

declare i32 @use(ptr)
