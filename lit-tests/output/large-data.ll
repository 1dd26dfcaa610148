; Zeros cost no memory, also between other data, and a section past 32 bits is refused.
; RUN: split-file %s .
; RUN: ulimit -v 500000; icefold --threads 1 -filetype=obj sparse.ll -o - | wc -c | FileCheck %s --check-prefix=SIZE
; RUN: icefold sparse.ll -o - | FileCheck %s
; RUN: not icefold -filetype=obj huge.ll 2>&1 | FileCheck %s --check-prefix=HUGE

; SIZE: 1000000{{[0-9][0-9][0-9]$}}
; CHECK: .zero 1000000000
; HUGE: error: {{.*}}32

;--- sparse.ll
@sparse = global { i8, [999999999 x i8], i8, ptr } { i8 1, [999999999 x i8] zeroinitializer, i8 2, ptr @sparse }
@empty = global [1000000000 x i8] zeroinitializer

;--- huge.ll
@a = global [2000000000 x i8] zeroinitializer
@b = global [2000000000 x i8] zeroinitializer
@c = global [2000000000 x i8] zeroinitializer
