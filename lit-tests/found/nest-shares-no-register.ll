; `nest` wants ecx, and so does a third `inreg`. Whichever comes second goes on the stack, as with llc.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

define i32 @nest_first(ptr nest %chain, i32 inreg %a, i32 inreg %b, i32 inreg %c) {
  %number = ptrtoint ptr %chain to i32
  %difference = sub i32 %number, %c
  ret i32 %difference
}

define i32 @nest_last(i32 inreg %a, i32 inreg %b, i32 inreg %c, ptr nest %chain) {
  %number = ptrtoint ptr %chain to i32
  %difference = sub i32 %number, %c
  ret i32 %difference
}

define i32 @main() {
  %forty = call i32 @nest_first(ptr nest inttoptr (i32 43 to ptr), i32 inreg 1, i32 inreg 2, i32 inreg 3)
  %two = call i32 @nest_last(i32 inreg 1, i32 inreg 2, i32 inreg 3, ptr nest inttoptr (i32 5 to ptr))
  %sum = add i32 %forty, %two
  ret i32 %sum
}
