; Callers learn the effects of a function, unless the linker may take another copy of it.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=function-attrs --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @caller(
; OFF: %first = load

; CHECK-LABEL: @caller(
; CHECK-NOT: %first = load
; CHECK: @same_elsewhere
; CHECK: %second = load
define i32 @caller(ptr %p) {
  store i32 1, ptr %p
  %a = call i32 @reads(ptr %p)
  %first = load i32, ptr %p
  %b = call i32 @same_elsewhere(ptr %p)
  %second = load i32, ptr %p
  %x = add i32 %a, %first
  %y = add i32 %b, %second
  %r = xor i32 %x, %y
  ret i32 %r
}

define i32 @reads(ptr %p) noinline {
  %r = load i32, ptr %p
  ret i32 %r
}

define linkonce_odr i32 @same_elsewhere(ptr %p) noinline {
  %r = load i32, ptr %p
  ret i32 %r
}
