; Names, comdats, sections and linker flags in COFF, as objects and through GNU as.

; REQUIRES: llvm-readobj-22, llvm-nm-22, i686-w64-mingw32-as
; RUN: icefold -mtriple=i686-pc-windows-msvc -filetype=obj %s -o %t.obj
; RUN: llvm-nm-22 %t.obj | FileCheck %s --check-prefix=NAMES
; RUN: llvm-readobj-22 --symbols --coff-directives --relocations %t.obj | FileCheck %s --check-prefix=MSVC
; RUN: icefold -mtriple=i686-w64-mingw32 %s -o %t.s && i686-w64-mingw32-as --fatal-warnings %t.s -o %t.o
; RUN: llvm-nm-22 %t.o | FileCheck %s --check-prefix=NAMES
; RUN: llvm-readobj-22 --coff-directives %t.o | FileCheck %s --check-prefix=MINGW

; NAMES-DAG: T _standard@12
; NAMES-DAG: T @fast@4
; NAMES-DAG: T vector@@16
; NAMES-DAG: T _open{{$}}
; NAMES-DAG: T verbatim
; NAMES-DAG: T ?mangled@@YGXXZ
; NAMES-DAG: U __imp__imported@4
; MSVC-DAG: IMAGE_REL_I386_DIR32NB _exported
; MSVC-DAG: Selection: Any
; MSVC-DAG: Selection: Associative
; MSVC-DAG: Selection: Largest
; MSVC-DAG: Selection: ExactMatch
; MSVC-DAG: Selection: SameSize
; MSVC-DAG: Selection: NoDuplicates
; MSVC-DAG: Name: .CRT$XCU
; MSVC-DAG: Directive(s): /DEFAULTLIB:extra.lib /EXPORT:_exported,DATA /INCLUDE:_kept /EXPORT:_standard@12
; MINGW: Directive(s): /DEFAULTLIB:extra.lib -export:"exported",data -export:"standard@12"

$any = comdat any
$largest = comdat largest
$exact = comdat exactmatch
$same = comdat samesize
$alone = comdat nodeduplicate
@any = linkonce_odr global i32 1, comdat
@table = private constant [2 x i32] [i32 1, i32 2], comdat($largest)
@largest = alias i32, getelementptr (i32, ptr @table, i32 1)
@exact = global i32 1, comdat
@same = global i32 1, comdat
@alone = global i32 1, comdat
@exported = dllexport global i32 1
@kept = global i32 sub (i32 ptrtoint (ptr @exported to i32), i32 ptrtoint (ptr @__ImageBase to i32))
@__ImageBase = external global i8
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @"\01verbatim", ptr @any }]

declare dllimport x86_stdcallcc void @imported(i32)
define dllexport x86_stdcallcc void @standard(ptr sret(i64) %result, i64 %a, i8 %b) {
  call x86_stdcallcc void @imported(i32 1)
  ret void
}
define x86_fastcallcc void @fast(i32 inreg %a) { ret void }
define x86_vectorcallcc void @vector(<4 x float> %a) { ret void }
define x86_stdcallcc void @open(i32 %a, ...) { ret void }
define void @"\01verbatim"() { ret void }
define x86_stdcallcc void @"?mangled@@YGXXZ"() { ret void }

!llvm.linker.options = !{!0}
!0 = !{!"/DEFAULTLIB:extra.lib"}
