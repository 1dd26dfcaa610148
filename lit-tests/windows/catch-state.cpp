// A call in a handler keeps that handler's state, as with llc, even if it unwinds to an outer try.
// REQUIRES: clang-22
// RUN: clang-22 --target=i686-pc-windows-msvc -S -emit-llvm %s -o - | icefold -O0 -o - | FileCheck %s

extern "C" {
void in_inner_try(), in_handler();

// CHECK:      movl $1, {{-[0-9]+}}(%ebp)
// CHECK-NEXT: calll _in_inner_try
// CHECK:      movl $2, {{-[0-9]+}}(%ebp)
// CHECK-NEXT: calll _in_handler
void nested() {
  try {
    try {
      in_inner_try();
    } catch (...) {
      in_handler();
    }
  } catch (...) {
  }
}
}
