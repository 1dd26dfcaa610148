// gdb and lldb show arguments, locals, globals and types, in each version and form of DWARF.
// REQUIRES: clang-22, libc, gdb, lldb-22, llvm-dwarfdump-22
// RUN: for way in '-gdwarf-5 -c -o a.o' '-gdwarf-4 -c -o a.o' '-gdwarf-5 -S -o a.s' '-gdwarf-4 -fPIC -S -o a.s' \
// RUN:     '-g -ffunction-sections -fdata-sections -c -o a.o'; do \
// RUN:   icefold-cc %s $way && %cc -Wl,--gc-sections ${way##* } -o %t && llvm-dwarfdump-22 --verify --quiet %t && \
// RUN:   gdb -batch -nx -x %S/Inputs/variables.gdb %t 2>&1 | FileCheck %s || exit 1; done
// RUN: lldb-22 -b -x -o 'settings set target.disable-aslr false' -o 'b variables.c:44' -o run -o bt -o 'frame variable' \
// RUN:   -o 'p origin' %t 2>&1 | FileCheck %s --check-prefix=LLDB

#include <stdbool.h>

enum colour { RED, GREEN = 5, BLUE = -1 };
typedef struct point {
  int x, y;
} point;
struct shape {
  point corner;
  enum colour colour;
  unsigned visible : 1;
  int depth : 5;
  union {
    float ratio;
    char tag[4];
  };
  struct shape *next;
};

point origin = {3, 4};
__thread long long per_thread = -5000000000;
static const char *const names[] = {"one", "two"};

int never_called(int unused) { return unused + origin.x; }

static long long area(struct shape shape, double scale, ...) {
  static int calls;
  long long total = shape.corner.x * 10000000000LL;
  int count = shape.corner.y;
  short squares[count];
  calls++;
  for (int i = 0; i < count; i++)
    squares[i] = i * i;
  {
    bool inner = true;
    total += squares[2] * scale + inner;
  }
  return total;
}

int main(void) {
  struct shape box = {{2, 3}, BLUE, 1, -3, {0.5f}, &box};
  long long result = area(box, 1.5);
  origin.y = names[1][0] + (int)per_thread % 2;
  return result == 0;
}

// CHECK: #0 area (shape=..., scale=1.5) at {{.*}}variables.c:44
// CHECK-NEXT: #1 {{.*}} main () at {{.*}}variables.c:51
// CHECK-NEXT: inner = true
// CHECK: calls = 1
// CHECK: $1 = {corner = {x = 2, y = 3}, colour = BLUE, visible = 1, depth = -3, {ratio = 0.5, tag = {{.*}}}, next = 0x
// CHECK-NEXT: $2 = {0, 1, 4}
// CHECK-NEXT: $3 = 20000000000
// CHECK-NEXT: $4 = -5000000000
// CHECK-NEXT: $5 = {{.*}} "two"
// CHECK-NEXT: type = long long (struct shape, double, ...)
// CHECK: Old value = 20000000000
// CHECK-NEXT: New value = 20000000007
// CHECK: Value returned is $6 = 20000000007
// CHECK: Old value = 4
// CHECK-NEXT: New value = 116

// LLDB: frame #0: {{.*}}area(shape=shape @ {{.*}}, scale=1.5) at variables.c:44
// LLDB: frame #1: {{.*}}main at variables.c:51
// LLDB: colour = BLUE
// LLDB: depth = -3
// LLDB: (long long) total = 20000000000
// LLDB: (bool) inner = true
// LLDB: (x = 3, y = 4)
