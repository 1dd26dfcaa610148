; LLVM's inliner turns a call of assembly into an invoke, as in a dev build of Rust. It cannot throw.
;
; REQUIRES: as
; RUN: for flag in -O0 -O2 --optimize; do \
; RUN:   icefold $flag --verify-each -filetype=exe %s -o %t && exits 42 %t || exit 1; done
; RUN: sed 's/asm "/asm unwind "/' %s | exits 1 icefold -o - 2>&1 | FileCheck %s

; CHECK: error: an invoke of an intrinsic, or of assembly that may unwind, is not supported

define i32 @personality() {
  ret i32 0
}

define i32 @main() personality ptr @personality {
entry:
  %first = invoke i32 asm "movl $$40, $0", "=r"() to label %next unwind label %pad
next:
  %both = invoke { i32, i32 } asm "movl $$1, $0; movl $$1, $1", "=r,=r"() to label %idle unwind label %pad
idle:
  %kept = phi { i32, i32 } [ %both, %next ]
  invoke void @llvm.donothing() to label %last unwind label %pad
last:
  %one = extractvalue { i32, i32 } %kept, 0
  %other = extractvalue { i32, i32 } %kept, 1
  %two = add i32 %one, %other
  %sum = add i32 %first, %two
  ret i32 %sum
pad:
  %where = phi i32 [ 1, %entry ], [ %first, %next ], [ 3, %idle ]
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 %where
}
