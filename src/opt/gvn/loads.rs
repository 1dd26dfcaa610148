//! Load forwarding: a load gives what was last stored or loaded there, or what a constant global holds.

use super::Gvn;
use super::scoped::Scoped;
use crate::analysis::alias::{Aliases, Transfer};
use crate::analysis::cfg::Predecessors;
use crate::analysis::memory_ssa::{MemorySsa, MemoryState};
use crate::ir::{Access, AliasTag, Block, CallFlags, CastOp, Contents, Context, Function, Intrinsic, Op, Type, Value};
use crate::opt::{constant_intrinsics, constant_memory};

pub struct Loads<'a> {
    aliases: Aliases<'a>,
    pub memory: MemorySsa<'a>,
    /// What some bytes held in some state, and as what type, by their address and number.
    contents: Scoped<(Value, u32), (Value, MemoryState, AliasTag)>,
    /// The latest call of a function that only reads, by its callee and last argument.
    calls: Scoped<[Value; 2], Value>,
}

impl<'a> Loads<'a> {
    pub fn new(f: &Function, predecessors: &Predecessors, cx: &Context<'a>) -> Self {
        let memory = MemorySsa::new(f, predecessors, cx.arena);
        Self { aliases: Aliases::new(f, cx), memory, contents: Scoped::new(), calls: Scoped::new() }
    }

    pub fn rewind(&mut self, in_scope: impl Fn(Block) -> bool + Copy) {
        self.contents.rewind(in_scope);
        self.calls.rewind(in_scope);
    }
}

/// The bytes of a type that has a meaning for each of their bits.
fn whole_bytes(ty: Type) -> Option<u32> {
    (!ty.is_aggregate() && ty.total_bits().is_multiple_of(8)).then(|| ty.store_size())
}

fn tag_of(f: &Function, access: Value) -> AliasTag {
    f.op(access).access().map_or(AliasTag::NONE, |access| access.tag)
}

impl Gvn<'_, '_> {
    /// What the place of a load or store is known to hold before it.
    fn recall(&mut self, access: Value, key: (Value, u32)) -> Option<Value> {
        let Loads { aliases, memory, contents, .. } = self.loads.as_mut()?;
        let ((held, then, _), now) = (contents.get(key)?, memory.before(access));
        if then == now {
            return Some(held);
        }
        // A store may give its bytes a new type, so a write of any type before it counts.
        let place = aliases.accessed(self.f, access);
        let place = if matches!(self.f.op(access), Op::Store(_)) { place.untyped() } else { place };
        let clobbers = |writer| aliases.may_write(self.f, writer, &place);
        memory.is_unclobbered([then, now], &self.predecessors, clobbers).then_some(held)
    }

    fn remember(&mut self, access: Value, key: (Value, u32), held: Value) {
        if let Some(loads) = &mut self.loads {
            loads.contents.insert(self.block, key, (held, loads.memory.after(access), tag_of(self.f, access)));
        }
    }

    pub(super) fn load(&mut self, load: Value) -> Option<Value> {
        let (ty, address) = (self.f.ty(load), self.f.args(load)[0]);
        if let (Op::Symbol(id, offset), Some(_)) = (self.f.op(address), &self.loads)
            && let Some(op) = constant_memory::read(self.cx.module, id, offset, ty)
        {
            return Some(self.literal(op, ty));
        }
        let key = (address, whole_bytes(ty)?);
        let held = self.recall(load, key);
        self.remember(load, key, held.unwrap_or(load));
        let held = self.leader(held?);
        let cast = match (self.f.ty(held), ty) {
            (from, to) if from == to => None,
            (Type::PTR, Type::I32) => Some(CastOp::PtrToInt),
            (Type::I32, Type::PTR) => Some(CastOp::IntToPtr),
            (from, to) if from.lane() == Type::PTR || to.lane() == Type::PTR => return None,
            _ => Some(CastOp::Bitcast),
        };
        self.cx.count(|| "load-forwarding: loads".into());
        Some(cast.map_or(held, |cast| self.build(Op::Cast(cast), ty, &[held])))
    }

    /// Keeps a store, unless it changes neither the bytes nor their type.
    pub(super) fn store(&mut self, store: Value) {
        let [stored, address] = self.f.operands(store);
        if self.loads.is_some() && matches!(self.f.op(stored), Op::Undef | Op::Poison) {
            return;
        }
        let key = whole_bytes(self.f.ty(stored)).map(|size| (address, size));
        let was_there = |key| {
            self.loads
                .as_ref()
                .and_then(|loads| loads.contents.get(key))
                .is_some_and(|(held, _, tag)| held == stored && tag == tag_of(self.f, store))
        };
        if key.filter(|&key| was_there(key)).and_then(|key| self.recall(store, key)).is_none() {
            self.list.push(store);
        }
        if let Some(key) = key {
            self.remember(store, key, stored);
        }
    }

    /// An earlier call that must give the same as one that only reads.
    pub(super) fn recall_call(&mut self, call: Value) -> Option<Value> {
        let (Loads { memory, calls, .. }, f) = (self.loads.as_mut()?, &*self.f);
        let (Op::Call(id), operands) = (f.op(call), f.args(call)) else { return None };
        let key = [operands[0], operands[operands.len() - 1]];
        let reads_nothing = f.calls[id].flags.contains(CallFlags::NO_READ)
            && f.args(call).iter().all(|&it| f.ty(it) != Type::PTR || it == key[0]);
        let is_same = |&earlier: &Value| {
            f.args(earlier) == operands
                && f.ty(earlier) == f.ty(call)
                && (reads_nothing
                    || f.calls[id].flags.contains(CallFlags::NO_HIDDEN_READ)
                        && memory.after(earlier) == memory.after(call))
        };
        let earlier = calls.get(key).filter(is_same);
        calls.insert(self.block, key, earlier.unwrap_or(call));
        earlier
    }

    pub(super) fn intrinsic_with_effect(&mut self, value: Value) {
        if self.f.op(value) == Op::Intrinsic(Intrinsic::ObjectSize)
            && let Some(size) = constant_intrinsics::object_size(self.f, self.cx.module, value)
        {
            let size = self.constant(self.f.ty(value), size);
            self.f.contents |= Contents::UNSIMPLIFIED;
            return self.replace(value, size);
        }
        let Some(Transfer { to, from, is_fill, size }) = Transfer::of(self.f, value).filter(|_| self.loads.is_some())
        else {
            return self.list.push(value);
        };
        let (ty, access) = match size {
            _ if size == Some(0) || to == from => return,
            Some(size @ (1 | 2 | 4 | 8)) => (Type::int(8 * size), Access::UNALIGNED),
            _ => return self.list.push(value),
        };
        let contents = match (self.f.op(from), is_fill) {
            (Op::Const(byte), true) => self.constant(ty, byte.get() * 0x0101_0101_0101_0101),
            (_, true) => return self.list.push(value),
            (Op::Symbol(id, offset), _) if let Some(op) = constant_memory::read(self.cx.module, id, offset, ty) => {
                self.literal(op, ty)
            }
            _ => {
                let load = self.f.add(Op::Load(access), ty, &[from], self.pos);
                self.list.push(load);
                load
            }
        };
        self.f.redefine(value, Op::Store(access), &[contents, to]);
        self.store(value);
    }
}
