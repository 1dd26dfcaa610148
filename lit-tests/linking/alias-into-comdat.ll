; The linker may discard the comdat that an alias lies in, so code outside it must use the alias's own name.
; RUN: icefold -relocation-model=pic %s -o - | FileCheck %s --implicit-check-not=.LLocal

; CHECK-LABEL: user:
; CHECK: calll other_name

$shared = comdat any

@other_name = dso_local alias void (), ptr @shared

define linkonce_odr dso_local void @shared() comdat {
  ret void
}

define void @user() {
  call void @other_name()
  ret void
}
