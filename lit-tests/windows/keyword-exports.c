// A DLL may export, or hide, names that are keywords to GNU ld.
// REQUIRES: clang-22, i686-w64-mingw32-gcc
// RUN: icefold-cc --target=i686-w64-mingw32 -shared -DLIBRARY %s -o words.dll -Wl,--out-implib=words.a 2> said
// RUN: test ! -s said && icefold-cc --target=i686-w64-mingw32 %s words.a -o user.exe
#ifdef LIBRARY
__declspec(dllexport) int data = 1;
__declspec(dllexport) int VERSION(void) { return 2; }
__declspec(dllexport) int __stdcall later(int x) { return x; }
__attribute__((visibility("hidden"))) int constant = 3;
#else
__declspec(dllimport) int data, VERSION(void), __stdcall later(int);
int main(void) { return data + VERSION() + later(3); }
#endif
