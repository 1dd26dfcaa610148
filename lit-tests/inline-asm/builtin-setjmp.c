// `__builtin_longjmp` comes back through other frames, with the variables and saved registers intact.
// REQUIRES: clang-22, libc
// RUN: for flags in -O0 -O2; do icefold-cc $flags %s -o %t && %t | FileCheck %s || exit 1; done
// CHECK: 3 rounds, 21 kept

#include <stdio.h>

void *buffer[5];
volatile int rounds, seven = 7;

__attribute__((noinline)) void leave(int depth) {
  if (depth > 0) leave(depth - 1);
  rounds++;
  __builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) int repeat(int kept) {
  if (__builtin_setjmp(buffer) == 0 || rounds < 3) leave(seven);
  return kept;
}

int main(void) {
  int a = seven, b = seven, sum = repeat(seven);
  printf("%d rounds, %d kept\n", rounds, sum + a + b);
}
