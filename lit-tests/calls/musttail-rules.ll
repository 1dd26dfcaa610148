; A musttail call that could not take over its function's frame is an error.
; RUN: split-file --leading-lines %s %t
; RUN: for name in types convention variadic byval position result; do not icefold %t/$name.ll -o - || exit 1; done 2>&1 | FileCheck %s

;--- types.ll
; CHECK: types.ll:[[#@LINE+3]]:3: error: a musttail call must have the parameter types of its function
declare void @g(i32, i32, i32)
define void @f() {
  musttail call void @g(i32 1, i32 2, i32 3)
  ret void
}
;--- convention.ll
; CHECK: error: a musttail call must have the calling convention of its function
define void @f(ptr %g) {
  musttail call x86_stdcallcc void %g(ptr %g)
  ret void
}
;--- variadic.ll
; CHECK: error: a musttail call must be variadic if its function is, and not otherwise
define void @f(ptr %g, ...) {
  musttail call void %g(ptr %g)
  ret void
}
;--- byval.ll
; CHECK: error: a musttail call must pass each argument as its function receives it
define void @f(ptr %g) {
  musttail call void %g(ptr byval([9 x i32]) %g)
  ret void
}
;--- position.ll
; CHECK: error: a musttail call must be followed by a 'ret' of its result
define void @f(ptr %g) {
  musttail call void %g(ptr %g)
  store i8 0, ptr %g
  ret void
}
;--- result.ll
; CHECK: error: a musttail call must be followed by a 'ret' of its result
define i32 @f(ptr %g) {
  %n = musttail call i32 %g(ptr %g)
  ret i32 0
}
