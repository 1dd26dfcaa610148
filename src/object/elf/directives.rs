//! The directives of GNU as that are particular to ELF.

use super::{SECTION_FLAGS, SECTION_TYPES};
use crate::assemble::Symbol;
use crate::ir::{ComdatKind, Visibility};
use crate::object::section::{Section, SectionFlags, SymbolAttributes, SymbolKind};
use crate::object::text::Directives;

pub fn section(out: &mut Directives, section: &Section) {
    out.name("\t.section\t", &section.name);
    let letters = SECTION_FLAGS.iter().filter(|row| section.has(row.0)).map(|row| row.2);
    let letters = letters.chain(section.associated.map(|_| 'o')).chain(section.group.as_ref().map(|_| 'G'));
    let kind = SECTION_TYPES.iter().find(|row| row.0 == section.kind).map_or("progbits", |row| row.2);
    out.format(format_args!(",\"{}\",@{kind}", letters.collect::<String>()));
    if section.has(SectionFlags::MERGEABLE) {
        out.format(format_args!(",{}", section.entry_size));
    }
    if let Some(other) = section.associated {
        out.symbol(",", other);
    }
    if let Some(group) = &section.group {
        out.name(",", &group.name);
        out.raw(if group.kind == ComdatKind::NoDeduplicate { b"" } else { b",comdat" });
    }
    out.raw(b"\n");
}

/// All but the binding.
pub fn describe(out: &mut Directives, symbol: Symbol, attributes: SymbolAttributes, is_defined: bool) {
    match attributes.visibility {
        Visibility::Default => {}
        Visibility::Hidden => out.about(".hidden", symbol, format_args!("")),
        Visibility::Protected => out.about(".protected", symbol, format_args!("")),
    }
    let kind = match attributes.kind {
        SymbolKind::Function => "function",
        SymbolKind::Data | SymbolKind::ThreadLocal if is_defined => "object",
        SymbolKind::IFunc => "gnu_indirect_function",
        _ => return,
    };
    out.about(".type", symbol, format_args!(",@{kind}"));
}
