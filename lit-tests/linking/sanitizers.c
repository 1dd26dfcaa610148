// The address sanitizer walks a section of records, and the function sanitizer reads the words before a callee.

// REQUIRES: libc, clang-22
// RUN: icefold-cc -fsanitize=address,function -c %s -o %t.o && readelf -W -S %t.o | FileCheck %s
// CHECK: asan_globals PROGBITS {{.*}} 16{{$}}

int counter = 1;
__attribute__((section("mine"), used)) int before[1] = {1};
int main(void) { return counter - 1; }
