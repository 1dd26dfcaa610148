// Every function of <xmmintrin.h> and <emmintrin.h> gives what it gives with llc.
// REQUIRES: libc, clang-22, llc-22
// RUN: for ir in -O0 -O2; do \
// RUN:   clang-22 -m32 -msse2 $ir -S -emit-llvm %s -o %t.ll && \
// RUN:   llc-22 -O1 -relocation-model=pic -filetype=obj %t.ll -o %t.o && %cc %t.o -lm -o %t && %t > %t.expected && \
// RUN:   icefold $ir --verify-each -relocation-model=pic -filetype=obj %t.ll -o %t.o && %cc %t.o -lm -o %t && \
// RUN:   %t | diff - %t.expected || exit 1; \
// RUN: done

#include <emmintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static union { __m128 F; __m128d D; __m128i I; __m64 M; int i; long long q; float f; double d; } inputs[48];
static _Alignas(16) unsigned char result[32];
static void *const in = inputs, *const out = result;

#define I(n) inputs[n].I
#define M(n) inputs[n].M
#define i(n) inputs[n].i
#define q(n) inputs[n].q
#define F(n) inputs[16 + n].F
#define f(n) inputs[16 + n].f
#define D(n) inputs[32 + n].D
#define d(n) inputs[32 + n].d

__attribute__((noinline)) static void show(const char *name) {
  printf("%s ", name);
  for (int at = 0; at < 32; at++) printf("%02x", result[at]);
  puts("");
  memset(result, 0xa5, sizeof result);
}

#define RUN(name, args) _mm_##name args, show(#name);
#define USE(name, args) { __auto_type value = _mm_##name args; memcpy(result, &value, sizeof value); show(#name); }

static void on_128_bits(void) {
#define X(name) USE(name, (F(0), F(1)))
  X(add_ss) X(add_ps) X(sub_ss) X(sub_ps) X(mul_ss) X(mul_ps) X(div_ss) X(div_ps) X(min_ss) X(min_ps) X(max_ss)
  X(max_ps) X(and_ps) X(andnot_ps) X(or_ps) X(xor_ps) X(cmpeq_ss) X(cmpeq_ps) X(cmplt_ss) X(cmplt_ps) X(cmple_ss)
  X(cmple_ps) X(cmpgt_ss) X(cmpgt_ps) X(cmpge_ss) X(cmpge_ps) X(cmpneq_ss) X(cmpneq_ps) X(cmpnlt_ss) X(cmpnlt_ps)
  X(cmpnle_ss) X(cmpnle_ps) X(cmpngt_ss) X(cmpngt_ps) X(cmpnge_ss) X(cmpnge_ps) X(cmpord_ss) X(cmpord_ps)
  X(cmpunord_ss) X(cmpunord_ps) X(comieq_ss) X(comilt_ss) X(comile_ss) X(comigt_ss) X(comige_ss) X(comineq_ss)
  X(ucomieq_ss) X(ucomilt_ss) X(ucomile_ss) X(ucomigt_ss) X(ucomige_ss) X(ucomineq_ss) X(unpackhi_ps) X(unpacklo_ps)
  X(move_ss) X(movehl_ps) X(movelh_ps)
#undef X
#define X(name) USE(name, (F(0)))
  X(sqrt_ss) X(sqrt_ps) X(rcp_ss) X(rcp_ps) X(rsqrt_ss) X(rsqrt_ps) X(cvtss_si32) X(cvt_ss2si) X(cvttss_si32)
  X(cvtt_ss2si) X(cvtss_f32) X(movemask_ps) X(cvtps_pd) X(cvtps_epi32) X(cvttps_epi32) X(castps_pd) X(castps_si128)
#undef X
  USE(cvtsi32_ss, (F(0), i(1))) USE(cvt_si2ss, (F(0), i(1)))
  USE(loadh_pi, (F(0), in)) USE(loadl_pi, (F(0), in))
#define X(name) USE(name, (in))
  X(load_ss) X(load1_ps) X(load_ps) X(loadu_ps) X(loadr_ps) X(load_pd) X(load1_pd) X(loadr_pd) X(loadu_pd)
  X(loadu_si64) X(loadu_si32) X(loadu_si16) X(load_sd) X(load_si128) X(loadu_si128) X(loadl_epi64)
#undef X
  USE(set_ss, (f(0))) USE(set1_ps, (f(0))) USE(set_ps1, (f(0)))
  USE(set_ps, (f(0), f(1), f(2), f(3))) USE(setr_ps, (f(0), f(1), f(2), f(3)))
  USE(setzero_ps, ()) USE(setzero_pd, ()) USE(setzero_si128, ())
#define X(name) RUN(name, (out, F(1)))
  X(storeh_pi) X(storel_pi) X(store_ss) X(storeu_ps) X(store_ps) X(store1_ps) X(store_ps1) X(storer_ps) X(stream_ps)
#undef X
#define X(name) USE(name, (D(0), D(1)))
  X(add_sd) X(add_pd) X(sub_sd) X(sub_pd) X(mul_sd) X(mul_pd) X(div_sd) X(div_pd) X(sqrt_sd) X(min_sd) X(min_pd)
  X(max_sd) X(max_pd) X(and_pd) X(andnot_pd) X(or_pd) X(xor_pd) X(cmpeq_pd) X(cmplt_pd) X(cmple_pd) X(cmpgt_pd)
  X(cmpge_pd) X(cmpord_pd) X(cmpunord_pd) X(cmpneq_pd) X(cmpnlt_pd) X(cmpnle_pd) X(cmpngt_pd) X(cmpnge_pd) X(cmpeq_sd)
  X(cmplt_sd) X(cmple_sd) X(cmpgt_sd) X(cmpge_sd) X(cmpord_sd) X(cmpunord_sd) X(cmpneq_sd) X(cmpnlt_sd) X(cmpnle_sd)
  X(cmpngt_sd) X(cmpnge_sd) X(comieq_sd) X(comilt_sd) X(comile_sd) X(comigt_sd) X(comige_sd) X(comineq_sd)
  X(ucomieq_sd) X(ucomilt_sd) X(ucomile_sd) X(ucomigt_sd) X(ucomige_sd) X(ucomineq_sd) X(move_sd) X(unpackhi_pd)
  X(unpacklo_pd)
#undef X
#define X(name) USE(name, (D(0)))
  X(sqrt_pd) X(cvtpd_ps) X(cvtpd_epi32) X(cvtsd_si32) X(cvttpd_epi32) X(cvttsd_si32) X(cvtsd_f64) X(movemask_pd)
  X(castpd_ps) X(castpd_si128)
#undef X
#define X(name) USE(name, (I(0)))
  X(cvtepi32_pd) X(cvtepi32_ps) X(cvtsi128_si32) X(cvtsi128_si64) X(movemask_epi8) X(move_epi64) X(castsi128_ps)
  X(castsi128_pd)
#undef X
  USE(cvtsd_ss, (F(0), D(1)))
  USE(cvtsi32_sd, (D(0), i(1)))
  USE(cvtss_sd, (D(0), F(1)))
  USE(loadh_pd, (D(0), in)) USE(loadl_pd, (D(0), in))
  USE(set_sd, (d(0))) USE(set1_pd, (d(0))) USE(set_pd1, (d(0)))
  USE(set_pd, (d(0), d(1))) USE(setr_pd, (d(0), d(1)))
#define X(name) RUN(name, (out, D(1)))
  X(store_sd) X(store_pd) X(store1_pd) X(store_pd1) X(storeu_pd) X(storer_pd) X(storeh_pd) X(storel_pd) X(stream_pd)
#undef X
#define X(name) USE(name, (I(0), I(1)))
  X(add_epi8) X(add_epi16) X(add_epi32) X(add_epi64) X(adds_epi8) X(adds_epi16) X(adds_epu8) X(adds_epu16) X(avg_epu8)
  X(avg_epu16) X(madd_epi16) X(max_epi16) X(max_epu8) X(min_epi16) X(min_epu8) X(mulhi_epi16) X(mulhi_epu16)
  X(mullo_epi16) X(mul_epu32) X(sad_epu8) X(sub_epi8) X(sub_epi16) X(sub_epi32) X(sub_epi64) X(subs_epi8)
  X(subs_epi16) X(subs_epu8) X(subs_epu16) X(and_si128) X(andnot_si128) X(or_si128) X(xor_si128) X(sll_epi16)
  X(sll_epi32) X(sll_epi64) X(sra_epi16) X(sra_epi32) X(srl_epi16) X(srl_epi32) X(srl_epi64) X(cmpeq_epi8)
  X(cmpeq_epi16) X(cmpeq_epi32) X(cmpgt_epi8) X(cmpgt_epi16) X(cmpgt_epi32) X(cmplt_epi8) X(cmplt_epi16)
  X(cmplt_epi32) X(packs_epi16) X(packs_epi32) X(packus_epi16) X(unpackhi_epi8) X(unpackhi_epi16) X(unpackhi_epi32)
  X(unpackhi_epi64) X(unpacklo_epi8) X(unpacklo_epi16) X(unpacklo_epi32) X(unpacklo_epi64)
#undef X
#define X(name) USE(name, (I(0), i(1)))
  X(slli_epi16) X(slli_epi32) X(slli_epi64) X(srai_epi16) X(srai_epi32) X(srli_epi16) X(srli_epi32) X(srli_epi64)
#undef X
#define X(name) USE(name, (i(0)))
  X(cvtsi32_si128) X(set1_epi32) X(set1_epi16) X(set1_epi8)
#undef X
  USE(cvtsi64_si128, (q(0))) USE(set1_epi64x, (q(0)))
  USE(set_epi64x, (q(0), q(1)))
  USE(set_epi32, (i(0), i(1), i(2), i(3))) USE(setr_epi32, (i(0), i(1), i(2), i(3)))
  USE(set_epi16, (i(0), i(1), i(2), i(3), i(4), i(5), i(6), i(7)))
  USE(setr_epi16, (i(0), i(1), i(2), i(3), i(4), i(5), i(6), i(7)))
  USE(set_epi8, (i(0), i(1), i(2), i(3), i(4), i(5), i(6), i(7),
    i(8), i(9), i(10), i(11), i(12), i(13), i(14), i(15)))
  USE(setr_epi8, (i(0), i(1), i(2), i(3), i(4), i(5), i(6), i(7),
    i(8), i(9), i(10), i(11), i(12), i(13), i(14), i(15)))
#define X(name) RUN(name, (out, I(1)))
  X(store_si128) X(storeu_si128) X(storeu_si64) X(storeu_si32) X(storeu_si16) X(storel_epi64) X(stream_si128)
#undef X
  RUN(maskmoveu_si128, (I(0), I(1), out))
  RUN(stream_si32, (out, i(1)))
  USE(shuffle_ps, (F(0), F(1), 0x4b)) USE(shuffle_pd, (D(0), D(1), 1)) USE(shuffle_epi32, (I(0), 0x1b))
  USE(shufflelo_epi16, (I(0), 0x93)) USE(shufflehi_epi16, (I(0), 0x36)) USE(slli_si128, (I(0), 3))
  USE(srli_si128, (I(0), 6)) USE(extract_epi16, (I(0), 5)) USE(insert_epi16, (I(0), i(1), 3))
  USE(slli_epi16, (I(0), 3)) USE(srli_epi64, (I(0), 33)) USE(srai_epi32, (I(0), 7)) USE(srai_epi16, (I(0), 300))
  _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause(), _mm_clflush(in), _mm_prefetch(in, _MM_HINT_T0);
  _MM_SET_ROUNDING_MODE(_MM_GET_ROUNDING_MODE());
}

static void on_64_bits(void) {
#define X(name) USE(name, (F(0)))
  X(cvtps_pi32) X(cvt_ps2pi) X(cvttps_pi32) X(cvtt_ps2pi) X(cvtps_pi16) X(cvtps_pi8)
#undef X
  USE(cvtpi32_ps, (F(0), M(1))) USE(cvt_pi2ps, (F(0), M(1)))
  RUN(stream_pi, (out, M(1)))
#define X(name) USE(name, (M(0), M(1)))
  X(max_pi16) X(max_pu8) X(min_pi16) X(min_pu8) X(mulhi_pu16) X(avg_pu8) X(avg_pu16) X(sad_pu8) X(cvtpi32x2_ps)
  X(add_si64) X(mul_su32) X(sub_si64) X(set_epi64) X(setr_epi64)
#undef X
#define X(name) USE(name, (M(0)))
  X(movemask_pi8) X(cvtpi16_ps) X(cvtpu16_ps) X(cvtpi8_ps) X(cvtpu8_ps) X(cvtpi32_pd) X(set1_epi64) X(movpi64_epi64)
#undef X
  RUN(maskmove_si64, (M(0), M(1), out))
  USE(cvtpd_pi32, (D(0))) USE(cvttpd_pi32, (D(0)))
  USE(movepi64_pi64, (I(0)))
}

int main(void) {
  for (int round = 0; round < 24; round++) {
    for (int n = 0; n < 16; n++) {
      for (int at = 0; at < 16; at++) ((char *)&I(n))[at] = round % 3 ? rand() : at % 8 ? 0 : rand() % 40;
      for (int at = 0; at < 4; at++) F(n)[at] = rand() % 8 || round < 16 ? (rand() % 9 - 3) * 2.25f : __builtin_nanf("");
      for (int at = 0; at < 2; at++) D(n)[at] = F(n)[at] * (round % 2 ? 1000.1 : 1);
    }
    on_128_bits();
    on_64_bits();
  }
}
