// Each level of inlining rebuilds the states of the variables, which must not multiply them.
// REQUIRES: clang-22
// RUN: clang-22 -m32 -O2 -g -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: (ulimit -v 1000000; icefold --optimize %t.bc -o %t.s) && FileCheck %s < %t.s
// CHECK: top:
// CHECK: .debug_loclists

extern int sink(int);

static inline void level0(int x, int *out) { *out = sink(x); }

#define LEVEL(name, inner)                                                  \
  static inline __attribute__((always_inline)) void name(int x, int *out) { \
    int got = 0;                                                            \
    inner(x, &got);                                                         \
    *out = sink(got);                                                       \
  }
#define FOUR(name, inner) LEVEL(name##a, inner) LEVEL(name##b, name##a) LEVEL(name##c, name##b) LEVEL(name, name##c)
#define SIXTEEN(name, inner) FOUR(name##p, inner) FOUR(name##q, name##p) FOUR(name##r, name##q) FOUR(name, name##r)

SIXTEEN(level16, level0)
SIXTEEN(level32, level16)
SIXTEEN(level48, level32)

void top(int x, int *out) { level48(x, out); }
