; A program replaces a shared library's default symbols, also for the library's own uses, and no others.
; REQUIRES: libc
; RUN: split-file %s .
; RUN: for level in 0 2; do \
; RUN:   icefold -O$level -relocation-model=pic -filetype=obj library.ll && %cc -shared -Wl,-z,text library.o -o libown.so && \
; RUN:   icefold -O$level -filetype=obj main.ll && %cc -no-pie -rdynamic main.o -L. -lown -o main && \
; RUN:   LD_LIBRARY_PATH=. exits 123 ./main || exit 1; done

;--- library.ll
@variable = global i32 0

define i32 @open_to_all() {
  ret i32 0
}

define protected i32 @kept() {
  ret i32 3
}

define i32 @sum() {
  %a = call i32 @open_to_all()
  %b = load i32, ptr @variable
  %c = call i32 @kept()
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

;--- main.ll
@variable = global i32 20

declare i32 @sum()

define i32 @open_to_all() {
  ret i32 100
}

define i32 @kept() {
  ret i32 0
}

define i32 @main() {
  %sum = call i32 @sum()
  ret i32 %sum
}
