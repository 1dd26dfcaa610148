; REQUIRES: libc
; RUN: mkdir tmp && TMPDIR=$PWD/tmp exits 3 icefold -O0 --run %s -O2 'echo two words' | FileCheck %s
; RUN: rmdir tmp
; CHECK: two words

; RUN: exits 1 env PATH=/nowhere "$(command -v icefold)" --run %s 2>&1 | FileCheck %s --check-prefix=NO-LIBC
; RUN: mkdir bin && ln -s /bin/false bin/cc
; RUN: PATH=$PWD/bin:$PATH exits 1 icefold --run %s 2>&1 | FileCheck %s --check-prefix=NO-LIBC
; NO-LIBC: error: the module needs a 32-bit C library: install gcc-multilib

; RUN: sed 's/@system/@nowhere/' %s | exits 1 icefold --run 2>&1 | FileCheck %s --check-prefix=UNDEFINED
; UNDEFINED: error: cannot link the program
; UNDEFINED: undefined {{.*}}nowhere

declare i32 @system(ptr)

define i32 @main(i32 %argc, ptr %argv) {
  %slot = getelementptr ptr, ptr %argv, i32 2
  %second = load ptr, ptr %slot
  call i32 @system(ptr %second)
  ret i32 %argc
}
