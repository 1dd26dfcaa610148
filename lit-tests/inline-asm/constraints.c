// Each kind of constraint and modifier, as clang prints it, gives the right value.
// REQUIRES: clang-22, as, libc
// RUN: for flags in -O0 -O2 '-O0 -fPIC' '-O2 -fPIC' '-O2 -fno-omit-frame-pointer'; do \
// RUN:   icefold-cc -fno-pie $flags %s -no-pie -o %t && %t | FileCheck %s && \
// RUN:   icefold-cc -fno-pie $flags -S %s -o %t.s && %cc -no-pie %t.s -o %t && %t | FileCheck %s || exit 1; done

#include <cpuid.h>
#include <stdio.h>

typedef int v4 __attribute__((vector_size(16)));
int global = 40, table[4] = {1, 2, 3, 4};
__thread int own = 9;
volatile int one = 1;

int main(void) {
  int a = one, b = one + 1, c = one + 2, r;

  __asm__("lea (%1,%2,4), %0" : "=r"(r) : "r"(a), "r"(b));
  printf("plain %d\n", r);
  // CHECK: plain 9

  __asm__("xchg %0, %1; add %2, %0" : "+&r"(a), "+r"(b) : "g"(c));
  printf("tied %d %d\n", a, b);
  // CHECK: tied 5 1

  __asm__("mov $1, %0; add %1, %0; add %2, %0" : "=&r"(r) : "r"(a), "r"(c));
  printf("early %d\n", r);
  // CHECK: early 9

  int twice = one + 2;
  __asm__("add %1, %0; add %1, %0" : "+&r"(twice) : "r"(twice));
  printf("apart %d\n", twice);
  // CHECK: apart 9

  __asm__("add %1, %0; add %2, %0; add %3, %0; add %4, %0; add %5, %0"
          : "+a"(r) : "b"(a), "c"(b), "d"(c), "S"(a), "D"(100));
  printf("named %d\n", r);
  // CHECK: named 123

  __asm__("add %1, %0; add %2, %0; add %3, %0; add %4, %0; add %5, %0; add %6, %0; add %7, %0; add %8, %0"
          : "+&r"(r) : "rm"(a), "rm"(b), "rm"(c), "g"(a + 1), "g"(b + 1), "g"(c + 1), "g"(7), "m"(table[1]));
  printf("crowded %d\n", r);
  // CHECK: crowded 153

  unsigned char byte = one, other = one + 6;
  unsigned short half = one + 0x1233;
  __asm__("xchgb %0, %1; xchgb %b2, %h2" : "+q"(byte), "+r"(other), "+Q"(half));
  printf("bytes %d %d %x\n", byte, other, half);
  // CHECK: bytes 7 1 3412

  unsigned long long wide = 0xffffffffull * one, product;
  __asm__("add $1, %%eax; adc $0, %%edx" : "+A"(wide));
  __asm__("mull %2" : "=A"(product) : "a"(0x80000000u), "rm"(c));
  printf("pairs %llx %llx\n", wide, product);
  // CHECK: pairs 100000000 180000000

  __asm__("addl %2, %0; incl %1" : "+m"(global), "+m"(own) : "ir"(b + 1));
  __asm__("movl %H1, %0" : "=r"(r) : "o"(table));
  __asm__("movl 4+%1, %0" : "=r"(c) : "m"(table[b]));
  printf("memory %d %d %d %d\n", global, own, r, c);
  // CHECK: memory 42 10 3 3

  __asm__("movl %1, %0; shll %2, %0; addl $%c3, %0; addl $%n4, %0" : "=r"(r) : "i"(-3), "I"(4), "n"(100), "K"(2));
  __asm__("movl %a1, %0" : "=r"(c) : "p"(&table[3]));
  printf("constants %d %d\n", r, c);
  // CHECK: constants 50 4

  // An address operand is printed as memory whatever its modifier, as Linux's `current` needs.
  int second;
  __asm__("movl %P1, %0" : "=r"(second) : "p"(&table[1]));
  __asm__("movl %P1, %0" : "=r"(c) : "p"(&table[one + 1]));
  printf("addresses %d %d\n", second, c);
  // CHECK: addresses 2 3

  __asm__("addl %1, %0" : "+r,m"(r) : "m,r"(a));
  printf("alternatives %d\n", r);
  // CHECK: alternatives 55

  _Bool below;
  int equal, greater;
  __asm__("cmpl %4, %3" : "=@ccb"(below), "=@ccz"(equal), "=@ccnle"(greater) : "r"(-a), "r"(b));
  printf("flags %d %d %d\n", below, equal, greater);
  __asm__("cmpl %2, %1" : "=@ccc"(below) : "r"(b), "r"(a));
  printf("flags %d\n", below);
  // CHECK: flags 0 0 0
  // CHECK: flags 1

  double root = 6.25 * one;
  float single = one;
  v4 vector = {one, 2, 3, 4};
  long long moved;
  __asm__("sqrtsd %0, %0; addss %1, %1; paddd %2, %2" : "+x"(root), "+x"(single), "+x"(vector) : : "xmm0", "xmm1");
  __asm__("movdqa %1, %0" : "=x"(moved) : "x"(vector));
  __asm__("" : "+r"(single));
  printf("sse %g %g %d %llx\n", root, single, vector[3], moved);
  // CHECK: sse 2.5 2 8 400000002

  long double sine, cosine, scaled;
  double sum;
  __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L * one));
  __asm__("fscale" : "=t"(scaled) : "0"(3.0L), "u"(2.0L * one));
  __asm__("faddp" : "=t"(sum) : "0"(root), "u"(0.5) : "st(1)");
  for (int i = 0; i < 20; i++) __asm__ volatile("fistl %0" : "=m"(r) : "t"(sum));
  for (int i = 0; i < 20; i++) __asm__ volatile("fadd %1, %0" : "+t"(sum) : "f"(root));
  printf("x87 %Lg %Lg %Lg %d %g\n", cosine, sine, scaled, r, sum);
  // CHECK: x87 1 0 12 3 53

  __asm__ volatile("xor %%eax, %%eax; xor %%ebx, %%ebx; xor %%ecx, %%ecx; xor %%esi, %%esi; xor %%edi, %%edi; xor %%edx, %%edx"
                   : : : "eax", "ebx", "ecx", "edx", "esi", "edi", "cc", "memory");
  printf("clobbers %d %d\n", a, b);
  // CHECK: clobbers 5 1

  register char *stack __asm__("esp");
  char *copy;
  __asm__("mov %1, %0" : "=r"(copy), "+r"(stack));
  printf("stack %d\n", copy <= (char *)&r && (char *)&r - copy < 4096);
  // CHECK: stack 1

  unsigned eax, ebx, ecx, edx;
  printf("cpuid %d\n", __get_cpuid(1, &eax, &ebx, &ecx, &edx) && edx & bit_SSE2);
  // CHECK: cpuid 1
}
