; A crate that has only macros or generic code is a unit with nothing in it.
; RUN: icefold -filetype=obj %s -o %t.o && grep -q 'icefold ' %t.o
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "lib.rs", directory: "/")
