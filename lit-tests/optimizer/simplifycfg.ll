; Edges that cannot be taken go, and so do empty blocks.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=simplifycfg --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @nothing_to_clean(
; OFF: landingpad

; CHECK-LABEL: @nothing_to_clean(
; CHECK-NOT: {{invoke|landingpad}}
; CHECK-LABEL: @one_case(
; CHECK-NOT: switch
; CHECK: icmp eq i32 %x, 1
define void @nothing_to_clean() personality ptr @__gxx_personality_v0 {
  invoke void @effect() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @one_case(i32 %x) {
  switch i32 %x, label %done [ i32 1, label %work
                               i32 2, label %empty
                               i32 3, label %never ]
work:
  call void @effect()
  br label %done
empty:
  br label %done
never:
  unreachable
done:
  ret void
}

declare void @effect()
declare i32 @__gxx_personality_v0(...)
