// Values that were computed before a setjmp are intact after the longjmp, although the code between
// them has long stopped using them and needs frame slots of its own.
// REQUIRES: libc, clang-22
// RUN: clang-22 -m32 -O1 -S -emit-llvm %s -o %t.ll
// RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %t.ll -o %t.o && %cc %t.o -o %t && exits 36 %t
// RUN: icefold -O2 --stats -filetype=null %t.ll 2>&1 | FileCheck %s
// CHECK: fallback: fast register allocation (a call returns twice)

#include <setjmp.h>

static jmp_buf back;
static volatile int counter;

__attribute__((noinline)) static int next(void) { return ++counter; }

int main(void) {
  int a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next(), h = next();
  if (setjmp(back)) return a + b + c + d + e + f + g + h;
  int p = next(), q = next(), r = next(), s = next(), t = next(), u = next(), v = next(), w = next();
  counter = next() + p * q + r * s + t * u + v * w;
  longjmp(back, 1);
}
