; All three bytes of an i17 to i24 argument are read from the stack.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

define i32 @top(i24 %x) {
  %wide = zext i24 %x to i32
  %top = lshr i32 %wide, 16
  ret i32 %top
}

define i32 @main() {
  %r = call i32 @top(i24 u0x2a0102)
  ret i32 %r
}
