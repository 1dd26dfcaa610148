; A function gets unwinding rules unless it is `nounwind` and asks for no table.
; REQUIRES: readelf
; RUN: icefold %s -o - | FileCheck %s
; RUN: icefold -filetype=obj %s -o %t.o && readelf --debug-dump=frames %t.o | grep -c FDE | grep -x 2

; CHECK-LABEL: quiet:
; CHECK-NOT: .cfi_
define void @quiet() nounwind {
  ret void
}

; CHECK-LABEL: asks:
; CHECK: .cfi_startproc
define void @asks() nounwind uwtable {
  ret void
}

; CHECK-LABEL: may_throw:
; CHECK: .cfi_startproc
define void @may_throw() {
  ret void
}
