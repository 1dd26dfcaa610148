//! What would change the meaning of the code, and is not implemented, is refused by name.

use crate::{compile, options, refused, refused_in_body};

#[test]
fn features_of_the_ir() {
    refused(&[
        ("define ▶swifttailcc void @f() { ret void }", "the calling convention 'swifttailcc' is not supported"),
        ("define ▶cc 10 void @f() { ret void }", "calling convention"),
        ("define void @f(ptr ▶preallocated(i32) %a) { ret void }", "'preallocated'"),
        ("define void @f(ptr ▶addrspace(272) %a) { ret void }", "address space 272"),
        ("define void @f() ▶gc \"erlang\" { ret void }", "erlang"),
        ("define void @f() ▶prefix { i32 } { i32 1 } { ret void }", "'prefix'"),
        ("@g = global ▶ppc_fp128 zeroinitializer", "'ppc_fp128'"),
        ("@g = global ▶<vscale x 4 x i32> zeroinitializer", "scalable vector"),
        (
            "$c = comdat largest
▶@c = global i32 0, comdat",
            "'largest'",
        ),
        ("@g = global i32 ▶mul (i32 ptrtoint (ptr @g to i32), i32 2)", "an initialiser can hold"),
    ]);
    refused_in_body(&[
        ("call void ▶@llvm.coro.resume(ptr %p)", "the intrinsic 'llvm.coro.resume' is not supported"),
        ("call void ▶@llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr %p, ptr %p, i32 4, i32 4)", "not supported"),
        ("▶%a = cleanuppad within none []", "funclets are not supported outside Windows"),
        ("call void %p() ▶[ \"kcfi\"(i32 1) ]", "operand bundle"),
    ]);
}

#[test]
fn hardening() {
    let with = |attribute| format!("define void @f() #0 {{ ret void }}\nattributes #0 = {{ nounwind ▶{attribute} }}");
    refused(&[
        (with(r#""split-stack""#), "'split-stack'"),
        (with("safestack"), "'safestack'"),
        (with("speculative_load_hardening"), "'speculative_load_hardening'"),
    ]);
}

#[test]
fn harmless_and_unknown_attributes_are_skipped() {
    let plain = "declare i32 @g(ptr)\ndefine i32 @f(ptr %p) {\n%a = call i32 @g(ptr %p)\nret i32 %a\n}";
    let decorated = r#"
        declare novel i32 @g(ptr novel(a, "b)")) "zero-call-used-regs"="all" #9
        define range(i32 0, 9) i32 @f(ptr captures(none) "key"="value" %p) novel(1) #0 !novel !{} {
          %a = notail call novel i32 @g(ptr novel align 8 %p) novel memory(argmem: read) #0, !novel !0
          ret i32 %a
        }
        attributes #0 = { novel novel=4 "novel"="}" }
        !0 = !Novel(field: ")")"#;
    assert_eq!(compile(decorated, &options()).unwrap(), compile(plain, &options()).unwrap());
}
