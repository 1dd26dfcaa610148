; A function without SSE2 may move floats about, and gets a located error if it computes with one.
; RUN: split-file --leading-lines %s %t
; RUN: icefold -O2 --verify-each -mtriple=i386-none-elf %t/moves.ll -o - | FileCheck %s --implicit-check-not=xmm --implicit-check-not=fld
; RUN: not icefold -mtriple=i386-none-elf %t/computes.ll -o - 2>&1 | FileCheck %s --check-prefix=ERROR

;--- moves.ll
; CHECK: call{{l?}} take
define void @moves(ptr %to, ptr %from, i1 %first, double %other) {
  %loaded = load double, ptr %from
  %chosen = select i1 %first, double %loaded, double %other
  store double %chosen, ptr %to
  call void @take(double %chosen, float 1.5)
  ret void
}

declare void @take(double, float)

;--- computes.ll
define void @computes(ptr %at) {
  %old = load float, ptr %at
  ; ERROR: computes.ll:[[@LINE+1]]:3: error: floating point needs SSE2
  %new = fadd float %old, 1.0
  store float %new, ptr %at
  ret void
}
