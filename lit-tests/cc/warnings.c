// The back end's warnings obey the flags that clang's own would.
// REQUIRES: clang-22
// RUN: icefold-cc -O2 -c -Wframe-larger-than=1024 %s 2>&1 | FileCheck %s
// RUN: icefold-cc -O2 -c -Wframe-larger-than=1024 -w %s 2>&1 | not grep .
// RUN: icefold-cc -O2 -c -Werror -Wno-attribute-warning %s 2>&1 | not grep .
// RUN: icefold-cc -O2 -c -Werror -Wno-error=attribute-warning %s 2>&1 | grep 'warning: .*should not'
// RUN: rm warnings.o && exits 1 icefold-cc -O2 -c -Werror -Wno-attribute-warning -Wframe-larger-than=1024 %s
// RUN: exits 1 icefold-cc -O2 -c -Werror=attribute-warning %s
// RUN: exits 1 icefold-cc -O2 -c -DFORBIDDEN %s 2> errors && grep 'error: .*must not' errors && test ! -e warnings.o

// CHECK-DAG: warning: {{.*}}stack frame size (90{{..}}) exceeds limit (1024) in function 'f'
// CHECK-DAG: warning: {{.*}}'f' calls 'discouraged', which is marked "dontcall-warn": should not be called
void forbidden(void) __attribute__((error("must not be called")));
void discouraged(void) __attribute__((warning("should not be called")));
void use(char *);

void f(void) {
  char buffer[9000];
  use(buffer);
  discouraged();
#ifdef FORBIDDEN
  forbidden();
#endif
}
