; The calls that older versions print say what debug records do. A constant may be of any kind.
; REQUIRES: llvm-dwarfdump-22
; RUN: icefold -O2 -filetype=obj %s -o %t.o && llvm-dwarfdump-22 %t.o | FileCheck %s

; CHECK: version = 0x0004
; CHECK: DW_AT_name ("memory")
; CHECK: DW_AT_location (DW_OP_fbreg -{{[0-9]+}})
; CHECK: DW_AT_name ("halves")
; CHECK: DW_OP_fbreg +0, DW_OP_piece 0x4, DW_OP_lit7, DW_OP_stack_value, DW_OP_piece 0x4
; CHECK: DW_AT_name ("lost")
; CHECK-NOT: DW_AT_location

declare void @use(ptr)

define void @f(i32 %x) !dbg !3 {
  %slot = alloca i64
  call void @llvm.dbg.declare(metadata ptr %slot, metadata !5, metadata !DIExpression()), !dbg !4
  call void @llvm.dbg.value(metadata i32 %x, metadata !6, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 32)), !dbg !4
  call void @llvm.dbg.value(metadata i32 7, metadata !6, metadata !DIExpression(DW_OP_LLVM_fragment, 32, 32)), !dbg !4
  call void @llvm.dbg.value(metadata <2 x i32> <i32 1, i32 2>, metadata !7, metadata !DIExpression()), !dbg !4
  call void @use(ptr %slot), !dbg !4
  ret void, !dbg !4
}

!llvm.dbg.cu = !{!2}
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, unit: !2)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocalVariable(name: "memory", scope: !3, line: 1, type: !8)
!6 = !DILocalVariable(name: "halves", scope: !3, line: 2, type: !8)
!7 = !DILocalVariable(name: "lost", scope: !3, line: 3, type: !8)
!8 = !DIBasicType(name: "long long", size: 64, encoding: DW_ATE_signed)
