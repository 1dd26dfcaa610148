//! The section `.drectve`, which holds flags for the linker: exports, libraries, and symbols to keep.

use crate::assemble::{Job, OutputForm, Symbol, names};
use crate::ir::{DllStorage, Fault, Global, GlobalKind, Linkage, Result, Visibility};
use crate::object::section::{Section, SectionFlags, SectionKind};
use crate::object::sink::Sink;
use crate::target::Toolchain;

pub fn write<'a>(job: Job<'a>, sink: &mut impl Sink<'a>) -> Result<()> {
    let module = job.module;
    let mut text = Vec::new();
    for option in &module.linker_options {
        text.extend([b" ", &option[..]].concat());
    }
    for (id, global) in module.globals.iter().filter(|(_, global)| !names::is_local(global)) {
        let Some((flag, after)) = flag_for(job, global) else { continue };
        let name = names::name(module, Symbol::Global(id));
        if name.contains(&b'"') {
            return Err(Fault::at(global.pos, "a linker's flag cannot name a symbol that holds a quotation mark"));
        }
        // GNU ld adds the underscore itself, except here.
        let is_bare = module.system.toolchain == Toolchain::Gnu && flag != "-aligncomm:";
        let name = name.strip_prefix(b"_").filter(|_| is_bare).unwrap_or(&name);
        let is_word = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_@".contains(&byte));
        // Without its underscore, a name such as `data` or `VERSION` is one of GNU ld's keywords.
        let quote: &[u8] = if is_word && !is_bare { b"" } else { b"\"" };
        text.extend([b" ", flag.as_bytes(), quote, name, quote, after.as_bytes()].concat());
    }
    if !text.is_empty() {
        sink.enter(&Section::new(".drectve", SectionKind::LinkerOptions, SectionFlags::EXCLUDED), 1);
        sink.bytes(&text);
    }
    Ok(())
}

/// What stands before a global's name and after it.
fn flag_for(job: Job, global: &Global) -> Option<(&'static str, String)> {
    let is_data = matches!(global.kind, GlobalKind::Variable { .. } | GlobalKind::Alias { is_function: false, .. });
    let is_exported = global.dll == DllStorage::Export && global.is_defined();
    let data = |word: &str| if is_data { word.into() } else { String::new() };
    Some(match job.module.system.toolchain {
        Toolchain::Microsoft if is_exported => ("/EXPORT:", data(",DATA")),
        Toolchain::Microsoft if global.retained => ("/INCLUDE:", String::new()),
        Toolchain::Gnu if is_exported => ("-export:", data(",data")),
        // From text, the assembler writes this one.
        Toolchain::Gnu if global.linkage == Linkage::Common && job.form == OutputForm::Bytes => {
            ("-aligncomm:", format!(",{}", global.align.bytes().ilog2()))
        }
        // A DLL that exports nothing by name exports all the rest.
        Toolchain::Gnu if global.visibility == Visibility::Hidden && global.is_defined() => {
            ("-exclude-symbols:", String::new())
        }
        _ => return None,
    })
}
