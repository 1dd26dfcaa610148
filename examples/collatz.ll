; Counts the Collatz steps from 27 down to 1, in 64-bit arithmetic, and exits with the count: 111.
;
;   icefold examples/collatz.ll -o -              prints the assembly
;   icefold --run examples/collatz.ll; echo $?    runs it

define i32 @collatz(i64 %start) {
entry:
  br label %loop

loop:
  %n = phi i64 [ %start, %entry ], [ %next, %step ]
  %count = phi i32 [ 0, %entry ], [ %more, %step ]
  %finished = icmp ule i64 %n, 1
  br i1 %finished, label %done, label %step

step:
  %odd = trunc i64 %n to i1
  %half = lshr i64 %n, 1
  %triple = mul i64 %n, 3
  %up = add i64 %triple, 1
  %next = select i1 %odd, i64 %up, i64 %half
  %more = add i32 %count, 1
  br label %loop

done:
  ret i32 %count
}

define i32 @main() {
  %steps = call i32 @collatz(i64 27)
  ret i32 %steps
}
