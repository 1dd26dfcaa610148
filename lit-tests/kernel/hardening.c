// Retpolines, return thunks, cleared registers and hooks at the entry.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -O2 -mretpoline -mharden-sls=all -fzero-call-used-regs=all %s -o %t && %t | FileCheck %s
// RUN: icefold-cc -O0 -mretpoline -mfunction-return=thunk-extern -DTHUNK %s -o %t && %t | FileCheck %s
// RUN: icefold-cc -O2 -fpatchable-function-entry=5,2 %s -o %t && %t | FileCheck %s
// RUN: objdump -h %t | FileCheck %s --check-prefix=SECTION
// RUN: icefold-cc -O2 -S -mretpoline %s -o - | FileCheck %s --check-prefix=OWN --implicit-check-not='*'
// RUN: icefold-cc -O2 -S -fno-pic -mregparm=3 -mretpoline-external-thunk -mfunction-return=thunk-extern \
// RUN:   -mharden-sls=all -fzero-call-used-regs=used-gpr -pg -mfentry %s -o - | FileCheck %s --check-prefix=KERNEL
// RUN: icefold-cc -O2 -S -fpatchable-function-entry=3,1 %s -o - | FileCheck %s --check-prefix=PATCH
int printf(const char *, ...);

#ifdef THUNK
__asm__(".text; __x86_return_thunk: ret");
#endif

// OWN-LABEL: apply:
// OWN: pause
// OWN: movl %eax, (%esp)
// OWN-NEXT: ret
// KERNEL-LABEL: apply:
// KERNEL-NOT: {{push|mov|sub}}
// KERNEL: call{{l?}} __fentry__
// KERNEL: call{{l?}} __x86_indirect_thunk_edi
// KERNEL: xorl %ecx, %ecx
// KERNEL-NEXT: xorl %edx, %edx
// KERNEL-NEXT: jmp __x86_return_thunk
// KERNEL-NEXT: int3
// PATCH-LABEL: apply:
// PATCH: nop
// PATCH-NEXT: nop
// PATCH-NOT: nop
// PATCH: .section __patchable_function_entries
// PATCH: .long {{.*}}-1
// SECTION: __patchable_function_entries
__attribute__((noinline)) int apply(int (*f)(int, int, int), int x) { return f(x, 2, 3) + 1; }

struct triple { int a, b, c; };
__attribute__((noinline)) struct triple spread(int x) { return (struct triple){x, x + 1, x + 2}; }

__attribute__((noinline)) int interpret(int a, int b, int c) {
  static void *const steps[] = {&&add, &&multiply, &&done};
  int step = 0;
  goto *steps[step++];
add:
  a += b;
  goto *steps[step++];
multiply:
  switch (a) {
  case 1: a += c; break;
  case 2: a -= c; break;
  case 3: a ^= c; break;
  case 4: a |= b; break;
  case 6: a *= c; break;
  }
  goto *steps[step++];
done:
  return a;
}

// CHECK: 19 9
int main(void) { printf("%d %d\n", apply(interpret, 4), spread(7).c); }
