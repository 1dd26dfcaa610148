; A pure call stays while any part of its result is used, in registers or through a hidden pointer.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 42 %t

@seven = global i32 7

define i64 @two_words(i32 %x) noinline {
  %wide = zext i32 %x to i64
  %high = shl i64 %wide, 32
  ret i64 %high
}

define i128 @four_words(i32 %x) noinline {
  %wide = zext i32 %x to i128
  ret i128 %wide
}

define { i32, i32 } @pair(i32 %x) noinline {
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %x, 1
  ret { i32, i32 } %pair
}

define [100 x i32] @array(i32 %x) noinline {
  %array = insertvalue [100 x i32] zeroinitializer, i32 %x, 99
  ret [100 x i32] %array
}

define <32 x i32> @vector(i32 %x) noinline {
  %vector = insertelement <32 x i32> zeroinitializer, i32 %x, i32 31
  ret <32 x i32> %vector
}

define i32 @last([100 x i32] %array) noinline {
  %last = extractvalue [100 x i32] %array, 99
  ret i32 %last
}

define i32 @main() {
  %x = load i32, ptr @seven
  %two = call i64 @two_words(i32 %x)
  %high = lshr i64 %two, 32
  %a = trunc i64 %high to i32
  %four = call i128 @four_words(i32 %a)
  %b = trunc i128 %four to i32
  %pair = call { i32, i32 } @pair(i32 %b)
  %c = extractvalue { i32, i32 } %pair, 1
  %vector = call <32 x i32> @vector(i32 %c)
  %d = extractelement <32 x i32> %vector, i32 31
  %array = call [100 x i32] @array(i32 %d)
  %e = call i32 @last([100 x i32] %array)
  %result = mul i32 %e, 6
  ret i32 %result
}
