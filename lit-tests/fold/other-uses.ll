; Producers with several consumers, with a use as a value, or with a consumer in another block.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O0 --stats -filetype=null %s 2>&1 | FileCheck %s --check-prefix=STATS

; STATS-DAG: 1 fold: missed, also used as a value
; STATS-DAG: 1 fold: missed, used in another block
; STATS-DAG: 1 fold: icmp into br

; CHECK-LABEL: several:
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: cmov
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: j{{b|ae|a|be}}
define i32 @several(i32 %a, i32 %b, ptr %p) {
  %c = icmp ult i32 %a, %b
  %least = select i1 %c, i32 %a, i32 %b
  store i32 %least, ptr %p
  br i1 %c, label %yes, label %no
yes:
  ret i32 3
no:
  ret i32 9
}

; CHECK-LABEL: also_a_value:
; CHECK: sete
; CHECK: cmpl
; CHECK-NEXT: cmov
define i32 @also_a_value(i32 %a, i32 %b, i32 %x, ptr %p) {
  %c = icmp eq i32 %a, %b
  store i1 %c, ptr %p
  %r = select i1 %c, i32 %a, i32 %x
  ret i32 %r
}

; CHECK-LABEL: another_block:
; CHECK-NOT: set{{[a-z]+}} %
; CHECK: cmpl
; CHECK-NEXT: cmov
define i32 @another_block(i32 %a, i32 %b, ptr %p) {
  %c = icmp sgt i32 %a, %b
  store i32 0, ptr %p
  br label %next
next:
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; The halves of a wide select share one compare, and so do two flags of a float one.
; CHECK-LABEL: wide_select:
; CHECK: ucomisd
; CHECK-NOT: ucomisd
; CHECK-COUNT-4: cmov
define i64 @wide_select(double %a, double %b, i64 %x, i64 %y) {
  %c = fcmp oeq double %a, %b
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}
