// A flag's value is not taken for an input when it is a word of its own.
// REQUIRES: clang-22
// RUN: mkdir -p vendor && echo 'static void unused(void) {}' > vendor/noisy.h
// RUN: icefold-cc -Wall -Werror --include-directory-after . -c %s -o %t.o
// RUN: icefold-cc -Wall -Werror -I. --system-header-prefix vendor/ -c %s -o %t.o

#include <vendor/noisy.h>
