; Neighbouring invokes keep their own clauses when their landing pads have the same code.

; REQUIRES: libstdc++
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: selector char

target triple = "i686-unknown-linux-gnu"
@_ZTIi = external constant ptr
@_ZTIc = external constant ptr
@fmt = private constant [13 x i8] c"selector %s\0A\00"
@sint = private constant [4 x i8] c"int\00"
@schar = private constant [5 x i8] c"char\00"
declare i32 @printf(ptr, ...)
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
declare i32 @llvm.eh.typeid.for.p0(ptr)

define internal void @quiet() noinline {
  ret void
}
define internal void @throw_char() noinline {
  %e = call ptr @__cxa_allocate_exception(i32 1)
  store i8 7, ptr %e
  call void @__cxa_throw(ptr %e, ptr @_ZTIc, ptr null)
  unreachable
}
define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @quiet() to label %second unwind label %pad.int
second:
  invoke void @throw_char() to label %done unwind label %pad.char
done:
  ret i32 1
pad.int:
  %a = landingpad { ptr, i32 } catch ptr @_ZTIi
  br label %dispatch
pad.char:
  %b = landingpad { ptr, i32 } catch ptr @_ZTIc
  br label %dispatch
dispatch:
  %x = phi { ptr, i32 } [ %a, %pad.int ], [ %b, %pad.char ]
  %object = extractvalue { ptr, i32 } %x, 0
  %selector = extractvalue { ptr, i32 } %x, 1
  %char = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIc)
  %is.char = icmp eq i32 %selector, %char
  %name = select i1 %is.char, ptr @schar, ptr @sint
  call ptr @__cxa_begin_catch(ptr %object)
  call i32 (ptr, ...) @printf(ptr @fmt, ptr %name)
  call void @__cxa_end_catch()
  ret i32 0
}
