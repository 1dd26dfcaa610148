; An exponent is a signed integer of any width.
; RUN: exits 42 icefold --interpret %s

define i32 @main() {
  %sixteen = call float @llvm.ldexp.f32.i16(float 64.0, i16 -2)
  %four = call float @llvm.powi.f32.i16(float 0.5, i16 -2)
  %zero = call float @llvm.ldexp.f32.i64(float 1.0, i64 -4294967296)
  %parts = call { float, i64 } @llvm.frexp.f32.i64(float 0.125)
  %exponent = extractvalue { float, i64 } %parts, 1
  %minus_two = sitofp i64 %exponent to float
  %a = fadd float %sixteen, %four
  %b = fadd float %a, %zero
  %c = fsub float %b, %minus_two
  %d = fptosi float %c to i32
  %result = add i32 %d, 20
  ret i32 %result
}
