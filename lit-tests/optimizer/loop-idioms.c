// Loops that fill, copy or only count become calls and arithmetic, and leave the same values behind.
// REQUIRES: clang-22, libc
// RUN: clang-22 -m32 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: icefold --optimize --print-after=loop-idioms -filetype=null %t.ll 2>&1 | FileCheck %s
// RUN: for flag in --verify-each --disable=loop-idioms; do \
// RUN:   icefold --optimize $flag -relocation-model=pic -filetype=obj %t.ll -o %t.o; %cc %t.o -o %t; %t > out$flag; done
// RUN: cmp out--verify-each out--disable=loop-idioms

#include <stdio.h>

#define APART __attribute__((noinline))

// CHECK-LABEL: @clear(
// CHECK: @llvm.memset
APART int clear(int *p, int from, int to) {
    int i = from;
    for (; i < to; i++) p[i] = -1;
    return i;
}

// CHECK-LABEL: @fill(
// CHECK: @llvm.memset
APART char *fill(char *p, char byte, unsigned n) {
    while (n--) *p++ = byte;
    return p;
}

// The end need not be a whole number of steps away.
// CHECK-LABEL: @copy(
// CHECK: @llvm.memcpy
APART int *copy(int *restrict to, const int *from, char *end) {
    do *to++ = *from++; while ((char *)to < end);
    return to;
}

// CHECK-LABEL: @count(
// CHECK-NOT: br {{.*}} label %{{.*}}, label
// CHECK: ret
APART unsigned count(unsigned from, unsigned to) {
    unsigned sum = 5;
    do sum += 3; while (++from < to);
    return sum;
}

// The two may overlap, and then the first bytes repeat.
// CHECK-LABEL: @smear(
// CHECK-NOT: @llvm.mem
// CHECK-LABEL: @main(
APART void smear(char *to, const char *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i];
}

int main(void) {
    static int a[16], b[16];
    for (int n = 0; n < 10; n++) {
        for (int i = 0; i < 16; i++) a[i] = i * n, b[i] = i + n;
        printf("%d ", clear(a, 3, n));
        printf("%d ", (int)(fill((char *)b, 7, n) - (char *)b));
        printf("%d ", (int)(copy(a + 10, b, (char *)(a + 10) + n) - a));
        printf("%u %u ", count(4, n), count(-1u, n));
        smear((char *)b + 9, (char *)b + 8, n);
        for (int i = 0; i < 16; i++) printf("%x %x ", a[i], b[i]);
    }
}
