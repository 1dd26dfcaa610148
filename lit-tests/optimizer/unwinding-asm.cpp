// An exception that leaves inline assembly reaches the handler in the caller.
// REQUIRES: clang-22, libstdc++
// RUN: icefold-cxx -m32 -O2 -fno-pic -no-pie %s -o %t && exits 3 %t

#define THROW asm volatile("call thrower" ::: "unwind", "memory", "eax", "ecx", "edx")

extern "C" void thrower() { throw 1; }
__attribute__((noinline)) void called() { THROW; }
static inline void small() { THROW; }

int main() {
  int caught = 0;
  try { called(); } catch (int) { caught += 1; }
  try { small(); } catch (int) { caught += 2; }
  return caught;
}
