; Two copies of a constant keep their own addresses, if a callee compares them.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 0 %t

@c = private unnamed_addr constant [64 x i8] zeroinitializer, align 4

define i1 @same(ptr readonly %a, ptr readonly %b) noinline {
  %e = icmp eq ptr %a, %b
  ret i1 %e
}

define i32 @main() {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr @c, i32 64, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr @c, i32 64, i1 false)
  %e = call i1 @same(ptr readonly %a, ptr readonly %b)
  %r = zext i1 %e to i32
  ret i32 %r
}
