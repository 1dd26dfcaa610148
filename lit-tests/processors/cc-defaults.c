// icefold-cc computes with SSE2 unless a processor is named, or no operating system saves its registers.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -O2 -S %s -o - | FileCheck %s --check-prefix=SSE2
// RUN: icefold-cc -O2 -S -march=i686 -msse2 %s -o - | FileCheck %s --check-prefix=SSE2
// RUN: icefold-cc -O2 -S -march=i686 %s -o - | FileCheck %s --implicit-check-not=xmm
// RUN: icefold-cc -O2 -S -mno-sse %s -o - | FileCheck %s --implicit-check-not=xmm
// RUN: icefold-cc -O2 -S -ffreestanding %s -o - | FileCheck %s --implicit-check-not=xmm
// RUN: icefold-cc -O2 -S --target=i686-elf %s -o - | FileCheck %s --implicit-check-not=xmm
struct block { int words[8]; };
void clear(struct block *block) { *block = (struct block){0}; }

// SSE2: addsd
// CHECK: faddl
double add(double a, double b) { return a + b; }
