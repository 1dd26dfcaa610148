// A function that nothing defines is called only behind __builtin_constant_p.
// REQUIRES: clang-22, libc
// RUN: for level in -O0 -O2; do icefold-cc $level %s -o %t && %t | FileCheck %s || exit 1; done
// CHECK: ok
#include <stdio.h>
void size_is_wrong(void);
#define check(n) do { if (__builtin_constant_p(n) && (n) > 10) size_is_wrong(); } while (0)
int main(int argc, char **argv) { check(argc); puts("ok"); }
