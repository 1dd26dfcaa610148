; An empty block stays if its parameter is used further on, however often the next empty block passes that on.
; RUN: icefold --optimize --disable=gvn --disable=dce --verify-each -filetype=null %s

declare void @use(i32, i32, i32)

define void @f(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @use(i32 0, i32 0, i32 0)
  br label %join
right:
  call void @use(i32 1, i32 1, i32 1)
  br label %join
join:
  %p = phi i32 [ %x, %left ], [ %y, %right ]
  br label %twice
twice:
  %q = phi i32 [ %p, %join ]
  br label %loop
loop:
  %s = phi i32 [ %q, %twice ], [ 1, %loop ]
  %t = phi i32 [ %q, %twice ], [ 2, %loop ]
  call void @use(i32 %s, i32 %t, i32 %p)
  br label %loop
}
