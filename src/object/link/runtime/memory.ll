; The routines that copies, fills and comparisons of memory turn into. They are simple, not fast.

define internal void @copy(ptr %to, ptr %from, i32 %count) nounwind uwtable {
entry:
  ; Copy downwards if the destination starts inside the source.
  %to_address = ptrtoint ptr %to to i32
  %from_address = ptrtoint ptr %from to i32
  %distance = sub i32 %to_address, %from_address
  %downwards = icmp ult i32 %distance, %count
  %last = sub i32 %count, 1
  %first = select i1 %downwards, i32 %last, i32 0
  %stop = select i1 %downwards, i32 -1, i32 %count
  %step = select i1 %downwards, i32 -1, i32 1
  br label %test

test:
  %index = phi i32 [ %first, %entry ], [ %next, %move ]
  %done = icmp eq i32 %index, %stop
  br i1 %done, label %leave, label %move

move:
  %source = getelementptr i8, ptr %from, i32 %index
  %destination = getelementptr i8, ptr %to, i32 %index
  %byte = load volatile i8, ptr %source
  store volatile i8 %byte, ptr %destination
  %next = add i32 %index, %step
  br label %test

leave:
  ret void
}

define ptr @memcpy(ptr %to, ptr %from, i32 %count) nounwind uwtable {
  call void @copy(ptr %to, ptr %from, i32 %count)
  ret ptr %to
}

define ptr @memmove(ptr %to, ptr %from, i32 %count) nounwind uwtable {
  call void @copy(ptr %to, ptr %from, i32 %count)
  ret ptr %to
}

define ptr @memset(ptr %to, i32 %value, i32 %count) nounwind uwtable {
entry:
  %byte = trunc i32 %value to i8
  br label %test

test:
  %index = phi i32 [ 0, %entry ], [ %next, %fill ]
  %done = icmp eq i32 %index, %count
  br i1 %done, label %leave, label %fill

fill:
  %destination = getelementptr i8, ptr %to, i32 %index
  store volatile i8 %byte, ptr %destination
  %next = add i32 %index, 1
  br label %test

leave:
  ret ptr %to
}

define i32 @memcmp(ptr %a, ptr %b, i32 %count) nounwind uwtable {
entry:
  br label %test

test:
  %index = phi i32 [ 0, %entry ], [ %next, %compare ]
  %done = icmp eq i32 %index, %count
  br i1 %done, label %equal, label %compare

compare:
  %in_a = getelementptr i8, ptr %a, i32 %index
  %in_b = getelementptr i8, ptr %b, i32 %index
  %byte_a = load i8, ptr %in_a
  %byte_b = load i8, ptr %in_b
  %word_a = zext i8 %byte_a to i32
  %word_b = zext i8 %byte_b to i32
  %difference = sub i32 %word_a, %word_b
  %next = add i32 %index, 1
  %same = icmp eq i32 %difference, 0
  br i1 %same, label %test, label %different

different:
  ret i32 %difference

equal:
  ret i32 0
}

define i32 @bcmp(ptr %a, ptr %b, i32 %count) nounwind uwtable {
  %order = call i32 @memcmp(ptr %a, ptr %b, i32 %count)
  ret i32 %order
}

define i32 @strlen(ptr %text) nounwind uwtable {
entry:
  br label %measure

measure:
  %length = phi i32 [ 0, %entry ], [ %longer, %measure ]
  %at = getelementptr i8, ptr %text, i32 %length
  %byte = load i8, ptr %at
  %longer = add i32 %length, 1
  %ended = icmp eq i8 %byte, 0
  br i1 %ended, label %leave, label %measure

leave:
  ret i32 %length
}
