; Initialisers are laid out as LLVM lays them out.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 0 %t

@packed = constant <{ i8, i24, <9 x i1>, { i8, i64 }, x86_fp80 }> <{
  i8 1, i24 -2, <9 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>,
  { i8, i64 } { i8 3, i64 u0x0807060504030201 }, x86_fp80 0xK3FFF8000000000000001 }>
@bytes = constant [31 x i8]
  c"\01\FE\FF\FF\00\05\01\03\00\00\00\01\02\03\04\05\06\07\08\01\00\00\00\00\00\00\80\FF\3F\00\00"
@distance = constant { [100 x i8], i32 } { [100 x i8] undef,
  i32 sub (i32 ptrtoint (ptr getelementptr (i8, ptr @bytes, i32 5) to i32), i32 ptrtoint (ptr @packed to i32)) }

declare i32 @memcmp(ptr, ptr, i32)

define i32 @main() {
  %order = call i32 @memcmp(ptr @packed, ptr @bytes, i32 31)
  %distance = load i32, ptr getelementptr (i8, ptr @distance, i32 100)
  %reached = getelementptr i8, ptr @packed, i32 %distance
  %missed = icmp ne ptr %reached, getelementptr (i8, ptr @bytes, i32 5)
  %status = select i1 %missed, i32 100, i32 %order
  ret i32 %status
}
