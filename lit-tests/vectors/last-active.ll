; The last lane that a mask selects, or the given value if it selects none.
; RUN: for level in 0 2; do icefold -O$level --verify-each -filetype=exe %s -o %t && exits 42 %t || exit 1; done

@some = global <4 x i32> <i32 1, i32 0, i32 1, i32 0>
@none = global <4 x i32> zeroinitializer

define i32 @last(ptr %mask) {
  %bits = load <4 x i32>, ptr %mask
  %active = icmp ne <4 x i32> %bits, zeroinitializer
  %r = call i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32> <i32 10, i32 20, i32 30, i32 40>, <4 x i1> %active, i32 12)
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @last(ptr @some)
  %b = call i32 @last(ptr @none)
  %r = add i32 %a, %b
  ret i32 %r
}

declare i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32>, <4 x i1>, i32)
