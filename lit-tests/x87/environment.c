// Strict code sees the rounding mode and raises the exceptions that C asks for. Other code leaves both as they are.
// REQUIRES: clang-22, libc
// RUN: for flags in -O0 -O2 '-O2 -march=i486' '-O0 -march=i686' '-O2 -march=pentium3'; do \
// RUN:   icefold-cc $flags %s -lm -o %t && %t | FileCheck --match-full-lines %s || exit 1; done
#include <fenv.h>
#include <math.h>
#include <stdio.h>

volatile double not_a_number = NAN, one = 1, three = 3, huge = 1e300, out;
volatile float big = 1e30f;
volatile int sink;

__attribute__((noinline)) double relaxed(double a, double b) { return (int)a + a * b / three; }

#pragma STDC FENV_ACCESS ON

#define RAISED(statement) (feclearexcept(FE_ALL_EXCEPT), ({ statement; }), fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT))

int main(void) {
  double a = one, b = three, nan = not_a_number, large = huge;
  float single = big;
  // CHECK: 1 0 0 4 8 8 16 0
  printf("%d ", RAISED(sink = nan < a));
  printf("%d ", RAISED(sink = nan == a));
  printf("%d ", RAISED(out = isless(nan, a) ? nan : a));
  printf("%d ", RAISED((void)(a / (b - b))));
  printf("%d ", RAISED((void)(large * large)));
  printf("%d ", RAISED((void)(single * single)));
  printf("%d ", RAISED((void)(a / large / large)));
  printf("%d\n", RAISED(out = fmin(nan, a)));

  // The same division is neither merged with another, nor moved past the change of mode.
  // CHECK-NEXT: 0x1.5555555555556p-2 0x1.5555555555555p-2 1 2
  fesetround(FE_UPWARD);
  double up = a / b;
  out = relaxed(a, b);
  int kept = fegetround() == FE_UPWARD, named = __builtin_flt_rounds();
  fesetround(FE_DOWNWARD);
  double down = a / b;
  fesetround(FE_TONEAREST);
  printf("%a %a %d %d\n", up, down, kept, named);
}
