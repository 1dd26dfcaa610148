; A local `memcpy` or `memset` serves the intrinsic too, so it is kept, and keeps its convention.
; RUN: icefold --optimize -filetype=exe %s -o %t && exits 42 %t

@size = global i32 400
@from = global [400 x i8] zeroinitializer
@to = global [400 x i8] zeroinitializer

define internal ptr @memcpy(ptr %to, ptr %from, i32 %size) noinline {
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  ret ptr %to
}

define internal ptr @memset(ptr %to, i32 %with, i32 %size) noinline {
  %byte = trunc i32 %with to i8
  store i8 %byte, ptr %to
  ret ptr %to
}

define i32 @main() {
  %size = load volatile i32, ptr @size
  call ptr @memcpy(ptr @from, ptr @to, i32 1)
  call void @llvm.memset.p0.i32(ptr @from, i8 42, i32 %size, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr @to, ptr @from, i32 %size, i1 false)
  %byte = load volatile i8, ptr @to
  %result = zext i8 %byte to i32
  ret i32 %result
}
