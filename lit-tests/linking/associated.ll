; The linker keeps a section with !associated for as long as it keeps the global that this names.

; REQUIRES: libc, ld.lld-22
; RUN: icefold -filetype=obj %s -o %t.o && %cc -no-pie -B /usr/lib/llvm-22/bin -fuse-ld=lld -Wl,--gc-sections %t.o -o %t && %t | FileCheck %s
; RUN: icefold %s -o %t.s && as --32 %t.s -o %t.o && %cc -no-pie -B /usr/lib/llvm-22/bin -fuse-ld=lld -Wl,--gc-sections %t.o -o %t && %t | FileCheck %s
; CHECK: 4

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
@used = global i32 1
@record = private global i32 7, section "records", !associated !0
@llvm.compiler.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"
@__start_records = extern_weak hidden global i32
@__stop_records = extern_weak hidden global i32
declare i32 @printf(ptr, ...)
define i32 @main() {
  %u = load volatile i32, ptr @used
  %n = sub i32 ptrtoint (ptr @__stop_records to i32), ptrtoint (ptr @__start_records to i32)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %n)
  ret i32 0
}
!0 = !{ptr @used}
