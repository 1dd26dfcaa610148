//! The symbols that code generation refers to by name, and so reaches even where their definitions are local.

use crate::ir::{GlobalId, Linkage, Module};

/// Each has a form for every float format.
#[rustfmt::skip]
const MATHS: &[&str] = &[
    "acos", "asin", "atan", "atan2", "ceil", "cos", "cosh", "exp", "exp10", "exp2", "floor", "fma", "fmod", "frexp",
    "ldexp", "llrint", "llround", "log", "log10", "log2", "lrint", "lround", "modf", "nearbyint", "pow", "rint", "round",
    "roundeven", "sin", "sinh", "sqrt", "tan", "tanh", "trunc",
];

/// How the names of the others start, behind two underscores.
const RESERVED: &[&str] =
    &["_tls_get_addr", "atomic_", "fentry__", "fix", "float", "guard_local", "security_cookie", "stack_", "x86_"];

/// They must be kept, and keep their conventions.
pub fn local_definitions(module: &Module) -> Vec<GlobalId> {
    let probes = module.definitions.iter().filter_map(|&id| module[id].string_attribute("probe-stack"));
    let chosen = probes.chain(module.flags.guard.symbol.as_deref().map(str::as_bytes));
    let is_local = |&id: &GlobalId| matches!(module[id].linkage, Linkage::Internal | Linkage::Private);
    let usual = module.globals.keys().filter(is_local).filter(|&id| is_routine(module, &module[id].name));
    usual.chain(chosen.filter_map(|name| module.by_name.get(name).copied()).filter(is_local)).collect()
}

fn is_routine(module: &Module, name: &[u8]) -> bool {
    match name {
        b"memcpy" | b"memmove" | b"memset" | b"_Unwind_Resume" | b"_tls_index" => true,
        // libgcc's arithmetic ends in a format and a number of operands, as `__udivdi3` does.
        [b'_', b'_', .., b'h' | b's' | b'd' | b'x' | b't', b'f' | b'i', b'2' | b'3'] => true,
        [b'_', b'_', rest @ ..] => RESERVED.iter().any(|start| rest.starts_with(start.as_bytes())),
        [b'_', ..] => module.system.helpers.iter().any(|helper| helper.1.as_bytes() == name),
        [b'a'..=b't', ..] => {
            MATHS.iter().any(|stem| matches!(name.strip_prefix(stem.as_bytes()), Some(b"" | b"f" | b"l" | b"f128")))
        }
        _ => false,
    }
}
