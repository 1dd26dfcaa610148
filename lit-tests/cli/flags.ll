; llc's spellings and defaults.
; RUN: cp %s a.ll && icefold a.ll && FileCheck %s --check-prefix=STATIC < a.s
; RUN: icefold -filetype=obj a.ll && icefold --filetype obj -O 2 -o=b.o a.ll && cmp a.o b.o
; RUN: rm a.s a.o && icefold -filetype=null a.ll && test ! -e a.s -a ! -e a.o
; RUN: icefold < %s | FileCheck %s --check-prefix=STATIC
; RUN: icefold - -o - -march=x86 -mtriple i686-pc-linux-gnu -mcpu=pentium4 -mattr=+sse2,-avx -O3 < %s \
; RUN:   | FileCheck %s --check-prefix=STATIC
; RUN: icefold --relocation-model pic < %s | FileCheck %s --check-prefix=PIC
; RUN: icefold -function-sections --data-sections=true < %s | FileCheck %s --check-prefix=SECTIONS
; RUN: icefold -function-sections -function-sections=false < %s | FileCheck %s --check-prefix=STATIC
; RUN: icefold -frame-pointer=all < %s | FileCheck %s --check-prefix=FRAME
; RUN: icefold -x86-asm-syntax=intel < %s | FileCheck %s --check-prefix=INTEL
; RUN: icefold --version | FileCheck %s --check-prefix=VERSION
; RUN: icefold -help | FileCheck %s --check-prefix=HELP

; STATIC-NOT: .text.get
; STATIC: get:
; STATIC-NOT: %ebp
; STATIC: movl counter, %eax
; PIC: counter@GOT(
; SECTIONS-DAG: .text.get
; SECTIONS-DAG: .data.counter
; FRAME: movl %esp, %ebp
; INTEL: .intel_syntax
; INTEL: mov eax, {{.*}}counter
; VERSION: icefold {{[0-9]+\.[0-9]+\.[0-9]+}}
; HELP: Usage: icefold
; HELP: --relocation-model MODEL
; HELP: Passes: parse, {{.*}}fold, {{.*}}regalloc
; HELP: Optimisations: fold,

@counter = global i32 1

define i32 @get() {
  %value = load i32, ptr @counter
  ret i32 %value
}
