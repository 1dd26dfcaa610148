// REQUIRES: clang-22, ccache
// RUN: export CCACHE_DIR=$PWD/cache; \
// RUN:   ccache icefold-cc -O2 -MD -c %s -o a.o; mv a.o first.o; rm a.d; \
// RUN:   ccache icefold-cc -O2 -MD -c %s -o a.o; ccache --print-stats | FileCheck %s
// RUN: cmp a.o first.o && grep -q 'icefold ' a.o && grep '^a.o:' a.d

// CHECK-DAG: cache_miss 1
// CHECK-DAG: {{direct|preprocessed}}_cache_hit 1
int square(int x) { return x * x; }
