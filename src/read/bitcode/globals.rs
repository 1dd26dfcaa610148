//! The records of functions, variables, aliases and ifuncs.

use cranelift_entity::EntityRef;

use super::codes::{block, module};
use super::constants::{ConstantForm, EncodedConstant, id};
use super::fields::{Fields, characters, entry};
use super::index::{BitcodeIndex, EncodedBody};
use super::{Decoder, damaged};
use crate::construct::{self, Globals, Parameter, Prototype, UNSIZED};
use crate::ir::{
    CallFlags, Comdat, ComdatId, ComdatKind, Fault, Global, GlobalId, GlobalKind, Module, Name, Op, Result, TlsModel,
    Type,
};
use crate::verify;

/// The order in which LLVM prints globals, which is also that of our ids.
const PRINTED_ORDER: [u64; 4] = [module::VARIABLE, module::ALIAS, module::IFUNC, module::FUNCTION];

/// The text's word for each number. Those that LLVM has retired mean what they were merged with.
#[rustfmt::skip]
const LINKAGES: &[&str] = &[
    "external", "weak", "appending", "internal", "linkonce", "external", "external", "extern_weak", "common", "private",
    "weak_odr", "linkonce_odr", "available_externally", "private", "private", "external", "weak", "weak_odr",
    "linkonce", "linkonce_odr",
];
const VISIBILITIES: &[&str] = &["", "hidden", "protected"];
const UNNAMED_ADDRESSES: &[&str] = &["", "unnamed_addr", "local_unnamed_addr"];
const DLL_STORAGE: &[&str] = &["", "dllimport", "dllexport"];
/// Zig writes the third where the linkage implies the second.
const PREEMPTION: &[&str] = &["", "dso_local", ""];
const INITIALIZATION: &[&str] = &["", "externally_initialized"];
const COMDAT_KINDS: [ComdatKind; 5] =
    [ComdatKind::Any, ComdatKind::ExactMatch, ComdatKind::Largest, ComdatKind::NoDeduplicate, ComdatKind::SameSize];

struct SymbolRecord<'a> {
    code: u64,
    name: Name<'a>,
    /// Its index among the module's records.
    record: usize,
    body: Option<usize>,
}

/// The module's globals, named and numbered, and what their records refer to.
#[derive(Default)]
pub struct Symbols<'a> {
    /// By [`GlobalId`].
    records: Vec<SymbolRecord<'a>>,
    /// By the numbers that they have as values.
    ids: Vec<GlobalId>,
    sections: Vec<Vec<u8>>,
    collectors: Vec<Vec<u8>>,
}

impl<'a> Symbols<'a> {
    /// Also enters the names and comdats in `module`, and the bodies and addresses in `index`.
    pub fn read(index: &mut BitcodeIndex<'a>, module: &mut Module<'a>) -> Result<Self> {
        let (outline, mut symbols, mut found) = (&index.outline, Self::default(), Vec::new());
        let mut blocks = outline.blocks(block::FUNCTION);
        for (record, (code, mut fields)) in outline.records().enumerate() {
            match code {
                module::VARIABLE | module::FUNCTION | module::ALIAS | module::IFUNC => {
                    let (name, mut body) = (outline.name(&mut fields)?, None);
                    let [ty, second, third] = fields.take()?;
                    let space = match code {
                        module::VARIABLE => second >> 2,
                        module::FUNCTION => 0,
                        _ => second,
                    };
                    let segment = construct::segment_of(space, fields.pos)?;
                    index.global_segments.extend(segment.map(|segment| (found.len() as u32, segment)));
                    if code == module::FUNCTION && third == 0 {
                        let block = blocks.next().ok_or_else(|| damaged(fields.pos, "this function has no body"))?;
                        let (span, metadata, locations) =
                            (outline.stream.span_of(block), <_>::default(), <_>::default());
                        body = Some(index.bodies.len());
                        index.bodies.push(EncodedBody {
                            block,
                            span,
                            ty,
                            name,
                            labels: Vec::new(),
                            metadata,
                            locations,
                        });
                    }
                    found.push((found.len(), SymbolRecord { code, name: name.into(), record, body }));
                }
                module::COMDAT => {
                    let (name, number) = (outline.name(&mut fields)?.into(), fields.next()?);
                    let kind = entry(&COMDAT_KINDS, number.wrapping_sub(1));
                    module
                        .comdats
                        .push(Comdat { name, kind: *kind.ok_or_else(|| fields.unknown("comdat kind", number))? });
                }
                module::SECTION_NAME => symbols.sections.push(characters(fields.rest)),
                module::GC_NAME => symbols.collectors.push(characters(fields.rest)),
                module::TRIPLE | module::DATA_LAYOUT | module::SOURCE_FILENAME | module::ASM => {}
                // These serve LLVM's own reader and linker, and its assembler's choice of features.
                module::VERSION | module::SYMBOL_TABLE_OFFSET | module::HASH | module::GUID_LIST => {}
                module::ASM_PROPERTY => {}
                _ => return Err(fields.unknown("module record", code)),
            }
        }
        if let Some(spare) = blocks.next() {
            return Err(damaged(outline.stream.span_of(spare).start, "this body belongs to no function"));
        }
        crate::ir::sort_by_rank(&mut found, |(_, symbol)| {
            PRINTED_ORDER.iter().take_while(|&&code| code != symbol.code).count() as u32
        });
        symbols.ids.resize(found.len(), GlobalId::new(0));
        module.by_name.reserve(found.len());
        let mut unnamed = Vec::new();
        for (value, symbol) in found {
            let (id, pos) = (GlobalId::new(symbols.records.len()), outline.record(symbol.record).pos);
            if symbol.name.is_empty() {
                unnamed.push(id);
            } else {
                verify::symbol_name(&symbol.name, pos)?;
                if module.by_name.insert(symbol.name.clone(), id).is_some() {
                    let name = String::from_utf8_lossy(&symbol.name);
                    return Err(Fault::at(pos, format!("'@{name}' is defined twice")));
                }
            }
            symbols.ids[value] = id;
            symbols.records.push(symbol);
        }
        for (number, id) in unnamed.into_iter().enumerate() {
            let name = &mut symbols.records[id.index()].name;
            *name = number.to_string().into_bytes().into();
            if module.by_name.contains_key(name) {
                *name = construct::free_name(module, name);
            }
            module.by_name.insert(name.clone(), id);
        }
        index.constants.list.extend(symbols.ids.iter().map(|&id| {
            let is_intrinsic = construct::has_no_address(&symbols.records[id.index()].name);
            let form = if is_intrinsic { ConstantForm::Intrinsic(id) } else { ConstantForm::Leaf(Op::Symbol(id, 0)) };
            EncodedConstant { ty: Type::PTR, type_id: u32::MAX, form }
        }));
        Ok(symbols)
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// The function that has this number as a value, and the index of its body.
    pub fn body_of(&self, value: u32) -> Option<(GlobalId, usize)> {
        let id = *self.ids.get(value as usize)?;
        Some((id, self.records[id.index()].body?))
    }
}

fn word(words: &[&'static str], number: u64, fields: Fields) -> Result<&'static [u8]> {
    entry(words, number).map(|word| word.as_bytes()).ok_or_else(|| fields.unknown("property", number))
}

/// Reads a field that stands for one of the text's words.
fn property(global: &mut Global, words: &[&'static str], fields: &mut Fields) -> Result<()> {
    match word(words, fields.optional(), *fields)? {
        b"" => Ok(()),
        word => construct::symbol_property(global, word, fields.pos).map(drop),
    }
}

fn tls_model(fields: &mut Fields) -> Result<Option<TlsModel>> {
    use TlsModel::*;
    let number = fields.optional();
    let models = [None, Some(GeneralDynamic), Some(LocalDynamic), Some(InitialExec), Some(LocalExec)];
    entry(&models, number).copied().ok_or_else(|| fields.unknown("TLS model", number))
}

/// Reads a field that holds an index plus one, or zero.
fn listed<'t, T>(items: &'t [T], fields: &mut Fields) -> Result<Option<&'t T>> {
    let index = fields.optional().checked_sub(1);
    index.map(|index| entry(items, index).ok_or_else(|| damaged(fields.pos, "this index is out of range"))).transpose()
}

/// Reads an alignment and a section.
fn placement(global: &mut Global, symbols: &Symbols, fields: &mut Fields) -> Result<()> {
    let number = fields.next()?;
    if let Some(bytes) = fields.alignment(number)? {
        global.align = verify::alignment(bytes, fields.pos)?;
    }
    let section = listed(&symbols.sections, fields)?;
    section.map_or(Ok(()), |name| construct::set_section(global, name.clone().into(), fields.pos))
}

impl<'a> Decoder<'a, '_> {
    pub(super) fn globals(&mut self, symbols: &Symbols<'a>, out: &mut Globals<'a>) -> Result<()> {
        for symbol in &symbols.records {
            let mut fields = self.index.outline.record(symbol.record);
            fields.take::<2>()?;
            self.b.origin = fields.pos;
            self.b.forget_constants();
            let body = symbol.body.map(|body| self.index.bodies[body].span.clone());
            let kind = GlobalKind::Function { attrs: Default::default(), body };
            let mut global = Global::new(symbol.name.clone(), fields.pos, kind);
            let prototype = match symbol.code {
                module::FUNCTION => self.function_header(&mut global, fields, symbols, out).map(Some),
                module::VARIABLE => self.variable(&mut global, fields, symbols, out).map(|()| None),
                code => self.alias(&mut global, fields, code == module::IFUNC).map(|()| None),
            };
            let name = || String::from_utf8_lossy(&symbol.name);
            out.add(global, prototype.map_err(|fault| fault.within(&format!("in '@{}'", name())))?);
        }
        Ok(())
    }

    fn comdat(&self, fields: &mut Fields) -> Result<Option<ComdatId>> {
        match fields.optional().checked_sub(1) {
            Some(index) if index >= self.b.module.comdats.len() as u64 => {
                Err(damaged(fields.pos, format!("there is no comdat {index}")))
            }
            index => Ok(index.map(|index| ComdatId::new(index as usize))),
        }
    }

    fn function_header(
        &mut self,
        global: &mut Global<'a>,
        mut fields: Fields,
        symbols: &Symbols,
        out: &mut Globals<'a>,
    ) -> Result<Prototype> {
        let (index, pos) = (self.index, fields.pos);
        let [ty, conv, is_declaration] = fields.take()?;
        let (ty, defined) = (index.types.function(ty, pos)?, is_declaration == 0);
        property(global, LINKAGES, &mut fields)?;
        construct::check_function_linkage(global, defined)?;
        let list = index.attributes.list(fields.next()?, pos)?;
        placement(global, symbols, &mut fields)?;
        property(global, VISIBILITIES, &mut fields)?;
        let collector = listed(&symbols.collectors, &mut fields)?;
        property(global, UNNAMED_ADDRESSES, &mut fields)?;
        let prologue = fields.optional();
        property(global, DLL_STORAGE, &mut fields)?;
        global.comdat = self.comdat(&mut fields)?;
        let (prefix, personality) = (fields.optional(), fields.optional());
        property(global, PREEMPTION, &mut fields)?;
        for (is_present, what) in [(prefix != 0, "prefix"), (prologue != 0, "prologue")] {
            if is_present {
                return Err(Fault::at(pos, format!("'{what}' on a function is not supported")));
            }
        }

        let pool = &mut out.prototypes.parameters;
        let mark = pool.mark();
        for (&ty, group) in ty.parameters.iter().zip(list.parameters()) {
            if defined {
                verify::value_type(self.b.types, ty, pos)?;
            }
            verify::parameter(ty, group.attrs, pos)?;
            pool.push(Parameter { ty, attrs: group.attrs, name: pos });
        }
        if defined && ty.result != Type::VOID {
            verify::value_type(self.b.types, ty.result, pos)?;
        }
        let mut attributes = index.attributes.of_function(list);
        let mut prototype = Prototype {
            result_flags: list.result,
            conv: fields.convention(conv)?,
            flags: attributes.of_call(),
            builtin: self.b.declared_builtin(&global.name, defined, ty.result, ty.parameters.iter().copied(), pos)?,
            personality: personality.checked_sub(1).map(|value| self.symbol(id(value))).transpose()?.flatten(),
            profiled: attributes.profiled,
            ..Prototype::new(ty.result, pool.since(mark))
        };
        prototype.flags.set(CallFlags::VARIADIC, ty.variadic);
        if let Some(name) = collector {
            construct::set_collector(&mut prototype, name, pos)?;
        }
        if let GlobalKind::Function { body: Some(body), .. } = &global.kind {
            prototype.body = body.start;
        }
        attributes.describe(global, self.b.module);
        match attributes.refusal {
            Some(refusal) if global.is_defined() => Err(refusal),
            _ => Ok(prototype),
        }
    }

    fn variable(
        &mut self,
        global: &mut Global<'a>,
        mut fields: Fields,
        symbols: &Symbols,
        out: &mut Globals<'a>,
    ) -> Result<()> {
        let (index, pos) = (self.index, fields.pos);
        let [ty, flags, init] = fields.take()?;
        let ty = if init == 0 { index.types.any(ty, pos)? } else { index.types.sized(ty, pos)? };
        property(global, LINKAGES, &mut fields)?;
        let states_align = fields.rest.first() != Some(&0);
        placement(global, symbols, &mut fields)?;
        property(global, VISIBILITIES, &mut fields)?;
        global.tls = tls_model(&mut fields)?;
        for words in [UNNAMED_ADDRESSES, INITIALIZATION, DLL_STORAGE] {
            property(global, words, &mut fields)?;
        }
        global.comdat = self.comdat(&mut fields)?;
        let list = index.attributes.list(fields.optional(), pos)?;
        property(global, PREEMPTION, &mut fields)?;

        let size = self.b.object_size(ty, pos)?;
        let init = init.checked_sub(1).map(|value| self.initializer(id(value), ty)).transpose()?;
        global.kind = GlobalKind::Variable { constant: flags & 1 != 0, size, init: init.map(Box::new) };
        if ty != UNSIZED {
            global.align = self.b.variable_align(global, ty, states_align.then_some(global.align));
        }
        index.attributes.of_function(list).describe(global, self.b.module);
        self.b.finish_variable(global, ty, out)
    }

    fn alias(&mut self, global: &mut Global<'a>, mut fields: Fields, is_ifunc: bool) -> Result<()> {
        let (types, pos) = (&self.index.types, fields.pos);
        let [ty, _, target] = fields.take()?;
        property(global, LINKAGES, &mut fields)?;
        property(global, VISIBILITIES, &mut fields)?;
        let target = self.constant(id(target))?;
        global.kind = if is_ifunc {
            self.b.ifunc(target, pos)?
        } else {
            property(global, DLL_STORAGE, &mut fields)?;
            global.tls = tls_model(&mut fields)?;
            property(global, UNNAMED_ADDRESSES, &mut fields)?;
            let size = self.b.object_size(types.any(ty, pos)?, pos)?;
            self.b.alias(target, size, types.function(ty, pos).is_ok(), pos)?
        };
        property(global, PREEMPTION, &mut fields)
    }
}
