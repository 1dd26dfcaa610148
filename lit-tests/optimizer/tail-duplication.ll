; An edge that decides the next branch skips it, and what follows gets its values by phis.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=tail-duplication --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF: icmp eq i32 %tag

; CHECK-NOT: icmp
; CHECK-DAG: call void @use(i32 %value)
; CHECK-DAG: call void @use(i32 -1)
define void @option(i1 %found) {
entry:
  br i1 %found, label %some, label %none
some:
  %value = call i32 @get()
  br label %join
none:
  call i32 @get()
  br label %join
join:
  %tag = phi i32 [ 1, %some ], [ 0, %none ]
  %payload = phi i32 [ %value, %some ], [ 0, %none ]
  %is_none = icmp eq i32 %tag, 0
  br i1 %is_none, label %fail, label %use
use:
  call void @use(i32 %payload)
  ret void
fail:
  call void @use(i32 -1)
  ret void
}

declare i32 @get()
declare void @use(i32)
