; What the parser makes of the instructions that the IR has no direct form for.
; RUN: icefold -O0 --verify-each --print-after=parse -filetype=null %s 2>&1 | FileCheck %s

%record = type { i8, [4 x { i16, i32 }] }
@table = global [3 x %record] zeroinitializer

; CHECK-LABEL: define ptr @addresses(
; CHECK: %wide.1 = trunc i64 %j to i32
; CHECK-NEXT: %wide.2 = getelementptr [36 x i8], ptr %p, i32 %i
; CHECK-NEXT: %wide.3 = getelementptr [8 x i8], ptr %wide.2, i32 %wide.1, i32 8
; CHECK-NEXT: %fixed = getelementptr i8, ptr %wide.3, i32 -16
; CHECK-NEXT: store ptr getelementptr (i8, ptr @table, i32 76), ptr %fixed, align 4
define ptr @addresses(ptr %p, i32 %i, i64 %j) {
  %wide = getelementptr inbounds %record, ptr %p, i32 %i, i32 1, i64 %j, i32 1
  %fixed = getelementptr %record, ptr %wide, i8 -1, i32 1, i32 2
  store ptr getelementptr inbounds nuw (%record, ptr @table, i32 2, i32 1), ptr %fixed
  ret ptr %fixed
}

; CHECK-LABEL: define i32 @members(
; CHECK: %new.1 = extractvalue { i8, { i32, i32 } } %whole, 1
; CHECK-NEXT: %new.2 = insertvalue { i32, i32 } %new.1, i32 7, 0
; CHECK-NEXT: %new.3 = insertvalue { i8, { i32, i32 } } %whole, { i32, i32 } %new.2, 1
define i32 @members({ i8, { i32, i32 } } %whole) {
  %new = insertvalue { i8, { i32, i32 } } %whole, i32 7, 1, 0
  %part = extractvalue { i8, { i32, i32 } } %new, 1, 1
  ret i32 %part
}

declare signext i8 @narrow(i16 zeroext, ptr byval(%record) align 16) noreturn

; CHECK-LABEL: define i32 @calls(
; CHECK: %slot = alloca [36 x i8], align 4
; CHECK-NEXT: %known = call i1 @llvm.is.constant(i32 %x)
; CHECK-NEXT: %size = call i32 @llvm.objectsize(ptr %slot, i1 false)
; CHECK: fadd double
; CHECK-NEXT: @llvm.icefold.pin
; CHECK-NEXT: %small = call signext i8 @narrow(i16 zeroext 1, ptr byval([36 x i8]) align 16 %slot) noreturn
; CHECK-NEXT: %result = select i1 %known, i32 %x, i32 %size
define i32 @calls(i32 %x, double %d) {
  %slot = alloca %record
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %slot) ]
  %same = call i32 @llvm.expect.i32(i32 %x, i32 0)
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %size = call i32 @llvm.objectsize.i32.p0(ptr %slot, i1 false, i1 true, i1 false)
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %d, double 1.5, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %small = call i8 @narrow(i16 1, ptr %slot)
  %result = select i1 %known, i32 %same, i32 %size
  ret i32 %result
}

; CHECK-LABEL: define void @literals(
; CHECK: store i128 -170141183460469231731687303715884105728,
; CHECK: store i16 -16,
; CHECK: store float 0x7FF4000000000000,
; CHECK: store half 0xH3E00,
; CHECK: store fp128 0xL00000000000000013FFF000000000000,
; CHECK: store <2 x i8> <i8 3, i8 3>,
define void @literals(ptr %p) {
  store i128 170141183460469231731687303715884105728, ptr %p
  store i16 s0x10, ptr %p
  store float 0x7FF4000000000000, ptr %p
  store half 1.5, ptr %p
  store fp128 0xL00000000000000013FFF000000000000, ptr %p
  store <2 x i8> splat (i8 3), ptr %p
  ret void
}
