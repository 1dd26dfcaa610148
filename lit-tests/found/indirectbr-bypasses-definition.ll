; All indirectbr of a function share one jump. What is defined between two of them must still arrive.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

define i32 @f(i32 %x, i1 %c) {
entry:
  %first = select i1 %c, ptr blockaddress(@f, %middle), ptr blockaddress(@f, %other)
  indirectbr ptr %first, [label %middle, label %other]
middle:
  %param = phi i32 [ %x, %entry ]
  %odd = trunc i32 %x to i24
  %wide = zext i32 %x to i64
  %second = select i1 %c, ptr blockaddress(@f, %last), ptr blockaddress(@f, %other)
  indirectbr ptr %second, [label %last, label %other]
last:
  %a = sext i24 %odd to i32
  %b = trunc i64 %wide to i32
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %param
  ret i32 %sum
other:
  ret i32 0
}

define i32 @main() {
  %r = call i32 @f(i32 14, i1 true)
  ret i32 %r
}
