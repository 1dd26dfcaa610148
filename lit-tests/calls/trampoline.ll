; A trampoline passes its chain in the register that the function's convention keeps for `nest`.
; The object asks for a stack that can be executed.
; REQUIRES: libc
; RUN: for level in -O0 -O2; do icefold $level --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && \
; RUN:   %cc %t.o -o %t && exits 49 %t || exit 1; done
target triple = "i686-unknown-linux-gnu"
declare void @llvm.init.trampoline(ptr, ptr, ptr)

define i32 @plain(ptr nest %chain) {
  %n = load i32, ptr %chain
  ret i32 %n
}
define fastcc i32 @fast(i32 %a, ptr nest %chain, i32 %b) {
  %n = load i32, ptr %chain
  %product = mul i32 %a, %b
  %r = mul i32 %product, %n
  ret i32 %r
}
define i32 @main() {
  %first = alloca [10 x i8]
  %second = alloca [10 x i8]
  %seven = alloca i32
  store i32 7, ptr %seven
  call void @llvm.init.trampoline(ptr %first, ptr @plain, ptr %seven)
  call void @llvm.init.trampoline(ptr %second, ptr @fast, ptr %seven)
  %f = call ptr @llvm.adjust.trampoline(ptr %first)
  %g = call ptr @llvm.adjust.trampoline(ptr %second)
  %a = call i32 %f()
  %b = call fastcc i32 %g(i32 2, i32 3)
  %sum = add i32 %a, %b
  ret i32 %sum
}
