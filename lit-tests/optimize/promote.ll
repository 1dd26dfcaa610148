; Stack variables become SSA values, unless they escape or the function is optnone.
; RUN: icefold -O2 --verify-each --print-after=promote -filetype=null %s 2>&1 | FileCheck %s
; RUN: icefold -O2 --disable=promote --print-after=promote -filetype=null %s 2>&1 | FileCheck %s --check-prefix=OFF
; RUN: icefold -O2 --print-after=simplify --filter-print-funcs=sum -filetype=null %s 2>&1 | FileCheck %s --check-prefix=SIMPLE
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 52 %t

; OFF-LABEL: define{{.*}} @sum(
; OFF-NOT: phi
; OFF: load

; SIMPLE: [[C:%[a-z0-9.]+]] = icmp slt
; SIMPLE: br i1 [[C]],

; The loop does not assign the limit, so that gets no phi.
; CHECK-LABEL: define{{.*}} @sum(
; CHECK-NOT: {{load|store}}
; CHECK-COUNT-2: phi
; CHECK-NOT: {{phi|load|store}}
; CHECK: ret
define i32 @sum(i32 %n) {
  %limit = alloca i32
  %i = alloca i32
  %total = alloca i32
  store i32 %n, ptr %limit
  store i32 0, ptr %i
  store i32 0, ptr %total
  br label %test
test:
  %a = load i32, ptr %i
  %b = load i32, ptr %limit
  %less = icmp slt i32 %a, %b
  %int = zext i1 %less to i32
  %more = icmp ne i32 %int, 0
  br i1 %more, label %body, label %done
body:
  %old = load i32, ptr %total
  %new = add i32 %old, %a
  store i32 %new, ptr %total
  %next = add i32 %a, 1
  store i32 %next, ptr %i
  br label %test
done:
  %r = load i32, ptr %total
  ret i32 %r
}

; A cycle with two entrances.
; CHECK-LABEL: define{{.*}} @tangled(
; CHECK-NOT: {{load|store}}
; CHECK: ret
define i32 @tangled(i1 %side) {
  %x = alloca i32
  store i32 0, ptr %x
  br i1 %side, label %left, label %right
left:
  %l = load i32, ptr %x
  %l1 = add i32 %l, 1
  store i32 %l1, ptr %x
  br label %right
right:
  %r = load i32, ptr %x
  %more = icmp ult i32 %r, 7
  br i1 %more, label %left, label %done
done:
  ret i32 %r
}

; CHECK-LABEL: define{{.*}} @untouched(
; CHECK: load
define i32 @untouched() noinline optnone {
  %x = alloca i32
  store i32 1, ptr %x
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: define{{.*}} @main(
; CHECK: load
define i32 @main() {
  %escapes = alloca i32
  %pointer = alloca ptr
  store ptr %escapes, ptr %pointer
  %sum = call i32 @sum(i32 10)
  %through = load ptr, ptr %pointer
  store i32 %sum, ptr %through
  %a = load i32, ptr %escapes
  %b = call i32 @tangled(i1 false)
  %r = add i32 %a, %b
  ret i32 %r
}
