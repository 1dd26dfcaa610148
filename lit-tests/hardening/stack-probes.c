// A large frame touches each page on its way down, so it cannot step over a guard page.
// REQUIRES: clang-22, libc
// RUN: for flags in -O0 -O2; do icefold-cc $flags -fstack-clash-protection %s -o %t && %t | FileCheck %s || exit 1; done
// RUN: icefold-cc -O2 -fno-stack-clash-protection %s -o %t && %t | FileCheck %s --check-prefix=WITHOUT
// CHECK: few pages 1, many pages 1, dynamic 1
// WITHOUT: few pages 0, many pages 0, dynamic 0

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, STACK = 256 * PAGE };
static sigjmp_buf back;
static char signal_stack[16 * PAGE];
volatile int dynamic_size = 50 * PAGE;
char *volatile escaped;

static void on_fault(int signal) { siglongjmp(back, 1); }
static void few_pages(void) { char frame[5 * PAGE]; escaped = frame; }
static void many_pages(void) { char frame[100 * PAGE]; escaped = frame; }
static void dynamic(void) { char frame[dynamic_size]; escaped = frame; }

// Runs a function on a stack of our own, whose third page from the top may not be touched.
static int meets_guard(void (*function)(void)) {
  static ucontext_t caller, callee;
  char *stack = mmap(0, STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(stack + STACK - 3 * PAGE, PAGE, PROT_NONE);
  if (sigsetjmp(back, 1)) return 1;
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
  callee.uc_link = &caller;
  makecontext(&callee, function, 0);
  swapcontext(&caller, &callee);
  return 0;
}

int main(void) {
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
  int few = meets_guard(few_pages), many = meets_guard(many_pages);
  printf("few pages %d, many pages %d, dynamic %d\n", few, many, meets_guard(dynamic));
}
