// Values of every kind reach handlers and the code after them, and esp is right wherever a catch ends.
extern "C" { int printf(const char *, ...); void exit(int); }
#define APART __declspec(noinline)
volatile int zero;
APART int risky(int n) { if (n % 3 == 2) throw n; if (n % 5 == 4) throw 2.5 * n; return n + zero; }
APART unsigned stack() { volatile char here; return (unsigned)&here; }
struct Noisy { int id; ~Noisy() { printf("~%d ", id); } };

// The optimiser gives each catchswitch, cleanup and continuation here its phis.
APART long long phis(int rounds, long long seed, double scale) {
  long long sum = seed; float last = 0; bool odd = false; int step = 0;
  for (int i = 0; i < rounds; i++) {
    try {
      try {
        Noisy noisy{i};
        step = 1, sum += risky(i), last += 1;
        step = 2, odd = !odd, sum *= 3 + risky(i + 3 * odd + 1);
        step = 3;
      } catch (double d) { last = d * scale, sum -= step; }
      sum += risky(7 * i);
    } catch (int n) { sum += n * 1000 + step + odd; } catch (...) { if (i > 8) break; sum ^= (long long)last << 33; }
  }
  return sum + (long long)last;
}

// An object that is passed by value is built in its place, and knows where that is.
struct Pinned {
  Pinned *self; int value;
  Pinned(int n) : self(this), value(risky(n)) {}
  Pinned(const Pinned &other) : self(this), value(other.value) {}
  ~Pinned() { if (self != this) printf("moved "); }
};
__forceinline int recovering(int n) { try { return risky(n); } catch (...) { return -n; } }
APART int takes(Pinned a, int b, Pinned c) { return a.value * 100 + b * 10 + c.value + (a.self != &a) * 9999; }
APART Pinned __stdcall gives(Pinned a, char b) { a.value += b; return a; }
struct First { virtual int __thiscall first() { return 1; } };
struct Second { virtual int __thiscall weigh(Pinned p, int n) = 0; };
struct Both : First, Second { int own = 7; int __thiscall weigh(Pinned p, int n) override { return own * p.value + n + (p.self != &p); } };

APART void in_place() {
  unsigned before = stack(), total = 0;
  for (int i = 0; i < 3000; i++) {
    try { total += takes(i, takes(0, 1, i + 1), gives(1, 2)); } catch (...) { total++; }
  }
  printf("%u, the stack has moved by %u\n", total, before - stack());
}
APART int catch_among_arguments(int n) { return takes(0, recovering(n), 1); }

// What alloca gave before a catch is still there after it, also within a handler.
APART int allocates(int size) {
  volatile char *outer = (char *)__builtin_alloca(size);
  for (int i = 0; i < size; i++) outer[i] = i;
  int sum = 0;
  try { risky(2); } catch (int) {
    try { risky(5); } catch (int n) { sum += takes(0, n, 1); }
    sum += risky(1);
  }
  printf("%d %d %d %d %d %d\n", 1, 2, 3, 4, 5, sum);
  for (int i = 0; i < size; i++) sum += outer[i];
  return sum;
}

// The result's address and the arguments in registers are needed after a catch.
struct Big { int words[5]; };
APART Big __fastcall big(int a, int b) { try { risky(a); } catch (int n) { return {{n, a, b}}; } return {{0, 0, b}}; }
struct alignas(16) Wide { double d[2]; };
APART void by_value() { try { throw Wide{{1.5, 2.5}}; } catch (Wide w) { Wide *volatile p = &w; printf("%g at %u\n", p->d[1], (unsigned)p % 16); } }

extern "C" void start() {
  volatile int kept[3] = {11, 22, 33};
  int a = kept[0], b = kept[1], c = kept[2];
  printf("%lld\n", phis(12 + zero, 5, 1.5));
  in_place();
  Both both; Second *volatile second = &both;
  printf("%d %d %d\n", catch_among_arguments(2 + zero), second->weigh(3, 4), allocates(40 + zero));
  printf("%d %d\n", big(2 + zero, 9).words[2], big(zero, 8).words[2]);
  by_value();
  printf("%d %d %d\n", a, b, c);
  exit(0);
}
