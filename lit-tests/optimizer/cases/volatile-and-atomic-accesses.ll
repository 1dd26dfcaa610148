; Every volatile access happens even if its value is unused, an atomic load stays in its loop, and plain accesses are neither reused nor dropped across a release and an acquire.
; REQUIRES: libc
; RUN: icefold --optimize --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && %cxx %t.o -lm -pthread -o %t
; RUN: %t | FileCheck %s --match-full-lines

; CHECK: 0 42 1 2

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

@fmt = private constant [13 x i8] c"%d %d %d %d\0A\00"
@go = internal global i32 0
@finished = internal global i32 0
@question = internal global i32 0
@answer = internal global i32 0
@faults = internal global i32 0
@page = internal global ptr null
declare i32 @printf(ptr, ...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i32, ptr)
declare ptr @mmap(ptr, i32, i32, i32, i32, i32)
declare i32 @mprotect(ptr, i32, i32)
declare ptr @signal(i32, ptr)

define internal ptr @worker(ptr %unused) {
entry:
  br label %wait
wait:
  %flag = load atomic i32, ptr @go monotonic, align 4
  %ready = icmp ne i32 %flag, 0
  br i1 %ready, label %work, label %wait
work:
  fence acquire
  %q = load i32, ptr @question
  %a = mul i32 %q, 2
  store i32 %a, ptr @answer
  store atomic i32 1, ptr @finished release, align 4
  ret ptr null
}

; Counts an access to the closed page, and opens the page so that the access can finish.
define internal void @count_access(i32 %signal) {
  %old = load volatile i32, ptr @faults
  %new = add i32 %old, 1
  store volatile i32 %new, ptr @faults
  %p = load volatile ptr, ptr @page
  call i32 @mprotect(ptr %p, i32 4096, i32 3)
  ret void
}
define internal i32 @peek(ptr %p) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}

define i32 @main() {
entry:
  %thread = alloca i32
  call i32 @pthread_create(ptr %thread, ptr null, ptr @worker, ptr null)
  %before = load i32, ptr @answer
  store i32 21, ptr @question
  store atomic i32 1, ptr @go release, align 4
  br label %wait
wait:
  %flag = load atomic i32, ptr @finished acquire, align 4
  %ready = icmp ne i32 %flag, 0
  br i1 %ready, label %rest, label %wait
rest:
  %after = load i32, ptr @answer
  store i32 0, ptr @question
  %id = load i32, ptr %thread
  call i32 @pthread_join(i32 %id, ptr null)

  %p = call ptr @mmap(ptr null, i32 4096, i32 0, i32 34, i32 -1, i32 0)
  store volatile ptr %p, ptr @page
  call ptr @signal(i32 11, ptr @count_access)
  call i32 @peek(ptr %p)
  %reads = load volatile i32, ptr @faults
  ; The page becomes read-only, so only the store of the value that is already there is counted.
  call i32 @mprotect(ptr %p, i32 4096, i32 1)
  %same = load i32, ptr %p
  store volatile i32 %same, ptr %p
  %accesses = load volatile i32, ptr @faults
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %before, i32 %after, i32 %reads, i32 %accesses)
  ret i32 0
}
