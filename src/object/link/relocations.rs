//! Applies the relocations of an executable.

use object::elf::{self, RelocationType};

use super::layout::Layout;
use crate::ir::{Fault, Result};
use crate::object::input::Input;
use crate::object::relocate::field_size;

/// Each relocation that needs an entry in the global offset table gets its own.
fn needs_entry(kind: RelocationType) -> bool {
    use elf::*;
    matches!(kind, R_386_GOT32 | R_386_GOT32X | R_386_TLS_IE | R_386_TLS_GOTIE | R_386_TLS_GD | R_386_TLS_LDM)
}

pub fn got_size(inputs: &[Input]) -> usize {
    let relocations = inputs.iter().flat_map(|input| &input.sections).flat_map(|section| &section.relocations);
    4 * relocations.filter(|relocation| needs_entry(relocation.kind)).count()
}

/// `addresses` has the address of each symbol of each input.
pub fn apply(inputs: &[Input], addresses: &[Vec<u32>], layout: &mut Layout) -> Result<()> {
    let (got, thread_pointer) = (layout.at(layout.got), layout.thread_pointer());
    let mut free_entry = layout.got;
    for (file, input) in inputs.iter().enumerate() {
        for (index, section) in input.sections.iter().enumerate() {
            for relocation in &section.relocations {
                let (output, start) = layout.spot(file, index);
                let spot = (output, start + relocation.offset);
                let (here, entry) = (layout.at(spot), layout.at(free_entry));
                let target = addresses[file][relocation.symbol];
                let from_thread = target.wrapping_sub(thread_pointer);
                // The byte before a displacement says whether a base register holds the table's address.
                let has_base =
                    || section.bytes[..relocation.offset as usize].last().is_none_or(|modrm| modrm & 0xc7 != 5);
                // With one thread, `___tls_get_addr` gives the word that it is pointed at.
                let (value, in_entry) = match relocation.kind {
                    elf::R_386_NONE => continue,
                    elf::R_386_32 | elf::R_386_16 | elf::R_386_8 | elf::R_386_TLS_LDO_32 => (target, 0),
                    elf::R_386_PC32 | elf::R_386_PC16 | elf::R_386_PC8 => (target.wrapping_sub(here), 0),
                    elf::R_386_PLT32 => (target.wrapping_sub(here), 0),
                    elf::R_386_GOTPC => (got.wrapping_sub(here), 0),
                    elf::R_386_GOTOFF => (target.wrapping_sub(got), 0),
                    elf::R_386_GOT32 | elf::R_386_GOT32X => (if has_base() { entry - got } else { entry }, target),
                    elf::R_386_TLS_LE => (from_thread, 0),
                    elf::R_386_TLS_IE => (entry, from_thread),
                    elf::R_386_TLS_GOTIE => (entry - got, from_thread),
                    elf::R_386_TLS_GD => (entry - got, target),
                    elf::R_386_TLS_LDM => (entry - got, 0),
                    other => return Err(Fault::unlocated(format!("relocation type {} needs a linker", other.0))),
                };
                layout.add_at(spot, field_size(relocation.kind), value);
                if needs_entry(relocation.kind) {
                    layout.add_at(free_entry, 4, in_entry);
                    free_entry.1 += 4;
                }
            }
        }
    }
    Ok(())
}
