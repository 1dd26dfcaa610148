// What only LLVM's code generator could do is an error that says so.
// REQUIRES: clang-22, libc
// RUN: (for flag in -fsanitize=null,cfi-icall -fexperimental-sanitize-metadata=all -fsymbol-partition=part \
// RUN:   -fexperimental-call-graph-section; do exits 1 icefold-cc -O2 -flto -c %s $flag; done) 2>&1 | FileCheck %s
// CHECK: '-fsanitize=null,cfi-icall' is not supported
// CHECK: '-fexperimental-sanitize-metadata' is not supported
// CHECK: '-fsymbol-partition' is not supported
// CHECK: '-fexperimental-call-graph-section' is not supported
// RUN: icefold-cc -flto -c %s -fsanitize=cfi -fno-sanitize=cfi

// RUN: clang-22 -m32 -flto -c %s -o theirs.o && ar rcS libtheirs.a theirs.o
// RUN: (exits 1 icefold-cc -flto libtheirs.a; exits 1 icefold-cc -flto -xc /dev/null -L . -ltheirs) 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: the link failed, and 'libtheirs.a' holds bitcode with no code
// LIBRARY: the link failed, and './libtheirs.a' holds bitcode with no code
int main(void) { return 0; }
