; A C++ inline function may hold assembly, as those that call cpuid do.
; REQUIRES: as, libc
; RUN: icefold -filetype=obj %s -o %t.o && %cc %t.o -o %t && exits 42 %t
; RUN: readelf -sW %t.o | FileCheck %s

; CHECK: FUNC WEAK DEFAULT {{[0-9]+}} swap
$swap = comdat any
define linkonce_odr i32 @swap(i32 %x) comdat {
  %swapped = call i32 asm "bswap $0", "=r,0"(i32 %x)
  ret i32 %swapped
}

define i32 @main() {
  %status = call i32 @swap(i32 u0x2A000000)
  ret i32 %status
}
