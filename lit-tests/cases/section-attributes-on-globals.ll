; The attributes of `#pragma clang section` place a variable.

; REQUIRES: libc
; RUN: icefold -O0 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 -relocation-model=pic %s -o %t.s && %cc %t.s -o %t && %t | FileCheck --match-full-lines %s
; CHECK: 1 1 1

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)
@data = dso_local global i32 1 #0
@bss = dso_local global i32 0 #0
@rodata = dso_local constant i32 3 #0
@__start_own_data = extern_weak global i8
@__start_own_bss = extern_weak global i8
@__start_own_rodata = extern_weak global i8
define internal i32 @same(ptr %a, ptr %b) noinline {
  %is = icmp eq ptr %a, %b
  %r = zext i1 %is to i32
  ret i32 %r
}
define i32 @main() {
  %d = call i32 @same(ptr @data, ptr @__start_own_data)
  %b = call i32 @same(ptr @bss, ptr @__start_own_bss)
  %r = call i32 @same(ptr @rodata, ptr @__start_own_rodata)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %d, i32 %b, i32 %r)
  ret i32 0
}
attributes #0 = { "bss-section"="own_bss" "data-section"="own_data" "rodata-section"="own_rodata" }
