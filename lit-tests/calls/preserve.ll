; preserve_mostcc keeps eax, ecx and edx unless they hold its result, and preserve_allcc the XMM registers too.
; REQUIRES: libc
; RUN: for level in -O0 -O2; do icefold $level --verify-each -filetype=obj %s -o %t.o && \
; RUN:   %cc -no-pie %t.o -o %t && %t | FileCheck %s || exit 1; done
; RUN: icefold -O2 %s -o - | FileCheck %s --check-prefix=ASM
; CHECK:      1 2 3 0
; CHECK-NEXT: 7 2 3 0
; CHECK-NEXT: 1 2 3 4
target triple = "i686-unknown-linux-gnu"
@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define internal void @scramble() noinline {
  call void asm sideeffect "xorl %eax, %eax; xorl %ecx, %ecx; xorl %edx, %edx; pxor %xmm5, %xmm5", "~{eax},~{ecx},~{edx},~{xmm5},~{flags}"()
  ret void
}
define internal preserve_mostcc void @most() noinline {
  call void @scramble()
  ret void
}
define internal preserve_mostcc i32 @most_with_result(i32 inreg %a) noinline {
  call void @scramble()
  %r = add i32 %a, 6
  ret i32 %r
}
define internal preserve_allcc void @all() noinline {
  call void @scramble()
  ret void
}

define internal void @try(ptr %callee) noinline {
  %after = call { i32, i32, i32, i32 } asm sideeffect alignstack "movd %esi, %xmm5; call *%edi; movd %xmm5, %esi",
      "={eax},={ecx},={edx},={esi},0,1,2,3,{edi},~{xmm5},~{memory},~{flags}"(i32 1, i32 2, i32 3, i32 4, ptr %callee)
  %a = extractvalue { i32, i32, i32, i32 } %after, 0
  %c = extractvalue { i32, i32, i32, i32 } %after, 1
  %d = extractvalue { i32, i32, i32, i32 } %after, 2
  %x = extractvalue { i32, i32, i32, i32 } %after, 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %c, i32 %d, i32 %x)
  ret void
}

; The caller counts on that, and saves nothing.
; ASM-LABEL: square:
; ASM-NOT: push
; ASM: ret
define i32 @square(i32 %n) {
  %square = mul i32 %n, %n
  store volatile i32 %square, ptr null
  call preserve_mostcc void @most()
  ret i32 %square
}

define i32 @main() {
  call void @try(ptr @most)
  call void @try(ptr @most_with_result)
  call void @try(ptr @all)
  ret i32 0
}
