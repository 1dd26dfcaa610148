; A double that is reloaded from its place among the arguments is no aligned 16-byte operand.
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

@pair = global <2 x double> zeroinitializer

define void @clobber() {
  ret void
}

define double @join(i32 %misalign, double %low, double %high) {
  %sum = fadd double %low, %high
  call void @clobber()
  %half = insertelement <2 x double> poison, double %low, i32 0
  %both = insertelement <2 x double> %half, double %high, i32 1
  store <2 x double> %both, ptr @pair
  ret double %sum
}

define i32 @main() {
  call double @join(i32 0, double 1.0, double 42.0)
  %high = load double, ptr getelementptr (i8, ptr @pair, i32 8)
  %status = fptosi double %high to i32
  ret i32 %status
}
