//! LLVM's container: nested blocks of records, each a code and a list of numbers.
//!
//! A block states its length, so a [`Cursor`] passes an inner block at once, and another can read it later.

use std::ops::Range;
use std::sync::Arc;

use super::damaged;
use crate::ir::{Fault, Pos, Result};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;

/// The widest number that is stored in one piece.
const WIDEST_CHUNK: u64 = 32;

/// An abbreviation may give numbers that take no bits, so its length has a limit of its own.
const MOST_FIELDS: u64 = 256;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A literal, a fixed-width number or a variable-width one, in a form that reads all three alike.
#[derive(Clone, Copy, Debug)]
struct BitField {
    literal: u64,
    mask: u32,
    /// The bit of a chunk which says that another follows.
    more: u32,
    width: u32,
    is_char6: bool,
}

impl BitField {
    const VBR6: Self = Self::variable(6);

    const fn fixed(width: u32) -> Self {
        Self { literal: 0, mask: ((1u64 << width) - 1) as u32, more: 0, width, is_char6: false }
    }

    const fn variable(width: u32) -> Self {
        Self { more: ((1u64 << width) >> 1) as u32, ..Self::fixed(width) }
    }
}

/// The layout of a record.
#[derive(Clone, Debug)]
struct Abbreviation {
    code: BitField,
    fields: Box<[BitField]>,
    has_char6: bool,
    tail: Tail,
}

#[derive(Clone, Copy, Debug)]
enum Tail {
    None,
    Array(BitField),
    Blob,
    /// No record can have this layout. Zig defines such, and never uses them.
    Invalid,
}

/// The abbreviations that every block of some kind starts with.
#[derive(Default)]
pub struct BlockInfo(Vec<Arc<[Abbreviation]>>);

/// A block that has been passed.
#[derive(Clone, Copy, Debug)]
pub struct Subblock {
    pub id: u64,
    width: u32,
    /// In bytes, from the start of the stream.
    start: u32,
    end: u32,
}

pub enum StreamEntry {
    /// Its numbers are in the [`Record`].
    Record(u64),
    Block(Subblock),
    End,
}

#[derive(Default)]
pub struct Record {
    pub numbers: Vec<u64>,
    /// Where it starts, in bits from the start of the stream.
    pub bit: u64,
    /// In bytes, from the start of the stream. Only an abbreviation with a blob sets it.
    pub blob: Range<usize>,
}

/// The bytes from the magic number on, and where they stand in the input.
#[derive(Clone, Copy, Default)]
pub struct Stream<'a> {
    pub bytes: &'a [u8],
    pub base: Pos,
}

impl<'a> Stream<'a> {
    pub fn pos_of(self, bit: u64) -> Pos {
        self.base + (bit / 8).min(self.bytes.len() as u64) as Pos
    }

    pub fn span_of(self, block: Subblock) -> Range<Pos> {
        self.base + block.start..self.base + block.end
    }

    /// A cursor in no block, at this byte.
    pub fn at(self, byte: usize) -> Cursor<'a> {
        self.cursor(Subblock { id: 0, width: 2, start: byte as u32, end: self.bytes.len() as u32 }, None)
    }

    pub fn enter(self, block: Subblock, info: Option<&BlockInfo>) -> Cursor<'a> {
        self.cursor(block, usize::try_from(block.id).ok().and_then(|id| info?.0.get(id)).cloned())
    }

    fn cursor(self, block: Subblock, shared: Option<Arc<[Abbreviation]>>) -> Cursor<'a> {
        let bits = BitReader::new(self, u64::from(block.start) * 8, u64::from(block.end) * 8);
        Cursor { bits, id: BitField::fixed(block.width), shared: shared.unwrap_or_default(), own: Vec::new() }
    }
}

/// Past the end of the stream it reads zeros. Each record is checked against `end` once it has been read.
#[derive(Clone, Copy)]
struct BitReader<'a> {
    stream: Stream<'a>,
    next: u64,
    end: u64,
    /// The bits from `next` on, and how many of them have been loaded.
    ahead: u64,
    loaded: u32,
}

impl<'a> BitReader<'a> {
    #[inline(always)]
    fn new(stream: Stream<'a>, next: u64, end: u64) -> Self {
        Self { stream, next, end, ahead: 0, loaded: 0 }
    }

    #[inline(always)]
    fn chunk(&mut self, field: BitField) -> u32 {
        if self.loaded < field.width {
            (self.ahead, self.loaded) = (self.peek(), 57);
        }
        let chunk = self.ahead as u32 & field.mask;
        self.ahead >>= field.width;
        self.loaded -= field.width;
        self.next += u64::from(field.width);
        chunk
    }

    #[inline(always)]
    fn seek(&mut self, bit: u64) {
        (self.next, self.loaded) = (bit, 0);
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let byte = (self.next / 8) as usize;
        let word = match self.stream.bytes.get(byte..byte + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().expect("it has eight bytes")),
            None => last_word(self.stream.bytes, byte),
        };
        word >> (self.next % 8)
    }

    #[inline(always)]
    fn read(&mut self, field: BitField) -> u64 {
        let chunk = self.chunk(field);
        if chunk & field.more == 0 { u64::from(chunk) | field.literal } else { self.later_chunks(chunk, field) }
    }

    #[inline(always)]
    fn later_chunks(&mut self, first: u32, field: BitField) -> u64 {
        let (mut number, mut shift) = (u64::from(first ^ field.more), field.width - 1);
        loop {
            let chunk = self.chunk(field);
            number |= u64::from(chunk & !field.more).wrapping_shl(shift);
            shift = shift.wrapping_add(field.width - 1);
            if chunk & field.more == 0 {
                return number;
            }
        }
    }

    /// A count of items that each take `width` bits or more, which the block must have room for.
    #[inline(always)]
    fn count(&mut self, width: u32) -> Option<usize> {
        let count = self.read(BitField::VBR6);
        let fits = count <= u32::MAX.into() && self.next + count * u64::from(width) <= self.end;
        fits.then_some(count as usize)
    }

    #[inline(always)]
    fn array(&mut self, element: BitField, numbers: &mut Vec<u64>) -> Option<()> {
        // `extend` is not inlined, and the reader would then have to live in memory.
        for _ in 0..self.count(element.width)? {
            numbers.push(self.read(element));
        }
        Some(())
    }

    fn align(&mut self) {
        self.seek(self.next.next_multiple_of(32));
    }

    /// Reads the record whose abbreviation has this id, and gives its code.
    #[inline(always)]
    fn record(&mut self, id: u64, known: [&[Abbreviation]; 2], record: &mut Record) -> Option<u64> {
        let numbers = &mut record.numbers;
        numbers.clear();
        if id == UNABBREVIATED {
            let code = self.read(BitField::VBR6);
            self.array(BitField::VBR6, numbers)?;
            return (self.next <= self.end).then_some(code);
        }
        let abbreviation = abbreviation_of(id, known)?;
        let code = self.read(abbreviation.code);
        for &field in &abbreviation.fields {
            numbers.push(self.read(field));
        }
        match abbreviation.tail {
            Tail::None => {}
            Tail::Invalid => return None,
            Tail::Array(element) => self.array(element, numbers)?,
            Tail::Blob => {
                let len = self.count(8)?;
                self.align();
                record.blob = (self.next / 8) as usize..(self.next / 8) as usize + len;
                self.seek(self.next + len as u64 * 8);
                self.align();
            }
        }
        if abbreviation.has_char6 {
            abbreviation.spell(numbers);
        }
        (self.next <= self.end).then_some(code)
    }

    fn abbreviation(&mut self) -> Option<Abbreviation> {
        const ARRAY: u64 = 3;
        const BLOB: u64 = 5;
        let count = Some(self.read(BitField::variable(5))).filter(|&count| count <= MOST_FIELDS)?;
        let parts = (0..count).map(|_| self.field()).collect::<Option<Vec<_>>>().filter(|_| self.next <= self.end)?;
        let fields: Vec<BitField> = parts.iter().map_while(|part| part.ok()).collect();
        let tail = match parts[fields.len()..] {
            _ if fields.is_empty() => Tail::Invalid,
            [] => Tail::None,
            [Err(ARRAY), Ok(element)] if element.width > 0 => Tail::Array(element),
            [Err(BLOB)] => Tail::Blob,
            _ => Tail::Invalid,
        };
        let (&code, fields) = fields.split_first().unwrap_or((&BitField::VBR6, &[]));
        let has_char6 = fields.iter().any(|field| field.is_char6) || matches!(tail, Tail::Array(it) if it.is_char6);
        Some(Abbreviation { code, fields: fields.into(), has_char6, tail })
    }

    /// One field of an abbreviation, or else the number of an encoding that is no single field.
    fn field(&mut self) -> Option<std::result::Result<BitField, u64>> {
        if self.read(BitField::fixed(1)) == 1 {
            return Some(Ok(BitField { literal: self.read(BitField::variable(8)), ..BitField::fixed(0) }));
        }
        Some(match self.read(BitField::fixed(3)) {
            encoding @ (1 | 2) => {
                let width = Some(self.read(BitField::variable(5))).filter(|&width| width <= WIDEST_CHUNK)? as u32;
                Ok(if encoding == 1 { BitField::fixed(width) } else { BitField::variable(width) })
            }
            4 => Ok(BitField { is_char6: true, ..BitField::fixed(6) }),
            other => Err(other),
        })
    }
}

/// Those that all blocks of a kind share come before the block's own.
#[inline(always)]
fn abbreviation_of(id: u64, [shared, own]: [&[Abbreviation]; 2]) -> Option<&Abbreviation> {
    let index = id.checked_sub(UNABBREVIATED + 1)? as usize;
    shared.get(index).or_else(|| own.get(index - shared.len()))
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Abbreviation {
    fn spell(&self, numbers: &mut [u64]) {
        let element = if let Tail::Array(element) = self.tail { element } else { BitField::VBR6 };
        for (number, field) in numbers.iter_mut().zip(self.fields.iter().chain(std::iter::repeat(&element))) {
            if field.is_char6 {
                *number = CHAR6[*number as usize].into();
            }
        }
    }
}

/// A place in one block.
pub struct Cursor<'a> {
    bits: BitReader<'a>,
    /// What each entry begins with.
    id: BitField,
    shared: Arc<[Abbreviation]>,
    own: Vec<Abbreviation>,
}

impl Cursor<'_> {
    pub fn bit(&self) -> u64 {
        self.bits.next
    }

    pub fn pos(&self) -> Pos {
        self.bits.stream.pos_of(self.bits.next)
    }

    /// A place beyond the block's end fails at the next read.
    pub fn seek(&mut self, bit: u64) {
        self.bits.seek(bit.min(self.bits.end));
    }

    /// Reads up to the next record, inner block or end.
    #[inline(always)]
    pub fn next(&mut self, record: &mut Record) -> Result<StreamEntry> {
        loop {
            // A copy of its own can stay in registers.
            let mut bits = BitReader::new(self.bits.stream, self.bits.next, self.bits.end);
            record.bit = bits.next;
            let id = bits.read(self.id);
            if id >= UNABBREVIATED {
                let code = bits.record(id, [&self.shared, &self.own], record);
                self.bits.seek(bits.next);
                return code.map(StreamEntry::Record).ok_or_else(|| broken(self.bits.stream, record.bit));
            }
            self.bits.seek(bits.next);
            if let Some(entry) = self.structure(id, record.bit)? {
                return Ok(entry);
            }
        }
    }

    /// The code of the next record in a block whose inner blocks say nothing; `None` at its end.
    pub fn next_record(&mut self, record: &mut Record) -> Result<Option<u64>> {
        loop {
            match self.next(record)? {
                StreamEntry::Record(code) => return Ok(Some(code)),
                StreamEntry::Block(_) => {}
                StreamEntry::End => return Ok(None),
            }
        }
    }

    /// Keeps what has been learnt of the block, once it has been passed through.
    pub fn into_layouts(self) -> BlockLayouts {
        BlockLayouts { id: self.id, shared: self.shared, own: self.own, end: self.bits.end }
    }

    /// Reads a variable-width number that stands in no record.
    pub fn number(&mut self) -> u64 {
        self.bits.read(BitField::VBR6)
    }

    #[inline(never)]
    fn structure(&mut self, id: u64, start: u64) -> Result<Option<StreamEntry>> {
        let entry = match id {
            END_BLOCK if self.bits.next.next_multiple_of(32) == self.bits.end => StreamEntry::End,
            ENTER_BLOCK => StreamEntry::Block(self.pass_block(start)?),
            DEFINE_ABBREVIATION if let Some(abbreviation) = self.bits.abbreviation() => {
                self.own.push(abbreviation);
                return Ok(None);
            }
            _ => return Err(broken(self.bits.stream, start)),
        };
        Ok(Some(entry))
    }

    fn pass_block(&mut self, header: u64) -> Result<Subblock> {
        let bits = &mut self.bits;
        let (id, width) = (bits.read(BitField::variable(8)), bits.read(BitField::variable(4)));
        bits.align();
        let len = bits.read(BitField::fixed(32)) * 32;
        let (start, pos) = (bits.next, bits.stream.pos_of(header));
        if start + len > bits.stream.bytes.len() as u64 * 8 {
            let (wanted, found) = ((start + len) / 8, bits.stream.bytes.len());
            return Err(damaged(pos, format!("it is cut short: a block ends after {wanted} bytes, of {found}")));
        } else if start + len > bits.end || !(2..=WIDEST_CHUNK).contains(&width) {
            return Err(broken(self.bits.stream, header));
        }
        bits.seek(start + len);
        Ok(Subblock { id, width: width as u32, start: (start / 8) as u32, end: (bits.next / 8) as u32 })
    }

    /// Reads the block that gives abbreviations to other blocks.
    pub fn block_info(mut self) -> Result<BlockInfo> {
        const SET_BLOCK: u64 = 1;
        /// No block with a higher number is ever entered.
        const KNOWN_BLOCKS: usize = 32;
        let (mut lists, mut record, mut subject) = (vec![Vec::new(); KNOWN_BLOCKS], Record::default(), None);
        loop {
            let code = self.next_record(&mut record)?;
            let defined = std::mem::take(&mut self.own);
            if let Some(list) = subject.and_then(|id: u64| lists.get_mut(usize::try_from(id).ok()?)) {
                list.extend(defined);
            }
            match code {
                Some(SET_BLOCK) => subject = record.numbers.first().copied(),
                Some(_) => {}
                None => return Ok(BlockInfo(lists.into_iter().map(Arc::from).collect())),
            }
        }
    }
}

/// All the abbreviations of one block, with which its records can be read in any order.
pub struct BlockLayouts {
    id: BitField,
    shared: Arc<[Abbreviation]>,
    own: Vec<Abbreviation>,
    end: u64,
}

impl BlockLayouts {
    /// Reads the record that starts at this bit, and gives its code.
    pub fn record_at(&self, stream: Stream, bit: u64, record: &mut Record) -> Result<u64> {
        let mut bits = BitReader::new(stream, bit.min(self.end), self.end);
        let id = bits.read(self.id);
        record.bit = bit;
        bits.record(id, [&self.shared, &self.own], record).ok_or_else(|| broken(stream, bit))
    }

    /// Its code alone.
    pub fn code_at(&self, stream: Stream, bit: u64) -> Option<u64> {
        let mut bits = BitReader::new(stream, bit.min(self.end), self.end);
        let field = match bits.read(self.id) {
            UNABBREVIATED => BitField::VBR6,
            id => abbreviation_of(id, [&self.shared, &self.own])?.code,
        };
        Some(bits.read(field))
    }
}

#[cold]
fn broken(stream: Stream, bit: u64) -> Fault {
    damaged(stream.pos_of(bit), "this is no record that fits in its block")
}
