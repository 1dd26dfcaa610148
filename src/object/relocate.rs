//! Settles what needs no linker, once every symbol has its place.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::builder::{Difference, ObjectBuilder, Relocation, SectionId, SymbolData, SymbolId, SymbolPlace};
use super::section::{SectionFlags, SymbolAttributes, SymbolBinding, SymbolKind};
use crate::assemble::{FixupKind, Symbol, names};
use crate::ir::{Fault, Result};

/// For some symbols, the namesake that takes their place.
type Merged = SecondaryMap<SymbolId, Option<SymbolId>>;

impl ObjectBuilder<'_> {
    pub fn resolve(&mut self) -> Result<()> {
        if let Some(large) = self.sections.values().find(|section| section.image.len() > u32::MAX.into()) {
            let name = String::from_utf8_lossy(&large.description.name);
            return Err(Fault::unlocated(format!("section '{name}' does not fit in a 32-bit address space")));
        }
        self.place_aliases()?;
        let merged = self.merge_namesakes()?;
        for difference in std::mem::take(&mut self.differences) {
            self.subtract(&difference, &merged)?;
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
                let SymbolData { place: SymbolPlace::In(section, start), size, attributes, .. } = self.symbols[target]
                else {
                    return true;
                };
                let alias = &mut self.symbols[alias];
                alias.place = SymbolPlace::In(section, start.wrapping_add_signed(offset));
                if alias.attributes.kind == SymbolKind::Function && (offset, alias.size) == (0, 0) {
                    alias.size = size;
                }
                if attributes.kind == SymbolKind::IFunc {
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

    /// `@foo` and `@"\01foo"` are one symbol to the linker. All uses go to its definition, or to its first declaration.
    fn merge_namesakes(&mut self) -> Result<Merged> {
        let module = self.module;
        let global = |data: &SymbolData| match data.symbol {
            Some(Symbol::Global(id)) if names::keeps_name(&module[id]) => Some(id),
            _ => None,
        };
        if !self.symbols.values().filter_map(global).any(|id| names::is_verbatim(&module[id].name)) {
            return Ok(Merged::new());
        }
        let is_defined = |id| self.symbols[id].place != SymbolPlace::Undefined;
        let (definitions, declarations): (Vec<_>, Vec<_>) = self.symbols.keys().partition(|&id| is_defined(id));
        let (mut by_name, mut merged) = (FxHashMap::default(), SecondaryMap::new());
        for id in definitions.into_iter().chain(declarations) {
            let Some(global) = global(&self.symbols[id]) else { continue };
            let first = *by_name.entry(names::name(module, Symbol::Global(global))).or_insert(id);
            if first != id && is_defined(id) {
                return Err(Fault::at(module[global].pos, "another definition has the same name in the object"));
            }
            merged[id] = Some(first).filter(|&first| first != id);
        }
        for (id, first) in merged.iter().filter_map(|(id, first)| Some((id, (*first)?))) {
            let used = std::mem::take(&mut self.symbols[id].used);
            let is_needed = self.symbols[id].attributes.binding == SymbolBinding::Global;
            let data = &mut self.symbols[first];
            data.used |= used;
            if is_needed && data.place == SymbolPlace::Undefined {
                data.attributes.binding = SymbolBinding::Global;
            }
        }
        for relocation in self.sections.values_mut().flat_map(|section| &mut section.relocations) {
            relocation.symbol = merged[relocation.symbol].unwrap_or(relocation.symbol);
        }
        Ok(merged)
    }

    fn subtract(&mut self, &Difference { section, offset, address }: &Difference, merged: &Merged) -> Result<()> {
        let symbols = [address.target, address.minus.expect("a difference subtracts something")];
        let [target, minus] = symbols.map(|symbol| self.symbol(symbol)).map(|id| merged[id].unwrap_or(id));
        let image = &mut self.sections[section].image;
        match (self.symbols[target].place, self.symbols[minus].place) {
            (SymbolPlace::In(first, to), SymbolPlace::In(second, from)) if first == second => {
                let size = usize::from(address.size);
                if (image.add(offset, size.min(4), to.wrapping_sub(from)) as i32) < 0 {
                    (4..size).for_each(|byte| _ = image.add(offset + byte as u32, 1, u32::MAX));
                }
            }
            (_, SymbolPlace::In(second, from)) if second == section && address.size == 4 => {
                image.add(offset, 4, offset.wrapping_sub(from));
                let kind = if address.kind == FixupKind::Plt { FixupKind::Plt } else { FixupKind::Relative };
                self.sections[section].relocations.push(Relocation { offset, kind, symbol: target });
            }
            _ => return Err(Fault::at(address.pos, "no relocation can subtract addresses in different sections")),
        }
        Ok(())
    }

    /// Applies a relocation or restates it, and tells whether the linker still needs it.
    #[inline]
    fn simplify(&mut self, section: SectionId, relocation: &mut Relocation) -> bool {
        let SymbolData { place, attributes, .. } = self.symbols[relocation.symbol];
        let size = relocation.kind.size();
        // What a name from outside, an ifunc or a thread-local one means is not settled by its place.
        if let SymbolPlace::In(home, offset) = place
            && attributes.binding == SymbolBinding::Local
            && !matches!(attributes.kind, SymbolKind::IFunc | SymbolKind::ThreadLocal)
        {
            if relocation.kind == FixupKind::Plt {
                relocation.kind = FixupKind::Relative;
            }
            let is_merged = self.sections[home].description.has(SectionFlags::MERGEABLE)
                && relocation.kind != FixupKind::SectionOffset;
            let image = &mut self.sections[section].image;
            match relocation.kind {
                FixupKind::Relative if home == section => {
                    image.add(relocation.offset, size, offset.wrapping_sub(relocation.offset));
                    return false;
                }
                // From a section's start, the addend picks the item; from a symbol, it may leave it.
                _ if is_merged && image.add(relocation.offset, size, 0) != 0 => {}
                FixupKind::Absolute
                | FixupKind::Relative
                | FixupKind::GotOff
                | FixupKind::SectionOffset
                | FixupKind::ImageOffset => {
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
            let attributes = SymbolAttributes { kind: SymbolKind::Section, ..SymbolAttributes::default() };
            self.symbols.push(SymbolData { place: SymbolPlace::In(section, 0), ..SymbolData::new(None, attributes) })
        })
    }
}
