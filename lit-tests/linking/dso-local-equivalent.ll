; A distance to dso_local_equivalent may be to the function's entry in the PLT.

; REQUIRES: as, readelf
; RUN: icefold -filetype=obj %s -o %t.o && readelf -r %t.o | FileCheck %s
; RUN: icefold %s -o %t.s && as --32 %t.s -o %t.o && readelf -r %t.o | FileCheck %s
; CHECK: R_386_PLT32 {{.*}} ext

target triple = "i686-unknown-linux-gnu"
declare void @ext()
@slot = constant i32 sub (i32 ptrtoint (ptr dso_local_equivalent @ext to i32), i32 ptrtoint (ptr @slot to i32))
