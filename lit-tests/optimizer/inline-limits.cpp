// A larger callee is inlined in a loop if it is hinted, and anywhere if this is the only call of an ODR function.
// REQUIRES: clang-22
// RUN: clang-22 -m32 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=null %t.ll 2>&1 | FileCheck %s

#define TEN(x) x x x x x x x x x x
#define BODY { TEN(TEN(n += n * n;)) return n; }
#define SHORTER_BODY { TEN(n += n * n; n ^= n >> 3; n += n * n; n ^= n >> 5;) if (n) n = 7 / n; return n; }

extern "C" {
inline unsigned hinted(unsigned n) SHORTER_BODY
inline unsigned called_once(unsigned n) BODY
inline unsigned called_twice(unsigned n) BODY

// CHECK-LABEL: define {{.*}}@straight(
// CHECK-NOT: @called_once
// CHECK: call {{.*}}@hinted
// CHECK-COUNT-2: call {{.*}}@called_twice
unsigned straight(unsigned n) { return called_twice(called_twice(hinted(called_once(n)))); }

// CHECK-LABEL: define {{.*}}@looping(
// CHECK-NOT: call {{.*}}@hinted
// CHECK: ret
unsigned looping(unsigned n) {
  while (n > 9) n = hinted(n);
  return n;
}
}
