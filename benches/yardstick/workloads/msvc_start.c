// Stand-ins for Microsoft's start-up code: an entry, and the directory of thread-locals.
#define IN(name) __attribute__((section(name)))

int main(int, char **);
void exit(int);
void start(void) { exit(main(0, 0)); }

unsigned _tls_index;
IN(".tls") char tls_start;
IN(".tls$ZZZ") char tls_end;
IN(".CRT$XLA") void *const before_callbacks = 0;
IN(".CRT$XLZ") void *const after_callbacks = 0;
const void *const _tls_used[6] = {&tls_start, &tls_end, &_tls_index, &before_callbacks + 1};
