; `-filetype=exe` links a module by itself: constructors, arguments, thread-local data and a few routines.
; RUN: split-file --leading-lines %s .
; RUN: for flags in -O0 -O2 '-O2 -relocation-model=pic -function-sections'; do \
; RUN:   icefold $flags -filetype=exe program.ll -o main && exits 42 ./main word | FileCheck %s || exit 1; done
; RUN: not icefold -filetype=exe undefined.ll -o main 2>&1 | FileCheck %s --check-prefix=UNDEFINED
; RUN: echo | not icefold -filetype=exe -o main 2>&1 | FileCheck %s --check-prefix=EMPTY

; CHECK: 12word
; CHECK-NEXT: 2
; EMPTY: error: an executable needs a function 'main'

;--- program.ll
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @second, ptr null }, { i32, ptr, ptr } { i32 200, ptr @first, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @second, ptr null }]
@zeros = global [100000000 x i8] zeroinitializer
@dividend = global i64 -300000000007
@divisor = global i64 -10000000000
@own = thread_local global i32 5
@tentative = common global i32 0

declare i32 @putchar(i32)
declare i32 @puts(ptr)
declare i32 @strlen(ptr)
declare extern_weak void @missing()
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)

define internal void @first() {
  call i32 @putchar(i32 49)
  ret void
}

define internal void @second() {
  call i32 @putchar(i32 50)
  ret void
}

define i32 @main(i32 %argc, ptr %argv) {
  %second = getelementptr ptr, ptr %argv, i32 1
  %word = load ptr, ptr %second
  %length = call i32 @strlen(ptr %word)
  %far = getelementptr i8, ptr @zeros, i32 99999000
  call void @llvm.memmove.p0.p0.i32(ptr %far, ptr %word, i32 %length, i1 false)
  call i32 @puts(ptr %far)
  %a = load i64, ptr @dividend
  %b = load i64, ptr @divisor
  %quotient = sdiv i64 %a, %b
  %remainder = srem i64 %a, %b
  %difference = sub i64 %quotient, %remainder
  %low = trunc i64 %difference to i32
  %own = load i32, ptr @own
  %zero = load i32, ptr @tentative
  %null = ptrtoint ptr @missing to i32
  %nothing = or i32 %zero, %null
  %partial = add i32 %low, %own
  %sum = add i32 %partial, %nothing
  ret i32 %sum
}

;--- undefined.ll
; UNDEFINED: undefined.ll:[[@LINE+1]]:{{[0-9]+}}: error: 'printf' is not defined, and an executable is linked with no library
declare i32 @printf(ptr, ...)

define i32 @main() {
  %result = call i32 (ptr, ...) @printf(ptr null)
  ret i32 %result
}
