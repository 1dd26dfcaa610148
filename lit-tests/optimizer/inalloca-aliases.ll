; An `inalloca` argument is built in place, so it may hold a pointer to itself.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 0 %t

%S = type <{ ptr, i32 }>

define i32 @f(ptr inalloca(%S) %s) noinline {
  %x = getelementptr i8, ptr %s, i32 4
  store i32 1, ptr %x
  %self = load ptr, ptr %s
  store i32 0, ptr %self
  %r = load i32, ptr %x
  ret i32 %r
}

define i32 @main() {
  %s = alloca inalloca %S
  %x = getelementptr i8, ptr %s, i32 4
  store ptr %x, ptr %s
  %r = call i32 @f(ptr inalloca(%S) %s)
  ret i32 %r
}
