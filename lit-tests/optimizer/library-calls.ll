; Calls of the C library with known results, and checks that cannot fail.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=library-calls --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @length(
; OFF: @strlen

@text = private constant [6 x i8] c"hello\00"

; CHECK-LABEL: @length(
; CHECK: ret i32 5
define i32 @length() {
  %r = call i32 @strlen(ptr @text)
  ret i32 %r
}

; CHECK-LABEL: @freestanding(
; CHECK: @strlen
define i32 @freestanding() "no-builtins" {
  %r = call i32 @strlen(ptr @text)
  ret i32 %r
}

; CHECK-LABEL: @fortified(
; CHECK: @llvm.memcpy{{.*}} i32 20,
; CHECK: @__memcpy_chk({{.*}} i32 40, i32 32)
define void @fortified(ptr %to, ptr %from) {
  call ptr @__memcpy_chk(ptr %to, ptr %from, i32 20, i32 32)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i32 40, i32 32)
  ret void
}

declare i32 @strlen(ptr)
declare ptr @__memcpy_chk(ptr, ptr, i32, i32)
