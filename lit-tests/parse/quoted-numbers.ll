; A number in quotes is a name, and has nothing to do with the unnamed global or type of that number.
; RUN: icefold --interpret %s
; RUN: icefold %s -o - | FileCheck %s

; CHECK-DAG: .globl "0"
; CHECK-DAG: "0.unnamed_":

%0 = type { i8 }
%"0" = type { i32 }

@0 = internal global %0 { i8 1 }
@"0" = global %"0" { i32 2 }
@"0.unnamed" = global i8 3

define i32 @main() {
  %one = load i8, ptr @0
  %two = load i8, ptr @"\30"
  %difference = sub i8 %two, %one
  %is_wrong = icmp ne i8 %difference, 1
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
