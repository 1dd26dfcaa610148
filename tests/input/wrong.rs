//! Each mistake is reported at its place, with its cause.

use crate::{compile, complaint, options, refused, refused_in_body};

#[test]
fn syntax() {
    refused(&[
        ("▶defne void @f() { ret void }", "expected a function, a global"),
        ("define void @f() { ret void }\n▶}", "expected a function, a global"),
        ("declare void @f() nounwind\n▶oops", "expected a function, a global"),
        ("▶define void f() { ret void }", "a name begins with '@'"),
        ("define ▶int @f() { ret i32 0 }", "expected a type"),
        ("define void @f(▶void) { ret void }", "no size"),
        ("define void @f(i32 %a ▶i32 %b) { ret void }", "expected ',' or ')'"),
        ("define void @f(i32 %a ▶{ ret void }", "expected ',' or ')'"),
        ("define void @f()\n  ▶ret void\n}", "expected '{'"),
        ("define void @f() {▶}", "terminator"),
        ("define void @f() {\n  ret void\n▶", "expected an instruction or '}'"),
        ("define void @f() {\n  ret void\n▶define void @g() {\n  ret void\n}", "expected an instruction or '}'"),
        ("define void @f() {\n  %a = add i32 1, 2\n▶}", "terminator"),
        ("@s = constant [2 x i8] c▶\"ab\n", "no closing quote"),
        ("@g = global i32 1 ▶2", "expected a function, a global"),
        ("▶@g = global i32\n@h = global i32 0", "needs an initialiser"),
        ("@g = ▶i32 0", "expected 'global'"),
        ("@g = global [2 ▶i32] zeroinitializer", "expected 'x'"),
        ("@g = global [1 x i32] [i32 0▶", "expected ',' or ']'"),
        ("attributes #0 = { nounwind\n▶@g = global i32 0", "expected an attribute or '}'"),
        ("!0 = !▶{i32 1", "never closed"),
        ("@g = global i32 0\n▶\0", "the byte 0x00"),
    ]);
    refused_in_body(&[
        ("%a = ▶ad i32 %i, 1", "expected an instruction, found 'ad'"),
        ("%a ▶add i32 %i, 1", "expected '='"),
        ("%a = add i32 %i ▶1", "expected ','"),
        ("%a = add ▶%i, 1", "expected a type"),
        ("%a = add i32 %i, ▶i32 1", "expected a value"),
        ("%a = add i32 %i,\n▶ret void", "expected a value"),
        ("%a = add i32 %i, 1, ▶2", "expected metadata"),
        ("%a = and ▶nsw i32 %i, 1", "expected a type"),
        ("%a = icmp ▶lt i32 %i, 1", "integer predicate"),
        ("%a = fcmp ▶eq float %x, %x", "float predicate"),
        ("%a = load ptr ▶%p", "expected ','"),
        ("▶%a = store i32 1, ptr %p", "no value to name"),
        ("%a = add i32 1, 2\n▶next:", "terminator"),
        ("%a = add i32 ▶“1”, 2", "expected a value"),
    ]);
}

#[test]
fn undefined_names() {
    refused(&[
        ("@g = global ptr ▶@missing", "undefined global '@missing'"),
        ("@g = global ▶%Missing zeroinitializer", "no type is named '%Missing'"),
        ("@g = global i32 0, ▶comdat($missing)", "undefined comdat '$missing'"),
        ("@g = global ptr blockaddress(@f, ▶%missing)\ndefine void @f() { ret void }", "undefined label '%missing'"),
    ]);
    refused_in_body(&[
        ("%a = add i32 ▶%missing, %other", "undefined value '%missing'"),
        ("%a = add i32 ▶%4000000000, 1", "undefined value '%4000000000'"),
        ("br label ▶%missing\nnext:", "undefined label '%missing'"),
        ("call void ▶@missing()", "undefined function '@missing'"),
        ("store i32 0, ptr %p, !dbg ▶!7", "undefined metadata '!7'"),
        ("br label ▶%i\nnext:", "is a value, not a block"),
        ("%a = add i32 ▶%entry, 1", "is a block, not a value"),
    ]);
}

#[test]
fn duplicate_names() {
    refused(&[
        ("@g = global i32 0\n▶@g = global i32 1", "'@g' is defined twice"),
        ("@g = global i32 0\n▶@\"\\67\" = global i32 1", "is defined twice"),
        ("declare void @f()\ndefine void ▶@f() { ret void }", "'@f' is defined twice"),
        ("%T = type {}\n▶%T = type {}", "'%T' is defined twice"),
        ("$c = comdat any\n▶$c = comdat any", "'$c' is defined twice"),
        ("!0 = !{}\n▶!0 = !{}", "'!0' is defined twice"),
        ("define void @f(i32 %a, i32 ▶%a) { ret void }", "'%a' is defined twice"),
        ("define i32 @f(i32) {\n  ▶%1 = add i32 %0, 1\n  ret i32 %1\n}", "the next free number is %2"),
    ]);
    refused_in_body(&[
        ("▶%i = add i32 1, 1", "'%i' is defined twice"),
        ("br label %a\na:\nbr label %a\n▶a:", "'a' is defined twice"),
        ("%5 = add i32 1, 1\n▶%3 = add i32 1, 1", "numbers must rise"),
    ]);
}

#[test]
fn type_mismatches() {
    refused(&[
        ("@g = global i32 ▶1.5", "not a constant of type i32"),
        ("@g = global ptr ▶0", "write 'null'"),
        ("@g = global double ▶1", "needs a decimal point"),
        ("@g = global float ▶1.0e+99", "it is too large"),
        ("@g = global i32 ▶null", "constant of type i32"),
        ("@g = global [2 x i32] [i32 1▶]", "has fewer"),
        ("@g = global [1 x i32] [i32 1▶, i32 2]", "has more"),
        ("@g = global { i32 } { ▶i8 1 }", "expected i32, found i8"),
        ("@g = global { i32 } ▶[i32 1]", "constant of type { i32 }"),
        ("@s = global [3 x i8] ▶c\"abc\\00\"", "this string has type [4 x i8]"),
        ("%T = type opaque\n@g = global ▶%T zeroinitializer", "no size"),
        ("@g = global ▶<2 x { i32 }> zeroinitializer", "a vector cannot hold"),
        ("@g = global [2 x ▶void] zeroinitializer", "void"),
        ("define i32 @f() { ret ▶i64 0 }", "result type is i32"),
        ("define i32 @f() { ret ▶void }", "result type is i32"),
        ("define void @f(▶i32 byval(i32) %a) { ret void }", "only a pointer"),
    ]);
    refused_in_body(&[
        ("%a = add i32 %i, ▶%l", "'%l' has type i64, but is used as i32"),
        (
            "br label %b\na:\n%u = add i8 ▶%later, 1\nret void\nb:\n%later = add i32 1, 1",
            "has type i32, but is used as i8",
        ),
        ("▶%a = add float %x, %x", "'add' does not apply to the type float"),
        ("▶%a = fadd i32 %i, %i", "'fadd' does not apply"),
        ("▶%a = add ptr %p, %p", "'add' does not apply"),
        ("▶%a = icmp eq float %x, %x", "'icmp' does not apply"),
        ("▶%a = select i32 %i, i32 1, i32 2", "expected i1, found i32"),
        ("▶%a = select i1 %c, i32 1, i64 2", "expected i32, found i64"),
        ("▶%a = load i32, i32 %i", "expected ptr, found i32"),
        ("▶br i32 %i, label %a, label %a\na:", "expected i1, found i32"),
        ("call void (i32) %p(▶i64 1)", "expected i32, found i64"),
        ("call void (i32) %p(i32 1, ▶i32 2)", "more arguments"),
        ("▶call void (i32, ...) %p()", "fewer arguments"),
        ("▶store atomic i1 true, ptr %p seq_cst, align 1", "atomic access"),
        ("▶%a = load atomic i32, ptr %p release, align 4", "ordering"),
        ("▶%a = atomicrmw fadd ptr %p, i32 1 seq_cst", "does not apply"),
    ]);
}

#[test]
fn invalid_casts() {
    refused_in_body(&[
        ("▶%a = trunc i32 %i to i64", "invalid cast: trunc cannot turn i32 into i64"),
        ("▶%a = zext i32 %i to i32", "invalid cast"),
        ("▶%a = sext <4 x i32> %v to <2 x i64>", "invalid cast"),
        ("▶%a = fpext float %x to half", "invalid cast"),
        ("▶%a = sitofp float %x to double", "invalid cast"),
        ("▶%a = bitcast i32 %i to ptr", "invalid cast"),
        ("▶%a = bitcast i64 %l to float", "invalid cast"),
        ("▶%a = bitcast { i32 } undef to { i32 }", "invalid cast"),
        ("▶%a = ptrtoint i32 %i to i32", "invalid cast"),
        ("▶store i8 trunc (i1 true to i8), ptr %p", "invalid cast"),
    ]);
}

#[test]
fn invalid_indices() {
    refused_in_body(&[
        ("▶%a = getelementptr { i32 }, ptr %p, i32 0, i32 1", "{ i32 } has no member 1"),
        ("▶%a = getelementptr { i32 }, ptr %p, i32 0, i32 %i", "must be a constant i32"),
        ("▶%a = getelementptr i32, ptr %p, i32 0, i32 0", "too many indices"),
        ("▶%a = getelementptr i32, ptr %p, float %x", "must be an integer"),
        ("▶%a = getelementptr i32, { ptr } undef, <4 x i32> %v", "expected ptr"),
        ("▶%a = getelementptr i32, <2 x ptr> undef, <4 x i32> %v", "must be an integer"),
        ("%a = extractvalue [2 x i32] undef, ▶2", "has no member 2"),
        ("%a = extractvalue { i32 } undef, ▶4294967296", "has no member 4294967296"),
        ("%a = insertvalue { i32 } undef, i32 1, 0, ▶0", "i32 has no member 0"),
        ("▶%a = insertvalue { i32 } undef, i8 1, 0", "expected i32, found i8"),
        ("▶%a = extractelement i32 %i, i32 0", "does not apply"),
        ("▶%a = shufflevector <4 x i32> %v, <4 x i32> %v, <1 x i32> <i32 8>", "invalid index"),
        ("▶%a = shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> %v", "constant vector"),
    ]);
}

#[test]
fn uses_that_are_not_dominated() {
    let cause = "the definition of '%a' does not dominate this use";
    refused_in_body(&[
        ("▶%a = add i32 %a, 1", cause),
        ("▶%b = add i32 %a, 1\n%a = add i32 1, 1", cause),
        ("store i32 0, ptr ▶%a\n%a = alloca i32", "dominate"),
        ("br i1 %c, label %y, label %n\ny:\n%a = add i32 1, 1\nbr label %n\nn:\n▶store i32 %a, ptr %p", cause),
        ("br i1 %c, label %y, label %n\ny:\n%a = bitcast i32 %i to i32\nbr label %n\nn:\n▶store i32 %a, ptr %p", cause),
        (
            "br i1 %c, label %y, label %n\ny:\n%a = add i32 1, 1\nbr label %n\nn:\n▶%b = phi i32 [%a, %entry], [0, %y]",
            cause,
        ),
        ("br label %n\ndead:\n%a = add i32 1, 1\nbr label %n\nn:\n▶store i32 %a, ptr %p", cause),
        (
            "br label %o\no:\n▶%b = phi i32 [%a, %entry], [%a, %o]\n%a = add i32 %b, 1\nbr i1 %c, label %o, label %n\nn:",
            cause,
        ),
        (
            "br label %o\no:\n%a = phi i32 [0, %entry], [1, %o]\n▶%b = phi i32 [%a, %entry], [%a, %o]\nbr label %o\nn:",
            cause,
        ),
        (
            "br label %o\no:\n%b = phi i32 [0, %entry], [%a, %o]\n▶store i32 %a, ptr %p\n%a = add i32 %b, 1\nbr label %o\nn:",
            cause,
        ),
        (
            "br label %n\nn:\n▶%b = phi i32 [%a, %entry], [%a, %dead]\nret void\ndead:\n%a = add i32 1, 1\nbr label %n\nz:",
            cause,
        ),
    ]);
    let invoking = |rest| {
        format!(
            "define i32 @f(ptr %p) personality ptr @f {{\nentry:\n%a = invoke i32 %p() to label %ok unwind label %pad\n{rest}\n}}"
        )
    };
    refused(&[
        (invoking("ok:\nret i32 %a\npad:\nlandingpad { ptr, i32 } cleanup\n▶ret i32 %a"), cause),
        (invoking("pad:\nlandingpad { ptr, i32 } cleanup\nbr label %n\nok:\nbr label %n\nn:\n▶ret i32 %a"), cause),
        (invoking("ok:\n▶ret i32 %a\npad:\nlandingpad { ptr, i32 } cleanup\nbr label %ok"), cause),
        (
            invoking("ok:\nret i32 %a\npad:\n▶%b = phi i32 [%a, %entry]\nlandingpad { ptr, i32 } cleanup\nret i32 %b"),
            cause,
        ),
    ]);
}

#[test]
fn phis_that_do_not_match() {
    refused_in_body(&[
        ("br i1 %c, label %y, label %n\ny:\nbr label %n\nn:\n▶%a = phi i32 [1, %y]", "one for each predecessor"),
        ("br label %n\ny:\nret void\nn:\n%a = phi i32 [1, ▶%y]", "'%y' is not a predecessor"),
        ("br label %n\nn:\n%a = phi i32 [1, %entry], [1, ▶%entry]", "more often than it branches"),
        ("br i1 %c, label %n, label %n\nn:\n%a = phi i32 [1, %entry], [2, ▶%entry]", "two different values"),
        ("br label %n\nn:\n%a = add i32 1, 1\n▶%b = phi i32 [1, %entry]", "top of a block"),
        ("br label ▶%entry\nn:", "entry block"),
    ]);
}

#[test]
fn duplicate_cases() {
    refused_in_body(&[
        ("switch i32 %i, label %n [i32 1, label %n i32 2, label %n ▶i32 1, label %n]\nn:", "duplicate case"),
        ("switch i8 0, label %n [i8 255, label %n ▶i8 -1, label %n]\nn:", "duplicate case"),
        ("switch i128 0, label %n [i128 -1, label %n i128 1, label %n ▶i128 -1, label %n]\nn:", "duplicate case"),
        ("switch i32 %i, label %n [▶i8 1, label %n]\nn:", "expected i32, found i8"),
        ("switch i32 %i, label %n [i32 ▶%i, label %n]\nn:", "expected a value"),
    ]);
}

#[test]
fn misdeclared_intrinsics() {
    let cause = "does not have this signature";
    refused(&[
        ("declare i64 ▶@llvm.ctpop.i32(i32)", cause),
        ("declare i32 ▶@llvm.ctlz.i32(i32)", cause),
        ("declare i8 ▶@llvm.bswap.i8(i8)", cause),
        ("declare i32 ▶@llvm.sqrt.i32(i32)", cause),
        ("declare { i32, i8 } ▶@llvm.sadd.with.overflow.i32(i32, i32)", cause),
        ("declare void ▶@llvm.memcpy.p0.p0.i32(ptr, ptr, i32)", cause),
        ("declare i64 ▶@llvm.expect.i64(i32, i32)", cause),
        ("define void ▶@llvm.trap() { ret void }", "cannot be defined"),
        ("declare void @llvm.trap()\n@g = global ptr ▶@llvm.trap", "has no address"),
        (
            "declare i32 @llvm.ctpop.i32(i32)\ndefine i8 @f() {\n%a = call i8 ▶@llvm.ctpop.i32(i8 1)\nret i8 %a\n}",
            "does not match",
        ),
    ]);
    refused_in_body(&[
        ("▶%a = call i32 @llvm.smax.i32(i32 1, i64 2)", cause),
        ("▶%a = call i32 @llvm.ctlz.i32(i32 1, i1 %c)", "must be constants"),
        ("▶%a = call ptr @llvm.threadlocal.address.p0(ptr @f)", "thread-local"),
    ]);
}

#[test]
fn bad_alignments() {
    refused(&[
        ("@g = global i32 0, align ▶3", "power of two"),
        ("define void @f() align ▶0 { ret void }", "power of two"),
    ]);
    refused_in_body(&[
        ("%a = load i32, ptr %p, align ▶6", "power of two"),
        ("store i32 0, ptr %p, align ▶8589934592", "at most 2^32"),
        ("%a = alloca i32, align ▶-4", "expected a number"),
        ("call void %p(ptr align ▶12 %p)", "power of two"),
    ]);
}

#[test]
fn types_that_hold_themselves() {
    refused(&[
        ("▶%T = type { i32, %T }", "'%T' holds itself"),
        ("%Fine = type { %A }\n▶%A = type { [2 x %B] }\n%B = type { %A }", "'%A' holds itself"),
        ("▶%T = type %T", "holds itself"),
    ]);
}

#[test]
fn aliases() {
    refused(&[
        ("▶@a = alias i32, ptr @a", "cycle"),
        ("▶@a = alias i32, ptr @b\n@b = alias i32, getelementptr (i8, ptr @a, i32 4)", "cycle"),
        ("@g = external global i32\n▶@a = alias i32, ptr @g", "this module defines"),
        ("@a = alias i32, ▶ptr null", "address of a global"),
    ]);
}

#[test]
fn exception_handling() {
    let with_personality = |body| format!("define void @f(ptr %p) personality ptr @f {{\n{body}\n}}");
    refused(&[
        (with_personality("▶invoke void %p() to label %a unwind label %a\na:\nret void"), "unwind to a landingpad"),
        (with_personality("▶br label %a\na:\nlandingpad { ptr, i32 } cleanup\nret void"), "only unwinding"),
        (with_personality("ret void\na:\n▶landingpad { ptr, i32 }\nret void"), "needs a clause"),
        (with_personality("▶landingpad { ptr, i32 } cleanup\nret void"), "entry block"),
    ]);
    refused_in_body(&[("▶resume { ptr, i32 } undef\nn:", "needs a personality")]);
}

#[test]
fn data_and_frames_past_32_bits() {
    refused(&[
        ("@g = global ▶[4294967296 x i8] zeroinitializer", "32-bit address space"),
        ("@g = global ▶[4294967296 x [4294967296 x i64]] zeroinitializer", "32-bit address space"),
        ("@a = global [3000000000 x i8] undef\n▶@b = global [3000000000 x i8] undef", "32-bit address space"),
    ]);
    refused_in_body(&[
        ("▶%a = alloca [4294967296 x i8]", "frame too large"),
        ("▶%a = alloca i64, i64 2305843009213693952", "frame too large"),
        ("%a = alloca [2000000000 x i8]\n▶%b = alloca [2000000000 x i8]", "frame too large"),
    ]);
}

#[test]
fn the_first_fault_in_the_file_wins() {
    const BAD_BODY: &str = "define void @bad() {\n  ▶%a = trunc i8 0 to i32\n  ret void\n}\n";
    let later =
        ["@g = global i32 null", "garbage", "@s = global [1 x i8] c\"", "%T = type { %T }", "!0 = !{", "define"];
    refused(&later.map(|later| (format!("{BAD_BODY}{later}"), "invalid cast")));
    refused(&[
        ("@g = global i32 ▶null\n%T = type { %T }\ndefine void @f() { oops }", "type i32"),
        // What is defined after a fault is still known before it.
        ("@p = global ptr @late\n▶garbage\n@late = global i32 0", "found 'garbage'"),
        ("@g = global %T zeroinitializer\n%T = type { ▶oops }", "found 'oops'"),
    ]);
    refused_in_body(&[
        ("%a = add i32 ▶%missing, 1\n%b = trunc i8 0 to i32", "undefined value"),
        ("%a = add i32 ▶%9, 1\n%0 = trunc i8 0 to i32", "undefined value"),
        ("br label %later\nnow:\n▶oops\nlater:", "found 'oops'"),
        ("▶%b = add i32 %a, 1\n%a = add i32 1, 1\nbr label %n\nn:\n%q = phi i32 [1, %n]", "dominate"),
        ("▶%b = add i32 %a, 1\n%a = add i32 %missing, 1", "dominate"),
        (
            "br label %b\na:\n%q = phi i32 [1, ▶%entry]\nret void\nb:\n%r = phi i32 [1, %a]\nbr label %a\nn:",
            "predecessor",
        ),
        ("br label %a\na:\nbr label %b\nb:\n%q = phi i32 [1, ▶%entry]\noops", "not a predecessor"),
        (
            "br i1 true, label %a, label %b\na:\nbr label %b\nb:\n▶%q = phi i32 [1, %a]\nbr label %nowhere\nn:",
            "2 edges",
        ),
        // The block that would make this phi right lies past the fault.
        ("br label %a\na:\n%q = phi i32 [1, %entry], [2, %b]\n▶oops\nb:\nbr label %a\nn:", "found 'oops'"),
    ]);
    let invoke = "define void @f() personality ptr @f {\n▶invoke void @f() to label %a unwind label %a\na:\nret void";
    refused(&[(format!("{invoke}\nb:\noops\n}}"), "must unwind to a landingpad")]);
}

#[test]
fn the_first_fault_wins_on_any_number_of_threads() {
    let filler = "  store volatile i32 0, ptr null\n".repeat(300);
    let function = |number| match number {
        20 => format!("define void @f20() {{\n{filler}  ▶oops\n}}\n"),
        21.. => format!("define void @f{number}() {{\n  oops\n{filler}}}\n"),
        _ => format!("define void @f{number}() {{\n{filler}  ret void\n}}\n"),
    };
    let text: String = (0..80).map(function).collect();
    for threads in [1, 2, 8] {
        assert_eq!(complaint(&text, "found 'oops'", &options().threads(threads)), None);
    }
}

#[test]
fn other_targets_and_languages() {
    const LAYOUT: &str = "target datalayout = \"e-m:e-i64:64-f80:128-n8:16:32:64-S128\"";
    refused(&[
        (&*format!("{LAYOUT}\ntarget triple = ▶\"x86_64-pc-linux-gnu\"\n@g = oops"), "--target=i686-linux-gnu"),
        ("target triple = ▶\"aarch64-linux-gnu\"", "'aarch64-linux-gnu'"),
        ("target triple = ▶\"i686-apple-darwin\"", "ELF"),
        ("target datalayout = ▶\"e-p:64:64\"", "another target"),
        ("▶#include <stdio.h>\nint main(void) {}", "C or C++ source"),
        ("/* Greets. */\n▶int main(void) { return 0; }", "icefold-cc"),
        ("▶// Greets.\nuint32_t f();", "C or C++ source"),
        ("\t▶.text\nmain:\n\tret", "assembly"),
    ]);
}

#[test]
fn other_file_formats() {
    let object = compile("", &options()).unwrap();
    for (bytes, what) in
        [(&b"BC\xC0\xDE5\x14\0\0"[..], "cut short"), (&object, "ELF object"), (b"!<arch>\n/ ", "archive")]
    {
        let error = compile(bytes, &options()).unwrap_err();
        assert!(error.message().contains(what), "{error}");
    }
}
