; A local definition of a routine that code generation calls by name is kept, and keeps its convention.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 49 %t

@x = global double 2.5
@n = global i64 100000000000

define internal double @sin(double %x) noinline {
  ret double %x
}

define internal i64 @__udivdi3(i64 %a, i64 %b) noinline {
  ret i64 7
}

define i32 @main() {
  %x = load volatile double, ptr @x
  %called = call double @sin(double 40.0)
  %lowered = call double @llvm.sin.f64(double %x)
  %both = fadd double %called, %lowered
  %whole = fptosi double %both to i32
  %a = load volatile i64, ptr @n
  %b = load volatile i64, ptr @n
  %quotient = udiv i64 %a, %b
  %low = trunc i64 %quotient to i32
  %result = add i32 %whole, %low
  ret i32 %result
}
