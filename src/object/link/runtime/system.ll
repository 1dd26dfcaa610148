; Unbuffered output, and ways to stop.

declare i32 @__icefold_system_call(i32, i32, i32, i32)

; Gives the bytes written, or a negative number.
define i32 @write(i32 %file, ptr %bytes, i32 %count) nounwind uwtable {
  %address = ptrtoint ptr %bytes to i32
  %written = call i32 @__icefold_system_call(i32 4, i32 %file, i32 %address, i32 %count)
  ret i32 %written
}

define i32 @putchar(i32 %character) nounwind uwtable {
  %buffer = alloca i32
  %byte = and i32 %character, 255
  store i32 %byte, ptr %buffer
  %address = ptrtoint ptr %buffer to i32
  %written = call i32 @__icefold_system_call(i32 4, i32 1, i32 %address, i32 1)
  %succeeded = icmp eq i32 %written, 1
  %result = select i1 %succeeded, i32 %byte, i32 -1
  ret i32 %result
}

define i32 @puts(ptr %text) nounwind uwtable {
entry:
  br label %measure

measure:
  %length = phi i32 [ 0, %entry ], [ %longer, %measure ]
  %at = getelementptr i8, ptr %text, i32 %length
  %byte = load i8, ptr %at
  %longer = add i32 %length, 1
  %ended = icmp eq i8 %byte, 0
  br i1 %ended, label %print, label %measure

print:
  %address = ptrtoint ptr %text to i32
  call i32 @__icefold_system_call(i32 4, i32 1, i32 %address, i32 %length)
  %result = call i32 @putchar(i32 10)
  ret i32 %result
}

define void @_exit(i32 %status) nounwind uwtable {
  call i32 @__icefold_system_call(i32 252, i32 %status, i32 0, i32 0)
  unreachable
}

; kill(getpid(), SIGABRT)
define void @abort() nounwind uwtable {
  %process = call i32 @__icefold_system_call(i32 20, i32 0, i32 0, i32 0)
  call i32 @__icefold_system_call(i32 37, i32 %process, i32 6, i32 0)
  call i32 @__icefold_system_call(i32 252, i32 127, i32 0, i32 0)
  unreachable
}

define void @__stack_chk_fail() nounwind uwtable {
  call void @abort()
  unreachable
}

define void @__stack_chk_fail_local() nounwind uwtable {
  call void @abort()
  unreachable
}

; With one thread, the linker puts the variable's address in the table entry itself.
define ptr @___tls_get_addr(ptr inreg %table_entry) nounwind uwtable {
  %address = load ptr, ptr %table_entry
  ret ptr %address
}
