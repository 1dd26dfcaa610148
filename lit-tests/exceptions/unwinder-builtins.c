// The builtins that an unwinder is written with: a frame's address, and a return to any handler and stack.
// REQUIRES: clang-22, libc
// RUN: for level in -O0 -O2; do icefold-cc $level -fno-pie -no-pie %s -o %t && %t | FileCheck %s || exit 1; done
// CHECK: returned 7, landed with the stack 16 higher
#include <stdio.h>
#include <stdlib.h>

char *frame;
void landing(void);
__asm__(".text; landing: movl %esp, %eax; andl $-16, %esp; subl $12, %esp; pushl %eax; call landed");
void landed(char *stack) {
  printf("landed with the stack %d higher\n", (int)(stack - frame));
  exit(0);
}

__attribute__((noinline)) int leave(int really) {
  __builtin_unwind_init();
  frame = __builtin_dwarf_cfa();
  if (really) __builtin_eh_return(16, (void *)landing);
  return 7;
}

int main(int count, char **words) {
  printf("returned %d, ", leave(count - 1));
  return leave(count);
}
