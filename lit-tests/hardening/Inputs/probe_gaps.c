// Runs each function at many distances above a guard page. Its first fault must be in that page.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum { PAGE = 4096, BELOW = 32 * PAGE, ABOVE = 4 * PAGE };
extern void (*const functions[])(void);
static sigjmp_buf back;
static char signal_stack[16 * PAGE], *volatile faulted;

void take(void) {}
static void on_fault(int signal, siginfo_t *info, void *context) {
  faulted = info->si_addr;
  siglongjmp(back, 1);
}

static void run_on(char *top, void (*function)(void)) {
  if (!sigsetjmp(back, 1))
    __asm__ volatile("xchg %%esp, %0; call *%1; mov %0, %%esp" : "+S"(top) : "D"(function) : "eax", "ecx", "edx", "memory");
}

int main(void) {
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_ONSTACK | SA_SIGINFO}, 0);
  char *guard = (char *)mmap(0, BELOW + PAGE + ABOVE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + BELOW;
  mprotect(guard + PAGE, ABOVE, PROT_READ | PROT_WRITE);
  int count = 0, wrong = 0;
  for (; functions[count]; count++) {
    int steps_over = 0;
    for (int room = 16; room < ABOVE; room += room < 64 ? 16 : 208) {
      faulted = guard;
      run_on(guard + PAGE + room, functions[count]);
      steps_over |= faulted < guard;
    }
    wrong += steps_over;
  }
  printf("%d of %d step over the guard\n", wrong, count);
}
