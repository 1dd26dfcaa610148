; A load that leaves its guard behind loses the alignment that the guard tested.
; RUN: icefold --optimize -mcpu=pentium4 --verify-each -filetype=exe %s -o %t && exits 0 %t
; RUN: icefold --optimize -mcpu=pentium4 --print-after=licm -filetype=null %s 2>&1 | FileCheck %s

@buffer = global [64 x i8] zeroinitializer, align 16
@out = global <4 x i32> zeroinitializer

; CHECK-LABEL: @guarded(
; CHECK: load <4 x i32>, ptr %p, align 1{{$}}
define void @guarded(ptr dereferenceable(16) %p, i32 %n, <4 x i32> %k) noinline {
entry:
  %address = ptrtoint ptr %p to i32
  %low = and i32 %address, 15
  %is_aligned = icmp eq i32 %low, 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = phi <4 x i32> [ zeroinitializer, %entry ], [ %new, %latch ]
  br i1 %is_aligned, label %aligned, label %latch
aligned:
  %v = load <4 x i32>, ptr %p, align 16
  %sum = add <4 x i32> %k, %v
  %mixed = xor <4 x i32> %old, %sum
  br label %latch
latch:
  %new = phi <4 x i32> [ %old, %loop ], [ %mixed, %aligned ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store <4 x i32> %new, ptr @out
  ret void
}

define i32 @main() {
  call void @guarded(ptr getelementptr (i8, ptr @buffer, i32 4), i32 3, <4 x i32> zeroinitializer)
  ret i32 0
}
