// Four threads update the same objects by every route: one instruction, a loop, cmpxchg8b and libatomic.
// REQUIRES: libc, clang-22
// RUN: clang-22 -m32 -msse2 -O1 -w -S -emit-llvm %s -o %t.ll
// RUN: icefold -O0 --verify-each -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -latomic -o %t && %t | FileCheck %s
// RUN: icefold -O2 --verify-each -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -latomic -o %t && %t | FileCheck %s
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 50000 };
static const unsigned long long BOTH_HALVES = 0x100000001;

static _Atomic unsigned char byte;
static _Atomic unsigned short flips;
static _Atomic int down, torn;
static _Atomic unsigned long long sum, swapped, mirror;
static _Atomic double halves;
static _Atomic struct triple { int a, b, c; } triple;
static struct { int before; long long value; } __attribute__((aligned(8))) skewed;
static int highest;

static void *work(void *argument) {
  int id = (long)argument;
  for (int round = 0; round < ROUNDS; round++) {
    byte += 1;
    flips ^= round * (id + 1);
    down -= 2;
    sum += 0xffffffff;
    halves += 0.5;
    __atomic_fetch_max(&highest, round + id, __ATOMIC_RELAXED);
    __atomic_fetch_add(&skewed.value, BOTH_HALVES, __ATOMIC_SEQ_CST);

    unsigned long long old = swapped;
    while (!atomic_compare_exchange_weak(&swapped, &old, old + BOTH_HALVES)) {}

    struct triple seen = triple;
    while (!atomic_compare_exchange_weak(&triple, &seen, ((struct triple){seen.a + 1, seen.b + 2, seen.c + 3}))) {}

    mirror = (round + id) * BOTH_HALVES;
    unsigned long long read = mirror;
    torn += (unsigned)read != read >> 32;
  }
  return 0;
}

int main(void) {
  pthread_t threads[THREADS];
  for (long id = 0; id < THREADS; id++) pthread_create(&threads[id], 0, work, (void *)id);
  for (int id = 0; id < THREADS; id++) pthread_join(threads[id], 0);
  unsigned short expected = 0;
  for (int id = 0; id < THREADS; id++)
    for (int round = 0; round < ROUNDS; round++) expected ^= round * (id + 1);
  struct triple last = triple;
  // CHECK: 64 1 -400000 50002 100000.0
  printf("%d %d %d %d %.1f\n", byte, flips == expected, down, highest, halves);
  // CHECK-NEXT: 30d3ffffcf2c0 30d4000030d40 30d4000030d40
  printf("%llx %llx %llx\n", sum, swapped, skewed.value);
  // CHECK-NEXT: 200000 400000 600000, 0 torn
  printf("%d %d %d, %d torn\n", last.a, last.b, last.c, torn);
}
