// Copies, fills and compares of every small size, against byte loops.
// REQUIRES: libc, clang-22
// RUN: clang-22 -m32 -msse2 -O1 -S -emit-llvm %s -o %t.ll
// RUN: icefold -O0 --verify-each -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -o %t && %t
// RUN: icefold -O2 --verify-each -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -o %t && %t
// RUN: icefold -O2 -mattr=-sse2 -filetype=obj %t.ll -o %t.o && %cc -no-pie %t.o -o %t && %t
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 320 };
unsigned char actual[LENGTH], source[LENGTH];
volatile unsigned char expected[LENGTH], filler = 0xc3;

__attribute__((noinline)) static void expect(int size, int from, int fill) {
  for (int i = 0; i < size; i++) expected[8 + i] = fill < 0 ? from + i : fill;
  for (int i = 0; i < LENGTH; i++) {
    if (actual[i] != expected[i]) abort();
    expected[i] = i, actual[i] = i, source[i] = i + 100;
  }
}

#define TRY_SIZE(n) \
  memcpy(actual + 8, source + 1, n), expect(n, 101, -1); \
  __builtin_memcpy_inline(actual + 8, source, n), expect(n, 100, -1); \
  memmove(actual + 8, actual + 5, n), expect(n, 5, -1); \
  memmove(actual + 8, actual + 11, n), expect(n, 11, -1); \
  memset(actual + 8, 0, n), expect(n, 0, 0); \
  memset(actual + 8, 0x9a, n), expect(n, 0, 0x9a); \
  memset(actual + 8, filler, n), expect(n, 0, 0xc3); \
  __builtin_memset_inline(actual + 8, filler, n), expect(n, 0, 0xc3); \
  for (int at = 0; at <= n; at++) { \
    memcpy(source, actual, LENGTH); \
    source[at] ^= 0x80, source[at + 1] ^= 0x81; \
    __asm__ volatile("" ::: "memory"); \
    if (!memcmp(actual, source, n) != (at == n)) abort(); \
    __asm__ volatile("" ::: "memory"); \
    if (at < n && memcmp(actual, source, n) < 0 != actual[at] < source[at]) abort(); \
  } \
  expect(0, 0, 0);
#define FOUR(n) TRY_SIZE(n) TRY_SIZE(n + 1) TRY_SIZE(n + 2) TRY_SIZE(n + 3)

int main(void) {
  expect(0, 0, 0);
  FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16) FOUR(23) FOUR(31) FOUR(63) FOUR(127) FOUR(255)
}
