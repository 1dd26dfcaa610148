// Filters and __finally blocks reach their function's variables, and each call has the right state.
int printf(const char *, ...); void exit(int);
int _setjmp(void *); __declspec(noreturn) void longjmp(void *, int);
#define APART __declspec(noinline)
APART int poke(volatile int *p) { return *p = 1; }
APART int divide(int a, volatile int b) { return a / b; }

APART int nested(int which, double weight) {
  __declspec(align(32)) int seen[3] = {0};
  int spare, reached = 0;
  __try {
    __try {
      __try {
        reached = 1, poke(which == 0 ? 0 : &spare);
        reached = 2, divide(1, which - 1);
        if (which == 2) __leave;
        if (which == 3) return -1;
        reached = 3;
      } __finally { seen[0] += 1 + _abnormal_termination(); printf("finally %d %d\n", seen[0], reached); }
    } __except (seen[1]++, _exception_code() == 0xC0000094) { reached += 10; poke(0); }
  } __except (seen[2] += 1 + which, 1) { reached += 100; }
  return reached * 1000 + seen[0] * 100 + seen[1] * 10 + seen[2] + (int)weight;
}

APART int loops(int rounds) {
  int caught = 0, spare;
  for (int i = 0; i < rounds; i++) __try { caught += poke(i & 1 ? 0 : &spare) - 1; } __except (1) { caught += i; }
  return caught;
}

int buffer[16];
APART void leaps(void) { __try { longjmp(buffer, 1); } __finally { printf("left by longjmp\n"); } }
APART void lands(void) {
  __try { if (!_setjmp(buffer)) leaps(); printf("landed\n"); } __except (1) {}
}

void start(void) {
  for (int which = 0; which < 5; which++) printf("%d\n", nested(which, 1e6));
  printf("%d\n", loops(200));
  lands();
  exit(0);
}
