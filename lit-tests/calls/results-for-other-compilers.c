// What a sibling call must not skip, as C has it. The caller comes from GCC.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -O2 -msse2 -c %s -o %t.o && %cc -O2 -msse2 -DCALLER %s %t.o -o %t && %t | FileCheck %s
// CHECK: even 2.500000
#include <emmintrin.h>
#include <stdbool.h>
#include <stdio.h>

__attribute__((visibility("hidden"))) unsigned char flags(void);
__attribute__((visibility("hidden"))) __m128 twice(__m128 v);
bool is_odd(void);
float first(__m128 v);

#ifdef CALLER
unsigned char flags(void) { return 6; }
__m128 twice(__m128 v) { return _mm_add_ps(v, v); }
int main(void) { printf("%s %f\n", is_odd() ? "odd" : "even", first(_mm_set1_ps(1.25f))); }
#else
bool is_odd(void) {
  union { unsigned char all; struct { bool on : 1; } bits; } u = {flags()};
  return u.bits.on;
}
float first(__m128 v) { return _mm_cvtss_f32(twice(v)); }
#endif
