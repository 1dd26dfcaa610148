// A response file may hold more than a command line can.
// REQUIRES: clang-22, libc
// RUN: icefold-cc -c -x c /dev/null -o 'an "empty" one.o'
// RUN: folder=$(printf './%%.0s' $(seq 1500)); for i in $(seq 2200); do echo "'${folder}an \"empty\" one.o'"; done > objects
// RUN: icefold-cc %s @objects -o %t && exits 42 %t

int main(void) { return 42; }
