; Code for a newer processor gets SSE2. What would need more than that is refused.
; RUN: split-file --leading-lines %s %t
; RUN: icefold %t/accepted.ll -o - | FileCheck %s --check-prefix=ACCEPTED --implicit-check-not=ymm
; RUN: for name in intrinsic definition call predicate signature no-sse; do not icefold %t/$name.ll -o /dev/null || exit 1; done 2>&1 | FileCheck %s

;--- accepted.ll
; ACCEPTED-COUNT-2: paddd
define internal <8 x i32> @twice(<8 x i32> %v) "target-cpu"="haswell" {
  %sum = add <8 x i32> %v, %v
  ret <8 x i32> %sum
}

; ACCEPTED-LABEL: outer:
; ACCEPTED-DAG: xgetbv
; ACCEPTED-DAG: rdtsc
; ACCEPTED-DAG: pause
define i64 @outer(ptr %p) "target-features"="+avx2,+xsave" {
  %v = load <8 x i32>, ptr %p
  %sum = call <8 x i32> @twice(<8 x i32> %v)
  store <8 x i32> %sum, ptr %p
  %state = call i64 @llvm.x86.xgetbv(i32 0)
  %time = call i64 @llvm.x86.rdtsc()
  call void @llvm.x86.sse2.pause()
  %both = xor i64 %state, %time
  ret i64 %both
}

;--- intrinsic.ll
define <16 x i8> @f(<16 x i8> %v) "target-features"="+ssse3" {
  ; CHECK: intrinsic.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}llvm.x86.ssse3.pshuf.b.128
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %v, <16 x i8> %v)
  ret <16 x i8> %r
}

;--- definition.ll
; CHECK: definition.ll:[[@LINE+1]]:{{[0-9]+}}: error: passing a vector of more than 128 bits in AVX registers
define void @f(<8 x float> %v) "target-features"="+avx" {
  ret void
}

;--- call.ll
define void @f(ptr %callee) "target-features"="+avx" {
  ; CHECK: call.ll:[[@LINE+1]]:{{[0-9]+}}: error: passing a vector of more than 128 bits in AVX registers
  call void %callee(<4 x i64> zeroinitializer)
  ret void
}

;--- predicate.ll
define <4 x float> @f(<4 x float> %v) "target-features"="+avx" {
  ; CHECK: predicate.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} needs a constant predicate below 8
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %v, <4 x float> %v, i8 17)
  ret <4 x float> %r
}

;--- signature.ll
define <4 x i32> @f(<4 x i32> %v) {
  ; CHECK: signature.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} does not have this signature
  %r = call <4 x i32> @llvm.x86.sse2.pavg.b(<4 x i32> %v)
  ret <4 x i32> %r
}

;--- no-sse.ll
define i32 @f(<16 x i8> %v) "target-features"="-sse,-sse2" {
  ; CHECK: no-sse.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} may not use SSE2
  %r = call i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %v)
  ret i32 %r
}
