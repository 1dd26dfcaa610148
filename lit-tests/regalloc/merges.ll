; What stays in a register where paths meet, and what shares a place in the frame.
; RUN: icefold -O2 --verify-each %s -o - | FileCheck %s
; RUN: icefold -O2 --stats -filetype=null %s 2>&1 | FileCheck %s --check-prefix=STATS --implicit-check-not='regalloc2: {{loads|stores}}'
; STATS: packets:

declare i32 @get()
declare void @use(...)

; The phi is used at once, so it needs no memory.
; CHECK-LABEL: soon:
; CHECK-NOT: movl {{.*}}, {{[0-9]*}}(%esp)
; CHECK-LABEL: late:
define i32 @soon(ptr %p, i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = load volatile i32, ptr %p
  br label %join
no:
  %b = call i32 @get()
  br label %join
join:
  %v = phi i32 [ %a, %yes ], [ %b, %no ]
  %r = mul i32 %v, %v
  ret i32 %r
}

; Here calls come first. Each path stores its input, and no register is saved for it.
; CHECK-NOT: pushl
; CHECK: movl %e{{..}}, [[HOME:[0-9]*\(%esp\)]]
; CHECK: calll get
; CHECK: calll get
; CHECK: movl [[HOME]], %eax
; CHECK-LABEL: past_loop:
define i32 @late(ptr %p, i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = load volatile i32, ptr %p
  br label %join
no:
  %b = load volatile i8, ptr %p
  %wide = zext i8 %b to i32
  br label %join
join:
  %v = phi i32 [ %a, %yes ], [ %wide, %no ]
  call i32 @get()
  call i32 @get()
  ret i32 %v
}

; The loop drops %kept where its paths meet, and must not fetch it again on each trip.
; CHECK: .p2align 4
; CHECK-NOT: %esp
; CHECK: cmpl $1000
; CHECK-NOT: %esp
; CHECK: j{{n?}}e
; CHECK-LABEL: turns:
define i32 @past_loop(ptr %p) {
entry:
  %kept = load volatile i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %v = load volatile i32, ptr %p
  %is_odd = trunc i32 %v to i1
  br i1 %is_odd, label %odd, label %join
odd:
  store volatile i32 %i, ptr %p
  br label %join
join:
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret i32 %kept
}

; No XMM register outlives a call. The second value takes the slot of the first.
; CHECK: movsd %xmm{{.}}, [[SLOT:[0-9]*\(%esp\)]]
; CHECK: calll get
; CHECK: movsd [[SLOT]], %xmm
; CHECK: movsd %xmm{{.}}, [[SLOT]]
; CHECK: calll get
define void @turns(ptr %p) {
  %a = load volatile double, ptr %p
  call i32 @get()
  store volatile double %a, ptr %p
  %b = load volatile double, ptr %p
  call i32 @get()
  store volatile double %b, ptr %p
  ret void
}
