; Names come through assembly text unchanged, or are refused. They never become directives.
; REQUIRES: libc, readelf
; RUN: split-file --leading-lines %s .
; RUN: for flags in -O0 '-relocation-model=pic' '-x86-asm-syntax=intel' '-x86-asm-syntax=intel -relocation-model=pic -function-sections'; do \
; RUN:   icefold $flags odd.ll && %cc -c -Wa,--fatal-warnings odd.s && %cc -no-pie odd.o -o main && exits 21 ./main && \
; RUN:   readelf -SsW odd.o | FileCheck %s || exit 1; done
; RUN: icefold -filetype=obj odd.ll && readelf -SsW odd.o | FileCheck %s
; RUN: for name in 'a\22b' 'a\5Cb' 'a,b' 'a;b' 'a\0A.byte 1' 'a@b' '%%eax' '.LBB0_0'; do \
; RUN:   printf '@"%%s" = global i32 0\n' "$name" > bad.ll; icefold -filetype=obj bad.ll && \
; RUN:   not icefold bad.ll 2>&1 | FileCheck %s --check-prefix=REFUSED || exit 1; done

; REFUSED: bad.ll:1:1: error: the assembler cannot spell this name

; CHECK-DAG: a "section", with \ and # in it
; CHECK-DAG: FILE {{.*}} a "file" \ #.c
; CHECK-DAG: GLOBAL {{.*}} with space # and /* more
; CHECK-DAG: GLOBAL {{.*}} $dollar
; CHECK-DAG: GLOBAL {{.*}} 1f
; CHECK-DAG: GLOBAL {{.*}} eax
; CHECK-DAG: GLOBAL {{.*}} offset

;--- odd.ll
source_filename = "a \22file\22 \5C #.c"
$"odd, \22group\22" = comdat any

@"with space # and /* more" = global i32 1, section "a \22section\22, with \5C and # in it"
@"$dollar" = global i32 2, comdat($"odd, \22group\22")
@"1f" = global i32 3
@eax = global i32 4
@"private \22\0A.byte 1" = private global i32 5
@pointer = global ptr @eax

define i32 @offset() {
  ret i32 6
}

define i32 @main() {
  %a = load i32, ptr @"with space # and /* more"
  %b = load i32, ptr @"$dollar"
  %c = load i32, ptr @"1f"
  %pointer = load ptr, ptr @pointer
  %d = load i32, ptr %pointer
  store i32 0, ptr @eax
  %e = load i32, ptr @"private \22\0A.byte 1"
  %f = call i32 @offset()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %ef
  ret i32 %sum
}
