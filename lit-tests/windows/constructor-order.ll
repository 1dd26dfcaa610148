; Constructors of one priority run in the order of their list, and destructors in the opposite one.
; MinGW's start-up code walks .ctors backwards and .dtors forwards.
; RUN: icefold -mtriple=i686-w64-windows-gnu %s -o - | FileCheck %s --check-prefix=MINGW
; RUN: icefold -mtriple=i686-pc-windows-msvc %s -o - | FileCheck %s --check-prefix=MSVC

; MINGW: .section .ctors
; MINGW: .long _second
; MINGW: .long _first
; MINGW: .section .dtors
; MINGW: .long _second
; MINGW: .long _first

; MSVC: .CRT$XCU
; MSVC: .long _first
; MSVC: .long _second

%entry = type { i32, ptr, ptr }

@llvm.global_ctors = appending global [2 x %entry]
  [%entry { i32 65535, ptr @first, ptr null }, %entry { i32 65535, ptr @second, ptr null }]
@llvm.global_dtors = appending global [2 x %entry]
  [%entry { i32 65535, ptr @first, ptr null }, %entry { i32 65535, ptr @second, ptr null }]

declare void @first()
declare void @second()
