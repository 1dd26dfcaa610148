; A section that takes no room in the file would lose the code.
; RUN: not icefold -filetype=obj %s -o %t.o 2>&1 | FileCheck %s
; RUN: not icefold %s -o %t.s 2>&1 | FileCheck %s

; CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: section '.bss.code' can hold only zeros
define i32 @main() section ".bss.code" {
  ret i32 42
}
