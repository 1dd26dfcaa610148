; A common thread-local is weak, an alias of code is a function, and metadata can exclude a section or make a
; symbol a plain number.

; REQUIRES: as, readelf
; RUN: icefold -relocation-model=pic -filetype=obj %s -o %t.o && readelf -W -S -r -s %t.o | FileCheck %s
; RUN: icefold -relocation-model=pic %s -o %t.s && as --32 %t.s -o %t.o && readelf -W -S -r -s %t.o | FileCheck %s
; CHECK: gone PROGBITS {{.*}} E 0
; CHECK: R_386_32 {{.*}} abs
; CHECK-DAG: TLS WEAK {{.*}} t{{$}}
; CHECK-DAG: FUNC GLOBAL {{.*}} a{{$}}

target triple = "i686-unknown-linux-gnu"
@t = common thread_local global i32 0
@a = alias i8, ptr @f
@ex = global i32 1, section "gone", !exclude !{}
@abs = external hidden global i8, !absolute_symbol !{i32 0, i32 256}
define i32 @f() {
  ret i32 ptrtoint (ptr @abs to i32)
}
