//! Everything outside function bodies, read once and then shared by all workers.

use std::collections::hash_map::Entry;

use bumpalo::Bump;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::locals::LocalName;
use super::metadata::NodeStarts;
use super::types::NamedType;
use super::{BodyParser, Lexer, Parser, outline};
use crate::config::{Config, Optimizations};
use crate::construct::{self, Globals, Prototypes};
use crate::ir::{ComdatId, FirstFault, Function, GlobalId, Module, Name, Pos, Result};
use crate::read::link::GlobalRenumbering;
use crate::target::TargetOverride;

pub type GlobalNames<'a> = FxHashMap<Name<'a>, GlobalId>;

#[derive(Default)]
pub struct Index<'a> {
    pub(super) source: &'a [u8],
    pub(super) has_fast_path: bool,
    pub metadata: NodeStarts<'a>,
    pub(super) type_names: FxHashMap<Name<'a>, usize>,
    pub(super) named_types: Vec<NamedType>,
    pub(super) groups: FxHashMap<u32, Attributes>,
    pub(super) comdats: FxHashMap<Name<'a>, ComdatId>,
    /// The globals by the names that this input gives them, once it is part of a larger module.
    pub(super) renumbered: Option<GlobalNames<'a>>,
    /// The symbol of each `blockaddress`.
    pub(super) labels: FxHashMap<(GlobalId, LocalName<'a>), GlobalId>,
    /// The same by function, with where each block is first named.
    pub(super) labels_in: FxHashMap<GlobalId, Vec<(GlobalId, Pos)>>,
    /// An item whose end could not be found. It is reported only if nothing else explains it.
    pub(super) unclosed: FirstFault,
}

impl<'a> Index<'a> {
    /// Fills an empty module from its source, from `start` on. A fault is the first, even if that is in a body.
    pub fn read(
        start: Pos,
        target: TargetOverride,
        config: &Config,
        names: &'a Bump,
        module: &mut Module<'a>,
    ) -> Result<(Self, Prototypes)> {
        let (source, has_fast_path) = (module.source, config.allows(Optimizations::FAST_PATH));
        let metadata = NodeStarts::new(source, has_fast_path);
        let mut index = Self { source, has_fast_path, metadata, ..Self::default() };
        let mut faults = FirstFault::default();
        let outline = outline::read(&mut index, module, names, start, target, &mut faults)?;
        let labels = index.number_labels(&outline, &module.by_name);

        let none = Prototypes::default();
        let mut parser = Parser::new(&index, module, &none, &Config::default());
        parser.resolve_named_types(&mut faults);
        let mut declared = Globals::with_capacity(outline.items.len() + labels.len());
        for item in outline.items {
            faults.note(parser.global(item, &mut declared));
        }
        for (function, pos) in labels {
            declared.add_label(function, pos);
        }
        let local_equivalents = std::mem::take(&mut parser.local_equivalents);
        let prototypes = declared.install(module, &mut faults);
        local_equivalents.into_iter().for_each(|id| module.globals[id].annotate().has_local_equivalent = true);
        let is_associated =
            |it: &crate::ir::Global| it.annotations.as_ref().is_some_and(|it| it.unread_association.is_some());
        if module.globals.values().any(is_associated) {
            index.metadata.globals = module.by_name.clone();
        }
        faults.note(construct::read_module_flags(module, &[&index.metadata]));
        index.metadata.globals = FxHashMap::default();
        if faults.pos().is_some() || index.unclosed.pos().is_some() {
            index.check_bodies_before(module, &prototypes, &mut faults);
        }
        faults.take()?;
        index.unclosed.take()?;
        Ok((index, prototypes))
    }

    /// Gives the function of each label, and where it is first named.
    fn number_labels(&mut self, outline: &outline::Outline, symbols: &GlobalNames) -> Vec<(GlobalId, Pos)> {
        let mut labels = Vec::new();
        for &pos in &outline.block_addresses {
            // A malformed one is reported when the constant is parsed.
            let Ok((function, name, name_pos)) = block_address(&mut Lexer::new(self.source, pos), symbols) else {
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

    /// Gives each global the id that it has in a larger module. `names` are this input's own.
    pub fn renumber(&mut self, mut names: GlobalNames<'a>, ids: &GlobalRenumbering) {
        names.values_mut().for_each(|id| *id = ids.used_as(*id));
        self.renumbered = Some(names);
        let labels = std::mem::take(&mut self.labels).into_iter();
        self.labels =
            labels.map(|((function, name), label)| ((ids.used_as(function), name), ids.used_as(label))).collect();
        for (function, mut labels) in std::mem::take(&mut self.labels_in) {
            labels.iter_mut().for_each(|(label, _)| *label = ids.used_as(*label));
            self.labels_in.extend(ids.kept_as(function).map(|function| (function, labels)));
        }
    }

    fn check_bodies_before(&self, module: &Module<'a>, prototypes: &Prototypes, faults: &mut FirstFault) {
        let (mut parser, mut f, mut arena) =
            (BodyParser::new(self, module, prototypes, &Config::default()), Function::default(), Bump::new());
        for &id in &module.definitions {
            if faults.pos().is_some_and(|first| first < module[id].pos) {
                break;
            }
            arena.reset();
            faults.note(parser.parse(id, &mut f, &arena));
        }
    }
}

/// Reads `blockaddress(@function, %block)`, and also gives where the block is named.
pub(super) fn block_address<'a>(text: &mut Lexer<'a>, symbols: &GlobalNames) -> Result<(GlobalId, LocalName<'a>, Pos)> {
    text.word();
    text.expect(b'(')?;
    let function = symbol(text, symbols)?;
    text.expect(b',')?;
    let (pos, name) = (text.pos(), LocalName::read(text)?);
    text.expect(b')')?;
    Ok((function, name, pos))
}

/// Reads `@name`.
#[inline]
pub(super) fn symbol(text: &mut Lexer, symbols: &GlobalNames) -> Result<GlobalId> {
    let before = *text;
    let name = text.expect_name(b'@', "the name of a global")?;
    let id = symbols.get(&*name).copied();
    id.ok_or_else(|| before.fault(format!("use of undefined global '{}'", before.token())))
}
