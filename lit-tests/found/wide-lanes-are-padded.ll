; llc passes each lane of <2 x i72> in sixteen bytes, although a plain i72 takes twelve.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

; CHECK-LABEL: second:
; CHECK: 20(%esp)
; CHECK: ret{{l?}} $36
define x86_stdcallcc i32 @second(<2 x i72> %v, i32 %x) {
  %lane = extractelement <2 x i72> %v, i32 1
  %low = trunc i72 %lane to i32
  %r = add i32 %low, %x
  ret i32 %r
}

define i32 @main() {
entry:
  br label %loop
loop:
  %v = phi <2 x i72> [ <i72 -1, i72 10>, %entry ], [ %doubled, %loop ]
  %doubled = add <2 x i72> %v, %v
  %r = call x86_stdcallcc i32 @second(<2 x i72> %doubled, i32 2)
  %again = icmp ult i32 %r, 40
  br i1 %again, label %loop, label %done
done:
  ret i32 %r
}
