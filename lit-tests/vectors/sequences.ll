; The shapes that clang's vectoriser makes stay in SSE registers.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not=pextrw --implicit-check-not=pinsrw

; CHECK-LABEL: widen_bytes:
; CHECK: movss (%e{{..}}), %xmm
; CHECK: punpcklbw
; CHECK: punpcklwd
define <4 x i32> @widen_bytes(ptr %p) {
  %bytes = load <4 x i8>, ptr %p, align 1
  %words = zext <4 x i8> %bytes to <4 x i32>
  ret <4 x i32> %words
}

; CHECK-LABEL: narrow_to_bytes:
; CHECK: packssdw
; CHECK: packuswb
; CHECK: movsd %xmm{{.}}, (%e
define void @narrow_to_bytes(<8 x i32> %v, ptr %p) {
  %bytes = trunc <8 x i32> %v to <8 x i8>
  store <8 x i8> %bytes, ptr %p, align 1
  ret void
}

; CHECK-LABEL: only_aligned_loads_fold:
; CHECK: movups (%e{{..}}), [[LOADED:%xmm.]]
; CHECK: psubd [[LOADED]], %xmm0
; CHECK: psubd (%e{{..}}), %xmm0
define <4 x i32> @only_aligned_loads_fold(<4 x i32> %v, ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p, align 8
  %x = sub <4 x i32> %v, %a
  %b = load <4 x i32>, ptr %q, align 16
  %y = sub <4 x i32> %x, %b
  ret <4 x i32> %y
}

; CHECK-LABEL: find_byte:
; CHECK: pcmpeqb
; CHECK-NEXT: pmovmskb
define i16 @find_byte(<16 x i8> %a, <16 x i8> %b) {
  %same = icmp eq <16 x i8> %a, %b
  %bits = bitcast <16 x i1> %same to i16
  ret i16 %bits
}

; CHECK-LABEL: sign_bits:
; CHECK-NOT: pcmpgtb
; CHECK: pmovmskb %xmm0
define i16 @sign_bits(<16 x i8> %a) {
  %negative = icmp slt <16 x i8> %a, zeroinitializer
  %bits = bitcast <16 x i1> %negative to i16
  ret i16 %bits
}

; CHECK-LABEL: count_matches:
; CHECK: pcmpeqd
; CHECK-NEXT: psubd
define <4 x i32> @count_matches(<4 x i32> %count, <4 x i32> %a, <4 x i32> %b) {
  %same = icmp eq <4 x i32> %a, %b
  %ones = zext <4 x i1> %same to <4 x i32>
  %sum = add <4 x i32> %count, %ones
  ret <4 x i32> %sum
}

; CHECK-LABEL: sum:
; CHECK: pshufd
; CHECK-NEXT: paddd
; CHECK-NEXT: pshufd
; CHECK-NEXT: paddd
; CHECK-NEXT: movd %xmm{{.}}, %eax
define i32 @sum(<4 x i32> %v) {
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)
  ret i32 %sum
}

; CHECK-LABEL: splat_byte:
; CHECK: punpcklbw
; CHECK-NEXT: punpcklwd
; CHECK-NEXT: pshufd $0,
define <16 x i8> @splat_byte(i8 %x) {
  %one = insertelement <16 x i8> poison, i8 %x, i32 0
  %all = shufflevector <16 x i8> %one, <16 x i8> poison, <16 x i32> zeroinitializer
  ret <16 x i8> %all
}

; CHECK-LABEL: odd_halfwords:
; CHECK-COUNT-2: psrad $16
; CHECK-NEXT: packssdw
define <8 x i16> @odd_halfwords(<8 x i16> %a, <8 x i16> %b) {
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  ret <8 x i16> %odd
}

; CHECK-LABEL: slide:
; CHECK: pslldq $6, %xmm0
; CHECK-NEXT: ret
define <8 x i16> @slide(<8 x i16> %a) {
  %up = shufflevector <8 x i16> %a, <8 x i16> zeroinitializer, <8 x i32> <i32 8, i32 8, i32 8, i32 0, i32 1, i32 2, i32 3, i32 4>
  ret <8 x i16> %up
}

; CHECK-LABEL: widening_product:
; CHECK: pmuludq
; CHECK-NOT: pmuludq
; CHECK: ret
define <2 x i64> @widening_product(<2 x i32> %a, <2 x i32> %b) {
  %x = zext <2 x i32> %a to <2 x i64>
  %y = zext <2 x i32> %b to <2 x i64>
  %product = mul <2 x i64> %x, %y
  ret <2 x i64> %product
}

; This is _mm_mul_epu32.
; CHECK-LABEL: low_word_product:
; CHECK-NOT: pand
; CHECK: pmuludq %xmm1, %xmm0
; CHECK-NEXT: ret
define <2 x i64> @low_word_product(<2 x i64> %a, <2 x i64> %b) {
  %x = and <2 x i64> %a, splat (i64 4294967295)
  %y = and <2 x i64> %b, splat (i64 4294967295)
  %product = mul <2 x i64> %x, %y
  ret <2 x i64> %product
}

; CHECK-LABEL: tenth:
; CHECK: pmulhuw
; CHECK-NEXT: psrlw $3
define <8 x i16> @tenth(<8 x i16> %a) {
  %quotient = udiv <8 x i16> %a, splat (i16 10)
  ret <8 x i16> %quotient
}

; CHECK-LABEL: lesser:
; CHECK: minps %xmm1, %xmm0
; CHECK-NEXT: ret
define <4 x float> @lesser(<4 x float> %a, <4 x float> %b) {
  %less = fcmp olt <4 x float> %a, %b
  %least = select <4 x i1> %less, <4 x float> %a, <4 x float> %b
  ret <4 x float> %least
}

; Rust returns an f64 this way.
; CHECK-LABEL: rust_double:
; CHECK: movsd 4(%esp), %xmm0
; CHECK-NEXT: ret
define <8 x i8> @rust_double(double %x) {
  %bytes = bitcast double %x to <8 x i8>
  ret <8 x i8> %bytes
}
