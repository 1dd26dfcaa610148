// A handler keeps every register and the flags, and pops its error code. Here the frame is pushed by hand.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -O2 -mgeneral-regs-only -fno-pic -no-pie %s -o %t && %t | FileCheck %s
// RUN: icefold-cc -O0 -mgeneral-regs-only -fno-pic -no-pie %s -o %t && %t | FileCheck %s
int printf(const char *, ...);

struct frame { unsigned ip, cs, flags; };
volatile unsigned seen, direction;

__attribute__((no_caller_saved_registers, noinline)) void note(unsigned what) {
  __asm__ volatile("pushf; pop %0; xor %%ecx, %%ecx; xor %%edx, %%edx" : "=a"(direction) : : "ecx", "edx");
  seen += what;
}

__attribute__((interrupt)) void timer(struct frame *frame) { note(frame->flags >> 10 & 1); }
__attribute__((interrupt)) void fault(struct frame *frame, unsigned code) { note(code), frame->ip += 2; }

int main(void) {
  unsigned a = 1, c = 2, d = 3;
  __asm__ volatile("std; pushf; push %%cs; call timer; cld\n"
                   "push $100; call note; lea 4(%%esp), %%esp\n"
                   "pushf; push %%cs; push $1f; push $10; jmp fault\n"
                   "1: ud2"
                   : "+a"(a), "+c"(c), "+d"(d) : : "memory");
  // CHECK: 1 2 3 111 0
  printf("%u %u %u %u %u\n", a, c, d, seen, direction >> 10 & 1);
}
