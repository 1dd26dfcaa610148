//! The first look at a file: where each block of its module stands. No block is entered but the module's own.

use std::ops::Range;

use super::bitstream::{BlockInfo, Cursor, Record, Stream, StreamEntry, Subblock};
use super::codes::{block, module};
use super::fields::{Fields, characters};
use super::{MAGIC, WRAPPER_MAGIC, damaged};
use crate::ir::{Fault, Pos, Result};

/// The first version whose records we know.
const OLDEST_LLVM: u32 = 14;

#[derive(Default)]
pub struct FileOutline<'a> {
    pub stream: Stream<'a>,
    /// Each after where it stands. It holds for the blocks from there to the next.
    infos: Vec<(Pos, BlockInfo)>,
    /// Holds the names of globals and comdats.
    pub names: &'a [u8],
    /// The blocks in the module, in order.
    blocks: Vec<Subblock>,
    /// The module's own records: each code, where it stands, and its part of `numbers`.
    records: Vec<(u64, Pos, Range<usize>)>,
    numbers: Vec<u64>,
}

impl<'a> FileOutline<'a> {
    pub fn read(file: Stream<'a>) -> Result<Self> {
        let mut outline = Self { stream: unwrap(file)?, ..Self::default() };
        let (mut cursor, mut record) = (outline.stream.at(MAGIC.len()), Record::default());
        let (mut module, mut has_names) = (None, false);
        // An archiver may add a few bytes of padding.
        while cursor.bit() / 8 + 8 < outline.stream.bytes.len() as u64 {
            let pos = cursor.pos();
            let StreamEntry::Block(found) = cursor.next(&mut record)? else {
                return Err(damaged(pos, "a block should begin here"));
            };
            match found.id {
                block::IDENTIFICATION => check_producer(outline.enter(found), pos)?,
                block::MODULE if module.replace(found).is_some() => {
                    let message = "a file with several modules is not supported; split it with llvm-modextract";
                    return Err(Fault::at(pos, message));
                }
                block::STRING_TABLE if outline.enter(found).next_record(&mut record)?.is_some() => {
                    (outline.names, has_names) = (&outline.stream.bytes[record.blob.clone()], true);
                }
                _ => {}
            }
        }
        let cut_short =
            |what| damaged(file.base + file.bytes.len() as Pos, format!("it is cut short before its {what}"));
        outline.read_module(module.ok_or_else(|| cut_short("module"))?)?;
        if has_names { Ok(outline) } else { Err(cut_short("table of names")) }
    }

    fn read_module(&mut self, found: Subblock) -> Result<()> {
        let (mut cursor, mut record) = (self.enter(found), Record::default());
        loop {
            match cursor.next(&mut record)? {
                StreamEntry::Block(inner) if inner.id == block::INFO => {
                    self.infos.push((cursor.pos(), self.enter(inner).block_info()?))
                }
                StreamEntry::Block(inner) => self.blocks.push(inner),
                StreamEntry::Record(module::VERSION) if record.numbers != [2] => {
                    return Err(Fault::at(cursor.pos(), "this version of bitcode is not that of LLVM 14 to 23"));
                }
                StreamEntry::Record(code) => {
                    let start = self.numbers.len();
                    self.numbers.extend_from_slice(&record.numbers);
                    self.records.push((code, self.stream.pos_of(record.bit), start..self.numbers.len()));
                }
                StreamEntry::End => return Ok(()),
            }
        }
    }

    pub fn enter(&self, found: Subblock) -> Cursor<'a> {
        let earlier = self.infos.partition_point(|&(pos, _)| pos <= self.stream.span_of(found).start);
        self.stream.enter(found, self.infos[..earlier].last().map(|(_, info)| info))
    }

    pub fn blocks(&self, id: u64) -> impl Iterator<Item = Subblock> {
        self.blocks.iter().copied().filter(move |found| found.id == id)
    }

    pub fn records(&self) -> impl Iterator<Item = (u64, Fields<'_>)> {
        self.records.iter().enumerate().map(|(index, &(code, ..))| (code, self.record(index)))
    }

    pub fn record(&self, index: usize) -> Fields<'_> {
        let (_, pos, ref range) = self.records[index];
        Fields { rest: &self.numbers[range.clone()], pos }
    }

    /// Visits the records of all blocks of one kind.
    pub fn each_record(&self, id: u64, mut visit: impl FnMut(u64, Fields) -> Result<()>) -> Result<()> {
        let mut record = Record::default();
        for found in self.blocks(id) {
            let mut cursor = self.enter(found);
            while let Some(code) = cursor.next_record(&mut record)? {
                visit(code, Fields { rest: &record.numbers, pos: self.stream.pos_of(record.bit) })?;
            }
        }
        Ok(())
    }

    /// Reads an offset and a length in the table of names.
    pub fn name(&self, fields: &mut Fields) -> Result<&'a [u8]> {
        let [offset, len] = fields.take()?.map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        let name = self.names.get(offset..).and_then(|rest| rest.get(..len));
        name.ok_or_else(|| damaged(fields.pos, "this name lies outside the table of names"))
    }
}

/// Some systems put a header before the stream, which says where it is.
fn unwrap(file: Stream) -> Result<Stream> {
    if !file.bytes.starts_with(WRAPPER_MAGIC) {
        return Ok(file);
    }
    let word = |index: usize| file.bytes.as_chunks().0.get(index).map(|&bytes| u32::from_le_bytes(bytes) as usize);
    let inner = word(2).zip(word(3)).and_then(|(offset, len)| {
        let bytes = file.bytes.get(offset..)?.get(..len).filter(|bytes| bytes.starts_with(MAGIC))?;
        Some(Stream { bytes, base: file.base + offset as Pos })
    });
    inner.ok_or_else(|| damaged(file.base, "its wrapper does not lead to bitcode"))
}

/// Older versions leave out types that we cannot infer, so their files would only seem damaged.
fn check_producer(mut cursor: Cursor, pos: Pos) -> Result<()> {
    const PRODUCER: u64 = 1;
    const EPOCH: u64 = 2;
    let mut record = Record::default();
    while let Some(code) = cursor.next_record(&mut record)? {
        let text = String::from_utf8_lossy(&characters(&record.numbers)).into_owned();
        let major = text.strip_prefix("LLVM").and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        match (code, major) {
            (PRODUCER, Some(major @ ..OLDEST_LLVM)) => {
                let advice = "rewrite it with the opt of a later LLVM";
                return Err(Fault::at(
                    pos,
                    format!("this bitcode is from LLVM {major}, and 14 is the oldest; {advice}"),
                ));
            }
            (EPOCH, _) if record.numbers != [0] => {
                return Err(Fault::at(pos, "this bitcode is of a later epoch than that of LLVM 14 to 23"));
            }
            _ => {}
        }
    }
    Ok(())
}
