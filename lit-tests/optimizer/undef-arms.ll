; A number that takes the place of `undef` loses its flags: `undef` with its top bit cleared is still not negative.
; RUN: icefold --optimize --verify-each -filetype=exe %s -o %t && exits 0 %t

@seen = global i32 0

define i32 @selected(i32 %a, i1 %is_set) noinline {
  %half = lshr i32 %a, 1
  %other = lshr i32 %a, 2
  %sum = add nsw i32 %half, %other
  %field = select i1 %is_set, i32 %sum, i32 undef
  %cleared = and i32 %field, 2147483647
  ret i32 %cleared
}

define i32 @merged(i32 %a, i1 %is_set) noinline {
entry:
  %half = lshr i32 %a, 1
  %other = lshr i32 %a, 2
  %sum = add nsw i32 %half, %other
  br i1 %is_set, label %set, label %join
set:
  store volatile i32 1, ptr @seen
  br label %join
join:
  %field = phi i32 [ undef, %entry ], [ %sum, %set ]
  %cleared = and i32 %field, 2147483647
  ret i32 %cleared
}

define i32 @main() {
  %first = call i32 @selected(i32 -1, i1 false)
  %second = call i32 @merged(i32 -1, i1 false)
  %both = or i32 %first, %second
  %sign = lshr i32 %both, 31
  ret i32 %sign
}
