; What the interpreter cannot run is an error at the place that needs it.
; RUN: split-file --leading-lines %s %t
; RUN: not icefold --interpret %t/library.ll 2>&1 | FileCheck %s --check-prefix=LIBRARY
; RUN: not icefold --interpret %t/variable.ll 2>&1 | FileCheck %s --check-prefix=VARIABLE
; RUN: not icefold --interpret %t/asm.ll 2>&1 | FileCheck %s --check-prefix=ASM
; RUN: not icefold --interpret %t/recursion.ll 2>&1 | FileCheck %s --check-prefix=RECURSION
; RUN: not icefold --interpret %t/abort.ll 2>&1 | FileCheck %s --check-prefix=ABORT

;--- library.ll
declare ptr @getenv(ptr)
define i32 @main() {
  ; LIBRARY: library.ll:[[@LINE+1]]:3: error: the interpreter cannot run `getenv`, which the module does not define
  %p = call ptr @getenv(ptr null)
  ret i32 0
}

;--- variable.ll
@errno = external global i32
define i32 @main() {
  ; VARIABLE: variable.ll:[[@LINE+1]]:3: error: the interpreter cannot run a read of memory outside the module
  %v = load i32, ptr @errno
  ret i32 %v
}

;--- asm.ll
define i32 @main() {
  ; ASM: asm.ll:[[@LINE+1]]:3: error: the interpreter cannot run inline assembly
  call void asm sideeffect "nop", ""()
  ret i32 0
}

;--- recursion.ll
define i32 @main() {
  ; RECURSION: recursion.ll:[[@LINE+1]]:3: error: the interpreter cannot run calls that nest {{[0-9]+}} deep
  %r = call i32 @main()
  ret i32 %r
}

;--- abort.ll
declare void @abort()
define i32 @main() {
  ; ABORT: abort.ll:[[@LINE+1]]:3: error: the program aborted
  call void @abort()
  unreachable
}
