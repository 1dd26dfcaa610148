; Each jump reaches only while the next is short, so relaxation runs out of rounds. The first then passes
; 121 bytes and a long jump, whose prefix puts the target one byte out of reach.
; REQUIRES: as, objdump
; RUN: icefold -O2 --disable=layout -filetype=obj %s -o %t.o
; RUN: objdump -d -m i8086 %t.o | grep jne | FileCheck %s

; CHECK: 7d: 66 0f 85 80 00 00 00 jne

target triple = "i386-unknown-none-code16"

define void @chain() nounwind {
  br label %b0
b0:
  %c0 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t0 = icmp ne i8 %c0, 0
  br i1 %t0, label %b2, label %b1
b1:
  %c1 = call i8 asm sideeffect ".skip 112, 0x90", "={@ccz}"()
  %t1 = icmp ne i8 %c1, 0
  br i1 %t1, label %b3, label %b2
b2:
  %c2 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t2 = icmp ne i8 %c2, 0
  br i1 %t2, label %b4, label %b3
b3:
  %c3 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t3 = icmp ne i8 %c3, 0
  br i1 %t3, label %b5, label %b4
b4:
  %c4 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t4 = icmp ne i8 %c4, 0
  br i1 %t4, label %b6, label %b5
b5:
  %c5 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t5 = icmp ne i8 %c5, 0
  br i1 %t5, label %b7, label %b6
b6:
  %c6 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t6 = icmp ne i8 %c6, 0
  br i1 %t6, label %b8, label %b7
b7:
  %c7 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t7 = icmp ne i8 %c7, 0
  br i1 %t7, label %b9, label %b8
b8:
  %c8 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t8 = icmp ne i8 %c8, 0
  br i1 %t8, label %b10, label %b9
b9:
  %c9 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t9 = icmp ne i8 %c9, 0
  br i1 %t9, label %b11, label %b10
b10:
  %c10 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t10 = icmp ne i8 %c10, 0
  br i1 %t10, label %b12, label %b11
b11:
  %c11 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t11 = icmp ne i8 %c11, 0
  br i1 %t11, label %b13, label %b12
b12:
  %c12 = call i8 asm sideeffect ".skip 116, 0x90", "={@ccz}"()
  %t12 = icmp ne i8 %c12, 0
  br i1 %t12, label %b14, label %b13
b13:
  %c13 = call i8 asm sideeffect ".skip 200, 0x90", "={@ccz}"()
  %t13 = icmp ne i8 %c13, 0
  br i1 %t13, label %b14, label %b14
b14:
  ret void
}
