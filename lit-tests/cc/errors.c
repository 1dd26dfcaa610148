// REQUIRES: clang-22
// RUN: echo old > kept.o
// RUN: (for flag in -fthinlto-index=x -m64 -femulated-tls -DWRONG --target=arm-linux-gnueabi %s absent.o; \
// RUN:   do exits 1 icefold-cc -c %s $flag -o kept.o; done; \
// RUN:   ICEFOLD_CLANG=./missing exits 1 icefold-cc -c %s; \
// RUN:   ICEFOLD_CLANG=icefold-cxx exits 1 icefold-cc -c %s; \
// RUN:   ICEFOLD_FLAGS=--thread=1 exits 1 icefold-cc -c %s; \
// RUN:   exits 1 env -u ICEFOLD_CLANG PATH=/nowhere "$(command -v icefold-cc)" -c %s; \
// RUN:   echo @loop > loop; exits 1 icefold-cc @loop) 2>&1 | FileCheck %s
// RUN: test "$(cat kept.o)" = old

// A later flag takes an earlier one back.
// RUN: icefold-cc -c %s -flto -fno-lto -m64 -m32 && grep -q 'icefold ' errors.o
// RUN: icefold-cc -c %s -fbasic-block-sections=all -fbasic-block-sections=none

// RUN: exits 1 icefold-cc -flto -c

// CHECK: icefold-cc: error: '-fthinlto-index' is not supported
// CHECK: '-m64' is not supported: icefold generates 32-bit code only
// CHECK: '-femulated-tls' is not supported
// CHECK: errors.c:[[@LINE+10]]:2: error: as asked
// CHECK: '--target' is not supported: {{.*}}arm-linux
// CHECK: cannot use -o when each of several inputs
// CHECK: no such file or directory: 'absent.o'
// CHECK: cannot run './missing': No such file or directory; ICEFOLD_CLANG chooses the clang
// CHECK: the clang that was chosen is icefold itself
// CHECK: in ICEFOLD_FLAGS: unknown flag '--thread=1'; did you mean '--threads'?
// CHECK: there is no clang on PATH
// CHECK: response file '@loop' includes itself
#ifdef WRONG
#error as asked
#endif
int variable;
