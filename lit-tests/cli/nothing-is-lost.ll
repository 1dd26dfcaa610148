; RUN: icefold %s -o expected.s

; A compilation that fails, or is killed, or cannot finish writing, leaves the old file and no draft.
; RUN: mkdir out && echo old > out/kept
; RUN: echo 'define' | exits 1 icefold -o out/kept
; RUN: sleep 1 | exits 124 timeout 0.2 icefold -o out/kept
; RUN: (ulimit -f 1; exits 1 icefold -filetype=obj %s -o out/kept) 2>&1 | FileCheck %s --check-prefix=LIMIT
; RUN: (echo 'define void @f(ptr %p) {'; yes 'store <4096 x i32> splat (i32 1), ptr %p' | head -9999; echo 'ret void }') > vast.ll || true
; RUN: (ulimit -v 100000; exits 1 icefold vast.ll -o out/kept) 2>&1 | FileCheck %s --check-prefix=MEMORY
; RUN: test "$(cat out/kept)" = old && test "$(ls -A out)" = kept
; LIMIT: error: cannot write 'out/kept': File too large
; MEMORY: icefold: error: out of memory

; RUN: exits 1 icefold %s -o - 2>&1 > /dev/full | FileCheck %s --check-prefix=FULL
; RUN: exits 1 icefold %s -o missing/a.s 2>&1 | FileCheck %s --check-prefix=MISSING
; RUN: exits 1 icefold %s -o out 2>&1 | FileCheck %s --check-prefix=FOLDER
; FULL: error: cannot write '<stdout>': No space left on device
; MISSING: error: cannot write 'missing/a.s': No such file or directory
; FOLDER: error: cannot write 'out': Is a directory

; A closed pipe ends quietly.
; RUN: icefold -filetype=obj %s -o - 2> errors | head -c 1 > /dev/null && test ! -s errors

; Devices, pipes, links and descriptors stay what they are.
; RUN: mkfifo pipe && { cat pipe > piped.s & icefold %s -o pipe; wait; } && test -p pipe && cmp piped.s expected.s
; RUN: icefold %s -o /dev/null && test -c /dev/null
; RUN: ln -s kept out/link && icefold %s -o out/link && test -L out/link && cmp out/kept expected.s
; RUN: icefold %s -o /dev/stdout > redirected.s && cmp redirected.s expected.s

; A file keeps its permissions.
; RUN: chmod 600 out/kept && icefold %s -o out/kept && test "$(stat -c %%a out/kept)" = 600

; The input may be the output.
; RUN: cp %s same.ll && icefold same.ll -o same.ll && cmp same.ll expected.s

source_filename = "table.c"
@table = global { i8, [1000000 x i8] } { i8 1, [1000000 x i8] zeroinitializer }
