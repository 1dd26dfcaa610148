; Copies of no bytes, of a byte that is sometimes an i1, and of part of a very wide vector.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 42 %t

@byte = global i8 6
@out = global i32 0
@never = global i1 false

define i32 @main() {
entry:
  %word = alloca i32
  %flag = alloca i1
  %wide = alloca <512 x i32>
  store i32 1, ptr %word
  %inside = getelementptr i8, ptr %word, i32 2
  call void @llvm.memcpy.p0.p0.i32(ptr @out, ptr %inside, i32 0, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %flag, ptr @byte, i32 1, i1 false)
  %c = load i1, ptr @never
  br i1 %c, label %set, label %copy
set:
  store i1 true, ptr %flag
  br label %copy
copy:
  call void @llvm.memcpy.p0.p0.i32(ptr @out, ptr %flag, i32 1, i1 false)
  store <512 x i32> zeroinitializer, ptr %wide
  call void @llvm.memset.p0.i32(ptr %wide, i8 7, i32 1, i1 false)
  %seven = load i32, ptr %wide
  %six = load i32, ptr @out
  %r = mul i32 %six, %seven
  ret i32 %r
}

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
