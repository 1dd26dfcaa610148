; A `stackrealign` function aligns its own variables and its callees' stack, whatever its caller did.
; REQUIRES: as
; RUN: for level in 0 2; do icefold -O$level -filetype=exe %s -o %t && exits 0 %t || exit 1; done

define internal i32 @misalignment() noinline {
  %vector = alloca <4 x i32>, align 16
  store volatile <4 x i32> zeroinitializer, ptr %vector, align 16
  %address = ptrtoint ptr %vector to i32
  %low = call i32 asm "and $$15, $0", "=r,0"(i32 %address)
  ret i32 %low
}

define internal i32 @realigning() noinline "stackrealign" {
  %vector = alloca <4 x i32>, align 16
  %address = ptrtoint ptr %vector to i32
  %own = call i32 asm "and $$15, $0", "=r,0"(i32 %address)
  %callee = call i32 @misalignment()
  %both = or i32 %own, %callee
  ret i32 %both
}

define i32 @main() {
  %result = call i32 asm alignstack "push %eax; call ${1:c}; pop %ecx", "={ax},i,~{cx},~{dx}"(ptr @realigning)
  ret i32 %result
}
