; Both dialects and dialect choices work in an object, and in text of either syntax.
; REQUIRES: as, libc
; RUN: for flags in -O0 '-O2 -relocation-model=pic'; do \
; RUN:   icefold $flags --verify-each -filetype=obj %s -o %t.o && %cc -no-pie %t.o -o %t && exits 77 %t || exit 1; \
; RUN:   for syntax in att intel; do icefold $flags -x86-asm-syntax=$syntax %s -o %t.s && %cc -no-pie %t.s -o %t && exits 77 %t || exit 1; done; done

module asm ".intel_syntax"
module asm "seven: mov eax, 7 // as rustc writes it"
module asm "  ret"
module asm ".att_syntax"

@cells = dso_local global [2 x i32] [i32 10, i32 20]

declare hidden i32 @seven()

define internal i32 @thirty() {
  ret i32 30
}

define i32 @main() {
  %slot = alloca i32
  store i32 3, ptr %slot
  %second = getelementptr i32, ptr @cells, i32 1
  %a = call i32 asm inteldialect "mov ${0:k}, dword ptr $1 // a comment\0Aadd $0, dword ptr $2\0Aadd $0, $3",
      "=&r,*m,*m,i"(ptr elementtype(i32) %second, ptr elementtype(i32) %slot, i32 5)
  %b = call i32 asm "add$(l $$4, $0$| $0, 99$)", "=r,0"(i32 %a)
  %c = call i32 asm inteldialect "add$(l $$99, $0$| $0, 8$)", "=r,0"(i32 %b)
  %d = call i32 asm alignstack inteldialect "call ${1:c}", "={ax},s,~{cx},~{dx},~{st},~{mm0},~{xmm9},~{k1}"(ptr @thirty)
  %e = call i32 @seven()
  %cd = add i32 %c, %d
  %sum = add i32 %cd, %e
  ret i32 %sum
}
