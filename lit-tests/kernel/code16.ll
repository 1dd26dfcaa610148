; 16-bit code keeps 32-bit operands and addresses, each with its prefix. The object and the text agree.
; REQUIRES: libc
; RUN: icefold -O2 -filetype=obj %s -o %t.o && objdump -d -m i8086 %t.o | FileCheck %s
; RUN: icefold -O2 %s -o %t.s && as --32 %t.s -o %t.o && objdump -d -m i8086 %t.o | FileCheck %s

target triple = "i386-unknown-linux-code16"

declare void @other()

; CHECK-LABEL: <f>:
; CHECK: {{66 67|67 66}} {{.*}}(%esp)
; CHECK: {{7[45] .. +j(e|ne)}}
; CHECK: 66 e8 {{.*}} calll
; CHECK: 66 50 push %eax
; CHECK: 66 c3 retl
define i32 @f(i32 %x) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %call
call:
  call void @other()
  call void asm sideeffect "push %eax; pop %eax", ""()
  br label %done
done:
  ret i32 %x
}
