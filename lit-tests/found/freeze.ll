; All uses of a freeze see one value, wherever the poison came from.
; RUN: for level in -O0 -O2; do icefold $level --verify-each -filetype=exe %s -o %t && %t || exit 1; done
@sink = global i32 0

define internal void @scramble(i32 %n) noinline {
  %junk = alloca [16 x i32]
  call void @llvm.memset.p0.i32(ptr %junk, i8 85, i32 64, i1 true)
  ret void
}

; The address of the second use could take the whole sum apart.
define internal i1 @deep_in_a_sum(i32 %a) noinline {
  %or = or disjoint i32 %a, 3
  %sum = add i32 %or, 8
  %frozen = freeze i32 %sum
  store volatile i32 %frozen, ptr @sink
  %pointer = getelementptr i32, ptr null, i32 %frozen
  %scaled = ptrtoint ptr %pointer to i32
  %stored = load volatile i32, ptr @sink
  %expected = mul i32 %stored, 4
  %differs = icmp ne i32 %scaled, %expected
  ret i1 %differs
}

; An undefined parameter of a block must keep its value when it is spilled.
define internal i1 @across_a_spill(i1 %defined, i32 %a) noinline {
entry:
  br i1 %defined, label %set, label %join
set:
  store volatile i32 %a, ptr @sink
  br label %join
join:
  %maybe = phi i32 [ undef, %entry ], [ %a, %set ]
  %frozen = freeze i32 %maybe
  store volatile i32 %frozen, ptr @sink
  call void asm sideeffect "", "~{eax},~{ecx},~{edx},~{ebx},~{esi},~{edi},~{ebp}"()
  %stored = load volatile i32, ptr @sink
  %differs = icmp ne i32 %frozen, %stored
  ret i1 %differs
}

define internal i1 @wide(i64 %a) noinline {
  %or = or disjoint i64 %a, 3
  %frozen = freeze i64 %or
  %low = trunc i64 %frozen to i32
  store volatile i32 %low, ptr @sink
  %pointer = getelementptr i8, ptr inttoptr (i32 64 to ptr), i32 %low
  %moved = ptrtoint ptr %pointer to i32
  %stored = load volatile i32, ptr @sink
  %distance = sub i32 %moved, %stored
  %differs = icmp ne i32 %distance, 64
  ret i1 %differs
}

define internal i1 @undefined_lane(<4 x i32> %v) noinline {
  %shuffled = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 0, i32 poison, i32 0, i32 0>
  %frozen = freeze <4 x i32> %shuffled
  %place = alloca [4 x i32], align 16
  store volatile <4 x i32> %frozen, ptr %place
  %second = getelementptr i32, ptr %place, i32 1
  %stored = load volatile i32, ptr %second
  %lane = extractelement <4 x i32> %frozen, i32 1
  %differs = icmp ne i32 %lane, %stored
  ret i1 %differs
}

define internal i1 @lane_of_undef(i32 %a) noinline {
  %partial = insertelement <4 x i32> undef, i32 %a, i32 0
  %frozen = freeze <4 x i32> %partial
  %place = alloca [4 x i32], align 16
  store volatile <4 x i32> %frozen, ptr %place
  %last = getelementptr i32, ptr %place, i32 3
  %stored = load volatile i32, ptr %last
  %lane = extractelement <4 x i32> %frozen, i32 3
  %differs = icmp ne i32 %lane, %stored
  ret i1 %differs
}

define i32 @main() {
  %a = call i1 @deep_in_a_sum(i32 3)
  call void @scramble(i32 1)
  %b = call i1 @across_a_spill(i1 false, i32 9)
  %c = call i1 @wide(i64 3)
  %d = call i1 @undefined_lane(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %e = call i1 @lane_of_undef(i32 5)
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %abcd = or i1 %ab, %cd
  %any = or i1 %abcd, %e
  %status = zext i1 %any to i32
  ret i32 %status
}
