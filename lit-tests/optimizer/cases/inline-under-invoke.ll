; In a body inlined under an invoke, plain calls and resume reach the caller's pad with its phis, the body's pads gain the caller's clauses, and inline assembly stays a call.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 0 10 0 0
; CHECK-NEXT: 1 10 1 1
; CHECK-NEXT: 2 20 2 1
; CHECK-NEXT: 3 20 3 2
; CHECK-NEXT: 4 0 -1 2

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@_ZTIi = external constant ptr
@fmt = private constant [13 x i8] c"%d %d %d %d\0A\00"
@cleanups = internal global i32 0
declare i32 @printf(ptr, ...)
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define internal void @throw_if(i32 %when, i32 %now) noinline {
entry:
  %hit = icmp eq i32 %when, %now
  br i1 %hit, label %throw, label %done
throw:
  %e = call ptr @__cxa_allocate_exception(i32 4)
  store i32 %now, ptr %e
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
done:
  ret void
}

define internal void @body(i32 %when, i32 %base) alwaysinline personality ptr @__gxx_personality_v0 {
entry:
  call void asm sideeffect "nop", ""()
  call void @throw_if(i32 %when, i32 %base)
  %later = add i32 %base, 1
  invoke void @throw_if(i32 %when, i32 %later) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %pad = landingpad { ptr, i32 } cleanup
  %old = load i32, ptr @cleanups
  %new = add i32 %old, 1
  store i32 %new, ptr @cleanups
  resume { ptr, i32 } %pad
}

define void @attempt(i32 %when) noinline personality ptr @__gxx_personality_v0 {
entry:
  invoke void @body(i32 %when, i32 0) to label %second unwind label %catch
second:
  invoke void @body(i32 %when, i32 2) to label %report unwind label %catch
catch:
  %site = phi i32 [ 10, %entry ], [ 20, %second ]
  %pad = landingpad { ptr, i32 } catch ptr @_ZTIi
  %exception = extractvalue { ptr, i32 } %pad, 0
  %selector = extractvalue { ptr, i32 } %pad, 1
  %int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is.int = icmp eq i32 %selector, %int
  br i1 %is.int, label %handle, label %report
handle:
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %value = load i32, ptr %object
  call void @__cxa_end_catch()
  br label %report
report:
  %where = phi i32 [ 0, %second ], [ -1, %catch ], [ %site, %handle ]
  %what = phi i32 [ -1, %second ], [ -1, %catch ], [ %value, %handle ]
  %count = load i32, ptr @cleanups
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %when, i32 %where, i32 %what, i32 %count)
  ret void
}

define i32 @main() {
  call void @attempt(i32 0)
  call void @attempt(i32 1)
  call void @attempt(i32 2)
  call void @attempt(i32 3)
  call void @attempt(i32 4)
  ret i32 0
}
