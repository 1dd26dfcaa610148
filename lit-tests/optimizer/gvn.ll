; Equal expressions become one, constants propagate, and a decided branch loses its other arm.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=gvn --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @twice(
; OFF: mul i32 %b, %a

; The survivor promises only what both did.
; CHECK-LABEL: @twice(
; CHECK: %x = mul i32 %a, %b
; CHECK-NEXT: call void @use(i32 %x, i32 %x)
define void @twice(i32 %a, i32 %b) {
  %x = mul nsw i32 %a, %b
  %y = mul i32 %b, %a
  call void @use(i32 %x, i32 %y)
  ret void
}

; CHECK-LABEL: @decided(
; CHECK-NOT: call
; CHECK: ret i32 42
define i32 @decided() {
entry:
  %six = add i32 2, 4
  %is_six = icmp eq i32 %six, 6
  br i1 %is_six, label %join, label %never
never:
  call void @use(i32 0, i32 0)
  br label %join
join:
  %factor = phi i32 [ 7, %entry ], [ 0, %never ]
  %r = mul i32 %six, %factor
  ret i32 %r
}

; Two freezes of one value may differ from it, but need not differ from each other.
; CHECK-LABEL: @frozen(
; CHECK: freeze
; CHECK: sub i32 %f, %a
define i32 @frozen(i32 %a) {
  %f = freeze i32 %a
  %r = sub i32 %f, %a
  ret i32 %r
}

declare void @use(i32, i32)
