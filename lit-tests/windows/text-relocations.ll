; From text of either syntax, GNU as makes the right references to thread-locals and weak functions.
; REQUIRES: i686-w64-mingw32-as, llvm-objdump-22
; RUN: for syntax in att intel; do icefold -x86-asm-syntax=$syntax %s -o %t.s && i686-w64-mingw32-as %t.s -o %t.o && \
; RUN:   llvm-objdump-22 -dr %t.o | FileCheck %s || exit 1; done

target triple = "i686-pc-windows-msvc"

@plain = external thread_local global i32
@"?mangled@@3HA" = external thread_local global i32

; CHECK: IMAGE_REL_I386_SECREL _plain{{$}}
define i32 @first() {
  %value = load i32, ptr @plain
  ret i32 %value
}

; CHECK: IMAGE_REL_I386_SECREL ?mangled@@3HA{{$}}
define weak i32 @second() {
  %value = load i32, ptr @"?mangled@@3HA"
  ret i32 %value
}

@other = weak alias i32 (), ptr @second

; CHECK: e8 00 00 00 00
; CHECK-NEXT: IMAGE_REL_I386_REL32 _second
; CHECK: e8 00 00 00 00
; CHECK-NEXT: IMAGE_REL_I386_REL32 _other
define void @third() {
  call i32 @second()
  call i32 @other()
  ret void
}
