// Whatever gdb shows of optimised code, it shows the same at -O0: frames, lines and values. Most values are left.
// Nor does -g change a byte of the code.
// REQUIRES: clang-22, libc, gdb, objcopy, llvm-dwarfdump-22
// RUN: observe() { gdb -batch -nx -x %S/Inputs/observe.py %t 2>&1 | grep ^seen | sort -u; }; \
// RUN: same_code() { for g in -g0 -g; do icefold-cc -fno-optimize-sibling-calls -c $1 $g %s -o a.o && \
// RUN:   objcopy -O binary -j .text a.o code$g || return 1; done; cmp code-g0 code-g; }; \
// RUN: icefold-cc -g %s -o %t && observe > all && same_code -O0 && \
// RUN: for optimizer in llvm icefold; do export ICEFOLD_OPTIMIZER=$optimizer; \
// RUN:   same_code -O2 && llvm-dwarfdump-22 --verify --quiet a.o && %cc a.o -o %t && observe > left && \
// RUN:   ! comm -13 all left | grep . && test $(grep -c = left) -gt $(($(grep -c = all) * 6 / 10)) && \
// RUN:   grep -q 'mix:[0-9]* wide = ' left && grep -q ' pair.low = ' left && grep -q ' is_big = ' left && \
// RUN:   for way in '-S -o a.s' '-gsplit-dwarf -c -o a.o'; do icefold-cc -fno-optimize-sibling-calls -O2 -g %s $way && \
// RUN:     %cc ${way##* } -o %t && observe | cmp - left || exit 1; done || exit 1; done

volatile int sink, seed = 7;

__attribute__((noinline)) void observe(int value) { sink = value; }
__attribute__((noinline)) void bump(int *cell) { *cell += seed; }

struct pair {
  int low, high;
};

static inline __attribute__((always_inline)) long long mix(long long wide, int by) {
  wide = wide * 3 + by;
  observe(by);
  wide ^= 0x100000001LL;
  observe((int)(wide >> 32));
  return wide;
}

// More values than registers, in a loop that is rotated.
__attribute__((noinline)) int crowded(int count) {
  int a = seed, b = a + 1, c = a * 3, d = a ^ 9, e = a - 20, f = a * a;
  for (int i = 0; i < count; i++) {
    int old = a;
    a = b, b = c + i, c = d, d = e * 2, e = f, f = old;
    observe(a);
    if (i & 1) {
      e = 5;
      observe(e);
      sink = i;
    }
  }
  observe(count);
  return a + b + c + d + e + f;
}

// A loop that is unrolled, over a struct that is split.
__attribute__((noinline)) int unrolled(int start) {
  struct pair pair = {start, 100};
  for (int turn = 0; turn < 3; turn++) {
    pair.low += pair.high;
    observe(pair.low);
    pair.high = pair.low ^ turn;
  }
  int is_big = start > 3;
  observe(pair.high);
  return is_big ? pair.low + sink : start;
}

// The first store to the cell is dead.
__attribute__((noinline)) double in_memory(double scale, char small) {
  int cell = 1;
  observe(small);
  cell = 2;
  bump(&cell);
  scale *= cell;
  small = -small;
  observe(cell);
  return scale + small;
}

int main(void) {
  long long total = crowded(seed - 3);
  total = mix(total << 20, seed);
  total += unrolled(seed);
  total += in_memory(seed / 2.0, seed);
  observe(0);
  return total == 0;
}
