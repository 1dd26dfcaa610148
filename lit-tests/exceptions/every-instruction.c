// The unwinding rules are right at every instruction, as profilers and signal handlers need: the
// program single-steps itself, and walks back to `main` after each step.
// REQUIRES: clang-22, libc, as
// RUN: for flags in -O0 '-O2 -fPIC' '-O2 -fno-omit-frame-pointer' '-O2 -mstackrealign' '-O2 -fstack-clash-protection -fstack-protector-all'; do \
// RUN:   icefold-cc $flags %s -o %t && LD_BIND_NOW=1 %t | FileCheck %s || exit 1; done
// CHECK: {{[0-9][0-9][0-9]+}} steps, 0 lost

#include <signal.h>
#include <stdio.h>
#include <unwind.h>

#define APART __attribute__((noinline))

int main(void);
static volatile int steps, lost, seed = 3;
static char *volatile escaped;

static _Unwind_Reason_Code find_main(struct _Unwind_Context *frame, void *found) {
  *(int *)found |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)main;
  return _URC_NO_REASON;
}

static void on_step(int signal) {
  int found = 0;
  _Unwind_Backtrace(find_main, &found);
  steps++;
  lost += !found;
}

typedef struct { int words[5]; } Five;

APART Five by_value(Five five, double scale) { five.words[seed] *= scale; return five; }
APART __attribute__((stdcall)) int callee_pops(int a, long long b) { return a ? a + b : by_value((Five){0}, b).words[1]; }
APART int dynamic(int size) { char bytes[size]; escaped = bytes; return callee_pops(size, 1); }
APART int large(int early) { if (early) return 1; char bytes[40000]; escaped = bytes; return dynamic(seed); }
APART int medium(void) { char bytes[9000]; escaped = bytes; return large(1) + large(0); }

APART int work(int a) {
  int sum = 0;
  for (int round = 0; round < a; round++) sum += round & 1 ? callee_pops(0, sum) : medium() * round;
  return callee_pops(sum, a);
}

__attribute__((naked)) void set_flags(unsigned flags) {
  __asm__("push 4(%esp)\n.cfi_adjust_cfa_offset 4\npopf\n.cfi_adjust_cfa_offset -4\nret");
}

int main(void) {
  enum { TRAP_FLAG = 0x100 };
  signal(SIGTRAP, on_step);
  set_flags(TRAP_FLAG);
  work(seed);
  set_flags(0);
  printf("%d steps, %d lost\n", steps, lost);
}
