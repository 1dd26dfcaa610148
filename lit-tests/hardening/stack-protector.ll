; An overrun of a local array ends the program, and a write that fits does not.
; REQUIRES: libc
; RUN: for flags in -O0 -O2 '-O2 -relocation-model=pic'; do \
; RUN:   icefold $flags -filetype=obj %s -o %t.o && %cc -no-pie %t.o -o %t && %t && \
; RUN:   not --crash %t overrun 2>&1 | FileCheck %s || exit 1; done
; RUN: icefold -filetype=exe %s -o %t && %t && not --crash %t overrun
; CHECK: stack smashing detected

declare ptr @memset(ptr, i32, i32)

define internal void @fill(i32 %count) sspstrong noinline {
  %buffer = alloca [32 x i8]
  call ptr @memset(ptr %buffer, i32 65, i32 %count)
  ret void
}

define i32 @main(i32 %argc) {
  %count = mul i32 %argc, 32
  call void @fill(i32 %count)
  ret i32 0
}
