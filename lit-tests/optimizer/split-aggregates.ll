; A small struct that passes through a phi is followed member by member.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=split-aggregates --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF: phi { i32, i32 }

; CHECK-NOT: {{phi|insertvalue}}
; CHECK: ret i32 %x
define i32 @f(i1 %c, i32 %x) {
entry:
  %base = insertvalue { i32, i32 } poison, i32 %x, 0
  br i1 %c, label %other, label %join
other:
  call void @effect()
  %changed = insertvalue { i32, i32 } %base, i32 7, 1
  br label %join
join:
  %pair = phi { i32, i32 } [ %base, %entry ], [ %changed, %other ]
  %first = extractvalue { i32, i32 } %pair, 0
  ret i32 %first
}

declare void @effect()
