; The operations that LLVM 23 adds. The status is the number of the first wrong result.
; RUN: for level in 0 2; do icefold -O$level --verify-each -filetype=exe %s -o %t && %t || exit 1; done
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && %t
; RUN: icefold -O2 %s -o - | FileCheck %s

@bits = global i64 u0x123456789ABCDEF0
@mask = global i64 u0xF00F0FF0A5A50181
@number = global float +qnan
@pair = global <2 x i32> <i32 1, i32 20>

define i32 @main() {
  %bits = load volatile i64, ptr @bits
  %mask = load volatile i64, ptr @mask
  %packed = call i64 @llvm.pext.i64(i64 %bits, i64 %mask)
  %ok1 = icmp eq i64 %packed, u0xA33C72
  %spread = call i64 @llvm.pdep.i64(i64 %bits, i64 %mask)
  %ok2 = icmp eq i64 %spread, u0x500709B0A1A40000
  %short = trunc i64 %bits to i13
  %short.mask = trunc i64 %mask to i13
  %short.packed = call i13 @llvm.pext.i13(i13 %short, i13 %short.mask)
  %ok3 = icmp eq i13 %short.packed, 2

  %nan = atomicrmw fmaximumnum ptr @number, float 2.5 seq_cst
  %larger = atomicrmw fminimumnum ptr @number, float 1.5 seq_cst
  %ok4 = fcmp oeq float %larger, 2.5

  %old = atomicrmw elementwise sub ptr @pair, <2 x i32> <i32 1, i32 17> monotonic, align 8
  %new = load <2 x i32>, ptr @pair
  %quotients = call <2 x i32> @llvm.masked.sdiv.v2i32(<2 x i32> %old, <2 x i32> %new, <2 x i1> <i1 false, i1 true>)
  %quotient = extractelement <2 x i32> %quotients, i32 1
  %ok5 = icmp eq i32 %quotient, 6

  %wrong5 = xor i1 %ok5, true
  call void @llvm.cond.loop(i1 %wrong5)
  %status4 = select i1 %ok4, i32 0, i32 4
  %status3 = select i1 %ok3, i32 %status4, i32 3
  %status2 = select i1 %ok2, i32 %status3, i32 2
  %status1 = select i1 %ok1, i32 %status2, i32 1
  ret i32 %status1
}

; CHECK-LABEL: spin:
; CHECK: .p2align
; CHECK-NEXT: [[LOOP:\.L[A-Za-z0-9_]+]]:
; CHECK-NEXT: jmp [[LOOP]]
define void @spin() {
  call void @llvm.looptrap()
  unreachable
}
