//! Sends the exceptions of code that was inlined at an `invoke` to that one's landing pad.

use rustc_hash::FxHashMap;

use crate::ir::{Block, BlockData, CallFlags, Edge, FuncletPad, Function, Op, Span, Type, Value};
use crate::opt::jumps::{become_jump, jump};

/// For each landing pad that has been split, the block with all but its `landingpad`.
#[derive(Default)]
pub struct Unwinding(FxHashMap<Block, Block>);

impl Unwinding {
    /// Where the instructions of a block are now.
    pub fn body_of(&self, block: Block) -> Block {
        self.0.get(&block).copied().unwrap_or(block)
    }

    pub fn redirect(&mut self, f: &mut Function, blocks: &[Block], outer: Edge) {
        let Op::LandingPad(pad) = f.op(f.body(outer.target)[0]) else {
            unreachable!("an invoke unwinds to a landing pad")
        };
        let outer_pad = f.pads[pad].clone();
        for &block in blocks {
            if let Op::LandingPad(inner) = f.op(f.body(block)[0]) {
                f.pads[inner].cleanup |= outer_pad.cleanup;
                let new: Vec<_> = outer_pad
                    .clauses
                    .iter()
                    .filter(|clause| !f.pads[inner].clauses.contains(clause))
                    .cloned()
                    .collect();
                f.pads[inner].clauses.extend(new);
            }
            let terminator = f.terminator(block);
            match f.op(terminator) {
                Op::Resume => {
                    let args = [&f.lists[outer.args], f.args(terminator)].concat();
                    let (body, args) = (self.split(f, outer.target), f.lists.add(&args));
                    become_jump(f, terminator, body, args);
                }
                Op::Unwind(edges) if leaves_function(f, edges) => {
                    let onward = Edge { args: f.lists.duplicate(outer.args), weight: 0, ..outer };
                    let edges = [&f.edges[edges], &[onward]].concat();
                    f[terminator].op = Op::Unwind(f.edges.add(&edges));
                }
                _ => {}
            }
            make_invokes(f, block, outer);
        }
    }

    /// The rest of the block keeps its values: its parameters, and the exception as one more.
    fn split(&mut self, f: &mut Function, pad: Block) -> Block {
        *self.0.entry(pad).or_insert_with(|| {
            let BlockData { params, insts } = f.blocks[pad];
            let old = [&f.lists[params], &f.lists[insts][..1]].concat();
            let new: Vec<Value> = old.iter().map(|&value| f.duplicate(value)).collect();
            let (exception, own) = (old[params.len()], new[params.len()]);
            f.redefine(exception, Op::Param, &[]);
            let body = BlockData { params: f.lists.add(&old), insts: insts.slice(1..insts.len()) };
            let (body, args) = (f.blocks.push(body), f.lists.add(&new));
            let jump = jump(f, body, args, f[own].pos);
            f.blocks[pad] = BlockData { params: f.lists.add(&new[..params.len()]), insts: f.lists.add(&[own, jump]) };
            body
        })
    }
}

/// Whether a `cleanupret` or a `catchswitch` unwinds to the caller.
fn leaves_function(f: &Function, edges: Span<Edge>) -> bool {
    f.edges[edges].last().is_none_or(|edge| FuncletPad::of(f, edge.target) == Some(FuncletPad::Catch))
}

/// Ends a block after each call that may throw. Assembly that may is never inlined.
fn make_invokes(f: &mut Function, mut block: Block, outer: Edge) {
    let settled = CallFlags::NO_UNWIND | CallFlags::INVOKE;
    let may_throw = |f: &Function, value| matches!(f.op(value), Op::Call(id) if !f.calls[id].flags.intersects(settled));
    while let Some(index) = f.body(block).iter().position(|&value| may_throw(f, value)) {
        let (insts, call) = (f.blocks[block].insts, f.body(block)[index]);
        if let Op::Call(call) = f.op(call) {
            f.calls[call].flags |= CallFlags::INVOKE;
        }
        let rest = f.blocks.push(BlockData { params: Span::EMPTY, insts: insts.slice(index + 1..insts.len()) });
        let edges = [
            Edge { target: rest, args: Span::EMPTY, weight: 0 },
            Edge { args: f.lists.duplicate(outer.args), weight: 0, ..outer },
        ];
        let edges = f.edges.add(&edges);
        let end = f.add(Op::Invoked(edges), Type::VOID, &[], f[call].pos);
        let own = [&f.lists[insts][..=index], &[end]].concat();
        (f.blocks[block].insts, block) = (f.lists.add(&own), rest);
    }
}
