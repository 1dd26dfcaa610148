; Slots share their bytes only if no path has both live.
; RUN: icefold -O2 --verify-each --print-after=stack-coloring %s -o /dev/null 2>&1 | FileCheck %s
; RUN: icefold -O2 --disable=stack-coloring %s -o - | FileCheck %s --check-prefix=OFF
target triple = "i686-unknown-linux-gnu"
declare void @use(ptr)
declare i1 @flag()
declare i32 @setjmp(ptr) returns_twice
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @one_after_another(
; CHECK: @use(ptr [[SHARED:%[^)]+]])
; CHECK: @use(ptr [[SHARED]])
; OFF-LABEL: one_after_another:
; OFF: sub{{l?}} ${{3[0-9][0-9]}}, %esp
define void @one_after_another() {
  %a = alloca [100 x i8], align 16
  %b = alloca [200 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

; %a is still live when the loop comes round to the start of %b.
; CHECK-LABEL: @around_a_loop(
; CHECK:     @use(ptr [[FIRST:%[^)]+]])
; CHECK-NOT: @use(ptr [[FIRST]])
; CHECK:     ret void
define void @around_a_loop() {
  %a = alloca [100 x i8]
  %b = alloca [100 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %again = call i1 @flag()
  br i1 %again, label %loop, label %done
done:
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

; CHECK-LABEL: @live_in_the_landing_pad(
; CHECK:     @use(ptr [[FIRST:%[^)]+]])
; CHECK-NOT: @use(ptr [[FIRST]])
; CHECK:     resume
define void @live_in_the_landing_pad() personality ptr @__gxx_personality_v0 {
  %a = alloca [100 x i8]
  %b = alloca [100 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  invoke void @use(ptr %a) to label %done unwind label %pad
done:
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  resume { ptr, i32 } %exception
}

; A longjmp from the second arm comes back to the first while %b is live.
; CHECK-LABEL: @under_setjmp(
; CHECK:     @use(ptr [[FIRST:%[^)]+]])
; CHECK-NOT: @use(ptr [[FIRST]])
; CHECK:     {{^}}}
define void @under_setjmp(ptr %buffer) {
  %a = alloca [100 x i8]
  %b = alloca [100 x i8]
  %status = call i32 @setjmp(ptr %buffer)
  %is_back = icmp ne i32 %status, 0
  br i1 %is_back, label %first, label %second
first:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  ret void
second:
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  ret void
}

; Before LLVM 22, a marker could name a slot through a select.
; CHECK-LABEL: @through_a_select(
; CHECK:     @use(ptr [[FIRST:%[^)]+]])
; CHECK-NOT: @use(ptr [[FIRST]])
; CHECK:     ret void
define void @through_a_select(i1 %which) {
  %a = alloca [100 x i8]
  %b = alloca [100 x i8]
  call void @llvm.lifetime.start.p0i8(i64 100, ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0i8(i64 100, ptr %a)
  %either = select i1 %which, ptr %a, ptr null
  call void @llvm.lifetime.start.p0i8(i64 100, ptr %either)
  call void @llvm.lifetime.start.p0i8(i64 100, ptr %b)
  call void @use(ptr %b)
  ret void
}

; CHECK-LABEL: @variable(
; CHECK-NOT: load
; CHECK:     ret i32 %n
define i32 @variable(i32 %n) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %n, ptr %a
  %r = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %r
}
