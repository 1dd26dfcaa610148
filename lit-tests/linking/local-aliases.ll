; Code in a shared library reaches its own dso_local definitions with no relocation at run time.

; REQUIRES: libc
; RUN: icefold -relocation-model=pic -filetype=obj %s -o %t.o && %cc -shared -Wl,-z,text %t.o -o %t.so && readelf -r %t.so | not grep step
; RUN: icefold -relocation-model=pic %s -o %t.s && as --32 %t.s -o %t.o && %cc -shared -Wl,-z,text %t.o -o %t.so && readelf -r %t.so | not grep step

target triple = "i686-unknown-linux-gnu"
define dso_local i32 @step(i32 %x) noinline {
  ret i32 %x
}
define dso_local i32 @twice(i32 %x) {
  %a = call i32 @step(i32 %x)
  %b = add i32 %a, %a
  ret i32 %b
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
