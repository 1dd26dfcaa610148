//! Lays out a relocatable ELF file. The `object` crate encodes each header, symbol and relocation.
//!
//! Sections are numbered: null, groups, the builder's, their relocations, then symbols and names.

use cranelift_entity::{EntityRef, SecondaryMap};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{BINDINGS, SYMBOL_TYPES, relocation_type, section_flags, section_type};
use crate::assemble::{Symbol, names};
use crate::ir::{ComdatKind, Fault, Linkage, Result, Visibility};
use crate::object::Image;
use crate::object::builder::{ObjectBuilder, SectionId, SymbolData, SymbolId, SymbolPlace};
use crate::object::section::{Group, SectionFlags, SymbolBinding, SymbolKind};

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, false, elf::EM_386)
}

/// Appends to a string table, and gives the offset.
fn add_name(table: &mut Vec<u8>, name: &[u8]) -> u32 {
    let offset = table.len() as u32;
    table.extend(names::before_null(name));
    table.push(0);
    offset
}

/// The parts of an ELF file that objects and executables have alike.
pub struct ElfFile {
    /// All that follows the headers at the start.
    body: Image,
    body_offset: u64,
    headers: Vec<SectionHeader>,
    /// Of sections and symbols alike.
    names: Vec<u8>,
    symbols: Vec<u8>,
    /// The section of each symbol, in full.
    symbol_sections: Vec<u32>,
    local_symbols: u32,
}

impl ElfFile {
    pub fn new(body_offset: u64) -> Self {
        let mut symbols = Vec::new();
        encoder().null_symbol(&mut symbols);
        let (body, headers) = (Image::default(), Vec::new());
        Self { body, body_offset, headers, names: vec![0], symbols, symbol_sections: vec![0], local_symbols: 1 }
    }

    pub fn pad_to(&mut self, offset: u64) {
        self.body.push_zeros(offset - self.body_offset - self.body.len());
    }

    /// Adds a section, at a multiple of `file_align` in the file.
    pub fn section(&mut self, name: &[u8], header: SectionHeader, file_align: u64, contents: Image) {
        let sh_offset = (self.body_offset + self.body.len()).next_multiple_of(file_align);
        let sh_name = add_name(&mut self.names, name);
        self.headers.push(SectionHeader { sh_name, sh_offset, sh_size: contents.len(), ..header });
        if header.sh_type != elf::SHT_NOBITS {
            self.pad_to(sh_offset);
            self.body.append(contents);
        }
    }

    /// Adds a symbol, and gives its number. Local ones must come first.
    pub fn symbol(&mut self, name: &[u8], symbol: Sym) -> u32 {
        let st_name = if name.is_empty() { 0 } else { add_name(&mut self.names, name) };
        self.local_symbols += u32::from(symbol.st_info.st_bind() == elf::STB_LOCAL);
        let large_index = encoder().symbol(&mut self.symbols, &Sym { st_name, ..symbol });
        self.symbol_sections.push(large_index.unwrap_or(0));
        self.symbol_sections.len() as u32 - 1
    }

    /// Adds the symbol table as the next section. `segments` are the encoded program headers.
    pub fn finish(mut self, header: &FileHeader, segments: &[u8]) -> Result<Image> {
        let encoder = encoder();
        let symtab = self.headers.len() as u32 + 1;
        let needs_full_indices = self.symbol_sections.iter().any(|&section| section != 0);
        let strtab = symtab + 1 + u32::from(needs_full_indices);
        let symbols = std::mem::take(&mut self.symbols);
        self.section(b".symtab", encoder.symtab_section_header(strtab, self.local_symbols), 4, symbols.into());
        if needs_full_indices {
            let indices = words(&self.symbol_sections);
            self.section(b".symtab_shndx", encoder.symtab_shndx_section_header(symtab), 4, indices);
        }
        self.section(b".strtab", encoder.strtab_section_header(), 1, Image::default());
        self.headers[strtab as usize - 1].sh_size = self.names.len() as u64;
        self.body.append(self.names.into());
        self.body.align(4);

        let layout = FileHeaderLayout {
            e_phoff: if segments.is_empty() { 0 } else { encoder.file_header_size() },
            segment_num: (segments.len() as u64 / encoder.program_header_size()) as u32,
            e_shoff: self.body_offset + self.body.len(),
            section_num: strtab + 1,
            shstrtab_index: strtab,
        };
        let mut table = Vec::new();
        encoder.null_section_header(&mut table, &layout);
        self.headers.iter().for_each(|header| encoder.section_header(&mut table, header));
        self.body.append(table.into());

        let mut start = Vec::new();
        encoder.file_header(&mut start, header, &layout).expect("there are few segments");
        start.extend(segments);
        start.resize(self.body_offset as usize, 0);
        let mut image = Image::from(start);
        image.append(self.body);
        if image.len() > u32::MAX.into() {
            return Err(Fault::unlocated("the output does not fit in a 32-bit ELF file"));
        }
        Ok(image)
    }
}

fn words(words: &[u32]) -> Image {
    words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>().into()
}

/// A symbol with no name and no place yet.
pub fn blank_symbol(binding: SymbolBinding, kind: SymbolKind) -> Sym {
    let (st_info, st_other) =
        (BINDINGS[binding as usize].1 | SYMBOL_TYPES[kind as usize].1, elf::SymbolOther::default());
    Sym { section: None, st_name: 0, st_info, st_other, st_shndx: elf::SHN_UNDEF, st_value: 0, st_size: 0 }
}

struct GroupMembers<'a> {
    group: Group<'a>,
    sections: Vec<SectionId>,
    /// The symbol that has the group's name, if the table has one anyway.
    signature: Option<SymbolId>,
}

fn collect_groups<'a>(builder: &mut ObjectBuilder<'a>) -> Vec<GroupMembers<'a>> {
    let mut groups = Vec::new();
    let mut indices = FxHashMap::with_capacity_and_hasher(builder.module.comdats.len(), FxBuildHasher);
    for (id, section) in &builder.sections {
        let Some(group) = &section.description.group else { continue };
        let index = *indices.entry(&group.name[..]).or_insert_with(|| {
            groups.push(GroupMembers { group: group.clone(), sections: Vec::new(), signature: None });
            groups.len() - 1
        });
        groups[index].sections.push(id);
    }
    for members in &mut groups {
        let namesake = builder.module.by_name.get(&members.group.name[..]).copied();
        let namesake =
            namesake.filter(|&id| builder.module[id].linkage != Linkage::Private && builder.module[id].is_defined());
        // The optimiser may have dropped one that is no member.
        members.signature = namesake.map(|id| builder.symbol(Symbol::Global(id))).filter(|&id| builder.is_listed(id));
    }
    groups
}

struct ElfWriter<'a> {
    builder: ObjectBuilder<'a>,
    groups: Vec<GroupMembers<'a>>,
    file: ElfFile,
    symbol_numbers: SecondaryMap<SymbolId, u32>,
    /// Whether it uses an extension that a linker honours only in files marked as GNU's.
    is_gnu: bool,
}

pub fn write(mut builder: ObjectBuilder) -> Result<Image> {
    let groups = collect_groups(&mut builder);
    let mut file = ElfFile::new(encoder().file_header_size());
    file.names.reserve(builder.module.globals.values().map(|global| global.name.len() + 1).sum());
    let symbol_numbers = SecondaryMap::with_capacity(builder.symbols.len());
    let mut writer = ElfWriter { builder, groups, file, symbol_numbers, is_gnu: false };
    let signatures = writer.symbols();
    writer.sections(&signatures);
    let os_abi = if writer.is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
    let header = FileHeader { os_abi, e_type: elf::ET_REL, e_machine: elf::EM_386, ..FileHeader::default() };
    writer.file.finish(&header, &[])
}

impl ElfWriter<'_> {
    fn section_number(&self, section: SectionId) -> u32 {
        (1 + self.groups.len() + section.index()) as u32
    }

    /// Writes all symbols, and gives the number of each group's signature.
    fn symbols(&mut self) -> Vec<u32> {
        let source = Sym { st_shndx: elf::SHN_ABS, ..blank_symbol(SymbolBinding::Local, SymbolKind::File) };
        self.file.symbol(&self.builder.module.source_filename, source);
        let mut signatures = vec![0; self.groups.len()];
        for (index, members) in self.groups.iter().enumerate().filter(|(_, members)| members.signature.is_none()) {
            let in_group =
                Sym { section: Some(1 + index as u32), ..blank_symbol(SymbolBinding::Local, SymbolKind::Unknown) };
            signatures[index] = self.file.symbol(&members.group.name, in_group);
        }
        for local in [true, false] {
            for id in self.builder.symbols.keys() {
                let data = &self.builder.symbols[id];
                if (data.attributes.binding == SymbolBinding::Local) == local && self.builder.is_listed(id) {
                    self.symbol_numbers[id] = self.symbol(id);
                }
            }
        }
        for (members, signature) in self.groups.iter().zip(&mut signatures) {
            *signature = members.signature.map_or(*signature, |id| self.symbol_numbers[id]);
        }
        signatures
    }

    fn symbol(&mut self, id: SymbolId) -> u32 {
        let SymbolData { symbol, place, size, attributes, .. } = self.builder.symbols[id];
        let (section, st_shndx, value) = match place {
            SymbolPlace::Undefined => (None, elf::SHN_UNDEF, 0),
            SymbolPlace::In(section, offset) => (Some(self.section_number(section)), elf::SHN_UNDEF, offset),
            SymbolPlace::Absolute(value) => (None, elf::SHN_ABS, value),
            SymbolPlace::Common(align) => (None, elf::SHN_COMMON, align),
        };
        let st_other = elf::SymbolOther::default().with_visibility(match attributes.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        });
        self.is_gnu |= attributes.kind == SymbolKind::IFunc || attributes.binding == SymbolBinding::Unique;
        let name = symbol.map(|symbol| names::name(self.builder.module, symbol)).unwrap_or_default();
        let blank = blank_symbol(attributes.binding, attributes.kind);
        self.file
            .symbol(&name, Sym { section, st_shndx, st_other, st_value: value.into(), st_size: size.into(), ..blank })
    }

    fn sections(&mut self, signatures: &[u32]) {
        let encoder = encoder();
        let mut next = self.section_number(self.builder.sections.next_key());
        let mut relocation_numbers = SecondaryMap::new();
        for (id, _) in self.builder.sections.iter().filter(|(_, section)| !section.relocations.is_empty()) {
            relocation_numbers[id] = Some(next);
            next += 1;
        }
        let symtab = next;

        for (members, &signature) in self.groups.iter().zip(signatures) {
            let mut contents =
                vec![if members.group.kind == ComdatKind::NoDeduplicate { 0 } else { elf::GRP_COMDAT.0 }];
            for &id in &members.sections {
                contents.push(self.section_number(id));
                contents.extend(relocation_numbers[id]);
            }
            let header = SectionHeader { sh_link: symtab, sh_info: signature, ..encoder.comdat_section_header() };
            self.file.section(b".group", header, 4, words(&contents));
        }

        let grouped =
            |group: &Option<Group>| if group.is_some() { elf::SHF_GROUP } else { elf::SectionFlags::default() };
        for id in self.builder.sections.keys() {
            let linked = self.builder.associated_section(id).map(|other| self.section_number(other));
            let section = &mut self.builder.sections[id];
            let description = &section.description;
            self.is_gnu |= description.has(SectionFlags::RETAINED);
            let header = SectionHeader {
                sh_type: section_type(description.kind),
                sh_flags: section_flags(description.flags)
                    | grouped(&description.group)
                    | linked.map_or_else(Default::default, |_| elf::SHF_LINK_ORDER),
                sh_link: linked.unwrap_or(0),
                sh_addralign: section.align.into(),
                sh_entsize: description.entry_size.into(),
                ..SectionHeader::default()
            };
            self.file.section(
                &description.name,
                header,
                section.align.min(16).into(),
                std::mem::take(&mut section.image),
            );
        }

        for (id, section) in self.builder.sections.iter().filter(|(_, section)| !section.relocations.is_empty()) {
            let mut contents = Vec::with_capacity(section.relocations.len() * encoder.rel_size(false) as usize);
            for relocation in &section.relocations {
                let r_sym = self.symbol_numbers[relocation.symbol];
                let entry = Rel {
                    r_offset: relocation.offset.into(),
                    r_sym,
                    r_type: relocation_type(relocation.kind),
                    r_addend: 0,
                };
                encoder.relocation(&mut contents, false, &entry);
            }
            let mut header = encoder.relocation_section_header(false);
            header.sh_flags |= grouped(&section.description.group);
            (header.sh_link, header.sh_info) = (symtab, self.section_number(id));
            self.file.section(&[b".rel", &section.description.name[..]].concat(), header, 4, contents.into());
        }
    }
}
