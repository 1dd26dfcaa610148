; Everything may be used before it is defined, and numbers may be left out or skipped.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

define i32 @main() {
  call i32 @"second half"(i32 2)
  ret i32 %1
}

@"second half" = alias i32 (i32), ptr @through
@through = alias i32 (i32), ptr @sum

define i32 @sum(i32) {
  br label %10
5:
  %6 = add i32 %same, %0
  ret i32 %6
10:
  %loaded = load i32, ptr getelementptr (%late, ptr @numbers, i32 0, i32 1, i32 1)
  %same = call i32 @llvm.expect.i32(i32 %loaded, i32 0)
  indirectbr ptr blockaddress(@sum, %5), [label %5]
}

@numbers = constant %late { i8 1, %later [i32 0, i32 40] }
%late = type { i8, %later }
%later = type [2 x i32]
