// Functions for newer processors, chosen at run time, give what the plain one gives. No C library routine stands in
// for an instruction, so the program links without libm.
// REQUIRES: libc, clang-22, as
// RUN: for level in -O0 -O2; do \
// RUN:   clang-22 -m32 -march=pentium4 $level -S -emit-llvm %s -o %t.ll && \
// RUN:   icefold $level --verify-each -relocation-model=pic -filetype=obj %t.ll -o %t.o && %cc %t.o -o %t && %t && \
// RUN:   icefold $level -relocation-model=pic %t.ll -o %t.s && %cc %t.s -o %t && %t || exit 1; \
// RUN: done
// RUN: FileCheck %s < %t.s

#include <immintrin.h>
#include <string.h>

#define TARGET(features) __attribute__((noinline, target(features)))
#define EXPECT(feature, function) if (__builtin_cpu_supports(feature) && !agrees(function)) return __LINE__

static _Alignas(8) short in[32];

// Each doubles 32 numbers.
// CHECK-LABEL: with_mmx:
// CHECK: paddw %mm{{[0-7]}},%mm
TARGET("mmx") void with_mmx(short *out) {
  for (int i = 0; i < 8; i++) __asm__("movq %1,%0; paddw %0,%0" : "=y"(((__m64 *)out)[i]) : "y"(((__m64 *)in)[i]));
  _mm_empty();
}

// CHECK-LABEL: with_ssse3:
// CHECK: psignw
TARGET("ssse3") void with_ssse3(short *out) {
  for (int i = 0; i < 32; i += 8) {
    __m128i v = _mm_loadu_si128((void *)(in + i));
    _mm_storeu_si128((void *)(out + i), _mm_add_epi16(v, _mm_sign_epi16(_mm_abs_epi16(v), v)));
  }
}

// CHECK-LABEL: with_fma:
// CHECK: vfmadd231ps
TARGET("avx2,fma") void with_fma(short *out) {
  for (int i = 0; i < 32; i += 4) {
    __m128 v = _mm_cvtepi32_ps(_mm_cvtepi16_epi32(_mm_loadl_epi64((void *)(in + i))));
    __m128i sum = _mm_cvtps_epi32(_mm_fmadd_ps(v, _mm_set1_ps(3), -v));
    sum = _mm_add_epi32(sum, _mm_cvtps_epi32(_mm_fmadd_ps(v, v, v * v)) - _mm_cvtps_epi32(2 * v * v));
    _mm_storel_epi64((void *)(out + i), _mm_packs_epi32(sum, sum));
  }
}

// The last argument goes on the stack, which llc expects to be aligned.
TARGET("avx2") __m256i sum_of_four(__m256i a, __m256i b, __m256i c, __m256i d) {
  return _mm256_add_epi16(_mm256_add_epi16(a, b), _mm256_sub_epi16(c, d));
}

// CHECK-LABEL: with_avx2:
// CHECK: andl $-32, %esp
// CHECK: vpaddw %ymm{{[0-7]}}, %ymm
TARGET("avx2") void with_avx2(short *out) {
  for (int i = 0; i < 32; i += 16) {
    __m256i v = _mm256_loadu_si256((void *)(in + i)), twice;
    __asm__("vpaddw %1, %1, %0" : "=x"(twice) : "x"(v));
    _mm256_storeu_si256((void *)(out + i), sum_of_four(v, twice, v, twice));
  }
}

// CHECK-LABEL: with_avx512:
// CHECK: vpermw %zmm
TARGET("avx512bw") void with_avx512(short *out) {
  __m512i v = _mm512_loadu_si512(in), order = _mm512_add_epi16(v, _mm512_set1_epi16(16)), sum = v;
  __asm__("vpaddw %1, %0, %0%{%2%}" : "+v"(sum) : "v"(_mm512_permutexvar_epi16(order, v)), "Yk"((__mmask32)-1));
  _mm512_storeu_si512(out, sum);
}

static int agrees(void (*function)(short *)) {
  _Alignas(8) short out[32], expected[32];
  for (int i = 0; i < 32; i++) in[i] = i - 16, expected[i] = 2 * in[i];
  function(out);
  return !memcmp(out, expected, sizeof out);
}

int main(void) {
  EXPECT("mmx", with_mmx);
  EXPECT("ssse3", with_ssse3);
  EXPECT("avx2", with_fma);
  EXPECT("avx2", with_avx2);
  EXPECT("avx512bw", with_avx512);
}
