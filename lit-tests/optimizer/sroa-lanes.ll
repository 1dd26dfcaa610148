; A slot that is accessed both as a vector and by its lanes becomes a vector.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=exe %s -o %t 2>&1 | FileCheck %s
; RUN: exits 42 %t

; CHECK-LABEL: @lanes(
; CHECK-NOT: {{load|store}}
; CHECK: ret i32
define i32 @lanes(float %a, i32 %bits, <4 x float> %v) noinline {
  %slot = alloca [4 x float]
  store <4 x float> %v, ptr %slot
  store float %a, ptr %slot
  %last = getelementptr i8, ptr %slot, i32 12
  store i32 %bits, ptr %last
  %whole = load <4 x float>, ptr %slot
  %twice = fadd <4 x float> %whole, %whole
  store <4 x float> %twice, ptr %slot
  %second = getelementptr i8, ptr %slot, i32 4
  %x = load float, ptr %slot
  %y = load float, ptr %second
  %z = load float, ptr %last
  %xy = fadd float %x, %y
  %sum = fadd float %xy, %z
  %result = fptosi float %sum to i32
  ret i32 %result
}

; CHECK-LABEL: @main(
define i32 @main() {
  %result = call i32 @lanes(float 16.0, i32 1065353216, <4 x float> <float 0.0, float 4.0, float 0.0, float 9.0>)
  ret i32 %result
}
