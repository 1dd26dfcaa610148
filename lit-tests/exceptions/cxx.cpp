// C++ exceptions: catches by type, cleanups, rethrows, filters and arguments on the stack.
// REQUIRES: clang-22, libstdc++, ld.lld-22
// RUN: for flags in '-O0 -fPIC' '-O2 -fPIC -ffunction-sections' '-O2 -fno-pie'; do \
// RUN:   icefold-cxx -std=c++14 -w $flags -c %s -o %t.o && icefold-cxx -std=c++14 -w $flags -S %s -o %t.s && \
// RUN:   for input in %t.o %t.s '%t.o -Wl,--gc-sections --ld-path=ld.lld-22'; do \
// RUN:     clang++-22 -m32 -fno-integrated-as -no-pie $input -o %t && %t | FileCheck %s || exit 1; done || exit 1; done

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>

namespace {
struct Local { int code; };
}

struct Noisy {
  const char *name;
  ~Noisy() { std::printf("drop %s\n", name); }
};

__attribute__((noinline)) int raise(int kind, int a, int b, int c, int d, double e) {
  Noisy inner{"inner"};
  switch (kind) {
  case 0: throw a + b + c + d;
  case 1: throw std::out_of_range("range");
  case 2: throw Local{int(e)};
  case 3: throw e;
  }
  return 0;
}

template <int Kind> __attribute__((noinline)) void filtered() throw(int) { raise(Kind, 0, 0, 0, 1, 0); }

volatile int rounds = 5;

int main() {
  int kept = rounds * 3;
  for (int kind = 0; kind < rounds; kind++) {
    try {
      try {
        Noisy outer{"outer"};
        raise(kind, 1, 2, 3, kept, 6.5);
        std::puts("nothing");
      } catch (int number) {
        std::printf("int %d\n", number);
      } catch (const std::logic_error &error) {
        std::printf("logic %s\n", error.what());
        throw;
      } catch (Local local) {
        std::printf("local %d\n", local.code);
      }
    } catch (...) {
      std::printf("other %d %d\n", kind, kept);
    }
  }
  // CHECK:      drop inner
  // CHECK-NEXT: drop outer
  // CHECK-NEXT: int 21
  // CHECK:      logic range
  // CHECK-NEXT: other 1 15
  // CHECK:      local 6
  // CHECK:      other 3 15
  // CHECK:      nothing
  // CHECK-NEXT: drop outer

  std::set_unexpected([] { throw 99; });
  try { filtered<0>(); } catch (int number) { std::printf("allowed %d\n", number); }
  try { filtered<3>(); } catch (int number) { std::printf("replaced %d\n", number); }
  // CHECK: allowed 1
  // CHECK: replaced 99

  std::set_terminate([] { std::puts("terminated"); std::exit(0); });
  try { []() noexcept { raise(0, 0, 0, 0, 0, 0); }(); } catch (...) {}
  return 1;
  // CHECK: terminated
}
