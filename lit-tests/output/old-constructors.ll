; An executable runs .preinit_array, .ctors and .dtors, in the order that GNU ld gives them.
; RUN: icefold -filetype=exe %s -o program && test "$(./program)" = abcdefgh

@preinit = constant ptr @a, section ".preinit_array"
@plain = constant [2 x ptr] [ptr @f, ptr @e], section ".ctors"
@at300 = global ptr @d, section ".ctors.65235"
@at200 = global ptr @c, section ".init_array.200"
@at101 = global ptr @b, section ".ctors.65434"
@last = global [2 x ptr] [ptr @g, ptr @h], section ".dtors"

declare i32 @putchar(i32)

define i32 @main() {
  ret i32 0
}

define internal void @a() {
  call i32 @putchar(i32 97)
  ret void
}

define internal void @b() {
  call i32 @putchar(i32 98)
  ret void
}

define internal void @c() {
  call i32 @putchar(i32 99)
  ret void
}

define internal void @d() {
  call i32 @putchar(i32 100)
  ret void
}

define internal void @e() {
  call i32 @putchar(i32 101)
  ret void
}

define internal void @f() {
  call i32 @putchar(i32 102)
  ret void
}

define internal void @g() {
  call i32 @putchar(i32 103)
  ret void
}

define internal void @h() {
  call i32 @putchar(i32 104)
  ret void
}
