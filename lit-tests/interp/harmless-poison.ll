; Poison that is passed over, frozen or overwritten is no error.
; RUN: exits 42 icefold --interpret %s

define i32 @main() {
  %poison = shl i32 1, 40
  %chosen = select i1 false, i32 %poison, i32 30
  %frozen = freeze i32 %poison
  %zero = sub i32 %frozen, %frozen
  %vector = insertelement <4 x i32> poison, i32 5, i32 2
  %five = extractelement <4 x i32> %vector, i32 2
  %pair = insertvalue { i8, i32 } poison, i32 7, 1
  %seven = extractvalue { i8, i32 } %pair, 1
  %a = add i32 %chosen, %zero
  %b = add i32 %five, %seven
  %sum = add i32 %a, %b
  ret i32 %sum
}
