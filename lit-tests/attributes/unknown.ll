; A string that no row knows gets one warning, at its first place. A misspelt keyword is an error.
; RUN: split-file %s .
; RUN: icefold strings.ll 2>&1 | FileCheck %s --implicit-check-not=warning:
; RUN: icefold --no-warn strings.ll 2>&1 | not grep .
; RUN: exits 1 icefold --fatal-warnings strings.ll -o refused.s && test ! -e refused.s
; RUN: for header in 'intenal void @f()' 'x86_stdcall void @f()' 'void @f(i8 zeroxt)' 'void @f() nounwnd'; do \
; RUN:   echo "define $header { ret void }" | exits 1 icefold; done 2>&1 | FileCheck %s --check-prefix=TYPO

; CHECK: strings.ll:1:20: warning: the attribute 'on-parameter'
; CHECK: strings.ll:1:39: warning: the attribute 'from_a_later_llvm' is unknown
; CHECK: strings.ll:2:19: warning: the attribute 'mine' is unknown, and is ignored
; CHECK: strings.ll:7:{{[0-9]+}}: warning: the module flag 'my flag' is unknown

; TYPO: 1:8: error: unknown keyword 'intenal'; did you mean 'internal'?
; TYPO: did you mean 'x86_stdcallcc'?
; TYPO: did you mean 'zeroext'?
; TYPO: did you mean 'nounwind'?

;--- strings.ll
define void @f(i32 "on-parameter" %a) from_a_later_llvm #0 { ret void }
declare void @g() "mine"="1"
declare void @h() "mine"="2" "no-builtin-sqrt" "no-trapping-math"="true"
attributes #0 = { "mine" }
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"my flag", i32 1}
