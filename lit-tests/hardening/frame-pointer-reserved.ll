; With "reserved" and "non-leaf", a leaf leaves ebp alone, so that a profiler can walk from it.
; RUN: for level in -O0 -O2; do icefold $level --verify-each %s -o - | FileCheck %s || exit 1; done
; CHECK-NOT: %ebp
; CHECK:     asks_for_ebp:
; CHECK:     push{{l?}} %ebp
target triple = "i686-unknown-linux-gnu"
define i32 @f(ptr %p) "frame-pointer"="reserved" {
  call void asm sideeffect "", "~{ebx},~{esi},~{edi},~{eax},~{ecx},~{edx}"()
  %a = load volatile i32, ptr %p
  call void asm sideeffect "", "~{ebx},~{esi},~{edi},~{eax},~{ecx},~{edx}"()
  store volatile i32 %a, ptr %p
  ret i32 %a
}
define i32 @g(ptr %p) "frame-pointer"="non-leaf" {
  %a = load volatile i32, ptr %p
  call void asm sideeffect "", "~{ebx},~{esi},~{edi},~{eax},~{ecx},~{edx}"()
  store volatile i32 %a, ptr %p
  ret i32 %a
}
define void @asks_for_ebp() "frame-pointer"="non-leaf" {
  call void asm sideeffect "", "~{ebp}"()
  ret void
}
