; A landing pad is passed only the parts of the exception that it uses.
; RUN: icefold -O0 --verify-each %s -o - | FileCheck %s --implicit-check-not=edx
; RUN: icefold -O2 --verify-each -filetype=null --print-after=lower %s 2>&1 | FileCheck %s --check-prefix=LOWER

; CHECK: calll may_throw
; CHECK: calll inspect
; LOWER: call @may_throw, {%r{{[0-9]+}}:eax}{{$}}
define void @f() personality ptr @__gxx_personality_v0 {
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  %object = extractvalue { ptr, i32 } %exception, 0
  call void @inspect(ptr %object)
  ret void
}

declare void @may_throw()
declare void @inspect(ptr)
declare i32 @__gxx_personality_v0(...)
