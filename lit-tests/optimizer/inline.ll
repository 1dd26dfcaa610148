; What is inlined, and each kind of callee that must stay a call.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=inline --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @through_a_pointer(
; OFF: call

; The call becomes direct only once @apply has been inlined.
; CHECK-LABEL: @through_a_pointer(
; CHECK-NOT: call
; CHECK: ret i32 8
define i32 @through_a_pointer() {
  %r = call i32 @apply(ptr @double, i32 4)
  ret i32 %r
}
define internal i32 @apply(ptr %f, i32 %x) {
  %r = call i32 %f(i32 %x)
  ret i32 %r
}
define linkonce_odr i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; CHECK-LABEL: @keeps_its_calls(
; CHECK-NEXT: {{.*}}:
; CHECK-NEXT: @not_inlined()
; CHECK-NEXT: @not_optimized()
; CHECK-NEXT: @interposable()
; CHECK-NEXT: @variadic(
; CHECK-NEXT: @forwards()
; CHECK-NEXT: @has_a_label()
; CHECK-NEXT: @bare()
; CHECK-NEXT: @strict()
; CHECK-NEXT: @needs_avx()
; CHECK-NEXT: @calls_setjmp()
; CHECK-NEXT: @large_frame()
define void @keeps_its_calls() {
entry:
  call void @not_inlined()
  call void @not_optimized()
  call void @interposable()
  call void (...) @variadic(i32 1)
  call void @forwards()
  call void @has_a_label()
  call void @bare()
  call void @strict()
  call void @needs_avx()
  call void @calls_setjmp()
  call void @large_frame()
  ret void
}
define void @not_inlined() noinline {
  call void @use(ptr null)
  ret void
}
define void @not_optimized() noinline optnone {
  ret void
}
define weak void @interposable() {
  ret void
}
define void @variadic(...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  call void @use(ptr %list)
  ret void
}
define void @forwards() {
  musttail call void @interposable()
  ret void
}
define void @has_a_label() {
  call void @use(ptr blockaddress(@has_a_label, %label))
  br label %label
label:
  ret void
}
define void @bare() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}
define void @strict() strictfp {
  call void @use(ptr null) strictfp
  ret void
}
define void @needs_avx() "target-features"="+avx" {
  call void @use(ptr null)
  ret void
}
define void @calls_setjmp() {
  call i32 @setjmp(ptr null) returns_twice
  ret void
}
; It would make each level of a recursion this much deeper.
define void @large_frame() {
  %buffer = alloca [4096 x i8]
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: @unoptimized_caller(
; CHECK-NOT: @forced
; CHECK: @llvm.stacksave
; CHECK: alloca i8, i32
; CHECK: @llvm.stackrestore
; CHECK: @double(
define void @unoptimized_caller(i32 %n) noinline optnone {
  call void @forced(i32 %n)
  call i32 @double(i32 %n)
  ret void
}
define internal void @forced(i32 %n) alwaysinline {
  %buffer = alloca i8, i32 %n
  call void @use(ptr %buffer)
  ret void
}

declare void @use(ptr)
declare i32 @setjmp(ptr)
declare void @llvm.va_start(ptr)
