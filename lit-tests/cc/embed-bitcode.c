// Embedded bitcode is data, although its name begins with `llvm.`.
// REQUIRES: clang-22, readelf
// RUN: icefold-cc -O2 -fembed-bitcode -c %s -o %t.o && readelf -S %t.o | FileCheck %s

// CHECK: .llvmbc
int answer(void) { return 42; }
