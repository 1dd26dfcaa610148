extern "C" int printf(const char *, ...);
extern "C" __declspec(dllimport) int puts(const char *);
extern "C" void exit(int);
#define APART __declspec(noinline)

int total = 5, table[4] = {1, 2, 3, 4};
int add_total(int x) { return x + total; }
extern "C" int __stdcall twice(int x) { return 2 * x; }
int (*pointer)(int) = add_total;

APART int calls(int x) {
  __asm {
    push x
    call add_total
    mov [esp], eax
    call pointer
    mov [esp], eax
    call twice
    add eax, table[8]
  }
}

__declspec(naked) int jumps(int) { __asm jmp add_total }

APART void imports(const char *text) {
  __asm {
    push text
    call puts
    call dword ptr [puts]
    add esp, 4
  }
}

APART int pushes(int x, int y) {
  int result;
  __asm {
    pushad
    mov ebx, x
    sub ebx, y
    mov result, ebx
    popad
  }
  return result;
}

__declspec(naked) int size_of_flags() {
  __asm {
    mov eax, esp
    pushf
    sub eax, esp
    popf
    even
    ret
  }
}

// A naked function has no frame pointer to lose.
__declspec(naked) void swaps() {
  __asm {
    xchg ebp, eax
    xchg ebp, eax
    ret
  }
}

__declspec(naked) double one() {
  __asm {
    xor eax, eax
    xor ecx, ecx
    xor edx, edx
    fld1
    retn
  }
}

// The address of an aligned variable is in a register, which must outlast the call.
APART double aligned() {
  __declspec(align(32)) double result;
  __asm {
    push 0
    call one
    add esp, 4
    fstp result
  }
  return result;
}

extern "C" void start() {
  imports("imported");
  swaps();
  printf("%d %d %d %d %g\n", calls(1), jumps(2), pushes(9, 5), size_of_flags(), aligned());
  exit(0);
}
