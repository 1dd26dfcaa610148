// gdb breaks at a line, steps by line and names each frame, inlined ones too. So does addr2line.
// REQUIRES: clang-22, libc, gdb, addr2line
// RUN: for flags in -O0 -O1 '-O1 -ffunction-sections -fPIC'; do for step in '-c -o %t.o' '-S -o %t.s'; do \
// RUN:   icefold-cc -g $flags %s $step && %cc ${step##* } -o %t && \
// RUN:   gdb -batch -nx -ex 'break gdb.c:21' -ex run -ex backtrace -ex next -ex next -ex next \
// RUN:     -ex 'break report' -ex continue -ex backtrace %t 2>&1 | FileCheck %s && \
// RUN:   addr2line -f -s -e %t $(nm %t | awk '/ report$/ { print $1 }') | FileCheck %s --check-prefix=ADDRESS || exit 1; done; done

#include <stdio.h>

volatile int total;

// ADDRESS: report
// ADDRESS-NEXT: gdb.c:[[@LINE+1]]
__attribute__((noinline)) void report(void) {
  printf("total %d\n", total);
  total = 0;
}

static inline __attribute__((always_inline)) void add(int amount) {
  total += amount;
  total *= 2;
  total -= 1;
}

__attribute__((noinline)) static void work(int amount) {
  add(amount);
  report();
  total++;
}

int main(int argc, char **argv) {
  work(argc);
  return total - 1;
}

// CHECK: Breakpoint 1, add (amount=1) at {{.*}}gdb.c:21
// CHECK: work (amount={{.*}}) at {{.*}}gdb.c:27
// CHECK-NEXT: main (argc=1, argv={{.*}}) at {{.*}}gdb.c:33
// CHECK-NEXT: 22 total *= 2;
// CHECK-NEXT: 23 total -= 1;
// CHECK: 28 report();
// CHECK: Breakpoint 2, report () at {{.*}}gdb.c:16
// CHECK: #0 report () at {{.*}}gdb.c:16
// CHECK-NEXT: #1 {{.*}} work (amount={{.*}}) at {{.*}}gdb.c:28
// CHECK-NEXT: #2 {{.*}} main (argc=1, argv={{.*}}) at {{.*}}gdb.c:33
