// -fstack-usage writes a line for each function beside the object.
// REQUIRES: clang-22
// RUN: icefold-cc -O2 -fno-pic -fstack-usage -c %s -o %t.o && FileCheck %s < %t.su
void use(char *, int, int, int, int);

// CHECK: stack-usage.c:leaf 0 static
int leaf(int x) { return x + 1; }

// The array, padding to the stack's alignment, and the call's arguments.
// CHECK-NEXT: stack-usage.c:array 1036 static
void array(void) { char bytes[1000]; use(bytes, 1, 2, 3, 4); }

// CHECK-NEXT: stack-usage.c:variable {{[0-9]+}} dynamic
void variable(int size) { char bytes[size]; use(bytes, 1, 2, 3, 4); }
