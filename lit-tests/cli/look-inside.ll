; RUN: icefold -filetype=null --print-after=parse,fold --print-after regalloc --filter-print-funcs=second %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PRINT --implicit-check-not=first
; PRINT: *** after parse: @second ***
; PRINT: icmp
; PRINT: *** after fold: @second ***
; PRINT: *** after regalloc: @second ***

; RUN: icefold -filetype=null --print-after-all --filter-print-funcs=third %s 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: warning: there is no function @third to show

; RUN: icefold -filetype=null --time-passes %s 2>&1 | FileCheck %s --check-prefix=TIME
; TIME: ms {{.*}}% index
; TIME-NEXT: ms {{.*}}% parse
; TIME: ms {{.*}}% regalloc
; TIME: ms 100.0% total

; RUN: icefold -filetype=null --stats %s 2>&1 | FileCheck %s --check-prefix=STATS
; STATS: 2 {{.*}}icmp{{.*}}select

; RUN: icefold --no-fold %s -o a.s && icefold --disable=fold %s -o b.s && icefold %s -o c.s
; RUN: cmp a.s b.s && not cmp a.s c.s

define i32 @first(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %a, %b
  %chosen = select i1 %less, i32 %c, i32 %b
  ret i32 %chosen
}

define i32 @second(i32 %a, i32 %b, i32 %c) {
  %less = icmp ult i32 %a, %b
  %chosen = select i1 %less, i32 %c, i32 %b
  ret i32 %chosen
}
