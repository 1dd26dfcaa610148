//! Applies the relocations of an executable.

use super::layout::ImageLayout;
use crate::assemble::FixupKind;
use crate::ir::{Fault, Result};
use crate::object::input::InputObject;

/// Each relocation that needs an entry in the global offset table gets its own.
fn needs_entry(kind: FixupKind) -> bool {
    use FixupKind::*;
    matches!(kind, Got | RelaxableGot | IndNtpOff | GotNtpOff | TlsGd | TlsLdm)
}

pub fn got_size(inputs: &[InputObject]) -> usize {
    let relocations = inputs.iter().flat_map(|input| &input.sections).flat_map(|section| &section.relocations);
    4 * relocations.filter(|relocation| needs_entry(relocation.kind)).count()
}

/// `addresses` has the address of each symbol of each input.
pub fn apply(inputs: &[InputObject], addresses: &[Vec<u32>], layout: &mut ImageLayout) -> Result<()> {
    let (got, thread_pointer) = (layout.at(layout.got), layout.thread_pointer());
    let mut free_entry = layout.got;
    for (file, input) in inputs.iter().enumerate() {
        for (index, section) in input.sections.iter().enumerate() {
            let Some((output, start)) = layout.spot(file, index) else { continue };
            for relocation in &section.relocations {
                let spot = (output, start + relocation.offset);
                let (here, entry) = (layout.at(spot), layout.at(free_entry));
                let target = addresses[file][relocation.symbol];
                let from_thread = target.wrapping_sub(thread_pointer);
                // The byte before a displacement says whether a base register holds the table's address.
                let has_base =
                    || section.bytes[..relocation.offset as usize].last().is_none_or(|modrm| modrm & 0xc7 != 5);
                // With one thread, `___tls_get_addr` gives the word that it is pointed at.
                let (value, in_entry) = match relocation.kind {
                    FixupKind::Native(0) => continue,
                    FixupKind::Absolute | FixupKind::Absolute16 | FixupKind::Absolute8 | FixupKind::DtpOff => {
                        (target, 0)
                    }
                    FixupKind::Relative | FixupKind::Relative16 | FixupKind::Relative8 | FixupKind::Plt => {
                        (target.wrapping_sub(here), 0)
                    }
                    FixupKind::GotDistance => (got.wrapping_sub(here), 0),
                    FixupKind::GotOff => (target.wrapping_sub(got), 0),
                    FixupKind::Got | FixupKind::RelaxableGot => (if has_base() { entry - got } else { entry }, target),
                    FixupKind::NtpOff => (from_thread, 0),
                    FixupKind::IndNtpOff => (entry, from_thread),
                    FixupKind::GotNtpOff => (entry - got, from_thread),
                    FixupKind::TlsGd => (entry - got, target),
                    FixupKind::TlsLdm => (entry - got, 0),
                    other => return Err(Fault::unlocated(format!("the relocation {other:?} needs a linker"))),
                };
                layout.add_at(spot, relocation.kind.size(), value);
                if needs_entry(relocation.kind) {
                    layout.add_at(free_entry, 4, in_entry);
                    free_entry.1 += 4;
                }
            }
        }
    }
    Ok(())
}
