; Loads, addresses and updates go into the instructions that use them.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=address-modes,fold-loads,modify-in-place,rematerialize %s -o - | FileCheck %s --check-prefix=OFF

; CHECK-LABEL: element:
; CHECK: addl 20(%e{{..}},%e{{..}},8), %e
; OFF-LABEL: element:
; OFF: movl (%e{{..}}), %e
define i32 @element(ptr %p, i32 %i, i32 %x) {
  %next = add i32 %i, 2
  %field = getelementptr { i32, i32 }, ptr %p, i32 %next, i32 1
  %v = load i32, ptr %field
  %twice = mul i32 %x, %x
  %r = add i32 %twice, %v
  ret i32 %r
}

; CHECK-LABEL: update:
; CHECK: orb $16, 3(%e{{..}})
; OFF-LABEL: update:
; OFF: movb
define void @update(ptr %p) {
  %byte = getelementptr i8, ptr %p, i32 3
  %old = load i8, ptr %byte
  %new = or i8 %old, 16
  store i8 %new, ptr %byte
  ret void
}

; CHECK-LABEL: times_ten:
; CHECK-NOT: imul
; CHECK: leal (%[[R:e..]],%[[R]],4)
define i32 @times_ten(i32 %x) {
  %r = mul i32 %x, 10
  ret i32 %r
}

; The field's address is not carried across the call beside its base.
; CHECK-LABEL: field_later:
; CHECK: call{{l?}} use
; CHECK: {{lea|add}}l {{\$?}}40
; OFF-LABEL: field_later:
; OFF: {{lea|add}}l {{\$?}}40
; OFF: call{{l?}} use
define void @field_later(ptr %p) {
  %field = getelementptr i8, ptr %p, i32 40
  call void @use(ptr %p)
  br label %next
next:
  call void @use(ptr %field)
  ret void
}

declare void @use(ptr)
