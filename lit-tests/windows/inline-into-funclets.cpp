// Calls are inlined into a function with funclets: in its body, under an invoke, in a handler and in a cleanup.
// REQUIRES: clang-22
// RUN: clang-22 --target=i686-pc-windows-msvc -O2 -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: icefold --optimize --verify-each %t.bc -o - | FileCheck %s && ! icefold --optimize %t.bc -o - | grep small_

extern "C" {
void may_throw(int);
int seen;
static void small_thrower(int x) { may_throw(x + 1); }
static int small_sum(int x) { return x + seen; }
static void small_note(int x) { seen = x; }
static void small_cleanup(int *x) { seen += *x; }

// CHECK-LABEL: _guarded:
// CHECK: calll _may_throw
// CHECK: ___CxxFrameHandler3
int guarded(int x) {
  try {
    int kept __attribute__((cleanup(small_cleanup))) = small_sum(x);
    small_thrower(kept);
  } catch (int thrown) {
    small_note(thrown);
  }
  return small_sum(1);
}

// All its pads go, since nothing that is left can throw.
// CHECK-LABEL: _unguarded:
// CHECK-NOT: fs:
// CHECK: ret
int unguarded(int x) {
  try {
    return small_sum(x);
  } catch (...) {
    return 0;
  }
}
}
