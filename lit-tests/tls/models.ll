; All four models, in a library and in programs of each kind: every thread sees its own variables.
; REQUIRES: libc, readelf, clang-22, ld.lld-22
; RUN: split-file %s .
; RUN: icefold -relocation-model=pic -filetype=obj library.ll && readelf -r library.o | FileCheck %s --check-prefix=LIBRARY
; RUN: icefold -filetype=obj main.ll && readelf -r main.o | FileCheck %s --check-prefix=STATIC
; RUN: for link in '%cc' 'clang-22 -m32 -fno-integrated-as --ld-path=ld.lld-22'; do for flags in '-O0 -filetype=obj' '-O2 -filetype=obj' '-O2' '-O2 -x86-asm-syntax=intel'; do \
; RUN:   [[ $flags = *obj ]] && end=o || end=s; \
; RUN:   icefold $flags -relocation-model=pic library.ll -o library.$end && $link -shared library.$end -o libtls.so && \
; RUN:   icefold $flags main.ll -o fixed.$end && icefold $flags -relocation-model=pic main.ll -o pic.$end && \
; RUN:   for inputs in "-no-pie fixed.$end -L. -ltls" "-pie pic.$end -L. -ltls" "-no-pie pic.$end library.$end"; do \
; RUN:     $link $inputs -pthread -o main && LD_LIBRARY_PATH=. ./main | FileCheck %s || exit 1; done || exit 1; done; done

; LIBRARY-DAG: R_386_TLS_GD {{.*}} general
; LIBRARY-DAG: R_386_TLS_LDM
; LIBRARY-DAG: R_386_TLS_LDO_32
; LIBRARY-DAG: R_386_TLS_GOTIE {{.*}} initial
; STATIC-DAG: R_386_TLS_IE {{.*}} general
; STATIC-DAG: R_386_TLS_LE {{.*}} own

; CHECK: 11 21 1 41 0
; CHECK-NEXT: 12 22 2 42 0
; CHECK-NEXT: 11 21 1 41 0
; CHECK-NEXT: 13 23 3 43 0

;--- library.ll
@general = thread_local global i32 10
@local = private thread_local(localdynamic) global [2 x i32] [i32 0, i32 20]
@initial = thread_local(initialexec) global i32 0

define i32 @step(ptr %variable) {
  %old = load i32, ptr %variable
  %new = add i32 %old, 1
  store i32 %new, ptr %variable
  ret i32 %new
}

define void @step_general() {
  call i32 @step(ptr @general)
  ret void
}

define i32 @step_local() {
  %new = call i32 @step(ptr getelementptr (i32, ptr @local, i32 1))
  ret i32 %new
}

define i32 @step_initial() {
  %new = call i32 @step(ptr @initial)
  ret i32 %new
}

;--- main.ll
@general = external thread_local global i32
@own = dso_local thread_local(localexec) global i32 40, align 64
@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"

declare i32 @step(ptr)
declare void @step_general()
declare i32 @step_local()
declare i32 @step_initial()
declare i32 @printf(ptr, ...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i32, ptr)
declare ptr @llvm.threadlocal.address.p0(ptr)

define internal ptr @report(ptr %unused) {
  call void @step_general()
  %a = load i32, ptr @general
  %b = call i32 @step_local()
  %c = call i32 @step_initial()
  %own = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %d = call i32 @step(ptr %own)
  %address = ptrtoint ptr %own to i32
  %misalignment = and i32 %address, 63
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %misalignment)
  ret ptr null
}

define i32 @main() {
  %handle = alloca i32
  call ptr @report(ptr null)
  call ptr @report(ptr null)
  call i32 @pthread_create(ptr %handle, ptr null, ptr @report, ptr null)
  %thread = load i32, ptr %handle
  call i32 @pthread_join(i32 %thread, ptr null)
  call ptr @report(ptr null)
  ret i32 0
}
