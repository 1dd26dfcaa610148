; llc's flags that change nothing here are accepted, but only with a value that is true of the output.
; RUN: icefold %s -o plain.s
; RUN: icefold %s -o flagged.s -code-model=small -asm-verbose=false -fast-isel -thread-model posix -regalloc=greedy \
; RUN:   --enable-unsafe-fp-math -emulated-tls=0 -fp-contract=fast && cmp plain.s flagged.s
; RUN: (exits 1 icefold %s -emulated-tls; exits 1 icefold %s -exception-model=sjlj) 2>&1 | FileCheck %s

; CHECK: --emulated-tls: 'true' is not supported
; CHECK: --exception-model: 'sjlj' is not supported; icefold accepts default, dwarf
define i32 @f() {
  ret i32 1
}
