; A group keeps its name when the optimiser drops a symbol that has the same one.
; REQUIRES: readelf
; RUN: icefold --optimize -filetype=obj %s -o %t.o && readelf -g %t.o | FileCheck %s

; CHECK: COMDAT group section {{.*}} [shared] contains

$shared = comdat any

define internal void @shared() {
  ret void
}

define weak_odr void @member() comdat($shared) {
  ret void
}
