//! Everything outside function bodies, read once and then shared by all workers.

use std::collections::hash_map::Entry;

use bumpalo::Bump;
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::Attributes;
use super::locals::LocalName;
use super::metadata::{Field, Metadata};
use super::types::NamedType;
use super::{BodyParser, Lexer, Parser, outline};
use crate::attributes::{self, Argument};
use crate::config::Config;
use crate::construct::{Globals, Prototypes};
use crate::ir::{ComdatId, Fault, FirstFault, Function, GlobalId, Module, Name, Pos, Result, limits};
use crate::target::TargetOverride;

#[derive(Default)]
pub struct Index<'a> {
    pub module: Module<'a>,
    pub metadata: Metadata<'a>,
    pub(super) type_names: FxHashMap<Name<'a>, usize>,
    pub(super) named_types: Vec<NamedType>,
    pub(super) groups: FxHashMap<u32, Attributes>,
    pub(super) comdats: FxHashMap<Name<'a>, ComdatId>,
    pub(super) prototypes: Prototypes,
    /// The symbol of each `blockaddress`.
    pub(super) labels: FxHashMap<(GlobalId, LocalName<'a>), GlobalId>,
    /// The same by function, with where each block is first named.
    pub(super) labels_in: FxHashMap<GlobalId, Vec<(GlobalId, Pos)>>,
    /// An item whose end could not be found. It is reported only if nothing else explains it.
    pub(super) unclosed: FirstFault,
}

impl<'a> Index<'a> {
    /// A fault is the first in the text, even if that is inside a body.
    pub fn new(source: &'a [u8], target: TargetOverride) -> Result<Self> {
        if source.len() > limits::SOURCE_BYTES {
            return Err(Fault::unlocated(format!("the text is over the limit of {} bytes", limits::SOURCE_BYTES)));
        }
        let mut index = Self { metadata: Metadata::new(source), ..Self::default() };
        index.module.source = source;
        let mut faults = FirstFault::default();
        let outline = outline::read(&mut index, target, &mut faults)?;
        let labels = index.number_labels(&outline);

        let mut parser = Parser::new(&index, &Config::default());
        parser.resolve_named_types(&mut faults);
        let mut declared = Globals::with_capacity(outline.items.len() + labels.len());
        for item in outline.items {
            faults.note(parser.global(item, &mut declared));
        }
        for (function, pos) in labels {
            declared.add_label(function, pos);
        }
        index.prototypes = declared.install(&mut index.module, &mut faults);
        faults.note(index.read_module_flags());
        if faults.pos().is_some() || index.unclosed.pos().is_some() {
            index.check_bodies_before(&mut faults);
        }
        faults.take()?;
        index.unclosed.take()?;
        Ok(index)
    }

    /// Gives the function of each label, and where it is first named.
    fn number_labels(&mut self, outline: &outline::Outline) -> Vec<(GlobalId, Pos)> {
        let mut labels = Vec::new();
        for &pos in &outline.block_addresses {
            // A malformed one is reported when the constant is parsed.
            let Ok((function, name, name_pos)) = self.block_address(&mut Lexer::new(self.module.source, pos)) else {
                continue;
            };
            if let Entry::Vacant(entry) = self.labels.entry((function, name)) {
                let id = *entry.insert(GlobalId::new(outline.items.len() + labels.len()));
                self.labels_in.entry(function).or_default().push((id, name_pos));
                labels.push((function, pos));
            }
        }
        labels
    }

    /// Reads `blockaddress(@function, %block)`, and also gives where the block is named.
    pub(super) fn block_address(&self, text: &mut Lexer<'a>) -> Result<(GlobalId, LocalName<'a>, Pos)> {
        text.word();
        text.expect(b'(')?;
        let function = self.symbol(text)?;
        text.expect(b',')?;
        let (pos, name) = (text.pos(), LocalName::read(text)?);
        text.expect(b')')?;
        Ok((function, name, pos))
    }

    /// Reads `@name`.
    #[inline]
    pub(super) fn symbol(&self, text: &mut Lexer<'a>) -> Result<GlobalId> {
        let before = *text;
        let name = text.expect_name(b'@', "the name of a global")?;
        let id = self.module.by_name.get(&*name).copied();
        id.ok_or_else(|| before.fault(format!("use of undefined global '{}'", before.token())))
    }

    fn read_module_flags(&mut self) -> Result<()> {
        let mut seen = FxHashSet::default();
        for node in self.metadata.named("llvm.module.flags").filter(|node| seen.insert(node.pos())) {
            let mut fields = node.values().skip(1);
            let (Some(Field::String(name)), Some(value)) = (fields.next(), fields.next()) else { continue };
            let text = value.string().unwrap_or_default();
            let value = Argument { text: &text, ..Argument::number(value.int().unwrap_or(0) as u64) };
            attributes::module_flag(&mut self.module, name, value, node.pos())?;
        }
        Ok(())
    }

    fn check_bodies_before(&self, faults: &mut FirstFault) {
        let (mut parser, mut f, mut arena) =
            (BodyParser::new(self, &Config::default()), Function::default(), Bump::new());
        for &id in &self.module.definitions {
            if faults.pos().is_some_and(|first| first < self.module[id].pos) {
                break;
            }
            arena.reset();
            faults.note(parser.parse(id, &mut f, &arena));
        }
    }
}
