// A function that nothing defines is called only behind __builtin_object_size.
// REQUIRES: clang-22, libc
// RUN: for level in -O0 -O2; do icefold-cc $level %s -o %t && %t | FileCheck %s || exit 1; done
// CHECK: ok
#include <stdio.h>
void overflow_detected(void);
static inline __attribute__((always_inline)) void put(char *p, unsigned n) { if (__builtin_object_size(p, 0) != (size_t)-1) { if (n > __builtin_object_size(p,0)) overflow_detected(); } p[0] = 0; }
int main(int argc, char **argv) { put(argv[0], 1); puts("ok"); }
