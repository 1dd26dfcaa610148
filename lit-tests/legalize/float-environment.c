// Expansions keep errno, the rounding mode and the invalid-operation flag as the library would.
// REQUIRES: libc, clang-22
// RUN: clang-22 -m32 -msse2 -O1 -S -emit-llvm %s -o %t.ll
// RUN: icefold -O0 --verify-each -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -lm -o %t && %t | FileCheck %s
// RUN: icefold -O2 --verify-each -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -lm -o %t && %t | FileCheck %s
// RUN: icefold -O2 %t.ll -o %t.s && grep -q sqrtsd %t.s
// RUN: icefold -O2 --disable=inline-sqrt %t.ll -o - > %t.s && not grep sqrtsd %t.s
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

volatile double nine = 9, negative = -1, large = 3e9;
volatile unsigned zero, converted;
volatile unsigned long long wide_zero;

__attribute__((noinline)) static void strictly(void) {
#pragma STDC FENV_ACCESS ON
  fesetround(FE_DOWNWARD);
  feclearexcept(FE_ALL_EXCEPT);
  converted = large;
  int invalid = fetestexcept(FE_INVALID);
  printf("%g %g %u %d\n", (double)zero, (double)wide_zero, converted, invalid);
}

int main(void) {
  errno = 0;
  double root = sqrt(nine);
  // CHECK: 3 0
  printf("%g %d\n", root, errno);
  root = sqrtf(negative);
  // CHECK-NEXT: 1 1
  printf("%d %d\n", root != root, errno == EDOM);
  // CHECK-NEXT: {{^}}0 0 3000000000 0
  strictly();
}
