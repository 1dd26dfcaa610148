; Poison is made by a broken promise, spreads through values and memory, and is an error once it decides something.
; RUN: split-file --leading-lines %s %t
; RUN: not icefold --interpret %t/nsw.ll 2>&1 | FileCheck %s --check-prefix=NSW
; RUN: not icefold --interpret %t/shift.ll 2>&1 | FileCheck %s --check-prefix=SHIFT
; RUN: not icefold --interpret %t/exact.ll 2>&1 | FileCheck %s --check-prefix=EXACT
; RUN: not icefold --interpret %t/range.ll 2>&1 | FileCheck %s --check-prefix=RANGE
; RUN: not icefold --interpret %t/nnan.ll 2>&1 | FileCheck %s --check-prefix=NNAN
; RUN: not icefold --interpret %t/lane.ll 2>&1 | FileCheck %s --check-prefix=LANE
; RUN: not icefold --interpret %t/memory.ll 2>&1 | FileCheck %s --check-prefix=MEMORY
; RUN: not icefold --interpret %t/address.ll 2>&1 | FileCheck %s --check-prefix=ADDRESS
; RUN: not icefold --interpret %t/status.ll 2>&1 | FileCheck %s --check-prefix=STATUS

;--- nsw.ll
define i32 @main() {
  %p = add nsw i32 2147483647, 1
  %c = icmp eq i32 %p, 0
  ; NSW: nsw.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- shift.ll
define i32 @main() {
  %p = shl i64 1, 64
  %c = trunc i64 %p to i1
  ; SHIFT: shift.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- exact.ll
define i32 @main() {
  %p = lshr exact i8 3, 1
  %c = trunc i8 %p to i1
  ; EXACT: exact.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- range.ll
define i32 @main() {
  %p = fptoui double 256.0 to i8
  %c = trunc i8 %p to i1
  ; RANGE: range.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- nnan.ll
define i32 @main() {
  %p = fdiv nnan double 0.0, 0.0
  %c = fcmp uno double %p, %p
  ; NNAN: nnan.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- lane.ll
define i32 @main() {
  %p = insertelement <2 x i1> poison, i1 true, i32 0
  %c = extractelement <2 x i1> %p, i32 1
  ; LANE: lane.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- memory.ll
define i32 @main() {
  %slot = alloca i32
  store i32 0, ptr %slot
  store i8 poison, ptr %slot
  %p = load i32, ptr %slot
  %c = icmp eq i32 %p, 0
  ; MEMORY: memory.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the condition of a branch
  br i1 %c, label %end, label %end
end:
  ret i32 0
}

;--- address.ll
define i32 @main() {
  ; ADDRESS: address.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as an address
  store i8 0, ptr poison
  ret i32 0
}

;--- status.ll
define i32 @main() {
  ; STATUS: status.ll:[[@LINE+1]]:3: error: undefined behaviour: poison is used as the exit status
  ret i32 poison
}
