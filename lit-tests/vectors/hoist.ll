; An unsigned compare flips the top bits of both sides. The constant, and the side that does not change,
; are made ready before the loop.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=hoist-vectors %s -o - | FileCheck %s --check-prefix=OFF

; CHECK: pxor .LCPI
; CHECK: {{^}}.LBB
; CHECK: pxor {{[^.]}}
; CHECK-NOT: pxor
; OFF: {{^}}.LBB
; OFF-COUNT-2: pxor .LCPI
define void @above(ptr %p, <4 x i32> %limit, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr <4 x i32>, ptr %p, i32 %i
  %v = load <4 x i32>, ptr %at
  %above = icmp ugt <4 x i32> %v, %limit
  %mask = sext <4 x i1> %above to <4 x i32>
  store <4 x i32> %mask, ptr %at
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: fill:
; CHECK: .LCPI
; CHECK-NOT: .LCPI
; CHECK: ret
define void @fill(ptr %p, ptr %q) {
  store <16 x i8> splat (i8 5), ptr %p
  store <16 x i8> splat (i8 5), ptr %q
  ret void
}
