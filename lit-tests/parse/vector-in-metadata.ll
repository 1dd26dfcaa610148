; The commas of a vector do not end a field. clang writes one for a template argument of a vector type.
; RUN: icefold %s -o - | FileCheck %s

; CHECK: lanes
define void @f() !dbg !3 {
  ret void, !dbg !4
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.cpp", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, file: !1, type: !5, spFlags: DISPFlagDefinition, templateParams: !{!6})
!4 = !DILocation(line: 1, scope: !3)
!5 = !DISubroutineType(types: !{null})
!6 = !DITemplateValueParameter(value: <2 x i32> <i32 1, i32 2>, name: "lanes")
