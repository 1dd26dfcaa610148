//! LLVM bitcode to [`crate::ir`], for LLVM 14 to 23.
//!
//! [`BitcodeIndex::read`] reads the module's tables and globals once, and passes each body by its length.
//! Each worker then has a [`Decoder`], which turns one body at a time into a verified function.
//!
//! It tells [`crate::construct`] what the text reader would, and in the same order, so that the text and the
//! bitcode of one module give the same code. A position is an offset in bytes. Every count is held against the
//! room that is left in its block before anything is allocated for it.

mod attributes;
mod bitstream;
mod body;
mod call;
mod codes;
mod constants;
mod fields;
mod funclets;
mod globals;
mod index;
mod instruction;
mod metadata;
mod nodes;
mod outline;
mod records;
mod segments;
mod types;
mod values;

pub use index::BitcodeIndex;

use crate::config::Config;
use crate::construct::{Binding, BodyBuilder, Prototypes};
use crate::ir::debug::DebugRecord;
use crate::ir::metadata::{NodeId, SourceLocation};
use crate::ir::{Fault, Module, Pos, Value};

const MAGIC: &[u8] = b"BC\xC0\xDE";
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER_MAGIC)
}

#[cold]
fn damaged(pos: Pos, complaint: impl std::fmt::Display) -> Fault {
    Fault::at(pos, format!("this bitcode is damaged: {complaint}"))
}

/// Reads constants and instructions. It keeps its buffers from one function to the next.
pub struct Decoder<'a, 'i> {
    index: &'i BitcodeIndex<'a>,
    prototypes: &'i Prototypes,
    /// Its origin is where the current instruction or global starts.
    b: BodyBuilder<'i>,
    record: bitstream::Record,
    /// Those of the current function. Their numbers follow its arguments'.
    constants: constants::Constants,
    /// How many more values compound constants may make.
    spare_values: usize,
    /// The arguments, constants and results, by their numbers less `first_local`. A constant stays unseen.
    values: Vec<Binding>,
    first_local: u32,
    /// The number of the next result.
    next_value: u32,
    blocks: Vec<Binding>,
    /// What each instruction so far has become. Attachments come at the end, and name them by number.
    instructions: Vec<Option<Value>>,
    /// How many instructions there were at the end of each block.
    block_ends: Vec<usize>,
    segments: segments::SegmentTracker,
    /// The metadata of the current function.
    metadata: metadata::MetadataScope<'a, 'i>,
    /// The locations of the current function, whose ids rise from `first_location`.
    locations: Vec<SourceLocation>,
    first_location: NodeId,
    /// A call of `llvm.dbg.*` that waits for its location.
    unlocated: Option<Box<DebugRecord>>,
    /// Where the first operand bundle of the next call stands.
    bundle: Option<Pos>,
}

impl<'a, 'i> Decoder<'a, 'i> {
    pub fn new(index: &'i BitcodeIndex<'a>, module: &'i Module, prototypes: &'i Prototypes, config: &Config) -> Self {
        let mut constants = constants::Constants::default();
        constants.reset(u32::MAX);
        Self {
            index,
            prototypes,
            b: BodyBuilder::new(module, config),
            record: Default::default(),
            constants,
            spare_values: values::SPARE_VALUES,
            values: Vec::new(),
            first_local: index.constants.list.len() as u32,
            next_value: 0,
            blocks: Vec::new(),
            instructions: Vec::new(),
            metadata: index.module_scope(),
            locations: Vec::new(),
            first_location: 0,
            segments: Default::default(),
            unlocated: None,
            block_ends: Vec::new(),
            bundle: None,
        }
    }
}
