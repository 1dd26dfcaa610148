//! Settles what needs no linker, once every symbol has its place.

use object::elf::{self, RelocationType};

use super::builder::{Builder, Difference, Place, Relocation, SectionId, SymbolData, SymbolId};
use super::sink::Attributes;
use crate::assemble::Symbol;
use crate::ir::{Fault, Result};

/// The bytes that a relocation changes.
pub fn field_size(kind: RelocationType) -> usize {
    match kind {
        elf::R_386_8 | elf::R_386_PC8 => 1,
        elf::R_386_16 | elf::R_386_PC16 => 2,
        _ => 4,
    }
}

impl Builder<'_> {
    pub fn resolve(&mut self) -> Result<()> {
        if let Some(large) = self.sections.values().find(|section| section.image.len() > u32::MAX.into()) {
            let name = String::from_utf8_lossy(&large.description.name);
            return Err(Fault::unlocated(format!("section '{name}' does not fit in a 32-bit address space")));
        }
        self.place_aliases()?;
        for difference in std::mem::take(&mut self.differences) {
            self.subtract(&difference)?;
        }
        for section in self.sections.keys() {
            let mut relocations = std::mem::take(&mut self.sections[section].relocations);
            relocations.retain_mut(|relocation| self.simplify(section, relocation));
            self.sections[section].relocations = relocations;
        }
        Ok(())
    }

    fn place_aliases(&mut self) -> Result<()> {
        // An ifunc's resolver may be an alias, and an alias may name an ifunc; only that goes deeper.
        let mut waiting = std::mem::take(&mut self.aliases);
        for _ in 0..3 {
            waiting.retain(|&(alias, target, offset)| {
                let (alias, target) = (self.symbol(alias), self.symbol(target));
                let SymbolData { place: Place::In(section, start), size, attributes, .. } = self.symbols[target] else {
                    return true;
                };
                let alias = &mut self.symbols[alias];
                alias.place = Place::In(section, start.wrapping_add_signed(offset));
                if alias.attributes.kind == elf::STT_FUNC && (offset, alias.size) == (0, 0) {
                    alias.size = size;
                }
                if attributes.kind == elf::STT_GNU_IFUNC {
                    alias.attributes.kind = attributes.kind;
                }
                false
            });
        }
        match waiting.first() {
            Some(&(Symbol::Global(alias), ..)) => {
                Err(Fault::at(self.module[alias].pos, "its target has no place in this module"))
            }
            _ => Ok(()),
        }
    }

    fn subtract(&mut self, &Difference { section, offset, address }: &Difference) -> Result<()> {
        let target = self.symbol(address.target);
        let minus = self.symbol(address.minus.expect("a difference subtracts something"));
        let image = &mut self.sections[section].image;
        match (self.symbols[target].place, self.symbols[minus].place) {
            (Place::In(first, to), Place::In(second, from)) if first == second => {
                let size = usize::from(address.size);
                if (image.add(offset, size.min(4), to.wrapping_sub(from)) as i32) < 0 {
                    (4..size).for_each(|byte| _ = image.add(offset + byte as u32, 1, u32::MAX));
                }
            }
            (_, Place::In(second, from)) if second == section && address.size == 4 => {
                image.add(offset, 4, offset.wrapping_sub(from));
                self.sections[section].relocations.push(Relocation { offset, kind: elf::R_386_PC32, symbol: target });
            }
            _ => return Err(Fault::at(address.pos, "no relocation can subtract addresses in different sections")),
        }
        Ok(())
    }

    /// Applies a relocation or restates it, and tells whether the linker still needs it.
    #[inline]
    fn simplify(&mut self, section: SectionId, relocation: &mut Relocation) -> bool {
        let SymbolData { place, attributes, .. } = self.symbols[relocation.symbol];
        let size = field_size(relocation.kind);
        // What a name from outside, an ifunc or a thread-local one means is not settled by its place.
        if let Place::In(home, offset) = place
            && attributes.binding == elf::STB_LOCAL
            && !matches!(attributes.kind, elf::STT_GNU_IFUNC | elf::STT_TLS)
        {
            if relocation.kind == elf::R_386_PLT32 {
                relocation.kind = elf::R_386_PC32;
            }
            let is_merged = self.sections[home].description.has(elf::SHF_MERGE);
            let image = &mut self.sections[section].image;
            match relocation.kind {
                elf::R_386_PC32 if home == section => {
                    image.add(relocation.offset, size, offset.wrapping_sub(relocation.offset));
                    return false;
                }
                // From a section's start, the addend picks the item; from a symbol, it may leave it.
                _ if is_merged && image.add(relocation.offset, size, 0) != 0 => {}
                elf::R_386_32 | elf::R_386_PC32 | elf::R_386_GOTOFF => {
                    image.add(relocation.offset, size, offset);
                    relocation.symbol = self.section_symbol(home);
                }
                _ => {}
            }
        }
        self.symbols[relocation.symbol].used = true;
        true
    }

    fn section_symbol(&mut self, section: SectionId) -> SymbolId {
        *self.sections[section].symbol.get_or_insert_with(|| {
            let attributes = Attributes { kind: elf::STT_SECTION, ..Attributes::default() };
            self.symbols.push(SymbolData { place: Place::In(section, 0), ..SymbolData::new(None, attributes) })
        })
    }
}
