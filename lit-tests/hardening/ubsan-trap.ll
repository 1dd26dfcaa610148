; A handler can tell from the instruction which check has failed.
; REQUIRES: objdump
; RUN: icefold -O2 --verify-each -filetype=obj %s -o %t.o && objdump -d %t.o | FileCheck %s
; RUN: icefold -O0 %s -o - | as --32 -o %t.o && objdump -d %t.o | FileCheck %s
; CHECK: 0f b9 40 13
target triple = "i686-unknown-linux-gnu"
define void @f() {
  call void @llvm.ubsantrap(i8 19)
  unreachable
}
