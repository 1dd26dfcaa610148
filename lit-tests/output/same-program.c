// Text in either syntax assembles into the instructions that the object has.
// REQUIRES: clang-22, as, objdump
// RUN: clang-22 -m32 -msse2 -O1 -ffreestanding -fno-math-errno -fstack-protector-all -S -emit-llvm %s -o all.ll
// RUN: list() { objdump -d --no-show-raw-insn --no-addresses $1 | grep '^\s' | \
// RUN:   sed -E '/nop|int3|xchg +%%ax|lea +0x0\(%%e[sd]i(,%%eiz,1)?\),|lea +\(%%esp\),%%esp/d; s/<.*//; s/0x[0-9a-f]*\(%%e..\),%%xmm/CONSTANT/; s/\$0x1,//'; }; \
// RUN: for level in 0 2; do icefold -O$level -relocation-model=pic -filetype=obj all.ll -o direct.o && list direct.o > direct.txt && \
// RUN:   for syntax in att intel; do icefold -O$level -relocation-model=pic -x86-asm-syntax=$syntax all.ll && \
// RUN:     as --32 --fatal-warnings all.s -o text.o && list text.o | diff direct.txt - || exit 1; done || exit 1; done
// RUN: FileCheck %s --input-file direct.txt
// CHECK-DAG: fsub
// CHECK-DAG: fdiv
// CHECK-DAG: lock cmpxchg8b
// CHECK-DAG: imul $0x4d2
// CHECK-DAG: cmpleps
// CHECK-DAG: shld
// CHECK-DAG: pshufd
// CHECK-DAG: %gs:0x14

typedef int v4 __attribute__((vector_size(16)));
typedef struct { int words[200]; } Large;
extern void take(Large), (*hook)(void);
extern __thread int own;

long double x87(long double a, long double b, float c, long long d) { return a < b ? (a - b) / c : -b * d + __builtin_sqrtl(a); }
long long to_integer(long double a, double b) { return (long long)a + (unsigned)b + (a == b); }
double sse(double a, float b, unsigned c) { return a > b ? a / b : __builtin_fabs(a - c); }
typedef float f4 __attribute__((vector_size(16)));
v4 compare(f4 a, f4 b) { return (a == b) + (a <= b * b) + (a != a * b); }
v4 vector(v4 a, v4 b) { return __builtin_shufflevector(a * b >> 3, a, 3, 2, 0, 0) > b; }
long long wide(long long a, long long b, int c) { return (a << c) * b / (b >> c) + __builtin_clzll(a); }
int narrow(signed char *a, unsigned short *b, int c) { return a[c] += b[c]++ / c, __builtin_bswap32(c) << 1; }
int multiply(int a, int b) { return (a + b) * 1234 ^ b * 77; }
void atomic(_Atomic long long *a, _Atomic char *b, _Atomic int *c) { *a += (*b)++, *c = *c | own, *c |= 4; }
void copy(Large *a, int size) { take(*a), __builtin_memset(a, 0, sizeof *a), take(*(Large *)__builtin_alloca(size)), hook(); }

int choose(int a) {
  switch (a) {
  case 0: return own;
  case 1: hook();
  case 2: return narrow(0, 0, own);
  case 3: __builtin_trap();
  case 5: return a * own;
  }
  return 0;
}
