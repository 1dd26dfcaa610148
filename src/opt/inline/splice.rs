//! Puts a copy of a callee in the place of a call.

use bumpalo::Bump;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::unwinding::Unwinding;
use crate::ir::{
    Align, Block, BlockData, Buffer, CallFlags, Contents, Function, FunctionFlags, Intrinsic, Marker, Op, ParamFlags,
    Pos, Slot, Span, StackSlot, Type, Value,
};
use crate::opt::copy::Copier;
use crate::opt::evaluate::Evaluation;
use crate::opt::jumps::{become_jump, block_before, jump};

/// What a caller must do from now on if its callee did.
const INHERITED: FunctionFlags = FunctionFlags::STACK_PROTECTOR
    .union(FunctionFlags::ALWAYS_PROTECT)
    .union(FunctionFlags::PROBE_STACK)
    .union(FunctionFlags::NO_JUMP_TABLES)
    .union(FunctionFlags::NO_IMPLICIT_FLOAT)
    .union(FunctionFlags::NULL_IS_VALID);

/// Walks the calls of one block after another, and cuts a block where it inlines.
#[derive(Default)]
pub struct Splicer {
    /// The block that the instructions since the last cut are in, and how many of them have been passed.
    block: Option<Block>,
    passed: usize,
    unwinding: Unwinding,
    arena: Bump,
}

impl Splicer {
    pub fn open(&mut self, block: Block) {
        (self.block, self.passed) = (Some(self.unwinding.body_of(block)), 0);
    }

    pub fn next(&mut self, f: &Function) -> Option<Value> {
        let rest = &f.body(self.block?)[self.passed..];
        let skipped = rest.iter().position(|&value| matches!(f.op(value), Op::Call(_)))?;
        self.passed += skipped + 1;
        Some(rest[skipped])
    }

    /// Inlines the call that [`Self::next`] gave last.
    pub fn inline(&mut self, f: &mut Function, call: Value, callee: &Function, evaluation: Option<&Evaluation>) {
        let (block, pos) = (self.block.expect("a block is open"), f[call].pos);
        let (insts, is_invoke) = (f.blocks[block].insts, f.is_invoke(call));
        let mut before = f.lists[insts][..self.passed - 1].to_vec();
        let first_slot = f.slots.len();
        let arguments = pass_arguments(f, call, callee, &mut before);
        let copies: SmallVec<[Slot; 4]> = (first_slot..f.slots.len()).map(Slot::new).collect();

        let first_block = f.blocks.len();
        self.arena.reset();
        Copier::new(callee, evaluation, &self.arena).inline(f, &arguments, pos);
        let copied: Vec<Block> = (first_block..f.blocks.len()).map(Block::new).collect();
        let unmarked = unmarked_slots(f, first_slot, &copied)
            .filter(|slot| !copies.contains(slot))
            .collect::<SmallVec<[Slot; 4]>>();
        before.extend(unmarked.iter().map(|&slot| mark(f, Marker::Start(slot), pos)));
        let mut after: Vec<Value> =
            copies.iter().chain(&unmarked).map(|&slot| mark(f, Marker::End(slot), pos)).collect();
        if callee.insts.values().any(|inst| matches!(inst.op, Op::Alloca(_))) {
            let top = *before.push_mut(f.add(Op::Intrinsic(Intrinsic::StackSave), Type::PTR, &[], pos));
            after.push(f.add(Op::Intrinsic(Intrinsic::StackRestore), Type::VOID, &[top], pos));
        }

        // The call's value lives on as the parameter of the block that the returns lead to.
        let result: &[Value] = if f.ty(call) == Type::VOID { &[] } else { &[call] };
        f.redefine(call, Op::Param, &[]);
        let rest = BlockData { params: f.lists.add(result), insts: insts.slice(self.passed..insts.len()) };
        let rest = f.blocks.push(rest);
        let exit = if after.is_empty() { rest } else { block_before(f, rest, after, pos) };
        // The copied calls may see this frame, and may be inlined with this function's processor features.
        let mut outdated = CallFlags::TAIL;
        outdated.set(CallFlags::WEIGHED, f.attrs.features != callee.attrs.features);
        for &block in &copied {
            for at in f.blocks[block].insts.indices() {
                let value = f.lists[at];
                match f.op(value) {
                    Op::Call(call) => f.calls[call].flags -= outdated,
                    Op::Return => become_jump(f, value, exit, f[value].args),
                    _ => {}
                }
            }
        }
        before.push(jump(f, copied[0], Span::EMPTY, pos));
        f.blocks[block].insts = f.lists.add(&before);
        if is_invoke {
            let (terminator, edges) = (f.terminator(rest), f.op(f.terminator(rest)).edges());
            f.redefine(terminator, Op::Jump(edges.slice(0..1)), &[]);
            self.unwinding.redirect(f, &copied, f.edges[edges][1]);
        }
        f.personality = f.personality.or(callee.personality);
        f.attrs.flags |= callee.attrs.flags & INHERITED;
        f.contents |= Contents::UNSIMPLIFIED | Contents::INLINED | callee.contents & !Contents::OF_VALUES;
        (self.block, self.passed) = (Some(rest), 0);
    }
}

fn mark(f: &mut Function, marker: Marker, pos: Pos) -> Value {
    f.add(Op::Lifetime(marker), Type::VOID, &[], pos)
}

/// The values of the callee's parameters. A `byval` one gets its copy.
fn pass_arguments(f: &mut Function, call: Value, callee: &Function, before: &mut Vec<Value>) -> SmallVec<[Value; 8]> {
    let (mut arguments, pos) = (SmallVec::from(&f.args(call)[1..]), f[call].pos);
    for (argument, attrs) in arguments.iter_mut().zip(&callee.param_attrs[callee.signature.params]) {
        if attrs.flags.contains(ParamFlags::BYVAL) {
            let slot =
                StackSlot { buffer: Buffer::LargeArray, ..StackSlot::new(attrs.size, attrs.align.max(Align::of(4))) };
            let slot = f.slots.push(slot);
            let copy = f.add(Op::Slot(slot), Type::PTR, &[], pos);
            let operands = [copy, *argument, f.constant(Type::I32, attrs.size.into()), f.constant(Type::I1, 0)];
            before.extend([
                mark(f, Marker::Start(slot), pos),
                f.add(Op::Intrinsic(Intrinsic::Memcpy), Type::VOID, &operands, pos),
            ]);
            *argument = copy;
        }
    }
    arguments
}

/// The new slots that the callee says nothing about the lifetime of.
fn unmarked_slots(f: &Function, first: usize, blocks: &[Block]) -> impl Iterator<Item = Slot> + use<> {
    let mut is_marked = vec![false; f.slots.len() - first];
    for &value in blocks.iter().filter(|_| first < f.slots.len()).flat_map(|&block| f.body(block)) {
        if let Op::Lifetime(Marker::Start(slot)) = f.op(value) {
            is_marked[slot.as_u32() as usize - first] = true;
        }
    }
    (first as u32..).map(Slot::from_u32).zip(is_marked).filter_map(|(slot, is_marked)| (!is_marked).then_some(slot))
}
