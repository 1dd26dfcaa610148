//! SafeSEH: the section `.sxdata` lists an object's exception handlers, and Windows calls no other.

use rustc_hash::FxHashSet;

use crate::assemble::{FixupKind, Job, OutputForm, Part, Symbol};
use crate::object::section::{Section, SectionFlags, SectionKind, SymbolAttributes, SymbolBinding, SymbolKind};
use crate::object::sink::{DataAddress, Sink};

/// `handlers` are those that the module's functions register.
pub fn write<'a>(job: Job<'a>, mut handlers: Vec<Symbol>, sink: &mut impl Sink<'a>) {
    let marked = job.module.globals.iter().filter(|(_, global)| global.string_attribute("safeseh").is_some());
    handlers.extend(marked.map(|(id, _)| Symbol::Global(id)));
    // GNU as cannot write the list, so its object can claim only an empty one.
    if job.form == OutputForm::Text {
        let claim = if handlers.is_empty() { "\t.def\t@feat.00; .scl 3; .endef\n\t.set\t@feat.00, 1\n" } else { "" };
        return sink.part(&Part { bytes: claim.into(), fixups: Vec::new() });
    }
    let mut seen = FxHashSet::default();
    for handler in handlers.into_iter().filter(|&handler| seen.insert(handler)) {
        let binding = match handler {
            Symbol::Global(id) => SymbolAttributes::of(job.module, &job.module[id]).binding,
            _ => SymbolBinding::Local,
        };
        sink.describe(handler, SymbolAttributes { binding, kind: SymbolKind::Function, ..SymbolAttributes::default() });
        sink.enter(&Section::new(".sxdata", SectionKind::Note, SectionFlags::empty()), 4);
        sink.address(DataAddress { kind: FixupKind::SymbolIndex, ..DataAddress::of(handler) });
    }
}
