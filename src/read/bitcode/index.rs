//! Everything outside function bodies, read once and then shared by all workers.

use std::ops::Range;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::attributes::AttributeTable;
use super::bitstream::{Record, Stream, StreamEntry, Subblock};
use super::codes::{block, constant, metadata, module};
use super::constants::{ConstantForm, Constants, id};
use super::fields::{Fields, characters};
use super::globals::Symbols;
use super::metadata::NodeTable;
use super::outline::FileOutline;
use super::types::TypeTable;
use super::{Decoder, damaged};
use crate::config::Config;
use crate::construct::{self, Globals, Prototypes};
use crate::ir::metadata::{MdValue, SourceLocation};
use crate::ir::{FirstFault, GlobalId, Module, Op, Pos, Result, Segment};
use crate::read::link::GlobalRenumbering;
use crate::target::TargetOverride;

#[derive(Default)]
pub struct BitcodeIndex<'a> {
    pub(super) outline: FileOutline<'a>,
    pub(super) types: TypeTable,
    pub(super) attributes: AttributeTable,
    pub(super) constants: Constants,
    pub(super) metadata: Option<NodeTable>,
    /// The names of the kinds of attachment, and of operand bundles.
    pub(super) kinds: FxHashMap<u64, Vec<u8>>,
    pub(super) bundle_tags: Vec<Vec<u8>>,
    /// Whether any pointer points into a segment, and the globals that lie in one, by their numbers as values.
    pub(super) has_segments: bool,
    pub(super) global_segments: FxHashMap<u32, Segment>,
    /// In the order of the file.
    pub(super) bodies: Vec<EncodedBody<'a>>,
    /// The symbol of each `blockaddress`, by the numbers of its function and its block.
    pub(super) labels: FxHashMap<(u32, u32), GlobalId>,
}

pub struct EncodedBody<'a> {
    pub block: Subblock,
    pub span: Range<Pos>,
    /// Its entry in the table of types.
    pub ty: u64,
    pub name: &'a [u8],
    /// The blocks whose address is taken.
    pub labels: Vec<(GlobalId, u32)>,
    /// These are set when the body is read.
    pub metadata: OnceLock<NodeTable>,
    pub locations: OnceLock<Box<[SourceLocation]>>,
}

impl<'a> BitcodeIndex<'a> {
    /// Fills an empty module from a file that starts at `base` in the input.
    pub fn read(
        file: &'a [u8],
        base: Pos,
        target: TargetOverride,
        module: &mut Module<'a>,
    ) -> Result<(Self, Prototypes)> {
        let mut index = Self { outline: FileOutline::read(Stream { bytes: file, base })?, ..Self::default() };
        index.read_target(target, module)?;
        index.types = TypeTable::read(&index.outline, &module.types)?;
        index.attributes = AttributeTable::read(&index.outline, &index.types, module)?;
        let symbols = Symbols::read(&mut index, module)?;
        index.has_segments = index.types.has_segments() || !index.global_segments.is_empty();
        index.read_tables(module)?;
        let labels = index.number_labels(&symbols)?;

        let (mut globals, none) = (Globals::with_capacity(symbols.len() + labels.len()), Prototypes::default());
        Decoder::new(&index, module, &none, &Config::default()).globals(&symbols, &mut globals)?;
        for (function, pos) in labels {
            globals.add_label(function, pos);
        }
        let mut faults = FirstFault::default();
        let mut prototypes = globals.install(module, &mut faults);
        faults.take()?;
        for &value in &index.constants.local_equivalents {
            if let MdValue::Global(global) = index.constant_value(value) {
                module.globals[global].annotate().has_local_equivalent = true;
            }
        }
        index.attach_to_globals(module, &mut prototypes)?;
        construct::read_module_flags(module, &[&index])?;
        Ok((index, prototypes))
    }

    fn read_target(&self, target: TargetOverride, module: &mut Module<'a>) -> Result<()> {
        let text = |wanted| self.outline.records().filter(move |&(code, _)| code == wanted).map(|(_, fields)| fields);
        let [triple, layout] = [module::TRIPLE, module::DATA_LAYOUT]
            .map(|code| text(code).last().map(|fields| (characters(fields.rest), fields.pos)).unwrap_or_default());
        construct::set_target(module, target, (&triple.0, triple.1), (&layout.0, layout.1))?;
        for Fields { rest, .. } in text(module::SOURCE_FILENAME) {
            module.source_filename = characters(rest).into();
        }
        for Fields { rest, pos } in text(module::ASM) {
            let (_, lines) = module.asm.get_or_insert((pos, Vec::new()));
            lines.extend(characters(rest));
            if lines.last() != Some(&b'\n') {
                lines.push(b'\n');
            }
        }
        Ok(())
    }

    fn read_tables(&mut self, module: &Module) -> Result<()> {
        let (outline, mut record) = (&self.outline, Record::default());
        for found in outline.blocks(block::CONSTANTS) {
            self.constants.read(outline.enter(found), &mut record, outline.stream, &self.types, &module.types)?;
        }
        outline.each_record(block::METADATA_KINDS, |code, mut fields| {
            if code == metadata::KIND {
                self.kinds.insert(fields.next()?, characters(fields.rest));
            }
            Ok(())
        })?;
        outline.each_record(block::BUNDLE_TAGS, |_, fields| {
            self.bundle_tags.push(characters(fields.rest));
            Ok(())
        })?;
        for found in outline.blocks(block::METADATA) {
            if self.metadata.replace(NodeTable::read(outline, found, &mut record)?).is_some() {
                return Err(damaged(outline.stream.span_of(found).start, "the module has two blocks of metadata"));
            }
        }
        Ok(())
    }

    /// Gives the function of each label, and where it is named. Any body may take the address of another's block.
    fn number_labels(&mut self, symbols: &Symbols) -> Result<Vec<(GlobalId, Pos)>> {
        let mut wanted: Vec<_> = (self.constants.list.iter())
            .filter_map(|constant| match constant.form {
                ConstantForm::Label { function, block } => Some((function, block)),
                _ => None,
            })
            .collect();
        let mut record = Record::default();
        for body in &self.bodies {
            // A fault in it is reported when the body is read, with the name of its function.
            _ = self.labels_in(body, &mut record, &mut wanted);
        }
        crate::ir::sort_by_rank(&mut wanted, |&(function, block)| i64::from(function) << 32 | i64::from(block));
        wanted.dedup();
        let mut labels = Vec::new();
        for (function, block) in wanted {
            let Some((id, body)) = symbols.body_of(function) else {
                let message = "a blockaddress needs a function that this module defines";
                return Err(crate::ir::Fault::at(self.outline.stream.base, message));
            };
            let label = GlobalId::new(symbols.len() + labels.len());
            self.labels.insert((function, block), label);
            self.bodies[body].labels.push((label, block));
            labels.push((id, self.bodies[body].span.start));
        }
        Ok(labels)
    }

    /// The constants of a body come before its first instruction.
    fn labels_in(&self, body: &EncodedBody, record: &mut Record, labels: &mut Vec<(u32, u32)>) -> Result<()> {
        let mut cursor = self.outline.enter(body.block);
        cursor.next(record)?;
        let StreamEntry::Block(found @ Subblock { id: block::CONSTANTS, .. }) = cursor.next(record)? else {
            return Ok(());
        };
        let mut cursor = self.outline.enter(found);
        while let Some(code) = cursor.next_record(record)? {
            if let (constant::BLOCK_ADDRESS, &[_, function, block, ..]) = (code, &record.numbers[..]) {
                labels.push((id(function), id(block)));
            }
        }
        Ok(())
    }

    /// The body that holds this place.
    pub(super) fn body_at(&self, pos: Pos) -> Option<&EncodedBody<'a>> {
        let next = self.bodies.partition_point(|body| body.span.start <= pos);
        self.bodies[..next].last().filter(|body| pos < body.span.end)
    }

    /// Gives each global the id that it has in a larger module.
    pub fn renumber(&mut self, ids: &GlobalRenumbering) {
        let new_id = |id| ids.used_as(id);
        for constant in &mut self.constants.list {
            if let ConstantForm::Leaf(Op::Symbol(id, _)) | ConstantForm::Intrinsic(id) = &mut constant.form {
                *id = new_id(*id);
            }
        }
        let in_bodies = self.bodies.iter_mut().flat_map(|body| &mut body.labels).map(|(label, _)| label);
        self.labels.values_mut().chain(in_bodies).for_each(|label| *label = new_id(*label));
    }
}
