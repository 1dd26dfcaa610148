//! Global value numbering, in one walk down the dominator tree.
//!
//! Each instruction is folded, simplified and then looked up among the earlier ones. A branch that is decided
//! on the way leaves its other arm unvisited, so constants propagate as in SCCP, but not round a loop.

mod combine;
mod conditions;
mod library;
mod loads;
mod scoped;
mod vectors;

use bumpalo::collections::Vec as BumpVec;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{constant_folding, dce, rules};
use crate::analysis::cfg::{self, Incoming, Predecessors};
use crate::analysis::{Dominators, purity};
use crate::config::Optimizations;
use crate::ir::{BinaryOp, Bits, Block, Contents, Context, Flags, Function, Inst, Op, Pos, Result, Table, Type, Value};
use conditions::Conditions;
use loads::Loads;
use scoped::Scoped;

/// How often the result of a simplification is simplified again.
const DEPTH: u32 = 8;
/// How deep among the operands of a number any rule or question about its bits looks for a flag.
const FLAGGED: u32 = 6;
/// More entries than this are seldom in scope at once.
const SCOPE: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    operands: [Value; 3],
}

struct Gvn<'a, 'f> {
    f: &'f mut Function,
    cx: &'f Context<'a>,
    predecessors: Predecessors<'a>,
    dominators: Dominators<'a>,
    homes: Table<'a, Value, Option<Block>>,
    /// For each constant that has been met, the first one like it.
    leaders: Table<'a, Value, Option<Value>>,
    has_new_flow: bool,
    is_visited: Table<'a, Block, bool>,
    is_reached: Table<'a, Block, bool>,
    is_taken: &'a mut [bool],
    constants: FxHashMap<(Op, Type), Value>,
    expressions: Scoped<Expression, Value>,
    conditions: Conditions<'a>,
    loads: Option<Loads<'a>>,
    block: Block,
    /// The block's new list of instructions.
    list: BumpVec<'a, Value>,
    pos: Pos,
    depth: u32,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let predecessors = cfg::predecessors(f, cx.arena);
    let dominators = Dominators::new(f, &predecessors, cx.arena);
    let walk = cx.arena.alloc_slice_copy(&f.order);
    f.order.iter().for_each(|&block| walk[dominators.preorder(block) as usize] = block);
    let size: usize = f.order.iter().map(|&block| f.body(block).len()).sum();
    let mut gvn = Gvn {
        homes: Table::new(cx.arena, f.insts.len(), None),
        leaders: Table::new(cx.arena, f.insts.len(), None),
        has_new_flow: false,
        is_visited: Table::new(cx.arena, f.blocks.len(), false),
        is_reached: Table::new(cx.arena, f.blocks.len(), false),
        is_taken: cx.arena.alloc_slice_fill_copy(f.edges.mark(), false),
        constants: FxHashMap::with_capacity_and_hasher((size / 4).min(SCOPE), FxBuildHasher),
        expressions: Scoped::with_capacity((size / 2).min(SCOPE)),
        conditions: Conditions::new(f, cx.arena),
        loads: cx.config.allows(Optimizations::LOAD_FORWARDING).then(|| Loads::new(f, &predecessors, cx)),
        block: Function::ENTRY,
        list: BumpVec::new_in(cx.arena),
        pos: 0,
        depth: 0,
        predecessors,
        dominators,
        f,
        cx,
    };
    walk.iter().for_each(|&block| gvn.visit_block(block));
    let has_new_flow = gvn.has_new_flow;
    drop(gvn);
    if has_new_flow {
        f.reorder(cx.arena);
    }
    f.contents.remove(Contents::ALIASES | Contents::REDUNDANCIES);
    dce::remove(f, cx)
}

impl Gvn<'_, '_> {
    fn visit_block(&mut self, block: Block) {
        self.is_reached[block] = self.enter(block);
        self.is_visited[block] = true;
        if !self.is_reached[block] {
            return;
        }
        self.f.params(block).iter().for_each(|&param| self.homes[param] = Some(block));
        let insts = self.f.blocks[block].insts;
        for at in insts.indices() {
            let value = self.f.lists[at];
            self.pos = self.f[value].pos;
            self.homes[value] = Some(block);
            self.visit(value);
        }
        if self.f.lists[insts] != *self.list {
            self.f.blocks[block].insts = self.f.lists.add(&self.list);
        }
        self.list.clear();
    }

    /// Learns what the edges into a block tell, and whether any is taken.
    fn enter(&mut self, block: Block) -> bool {
        self.block = block;
        let in_scope = |home| self.dominators.dominates(home, block);
        self.expressions.rewind(in_scope);
        self.conditions.rewind(in_scope);
        if let Some(loads) = &mut self.loads {
            loads.rewind(in_scope);
        }
        if block == Function::ENTRY {
            self.assume_parameters();
            return true;
        }
        let all = self.predecessors.of(block);
        let unseen = || all.iter().filter(|incoming| !self.is_visited[incoming.from]);
        let (is_header, is_irreducible) =
            (unseen().count() > 0, unseen().any(|it| !self.dominators.dominates(block, it.from)));
        let taken: smallvec::SmallVec<[Incoming; 4]> =
            all.iter().copied().filter(|it| self.is_taken[it.edge]).collect();
        if !self.is_reached[self.dominators.parent(block)] || taken.is_empty() && !is_irreducible {
            return false;
        }
        if !is_header {
            self.settle_parameters(&taken);
        }
        if let ([only], false) = (&taken[..], is_irreducible) {
            self.assume_edge(*only);
        }
        true
    }

    /// Replaces each parameter that gets one value only, apart from `undef`.
    fn settle_parameters(&mut self, taken: &[Incoming]) {
        for (index, at) in self.f.blocks[self.block].params.indices().enumerate() {
            let f = &*self.f;
            let args = taken.iter().map(|incoming| f.lists[f.edges[incoming.edge].args][index]);
            let mut defined = args.clone().filter(|&arg| !matches!(f.op(arg), Op::Undef | Op::Poison));
            let only = defined.clone().next().or(args.clone().next()).expect("an edge is taken");
            let is_on_every_path =
                |home| self.dominators.dominates(home, self.block) && !matches!(f.op(only), Op::Call(_) | Op::Asm(_));
            let is_available =
                || f.op(only).is_constant() || self.homes.get(only).flatten().is_some_and(is_on_every_path);
            if defined.all(|arg| arg == only) && (args.clone().all(|arg| arg == only) || is_available()) {
                let (param, is_for_undef) = (f.lists[at], args.clone().any(|arg| f.op(arg) == Op::Undef));
                if is_for_undef {
                    self.drop_poison_flags(only, FLAGGED);
                }
                self.replace(param, only);
            }
        }
    }

    /// Lets a number stand for `undef`. Its flags may hold only where it was used, and `undef` is not poison.
    fn drop_poison_flags(&mut self, value: Value, depth: u32) {
        let is_computed = matches!(self.f.op(value), Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Intrinsic(_));
        if depth > 0 && is_computed && self.f.ty(value).is_int() {
            self.f[value].flags = Flags::empty();
            self.f[value].args.indices().for_each(|at| self.drop_poison_flags(self.f.lists[at], depth - 1));
        }
    }

    fn visit(&mut self, value: Value) {
        for at in self.f[value].args.indices() {
            self.f.lists[at] = self.leader(self.f.lists[at]);
        }
        let simpler = match self.f.op(value) {
            op if op.is_terminator() => return self.leave(value),
            Op::Load(access) if access.is_plain() => self.load(value),
            Op::Store(access) if access.is_plain() => return self.store(value),
            Op::Call(_) => self.call(value),
            Op::Intrinsic(_) if !purity::is_pure(self.f, value) => return self.intrinsic_with_effect(value),
            _ if purity::is_pure(self.f, value) => self.number(value),
            _ => None,
        };
        match simpler {
            Some(simpler) => self.replace(value, simpler),
            None => self.list.push(value),
        }
    }

    /// What stands for a value here.
    #[inline]
    fn leader(&mut self, value: Value) -> Value {
        if let Some(Some(leader)) = self.leaders.get(value) {
            return leader;
        }
        let value = self.f.resolve(value);
        match self.f[value] {
            Inst { op, ty, args, .. } if op.is_constant() && args.is_empty() => {
                let leader = *self.constants.entry((op, ty)).or_insert(value);
                if self.leaders.get(value).is_some() {
                    self.leaders[value] = Some(leader);
                }
                leader
            }
            Inst { ty, .. } => self.conditions.constant(value, ty).map_or(value, |bits| self.constant(ty, bits)),
        }
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.f.redefine(old, Op::Alias, &[new]);
    }

    /// Something simpler than a pure instruction, or an earlier one like it. If there is none, notes this one.
    fn number(&mut self, value: Value) -> Option<Value> {
        if self.depth < DEPTH {
            self.depth += 1;
            let simpler = self.simplify(value);
            self.depth -= 1;
            if simpler.is_some() {
                return simpler;
            }
        }
        let (Inst { mut op, ty, flags, .. }, args) = (self.f[value], self.f.args(value));
        let mut operands = [args[0]; 3];
        operands.get_mut(..args.len()).filter(|_| self.cx.config.allows(Optimizations::GVN))?.copy_from_slice(args);
        if let Some(swapped) = rules::swapped(op).filter(|_| operands[0] > operands[1]) {
            (op, operands) = (swapped, [operands[1], operands[0], operands[1]]);
        }
        let expression = Expression { op, ty, operands };
        let Some(earlier) = self.expressions.get(expression) else {
            self.expressions.insert(self.block, expression, value);
            return None;
        };
        // It now stands for both, so it may promise only what both did.
        self.f[earlier].flags &= flags;
        self.cx.count(|| "gvn: instructions".into());
        Some(self.leader(earlier))
    }

    fn leave(&mut self, terminator: Value) {
        let (op, key) = (self.f.op(terminator), self.f.args(terminator).first().copied());
        let bits = key.and_then(|key| if self.f.op(key) == Op::Undef { Some(0) } else { self.f.bits_of(key) });
        let edges = op.edges();
        if let Some(index) = bits.and_then(|bits| constant_folding::taken_edge(self.f, terminator, bits)) {
            self.f.redefine(terminator, Op::Jump(edges.slice(index..index + 1)), &[]);
            self.has_new_flow = true;
        }
        for edge in self.f.op(terminator).edges().indices() {
            self.is_taken[edge] = true;
            for at in self.f.edges[edge].args.indices() {
                self.f.lists[at] = self.leader(self.f.lists[at]);
            }
        }
        self.list.push(terminator);
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        match ty.bits() {
            ..=64 => self.literal(Op::Const(Bits::new(bits & ty.mask())), ty),
            _ => self.f.constant(ty, bits),
        }
    }

    /// A constant that has no operands.
    fn literal(&mut self, op: Op, ty: Type) -> Value {
        *self.constants.entry((op, ty)).or_insert_with(|| self.f.add(op, ty, &[], 0))
    }

    /// Makes a pure instruction here, unless there is something as good.
    fn build_flagged(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let value = self.f.add(op, ty, operands, self.pos);
        self.f[value].flags = flags;
        self.number(value).unwrap_or_else(|| {
            self.list.push(value);
            value
        })
    }

    fn build(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.build_flagged(op, ty, Flags::empty(), operands)
    }

    fn binary(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let (ty, b) = (self.f.ty(a), self.constant(self.f.ty(a), bits));
        self.build(Op::Binary(op), ty, &[a, b])
    }
}

impl rules::RuleBuilder for Gvn<'_, '_> {
    fn function(&self) -> &Function {
        self.f
    }

    fn possible_ones(&self, value: Value) -> u64 {
        self.conditions.possible_ones(self.f, value)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(ty, bits)
    }

    fn build(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        self.build_flagged(op, ty, flags, operands)
    }
}
