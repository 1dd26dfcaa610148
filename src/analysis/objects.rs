//! Which object each pointer points into, and which objects' addresses escape.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::alias::Transfer;
use super::purity;
use crate::ir::{Function, GlobalId, GlobalKind, Module, Op, ParamFlags, Sets, Slot, Table, Type, Value};

/// How many instructions that are younger than the analysis a pointer is followed through.
const DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Object {
    Slot(Slot),
    Global(GlobalId),
    /// What a parameter points to. It is unique if that is `noalias` or `byval`.
    Argument {
        value: Value,
        is_unique: bool,
    },
    /// A dynamic `alloca`, or the `noalias` result of a call.
    Allocation(Value),
    /// Any object but one of this function's whose address has not escaped.
    Escaped,
    Any,
}

impl Object {
    /// Whether it is apart from all that the caller can reach in other ways.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Slot(_) | Self::Allocation(_) | Self::Argument { is_unique: true, .. })
    }

    #[inline]
    pub fn is_constant(self, module: &Module) -> bool {
        matches!(self, Self::Global(id) if matches!(module[id].kind, GlobalKind::Variable { constant: true, .. }))
    }
}

pub struct Objects<'a> {
    objects: Table<'a, Value, Object>,
    escaped_slots: Table<'a, Slot, bool>,
    escaped_values: Table<'a, Value, bool>,
}

impl<'a> Objects<'a> {
    pub fn new(f: &Function, arena: &'a Bump) -> Self {
        let calls_setjmp = purity::calls_setjmp(f);
        let mut this = Self {
            objects: Table::new(arena, f.insts.len(), Object::Escaped),
            escaped_slots: Table::new(arena, f.slots.len(), calls_setjmp),
            escaped_values: Table::new(arena, f.insts.len(), calls_setjmp),
        };
        for (&value, attrs) in f.params(Function::ENTRY).iter().zip(&f.param_attrs[f.signature.params]) {
            let is_unique = attrs.flags.contains(ParamFlags::NO_ALIAS) || attrs.flags.is_copied();
            this.objects[value] = Object::Argument { value, is_unique };
        }
        let mut flow = PointerFlow::new(f, arena);
        for &value in f.order.iter().flat_map(|&block| f.body(block)) {
            flow.visit(f, value);
            match f.op(value) {
                Op::Alloca(_) => this.objects[value] = Object::Allocation(value),
                Op::Call(call) if f.calls[call].result.contains(ParamFlags::NO_ALIAS) => {
                    this.objects[value] = Object::Allocation(value);
                }
                _ => {}
            }
        }
        this.settle(f, flow, arena);
        this
    }

    /// A web of parameters and selects points into an object if all its sources do. If not, they escape.
    fn settle(&mut self, f: &Function, mut flow: PointerFlow, arena: &Bump) {
        let mut origins = Table::new(arena, f.insts.len(), None);
        for &(merge, source) in &flow.sources {
            let (origin, object) = (&mut origins[flow.webs.leader(merge)], self.of(f, source));
            *origin = Some(if origin.is_none_or(|origin| origin == object) { object } else { Object::Escaped });
        }
        for &(merge, source) in &flow.sources {
            if origins[flow.webs.leader(merge)] == Some(Object::Escaped) {
                flow.escaping.push(source);
            }
        }
        for &value in &flow.derived {
            let root = flow.roots[value];
            self.objects[value] = origins[flow.webs.leader(root)].unwrap_or_else(|| self.of(f, root));
        }
        for &pointer in &flow.escaping {
            match self.of(f, pointer) {
                Object::Slot(slot) => self.escaped_slots[slot] = true,
                Object::Argument { value, .. } | Object::Allocation(value) => self.escaped_values[value] = true,
                _ => {}
            }
        }
    }

    pub fn of(&self, f: &Function, mut pointer: Value) -> Object {
        for _ in 0..DEPTH {
            match (f.op(pointer), self.objects.get(pointer)) {
                (Op::Slot(slot), _) => return Object::Slot(slot),
                (Op::Symbol(id, _), _) => return Object::Global(id),
                (Op::Alias, _) | (Op::Gep { .. }, None) => pointer = f.args(pointer)[0],
                (_, Some(object)) => return object,
                (Op::Select, None) => return Object::Any,
                (_, None) => return Object::Escaped,
            }
        }
        Object::Any
    }

    /// Whether a pointer to it is stored, or otherwise goes where it cannot be followed.
    pub fn escapes(&self, object: Object) -> bool {
        match object {
            Object::Slot(slot) => self.escaped_slots.get(slot).unwrap_or(true),
            Object::Argument { value, .. } | Object::Allocation(value) => self.escaped_values[value],
            _ => true,
        }
    }

    /// Whether only pointers that are plainly based on it can reach it.
    pub fn is_private(&self, object: Object) -> bool {
        object.is_local() && !self.escapes(object)
    }
}

/// How pointers get from one value to another.
struct PointerFlow<'a> {
    /// What each pointer is an offset from.
    roots: Table<'a, Value, Value>,
    is_merge: Table<'a, Value, bool>,
    webs: Sets<'a, Value>,
    /// A block parameter or select, and a pointer from outside its web that it may be.
    sources: BumpVec<'a, (Value, Value)>,
    escaping: BumpVec<'a, Value>,
    /// The offsets, block parameters and selects.
    derived: BumpVec<'a, Value>,
}

impl<'a> PointerFlow<'a> {
    fn new(f: &Function, arena: &'a Bump) -> Self {
        let mut is_merge = Table::new(arena, f.insts.len(), false);
        let params = f.order[1..].iter().flat_map(|&block| f.params(block)).filter(|&&param| f.ty(param) == Type::PTR);
        let derived = BumpVec::from_iter_in(params.copied(), arena);
        derived.iter().for_each(|&param| is_merge[param] = true);
        Self {
            roots: Table::from_fn(arena, f.insts.len(), |value| value),
            is_merge,
            derived,
            webs: Sets::new(arena, f.insts.len()),
            sources: BumpVec::new_in(arena),
            escaping: BumpVec::with_capacity_in(2 * f.calls.len(), arena),
        }
    }

    fn visit(&mut self, f: &Function, value: Value) {
        let operands = f.args(value);
        match f.op(value) {
            Op::Gep { .. } => {
                self.roots[value] = self.roots[operands[0]];
                self.derived.push(value);
            }
            Op::Icmp(_) | Op::Lifetime(_) => {}
            Op::Load(access) if access.is_plain() => {}
            Op::Store(access) if access.is_plain() => self.escape(f, &operands[..1]),
            Op::Select => {
                self.is_merge[value] = true;
                self.derived.push(value);
                operands[1..].iter().for_each(|&arm| self.merge(f, value, arm));
            }
            Op::Call(call) => {
                self.escape(f, &operands[..1]);
                for (&operand, attrs) in operands[1..].iter().zip(&f.param_attrs[f.calls[call].params]) {
                    if !attrs.flags.contains(ParamFlags::NO_CAPTURE) && !attrs.flags.is_copied() {
                        self.escape(f, &[operand]);
                    }
                }
            }
            _ if Transfer::of(f, value).is_some() => {}
            op => {
                self.escape(f, operands);
                for edge in &f.edges[op.edges()] {
                    f.params(edge.target)
                        .iter()
                        .zip(&f.lists[edge.args])
                        .for_each(|(&param, &arg)| self.merge(f, param, arg));
                }
            }
        }
    }

    #[inline]
    fn escape(&mut self, f: &Function, values: &[Value]) {
        for &pointer in values.iter().filter(|&&value| f.ty(value) == Type::PTR) {
            self.escaping.push(pointer);
        }
    }

    #[inline]
    fn merge(&mut self, f: &Function, merge: Value, from: Value) {
        if f.ty(merge) != Type::PTR {
            return;
        }
        let root = self.roots[from];
        match f.op(from) {
            Op::Undef | Op::Poison => {}
            _ if self.is_merge[root] => self.webs.join(root, merge),
            _ => self.sources.push((merge, root)),
        }
    }
}
