//! Jumps and small blocks, for passes that work without the editor.

use smallvec::SmallVec;

use crate::ir::{Block, BlockData, Edge, Function, Op, Pos, Span, Type, Value};

pub fn jump(f: &mut Function, target: Block, args: Span<Value>, pos: Pos) -> Value {
    let edges = f.edges.add(&[Edge { target, args, weight: 0 }]);
    f.add(Op::Jump(edges), Type::VOID, &[], pos)
}

pub fn become_jump(f: &mut Function, terminator: Value, target: Block, args: Span<Value>) {
    let edges = f.edges.add(&[Edge { target, args, weight: 0 }]);
    f.redefine(terminator, Op::Jump(edges), &[]);
}

/// A new block that runs `body`, and passes its parameters on to `target`.
pub fn block_before(f: &mut Function, target: Block, mut body: Vec<Value>, pos: Pos) -> Block {
    let params: SmallVec<[Value; 4]> = f.blocks[target].params.indices().map(|at| f.duplicate(f.lists[at])).collect();
    let args = f.lists.add(&params);
    body.push(jump(f, target, args, pos));
    f.blocks.push(BlockData { params: f.lists.add(&params), insts: f.lists.add(&body) })
}
