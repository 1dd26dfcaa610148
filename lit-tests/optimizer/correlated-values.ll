; A branch settles later compares of the same values.
; RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold --optimize --disable=correlated-values --print-after=tail-calls -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF

; OFF-LABEL: @bounds_check(
; OFF: @fail

; CHECK-LABEL: @bounds_check(
; CHECK-NOT: @fail
; CHECK-LABEL: @other_order(
; CHECK: @fail
define void @bounds_check(i32 %i) {
  %small = icmp ult i32 %i, 8
  br i1 %small, label %check, label %done
check:
  %inside = icmp slt i32 %i, 16
  br i1 %inside, label %done, label %outside
outside:
  call void @fail()
  br label %done
done:
  ret void
}

; What is less as a signed number may be greater as an unsigned one.
define void @other_order(i32 %i, i32 %n) {
  %less = icmp slt i32 %i, %n
  br i1 %less, label %check, label %done
check:
  %below = icmp ult i32 %i, %n
  br i1 %below, label %done, label %outside
outside:
  call void @fail()
  br label %done
done:
  ret void
}

declare void @fail()
