# Functions that build programs for the MSVC ABI with nothing of Microsoft's, and run them under Wine.
inputs=$(dirname "${BASH_SOURCE[0]}")

msvc_clang() { clang-22 --target=i686-pc-windows-msvc -march=${PROCESSOR:-i686} -w "$@"; }

# msvc_link PROGRAM OBJECTS-AND-FLAGS...
msvc_link() {
    [ -e msvcrt.lib ] || llvm-dlltool-22 -m i386 -k -d "$inputs/msvcrt.def" -l msvcrt.lib || return
    [ -e stubs.obj ] || msvc_clang -c "$inputs/stubs.c" -o stubs.obj || return
    lld-link-22 /nodefaultlib /entry:start /subsystem:console /safeseh "/out:$1" "${@:2}" stubs.obj msvcrt.lib
}

# prints PROGRAM EXPECTED
prints() { wine-i686 "$1" >output && diff --strip-trailing-cr output "$2"; }

# msvc_check SOURCE: at each level it prints what the file beside it says. As text, it has no table for SafeSEH.
msvc_check() {
    local source=$inputs/$1 way
    msvc_clang -O0 -S -emit-llvm "$source" -o O0.ll && msvc_clang -O2 -S -emit-llvm "$source" -o O2.ll &&
        msvc_clang -O2 -Xclang -disable-llvm-passes -c -emit-llvm "$source" -o raw.bc || return
    for way in '-O0 O0.ll' '-O2 O2.ll' '-O0 O2.ll' '-O2 raw.bc' '--optimize raw.bc'; do
        echo "$1: $way"
        icefold --verify-each -filetype=obj $way -o program.obj && msvc_link program.exe program.obj &&
            prints program.exe "${source%.*}.expected" || return
    done
    icefold -O2 O2.ll -o program.s && i686-w64-mingw32-as program.s -o program.obj &&
        msvc_link program.exe program.obj /safeseh:no && prints program.exe "${source%.*}.expected"
}
