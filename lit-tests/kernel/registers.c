// Global register variables.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -O2 %s -o %t && %t
// RUN: icefold-cc -O0 %s -o %t && %t
// RUN: icefold-cc -O2 -fno-pic -S %s -o - | FileCheck %s
register unsigned long stack_pointer __asm__("esp");

// Naming esp as an operand costs no frame.
// CHECK-LABEL: calls:
// CHECK-NOT: {{ebp|, %esp}}
// CHECK: ret
void calls(void) { __asm__ volatile("nop" : "+r"(stack_pointer)); }

int main(void) {
  volatile int local = 0;
  calls();
  unsigned long before = stack_pointer;
  stack_pointer = before - 32;
  unsigned long after = stack_pointer;
  stack_pointer = before;
  return (unsigned long)&local - before > 64 || before - after != 32;
}
