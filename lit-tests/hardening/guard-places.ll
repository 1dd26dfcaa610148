; The stack protector's secret comes from where the system keeps it, unless the module says otherwise.

; RUN: split-file %s %t
; RUN: icefold -mtriple=i686-linux-gnu %t/plain.ll -o - | FileCheck %s --check-prefix=LINUX
; RUN: icefold -mtriple=i386-unknown-none-elf %t/plain.ll -o - | FileCheck %s --check-prefix=VARIABLE
; RUN: icefold --verify-each -O0 -mtriple=i386-freebsd -relocation-model=pic %t/plain.ll -o - | FileCheck %s --check-prefix=PIC
; RUN: icefold --verify-each -mtriple=i386-openbsd -relocation-model=pic %t/plain.ll -o - | FileCheck %s --check-prefix=OPENBSD
; RUN: icefold -mtriple=i686-w64-mingw32 %t/plain.ll -o - | FileCheck %s --check-prefix=VARIABLE
; RUN: icefold --verify-each -mtriple=i686-pc-windows-msvc %t/plain.ll -o - | FileCheck %s --check-prefix=MSVC
; RUN: cat %t/plain.ll %t/global.ll | icefold -o - | FileCheck %s --check-prefix=VARIABLE
; RUN: cat %t/plain.ll %t/kernel.ll | icefold -o - | FileCheck %s --check-prefix=KERNEL

; LINUX: %gs:20
; VARIABLE-COUNT-2: __stack_chk_guard
; VARIABLE: __stack_chk_fail
; PIC-COUNT-2: __stack_chk_guard@GOT(
; PIC: __stack_chk_fail@PLT
; OPENBSD-COUNT-2: __guard_local@GOTOFF
; OPENBSD: pushl %eax
; OPENBSD-NEXT: __stack_smash_handler@PLT
; MSVC: xorl ___security_cookie
; MSVC: cmpl ___security_cookie
; MSVC: @__security_check_cookie@4
; KERNEL-COUNT-2: %fs:canary

;--- plain.ll
define void @f() sspreq {
  ret void
}
;--- global.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"stack-protector-guard", !"global"}
;--- kernel.ll
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard-reg", !"fs"}
!1 = !{i32 1, !"stack-protector-guard-symbol", !"canary"}
