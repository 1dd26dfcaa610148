; Each function gets the instructions of its own processor. What needs more is refused.
; RUN: split-file --leading-lines %s %t
; RUN: icefold --verify-each %t/accepted.ll -o - | FileCheck %s --check-prefix=ASM
; RUN: for name in intrinsic definition call predicate signature no-sse left-out immediate; do \
; RUN:   not icefold %t/$name.ll -o /dev/null || exit 1; done 2>&1 | FileCheck %s

;--- accepted.ll
; The address escapes, so the vector must come where llc puts it.
; ASM-LABEL: escaping:
; ASM: vaddps %ymm0, %ymm0, %ymm0
; ASM-NOT: vzeroupper
; ASM: ret
@pointer = global ptr @escaping
define internal <8 x float> @escaping(<8 x float> %v) "target-features"="+avx" {
  %sum = fadd <8 x float> %v, %v
  ret <8 x float> %sum
}

; ASM-LABEL: with_avx2:
; ASM: vpaddd {{.*}}%ymm
; ASM: vzeroupper
; ASM-NEXT: call{{.*}} other
; ASM-NOT: vzeroupper
; ASM: ret
declare void @other()
define void @with_avx2(ptr %p, ptr %q) "target-cpu"="haswell" {
  %a = load <8 x i32>, ptr %p
  %b = load <8 x i32>, ptr %q
  %sum = add <8 x i32> %a, %b
  store <8 x i32> %sum, ptr %p
  call void @other()
  ret void
}

; ASM-LABEL: with_avx_alone:
; ASM-NOT: ymm
; ASM-COUNT-2: vpaddd {{.*}}%xmm
define void @with_avx_alone(ptr %p) "target-cpu"="sandybridge" {
  %a = load <8 x i32>, ptr %p
  %sum = add <8 x i32> %a, %a
  store <8 x i32> %sum, ptr %p
  ret void
}

; ASM-LABEL: with_sse4:
; ASM: pmovzxbd (
; ASM: pmulld
define <4 x i32> @with_sse4(ptr %p, <4 x i32> %v) "target-features"="+sse4.1" {
  %bytes = load <4 x i8>, ptr %p
  %words = zext <4 x i8> %bytes to <4 x i32>
  %product = mul <4 x i32> %words, %v
  ret <4 x i32> %product
}

; ASM-LABEL: with_sse_alone:
; ASM: movups {{.*}}, %xmm0
; ASM-NOT: push
; ASM: {{call|jmp}}{{.*}} take
declare void @take(<4 x float>)
define void @with_sse_alone(ptr %p) "target-cpu"="pentium3" {
  %v = load <4 x float>, ptr %p
  call void @take(<4 x float> %v)
  ret void
}

; ASM-LABEL: scalars:
; ASM-DAG: popcnt
; ASM-DAG: lzcnt
; ASM-DAG: shlx
; ASM-DAG: blsr
; ASM-DAG: andn
; ASM-DAG: movbe
define void @scalars(ptr %p, i32 %a, i32 %b) "target-cpu"="haswell" {
  %ones = call i32 @llvm.ctpop.i32(i32 %a)
  %zeros = call i32 @llvm.ctlz.i32(i32 %b, i1 false)
  %shifted = shl i32 %ones, %zeros
  %below = add i32 %shifted, -1
  %cleared = and i32 %shifted, %below
  %inverse = xor i32 %b, -1
  %masked = and i32 %cleared, %inverse
  %swapped = call i32 @llvm.bswap.i32(i32 %masked)
  store i32 %swapped, ptr %p
  ret void
}

; ASM-LABEL: floats:
; ASM-NOT: call
; ASM: vfnmadd231sd
; ASM: vroundsd $9
define double @floats(double %a, double %b, double %c) "target-cpu"="haswell" {
  %negated = fneg double %a
  %fused = call double @llvm.fma.f64(double %negated, double %b, double %c)
  %floor = call double @llvm.floor.f64(double %fused)
  ret double %floor
}

; A quiet NaN must raise an exception here.
; ASM-LABEL: signalling:
; ASM: {{[[:space:]]}}comisd
define i32 @signalling(<2 x double> %a, <2 x double> %b) {
  %less = call i32 @llvm.x86.sse2.comilt.sd(<2 x double> %a, <2 x double> %b)
  ret i32 %less
}

; ASM-LABEL: system:
; ASM-DAG: xgetbv
; ASM-DAG: rdtscp
; ASM-DAG: emms
; ASM-DAG: fxsave
; ASM-DAG: pushf
define i32 @system(ptr %p) "target-features"="+xsave" {
  %state = call i64 @llvm.x86.xgetbv(i32 0)
  %time = call { i64, i32 } @llvm.x86.rdtscp()
  call void @llvm.x86.mmx.emms()
  call void @llvm.x86.fxsave(ptr %p)
  %flags = call i32 @llvm.x86.flags.read.u32()
  ret i32 %flags
}

;--- intrinsic.ll
define <16 x i8> @f(<16 x i8> %v) {
  ; CHECK: intrinsic.ll:[[@LINE+1]]:{{[0-9]+}}: error: 'llvm.x86.ssse3.pshuf.b.128' needs the target feature 'ssse3'
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %v, <16 x i8> %v)
  ret <16 x i8> %r
}

;--- definition.ll
; CHECK: definition.ll:[[@LINE+1]]:{{[0-9]+}}: error: passing a vector of more than 256 bits in AVX-512 registers
define void @f(<16 x float> %v) "target-features"="+avx512f" {
  ret void
}

;--- call.ll
define void @f(ptr %callee) "target-features"="+avx512f" {
  ; CHECK: call.ll:[[@LINE+1]]:{{[0-9]+}}: error: passing a vector of more than 256 bits in AVX-512 registers
  call void %callee(<8 x i64> zeroinitializer)
  ret void
}

;--- predicate.ll
define <4 x float> @f(<4 x float> %v) {
  ; CHECK: predicate.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} needs the target feature 'avx'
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
  ; CHECK: no-sse.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} needs the target feature 'sse2'
  %r = call i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %v)
  ret i32 %r
}

;--- left-out.ll
define <16 x i8> @f(<16 x i8> %v) "target-features"="+xop" {
  ; CHECK: left-out.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}llvm.x86.xop.vpshlb
  %r = call <16 x i8> @llvm.x86.xop.vpshlb(<16 x i8> %v, <16 x i8> %v)
  ret <16 x i8> %r
}

;--- immediate.ll
define <4 x float> @f(<4 x float> %v, i8 %lane) "target-features"="+sse4.1" {
  ; CHECK: immediate.ll:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} needs a constant for its immediate
  %r = call <4 x float> @llvm.x86.sse41.insertps(<4 x float> %v, <4 x float> %v, i8 %lane)
  ret <4 x float> %r
}
