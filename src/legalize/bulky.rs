//! Keeps large aggregate values in memory, where flattening would make thousands of parts of each.
//!
//! Such a value stands for a stack slot that only its own definition writes, or for a member of one.
//! Afterwards a large type is left only where it crosses a call or a volatile access, which do touch every part.

use smallvec::{SmallVec, smallvec};

use super::runtime::temporary;
use super::split::Values;
use crate::ir::{
    Access, Align, Block, Context, Editor, Function, Inst, Intrinsic, Op, Result, Table, Type, Types, Value,
};

const LARGEST_FLATTENED: u64 = 256;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let types = &cx.module.types;
    if !f.insts.values().any(|inst| is_bulky(types, inst.ty)) {
        return Ok(());
    }
    let places = Table::new(cx.arena, f.insts.len(), None);
    let (uses, mut copied) = (f.count_uses(cx.arena), Table::new(cx.arena, f.insts.len(), false));
    for pair in f.order.iter().flat_map(|&block| f.body(block).windows(2)) {
        copied[pair[0]] = matches!(f.op(pair[1]), Op::Store(_)) && f.args(pair[1])[0] == pair[0] && uses[pair[0]] == 1;
    }
    let mut memory = BulkyValues { types, places, uses, homes: f.locate_values(cx.arena), copied };
    let mut entered = None;
    Editor::new(f, cx.arena).rewrite(|e, value| {
        if matches!(e.f.op(value), Op::LandingPad(_)) {
            e.keep(value);
            return Ok(());
        }
        if entered.replace(e.block()) != Some(e.block()) {
            memory.enter_block(e);
        }
        memory.visit(e, value);
        Ok(())
    })
}

fn is_bulky(types: &Types, ty: Type) -> bool {
    ty.is_aggregate() && types.size(ty) > LARGEST_FLATTENED
}

struct BulkyValues<'a> {
    types: &'a Types,
    /// Where each large value is.
    places: Table<'a, Value, Option<Value>>,
    uses: Table<'a, Value, u32>,
    homes: Table<'a, Value, Block>,
    /// The loads that only feed the store right after them, and so need no slot.
    copied: Table<'a, Value, bool>,
}

impl BulkyValues<'_> {
    fn holds(&self, e: &Editor, value: Value) -> bool {
        is_bulky(self.types, e.f.ty(value))
    }

    fn enter_block(&mut self, e: &mut Editor) {
        if e.block() == Function::ENTRY {
            // An unwinding edge has no place for code, so the constants that edges carry are built here.
            let edges = e.f.order.iter().flat_map(|&block| e.f.successors(block));
            let constants = edges.flat_map(|edge| &e.f.lists[edge.args]).filter(|&&arg| e.f.op(arg).is_constant());
            let incoming = constants.chain(e.f.params(Function::ENTRY)).copied();
            for value in incoming.filter(|&value| self.holds(e, value)).collect::<Values>() {
                self.places[value] = Some(self.copy_of(e, value));
            }
            return;
        }
        // A parameter becomes an address. It may be that of a sibling, so all are read before any is written.
        let mut arrived = Values::new();
        for at in e.f.blocks[e.block()].params.indices() {
            let param = e.f.lists[at];
            if self.holds(e, param) {
                e.f.lists[at] = e.f.add(Op::Param, Type::PTR, &[], 0);
                self.places[param] = Some(e.f.lists[at]);
                arrived.push(param);
            }
        }
        // The first round copies each aside, and the second from there to its own slot.
        for &param in arrived.iter().chain(&arrived) {
            self.places[param] = Some(self.copy_of(e, param));
        }
    }

    fn visit(&mut self, e: &mut Editor, value: Value) {
        let Inst { op, ty, .. } = e.f[value];
        let args = Values::from_slice(e.f.args(value));
        let is_large = self.holds(e, value);
        let place = match op {
            Op::Load(access) | Op::Store(access) if access.volatile => return self.pass_through(e, value),
            Op::Load(_) if is_large => {
                self.places[value] = Some(args[0]);
                if self.copied[value] { args[0] } else { self.copy_of(e, value) }
            }
            Op::Store(_) if self.holds(e, args[0]) => return self.write(e, args[0], args[1]),
            Op::ExtractValue(index) if self.holds(e, args[0]) => {
                let whole = self.place(e, args[0]);
                let member = self.member(e, whole, e.f.ty(args[0]), index);
                if !is_large {
                    let loaded = e.load(ty, member, 0, Access::UNALIGNED);
                    return e.replace(value, loaded);
                }
                member
            }
            Op::InsertValue(index) if is_large => {
                // A chain of insertions builds its value in one slot.
                let continues = matches!(e.f.op(args[0]), Op::InsertValue(_))
                    && self.uses[args[0]] == 1
                    && self.homes[args[0]] == e.block();
                let place = if continues { self.place(e, args[0]) } else { self.copy_of(e, args[0]) };
                let member = self.member(e, place, ty, index);
                self.write(e, args[1], member);
                place
            }
            Op::Select if is_large => {
                let (yes, no) = (self.place(e, args[1]), self.place(e, args[2]));
                e.select(args[0], yes, no)
            }
            Op::Freeze if is_large => self.place(e, args[0]),
            _ => return self.pass_through(e, value),
        };
        self.places[value] = Some(place);
    }

    /// Edges carry addresses; anything else takes and gives whole values.
    fn pass_through(&mut self, e: &mut Editor, value: Value) {
        for at in e.f[value].args.indices() {
            let arg = e.f.lists[at];
            if let Some(place) = self.places.get(arg).flatten() {
                e.f.lists[at] = e.load(e.f.ty(arg), place, 0, Access::UNALIGNED);
            }
        }
        for edge in e.f.op(value).edges().indices() {
            for at in e.f.edges[edge].args.indices() {
                e.f.lists[at] = self.places.get(e.f.lists[at]).flatten().unwrap_or(e.f.lists[at]);
            }
        }
        e.keep(value);
        if self.holds(e, value) {
            self.places[value] = Some(self.copy_of(e, value));
        }
    }

    fn place(&self, e: &mut Editor, value: Value) -> Value {
        self.places[value].unwrap_or_else(|| self.copy_of(e, value))
    }

    fn member(&self, e: &mut Editor, address: Value, ty: Type, index: u32) -> Value {
        let (_, offset) = self.types.member(ty, index.into()).expect("the index was verified");
        e.offset(address, offset as u32)
    }

    fn copy_of(&self, e: &mut Editor, value: Value) -> Value {
        let slot = temporary(e, self.types.size(e.f.ty(value)) as u32, Align::of(4));
        self.write(e, value, slot);
        slot
    }

    /// Stores a value of any size.
    fn write(&self, e: &mut Editor, value: Value, address: Value) {
        let mut pending: SmallVec<[_; 1]> = smallvec![(value, address)];
        while let Some((value, address)) = pending.pop() {
            let ty = e.f.ty(value);
            let (routine, source) = match (e.f.op(value), self.places.get(value).flatten()) {
                (_, Some(place)) => (Intrinsic::Memmove, place),
                (Op::Undef | Op::Poison, _) => continue,
                (Op::Zero, _) if self.holds(e, value) => (Intrinsic::Memset, e.constant(Type::I8, 0)),
                (Op::Compose, _) if self.holds(e, value) => {
                    for (index, at) in e.f[value].args.indices().enumerate() {
                        pending.push((e.f.lists[at], self.member(e, address, ty, index as u32)));
                    }
                    continue;
                }
                _ => {
                    e.store(value, address, 0, Access::UNALIGNED);
                    continue;
                }
            };
            let (size, volatile) = (e.i32(self.types.size(ty) as i32), e.constant(Type::I1, 0));
            e.emit(Op::Intrinsic(routine), Type::VOID, &[address, source, size, volatile]);
        }
    }
}
