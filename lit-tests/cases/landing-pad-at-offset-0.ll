; No landing pad lies at offset 0, which the table of call sites reads as "none".

; REQUIRES: libstdc++
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cxx %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: tries 2

target triple = "i686-unknown-linux-gnu"
@fmt = private constant [10 x i8] c"tries %d\0A\00"
@tries = internal global i32 0
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)
define internal void @attempt() noinline alignstack(16) {
  %n = load i32, ptr @tries
  %m = add i32 %n, 1
  store i32 %m, ptr @tries
  %first = icmp eq i32 %n, 0
  br i1 %first, label %throw, label %ok
throw:
  %e = call ptr @__cxa_allocate_exception(i32 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
ok:
  ret void
}
define internal void @retry() noinline personality ptr @__gxx_personality_v0 {
  br label %again
again:
  invoke void @attempt() to label %done unwind label %pad
pad:
  %l = landingpad { ptr, i32 } catch ptr null
  br label %again
done:
  ret void
}
define i32 @main() alignstack(16) {
  call void @retry()
  %n = load i32, ptr @tries
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %n)
  ret i32 0
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 4}
