; A module can name libraries and options for the linker.

; REQUIRES: as, llvm-readelf-22
; RUN: icefold -filetype=obj %s -o %t.o && llvm-readelf-22 --dependent-libraries --elf-linker-options %t.o -S -x .deplibs -x .linker-options | FileCheck %s
; RUN: icefold %s -o %t.s && as --32 %t.s -o %t.o && llvm-readelf-22 --dependent-libraries --elf-linker-options %t.o -S -x .deplibs -x .linker-options | FileCheck %s
; CHECK: .deplibs LLVM_DEPENDENT_LIBRARIES
; CHECK: .linker-options LLVM_LINKER_OPTIONS
; CHECK: 6d00
; CHECK: key.value.

target triple = "i686-unknown-linux-gnu"
declare double @cos(double)
@v = global double 0.0
define i32 @main() {
  %x = load volatile double, ptr @v
  %c = call double @cos(double %x)
  store volatile double %c, ptr @v
  ret i32 0
}
!llvm.dependent-libraries = !{!0}
!llvm.linker.options = !{!1}
!0 = !{!"m"}
!1 = !{!"key", !"value"}
