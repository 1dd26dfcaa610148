; Phis get the right value when a terminator has several edges to one block,
; when a switch has no cases and when a switch edge is critical or a back edge.

; REQUIRES: libc
; RUN: icefold -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s
; RUN: icefold -O2 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -lm -o %t && %t | FileCheck --match-full-lines %s

; CHECK:      shared_targets b9d094d4
; CHECK-NEXT: no_cases a3d6bf47
; CHECK-NEXT: back_edges eaa9c23e
; CHECK-NEXT: unreachable_predecessor b15c85c5

target triple = "i386-pc-linux-gnu"

define internal void @shared_targets(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  switch i32 %x, label %join [
    i32 0, label %join
    i32 1, label %one
    i32 2, label %join
    i32 3, label %two
    i32 4, label %one
    i32 5, label %two
    i32 7, label %join
  ]
one:
  %o = phi i64 [ %b, %entry ], [ %b, %entry ]
  %o1 = add i64 %o, 4294967295
  %c = icmp slt i32 %y, 3
  br i1 %c, label %two, label %join
two:
  %t = phi i64 [ 9, %entry ], [ %o1, %one ], [ 9, %entry ]
  br label %join
join:
  %r = phi i64 [ %a, %entry ], [ %a, %entry ], [ %t, %two ], [ %a, %entry ], [ %o1, %one ], [ %a, %entry ]
  call void @put64(i64 %r)
  ret void
}

define internal void @no_cases(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %c = icmp ult i32 %x, %y
  br i1 %c, label %empty, label %both
empty:
  switch i32 %x, label %join [
  ]
both:
  %d = icmp eq i32 %y, 2
  br i1 %d, label %join, label %join
join:
  %r = phi i64 [ %a, %empty ], [ %b, %both ], [ %b, %both ]
  call void @put64(i64 %r)
  ret void
}

define internal void @back_edges(i64 %a, i64 %b) noinline {
entry:
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  br label %loop
loop:
  %k = phi i32 [ %x, %entry ], [ %next, %loop ], [ %next, %loop ], [ %next, %loop ], [ %next, %side ]
  %p = phi i64 [ %a, %entry ], [ %q, %loop ], [ %q, %loop ], [ %q, %loop ], [ %sum, %side ]
  %q = phi i64 [ %b, %entry ], [ %p, %loop ], [ %p, %loop ], [ %p, %loop ], [ %q, %side ]
  %next = add i32 %k, 1
  switch i32 %k, label %exit [
    i32 0, label %loop
    i32 1, label %side
    i32 2, label %loop
    i32 3, label %side
    i32 4, label %loop
  ]
side:
  %sum = sub i64 %p, %q
  br label %loop
exit:
  call void @put64(i64 %p)
  call void @put64(i64 %q)
  call void @put32(i32 %k)
  ret void
}

define internal void @unreachable_predecessor(i64 %a, i64 %b) noinline {
entry:
  br label %join
dead:
  %self = add i64 %self.phi, 1
  br label %dead.loop
dead.loop:
  %self.phi = phi i64 [ %self, %dead ]
  %c = icmp eq i64 %self.phi, 0
  br i1 %c, label %dead, label %join
join:
  %r = phi i64 [ %a, %entry ], [ %self.phi, %dead.loop ]
  call void @put64(i64 %r)
  ret void
}

; Driver: run each function on every pair of inputs and print a hash of what it put.

@inputs = internal global [12 x i64] [
  i64 -1, i64 0, i64 1, i64 2,
  i64 3, i64 4, i64 5, i64 6,
  i64 7, i64 8, i64 100, i64 4294967299
]
@hash = internal global i32 0
@format = private constant [9 x i8] c"%s %08x\0A\00"
@name.shared_targets = private constant [15 x i8] c"shared_targets\00"
@name.no_cases = private constant [9 x i8] c"no_cases\00"
@name.back_edges = private constant [11 x i8] c"back_edges\00"
@name.unreachable_predecessor = private constant [24 x i8] c"unreachable_predecessor\00"

declare i32 @printf(ptr, ...)

define internal void @put32(i32 %value) noinline {
  %old = load i32, ptr @hash
  %sum = add i32 %old, %value
  %product = mul i32 %sum, 16777619
  %top = lshr i32 %product, 15
  %new = xor i32 %product, %top
  store i32 %new, ptr @hash
  ret void
}

define internal void @put64(i64 %value) noinline {
  %low = trunc i64 %value to i32
  %shifted = lshr i64 %value, 32
  %high = trunc i64 %shifted to i32
  call void @put32(i32 %low)
  call void @put32(i32 %high)
  ret void
}

define internal void @check(ptr %name, ptr %function) noinline {
entry:
  store i32 1, ptr @hash
  br label %loop
loop:
  %pair = phi i32 [ 0, %entry ], [ %next, %loop ]
  %i = udiv i32 %pair, 12
  %j = urem i32 %pair, 12
  %a.address = getelementptr i64, ptr @inputs, i32 %i
  %b.address = getelementptr i64, ptr @inputs, i32 %j
  %a = load volatile i64, ptr %a.address
  %b = load volatile i64, ptr %b.address
  call void %function(i64 %a, i64 %b)
  call void @put32(i32 %pair)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 144
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  ret void
}

define i32 @main() {
  call void @check(ptr @name.shared_targets, ptr @shared_targets)
  call void @check(ptr @name.no_cases, ptr @no_cases)
  call void @check(ptr @name.back_edges, ptr @back_edges)
  call void @check(ptr @name.unreachable_predecessor, ptr @unreachable_predecessor)
  ret i32 0
}
