// With -gsplit-dwarf the program holds only a skeleton, and debuggers find the rest.
// REQUIRES: clang-22, libc, gdb, readelf, llvm-dwarfdump-22
// RUN: for flags in -gsplit-dwarf '-gsplit-dwarf -O2 -ffunction-sections' -gsplit-dwarf=single; do \
// RUN:   icefold-cc -g $flags -c %s -o part.o && %cc part.o -o %t && llvm-dwarfdump-22 --verify --quiet part.o part.dwo && \
// RUN:   ! readelf -S %t | grep dwo && ! grep -q secret_argument %t && \
// RUN:   gdb -batch -nx -ex 'break scale' -ex run -ex backtrace -ex 'print factor' -ex 'print own' %t 2>&1 | FileCheck %s || exit 1; done

// CHECK: #0 scale (secret_argument=21) at {{.*}}split.c:[[@LINE+8]]
// CHECK-NEXT: #1 {{.*}} main
// CHECK-NEXT: $1 = 2
// CHECK-NEXT: $2 = 9

volatile int factor = 2;
__thread int own = 9;

__attribute__((noinline)) int scale(int secret_argument) { return secret_argument * factor; }

int main(int count, char **words) { return scale(count + 20) - 33 - own; }
