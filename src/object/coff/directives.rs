//! The directives of GNU as that are particular to COFF.

use crate::assemble::{Symbol, names};
use crate::ir::ComdatKind;
use crate::object::section::{Section, SectionFlags, SectionKind, SymbolAttributes, SymbolBinding, SymbolKind};
use crate::object::text::Directives;

pub fn section(out: &mut Directives, section: &Section, is_new: bool) {
    if matches!(&*section.name, b".text" | b".data" | b".bss") {
        return out.raw(&[b"\t", &section.name[..], b"\n"].concat());
    }
    let letters = match section.kind {
        SectionKind::LinkerOptions => "yne",
        SectionKind::Zeros => "bw",
        _ if section.has(SectionFlags::EXCLUDED) => "dre",
        _ if section.has(SectionFlags::EXECUTABLE) => "xr",
        _ if section.has(SectionFlags::WRITABLE) => "dw",
        _ => "dr",
    };
    let own_key = || [b"_", &section.name[..]].concat();
    // Nothing refers to a list of initializers, so as a comdat of its own the linker would drop it.
    if is_new && section.associated.is_some() && section.name.starts_with(b".CRT$") {
        let mut flag = Vec::new();
        names::quote(&[b" /INCLUDE:\"", &own_key()[..], b"\""].concat(), &mut flag);
        out.raw(&[b"\t.section\t.drectve,\"yne0\"\n\t.ascii\t", &flag[..], b"\n"].concat());
    }
    out.name("\t.section\t", &section.name);
    // The digit is the alignment, to which the assembler would also pad the section's end. Given again, it would
    // undo what the contents so far have asked for.
    out.format(format_args!(",\"{letters}{}\"\n", if is_new { "0" } else { "" }));
    match &section.group {
        _ if !is_new => {}
        // GNU ld would take two local symbols of one name for duplicates.
        Some(group) if group.kind == ComdatKind::NoDeduplicate => {}
        Some(group) => out.format(format_args!("\t.linkonce\t{}\n", super::selection(group.kind).1)),
        // The assembler cannot associate sections, so this becomes a comdat of its own, with its name for a key.
        None if section.associated.is_some() => {
            let mut key = Vec::new();
            names::spell_name(&own_key(), &mut key);
            out.raw(&[b"\t.linkonce\tdiscard\n\t.globl\t", &key[..], b"\n", &key[..], b":\n"].concat());
        }
        None => {}
    }
}

/// All but the binding, which must come first. Unless it knows a weak symbol for a function, GNU as adds its
/// offset to every reference.
pub fn describe(out: &mut Directives, symbol: Symbol, attributes: SymbolAttributes) {
    if attributes.kind == SymbolKind::Function {
        let class = if attributes.binding == SymbolBinding::Local { 3 } else { 2 };
        out.about(".def", symbol, format_args!("; .scl {class}; .type 32; .endef"));
    }
}
