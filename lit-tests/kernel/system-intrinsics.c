// Intrinsics for the processor's own state, and those that an unwinder is written with.
// REQUIRES: clang-22
// RUN: icefold-cc -O2 -mfxsr -S %s -o - | FileCheck %s
// CHECK: pushf
// CHECK: fxsave
// CHECK: wbinvd
// CHECK: rdpmc
// CHECK: rdtscp
// CHECK: movl %ecx, %esp
#include <x86intrin.h>
unsigned flags(void) { return __readeflags(); }
void save(void *p) { _fxsave(p); }
void flush(void) { _wbinvd(); }
unsigned long long counter(void) { return __rdpmc(0); }
unsigned long long when(unsigned *p) { return __rdtscp(p); }
void unwind(long offset, void *handler) { __builtin_unwind_init(); __builtin_eh_return(offset, handler); }
