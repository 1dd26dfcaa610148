; _Unwind_Resume takes its argument on the stack, whatever NumRegisterParameters says.

; REQUIRES: libstdc++
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: caught 42

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [11 x i8] c"caught %d\0A\00"
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
define internal void @thrower() noinline personality ptr @__gxx_personality_v0 {
  %e = call ptr @__cxa_allocate_exception(i32 4)
  store i32 42, ptr %e
  invoke void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null) to label %never unwind label %pad
never:
  unreachable
pad:
  %l = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %l
}
define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @thrower() to label %done unwind label %pad
done:
  ret i32 1
pad:
  %l = landingpad { ptr, i32 } catch ptr @_ZTIi
  %ex = extractvalue { ptr, i32 } %l, 0
  %p = call ptr @__cxa_begin_catch(ptr %ex)
  %v = load i32, ptr %p
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %v)
  ret i32 0
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"NumRegisterParameters", i32 3}
