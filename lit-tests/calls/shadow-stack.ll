; With gc "shadow-stack" a collector finds, and may change, the roots of all running functions.
; REQUIRES: libstdc++
; RUN: split-file %s %t && for level in -O0 -O2; do \
; RUN:   icefold $level --verify-each -relocation-model=pic -filetype=obj %t/program.ll -o %t/program.o && \
; RUN:   %cxx %t/collector.cpp %t/program.o -o %t/run && %t/run | FileCheck --match-full-lines %s || exit 1; done
; RUN: not icefold %t/other.ll -o - 2>&1 | FileCheck %s --check-prefix=OTHER

; CHECK:      [ 0 ]
; CHECK-NEXT: [ tagged=20 10 ] [ 1 ]
; CHECK-NEXT: [ 2 ]
; CHECK-NEXT: moved to 3
; CHECK-NEXT: [ tagged=20 10 ] [ 3 ]
; CHECK-NEXT: empty after an exception

;--- program.ll
target triple = "i686-unknown-linux-gnu"
@tag = private constant [7 x i8] c"tagged\00"
@format = private constant [13 x i8] c"moved to %d\0A\00"
declare void @collect(i32)
declare i32 @printf(ptr, ...)

define void @inner(i32 %throws) gc "shadow-stack" {
  %plain = alloca ptr
  %tagged = alloca ptr
  call void @llvm.gcroot(ptr %plain, ptr null)
  call void @llvm.gcroot(ptr %tagged, ptr @tag)
  store ptr inttoptr (i32 10 to ptr), ptr %plain
  call void @llvm.gcwrite(ptr inttoptr (i32 20 to ptr), ptr null, ptr %tagged)
  tail call void @collect(i32 %throws)
  ret void
}

define void @outer() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  call void @collect(i32 0)
  call void @inner(i32 0)
  call void @collect(i32 0)
  %object = call ptr @llvm.gcread(ptr null, ptr %root)
  call i32 (ptr, ...) @printf(ptr @format, ptr %object)
  call void @inner(i32 1)
  ret void
}

;--- collector.cpp
#include <cstdio>
struct Map { int roots, tagged; const char *tags[1]; };
struct Entry { Entry *next; const Map *map; long roots[1]; };
extern "C" {
extern Entry *llvm_gc_root_chain;
void outer();
void collect(int throws) {
  for (Entry *entry = llvm_gc_root_chain; entry; entry = entry->next) {
    printf("[ ");
    for (int i = 0; i < entry->map->roots; i++) {
      if (i < entry->map->tagged) printf("%s=", entry->map->tags[i]);
      printf("%ld ", entry->roots[i]++);
    }
    printf(entry->next ? "] " : "]\n");
  }
  if (throws) throw 1;
}
}
int main() {
  try { outer(); } catch (int) { puts(llvm_gc_root_chain ? "stale" : "empty after an exception"); }
}

;--- other.ll
; OTHER: other.ll:2:{{[0-9]+}}: error: the collector 'statepoint-example' is not supported
define void @f() gc "statepoint-example" { ret void }
