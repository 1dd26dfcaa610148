; Statements with nothing but comments need no outside tool; others say which one is missing.
; RUN: split-file --leading-lines %s %t
; RUN: for level in 0 2; do ICEFOLD_AS=/nowhere/as icefold -O$level --verify-each -filetype=exe %t/blank.ll -o %t.exe && exits 42 %t.exe || exit 1; done
; RUN: icefold %t/blank.ll -o - | FileCheck %s --check-prefix=TEXT
; RUN: ICEFOLD_AS=/nowhere/as not icefold -filetype=obj %t/real.ll -o %t.o 2>&1 | FileCheck %s

;--- blank.ll
module asm "# nothing"

define i32 @main() {
  %slot = alloca i32
  store i32 30, ptr %slot
  call void asm sideeffect "", "*m,~{memory}"(ptr elementtype(i32) %slot)
  %kept = call i64 asm "# kept in $0 // really\0A /* ; */ ;", "=r,0"(i64 4294967306)
  ; TEXT: # kept in %e{{..}}
  %pair = call { i8, double } asm "", "=q,=x,0,1"(i8 2, double 1.0)
  callbr void asm "# ${0:l}", "!i"() to label %on [label %never]
on:
  %low = trunc i64 %kept to i32
  %byte = extractvalue { i8, double } %pair, 0
  %two = zext i8 %byte to i32
  %stored = load i32, ptr %slot
  %partial = add i32 %low, %two
  %sum = add i32 %partial, %stored
  ret i32 %sum
never:
  ret i32 0
}

;--- real.ll
define void @f() {
  ; CHECK: real.ll:[[@LINE+1]]:3: error: cannot run '/nowhere/as' for this assembly text: {{.*}}install binutils
  call void asm "nop", ""()
  ret void
}
