//! The walk that replaces a value by several parts. Aggregates, vectors and wide integers share it.
//!
//! A table keyed by value holds the parts. Block parameters get theirs first, and the walk then meets
//! every other definition before its uses, so nothing recurses and cycles are no special case.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};

use crate::ir::{Align, Context, Editor, Function, Inst, Op, Result, Signature, Span, Type, Value};

/// One piece of a split type, and where it lies in memory.
#[derive(Clone, Copy)]
pub struct TypePart {
    pub ty: Type,
    pub offset: u32,
}

pub type TypeParts = SmallVec<[TypePart; 4]>;
pub type Values = SmallVec<[Value; 4]>;

/// Which types a pass splits, and how.
pub trait Scheme: Sized {
    fn splits(&self, ty: Type) -> bool;

    /// The parts of a type that splits. There may be none, or just one.
    fn layout(&self, ty: Type) -> TypeParts;

    /// The parts of a constant that splits, other than `Undef`, `Poison` and `Zero`.
    fn constant(s: &mut Splitter<Self>, value: Value) -> Values;

    /// Whether [`Self::expand`] should see a load or store although none of its values split.
    #[inline]
    fn wants(&self, _f: &Function, _value: Value, _first_operand: Value) -> bool {
        false
    }

    /// Rewrites an instruction that takes or gives a split value, ending in [`Splitter::define`] if it has
    /// a result. What only moves values around can be left to [`Splitter::split`].
    fn expand(s: &mut Splitter<Self>, value: Value) -> Result<()>;
}

/// An [`Editor`] that knows the parts of each value.
pub struct Splitter<'s, 'a, S> {
    pub editor: &'s mut Editor<'a>,
    table: &'s mut BumpVec<'a, Span<Value>>,
    pub scheme: &'s mut S,
    pub cx: &'s Context<'s>,
}

/// Leaves no value of a type that `scheme` splits.
pub fn run<S: Scheme>(f: &mut Function, cx: &Context, mut scheme: S) -> Result<()> {
    let mut table = bumpalo::vec![in cx.arena; Span::EMPTY; f.insts.len()];
    let mut editor = Editor::new(f, cx.arena);
    Splitter { editor: &mut editor, table: &mut table, scheme: &mut scheme, cx }.split_params();
    let scheme = RefCell::new(scheme);
    editor.rewrite_where(
        #[inline(always)]
        |f, value| is_affected(f, &*scheme.borrow(), value),
        |editor, value| Splitter { editor, table: &mut table, scheme: &mut *scheme.borrow_mut(), cx }.visit(value),
    )
}

#[inline(always)]
fn is_affected(f: &Function, scheme: &impl Scheme, value: Value) -> bool {
    let Inst { op, ty, args, .. } = f[value];
    let splits = |&value: &Value| scheme.splits(f.ty(value));
    if let Some(operand) = f.typing_operand(value) {
        return scheme.splits(ty) | splits(&operand) | scheme.wants(f, value, operand);
    }
    scheme.splits(ty)
        || op == Op::Alias
        || f.lists[args].iter().any(splits)
        || f.edges[op.edges()].iter().any(|edge| f.lists[edge.args].iter().any(splits))
        || ty == Type::VOID && f.results(value).any(|result| splits(&result))
}

impl<S: Scheme> Splitter<'_, '_, S> {
    fn split_params(&mut self) {
        for index in 0..self.f.order.len() {
            let block = self.f.order[index];
            if !self.f.params(block).iter().any(|&param| self.scheme.splits(self.f.ty(param))) {
                continue;
            }
            let params = Values::from_slice(self.f.params(block));
            for &param in &params {
                let inst = self.f[param];
                if self.scheme.splits(inst.ty) {
                    let layout = self.scheme.layout(inst.ty);
                    let parts: Values =
                        layout.iter().map(|part| self.f.add_inst(Inst { ty: part.ty, ..inst })).collect();
                    self.define(param, &parts);
                }
            }
            let flat = self.flatten(&params);
            self.f.blocks[block].params = self.f.lists.add(&flat);
            if block == Function::ENTRY {
                self.f.signature = self.split_signature(self.f.signature, &params);
            }
        }
    }

    #[inline(never)]
    fn visit(&mut self, value: Value) -> Result<()> {
        match self.f.op(value) {
            // These were results of an instruction that has been rewritten.
            Op::Result(_) | Op::Alias => Ok(()),
            Op::Invoked(_) => S::expand(self, value).map(|()| self.hoist_above_invoke()),
            _ => S::expand(self, value),
        }
    }

    /// The parts of a value; the value alone if it does not split.
    pub fn parts(&mut self, value: Value) -> Values {
        let Inst { op, ty, .. } = self.f[value];
        if !self.scheme.splits(ty) {
            return smallvec![value];
        }
        match op {
            Op::Undef | Op::Poison => self.map_layout(ty, |s, part| s.f.add(op, part.ty, &[], 0)),
            Op::Zero => self.map_layout(ty, |s, part| s.zero(part.ty)),
            _ if op.is_constant() => S::constant(self, value),
            _ => Values::from_slice(&self.f.lists[self.table[value.index()]]),
        }
    }

    /// The parts of several values, end to end.
    pub fn flatten(&mut self, values: &[Value]) -> Values {
        let mut flat = Values::new();
        for &value in values {
            flat.extend_from_slice(&self.parts(value));
        }
        flat
    }

    /// Gives a value its parts, or if it does not split, its one replacement.
    pub fn define(&mut self, value: Value, parts: &[Value]) {
        if !self.scheme.splits(self.f.ty(value)) {
            return self.replace(value, parts[0]);
        }
        if self.table.len() <= value.index() {
            self.table.resize(value.index() + 1, Span::EMPTY);
        }
        self.cx.trace(parts.iter().map(|part| (value, part)));
        if self.f.debug.follows_values {
            let offsets = self.scheme.layout(self.f.ty(value)).into_iter().map(|part| part.offset);
            self.f.debug.parts.insert(value, offsets.zip(parts.iter().copied()).collect());
        }
        self.table[value.index()] = self.f.lists.add(parts);
    }

    /// The layout of any type: one that does not split is its own only part.
    pub fn layout(&self, ty: Type) -> TypeParts {
        if self.scheme.splits(ty) { self.scheme.layout(ty) } else { smallvec![TypePart { ty, offset: 0 }] }
    }

    pub fn map_layout(&mut self, ty: Type, mut make: impl FnMut(&mut Self, TypePart) -> Value) -> Values {
        self.layout(ty).into_iter().map(|part| make(self, part)).collect()
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_vector() || ty.is_aggregate() { self.f.add(Op::Zero, ty, &[], 0) } else { self.constant(ty, 0) }
    }

    /// Splits an instruction that treats all parts alike: a select on a scalar condition, a freeze, a load
    /// or store of whole parts, a terminator, or something with a list of arguments and results, as a call.
    pub fn split(&mut self, value: Value) {
        let Inst { op, ty, .. } = self.f[value];
        let args = Values::from_slice(self.f.args(value));
        let parts: Values = match op {
            Op::Select => {
                let (yes, no) = (self.parts(args[1]), self.parts(args[2]));
                yes.into_iter().zip(no).map(|(yes, no)| self.select(args[0], yes, no)).collect()
            }
            Op::Freeze => self.parts(args[0]).into_iter().map(|part| self.freeze(part)).collect(),
            Op::Load(access) => self.map_layout(ty, |s, part| s.load(part.ty, args[0], part.offset, access)),
            Op::Store(access) => {
                for (part, place) in self.parts(args[0]).into_iter().zip(self.layout(self.f.ty(args[0]))) {
                    self.store(part, args[1], place.offset, access);
                }
                return;
            }
            _ => return self.split_lists(value, &args),
        };
        self.define(value, &parts);
    }

    fn freeze(&mut self, part: Value) -> Value {
        let ty = self.f.ty(part);
        if self.f.bits_of(part).is_some() { part } else { self.emit(Op::Freeze, ty, &[part]) }
    }

    fn split_lists(&mut self, value: Value, args: &[Value]) {
        let mut op = self.f.op(value);
        if let Op::Call(id) = op {
            let signature = self.split_signature(self.f.calls[id], &args[1..]);
            op = Op::Call(self.f.calls.push(signature));
        }
        for edge in op.edges().indices() {
            let args = Values::from_slice(&self.f.lists[self.f.edges[edge].args]);
            let flat = self.flatten(&args);
            self.f.edges[edge].args = self.f.lists.add(&flat);
        }
        let args = self.flatten(args);
        let results = self.f.results(value);
        let layouts: SmallVec<[TypeParts; 1]> = results.clone().map(|result| self.layout(self.f.ty(result))).collect();
        let types: SmallVec<[Type; 4]> = layouts.iter().flatten().map(|part| part.ty).collect();
        let mut new_results = self.emit_many(op, &types, &args);
        for (result, layout) in results.zip(&layouts) {
            let parts: Values = new_results.by_ref().take(layout.len()).collect();
            self.define(result, &parts);
        }
    }

    /// Each part is passed as the whole would have been, and the first carries its alignment.
    fn split_signature(&mut self, signature: Signature, args: &[Value]) -> Signature {
        let mark = self.f.param_attrs.mark();
        for (index, &arg) in signature.params.indices().zip(args) {
            let mut attrs = self.f.param_attrs[index];
            for _ in self.layout(self.f.ty(arg)) {
                self.f.param_attrs.push(attrs);
                attrs.align = Align::default();
            }
        }
        Signature { params: self.f.param_attrs.since(mark), ..signature }
    }
}

impl<'a, S> Deref for Splitter<'_, 'a, S> {
    type Target = Editor<'a>;

    #[inline]
    fn deref(&self) -> &Editor<'a> {
        self.editor
    }
}

impl<'a, S> DerefMut for Splitter<'_, 'a, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Editor<'a> {
        self.editor
    }
}
