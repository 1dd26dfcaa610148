; The program's calls do not use the interpreter's stack.
; RUN: ulimit -s 256 && exits 80 icefold --interpret %s

define i32 @depth(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %bottom, label %deeper
bottom:
  ret i32 0
deeper:
  %less = sub i32 %n, 1
  %below = call i32 @depth(i32 %less)
  %depth = add i32 %below, 1
  ret i32 %depth
}

define i32 @main() {
  %depth = call i32 @depth(i32 50000)
  ret i32 %depth
}
