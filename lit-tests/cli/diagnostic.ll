; RUN: exits 1 icefold %s -o - 2>&1 | FileCheck %s --strict-whitespace
; RUN: exits 1 icefold < %s 2>&1 | FileCheck %s --check-prefix=STDIN

; A long line is clipped on both sides.
; RUN: printf 'define i32 @f() { %%300s ret i32 %%%%gone %%300s }' | exits 1 icefold 2>&1 \
; RUN:   | FileCheck %s --check-prefix=LONG --strict-whitespace

; CHECK:      diagnostic.ll:[[@LINE+8]]:11: error: {{.*}}missing
; CHECK-NEXT: {{^}}  ret i32 %missing{{$}}
; CHECK-NEXT: {{^}}          ^{{$}}
; STDIN:      {{^}}<stdin>:[[@LINE+5]]:11: error:
; LONG:       <stdin>:1:328: error:
; LONG-NEXT:  {{^\.\.\. +ret i32 %gone +\.\.\.$}}
; LONG-NEXT:  {{^( ){63}\^$}}
define i32 @f() {
  ret i32 %missing
}
