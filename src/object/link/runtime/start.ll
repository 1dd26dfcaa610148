; Sets up the one thread, and runs constructors, `main` and destructors.

@__icefold_thread = external global [8 x i32]
@__preinit_array_start = external global [0 x ptr]
@__preinit_array_end = external global [0 x ptr]
@__init_array_start = external global [0 x ptr]
@__init_array_end = external global [0 x ptr]
@__fini_array_start = external global [0 x ptr]
@__fini_array_end = external global [0 x ptr]

declare i32 @main(i32, ptr, ptr)
declare i32 @__icefold_system_call(i32, i32, i32, i32)
declare void @__icefold_set_gs(i32)

; `stack` points at argc, which the arguments and then the environment follow.
define void @__icefold_start(ptr %stack) nounwind {
entry:
  ; set_thread_area(any free entry, base, limit, a 32-bit data segment in pages)
  %segment = alloca [4 x i32]
  store i32 -1, ptr %segment
  %base = getelementptr i32, ptr %segment, i32 1
  store ptr @__icefold_thread, ptr %base
  %limit = getelementptr i32, ptr %segment, i32 2
  store i32 1048575, ptr %limit
  %flags = getelementptr i32, ptr %segment, i32 3
  store i32 81, ptr %flags
  %description = ptrtoint ptr %segment to i32
  %failed = call i32 @__icefold_system_call(i32 243, i32 %description, i32 0, i32 0)
  %has_segment = icmp eq i32 %failed, 0
  br i1 %has_segment, label %thread, label %arguments

thread:
  %number = load i32, ptr %segment
  %shifted = shl i32 %number, 3
  %selector = or i32 %shifted, 3
  call void @__icefold_set_gs(i32 %selector)
  ; getrandom(the canary, 4, without blocking)
  %canary = getelementptr i32, ptr @__icefold_thread, i32 5
  %canary_address = ptrtoint ptr %canary to i32
  call i32 @__icefold_system_call(i32 355, i32 %canary_address, i32 4, i32 1)
  br label %arguments

arguments:
  %argc = load i32, ptr %stack
  %argv = getelementptr ptr, ptr %stack, i32 1
  %null = getelementptr ptr, ptr %argv, i32 %argc
  %envp = getelementptr ptr, ptr %null, i32 1
  call void @construct(ptr @__preinit_array_start, ptr @__preinit_array_end, i32 %argc, ptr %argv, ptr %envp)
  call void @construct(ptr @__init_array_start, ptr @__init_array_end, i32 %argc, ptr %argv, ptr %envp)
  %status = call i32 @main(i32 %argc, ptr %argv, ptr %envp)
  call void @finish(i32 %status)
  unreachable
}

define internal void @construct(ptr %start, ptr %end, i32 %argc, ptr %argv, ptr %envp) nounwind {
entry:
  br label %constructors

constructors:
  %at = phi ptr [ %start, %entry ], [ %next, %construct ]
  %done = icmp eq ptr %at, %end
  br i1 %done, label %leave, label %construct

construct:
  %constructor = load ptr, ptr %at
  call void %constructor(i32 %argc, ptr %argv, ptr %envp)
  %next = getelementptr ptr, ptr %at, i32 1
  br label %constructors

leave:
  ret void
}

define void @exit(i32 %status) nounwind {
  call void @finish(i32 %status)
  unreachable
}

define internal void @finish(i32 %status) nounwind {
entry:
  br label %destructors

destructors:
  %after = phi ptr [ @__fini_array_end, %entry ], [ %at, %destruct ]
  %done = icmp eq ptr %after, @__fini_array_start
  br i1 %done, label %leave, label %destruct

destruct:
  %at = getelementptr ptr, ptr %after, i32 -1
  %destructor = load ptr, ptr %at
  call void %destructor()
  br label %destructors

leave:
  call i32 @__icefold_system_call(i32 252, i32 %status, i32 0, i32 0)
  unreachable
}
