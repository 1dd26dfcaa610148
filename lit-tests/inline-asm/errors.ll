; What is wrong with a statement is reported at that statement.
; REQUIRES: as
; RUN: split-file --leading-lines %s %t
; RUN: for file in %t/*.ll; do not icefold -filetype=obj $file -o %t.o; done 2>&1 | FileCheck %s

;--- a.ll
define void @f() {
  call void asm "nop\0Anop", ""()
  ; CHECK: a.ll:[[@LINE+1]]:3: error: the assembler refuses this text: no such instruction: `frobnicate'
  call void asm "nop\0Afrobnicate", ""()
  call void asm "nop", ""()
  ret void
}
;--- b.ll
define void @f(i32 %x) {
  ; CHECK: b.ll:[[@LINE+1]]:3: error: this inline assembly needs more registers than there are
  call void asm "", "q,q,q,q,q"(i32 %x, i32 1, i32 2, i32 3, i32 4)
  ret void
}
;--- c.ll
define void @f() {
  ; CHECK: c.ll:[[@LINE+1]]:3: error: an operand must be a constant within the range of its constraint
  call void asm "", "I"(i32 32)
  ret void
}
;--- d.ll
define void @f() {
  ; CHECK: d.ll:[[@LINE+1]]:3: error: this template names operand 1, which it does not have
  call void asm "$1", "r"(i32 0)
  ret void
}
;--- e.ll
define void @f() {
  ; CHECK: e.ll:[[@LINE+1]]:3: error: the constraint 'w' is not supported
  call void asm "", "w"(i64 0)
  ret void
}
;--- f.ll
define void @f() {
  ; CHECK: f.ll:[[@LINE+1]]:3: error: the constraints do not match this call's arguments and results
  call void asm "", "=r,r"(i32 0)
  ret void
}
;--- g.ll
define void @f() "frame-pointer"="all" {
  ; CHECK: g.ll:[[@LINE+1]]:3: error: inline assembly cannot clobber ebp
  call void asm "", "~{ebp}"()
  ret void
}
;--- h.ll
define void @f() {
  ; CHECK: h.ll:[[@LINE+1]]:3: error: inline assembly must end in the section that it starts in
  call void asm ".data", ""()
  ret void
}
;--- i.ll
; CHECK: i.ll:[[@LINE+1]]:1: error: the assembler refuses this text: unknown pseudo-op: `.nonsense'
module asm ".nonsense"
;--- j.ll
define void @f() {
  ; CHECK: j.ll:[[@LINE+1]]:3: error: an operand of this template cannot be printed with the modifier 'b'
  call void asm "${0:b}", "{si}"(i32 0)
  ret void
}
