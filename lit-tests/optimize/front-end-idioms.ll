; What simple front ends print for `a && b` and for a rotation.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s --implicit-check-not='set{{[a-z]+}} %'
; RUN: icefold -O2 --disable=thread-jumps,simplify %s -o - | FileCheck %s --check-prefix=OFF
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

; CHECK-LABEL: in_range:
; OFF-LABEL: in_range:
; OFF: setl
define i32 @in_range(i32 %x) {
entry:
  %above = icmp sgt i32 %x, 3
  br i1 %above, label %second, label %join
second:
  %below = icmp slt i32 %x, 9
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %below, %second ]
  br i1 %both, label %yes, label %done
yes:
  br label %done
done:
  %r = phi i32 [ 0, %join ], [ %x, %yes ]
  ret i32 %r
}

; CHECK-LABEL: rotate:
; CHECK: roll $5
; OFF-LABEL: rotate:
; OFF-NOT: roll
define i32 @rotate(i32 %x) {
  %high = shl i32 %x, 5
  %low = lshr i32 %x, 27
  %r = or i32 %low, %high
  ret i32 %r
}

; 0 + 6 + 0, and 0x20000001 rotated is 36.
define i32 @main() {
  %a = call i32 @in_range(i32 3)
  %b = call i32 @in_range(i32 6)
  %c = call i32 @in_range(i32 9)
  %d = call i32 @rotate(i32 536870913)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %r = add i32 %ab, %cd
  ret i32 %r
}
