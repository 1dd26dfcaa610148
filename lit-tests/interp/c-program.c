// A C program prints the same in the interpreter as when the system's compiler builds it.
// REQUIRES: clang-22, libc
// RUN: %cc -msse2 -mfpmath=sse -w %s -lm -o %t && exits 3 %t one two > %t.expected
// RUN: clang-22 -m32 -msse2 -w -O0 -S -emit-llvm %s -o %t.O0.ll
// RUN: exits 3 icefold --interpret %t.O0.ll one two | diff %t.expected -
// RUN: clang-22 -m32 -msse2 -w -O2 -S -emit-llvm %s -o %t.O2.ll
// RUN: exits 3 icefold --interpret %t.O2.ll one two | diff %t.expected -

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record {
    char name[7];
    long long count;
    unsigned flag : 3;
};

static jmp_buf escape;
static volatile double numbers[] = {0, -0.0, 0.5, 2.5, 1e-5, 999999.5, 123456789.125, 1e300, 5e-324, INFINITY};

__attribute__((constructor)) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

__attribute__((noinline)) static double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--) total += va_arg(list, struct record).count * va_arg(list, double);
    va_end(list);
    return total;
}

__attribute__((noinline)) static void descend(int depth) {
    char frame[depth + 1];
    memset(frame, depth, sizeof frame);
    if (depth == 5) longjmp(escape, frame[3]);
    descend(depth + 1);
}

int main(int argc, char **argv) {
    printf("%d %s %zu\n", argc, argv[2], strlen(argv[1]));
    printf("[%5d|%-5d|%05d|%+.3d|%#x|%#o|%hhd|%llu|%*s|%.2s|%c|%%]\n", 42, 42, -42, 7, 255, 8, 200, -1ULL, 4, "a", "xyz", 'q');
    for (int i = 0; i < 10; i++) {
        double x = numbers[i];
        printf("%.0f %10.3f %e %g %.10G %#g %.17g\n", x, x, x, x, x, x / 3, sqrt(x));
        printf("%.20Lg %g %g %g\n", x / 3.0L, floor(x), fmod(7.25, x + 1), (float)x);
    }
    printf("%.6f %.6f\n", sin(numbers[2]), pow(numbers[3], numbers[2]));

    struct record *records = calloc(1, sizeof *records);
    snprintf(records->name, sizeof records->name, "%s-%d", argv[1], 12345);
    records = realloc(records, 2 * sizeof *records);
    records[0].count = 1LL << 40;
    records[1] = (struct record){"second", -3, 5};
    printf("%s %d %.1f\n", records->name, strcmp(records[0].name, records[1].name) < 0, sum(2, records[0], 0.5, records[1], 2.0));
    free(records);

    switch (setjmp(escape)) {
    case 0: descend(0);
    case 5: fputs("escaped\n", stdout);
    }
    exit(argc);
}
