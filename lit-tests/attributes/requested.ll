; The diagnostics that attributes ask for, at every level.
; RUN: for level in 0 2; do exits 1 icefold -O$level %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=warning:; done
declare void @forbidden() "dontcall-error"="must not be called"
declare void @discouraged() "dontcall-warn"
declare void @use(ptr)

; CHECK: requested.ll:[[@LINE+1]]:1: warning: stack frame size (50{{..}}) exceeds limit (1024) in function 'large'
define void @large() "warn-stack-size"="1024" {
  %buffer = alloca [5000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @small() "warn-stack-size"="1024" {
  call void @use(ptr @forbidden)
  ret void
never:
  call void @forbidden()
  ret void
}

; CHECK: requested.ll:[[@LINE+3]]:3: warning: 'caller' calls 'discouraged', which is marked "dontcall-warn"{{$}}
; CHECK: requested.ll:[[@LINE+3]]:3: error: 'caller' calls 'forbidden', which is marked "dontcall-error": must not be called
define void @caller() {
  call void @discouraged()
  call void @forbidden()
  ret void
}
