; The interpreter stops at undefined behaviour, and says where.
; RUN: split-file --leading-lines %s %t
; RUN: not icefold --interpret %t/zero.ll 2>&1 | FileCheck %s --check-prefix=ZERO
; RUN: not icefold --interpret %t/overflow.ll 2>&1 | FileCheck %s --check-prefix=OVERFLOW
; RUN: not icefold --interpret %t/bounds.ll 2>&1 | FileCheck %s --check-prefix=BOUNDS
; RUN: not icefold --interpret %t/null.ll 2>&1 | FileCheck %s --check-prefix=NULL
; RUN: not icefold --interpret %t/align.ll 2>&1 | FileCheck %s --check-prefix=ALIGN
; RUN: not icefold --interpret %t/constant.ll 2>&1 | FileCheck %s --check-prefix=CONSTANT
; RUN: not icefold --interpret %t/dangling.ll 2>&1 | FileCheck %s --check-prefix=DANGLING
; RUN: not icefold --interpret %t/twice.ll 2>&1 | FileCheck %s --check-prefix=TWICE
; RUN: not icefold --interpret %t/overlap.ll 2>&1 | FileCheck %s --check-prefix=OVERLAP
; RUN: not icefold --interpret %t/convention.ll 2>&1 | FileCheck %s --check-prefix=CONVENTION
; RUN: not icefold --interpret %t/unreachable.ll 2>&1 | FileCheck %s --check-prefix=UNREACHABLE

;--- zero.ll
define i32 @main() {
  ; ZERO: zero.ll:[[@LINE+1]]:3: error: undefined behaviour: division by zero
  %q = udiv i64 1, 0
  ret i32 0
}

;--- overflow.ll
define i32 @main() {
  ; OVERFLOW: overflow.ll:[[@LINE+1]]:3: error: undefined behaviour: signed division overflows
  %r = srem i8 -128, -1
  ret i32 0
}

;--- bounds.ll
define i32 @main() {
  %p = alloca i64
  %q = getelementptr i8, ptr %p, i32 6
  ; BOUNDS: bounds.ll:[[@LINE+1]]:3: error: undefined behaviour: 4-byte write at offset 6 of an object of size 8
  store i32 0, ptr %q, align 1
  ret i32 0
}

;--- null.ll
define i32 @main() {
  ; NULL: null.ll:[[@LINE+1]]:3: error: undefined behaviour: 4-byte read at 0x0, which is in no live object
  %v = load i32, ptr null
  ret i32 %v
}

;--- align.ll
define i32 @main() {
  %p = alloca i64
  %q = getelementptr i8, ptr %p, i32 2
  ; ALIGN: align.ll:[[@LINE+1]]:3: error: undefined behaviour: {{.*}} is not aligned to 4 bytes
  store i32 0, ptr %q, align 4
  ret i32 0
}

;--- constant.ll
@c = constant i8 1
define i32 @main() {
  ; CONSTANT: constant.ll:[[@LINE+1]]:3: error: undefined behaviour: write to a constant
  store i8 0, ptr @c
  ret i32 0
}

;--- dangling.ll
define ptr @local() {
  %p = alloca i32
  ret ptr %p
}
define i32 @main() {
  %p = call ptr @local()
  ; DANGLING: dangling.ll:[[@LINE+1]]:3: error: undefined behaviour: 4-byte read at {{.*}}, which is in no live object
  %v = load i32, ptr %p
  ret i32 %v
}

;--- twice.ll
declare ptr @malloc(i32)
declare void @free(ptr)
define i32 @main() {
  %p = call ptr @malloc(i32 4)
  call void @free(ptr %p)
  ; TWICE: twice.ll:[[@LINE+1]]:3: error: undefined behaviour: {{.*}} is freed, but is not a live allocation
  call void @free(ptr %p)
  ret i32 0
}

;--- overlap.ll
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
define i32 @main() {
  %p = alloca i64
  %q = getelementptr i8, ptr %p, i32 2
  ; OVERLAP: overlap.ll:[[@LINE+1]]:3: error: undefined behaviour: the source and destination of a memcpy overlap
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 4, i1 false)
  ret i32 0
}

;--- convention.ll
define fastcc void @f() {
  ret void
}
define i32 @main() {
  ; CONVENTION: convention.ll:[[@LINE+1]]:3: error: undefined behaviour: the call and its callee have different calling conventions
  call void @f()
  ret i32 0
}

;--- unreachable.ll
define i32 @main() {
  ; UNREACHABLE: unreachable.ll:[[@LINE+1]]:3: error: undefined behaviour: `unreachable` is reached
  unreachable
}
