; Spare lanes and masked lanes touch no memory and divide nothing, and a wild index stays harmless.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -mattr=-sse,-sse2 -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 -mattr=-sse,-sse2 %s -o - | not grep xmm

@bytes = global [16 x i8] c"\01\02\03\04\05\06\07\08\09\0A\0B\0C\0D\0E\0F\10"
@numbers = global <3 x i32> <i32 20, i32 30, i32 -40>
@wild = global i32 1000000000
@mask = global <2 x i1> <i1 true, i1 false>

define i1 @stores_only_its_bytes() {
  %seven = load <7 x i8>, ptr @bytes, align 1
  %doubled = add <7 x i8> %seven, %seven
  store <7 x i8> %doubled, ptr @bytes, align 1
  %eight = load volatile i64, ptr @bytes, align 1
  %right = icmp eq i64 %eight, u0x080E0C0A08060402
  ret i1 %right
}

define i1 @divides_only_its_lanes() {
  %divisors = load volatile <3 x i32>, ptr @numbers
  %quotients = sdiv <3 x i32> <i32 100, i32 90, i32 80>, %divisors
  %sum = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %quotients)
  %right = icmp eq i32 %sum, 6
  ret i1 %right
}

define i1 @skips_masked_lanes() {
  %mask = load volatile <2 x i1>, ptr @mask
  %got = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> <ptr @numbers, ptr null>, <2 x i1> %mask, <2 x i32> splat (i32 7))
  %more = add <2 x i32> %got, splat (i32 1)
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %more, <2 x ptr> <ptr @numbers, ptr null>, <2 x i1> %mask)
  %stored = load volatile i32, ptr @numbers
  %kept = extractelement <2 x i32> %got, i32 1
  %sum = add i32 %stored, %kept
  %right = icmp eq i32 %sum, 28
  ret i1 %right
}

define i32 @main() {
  %index = load volatile i32, ptr @wild
  %poison = insertelement <5 x i32> zeroinitializer, i32 1, i32 %index
  %any = freeze <5 x i32> %poison
  %slot = alloca <5 x i32>
  store volatile <5 x i32> %any, ptr %slot
  %a = call i1 @stores_only_its_bytes()
  %b = call i1 @divides_only_its_lanes()
  %c = call i1 @skips_masked_lanes()
  %ab = and i1 %a, %b
  %all = and i1 %ab, %c
  %status = select i1 %all, i32 42, i32 1
  ret i32 %status
}
