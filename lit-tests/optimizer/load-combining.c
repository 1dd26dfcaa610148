// A number that is put together from bytes becomes one load, or a bswap.
// REQUIRES: clang-22
// RUN: clang-22 -m32 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o raw.ll
// RUN: icefold --optimize --verify-each --print-after=tail-calls -filetype=exe raw.ll -o program 2>&1 | FileCheck %s
// RUN: exits 0 ./program
// RUN: icefold --optimize --disable=load-combining --print-after=tail-calls -filetype=null raw.ll 2>&1 | FileCheck %s --check-prefix=OFF

// OFF-NOT: bswap

#define KEPT __attribute__((noinline))
typedef unsigned char u8;
typedef unsigned long long u64;

// CHECK-LABEL: @little(
// CHECK-NOT: load i8
// CHECK: load i32
// CHECK-NEXT: ret
KEPT unsigned little(u8 *p, int i) { return p[i] | p[i + 1] << 8 | p[i + 2] << 16 | (unsigned)p[i + 3] << 24; }

// CHECK-LABEL: @big(
// CHECK-NOT: load i8
// CHECK: load i64
// CHECK-NEXT: bswap
KEPT u64 big(u8 *p) {
  u64 high = ((p[0] * 256u + p[1]) * 256 + p[2]) * 256 + p[3];
  return high << 32 | (unsigned)p[4] << 24 | p[5] << 16 | p[6] << 8 | p[7];
}

// CHECK-LABEL: @swapped(
// CHECK-NOT: shl
// CHECK: bswap
KEPT unsigned swapped(unsigned x) { return x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24; }

// CHECK-LABEL: @written_between(
// CHECK-NOT: load i16
KEPT unsigned written_between(u8 *p, u8 *q) {
  unsigned low = p[0];
  *q = 0;
  return low | p[1] << 8;
}

// CHECK-LABEL: @apart(
// CHECK-NOT: load i16
KEPT unsigned apart(u8 *p, volatile u8 *q) { return (p[0] | p[2] << 8) ^ (q[0] | q[1] << 8); }

// CHECK-LABEL: @main(
int main(void) {
  u8 bytes[8] = {1, 2, 3, 4, 5, 6, 7, 0x88};
  return little(bytes, 4) != 0x88070605 || big(bytes) != 0x0102030405060788 || swapped(0x81020304) != 0x04030281 ||
         apart(bytes, bytes) != 0x0100 || written_between(bytes, bytes) != 0x0201;
}
