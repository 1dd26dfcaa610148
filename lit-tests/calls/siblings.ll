; A `tail` call is a jump only if the callee leaves its result where, and as, our own caller expects it.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
target triple = "i686-unknown-linux-gnu"

declare i32 @word()
declare i64 @pair()
declare zeroext i8 @unsigned_byte()
declare signext i8 @signed_byte()
declare double @double()
declare fastcc double @fast_double()
declare <4 x float> @floats()
declare void @takes(i32)
declare void @escapes(ptr)

; CHECK-LABEL: narrowed:
; CHECK: jmp word
define i8 @narrowed() {
  %whole = tail call i32 @word()
  %low = trunc i32 %whole to i8
  ret i8 %low
}

; CHECK-LABEL: narrowed_and_extended:
; CHECK: call{{l?}} word
define zeroext i8 @narrowed_and_extended() {
  %whole = tail call i32 @word()
  %low = trunc i32 %whole to i8
  ret i8 %low
}

; CHECK-LABEL: extended_alike:
; CHECK: jmp unsigned_byte
define zeroext i8 @extended_alike() {
  %byte = tail call zeroext i8 @unsigned_byte()
  ret i8 %byte
}

; CHECK-LABEL: extended_otherwise:
; CHECK: call{{l?}} signed_byte
define zeroext i8 @extended_otherwise() {
  %byte = tail call signext i8 @signed_byte()
  ret i8 %byte
}

; CHECK-LABEL: low_half:
; CHECK: jmp pair
define i32 @low_half() {
  %both = tail call i64 @pair()
  %low = trunc i64 %both to i32
  ret i32 %low
}

; CHECK-LABEL: high_half:
; CHECK: call{{l?}} pair
define i32 @high_half() {
  %both = tail call i64 @pair()
  %shifted = lshr i64 %both, 32
  %high = trunc i64 %shifted to i32
  ret i32 %high
}

; CHECK-LABEL: from_xmm_to_x87:
; CHECK: call{{l?}} fast_double
define double @from_xmm_to_x87() {
  %x = tail call fastcc double @fast_double()
  ret double %x
}

; CHECK-LABEL: lane_in_xmm:
; CHECK: jmp floats
define fastcc float @lane_in_xmm() {
  %all = tail call <4 x float> @floats()
  %first = extractelement <4 x float> %all, i32 0
  ret float %first
}

; CHECK-LABEL: unused_word:
; CHECK: jmp word
define void @unused_word() {
  tail call i32 @word()
  ret void
}

; CHECK-LABEL: unused_on_x87:
; CHECK: call{{l?}} double
; CHECK: fstp
define void @unused_on_x87() {
  tail call double @double()
  ret void
}

; The variable lives in the argument's place, which then no longer holds the argument.
; CHECK-LABEL: argument_overwritten:
; CHECK: call{{l?}} takes
define void @argument_overwritten(i32 %n) {
  %variable = alloca i32
  store i32 %n, ptr %variable
  call void @escapes(ptr %variable)
  tail call void @takes(i32 %n)
  ret void
}

; CHECK-LABEL: preserves_more:
; CHECK: call{{l?}} word
define preserve_mostcc i32 @preserves_more() {
  %n = tail call i32 @word()
  ret i32 %n
}

; CHECK-LABEL: untracked:
; CHECK: notrack jmp
define void @untracked(ptr %target) {
  tail call void %target() nocf_check
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
