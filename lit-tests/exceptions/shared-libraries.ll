; An exception is thrown in one shared library, cleans up in a second, and is caught in the program.
; The libraries' tables need no relocation at run time (`-z text`).
; REQUIRES: libstdc++
; RUN: split-file %s .
; RUN: for flags in '-O0 -filetype=obj' '-O2 -filetype=obj' '-O2 -filetype=asm'; do \
; RUN:   [[ $flags = *asm ]] && end=s || end=o; \
; RUN:   for part in thrower middle main; do icefold $flags -relocation-model=pic $part.ll -o $part.$end || exit 1; done; \
; RUN:   %cxx -shared -Wl,-z,text thrower.$end -o libthrower.so && \
; RUN:   %cxx -shared -Wl,-z,text middle.$end -L. -lthrower -o libmiddle.so && \
; RUN:   %cxx main.$end -L. -lmiddle -lthrower -o main && LD_LIBRARY_PATH=. ./main | FileCheck %s || exit 1; done
; CHECK: cleaned up
; CHECK-NEXT: caught 42

;--- thrower.ll
@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)

define void @raise_int(i32 %value) {
  %exception = call ptr @__cxa_allocate_exception(i32 4)
  store i32 %value, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

;--- middle.ll
@message = private constant [11 x i8] c"cleaned up\00"
declare void @raise_int(i32)
declare i32 @puts(ptr)
declare i32 @__gxx_personality_v0(...)

define void @middle(i32 %value) personality ptr @__gxx_personality_v0 {
  invoke void @raise_int(i32 %value) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call i32 @puts(ptr @message)
  resume { ptr, i32 } %exception
}

;--- main.ll
@_ZTIi = external constant ptr
@_ZTId = external constant ptr
@format = private constant [11 x i8] c"caught %d\0A\00"
declare void @middle(i32)
declare i32 @printf(ptr, ...)
declare ptr @__cxa_begin_catch(ptr)
declare i32 @__gxx_personality_v0(...)
declare i32 @llvm.eh.typeid.for.p0(ptr)

define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @middle(i32 42) to label %wrong unwind label %landing
landing:
  %pair = landingpad { ptr, i32 } catch ptr @_ZTId catch ptr @_ZTIi
  %selector = extractvalue { ptr, i32 } %pair, 1
  %of_int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is_int = icmp eq i32 %selector, %of_int
  br i1 %is_int, label %caught, label %wrong
caught:
  %exception = extractvalue { ptr, i32 } %pair, 0
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %value = load i32, ptr %object
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret i32 0
wrong:
  ret i32 1
}
