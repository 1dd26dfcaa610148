// A sanitizer's report names inlined frames.
// REQUIRES: clang-22, libc, llvm-symbolizer-22
// RUN: icefold-cc -O2 -g -fsanitize=address %s -o %t
// RUN: ASAN_SYMBOLIZER_PATH=$(which llvm-symbolizer-22) exits 1 %t 2>&1 | FileCheck %s

#include <stdlib.h>

// CHECK: heap-buffer-overflow
// CHECK: #0 {{.*}} in last {{.*}}sanitizer.c:[[@LINE+1]]
static int last(volatile int *cells, int count) { return cells[count]; }

// CHECK-NEXT: #1 {{.*}} in main {{.*}}sanitizer.c:[[@LINE+1]]
int main(int count, char **words) { return last(calloc(count, sizeof(int)), count); }
