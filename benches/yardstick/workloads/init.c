/* The only program of the kernel that the `kernel` job boots: it prints a line, and restarts the machine. */
enum { WRITE = 4, FORK = 2, EXIT = 1, WAITPID = 7, PIPE = 42, READ = 3, REBOOT = 88, IOCTL = 54, DRAIN = 0x5409 };

static long call(long number, long a, long b, long c) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
  return number;
}

/* The line goes through a child and a pipe, so that the scheduler and the memory manager have work too. */
void _start(void) {
  static const char line[] = "init: the kernel runs\n";
  char received[sizeof line];
  int ends[2];
  call(PIPE, (long)ends, 0, 0);
  if (call(FORK, 0, 0, 0) == 0) call(EXIT, call(WRITE, ends[1], (long)line, sizeof line - 1), 0, 0);
  call(WAITPID, -1, 0, 0);
  call(WRITE, 1, (long)received, call(READ, ends[0], (long)received, sizeof received));
  call(IOCTL, 1, DRAIN, 1);
  call(REBOOT, 0xfee1dead, 672274793, 0x01234567);
}
