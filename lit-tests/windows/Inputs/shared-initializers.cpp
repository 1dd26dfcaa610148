extern "C" int printf(const char *, ...);
extern "C" void exit(int);

int runs;
template <class T> struct Holder { static int value; };
template <class T> int Holder<T>::value = ++runs + 6;

using Initializer = void (*)();
__attribute__((section(".CRT$XCA"))) extern const Initializer first = nullptr;
__attribute__((section(".CRT$XCZ"))) extern const Initializer last = nullptr;

extern "C" void start() {
  for (const Initializer *volatile at = &first; at != &last; at = at + 1)
    if (*at) (*at)();
  printf("%d %d\n", Holder<int>::value, runs);
  exit(0);
}
