; A back end that gets one function wrong is found out, though that function is internal.
; REQUIRES: libstdc++, llc-22, objcopy, python3
; RUN: echo 'sed -i "s/mul i32/sub i32/" "${@: -1}"; exec icefold "$@"' > faulty
; RUN: %root/scripts/bisect_llc.py --icefold 'bash faulty' -O0 %s | FileCheck %s
; RUN: not %root/scripts/bisect_llc.py %s 2>&1 | FileCheck %s --check-prefix=SOUND
; CHECK: miscompiled: @scale{{$}}
; SOUND: icefold's code gives the same result as llc's

$shift = comdat any
@0 = private global i32 5
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal void @start() {
  %old = load i32, ptr @0
  %new = add i32 %old, 1
  store i32 %new, ptr @0
  ret void
}

define internal fastcc i32 @scale(i32 %x) {
  %scaled = mul i32 %x, 7
  ret i32 %scaled
}

define linkonce_odr i32 @shift(i32 %x) comdat {
  %shifted = add i32 %x, 1
  ret i32 %shifted
}

define i32 @main() {
  %seed = load i32, ptr @0
  %scaled = call fastcc i32 @scale(i32 %seed)
  %result = call i32 @shift(i32 %scaled)
  ret i32 %result
}
