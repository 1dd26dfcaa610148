// C++ in gdb and lldb. Two objects hold the same inline functions, and the linker keeps one copy of each.
// REQUIRES: clang-22, libstdc++, gdb, lldb-22, llvm-dwarfdump-22
// RUN: icefold-cxx -g -c %s -o one.o && icefold-cxx -g -DOTHER -c %s -o two.o && llvm-dwarfdump-22 --verify --quiet one.o
// RUN: %cxx -Wl,--gc-sections two.o one.o -o %t
// RUN: gdb -batch -nx -ex 'break Stack<int, 4>::push' -ex run -ex backtrace -ex up -ex 'print numbers._M_impl._M_start[2]' \
// RUN:   -ex 'print both' -ex 'print both.size()' -ex 'print member' -ex 'print mode' -ex 'print alias' \
// RUN:   -ex 'print shapes::Base::limit' -ex 'ptype stack' %t 2>&1 | FileCheck %s
// RUN: lldb-22 -b -x -o 'settings set target.disable-aslr false' -o 'b push' -o run -o up -o 'frame variable numbers mode' \
// RUN:   %t 2>&1 | FileCheck %s --check-prefix=LLDB

#include <vector>

namespace shapes {
struct Base {
  static constexpr unsigned char limit = 200;
  int id = 7;
  virtual int size() const { return 1; }
};
struct Left : virtual Base {
  int left = 1;
};
class Both : public Left {
  double right = 2.5;

public:
  int size() const override { return 42; }
};
} // namespace shapes

enum class Mode : unsigned char { Slow, Fast = 255 };

template <class T, int N> struct Stack {
  T items[N] = {};
  int top = 0;
  void push(const T &item) { items[top++] = item; }
};

#ifdef OTHER
void fill(Stack<int, 4> &stack) { stack.push(1); }
#else
int main() {
  using namespace shapes;
  std::vector<int> numbers = {10, 20, 30};
  Both both;
  int Left::*member = &Left::left;
  Mode mode = Mode::Fast;
  int &alias = numbers[1];
  Stack<int, 4> stack;
  stack.push(alias);
  return both.*member + (int)mode - Base::limit - 56;
}
#endif

// CHECK: #0 Stack<int, 4>::push (this={{.*}}, item=@{{.*}}: 20) at {{.*}}classes.cpp:35
// CHECK: $1 = 30
// CHECK-NEXT: $2 = {<shapes::Left> = {<shapes::Base> = {{.*}}id = 7{{.*}}left = 1}, right = 2.5
// CHECK-NEXT: $3 = 42
// CHECK-NEXT: $4 = &shapes::Left::left
// CHECK-NEXT: $5 = Mode::Fast
// CHECK-NEXT: $6 = (int &) @{{.*}}: 20
// CHECK-NEXT: $7 = 200
// CHECK-NEXT: type = struct Stack<int, 4> [with T = int] {
// CHECK: void push(const T &);

// LLDB: numbers = size=3 {
// LLDB: [2] = 30
// LLDB: mode = Fast
