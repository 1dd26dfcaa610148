// The arms that __builtin_constant_p and __builtin_object_size rule out are never compiled, at any level.
// REQUIRES: clang-22, libc
// RUN: for level in 0 2; do for optimizer in icefold llvm; do \
// RUN:   ICEFOLD_OPTIMIZER=$optimizer icefold-cc -O$level %s -o %t && %t | FileCheck %s || exit 1; done; done
// RUN: icefold-cc -O2 -DKNOWN %s -o %t && %t | FileCheck %s --check-prefix=KNOWN

#include <stdio.h>

void is_not_defined(void);

static inline __attribute__((always_inline)) unsigned shift(unsigned value, int count) {
    if (__builtin_constant_p(count) && count > 31) is_not_defined();
    if (__builtin_constant_p(count)) __asm__("shll %1, %0" : "+r"(value) : "i"(count));
    else __asm__("shll %b1, %0" : "+r"(value) : "c"(count));
    return value;
}

static inline __attribute__((always_inline)) int room(char *p) {
    if (__builtin_object_size(p, 0) != (size_t)-1 && __builtin_object_size(p, 0) < 2) is_not_defined();
    return __builtin_object_size(p, 0);
}

int main(int argc, char **argv) {
    // CHECK: 6 -1
    printf("%u %d\n", shift(3, argc), room(argv[0]));
#ifdef KNOWN
    // Both are answered after inlining.
    // KNOWN: 24 12
    char buffer[16];
    printf("%u %d\n", shift(3, 3), room(buffer + 4));
#endif
}
