// The unwinding rules in a statement join those of its function.
// REQUIRES: clang-22, as, libstdc++
// RUN: icefold-cxx -O2 %s -o %t && %t | FileCheck %s
// RUN: icefold-cxx -O2 -S %s -o %t.s && %cxx %t.s -o %t && %t | FileCheck %s
// CHECK: caught 7

#include <cstdio>

extern "C" __attribute__((used, visibility("hidden"))) void raise_seven() { throw 7; }

__attribute__((noinline)) void through_assembly() {
  asm volatile("sub $28, %%esp\n.cfi_adjust_cfa_offset 28\ncall raise_seven\nadd $28, %%esp\n.cfi_adjust_cfa_offset -28" ::: "memory");
}

void (*volatile opaque)() = through_assembly;

int main() {
  try {
    opaque();
  } catch (int number) {
    std::printf("caught %d\n", number);
  }
}
