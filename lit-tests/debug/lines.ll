; The line table and the entries for inlined calls, from an object and from text.
; REQUIRES: as, readelf, llvm-dwarfdump-22
; RUN: icefold -O0 -filetype=obj %s -o object.o && icefold -O0 %s -o text.s && as --32 text.s -o text.o
; RUN: for file in object.o text.o; do llvm-dwarfdump-22 --verify $file && \
; RUN:   llvm-dwarfdump-22 --debug-info --debug-line $file | FileCheck %s || exit 1; done

; CHECK: DW_AT_producer ("icefold
; CHECK: DW_AT_comp_dir ("/home")
; CHECK: DW_TAG_inlined_subroutine
; CHECK-NEXT: DW_AT_abstract_origin {{.*}}"_Z5innerv"
; CHECK: DW_AT_call_file ("/home/main.c")
; CHECK-NEXT: DW_AT_call_line (12)

; CHECK: Address Line Column File
; CHECK: 0x{{0+}} 10 0 1
; CHECK-NEXT: 11 3 1 {{.*}} prologue_end
; CHECK-NEXT: 1000 7 2
; CHECK-NEXT: 14 0 1
; CHECK-NEXT: end_sequence

declare void @work()

define void @outer() !dbg !4 {
  call void @work(), !dbg !6
  call void @work(), !dbg !7
  ret void, !dbg !9
}

!llvm.dbg.cu = !{!1}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "main.c", directory: "/home")
!3 = !DIFile(filename: "a \22quoted\22.h", directory: "/include")
!4 = distinct !DISubprogram(name: "outer", file: !2, line: 9, scopeLine: 10, unit: !1)
!5 = distinct !DISubprogram(name: "inner", linkageName: "_Z5innerv", file: !3, line: 999, unit: !1)
!6 = !DILocation(line: 11, column: 3, scope: !4)
!7 = !DILocation(scope: !5, inlinedAt: !8, column: 7, line: 1000)
!8 = distinct !DILocation(line: 12, column: 3, scope: !4)
!9 = !DILocation(line: 14, scope: !4)
