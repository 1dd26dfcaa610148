; Named sections, constructor priorities, `llvm.used`, and strings that the linker merges.
; REQUIRES: libc, readelf, clang-22, ld.lld-22
; RUN: split-file %s .
; RUN: for link in '%cc' 'clang-22 -m32 -fno-integrated-as --ld-path=ld.lld-22'; do for end in o s; do \
; RUN:   [ $end = o ] && type=obj || type=asm; \
; RUN:   for part in first second; do icefold -function-sections -data-sections -relocation-model=pic -filetype=$type $part.ll || exit 1; done; \
; RUN:   $link -Wl,--gc-sections,--fatal-warnings first.$end second.$end -o main && ./main | FileCheck %s && \
; RUN:   readelf -sW main | FileCheck %s --check-prefix=KEPT --implicit-check-not=unwanted || exit 1; done; done
; RUN: readelf -SW first.o | FileCheck %s --check-prefix=SECTIONS
; RUN: readelf -lW main | FileCheck %s --check-prefix=STACK
; RUN: readelf -p .comment first.o | FileCheck %s --check-prefix=COMMENT

; CHECK: early
; CHECK-NEXT: middle
; CHECK-NEXT: late
; CHECK-NEXT: merged 1, tail xt, listed 8
; CHECK-NEXT: late
; CHECK-NEXT: early

; KEPT: wanted_anyway
; STACK: GNU_STACK {{.*}} RW {{ *}}0
; COMMENT: icefold {{[0-9]+\.[0-9]+}}

; SECTIONS-DAG: .text.main PROGBITS {{.*}} AX
; SECTIONS-DAG: .rodata.str1.1 PROGBITS {{.*}} 01 AMS
; SECTIONS-DAG: .rodata.str2.2 PROGBITS {{.*}} 02 AMS
; SECTIONS-DAG: .rodata.cst8 PROGBITS {{.*}} 08 AM
; SECTIONS-DAG: .data.rel.ro.pointer PROGBITS {{.*}} WA
; SECTIONS-DAG: .bss.unwanted_zeros NOBITS {{.*}} 40000000 00 WA
; SECTIONS-DAG: list PROGBITS {{.*}} 000008 00 WA
; SECTIONS-DAG: .init_array.101 INIT_ARRAY

;--- first.ll
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null }, { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null }, { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]
@llvm.used = appending global [3 x ptr] [ptr @wanted_anyway, ptr @fixed_item, ptr @changing_item], section "llvm.metadata"

@wanted_anyway = internal global i32 1
@unwanted_zeros = internal global [1073741824 x i8] zeroinitializer
@fixed_item = internal constant i32 1, section "list"
@changing_item = internal global i32 0, section "list"
@__start_list = external global i8
@__stop_list = external global i8

@text = private unnamed_addr constant [5 x i8] c"text\00"
@wide = private unnamed_addr constant [2 x i16] [i16 65, i16 0]
@not_a_string = private unnamed_addr constant [8 x i8] c"two\00end\00"
@pointer = constant ptr getelementptr (i8, ptr @text, i32 2)
@early_text = private unnamed_addr constant [6 x i8] c"early\00"
@late_text = private unnamed_addr constant [5 x i8] c"late\00"
@format = private unnamed_addr constant [31 x i8] c"merged %d, tail %s, listed %d\0A\00"

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)
declare ptr @other_text()

define internal void @early() {
  call i32 @puts(ptr @early_text)
  ret void
}

define internal void @late() {
  call i32 @puts(ptr @late_text)
  ret void
}

define internal void @unwanted() {
  ret void
}

define i32 @main() {
  %other = call ptr @other_text()
  %same = icmp eq ptr %other, @text
  %merged = zext i1 %same to i32
  %tail = load volatile ptr, ptr @pointer
  %start = ptrtoint ptr @__start_list to i32
  %stop = ptrtoint ptr @__stop_list to i32
  %listed = sub i32 %stop, %start
  call i32 (ptr, ...) @printf(ptr @format, i32 %merged, ptr %tail, i32 %listed)
  ret i32 0
}

;--- second.ll
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 2000, ptr @middle, ptr null }]
@middle_text = private unnamed_addr constant [7 x i8] c"middle\00"
@text = private unnamed_addr constant [5 x i8] c"text\00"

declare i32 @puts(ptr)

define internal void @middle() {
  call i32 @puts(ptr @middle_text)
  ret void
}

define ptr @other_text() {
  ret ptr @text
}
