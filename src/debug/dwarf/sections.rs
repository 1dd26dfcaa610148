//! Takes what gimli writes, as bytes and the references in them.

use cranelift_entity::EntityRef;
use gimli::write::{Address, Result, Sections, Writer};
use gimli::{DwUt, LittleEndian, SectionId};

use crate::ir::GlobalId;

/// Where the header of a split or skeleton unit has the number that ties the two together.
pub const UNIT_ID: std::ops::Range<usize> = 12..20;

/// What a word of a debug section refers to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DebugTarget {
    Global(GlobalId),
    /// The offset of a thread-local variable in its module's block.
    ThreadLocal(GlobalId),
    /// This module's code for a function.
    Code(GlobalId),
    /// A label in a function's text.
    Mark(GlobalId, u32),
    /// An offset in the debug section of this number.
    Section(u32),
}

impl DebugTarget {
    /// gimli knows a symbol by one number, so the kind goes in its low bits, and a mark in the addend.
    pub(super) fn plus(self, addend: i32) -> Address {
        let (kind, global, addend) = match self {
            Self::Global(global) => (0, global, addend.into()),
            Self::ThreadLocal(global) => (1, global, addend.into()),
            Self::Code(global) => (2, global, addend.into()),
            Self::Mark(global, mark) => (3, global, mark.into()),
            Self::Section(_) => unreachable!("gimli refers to sections by itself"),
        };
        Address::Symbol { symbol: global.index() << 2 | kind, addend }
    }

    fn from_symbol(symbol: usize, addend: i64) -> (Self, i32) {
        let global = GlobalId::new(symbol >> 2);
        match symbol & 3 {
            0 => (Self::Global(global), addend as i32),
            1 => (Self::ThreadLocal(global), addend as i32),
            2 => (Self::Code(global), addend as i32),
            _ => (Self::Mark(global, addend as u32), 0),
        }
    }
}

pub struct DebugSection {
    pub id: SectionId,
    /// It belongs in the `.dwo` file.
    pub is_split: bool,
    pub bytes: Vec<u8>,
    /// In order. Each is a word, which holds the addend.
    pub references: Vec<(u32, DebugTarget)>,
}

#[derive(Clone, Default)]
pub struct SectionWriter {
    pub bytes: Vec<u8>,
    references: Vec<(u32, DebugTarget)>,
    /// The kind of its one unit, if that is half of a split one.
    half: Option<DwUt>,
}

impl SectionWriter {
    pub fn for_unit(kind: DwUt) -> Self {
        Self { half: Some(kind), ..Self::default() }
    }

    pub fn into_section(self, id: SectionId) -> DebugSection {
        DebugSection { id, is_split: false, bytes: self.bytes, references: self.references }
    }

    pub fn refer(&mut self, target: DebugTarget, addend: u32) -> Result<()> {
        self.references.push((self.bytes.len() as u32, target));
        self.write_u32(addend)
    }
}

impl Writer for SectionWriter {
    type Endian = LittleEndian;

    fn endian(&self) -> LittleEndian {
        LittleEndian
    }

    #[inline]
    fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match *bytes {
            [byte] => self.bytes.push(byte),
            _ => self.bytes.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn write_address(&mut self, address: Address, size: u8) -> Result<()> {
        let (target, addend) = match address {
            Address::Constant(number) => return self.write_udata(number, size),
            Address::Symbol { symbol, addend } => DebugTarget::from_symbol(symbol, addend),
        };
        // Only `DW_OP_addr` can take a symbol in gimli, but a debugger would add the load address to it.
        if let (DebugTarget::ThreadLocal(_), Some(op)) = (target, self.bytes.last_mut()) {
            *op = gimli::DW_OP_const4u.0;
        }
        self.refer(target, addend as u32)
    }

    fn write_offset(&mut self, offset: usize, section: SectionId, _size: u8) -> Result<()> {
        self.refer(DebugTarget::Section(section as u32), offset as u32)?;
        // This ends the header as gimli knows it. The unit's kind follows its length and version.
        if let Some(kind) = self.half.filter(|_| section == SectionId::DebugAbbrev) {
            self.bytes[6] = kind.0;
            self.bytes.resize(UNIT_ID.end, 0);
        }
        Ok(())
    }
}

/// The sections that are not empty. The line table stays in any case, since the assembler may be filling it.
pub fn gather(sections: &mut Sections<SectionWriter>) -> Vec<DebugSection> {
    let mut gathered = Vec::new();
    let Ok(()) = sections.for_each_mut(|id, writer| {
        if !writer.bytes.is_empty() || id == SectionId::DebugLine {
            gathered.push(std::mem::take(writer).into_section(id));
        }
        Ok::<_, std::convert::Infallible>(())
    });
    gathered
}
