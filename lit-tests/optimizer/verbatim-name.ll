; A function that is called by its verbatim name is kept, and keeps its convention.
; RUN: icefold --optimize -filetype=exe %s -o %t && exits 42 %t

declare i32 @"\01twice"(i32)

define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @"\01twice"(i32 21)
  ret i32 %r
}
