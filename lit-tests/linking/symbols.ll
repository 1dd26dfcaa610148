; Comdats, aliases, ifuncs, weak, common and hidden symbols, under GNU ld and lld, as objects and as text.
; REQUIRES: libc, readelf, clang-22, ld.lld-22
; RUN: split-file %s .
; RUN: for link in '%cc' 'clang-22 -m32 -fno-integrated-as --ld-path=ld.lld-22'; do for model in static pic; do for end in o s; do \
; RUN:   [ $end = o ] && type=obj || type=asm; [ $model = pic ] && kind=-pie || kind=-no-pie; \
; RUN:   for part in first second; do icefold -O2 -relocation-model=$model -filetype=$type $part.ll || exit 1; done; \
; RUN:   $link $kind -Wl,--fatal-warnings first.$end second.$end -o main && ./main | FileCheck %s || exit 1; done; done; done
; RUN: readelf -sW first.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=format --implicit-check-not=never_used

; CHECK: comdat 12 12, count 2
; CHECK: alias 7 30, ifunc 7, weak 2 0, common 5, hidden 8

; SYMBOLS-DAG: FUNC WEAK DEFAULT {{[0-9]+}} shared
; SYMBOLS-DAG: 4 OBJECT GLOBAL PROTECTED {{[0-9]+}} third
; SYMBOLS-DAG: IFUNC GLOBAL DEFAULT {{[0-9]+}} chosen
; SYMBOLS-DAG: 4 OBJECT GLOBAL DEFAULT COM tentative
; SYMBOLS-DAG: NOTYPE GLOBAL HIDDEN UND secret
; SYMBOLS-DAG: NOTYPE WEAK DEFAULT UND missing
; SYMBOLS-DAG: FUNC LOCAL DEFAULT {{[0-9]+}} seven

;--- first.ll
$shared = comdat any
@count = linkonce_odr global i32 0, comdat($shared)
@numbers = internal global [3 x i32] [i32 10, i32 20, i32 30]
@third = protected alias i32, getelementptr (i32, ptr @numbers, i32 2)
@lucky = alias i32 (), ptr @seven
@chosen = ifunc i32 (), ptr @resolve
@replaced = weak global i32 1
@tentative = common global i32 0
@secret = external hidden global i32
@format = private constant [24 x i8] c"comdat %d %d, count %d\0A\00"
@second_format = private constant [57 x i8] c"alias %d %d, ifunc %d, weak %d %d, common %d, hidden %d\0A\00"

declare extern_weak void @missing()
declare void @never_used()
declare i32 @printf(ptr, ...)
declare i32 @from_second()

; Its jump table must be dropped with it, or it would refer to code that is gone.
define linkonce_odr i32 @shared(i32 %x) comdat {
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  switch i32 %x, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e ]
a: ret i32 %x
b: ret i32 %new
c: ret i32 12
d: ret i32 %old
e: ret i32 5
other: ret i32 -1
}

define internal i32 @seven() {
  ret i32 7
}

define internal ptr @resolve() {
  ret ptr @seven
}

define i32 @main() {
  %a = call i32 @shared(i32 2)
  %b = call i32 @from_second()
  %count = load i32, ptr @count
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %count)
  %c = call i32 @lucky()
  %d = load i32, ptr @third
  %e = call i32 @chosen()
  %f = load i32, ptr @replaced
  %g = load i32, ptr @tentative
  %h = load i32, ptr @secret
  call i32 (ptr, ...) @printf(ptr @second_format, i32 %c, i32 %d, i32 %e, i32 %f, ptr @missing, i32 %g, i32 %h)
  ret i32 0
}

;--- second.ll
$shared = comdat any
@count = linkonce_odr global i32 0, comdat($shared)
@replaced = global i32 2
@tentative = common global i32 0
@secret = hidden global i32 8

define linkonce_odr i32 @shared(i32 %x) comdat {
  switch i32 %x, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e ]
a: ret i32 %x
b: ret i32 3
c: ret i32 99
d: ret i32 8
e: ret i32 5
other: ret i32 -1
}

define i32 @from_second() {
  store i32 5, ptr @tentative
  %result = call i32 @shared(i32 2)
  ret i32 %result
}
