//! Flags that only LLVM's code generator could honour, and that leave no trace in the IR.
//!
//! Those that do leave a trace are the parser's to honour or refuse.

use super::invocation::Invocation;
use crate::cli::target;

const FLAGS: &[(&str, &str)] = &[
    ("-fthinlto-index", "it drives LLVM's code generator; plain -flto works"),
    ("-femulated-tls", "icefold uses the system's thread-local storage"),
    ("-fsjlj-exceptions", "icefold unwinds with DWARF tables"),
    ("-ftrap-function", "icefold traps with ud2"),
    ("-fstack-size-section", "icefold does not record the sizes of frames"),
    ("-fbasic-block-sections", "icefold keeps each function in one section"),
    ("-fbasic-block-address-map", "icefold does not record the addresses of blocks"),
    ("-fexperimental-call-graph-section", "icefold does not record the call graph"),
    ("-fexperimental-sanitize-metadata", "icefold does not record the addresses of instructions"),
    ("-fsymbol-partition", "icefold does not record partitions"),
    ("-fno-use-init-array", "icefold lists constructors in .init_array"),
    ("-fno-zero-initialized-in-bss", "icefold puts zeroed variables in .bss"),
];

pub fn check(invocation: &Invocation) -> Result<(), String> {
    let refuse = |flag: &str, reason: &str| Err(format!("'{flag}' is not supported: {reason}"));
    if let Some(mode) = invocation.last(|name| matches!(name, "-m16" | "-m32" | "-mx32" | "-m64"))
        && !matches!(&*mode, "-m32" | "-m16")
    {
        return refuse(&mode, "icefold generates 32-bit code only");
    }
    if let Some(flag) = invocation.last(|name| name.starts_with("-march="))
        && let Err(reason) = target::read_processor(&flag["-march=".len()..])
    {
        return refuse(&flag, &reason);
    }
    // `-m32` turns a 64-bit target into its 32-bit twin.
    if let Some(triple) = invocation.target()
        && !triple.starts_with("x86_64")
        && let Err(reason) = target::read_triple(&triple)
    {
        return refuse("--target", &reason);
    }
    // Clang would ask for the `-flto` that we keep from it.
    let mentions_cfi = |name: &str| {
        let checks = name.strip_prefix("-fsanitize=").or(name.strip_prefix("-fno-sanitize="));
        checks.is_some_and(|checks| checks.split(',').any(|check| check.starts_with("cfi")))
    };
    if let Some(flag) = invocation.last(mentions_cfi).filter(|flag| flag.starts_with("-fsanitize=")) {
        return refuse(&flag, "control-flow integrity needs LLVM's own link-time passes");
    }
    FLAGS.iter().find(|(flag, _)| invocation.is_on(flag)).map_or(Ok(()), |(flag, reason)| refuse(flag, reason))
}
