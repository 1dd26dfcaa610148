; An executable maps its program headers, which describe its thread-locals.

; REQUIRES: readelf
; RUN: icefold -filetype=exe %s -o %t && %t && readelf -W -l %t | FileCheck %s
; CHECK: TLS {{.*}} 0x00040 0x00040 R 0x40
; CHECK: LOAD 0x000000

@own = thread_local global i32 7, align 64
define i32 @main(i32 %argc, ptr %argv, ptr %envp) {
entry:
  br label %env
env:
  %p = phi ptr [ %envp, %entry ], [ %next, %env ]
  %next = getelementptr ptr, ptr %p, i32 1
  %s = load ptr, ptr %p
  %end = icmp eq ptr %s, null
  br i1 %end, label %aux, label %env
aux:
  %a = phi ptr [ %next, %env ], [ %b, %aux ]
  %b = getelementptr i32, ptr %a, i32 2
  %key = load i32, ptr %a
  %is = icmp eq i32 %key, 3
  br i1 %is, label %done, label %aux
done:
  %v = getelementptr i32, ptr %a, i32 1
  %phdr = load ptr, ptr %v
  %type = load volatile i32, ptr %phdr
  ret i32 0
}
