// Assembly that takes only a constant stands behind __builtin_constant_p.
// REQUIRES: clang-22, libc
// RUN: for level in -O0 -O2; do icefold-cc $level %s -o %t && %t | FileCheck %s || exit 1; done
// CHECK: 6
#include <stdio.h>
#define shift(v, n) ({ unsigned r = (v); if (__builtin_constant_p(n)) __asm__("shll %1, %0" : "+r"(r) : "i"(n)); else __asm__("shll %b1, %0" : "+r"(r) : "c"(n)); r; })
int main(int argc, char **argv) { printf("%u\n", shift(3, argc)); }
