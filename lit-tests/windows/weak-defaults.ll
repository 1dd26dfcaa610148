; Two sources of one name may define the same weak symbol, even if each function has a section of its own.
; REQUIRES: lld-link-22
; RUN: icefold -filetype=obj -function-sections %s -o %t.1.obj
; RUN: sed s/@first/@second/ %s | icefold -filetype=obj -function-sections -o %t.2.obj
; RUN: lld-link-22 /lldmingw /nodefaultlib /entry:first /subsystem:console /out:%t.exe %t.1.obj %t.2.obj

source_filename = "util.c"
target triple = "i686-w64-windows-gnu"

define weak void @hook() {
  ret void
}

define void @first() {
  call void @hook()
  ret void
}
