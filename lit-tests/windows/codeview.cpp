// lld makes a PDB from our CodeView, in which each function has its name and its lines.

// REQUIRES: clang-22, lld-link-22, llvm-dlltool-22, llvm-pdbutil-22, i686-w64-mingw32-as
// RUN: . %S/Inputs/msvc.sh && msvc_clang -g -gcodeview -S -emit-llvm %s -o program.ll
// RUN: icefold -O0 -filetype=obj program.ll -o object.obj
// RUN: icefold -O0 program.ll -o text.s && i686-w64-mingw32-as text.s -o text.obj
// RUN: . %S/Inputs/msvc.sh && for form in object text; do \
// RUN:   msvc_link $form.exe $form.obj /debug && llvm-pdbutil-22 dump -l --symbols --modi=0 $form.pdb | FileCheck %s || exit 1; \
// RUN: done

namespace shapes {
struct Square {
  // CHECK-DAG: S_GPROC32 {{.*}} `shapes::Square::area`
  // CHECK-DAG: {{ }}[[@LINE+1]] 0000
  int area(int side) { return side * side; }
};
}

// CHECK-DAG: S_LPROC32 {{.*}} `twice`
static int twice(int n) { return 2 * n; }

// CHECK-DAG: S_GPROC32 {{.*}} `start`
// CHECK-DAG: codeview.cpp (no checksum)
extern "C" int start() {
  // CHECK-DAG: {{ }}[[@LINE+1]] 0000
  return twice(shapes::Square().area(3));
}
