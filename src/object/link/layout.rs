//! Gives every section of an executable its address.
//!
//! Code, constants and variables each get a segment, and a byte's address is [`BASE`] plus its offset
//! in the file. The headers share the code's segment. Thread-local variables are laid out as the one
//! thread's block, which is also the image from which a program's own start-up code may make others.

use object::elf::{self, SectionType};
use object::write::elf::{ProgramHeader, SectionHeader};
use rustc_hash::FxHashMap;

use super::{library, relocations};
use crate::ir::{Fault, Result, sort_by_rank};
use crate::object::Image;
use crate::object::elf::sections::is_in_family;
use crate::object::elf::write::{ElfFile, encoder};
use crate::object::input::{InputObject, InputSymbol, SymbolHome};
use crate::object::section::{Section, SectionFlags, SectionKind};

const BASE: u32 = 0x0804_8000;
const PAGE: u32 = 4096;
/// The room for the file header and the program headers.
pub const HEADERS: u32 = 256;
/// What follows the thread pointer: a pointer to itself, and further on the stack protector's canary.
const THREAD_HEADER: u32 = 32;

/// In the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SectionClass {
    Code,
    Constants,
    ThreadData,
    Data,
    Zeros,
    Unloaded,
}

const SEGMENTS: [(SectionClass, SectionClass, elf::ProgramFlags); 3] = [
    (SectionClass::Code, SectionClass::Code, elf::ProgramFlags(elf::PF_R.0 | elf::PF_X.0)),
    (SectionClass::Constants, SectionClass::Constants, elf::PF_R),
    (SectionClass::ThreadData, SectionClass::Zeros, elf::ProgramFlags(elf::PF_R.0 | elf::PF_W.0)),
];

/// The class and the name of the output section that takes an input section.
fn destination<'a>(section: &'a Section) -> (SectionClass, &'a [u8]) {
    const FAMILIES: [&str; 7] =
        [".text", ".rodata", ".gcc_except_table", ".data", ".bss", ".init_array", ".fini_array"];
    let family = FAMILIES.into_iter().find(|family| is_in_family(&section.name, family));
    let class = match () {
        _ if !section.has(SectionFlags::LOADED) => SectionClass::Unloaded,
        _ if section.has(SectionFlags::THREAD_LOCAL) => return (SectionClass::ThreadData, b".thread"),
        _ if section.has(SectionFlags::EXECUTABLE) => SectionClass::Code,
        _ if section.kind == SectionKind::Zeros => SectionClass::Zeros,
        _ if section.has(SectionFlags::WRITABLE) => SectionClass::Data,
        _ => SectionClass::Constants,
    };
    (class, family.map_or(&section.name, str::as_bytes))
}

/// Constructors with a priority come first, in its order.
fn priority(section: &Section) -> u32 {
    let digits = section.name.strip_prefix(b".init_array.").or(section.name.strip_prefix(b".fini_array."));
    digits.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).unwrap_or(u32::MAX)
}

pub struct OutputSection<'a> {
    class: SectionClass,
    name: &'a [u8],
    align: u32,
    pub address: u32,
    pub image: Image,
}

/// An output section's index, and an offset in it.
pub type Spot = (usize, u32);

#[derive(Default)]
pub struct ImageLayout<'a> {
    pub outputs: Vec<OutputSection<'a>>,
    by_name: FxHashMap<(u8, &'a [u8]), usize>,
    /// The indices of the outputs, by address.
    order: Vec<usize>,
    /// By file and section.
    sections: FxHashMap<(usize, usize), Spot>,
    /// By file and symbol.
    commons: FxHashMap<(usize, usize), Spot>,
    stubs: Vec<(&'static str, u32)>,
    thread_pointer: Spot,
    pub got: Spot,
}

impl<'a> ImageLayout<'a> {
    pub fn new(inputs: &'a [InputObject<'a>]) -> Result<Self> {
        let (code, stubs) = library::stubs(0);
        let mut this = Self { stubs, ..Self::default() };
        this.add((SectionClass::Code, b".text"), 16, &vec![0; code.len()], code.len() as u32);

        let mut sections = Vec::new();
        for (file, input) in inputs.iter().enumerate() {
            let kept = input
                .sections
                .iter()
                .enumerate()
                .filter(|(_, section)| section.has_contents && !section.description.has(SectionFlags::EXCLUDED));
            sections.extend(kept.map(|(index, section)| ((file, index), section)));
            for (index, symbol) in
                input.symbols.iter().enumerate().filter(|(_, symbol)| symbol.home == SymbolHome::Common)
            {
                let spot = this.add((SectionClass::Zeros, b".bss"), symbol.value, &[], symbol.size);
                this.commons.insert((file, index), spot);
            }
        }
        sort_by_rank(&mut sections, |(_, section)| priority(&section.description));
        for (key, section) in sections {
            let spot = this.add(destination(&section.description), section.align, &section.bytes, section.size);
            this.sections.insert(key, spot);
        }

        let header = [0; THREAD_HEADER as usize];
        let block = this.outputs.iter().find(|output| output.class == SectionClass::ThreadData);
        let align = block.map_or(1, |block| block.align).max(16);
        this.thread_pointer = this.add((SectionClass::ThreadData, b".thread"), align, &header, THREAD_HEADER);
        let got = vec![0; relocations::got_size(inputs)];
        this.got = this.add((SectionClass::Data, b".got"), 4, &got, got.len() as u32);
        this.assign_addresses()?;
        this.add_at(this.thread_pointer, 4, this.thread_pointer());
        Ok(this)
    }

    fn add(&mut self, (class, name): (SectionClass, &'a [u8]), align: u32, bytes: &[u8], size: u32) -> Spot {
        let index = *self.by_name.entry((class as u8, name)).or_insert_with(|| {
            self.outputs.push(OutputSection { class, name, align: 1, address: 0, image: Image::default() });
            self.outputs.len() - 1
        });
        let output = &mut self.outputs[index];
        output.align = output.align.max(align);
        output.image.align(align);
        let offset = output.image.len() as u32;
        output.image.push(bytes);
        output.image.push_zeros(u64::from(size) - bytes.len() as u64);
        (index, offset)
    }

    fn assign_addresses(&mut self) -> Result<()> {
        self.order = (0..self.outputs.len()).collect();
        sort_by_rank(&mut self.order, |&index| self.outputs[index].class as u8);
        let (mut end, mut segment) = (u64::from(BASE + HEADERS), Some(0));
        for &index in &self.order {
            let output = &mut self.outputs[index];
            let own = SEGMENTS.iter().position(|&(first, last, _)| (first..=last).contains(&output.class));
            if own.is_none() {
                break;
            }
            let align = if std::mem::replace(&mut segment, own) == own { output.align } else { output.align.max(PAGE) };
            let start = end.next_multiple_of(align.into());
            (output.address, end) = (start as u32, start + output.image.len());
        }
        if end > u32::MAX.into() {
            return Err(Fault::unlocated("the program does not fit in a 32-bit address space"));
        }
        Ok(())
    }

    pub fn at(&self, (output, offset): Spot) -> u32 {
        self.outputs[output].address + offset
    }

    pub fn add_at(&mut self, (output, offset): Spot, size: usize, amount: u32) {
        self.outputs[output].image.add(offset, size, amount);
    }

    pub fn thread_pointer(&self) -> u32 {
        self.at(self.thread_pointer)
    }

    pub fn spot(&self, file: usize, section: usize) -> Option<Spot> {
        self.sections.get(&(file, section)).copied()
    }

    /// Where a file's own definition of a symbol is.
    pub fn address(&self, file: usize, index: usize, symbol: &InputSymbol) -> u32 {
        match symbol.home {
            SymbolHome::Section(section) => {
                self.spot(file, section).map_or(0, |spot| self.at(spot).wrapping_add(symbol.value))
            }
            SymbolHome::Common => self.at(self.commons[&(file, index)]),
            SymbolHome::Absolute | SymbolHome::Undefined => symbol.value,
        }
    }

    /// A symbol that no input defines, and that a linker does.
    pub fn provided(&self, name: &[u8]) -> Option<u32> {
        let bounds = |name: &[u8]| {
            let namesakes = (0..=SectionClass::Unloaded as u8).filter_map(|class| self.by_name.get(&(class, name)));
            let output = &self.outputs[*namesakes.min()?];
            Some([output.address, output.address + output.image.len() as u32])
        };
        let array = |name: &[u8]| bounds(name).unwrap_or_default();
        match name {
            b"__ehdr_start" | b"__executable_start" => Some(BASE),
            b"_GLOBAL_OFFSET_TABLE_" => Some(self.at(self.got)),
            b"__icefold_thread" | b"__dso_handle" => Some(self.thread_pointer()),
            b"__preinit_array_start" => Some(array(b".preinit_array")[0]),
            b"__preinit_array_end" => Some(array(b".preinit_array")[1]),
            b"__init_array_start" => Some(array(b".init_array")[0]),
            b"__init_array_end" => Some(array(b".init_array")[1]),
            b"__fini_array_start" => Some(array(b".fini_array")[0]),
            b"__fini_array_end" => Some(array(b".fini_array")[1]),
            _ => {
                let stub = self.stubs.iter().find(|stub| stub.0.as_bytes() == name).map(|stub| self.at((0, stub.1)));
                stub.or_else(|| Some(bounds(name.strip_prefix(b"__start_")?)?[0]))
                    .or_else(|| Some(bounds(name.strip_prefix(b"__stop_")?)?[1]))
            }
        }
    }

    pub fn write_stubs(&mut self, start: u32) {
        for (offset, byte) in (0..).zip(library::stubs(start).0) {
            self.add_at((0, offset), 1, byte.into());
        }
    }

    /// The number in the executable of the section that took an input section.
    pub fn section_number(&self, file: usize, section: usize) -> Option<u32> {
        let output = self.spot(file, section)?.0;
        let key = |index: usize| (self.outputs[index].class, index);
        Some(1 + self.order.partition_point(|&other| key(other) < key(output)) as u32)
    }

    /// Adds the sections to the file, and gives the program headers.
    pub fn write(mut self, file: &mut ElfFile) -> Vec<u8> {
        let mut headers = Vec::new();
        let mut segment = |p_type, p_flags, start: u64, stored_end: u64, end: u64, align: u32| {
            let header = ProgramHeader {
                p_type,
                p_flags,
                p_offset: start.saturating_sub(BASE.into()),
                p_vaddr: start,
                p_paddr: start,
                p_filesz: stored_end - start,
                p_memsz: end - start,
                p_align: align.into(),
            };
            encoder().program_header(&mut headers, &header);
        };
        let (thread, thread_pointer) = (&self.outputs[self.thread_pointer.0], self.thread_pointer().into());
        if self.thread_pointer.1 > 0 {
            segment(elf::PT_TLS, elf::PF_R, thread.address.into(), thread_pointer, thread_pointer, thread.align);
        }
        sort_by_rank(&mut self.outputs, |output| output.class as u8);
        for (first, last, flags) in SEGMENTS {
            let members = || self.outputs.iter().filter(|output| (first..=last).contains(&output.class));
            let end = |output: &OutputSection| u64::from(output.address) + output.image.len();
            let (Some(start), Some(last)) = (members().next(), members().next_back()) else { continue };
            let stored = members().rfind(|output| output.class != SectionClass::Zeros).unwrap_or(start);
            let address = if first == SectionClass::Code { BASE } else { start.address };
            segment(elf::PT_LOAD, flags, address.into(), end(stored), end(last), PAGE);
        }
        segment(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0, 0, 0, PAGE);

        for output in self.outputs {
            let (sh_type, sh_flags) = output.class.section_kind();
            let (sh_addr, sh_addralign) = (output.address.into(), output.align.into());
            if !matches!(output.class, SectionClass::Zeros | SectionClass::Unloaded) {
                file.pad_to((output.address - BASE).into());
            }
            let header = SectionHeader { sh_type, sh_flags, sh_addr, sh_addralign, ..SectionHeader::default() };
            file.section(output.name, header, 1, output.image);
        }
        headers
    }
}

impl SectionClass {
    fn section_kind(self) -> (SectionType, elf::SectionFlags) {
        match self {
            Self::Code => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
            Self::Constants => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
            Self::ThreadData | Self::Data => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE),
            Self::Zeros => (elf::SHT_NOBITS, elf::SHF_ALLOC | elf::SHF_WRITE),
            Self::Unloaded => (elf::SHT_PROGBITS, elf::SectionFlags::default()),
        }
    }
}
