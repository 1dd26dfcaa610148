//! Alias analysis: whether an instruction may read or write some bytes.

use super::identity::Identity;
use super::objects::{Object, Objects};
use super::purity;
use crate::ir::{
    AliasTag, Align, BinaryOp, CallFlags, Context, FuncletPad, Function, GlobalKind, Intrinsic, Linkage, Marker,
    Module, Op, PadId, ParamFlags, Slot, Type, Value,
};

/// How many constant offsets an address is followed through.
const DEPTH: usize = 6;

/// `base + index * scale + offset`
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    pub base: Identity,
    pub index: Option<(Value, u32)>,
    pub offset: i32,
}

impl Pointer {
    pub fn of(f: &Function, address: Value) -> Self {
        let (mut base, mut index, mut total) = (f.resolve(address), None, 0i32);
        for _ in 0..DEPTH {
            let Op::Gep { scale, offset } = f.op(base) else { break };
            match (f.args(base), index) {
                (&[_, own], None) => {
                    let (own, added) = without_constant(f, f.resolve(own));
                    index = Some((own, scale));
                    total = total.wrapping_add(added.wrapping_mul(scale as i32));
                }
                ([_], _) => {}
                _ => break,
            }
            (base, total) = (f.resolve(f.args(base)[0]), total.wrapping_add(offset));
        }
        match f.op(base) {
            Op::Symbol(id, offset) => Self {
                base: Identity::Constant(Op::Symbol(id, 0), Type::PTR),
                index,
                offset: total.wrapping_add(offset),
            },
            _ => Self { base: Identity::of(f, base), index, offset: total },
        }
    }

    /// How far `other` lies behind it, if that is a constant.
    pub fn distance_to(self, other: Self) -> Option<i32> {
        (self.base == other.base && self.index == other.index).then(|| other.offset.wrapping_sub(self.offset))
    }
}

/// A sum as its variable part and its constant, so that `a[i]` and `a[i + 1]` are seen to be neighbours.
fn without_constant(f: &Function, index: Value) -> (Value, i32) {
    match (f.op(index), f.args(index)) {
        (Op::Binary(BinaryOp::Add), &[a, b]) if let Some(bits) = f.bits_of(b) => (f.resolve(a), bits as i32),
        _ => (index, 0),
    }
}

/// Some bytes of memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub object: Object,
    pub pointer: Pointer,
    /// If it is unknown, the bytes may lie anywhere in the object.
    pub size: Option<u32>,
    pub tag: AliasTag,
}

impl Place {
    pub fn whole(slot: Slot) -> Self {
        let pointer = Pointer { base: Identity::Constant(Op::Slot(slot), Type::PTR), index: None, offset: 0 };
        Self { object: Object::Slot(slot), pointer, size: None, tag: AliasTag::NONE }
    }

    /// The same bytes, whatever type they hold.
    pub fn untyped(self) -> Self {
        Self { tag: AliasTag::NONE, ..self }
    }

    pub fn covers(&self, other: &Self) -> bool {
        let start = self.pointer.distance_to(other.pointer).and_then(|distance| u32::try_from(distance).ok());
        matches!((start, self.size, other.size), (Some(start), Some(outer), Some(inner)) if start.saturating_add(inner) <= outer)
    }
}

/// A `memcpy`, `memmove` or `memset` that is not volatile.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Value,
    /// A pointer, or the byte of a `memset`.
    pub from: Value,
    pub is_fill: bool,
    pub size: Option<u32>,
}

impl Transfer {
    #[inline]
    pub fn of(f: &Function, value: Value) -> Option<Self> {
        use Intrinsic::{Memcpy, Memmove, Memset};
        let (Op::Intrinsic(which @ (Memcpy | Memmove | Memset)), &[to, from, size, volatile]) =
            (f.op(value), f.args(value))
        else {
            return None;
        };
        let size = f.bits_of(f.resolve(size)).and_then(|size| u32::try_from(size).ok());
        (f.bits_of(volatile) == Some(0)).then_some(Self { to, from, is_fill: which == Memset, size })
    }
}

pub struct Aliases<'a> {
    pub objects: Objects<'a>,
    module: &'a Module<'a>,
}

impl<'a> Aliases<'a> {
    pub fn new(f: &Function, cx: &Context<'a>) -> Self {
        Self { objects: Objects::new(f, cx.arena), module: cx.module }
    }

    pub fn place(&self, f: &Function, address: Value, size: Option<u32>) -> Place {
        let object = match self.objects.of(f, address) {
            Object::Global(id) if !matches!(self.module[id].kind, GlobalKind::Variable { .. }) => Object::Escaped,
            object => object,
        };
        Place { object, pointer: Pointer::of(f, address), size, tag: AliasTag::NONE }
    }

    /// What a load or store touches.
    pub fn accessed(&self, f: &Function, value: Value) -> Place {
        let (Op::Load(access) | Op::Store(access)) = f.op(value) else { unreachable!("it is a load or a store") };
        let (ty, address) = match *f.args(value) {
            [stored, address] => (f.ty(stored), address),
            ref operands => (f.ty(value), operands[0]),
        };
        let size =
            if ty.is_aggregate() { u32::try_from(self.module.types.size(ty)).ok() } else { Some(ty.store_size()) };
        Place { tag: access.tag, ..self.place(f, address, size) }
    }

    /// Whether reading it can never fault.
    pub fn is_dereferenceable(&self, f: &Function, place: &Place) -> bool {
        let bytes = match place.pointer.base {
            Identity::Constant(Op::Slot(slot), _) => f.slots[slot].size,
            Identity::Constant(Op::Symbol(id, _), _) => match self.module[id].kind {
                GlobalKind::Variable { size, .. } if self.module[id].linkage != Linkage::ExternWeak => size,
                _ => 0,
            },
            Identity::Computed(base) if matches!(place.object, Object::Argument { value, .. } if value == base) => {
                // Parameters are numbered in order.
                f.params(Function::ENTRY).binary_search(&base).map_or(0, |index| {
                    let attrs = f.param_attrs[f.signature.params][index];
                    attrs.size.max(attrs.dereferenceable.into())
                })
            }
            _ => 0,
        };
        let end = place.size.and_then(|size| size.checked_add(u32::try_from(place.pointer.offset).ok()?));
        place.pointer.index.is_none() && end.is_some_and(|end| end <= bytes)
    }

    /// The alignment that it is sure to have, whatever an access of it says.
    pub fn known_align(&self, f: &Function, place: &Place) -> Align {
        let of_base = match place.pointer {
            Pointer { index: Some(_), .. } => Align::of(1),
            Pointer { base: Identity::Constant(Op::Slot(slot), _), .. } => f.slots[slot].align,
            Pointer { base: Identity::Constant(Op::Symbol(id, _), _), .. } => self.module[id].align,
            _ => Align::of(1),
        };
        of_base.after(place.pointer.offset as u32)
    }

    pub fn may_alias(&self, a: &Place, b: &Place) -> bool {
        if let (Some(distance), Some(first), Some(second)) = (a.pointer.distance_to(b.pointer), a.size, b.size) {
            return (distance as u32) < first || (distance.wrapping_neg() as u32) < second;
        }
        self.may_be_same(a.object, b.object) && self.module.alias_tags.may_alias(a.tag, b.tag)
    }

    fn may_be_same(&self, a: Object, b: Object) -> bool {
        match (a, b) {
            _ if a == b => true,
            (Object::Any, _) | (_, Object::Any) => true,
            (Object::Escaped, other) | (other, Object::Escaped) => !self.objects.is_private(other),
            (Object::Global(_), Object::Global(_)) => false,
            _ => !a.is_local() && !b.is_local(),
        }
    }

    pub fn may_write(&self, f: &Function, value: Value, place: &Place) -> bool {
        !place.object.is_constant(self.module)
            && match f.op(value) {
                Op::Store(access) if access.is_plain() => self.may_alias(&self.accessed(f, value), place),
                Op::Lifetime(Marker::Start(slot) | Marker::End(slot)) => {
                    self.may_be_same(Object::Slot(slot), place.object)
                }
                // It ends the life of dynamic allocas.
                Op::Intrinsic(Intrinsic::StackRestore) if matches!(place.object, Object::Allocation(_)) => true,
                Op::Call(_) => self.call_touches(f, value, place, true),
                _ if let Some(it) = Transfer::of(f, value) => self.may_alias(&self.place(f, it.to, it.size), place),
                _ => writes_memory(f, value) && !self.objects.is_private(place.object),
            }
    }

    pub fn may_read(&self, f: &Function, value: Value, place: &Place) -> bool {
        match f.op(value) {
            Op::Load(access) if access.is_plain() => self.may_alias(&self.accessed(f, value), place),
            Op::Call(_) => self.call_touches(f, value, place, false),
            _ if let Some(it) = Transfer::of(f, value) => {
                !it.is_fill && self.may_alias(&self.place(f, it.from, it.size), place)
            }
            _ => reads_memory(f, value) && !self.objects.is_private(place.object),
        }
    }

    fn call_touches(&self, f: &Function, call: Value, place: &Place, writing: bool) -> bool {
        let Op::Call(id) = f.op(call) else { unreachable!("it is a call") };
        let (signature, arguments) = (&f.calls[id], &f.args(call)[1..]);
        let (spares_arguments, spares_others) = match writing {
            true => (CallFlags::NO_ARGUMENT_WRITE, CallFlags::NO_OTHER_WRITE),
            false => (CallFlags::NO_ARGUMENT_READ, CallFlags::NO_OTHER_READ),
        };
        if !signature.flags.contains(spares_others) && !self.objects.is_private(place.object) {
            return true;
        }
        arguments.iter().zip(&f.param_attrs[signature.params]).any(|(&argument, attrs)| {
            let is_touched = match attrs.flags.is_copied() {
                true => !writing,
                false => {
                    !(signature.flags.contains(spares_arguments)
                        || writing && attrs.flags.contains(ParamFlags::READ_ONLY))
                }
            };
            is_touched
                && f.ty(argument) == Type::PTR
                && self.may_be_same(self.place(f, argument, None).object, place.object)
        })
    }
}

/// Whether it may change memory that a load can see. What orders accesses between threads does.
#[inline]
pub fn writes_memory(f: &Function, value: Value) -> bool {
    match f.op(value) {
        Op::Call(call) => !f.calls[call].flags.contains(CallFlags::NO_ARGUMENT_WRITE | CallFlags::NO_OTHER_WRITE),
        Op::Alloca(_) => false,
        Op::LandingPad(pad) => fills_catch_object(f, pad),
        op => op.has_effect() && !op.is_terminator(),
    }
}

#[inline]
pub fn reads_memory(f: &Function, value: Value) -> bool {
    match f.op(value) {
        Op::Store(access) => !access.is_plain(),
        Op::Alloca(_) | Op::Lifetime(_) => false,
        Op::LandingPad(pad) => fills_catch_object(f, pad),
        op => !op.is_terminator() && !purity::is_pure(f, value),
    }
}

/// Microsoft's library does so before it enters a handler, perhaps with a copy constructor.
fn fills_catch_object(f: &Function, pad: PadId) -> bool {
    f.pads[pad].funclet == Some(FuncletPad::Catch)
}
