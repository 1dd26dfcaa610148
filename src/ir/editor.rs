//! Rewriting a function: each block's list is built anew, in one forward walk.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::{
    Access, BinaryOp, Block, BlockData, CastOp, Contents, Edge, Flags, FloatPredicate, Function, Inst, IntPredicate,
    Intrinsic, Op, Pos, Result, Span, Type, Value, sort_by_rank,
};

pub struct Editor<'a> {
    pub f: &'a mut Function,
    pub arena: &'a Bump,
    /// Given to each new instruction.
    pub pos: Pos,
    block: Block,
    list: BumpVec<'a, Value>,
    changed_flow: bool,
}

impl<'a> Editor<'a> {
    pub fn new(f: &'a mut Function, arena: &'a Bump) -> Self {
        Self { f, arena, pos: 0, block: Function::ENTRY, list: BumpVec::new_in(arena), changed_flow: false }
    }

    /// Shows `visit` each instruction, after those that define its operands, and with replaced
    /// operands already updated. It must [`Self::keep`] the instruction, or emit what takes its place.
    #[inline]
    pub fn rewrite(&mut self, visit: impl FnMut(&mut Self, Value) -> Result<()>) -> Result<()> {
        self.rewrite_where(|_, _| true, visit)
    }

    /// [`Self::rewrite`] for the instructions that are `wanted`. The others stay, and so does the list of
    /// a block that has no wanted one.
    #[inline]
    pub fn rewrite_where(
        &mut self,
        wanted: impl Fn(&Function, Value) -> bool,
        mut visit: impl FnMut(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        for index in 0..self.f.order.len() {
            self.block = self.f.order[index];
            let insts = self.f.blocks[self.block].insts;
            let (mut next, mut copied) = (0, 0);
            loop {
                // The search changes nothing, which lets it run as a tight loop.
                let (f, has_aliases) = (&*self.f, self.f.contents.contains(Contents::ALIASES));
                let mut rest = f.lists[insts][next..].iter();
                let found = match has_aliases {
                    true => rest.position(|&value| wanted(f, value) || f.may_use_alias(value)),
                    false => rest.position(|&value| wanted(f, value)),
                };
                let Some(skipped) = found else { break };
                next += skipped + 1;
                let value = f.lists[insts][next - 1];
                if has_aliases {
                    self.f.map_uses(value, |f, used| f.resolve(used));
                }
                if !has_aliases || wanted(self.f, value) {
                    self.keep_all(insts.slice(copied..next - 1));
                    (self.pos, copied) = (self.f[value].pos, next);
                    visit(self, value)?;
                }
            }
            if copied > 0 {
                self.keep_all(insts.slice(copied..insts.len()));
                self.switch_to(Function::ENTRY);
            }
        }
        self.finish();
        Ok(())
    }

    /// [`Self::rewrite_where`] for a pass that wants only terminators, and replaces no value.
    pub fn rewrite_terminators(
        &mut self,
        wanted: impl Fn(&Function, Value) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        for index in 0..self.f.order.len() {
            self.block = self.f.order[index];
            let (insts, terminator) = (self.f.blocks[self.block].insts, self.f.terminator(self.block));
            if wanted(self.f, terminator) {
                self.keep_all(insts.slice(0..insts.len() - 1));
                self.pos = self.f[terminator].pos;
                visit(self, terminator);
                self.switch_to(Function::ENTRY);
            }
        }
        self.finish();
    }

    fn finish(&mut self) {
        self.f.contents.remove(Contents::ALIASES);
        if std::mem::take(&mut self.changed_flow) {
            self.f.reorder(self.arena);
        }
    }

    /// [`Self::rewrite`], for a pass that refuses nothing.
    #[inline]
    pub fn edit(&mut self, visit: impl FnMut(&mut Self, Value)) {
        self.edit_where(|_, _| true, visit);
    }

    /// [`Self::rewrite_where`], for a pass that refuses nothing.
    #[inline]
    pub fn edit_where(&mut self, wanted: impl Fn(&Function, Value) -> bool, mut visit: impl FnMut(&mut Self, Value)) {
        let visit = |ed: &mut Self, value| {
            visit(ed, value);
            Ok(())
        };
        self.rewrite_where(wanted, visit).expect("the visitor never fails");
    }

    #[inline]
    pub fn keep(&mut self, value: Value) {
        self.list.push(value);
    }

    #[inline]
    fn keep_all(&mut self, values: Span<Value>) {
        if !values.is_empty() {
            self.list.extend_from_slice_copy(&self.f.lists[values]);
        }
    }

    /// Makes every later use of `old` a use of `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.f.redefine(old, Op::Alias, &[new]);
    }

    pub fn last(&self) -> Option<Value> {
        self.list.last().copied()
    }

    /// Makes `old` the instruction that was just emitted, which nothing uses yet. Unlike [`Self::replace`],
    /// it leaves later instructions nothing to update.
    pub fn rename_last(&mut self, old: Value) {
        let last = self.list.last_mut().expect("something was emitted");
        self.f[old] = self.f[std::mem::replace(last, old)];
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.f.add(op, ty, args, self.pos);
        self.keep(value);
        value
    }

    /// Emits an instruction with any number of results, and returns them.
    pub fn emit_many(
        &mut self,
        op: Op,
        types: &[Type],
        args: &[Value],
    ) -> impl ExactSizeIterator<Item = Value> + use<> {
        let producer = self.emit(op, if let [only] = *types { only } else { Type::VOID }, args);
        let first = producer.index() + usize::from(types.len() != 1);
        if types.len() > 1 {
            for (index, &ty) in types.iter().enumerate() {
                self.emit(Op::Result(index as u32), ty, &[producer]);
            }
        }
        (first..first + types.len()).map(Value::new)
    }

    /// Emits an instruction that gives two words.
    pub fn emit_pair(&mut self, op: Op, args: &[Value]) -> [Value; 2] {
        let mut results = self.emit_many(op, &[Type::I32; 2], args);
        [(); 2].map(|()| results.next().expect("two results"))
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.f.constant(ty, bits)
    }

    pub fn i32(&mut self, value: i32) -> Value {
        self.f.constant(Type::I32, u64::from(value as u32))
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.f.add(Op::Undef, ty, &[], self.pos)
    }

    /// Emits nothing where constants decide the result, as in `x | 0`.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (a, b) = if op.commutes() && self.f.bits_of(a).is_some() { (b, a) } else { (a, b) };
        self.decided(op, a, b).unwrap_or_else(|| self.emit(Op::Binary(op), self.f.ty(a), &[a, b]))
    }

    /// [`Self::binary`] with a scalar constant on the right.
    pub fn binary_imm(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.f.ty(a), bits);
        self.binary(op, a, b)
    }

    /// The result of an integer operation, if its constant operands settle it.
    pub fn decided(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        use BinaryOp::*;
        let ty = self.f.ty(a);
        let bits = match (op, self.f.bits_of(a), self.f.bits_of(b)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul | UDiv, _, Some(1)) => return Some(a),
            (Shl | LShr | AShr, Some(0), _) => return Some(a),
            (And | Mul, _, Some(0)) => return Some(b),
            (And, _, Some(ones)) if ones == ty.mask() => return Some(a),
            (Or, _, Some(ones)) if ones == ty.mask() => return Some(b),
            (Add, Some(x), Some(y)) => x.wrapping_add(y),
            (Sub, Some(x), Some(y)) => x.wrapping_sub(y),
            (Mul, Some(x), Some(y)) => x.wrapping_mul(y),
            (And, Some(x), Some(y)) => x & y,
            (Or, Some(x), Some(y)) => x | y,
            (Xor, Some(x), Some(y)) => x ^ y,
            (Shl, Some(x), Some(y @ ..64)) => x << y,
            (LShr, Some(x), Some(y @ ..64)) => x >> y,
            (AShr, Some(x), Some(y @ ..64)) => (ty.signed(x) >> y) as u64,
            _ => return None,
        };
        Some(self.constant(ty, bits))
    }

    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.emit(Op::Icmp(predicate), self.f.ty(a).with_lane(Type::I1), &[a, b])
    }

    pub fn icmp_imm(&mut self, predicate: IntPredicate, a: Value, bits: u64) -> Value {
        let b = self.constant(self.f.ty(a), bits);
        self.icmp(predicate, a, b)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.emit(Op::Fcmp(predicate), self.f.ty(a).with_lane(Type::I1), &[a, b])
    }

    /// Marks a new condition as folded into its consumers, for passes that follow the prepass.
    pub fn folded(&mut self, condition: Value) -> Value {
        self.f[condition].flags |= Flags::DEAD;
        condition
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.f.bits_of(condition) {
            Some(0) => no,
            Some(_) => yes,
            None if yes == no || self.f.bits_of(yes).is_some_and(|bits| self.f.bits_of(no) == Some(bits)) => yes,
            None => self.emit(Op::Select, self.f.ty(yes), &[condition, yes, no]),
        }
    }

    /// Emits nothing if the value has that type already, or is a small integer constant.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        let from = self.f.ty(value);
        match (op, self.f.bits_of(value)) {
            _ if from == to => value,
            (CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr, Some(bits)) => self.constant(to, bits),
            (CastOp::Bitcast, Some(bits)) if !to.is_vector() => self.constant(to, bits),
            (CastOp::SExt, Some(bits)) if to.bits() <= 64 => self.constant(to, from.signed(bits) as u64),
            _ => self.emit(Op::Cast(op), to, &[value]),
        }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if to.bits() < self.f.ty(value).bits() { CastOp::Trunc } else { extend }, value, to)
    }

    /// An intrinsic whose result has the type of its first operand.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), self.f.ty(args[0]), args)
    }

    pub fn offset(&mut self, address: Value, offset: u32) -> Value {
        if offset == 0 {
            address
        } else {
            self.emit(Op::Gep { scale: 0, offset: offset as i32 }, Type::PTR, &[address])
        }
    }

    /// Loads from `offset` bytes past an address that has the alignment of `access`.
    pub fn load(&mut self, ty: Type, address: Value, offset: u32, access: Access) -> Value {
        let address = self.offset(address, offset);
        self.emit(Op::Load(access.after(offset)), ty, &[address])
    }

    pub fn store(&mut self, value: Value, address: Value, offset: u32, access: Access) {
        let address = self.offset(address, offset);
        self.emit(Op::Store(access.after(offset)), Type::VOID, &[value, address]);
    }

    /// Moves the arithmetic that follows the call of an `invoke`, and does not depend on it, in front
    /// of the call, so that the unwinding edge may carry it.
    pub fn hoist_above_invoke(&mut self) {
        let f = &*self.f;
        let Some(call) = self.list.iter().rposition(|&value| f.is_invoke(value)) else { return };
        let mut late = FxHashSet::default();
        for &value in &self.list[call..] {
            let touches_memory = f.op(value).has_effect() || matches!(f.op(value), Op::Load(_));
            if touches_memory || f.args(value).iter().any(|operand| late.contains(operand)) {
                late.insert(value);
            }
        }
        sort_by_rank(&mut self.list[call..], |value| late.contains(value));
    }

    /// The block that is being written.
    pub fn block(&self) -> Block {
        self.block
    }

    /// A block to [`Self::switch_to`] later. The walk does not visit what is emitted there.
    pub fn new_block(&mut self, params: &[Type]) -> Block {
        self.changed_flow = true;
        let mark = self.f.lists.mark();
        for &ty in params {
            let param = Inst { op: Op::Param, ty, args: Span::EMPTY, pos: self.pos, flags: Flags::empty() };
            let param = self.f.add_inst(param);
            self.f.lists.push(param);
        }
        self.f.blocks.push(BlockData { params: self.f.lists.since(mark), insts: Span::EMPTY })
    }

    /// Ends the current block, which has its terminator. What is left of it goes on in `block`.
    pub fn switch_to(&mut self, block: Block) {
        let old = self.f.blocks[self.block].insts;
        if self.f.lists[old] != *self.list {
            self.f.blocks[self.block].insts = self.f.lists.add(&self.list);
        }
        self.list.clear();
        self.block = block;
    }

    pub fn edge(&mut self, target: Block, args: &[Value]) -> Edge {
        Edge { target, args: self.f.lists.add(args), weight: 0 }
    }

    /// Emits a terminator, with copies of the edges.
    pub fn terminate(&mut self, op: fn(Span<Edge>) -> Op, args: &[Value], edges: &[Edge]) {
        self.changed_flow = true;
        let Function { edges: pool, lists, .. } = &mut *self.f;
        let edges = pool.collect(edges.iter().map(|&edge| Edge { args: lists.duplicate(edge.args), ..edge }));
        self.emit(op(edges), Type::VOID, args);
    }

    pub fn jump(&mut self, edge: Edge) {
        self.terminate(Op::Jump, &[], &[edge]);
    }

    pub fn branch(&mut self, condition: Value, yes: Edge, no: Edge) {
        self.terminate(Op::Branch, &[condition], &[yes, no]);
    }
}
