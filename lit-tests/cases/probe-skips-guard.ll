; A frame and the arguments of a call, each less than a page, do not step over the guard page together.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t | FileCheck --match-full-lines %s

; CHECK: 0

target triple = "i686-unknown-linux-gnu"
%Big = type { [4000 x i8] }
@fmt = private constant [4 x i8] c"%d\0A\00"
@big = global %Big zeroinitializer
module asm ".text; .globl on_stack; .hidden on_stack; on_stack: movl 8(%esp), %eax; movl 4(%esp), %esp; call deep; ud2"
declare hidden void @on_stack(ptr, ptr)
declare i32 @printf(ptr, ...)
declare ptr @mmap(ptr, i32, i32, i32, i32, i32)
declare i32 @mprotect(ptr, i32, i32)
declare i32 @fork()
declare i32 @wait(ptr)
declare ptr @memchr(ptr, i32, i32)
define internal void @take(ptr byval(%Big) %b) noinline {
  ret void
}
define hidden void @deep(ptr inreg %source) noinline "probe-stack"="inline-asm" {
  %local = alloca [4000 x i8]
  call void @take(ptr byval(%Big) %source)
  store volatile i8 0, ptr %local
  ret void
}
; Pages 0 and 1 are a neighbour's, page 2 is the guard, and the child runs out of stack in page 3.
define i32 @main() {
  call void @llvm.memset.p0.i32(ptr @big, i8 85, i32 4000, i1 false)
  %m = call ptr @mmap(ptr null, i32 16384, i32 3, i32 33, i32 -1, i32 0)
  %guard = getelementptr i8, ptr %m, i32 8192
  call i32 @mprotect(ptr %guard, i32 4096, i32 0)
  %pid = call i32 @fork()
  %is_child = icmp eq i32 %pid, 0
  br i1 %is_child, label %child, label %parent
child:
  %top = getelementptr i8, ptr %m, i32 12352
  call void @on_stack(ptr %top, ptr @big)
  unreachable
parent:
  call i32 @wait(ptr null)
  %hit = call ptr @memchr(ptr %m, i32 85, i32 8192)
  %c = icmp ne ptr %hit, null
  %z = zext i1 %c to i32
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %z)
  ret i32 0
}
