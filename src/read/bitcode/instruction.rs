//! The record of each instruction. Operands become values in the order that the text has them.

use smallvec::SmallVec;

use super::codes::function::*;
use super::constants::{ConstantForm, id};
use super::fields::{Fields, entry, fast_math, signed};
use super::{Decoder, damaged};
use crate::construct::{self, PhiValue};
use crate::ir::{Access, Bits, CastOp, Clause, Fault, LandingPad, Op, Ordering, Pos, Result, RmwOp, Type, Value};
use crate::verify;

/// The text's word for each number.
#[rustfmt::skip]
const RMW_OPERATIONS: &[&str] = &[
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
    "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum",
];

const ELEMENTWISE: u64 = 1 << 5;
const SINGLE_THREAD: u64 = 0;

impl Decoder<'_, '_> {
    /// Says whether it ends its block.
    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u64, mut fields: Fields) -> Result<bool> {
        if self.index.has_segments {
            self.follow_segments(code, fields)?;
        }
        let (value, ends_block) = match code {
            LOAD => (self.load(&mut fields, false).and_then(|value| self.define(value))?, false),
            STORE => (self.store(&mut fields, false)?, false),
            BRANCH => (self.branch(&mut fields)?, true),
            GEP => (self.address(&mut fields).and_then(|value| self.define(value))?, false),
            ALLOCA => (self.alloca(&mut fields).and_then(|value| self.define(value))?, false),
            BINARY => (self.binary(&mut fields).and_then(|value| self.define(value))?, false),
            CAST => (self.cast(&mut fields).and_then(|value| self.define(value))?, false),
            COMPARE => (self.compare(&mut fields).and_then(|value| self.define(value))?, false),
            CALL | INVOKE | CALLBR => {
                let value = self.call(code, fields)?;
                self.instructions.push(value);
                return Ok(code != CALL);
            }
            PHI => {
                self.instructions.push(None);
                return self.phi(fields).map(|()| false);
            }
            _ => {
                let value = self.rare_instruction(code, fields)?;
                let (ty, op) = (self.b.f.ty(value), self.b.f.op(value));
                (if ty == Type::VOID { value } else { self.define(value)? }, op.is_terminator())
            }
        };
        self.instructions.push(Some(value));
        Ok(ends_block)
    }

    #[inline(never)]
    fn rare_instruction(&mut self, code: u64, mut fields: Fields) -> Result<Value> {
        let fields = &mut fields;
        match code {
            RETURN => {
                let value = if fields.rest.is_empty() { None } else { Some(self.next_operand(fields)?) };
                self.b.emit(Op::Return, Type::VOID, value.as_slice())
            }
            SWITCH => self.switch(fields),
            INDIRECT_BRANCH => {
                let (ty, mark) = (self.value_type(fields)?, self.b.f.edges.mark());
                let address = self.value_of_type(fields.next()?, ty)?;
                fields.rest.iter().try_for_each(|&block| self.edge(block))?;
                self.b.emit(Op::IndirectBranch(self.b.f.edges.since(mark)), Type::VOID, &[address])
            }
            UNREACHABLE => self.b.emit(Op::Unreachable, Type::VOID, &[]),
            RESUME => self.next_operand(fields).and_then(|pair| self.b.emit(Op::Resume, Type::VOID, &[pair])),
            UNARY => {
                let operand = self.next_operand(fields)?;
                match fields.next()? {
                    0 => self.b.emit_flagged(Op::FNeg, self.b.f.ty(operand), &[operand], fast_math(fields.optional())),
                    number => Err(fields.unknown("operation", number)),
                }
            }
            SELECT => {
                let (yes, no) = (self.operand(fields)?, fields.next()?);
                let (condition, yes) = (self.next_operand(fields)?, self.value(yes)?);
                let ty = self.b.f.ty(yes);
                let operands = [condition, yes, self.value_of_type(no, ty)?];
                self.b.emit_flagged(Op::Select, ty, &operands, fast_math(fields.optional()))
            }
            FREEZE => self.next_operand(fields).and_then(|value| self.b.emit(Op::Freeze, self.b.f.ty(value), &[value])),
            ATOMIC_LOAD => self.load(fields, true),
            ATOMIC_STORE => self.store(fields, true),
            ATOMIC_RMW => self.atomic_rmw(fields),
            CMPXCHG => self.compare_exchange(fields),
            FENCE => self.b.fence(fields.ordering()?, fields.next()? == SINGLE_THREAD, fields.pos),
            EXTRACT_VALUE => {
                let whole = self.next_operand(fields)?;
                self.b.extract_value(whole, &member_path(fields)?)
            }
            INSERT_VALUE => {
                let (whole, member) = (self.next_operand(fields)?, self.next_operand(fields)?);
                self.b.insert_value(whole, member, &member_path(fields)?)
            }
            EXTRACT_ELEMENT => {
                let operands = [self.next_operand(fields)?, self.next_operand(fields)?];
                self.b.extract_lane(operands)
            }
            INSERT_ELEMENT => {
                let vector = self.next_operand(fields)?;
                let ty = self.b.f.ty(vector);
                let lane = self.value_of_type(fields.next()?, if ty.is_vector() { ty.lane() } else { ty })?;
                let index = self.next_operand(fields)?;
                self.b.emit(Op::InsertLane, ty, &[vector, lane, index])
            }
            SHUFFLE => {
                let [a, b] = self.pair(fields)?;
                self.next_operand(fields).and_then(|mask| self.b.shuffle([a, b, mask]))
            }
            VA_ARG => {
                let ty = self.value_type(fields)?;
                let list = self.value_of_type(fields.next()?, ty)?;
                self.value_type(fields).and_then(|ty| self.b.emit(Op::VaArg, ty, &[list]))
            }
            LANDING_PAD => self.landing_pad(fields),
            CLEANUP_RET..=CATCH_SWITCH => self.funclet_instruction(code, fields),
            _ => Err(fields.unknown("instruction", code)),
        }
    }

    /// Two values of one type.
    #[inline(always)]
    fn pair(&mut self, fields: &mut Fields) -> Result<[Value; 2]> {
        let a = self.next_operand(fields)?;
        Ok([a, self.value_of_type(fields.next()?, self.b.f.ty(a))?])
    }

    #[inline(always)]
    fn binary(&mut self, fields: &mut Fields) -> Result<Value> {
        let operands = self.pair(fields)?;
        let ty = self.b.f.ty(operands[0]);
        let (op, flags) = fields.binary_op(ty)?;
        self.b.emit_flagged(Op::Binary(op), ty, &operands, flags)
    }

    #[inline(always)]
    fn compare(&mut self, fields: &mut Fields) -> Result<Value> {
        let (operands, (op, flags)) = (self.pair(fields)?, fields.comparison()?);
        self.b.compare(op, operands, flags)
    }

    #[inline(always)]
    fn cast(&mut self, fields: &mut Fields) -> Result<Value> {
        let (operand, to, op) = (self.next_operand(fields)?, self.value_type(fields)?, fields.cast_op()?);
        if op == CastOp::Bitcast && !to.is_aggregate() && !self.b.f.ty(operand).is_aggregate() {
            return self.b.byte_cast(operand, to);
        }
        self.b.cast(op, operand, to, fields.cast_flags(op))
    }

    #[inline(always)]
    fn address(&mut self, fields: &mut Fields) -> Result<Value> {
        let source = self.index.types.sized(fields.take::<2>()?[1], fields.pos)?;
        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.push(self.next_operand(fields)?);
        while !fields.rest.is_empty() {
            operands.push(self.next_operand(fields)?);
        }
        self.b.address(source, &operands)
    }

    #[inline(always)]
    fn alloca(&mut self, fields: &mut Fields) -> Result<Value> {
        const IN_ALLOCA: u64 = 1 << 5;
        const SWIFT_ERROR: u64 = 1 << 7;
        let ([ty, count_type, count, packed], pos) = (fields.take()?, fields.pos);
        if packed & SWIFT_ERROR != 0 {
            return Err(Fault::at(pos, "'swifterror' is not supported"));
        }
        let align = fields.alignment(packed & 31 | (packed >> 8 & 7) << 5)?;
        let align = align.map(|bytes| verify::alignment(bytes, pos)).transpose()?;
        // The count alone has an absolute number. The text leaves it out if it is one.
        let count = id(count);
        let count = match self.table_of(count).get(count).map(|constant| (constant.ty, constant.form)) {
            Some((Type::I32, ConstantForm::Leaf(Op::Const(bits)))) if bits == Bits::new(1) => None,
            _ => {
                let ty = self.index.types.of_value(count_type, self.b.types, pos)?;
                Some(self.value_of_type(self.relative(count.into()).into(), ty)?)
            }
        };
        let ty = self.index.types.sized(ty, pos)?;
        if packed & IN_ALLOCA != 0 { self.b.argument_area(ty, count, align) } else { self.b.alloca(ty, count, align) }
    }

    /// Reads an alignment, whether the access is volatile, and an ordering if it has one.
    #[inline(always)]
    fn access(&self, fields: &mut Fields, ty: Type, is_atomic: bool) -> Result<Access> {
        let [align, volatile] = fields.take()?;
        let ordering = if is_atomic { fields.ordering()? } else { Ordering::NotAtomic };
        self.access_with(fields, ty, [align, volatile], ordering)
    }

    #[inline(always)]
    fn access_with(
        &self,
        fields: &Fields,
        ty: Type,
        [align, volatile]: [u64; 2],
        ordering: Ordering,
    ) -> Result<Access> {
        let align = fields.known_alignment(align)?.unwrap_or_else(|| self.b.natural_alignment(ty, ordering));
        self.b.access_in(
            Access { ordering, volatile: volatile != 0, ..Access::plain(align) },
            ty,
            self.segments.accessed,
        )
    }

    #[inline(always)]
    fn load(&mut self, fields: &mut Fields, is_atomic: bool) -> Result<Value> {
        let (address, ty) = (self.next_operand(fields)?, self.value_type(fields)?);
        self.b.emit(Op::Load(self.access(fields, ty, is_atomic)?), ty, &[address])
    }

    #[inline(always)]
    fn store(&mut self, fields: &mut Fields, is_atomic: bool) -> Result<Value> {
        let address = self.operand(fields)?;
        let operands = [self.next_operand(fields)?, self.value(address)?];
        let access = self.access(fields, self.b.f.ty(operands[0]), is_atomic)?;
        self.b.emit(Op::Store(access), Type::VOID, &operands)
    }

    fn atomic_rmw(&mut self, fields: &mut Fields) -> Result<Value> {
        let operands = [self.next_operand(fields)?, self.next_operand(fields)?];
        let ([number, volatile], ordering, [_, align]) = (fields.take()?, fields.ordering()?, fields.take()?);
        let word = entry(RMW_OPERATIONS, number & !ELEMENTWISE);
        let &(op, _) = (RmwOp::NAMES.iter().find(|(_, name)| Some(name) == word)).ok_or_else(|| {
            Fault::at(fields.pos, format!("the atomicrmw operation number {number} is not supported"))
        })?;
        let ty = self.b.f.ty(operands[1]);
        let access = self.access_with(fields, ty, [align, volatile], ordering)?;
        if number & ELEMENTWISE != 0 {
            return self.b.update_each_lane(op, access, operands);
        }
        self.b.emit(Op::AtomicRmw(op, access), ty, &operands)
    }

    fn compare_exchange(&mut self, fields: &mut Fields) -> Result<Value> {
        let (address, [expected, new]) = (self.next_operand(fields)?, self.pair(fields)?);
        let (volatile, on_success, _scope) = (fields.next()?, fields.ordering()?, fields.next()?);
        let ordering = construct::exchange_ordering(on_success, fields.ordering()?, fields.pos)?;
        let [_weak, align] = fields.take()?;
        let access = self.access_with(fields, self.b.f.ty(new), [align, volatile], ordering)?;
        self.b.compare_exchange(access, [address, expected, new])
    }

    #[inline(always)]
    fn branch(&mut self, fields: &mut Fields) -> Result<Value> {
        let mark = self.b.f.edges.mark();
        if let [target] = *fields.rest {
            self.edge(target)?;
            return self.b.emit(Op::Jump(self.b.f.edges.since(mark)), Type::VOID, &[]);
        }
        let [yes, no, condition] = fields.take()?;
        let condition = self.value_of_type(condition, Type::I1)?;
        self.edge(yes)?;
        self.edge(no)?;
        self.b.emit(Op::Branch(self.b.f.edges.since(mark)), Type::VOID, &[condition])
    }

    fn switch(&mut self, fields: &mut Fields) -> Result<Value> {
        let (ty, [key, default], mark) = (self.value_type(fields)?, fields.take()?, self.b.f.edges.mark());
        let mut operands = SmallVec::<[Value; 16]>::from_slice(&[self.value_of_type(key, ty)?]);
        self.edge(default)?;
        while !fields.rest.is_empty() {
            let [case, target] = fields.take()?;
            operands.push(self.constant(id(case))?);
            self.edge(target)?;
        }
        self.b.emit(Op::Switch(self.b.f.edges.since(mark)), Type::VOID, &operands)
    }

    #[inline(never)]
    fn phi(&mut self, mut fields: Fields) -> Result<()> {
        let (mark, ty, pos) = (self.b.begin_phi()?, self.value_type(&mut fields)?, self.b.origin);
        // An odd number at the end holds fast-math flags.
        for &[distance, from] in fields.rest.as_chunks().0 {
            let id = self.relative(signed(distance) as u64);
            let incoming = if id < self.first_local || self.constants.get(id).is_some() {
                let value = self.constant(id)?;
                self.b.expect_type(self.b.f.ty(value), ty, pos)?;
                PhiValue::constant(value)
            } else {
                let local =
                    if id < self.next_value { (id - self.first_local) as usize } else { self.make_room_for(id)? };
                self.b.incoming(&mut self.values[local], ty, pos)?
            };
            let from = self.block(from)?;
            self.b.add_incoming(incoming, from, pos);
        }
        let local = self.new_local();
        self.b.end_phi(mark, ty, &mut self.values[local])
    }

    fn landing_pad(&mut self, fields: &mut Fields) -> Result<Value> {
        const CATCH: u64 = 0;
        let (ty, [cleanup, count]) = (self.value_type(fields)?, fields.take()?);
        let mut pad = LandingPad { funclet: None, cleanup: cleanup != 0, clauses: Vec::new() };
        for _ in 0..count {
            let (kind, operand) = (fields.next()?, self.next_operand(fields)?);
            pad.clauses.push(match kind {
                CATCH => Clause::Catch(self.b.symbol_or_null(operand, fields.pos)?),
                _ => self.b.filter(operand, fields.pos)?,
            });
        }
        self.b.landing_pad(pad, ty)
    }
}

fn member_path(fields: &Fields) -> Result<SmallVec<[(u64, Pos); 4]>> {
    if fields.rest.is_empty() {
        return Err(damaged(fields.pos, "this instruction needs an index"));
    }
    Ok(fields.rest.iter().map(|&index| (index, fields.pos)).collect())
}
