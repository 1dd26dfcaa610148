; Differences of addresses in initialisers: of labels, and from a table to things in other sections.
; REQUIRES: libc
; RUN: split-file --leading-lines %s .
; RUN: for flags in -O0 '-O2 -relocation-model=pic'; do \
; RUN:   icefold $flags -filetype=obj good.ll && %cc -no-pie good.o -o main && exits 42 ./main && \
; RUN:   icefold $flags good.ll && %cc -no-pie good.s -o main && exits 42 ./main || exit 1; done
; RUN: not icefold -filetype=obj bad.ll 2>&1 | FileCheck %s

;--- good.ll
@target = dso_local global i32 40
@relative = internal constant [2 x i32] [i32 0, i32 sub (i32 ptrtoint (ptr @target to i32), i32 ptrtoint (ptr @relative to i32))]
@steps = internal constant [2 x i32] [
  i32 sub (i32 ptrtoint (ptr blockaddress(@main, %right) to i32), i32 ptrtoint (ptr blockaddress(@main, %wrong) to i32)),
  i32 0]

define i32 @main() {
  %distance = load volatile i32, ptr getelementptr (i32, ptr @relative, i32 1)
  %address = getelementptr i8, ptr @relative, i32 %distance
  %value = load i32, ptr %address
  %step = load volatile i32, ptr @steps
  %label = getelementptr i8, ptr blockaddress(@main, %wrong), i32 %step
  indirectbr ptr %label, [label %wrong, label %right]
right:
  %sum = add i32 %value, 2
  ret i32 %sum
wrong:
  ret i32 1
}

;--- bad.ll
@a = external global i32
@b = external global i32
; CHECK: bad.ll:[[@LINE+1]]:1: error: no relocation can subtract addresses in different sections
@difference = global i32 sub (i32 ptrtoint (ptr @a to i32), i32 ptrtoint (ptr @b to i32))
