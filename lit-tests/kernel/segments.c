// Pointers into the fs and gs segments. On Linux, gs leads to the thread's own block, which starts with its address.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -O0 %s -o %t && %t | FileCheck %s
// RUN: icefold-cc -O2 %s -o %t && %t | FileCheck %s
// RUN: icefold-cc -O2 -march=pentium %s -o %t && %t | FileCheck %s
// RUN: icefold-cc -O2 -S %s -o - | FileCheck %s --check-prefix=ASM
#include <stdio.h>

struct record { int count; char tag[5]; double weight; _Alignas(8) long long total; };
static __thread struct record own = {1, "abcd", 0.5, 10};

// ASM-LABEL: cpu:
// ASM: movl %fs:4, %eax
int cpu(void) { return *(int __seg_fs *)4; }

// ASM-LABEL: update:
// ASM: lock xaddl {{.*}}%gs:
__attribute__((noinline)) struct record update(struct record __seg_gs *record) {
  __atomic_fetch_add(&record->count, 2, __ATOMIC_SEQ_CST);
  __atomic_fetch_or(&record->total, 1LL << 40, __ATOMIC_SEQ_CST);
  record->tag[1] = 'X';
  record->weight *= 3;
  return *record;
}

int main(void) {
  char *block = *(char *__seg_gs *)0;
  struct record copy = update((struct record __seg_gs *)((char *)&own - block));
  // CHECK: 3 aXcd 1.5 1099511627786 3 aXcd
  printf("%d %s %g %lld %d %s\n", own.count, own.tag, own.weight, own.total, copy.count, copy.tag);
}
