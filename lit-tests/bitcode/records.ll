; A module with nearly every kind of record. tests/readers also cuts and changes its bitcode.
;
; REQUIRES: llvm-as-22, llvm-dis-22
; RUN: llvm-as-22 %s -o %t.bc
; RUN: llvm-dis-22 %t.bc -o %t.ll
; RUN: icefold %t.bc -o - | FileCheck %s
; RUN: icefold -filetype=obj %t.ll -o %t.text.o
; RUN: icefold -filetype=obj < %t.bc -o %t.bitcode.o
; RUN: cmp %t.text.o %t.bitcode.o

source_filename = "records.c"
target triple = "i686-unknown-linux-gnu"

%pair = type { i8, i64 }
$shared = comdat any

; CHECK-DAG: .long table+8
@table = internal constant [3 x i32] [i32 1, i32 0, i32 -3], align 16
@text = private unnamed_addr constant [3 x i8] c"hi\00"
@shared = linkonce_odr global %pair { i8 1, i64 -2 }, comdat, !dbg !10
@inner = global ptr getelementptr inbounds (i32, ptr @table, i32 2), section ".data.inner"
@distance = global i32 sub (i32 ptrtoint (ptr @text to i32), i32 ptrtoint (ptr @distance to i32))
@wide = global { i128, x86_fp80, fp128, <2 x float> } { i128 -5, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, <2 x float> <float 1.0, float 2.5> }
@counter = thread_local(initialexec) global i32 0
@0 = private global [2 x ptr] [ptr blockaddress(@jumps, %left), ptr blockaddress(@jumps, %right)]
@other = hidden alias i32, ptr @counted
@counted = global i32 0
@chosen = ifunc void (), ptr @choose
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 5, ptr @start, ptr null }]

declare i32 @printf(ptr, ...)
declare x86_stdcallcc signext i8 @takes(ptr byval(%pair) align 4, i32 inreg range(i32 0, 9))
declare i32 @__gxx_personality_v0(...)
declare extern_weak void @maybe()

define internal void @start() cold {
  fence syncscope("singlethread") seq_cst
  ret void
}

define internal ptr @choose() {
  ret ptr @start
}

; CHECK-DAG: lock
define i32 @memory(ptr %p, i32 %n) !dbg !4 {
  %slot = alloca %pair, align 8
  %many = alloca i16, i32 %n
    #dbg_declare(ptr %slot, !6, !DIExpression(), !8)
  %field = getelementptr inbounds %pair, ptr %slot, i32 0, i32 1, !dbg !8
  store volatile i64 81985529216486895, ptr %field, !dbg !8, !tbaa !12
  %old = atomicrmw umax ptr %p, i32 %n acq_rel, !dbg !9
    #dbg_value(!DIArgList(i32 %old, i32 7), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
  %both = cmpxchg weak ptr %p, i32 %old, i32 3 seq_cst acquire
  %seen = extractvalue { i32, i1 } %both, 0
  store atomic i32 %seen, ptr %many release, align 4
  %byte = call x86_stdcallcc signext i8 @takes(ptr byval(%pair) align 4 %slot, i32 inreg 2), !dbg !9
  %next = va_arg ptr %p, i32
  %done = tail call i32 (ptr, ...) @printf(ptr @text, i8 %byte, i32 %next, double 0.5), !dbg !9
  ret i32 %done
}

define <4 x float> @vectors(<4 x float> %a, float %x, i1 %c) {
  %negated = fneg nnan <4 x float> %a
  %lane = extractelement <4 x float> %negated, i32 1
  %sum = fadd fast float %lane, %x
  %less = fcmp olt float %sum, 1.0
  %with = insertelement <4 x float> splat (float 3.0), float %sum, i32 2
  %mixed = shufflevector <4 x float> %with, <4 x float> %a, <4 x i32> <i32 0, i32 5, i32 poison, i32 2>
  %frozen = freeze i1 %less
  %result = select i1 %frozen, <4 x float> %mixed, <4 x float> zeroinitializer
  ret <4 x float> %result
}

define i32 @jumps(i32 %n, ptr %target) personality ptr @__gxx_personality_v0 {
entry:
  switch i32 %n, label %loop [ i32 1, label %computed
                               i32 -7, label %call ], !prof !15
later:
  %narrow = trunc nuw i64 %long to i32
  ret i32 %narrow
loop:
  %i = phi i32 [ 0, %entry ], [ %step, %loop ]
  %step = add nuw nsw i32 %i, 1
  %long = zext nneg i32 %step to i64
  %more = icmp samesign ult i32 %step, %n
  br i1 %more, label %loop, label %later
computed:
  indirectbr ptr %target, [label %left, label %right]
left:
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %target) ]
  ret i32 ptrtoint (ptr blockaddress(@jumps, %right) to i32)
right:
  unreachable
call:
  %count = invoke i32 (ptr, ...) @printf(ptr @0) to label %back unwind label %pad
back:
  ret i32 %count
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @text filter [1 x ptr] [ptr @table]
  %changed = insertvalue { ptr, i32 } %caught, i32 0, 1
  resume { ptr, i32 } %changed
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !{!10})
!1 = !DIFile(filename: "records.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = distinct !DISubprogram(name: "memory", file: !1, line: 3, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{!7, null})
!6 = !DILocalVariable(name: "slot", scope: !4, file: !1, line: 4, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 4, column: 2, scope: !4)
!9 = !DILocation(line: 5, column: 9, scope: !4)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "shared", scope: !0, file: !1, line: 1, type: !7, isDefinition: true)
!12 = !{!13, !13, i64 0}
!13 = !{!"long long", !14, i64 0}
!14 = !{!"Simple C/C++ TBAA"}
!15 = !{!"branch_weights", i32 1, i32 90, i32 9}
