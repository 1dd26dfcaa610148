// The optimiser works on functions with funclets, and inlines them.
// REQUIRES: clang-22
// RUN: clang-22 --target=i686-pc-windows-msvc -O2 -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: icefold --optimize --verify-each %t.bc -o - | FileCheck %s --implicit-check-not=guarded_call

extern "C" {
void may_throw(int), look_at(int *), leave() noexcept;
struct Guard { ~Guard() { leave(); } };
static void guarded_call(int x) { Guard guard; may_throw(x); }

// CHECK-LABEL: _folded:
// CHECK: pushl $7
// CHECK: calll _may_throw
int folded() {
  struct { int a, b; } pair = {3, 4};
  try {
    guarded_call(pair.a + pair.b);
  } catch (int thrown) {
    return thrown;
  }
  return 0;
}

// A cleanup that only ends a lifetime needs no registration node.
// CHECK-LABEL: _only_lifetimes:
// CHECK-NOT: fs:
// CHECK: ret
void only_lifetimes() {
  int first, second;
  look_at(&first);
  look_at(&second);
}
}
