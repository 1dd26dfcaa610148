// A warning that is an error leaves both the older object and its .dwo file.
// REQUIRES: clang-22
// RUN: echo old > kept.o && echo old > kept.dwo
// RUN: exits 1 icefold-cc -g -gsplit-dwarf -Werror -Wframe-larger-than=8 -c %s -o kept.o
// RUN: grep -qx old kept.o && grep -qx old kept.dwo

void use(char *);

void large(void) {
    char buffer[100];
    use(buffer);
}
