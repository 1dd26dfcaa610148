; `callbr` reaches each of its labels, with its outputs, and with the right arguments for phis.
; REQUIRES: as
; RUN: for level in 0 2; do icefold -O$level --verify-each -filetype=exe %s -o %t && exits 123 %t || exit 1; done

define internal i32 @choose(i32 %x) {
entry:
  %out = callbr i32 asm "lea 10($1), $0; cmp $$1, $1; jb ${2:l}; je ${3:l}", "=&r,r,!i,!i"(i32 %x)
      to label %above [label %below, label %join]
above:
  br label %join
below:
  ret i32 %out
join:
  %extra = phi i32 [ 20, %entry ], [ 40, %above ]
  %sum = add i32 %out, %extra
  ret i32 %sum
}

; The label is reached through a table in another section, and is an argument, as in clang 14.
define internal i32 @through_table() {
  callbr void asm inteldialect ".pushsection .rodata\0A.Ltable${:uid}: .long ${0:l}\0A.popsection\0Ajmp dword ptr [.Ltable${:uid}]",
      "i"(ptr blockaddress(@through_table, %taken)) to label %fallen [label %taken]
fallen:
  ret i32 0
taken:
  ret i32 30
}

define i32 @main() {
  %a = call i32 @choose(i32 0)
  %b = call i32 @choose(i32 1)
  %c = call i32 @choose(i32 2)
  %d = call i32 @through_table()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  ret i32 %sum
}
