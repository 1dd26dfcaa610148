//! Atomics that are not one instruction: a compare-and-swap loop, or libatomic where the object is too
//! large, is not aligned to its size, or needs an instruction that the processor lacks.
//!
//! An atomic i64 is never split: it moves as a double, or by `cmpxchg8b`.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::{
    Access, Align, CastOp, Fault, FunctionFlags, IntPredicate, Intrinsic, Op, Ordering, Result, RmwOp, Type, Value,
};
use crate::legalize::runtime::temporary;
use crate::target::Features;

const BUFFER: Access = Access::plain(Align::of(16));

impl Expander<'_, '_> {
    fn is_lock_free(&self, ty: Type, access: Access) -> bool {
        let (size, widest) = (ty.store_size(), if self.cx.has(Features::CX8) { 8 } else { 4 });
        size.is_power_of_two() && size <= access.align.bytes().min(widest)
    }

    /// libatomic takes plain pointers.
    pub fn check_segment(&self, value: Value) -> Result<()> {
        let (op, args) = (self.f.op(value), self.f.args(value));
        let Some(access) = op.access().filter(|access| access.segment.is_some()) else { return Ok(()) };
        let ty = self.f.ty(match op {
            Op::Load(_) => value,
            Op::Store(_) => args[0],
            _ => args[1],
        });
        let is_simple = matches!(op, Op::Load(_) | Op::Store(_) | Op::AtomicRmw(RmwOp::Xchg, _));
        if self.is_lock_free(ty, access) && (is_simple || self.cx.has(Features::I486)) {
            return Ok(());
        }
        Err(Fault::at(self.f[value].pos, "an atomic access in a segment is not supported where it needs libatomic"))
    }

    /// Whether one load or store moves eight bytes. Unlike `cmpxchg8b`, such a load works on read-only memory.
    fn moves_doubles(&self) -> bool {
        !self.is_soft(Type::F64) && !self.f.attrs.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT)
    }

    pub fn atomic_load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        if !self.is_lock_free(ty, access) {
            let result = temporary(self, ty.store_size(), BUFFER.align);
            self.call_libatomic("__atomic_load", ty, &[address, result], 1);
            return self.load(ty, result, 0, BUFFER);
        }
        let bits = match ty.bits() {
            64 if self.moves_doubles() => {
                let double = self.load(Type::F64, address, 0, access);
                return self.cast(CastOp::Bitcast, double, ty);
            }
            64 => {
                let any = self.constant(Type::I64, 0);
                self.emit(Op::CmpXchg(Access { ordering: Ordering::SeqCst, ..access }), Type::I64, &[address, any, any])
            }
            _ if !ty.is_float() => return self.load(ty, address, 0, access),
            bits => self.load(Type::int(bits), address, 0, access),
        };
        self.as_type(bits, ty)
    }

    pub fn atomic_store(&mut self, value: Value, address: Value, access: Access) {
        let ty = self.f.ty(value);
        if !self.is_lock_free(ty, access) {
            let source = self.buffered(value);
            self.call_libatomic("__atomic_store", ty, &[address, source], 1);
        } else if ty.bits() < 64 {
            let value = if ty.is_float() { self.as_int(value) } else { value };
            self.store(value, address, 0, access);
        } else if self.moves_doubles() {
            let double = self.cast(CastOp::Bitcast, value, Type::F64);
            self.store(double, address, 0, access);
        } else {
            self.update_in_loop(RmwOp::Xchg, address, value, Access { ordering: Ordering::SeqCst, ..access });
        }
    }

    pub fn expand_exchange(&mut self, args: &[Value], access: Access) -> Option<Value> {
        let ty = self.f.ty(args[1]);
        if self.is_lock_free(ty, access) && self.cx.has(Features::I486) {
            return None;
        }
        // The routine overwrites the expected value with the one that it found.
        let (expected, new) = (self.buffered(args[1]), self.buffered(args[2]));
        self.call_libatomic("__atomic_compare_exchange", ty, &[args[0], expected, new], 2);
        Some(self.load(ty, expected, 0, BUFFER))
    }

    pub fn expand_update(&mut self, update: RmwOp, address: Value, operand: Value, access: Access) -> Option<Value> {
        let ty = self.f.ty(operand);
        Some(match update {
            _ if !ty.is_word() || !self.is_lock_free(ty, access) => {
                self.update_in_loop(update, address, operand, access)
            }
            RmwOp::Xchg => return None,
            _ if !self.cx.has(Features::I486) => self.update_in_loop(update, address, operand, access),
            RmwOp::Add => return None,
            RmwOp::Sub => {
                let zero = self.constant(ty, 0);
                let negated = self.binary(Sub, zero, operand);
                self.emit(Op::AtomicRmw(RmwOp::Add, access), ty, &[address, negated])
            }
            _ => self.update_in_loop(update, address, operand, access),
        })
    }

    /// The first read may be torn or stale: that only costs another round.
    fn update_in_loop(&mut self, update: RmwOp, address: Value, operand: Value, access: Access) -> Value {
        let ty = self.f.ty(operand);
        let int = Type::int(ty.bits());
        let first = self.load(int, address, 0, Access { volatile: true, ordering: Ordering::NotAtomic, ..access });
        let (retry, done) = (self.new_block(&[int]), self.new_block(&[]));
        let enter = self.edge(retry, &[first]);
        self.jump(enter);

        self.switch_to(retry);
        let expected = self.f.params(retry)[0];
        let old = self.as_type(expected, ty);
        let new = self.updated(update, old, operand);
        let new = self.as_int(new);
        let found = self.build(Op::CmpXchg(access), int, &[address, expected, new]);
        let failed = self.icmp(IntPredicate::Ne, found, expected);
        let (back, out) = (self.edge(retry, &[found]), self.edge(done, &[]));
        self.branch(failed, back, out);

        self.switch_to(done);
        self.as_type(found, ty)
    }

    fn updated(&mut self, update: RmwOp, old: Value, operand: Value) -> Value {
        let ty = self.f.ty(old);
        let op = match update {
            RmwOp::Xchg => return operand,
            RmwOp::Add => Op::Binary(Add),
            RmwOp::Sub => Op::Binary(Sub),
            RmwOp::And => Op::Binary(And),
            RmwOp::Or => Op::Binary(Or),
            RmwOp::Xor => Op::Binary(Xor),
            RmwOp::FAdd => Op::Binary(FAdd),
            RmwOp::FSub => Op::Binary(FSub),
            RmwOp::Max => Op::Intrinsic(Intrinsic::SMax),
            RmwOp::Min => Op::Intrinsic(Intrinsic::SMin),
            RmwOp::UMax => Op::Intrinsic(Intrinsic::UMax),
            RmwOp::UMin => Op::Intrinsic(Intrinsic::UMin),
            RmwOp::FMax => Op::Intrinsic(Intrinsic::MaxNum),
            RmwOp::FMin => Op::Intrinsic(Intrinsic::MinNum),
            RmwOp::FMaximum => Op::Intrinsic(Intrinsic::Maximum),
            RmwOp::FMinimum => Op::Intrinsic(Intrinsic::Minimum),
            RmwOp::FMaximumNum => Op::Intrinsic(Intrinsic::MaximumNum),
            RmwOp::FMinimumNum => Op::Intrinsic(Intrinsic::MinimumNum),
            RmwOp::USubSat => Op::Intrinsic(Intrinsic::USubSat),
            RmwOp::Nand => {
                let (both, [_, ones]) = (self.binary(And, old, operand), self.limits(ty, false));
                return self.binary(Xor, both, ones);
            }
            RmwOp::UIncWrap => {
                let (next, zero) = (self.binary_imm(Add, old, 1), self.constant(ty, 0));
                let wraps = self.icmp(IntPredicate::Uge, old, operand);
                return self.select(wraps, zero, next);
            }
            RmwOp::UDecWrap => {
                // Zero wraps to the largest value, so one minimum covers both ways out of the range.
                let previous = self.binary_imm(Sub, old, 1);
                return self.apply(Intrinsic::UMin, &[previous, operand]);
            }
            RmwOp::USubCond => {
                let (difference, fits) = (self.binary(Sub, old, operand), self.icmp(IntPredicate::Uge, old, operand));
                return self.select(fits, difference, old);
            }
        };
        self.build(op, ty, &[old, operand])
    }

    fn buffered(&mut self, value: Value) -> Value {
        let size = self.f.ty(value).store_size();
        let buffer = temporary(self, size, BUFFER.align);
        self.store(value, buffer, 0, BUFFER);
        buffer
    }

    /// The strongest ordering is right for every access, and costs nothing beside the call.
    fn call_libatomic(&mut self, name: &str, ty: Type, pointers: &[Value], orderings: usize) {
        const SEQ_CST: i32 = 5;
        let (size, ordering) = (self.i32(ty.store_size() as i32), self.i32(SEQ_CST));
        self.call(name, Type::VOID, &[&[size], pointers, &[ordering; 2][..orderings]].concat());
    }
}
