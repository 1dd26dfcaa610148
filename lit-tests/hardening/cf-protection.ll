; With `cf-protection`, what may be reached indirectly starts with `endbr32`, and a note says so.
; REQUIRES: as, readelf
; RUN: icefold -O2 %s -o %t.s && FileCheck %s --input-file %t.s
; RUN: as --32 %t.s -o %t.o && readelf -n %t.o | FileCheck %s --check-prefix=NOTE
; RUN: icefold -filetype=obj %s -o %t.o && readelf -n %t.o | FileCheck %s --check-prefix=NOTE
; RUN: icefold -filetype=exe %s -o %t && exits 42 %t

; NOTE: x86 feature: IBT, SHSTK

@next = global ptr blockaddress(@main, %reached)

; CHECK-LABEL: main:
; CHECK: endbr32
; CHECK: notrack jmp
; CHECK: endbr32
define i32 @main(i32 %argc) {
  switch i32 %argc, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e ]
a: ret i32 %argc
b:
  %target = load ptr, ptr @next
  indirectbr ptr %target, [label %reached]
c: ret i32 3
d: ret i32 9
e: ret i32 5
other: ret i32 1
reached: ret i32 42
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}
