; The result of an invoke reaches its use although all indirect branches become one.

; REQUIRES: libstdc++
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 2.5

target triple = "i386-pc-linux-gnu"
@fmt = constant [4 x i8] c"%g\0A\00"
@first = global ptr blockaddress(@main, %use)
@second = global ptr blockaddress(@main, %done)
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
define double @get() noinline { ret double 2.5 }
define i32 @main() personality ptr @__gxx_personality_v0 {
  %x = invoke double @get() to label %ok unwind label %pad
ok:
  %p = load volatile ptr, ptr @first
  indirectbr ptr %p, [label %use]
use:
  call i32 (ptr, ...) @printf(ptr @fmt, double %x)
  br label %next
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %next
next:
  %q = load volatile ptr, ptr @second
  indirectbr ptr %q, [label %done]
done:
  ret i32 0
}
