// Linux asserts at compile time what only a range analysis can prove, so LLVM optimises it, and -v says so.
// REQUIRES: clang-22
// RUN: icefold-cc -v -O2 -D__KERNEL__ -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: LLVM's optimiser, for -D__KERNEL__
void unproved(void) __attribute__((error("it may be negative")));

long pause(unsigned long time) {
  long half = 1 + (long)(time < 200 ? time : 200) / 2;
  if (!(__builtin_constant_p(half >= 0) && half >= 0)) unproved();
  return half;
}
