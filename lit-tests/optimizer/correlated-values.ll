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

; With a length from 1 to 258, the last index is 33,024 at most.
; CHECK-LABEL: @through_sums(
; CHECK-NOT: 33025
; CHECK: 33024
define i1 @through_sums(i32 %hash, i32 %length, ptr %out) {
  %less = add i32 %length, -1
  %fits = icmp ult i32 %less, 258
  br i1 %fits, label %check, label %done
check:
  %start = and i32 %hash, 32767
  %end = add i32 %start, %length
  %last = add i32 %end, -1
  %sure = icmp ult i32 %last, 33025
  store i1 %sure, ptr %out
  %unsure = icmp ult i32 %last, 33024
  ret i1 %unsure
done:
  ret i1 false
}
