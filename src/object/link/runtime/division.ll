; 64-bit division, one bit at a time.

; The quotient's bits enter at the bottom as the dividend's leave at the top.
define internal i64 @divide(i64 %dividend, i64 %divisor, i1 zeroext %wants_remainder) nounwind uwtable {
entry:
  br label %step

step:
  %count = phi i32 [ 64, %entry ], [ %left, %step ]
  %bits = phi i64 [ %dividend, %entry ], [ %quotient, %step ]
  %partial = phi i64 [ 0, %entry ], [ %remainder, %step ]
  %top = lshr i64 %bits, 63
  %doubled = shl i64 %partial, 1
  %trial = or i64 %doubled, %top
  %fits = icmp uge i64 %trial, %divisor
  %reduced = sub i64 %trial, %divisor
  %remainder = select i1 %fits, i64 %reduced, i64 %trial
  %digit = zext i1 %fits to i64
  %shifted = shl i64 %bits, 1
  %quotient = or i64 %shifted, %digit
  %left = sub i32 %count, 1
  %done = icmp eq i32 %left, 0
  br i1 %done, label %leave, label %step

leave:
  %result = select i1 %wants_remainder, i64 %remainder, i64 %quotient
  ret i64 %result
}

; Negates `value` if `sign` is negative.
define internal i64 @with_sign(i64 %value, i64 %sign) nounwind uwtable {
  %mask = ashr i64 %sign, 63
  %flipped = xor i64 %value, %mask
  %result = sub i64 %flipped, %mask
  ret i64 %result
}

define i64 @__udivdi3(i64 %a, i64 %b) nounwind uwtable {
  %quotient = call i64 @divide(i64 %a, i64 %b, i1 zeroext false)
  ret i64 %quotient
}

define i64 @__umoddi3(i64 %a, i64 %b) nounwind uwtable {
  %remainder = call i64 @divide(i64 %a, i64 %b, i1 zeroext true)
  ret i64 %remainder
}

define i64 @__divdi3(i64 %a, i64 %b) nounwind uwtable {
  %size_a = call i64 @with_sign(i64 %a, i64 %a)
  %size_b = call i64 @with_sign(i64 %b, i64 %b)
  %size = call i64 @divide(i64 %size_a, i64 %size_b, i1 zeroext false)
  %sign = xor i64 %a, %b
  %quotient = call i64 @with_sign(i64 %size, i64 %sign)
  ret i64 %quotient
}

define i64 @__moddi3(i64 %a, i64 %b) nounwind uwtable {
  %size_a = call i64 @with_sign(i64 %a, i64 %a)
  %size_b = call i64 @with_sign(i64 %b, i64 %b)
  %size = call i64 @divide(i64 %size_a, i64 %size_b, i1 zeroext true)
  %remainder = call i64 @with_sign(i64 %size, i64 %a)
  ret i64 %remainder
}
