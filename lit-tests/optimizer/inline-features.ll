; A helper without AVX2 cannot take its AVX2 callees in. Its caller has the feature, and takes in all of them.
; RUN: icefold --optimize --verify-each %s -o - | FileCheck %s

; CHECK-LABEL: top:
; CHECK-NOT: call
; CHECK: vpmulld
; CHECK-NOT: call
; CHECK: ret
define void @top(ptr %a, ptr %b) #0 {
  call void @helper(ptr %a, ptr %b)
  call void @helper(ptr %b, ptr %a)
  ret void
}

define internal void @helper(ptr %a, ptr %b) {
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  call void @multiply(ptr %a, ptr %b)
  ret void
}

define internal void @multiply(ptr %a, ptr %b) #0 {
  %x = load <8 x i32>, ptr %a
  %y = load <8 x i32>, ptr %b
  %z = mul <8 x i32> %x, %y
  store <8 x i32> %z, ptr %a
  ret void
}

attributes #0 = { "target-features"="+avx2" }
