; What nothing reaches is never compiled, but it is still read and checked.
; RUN: icefold --optimize %s -o - | FileCheck %s --implicit-check-not=unused
; RUN: icefold --optimize --disable=globaldce %s -o - | FileCheck %s --check-prefix=OFF
; RUN: sed 's/ret i32 0/ret i8 0/' %s | not icefold --optimize -o %t 2>&1 | FileCheck %s --check-prefix=WRONG

; OFF: unused_function:
; WRONG: error:

; CHECK-DAG: in_a_table:
; CHECK-DAG: listed:
; CHECK-DAG: table:
@table = global ptr @in_a_table
@unused_table = internal global ptr @unused_function
@llvm.compiler.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"

define internal void @in_a_table() {
  ret void
}

define internal void @listed() {
  ret void
}

define linkonce_odr i32 @unused_function() {
  store volatile ptr null, ptr @unused_table
  ret i32 0
}
