; Arithmetic that C does in wide lanes is done in the narrow ones.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not=punpck
; RUN: icefold -O2 --disable=vector-idioms %s -o - | FileCheck %s --check-prefix=OFF --implicit-check-not=pavgb

; OFF: punpcklbw
; CHECK-LABEL: average:
; CHECK: pavgb
; CHECK-NEXT: ret
define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %rounded = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %rounded, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %result = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %result
}

; CHECK-LABEL: high_product:
; CHECK: pmulhw
; CHECK-NEXT: ret
define <8 x i16> @high_product(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %high = lshr <8 x i32> %product, splat (i32 16)
  %result = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %result
}

; CHECK-LABEL: distance:
; CHECK-COUNT-2: psubusb
; CHECK-NEXT: por
define <16 x i8> @distance(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %difference = sub <16 x i32> %x, %y
  %size = call <16 x i32> @llvm.abs.v16i32(<16 x i32> %difference, i1 true)
  %result = trunc <16 x i32> %size to <16 x i8>
  ret <16 x i8> %result
}

; CHECK-LABEL: subtract_to_zero:
; CHECK: psubusw
define <8 x i16> @subtract_to_zero(<8 x i16> %a, <8 x i32> %b) {
  %x = zext <8 x i16> %a to <8 x i32>
  %left = call <8 x i32> @llvm.usub.sat.v8i32(<8 x i32> %x, <8 x i32> %b)
  %result = trunc <8 x i32> %left to <8 x i16>
  ret <8 x i16> %result
}

; CHECK-LABEL: clamp:
; CHECK-NOT: pcmpgt
; CHECK: packssdw %xmm1, %xmm0
; CHECK-NEXT: ret
define <8 x i16> @clamp(<8 x i32> %a) {
  %raised = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %a, <8 x i32> splat (i32 -32768))
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %raised, <8 x i32> splat (i32 32767))
  %result = trunc <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %result
}
