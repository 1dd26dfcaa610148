; What an optimiser would have done already: blocks joined, results reused, decided branches dropped.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --disable=reuse,thread-jumps,simplify %s -o - | FileCheck %s --check-prefix=OFF
; RUN: icefold -O2 --print-after=join -filetype=null %s 2>&1 | FileCheck %s --check-prefix=JOINED
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 63 %t

; JOINED-LABEL: @chain(
; JOINED-NOT: br label
; JOINED: ret i32
define i32 @chain(i32 %x) {
  %v = alloca i32
  store i32 %x, ptr %v
  br label %next
next:
  %r = load i32, ptr %v
  ret i32 %r
}

; The store to the next field changes nothing. The one through %q may, and a call may.
; CHECK-LABEL: fields:
; CHECK-COUNT-3: {{(movl|addl)}} 20(%e{{[^s].|si}}),
; CHECK-NOT: 20(%e{{[^s].|si}}),
; OFF-LABEL: fields:
; OFF-COUNT-4: {{(movl|addl)}} 20(%e{{[^s].|si}}),
define i32 @fields(ptr %p, ptr %q) {
  %v = alloca ptr
  store ptr %p, ptr %v
  %base = load ptr, ptr %v
  %field = getelementptr i8, ptr %base, i32 20
  %neighbour = getelementptr i8, ptr %base, i32 24
  %a = load i32, ptr %field
  store i32 0, ptr %neighbour
  %b = load i32, ptr %field
  store i32 7, ptr %q
  %c = load i32, ptr %field
  %unused = call i32 @chain(i32 0)
  %d = load i32, ptr %field
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %r = add i32 %abc, %d
  ret i32 %r
}

; `if (x > 3 ? (n = x, 1) : f(x))`: the flag is never made, although `n` needs a phi in the same block.
; CHECK-LABEL: flag:
; CHECK-NOT: $1,
; OFF-LABEL: flag:
; OFF: $1,
define i32 @flag(i32 %x) {
entry:
  %n = alloca i32
  store i32 40, ptr %n
  %large = icmp sgt i32 %x, 3
  br i1 %large, label %known, label %ask
known:
  store i32 %x, ptr %n
  br label %join
ask:
  %answer = call i32 @chain(i32 %x)
  br label %join
join:
  %ok = phi i32 [ 1, %known ], [ %answer, %ask ]
  %test = icmp ne i32 %ok, 0
  br i1 %test, label %yes, label %no
yes:
  %r = load i32, ptr %n
  ret i32 %r
no:
  ret i32 0
}

; CHECK-LABEL: decided:
; CHECK-NOT: call
; CHECK: cmpb $-56,
; OFF-LABEL: decided:
; OFF: call
define i32 @decided(ptr %p) {
  %never = icmp sgt i32 -1, 0
  br i1 %never, label %dead, label %alive
dead:
  %other = call i32 @chain(i32 0)
  ret i32 %other
alive:
  %byte = load i8, ptr %p
  %wide = zext i8 %byte to i32
  %below = icmp slt i32 %wide, 200
  %r = zext i1 %below to i32
  ret i32 %r
}

; The two constants have the same bits, but not the same value.
define i32 @same_bits() {
  %v = alloca i32
  store i32 0, ptr %v
  %negative = sitofp i8 -56 to float
  %positive = sitofp i16 200 to float
  %differ = fcmp olt float %negative, %positive
  %r = zext i1 %differ to i32
  ret i32 %r
}

@data = global [7 x i32] [i32 100, i32 0, i32 0, i32 0, i32 0, i32 1, i32 9]

; 1 + 1 + 7 + 7, then 5 + 40 + 0, and 1 twice.
define i32 @main() {
  %a = call i32 @fields(ptr @data, ptr getelementptr (i8, ptr @data, i32 20))
  %b = call i32 @flag(i32 5)
  %c = call i32 @flag(i32 2)
  %d = call i32 @flag(i32 0)
  %e = call i32 @decided(ptr @data)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %f = call i32 @same_bits()
  %ef = add i32 %e, %f
  %r = add i32 %abcd, %ef
  ret i32 %r
}
