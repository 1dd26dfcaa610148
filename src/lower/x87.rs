//! Floats that the x87 computes with: x86_fp80 always, double without SSE2, and float without SSE.
//!
//! They get flat registers of their own. A value in an SSE register visits the x87 through a scratch slot.

use smallvec::SmallVec;

use super::Lowerer;
use crate::ir::{Align, BinaryOp, CastOp, Edge, Flags, FloatUnit, Op, Type, Value};
use crate::target::Features;
use crate::x86::listing::Constant;
use crate::x86::x87::{Rounding, X87Inst, X87Op, X87Reg, X87Value};
use crate::x86::{Address, Base, Build, Form, FrameObject, FrameSlot, PReg, RegSet, Source, VReg};

/// The last operand of an instruction.
#[derive(Clone, Copy)]
enum X87Source {
    Reg(X87Reg),
    Mem(Type, Address),
}

/// A constant as a double, if it is exactly one, and no NaN or x86_fp80 of an odd encoding.
fn exact_double(ty: Type, bits: u128) -> Option<f64> {
    let double = match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits as u64),
        _ => {
            let (sign, significand) = (((bits >> 79) as u64) << 63, bits as u64);
            let exponent = ((bits >> 64) as u64 & 0x7fff).wrapping_sub(16383 - 1023);
            let fits = (1..0x7ff).contains(&exponent) && significand >> 63 == 1 && significand.trailing_zeros() >= 11;
            match bits & !(1 << 79) {
                0 => f64::from_bits(sign),
                _ if fits => f64::from_bits(sign | exponent << 52 | significand << 1 >> 12),
                _ => return None,
            }
        }
    };
    (!double.is_nan()).then_some(double)
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn is_x87(&self, ty: Type) -> bool {
        !ty.is_word() && self.cx.float_unit(ty) == FloatUnit::X87
    }

    pub(super) fn scratch(&mut self) -> Address {
        let object = FrameObject::Local { size: 12, align: Align::of(8).min(self.out.rules.stack_align) };
        Address::at(Base::Frame(*self.scratch.get_or_insert_with(|| self.out.frame.push(object))), 0)
    }

    fn x87_temp(&mut self, ty: Type) -> X87Reg {
        self.out.x87.values.push(X87Value { ty, argument: None })
    }

    fn x87(&mut self, op: X87Op, to: Option<X87Reg>, operands: &[X87Source]) -> Build<'_> {
        let (mut inst, mut address) = (X87Inst { op, to, from: [None; 2], memory: Type::VOID }, None);
        for (index, &operand) in operands.iter().enumerate() {
            match operand {
                X87Source::Reg(register) => inst.from[index] = Some(register),
                X87Source::Mem(ty, place) => (inst.memory, address) = (ty, Some(place)),
            }
        }
        let id = self.out.x87.insts.push(inst);
        let mut inst = self.pseudo(Form::X87(id));
        if let Some(address) = address {
            inst.mem(address);
        }
        inst
    }

    /// The register that an instruction or parameter defines.
    fn x87_result(&mut self, value: Value) -> X87Reg {
        if let Some(&register) = self.x87_regs.get(&value) {
            return register;
        }
        let argument = self.values[value].incoming.expand().filter(|_| !self.values[value].is_overwritten);
        let register = self.out.x87.values.push(X87Value { ty: self.f.ty(value), argument });
        self.x87_regs.insert(value, register);
        // No instruction names this. It only shows that the value is wanted.
        self.values[value].vreg = Some(self.temp());
        register
    }

    /// A constant is loaded anew for each use.
    fn x87_reg(&mut self, value: Value) -> X87Reg {
        let value = self.origin(value);
        if !self.f.op(value).is_constant() {
            return self.x87_result(value);
        }
        let (ty, register) = (self.f.ty(value), self.x87_temp(self.f.ty(value)));
        let (op, source) = match self.constant_number(value) {
            Some(number) if number.to_bits() == 0 => (X87Op::Zero, None),
            Some(1.0) => (X87Op::One, None),
            Some(_) => (X87Op::Convert { is_exact: true }, Some(self.x87_source(value))),
            None => {
                let constant = Constant::new(self.constant_bits(value), ty.store_size().next_power_of_two() as u8);
                (X87Op::Load { repeatable: true }, Some(X87Source::Mem(ty, self.pool(constant))))
            }
        };
        self.x87(op, Some(register), source.as_slice());
        register
    }

    fn x87_operand(&mut self, value: Value) -> X87Source {
        X87Source::Reg(self.x87_reg(value))
    }

    fn constant_number(&self, value: Value) -> Option<f64> {
        self.f.op(value).is_constant().then(|| exact_double(self.f.ty(value), self.constant_bits(value)))?
    }

    /// The float or double that an instruction can read for itself.
    fn foldable(&self, value: Value) -> Option<Value> {
        let is_widened = self.f.op(value) == Op::Cast(CastOp::FpExt) && self.is_private(value);
        let narrow = if is_widened { self.f.args(value)[0] } else { value };
        (self.f.ty(narrow) != Type::F80 && self.is_in_memory(narrow, 4)).then_some(narrow)
    }

    fn x87_source(&mut self, value: Value) -> X87Source {
        if let Some(number) = self.constant_number(self.origin(value)) {
            let single = number as f32;
            let (ty, bits) = match f64::from(single) == number && (single.is_normal() || number == 0.0) {
                true => (Type::F32, single.to_bits().into()),
                false => (Type::F64, number.to_bits().into()),
            };
            return X87Source::Mem(ty, self.pool(Constant::new(bits, ty.store_size() as u8)));
        }
        match self.foldable(value) {
            Some(narrow) => self.in_scratch(narrow),
            None if self.is_x87(self.f.ty(value)) => self.x87_operand(value),
            None => self.in_scratch(value),
        }
    }

    /// Puts in memory a word or an SSE float, unless it is there already.
    fn in_scratch(&mut self, value: Value) -> X87Source {
        let ty = self.f.ty(value);
        let address = self.in_memory(value, ty.store_size()).unwrap_or_else(|| {
            let (vreg, scratch) = (self.reg(value), self.scratch());
            self.store_reg(ty, scratch, vreg);
            scratch
        });
        X87Source::Mem(ty, address)
    }

    pub(super) fn x87_load(&mut self, value: Value, address: Address) {
        let repeatable = matches!(self.f.op(value), Op::Load(access) if access.is_plain());
        let to = self.x87_result(value);
        self.x87(X87Op::Load { repeatable }, Some(to), &[X87Source::Mem(self.f.ty(value), address)]);
    }

    /// An argument is read where it lies, unless something else is going to be written there.
    pub(super) fn x87_argument(&mut self, param: Value, slot: FrameSlot) {
        if self.values[param].is_overwritten {
            self.x87_load(param, Address::at(Base::Frame(slot), 0));
        }
    }

    /// Stores a float or a vector, wherever it lives.
    pub(super) fn store_value(&mut self, value: Value, address: Address) {
        if !self.is_x87(self.f.ty(value)) {
            let vreg = self.reg(value);
            return self.store_reg(self.f.ty(value), address, vreg);
        }
        let from = self.x87_operand(value);
        self.x87(X87Op::Store, None, &[from, X87Source::Mem(self.f.ty(value), address)]);
    }

    /// Leaves a float on the stack, for a return or for inline assembly.
    pub(super) fn x87_push(&mut self, value: Value) {
        let from = if self.is_x87(self.f.ty(value)) {
            self.x87_reg(value)
        } else {
            let (source, loaded) = (self.x87_source(value), self.x87_temp(self.f.ty(value)));
            self.x87(X87Op::Convert { is_exact: true }, Some(loaded), &[source]);
            loaded
        };
        self.x87(X87Op::Push, None, &[X87Source::Reg(from)]);
    }

    /// Takes the next float that a call or inline assembly has left, or drops it if it is not wanted.
    pub(super) fn x87_pop(&mut self, value: Value) {
        if self.has_register(value) { self.x87_define(value, X87Op::Pop, &[]) } else { self.x87_drop() }
    }

    pub(super) fn x87_drop(&mut self) {
        let dropped = self.x87_temp(Type::F80);
        self.x87(X87Op::Pop, Some(dropped), &[]);
    }

    /// Emits the instruction that gives a float, and brings that to its SSE register if it lives in one.
    fn x87_define(&mut self, value: Value, op: X87Op, operands: &[X87Source]) {
        let ty = self.f.ty(value);
        let to = if self.is_x87(ty) { self.x87_result(value) } else { self.x87_temp(ty) };
        self.x87(op, Some(to), operands);
        if !self.is_x87(ty) {
            let (result, scratch) = (self.result(value), self.scratch());
            self.x87(X87Op::Store, None, &[X87Source::Reg(to), X87Source::Mem(ty, scratch)]);
            self.load_into(result, ty, scratch);
        }
    }

    pub(super) fn x87_unary(&mut self, value: Value, op: X87Op, operand: Value) {
        let from = self.x87_operand(operand);
        self.x87_define(value, op, &[from]);
    }

    pub(super) fn x87_square_root(&mut self, value: Value) {
        let is_fast = self.f[value].flags.contains(Flags::REASSOC);
        let rounding = if is_fast { Rounding::Excess } else { Rounding::Precision };
        self.x87_unary(value, X87Op::Sqrt(rounding), self.f.args(value)[0]);
    }

    pub(super) fn x87_binary(&mut self, value: Value, op: BinaryOp) {
        let [a, b] = self.f.operands(value);
        let is_in_memory = |it| self.constant_number(it).is_some() || self.foldable(it).is_some();
        let reversed = is_in_memory(a) && !is_in_memory(b);
        let rounding = self.rounding(value, op);
        let (a, b) = if reversed { (b, a) } else { (a, b) };
        let operands = [self.x87_operand(a), self.x87_source(b)];
        self.x87_define(value, X87Op::Binary { op, reversed, rounding }, &operands);
    }

    fn rounding(&self, value: Value, op: BinaryOp) -> Rounding {
        let (operands, is_double) = (self.f.operands::<2>(value), self.f.ty(value) != Type::F32);
        let limit = if is_double { 1e100 } else { 1e9 };
        // Two such numbers have an ordinary product, and no sum overflows for having one in it.
        let is_modest = |&it: &Value| match self.f.op(it) {
            Op::Cast(CastOp::SiToFp | CastOp::FpExt) => true,
            _ => self.constant_number(it).is_some_and(|it| it == 0.0 || (1.0 / limit..limit).contains(&it.abs())),
        };
        // A multiple of a subnormal is exact for as long as it is subnormal.
        let is_whole = |&it: &Value| {
            self.f.op(it) == Op::Cast(CastOp::SiToFp) || self.constant_number(it).is_some_and(|it| it.fract() == 0.0)
        };
        match op {
            _ if self.f[value].flags.contains(Flags::REASSOC) => Rounding::Excess,
            BinaryOp::FAdd | BinaryOp::FSub if operands.iter().any(is_modest) => Rounding::Precision,
            BinaryOp::FAdd | BinaryOp::FSub => Rounding::Overflow,
            _ if operands.iter().all(is_modest) => Rounding::Precision,
            BinaryOp::FMul if operands.iter().any(is_whole) => Rounding::Overflow,
            _ => Rounding::Underflow,
        }
    }

    pub(super) fn x87_compare(&mut self, a: Value, b: Value, signals: bool) {
        let operands = [b, a].map(|value| self.x87_operand(value));
        let clobbers = if self.cx.has(Features::CMOV) { RegSet::default() } else { RegSet::of(&[PReg::EAX]) };
        self.x87(X87Op::Compare { signals }, None, &[operands[1], operands[0]]).clobbers(clobbers);
        // No x87 instruction may be the last of its block.
        self.pseudo(Form::Nop);
    }

    pub(super) fn x87_select(&mut self, value: Value) {
        let [condition, yes, no] = self.f.operands(value);
        let (yes, no, to) = (self.x87_operand(yes), self.x87_operand(no), self.x87_result(value));
        let (codes, holds) = self.test(condition).any_of();
        let (usual, other) = if holds { (no, yes) } else { (yes, no) };
        self.x87(X87Op::Copy, Some(to), &[usual]);
        codes.for_each(|cc| _ = self.x87(X87Op::CopyIf(cc), Some(to), &[other]));
    }

    /// Writes the parameters of an edge's target. Those that are also arguments are read first.
    pub(super) fn x87_pass(&mut self, edge: Edge) {
        let mut copies = SmallVec::<[(X87Reg, X87Reg); 8]>::new();
        for (&arg, &param) in self.f.lists[edge.args].iter().zip(self.f.params(edge.target)) {
            let (ty, arg) = (self.f.ty(param), self.origin(arg));
            if !self.is_x87(ty) || arg == param {
                continue;
            }
            let mut from = self.x87_reg(arg);
            if self.f.op(arg) == Op::Param {
                let original = std::mem::replace(&mut from, self.x87_temp(ty));
                self.x87(X87Op::Copy, Some(from), &[X87Source::Reg(original)]);
            }
            copies.push((self.x87_result(param), from));
        }
        copies.into_iter().for_each(|(to, from)| _ = self.x87(X87Op::Copy, Some(to), &[X87Source::Reg(from)]));
    }

    pub(super) fn x87_cast(&mut self, value: Value, op: CastOp) {
        let [operand] = self.f.operands(value);
        let (from, to) = (self.f.ty(operand), self.f.ty(value));
        let (source, is_exact) = match op {
            CastOp::FpToSi => return self.x87_to_integer(value, X87Op::Truncate),
            CastOp::Bitcast if to.is_word() => return self.word_through_memory(value, 0),
            CastOp::Bitcast => return self.words_through_memory(value),
            CastOp::SiToFp if from == Type::I32 => (self.in_scratch(operand), to != Type::F32),
            CastOp::SiToFp => {
                let (integer, scratch) = (self.extended_reg(operand, true), self.scratch());
                self.store_reg(Type::I32, scratch, integer);
                (X87Source::Mem(Type::I32, scratch), to != Type::F32 || from.bits() <= 24)
            }
            _ => (self.x87_source(operand), op == CastOp::FpExt),
        };
        self.x87_define(value, X87Op::Convert { is_exact }, &[source]);
    }

    pub(super) fn words_to_float(&mut self, value: Value) {
        let source = X87Source::Mem(Type::I64, self.words_in_scratch(value));
        self.x87_define(value, X87Op::Convert { is_exact: self.f.ty(value) == Type::F80 }, &[source]);
    }

    /// Stores an instruction's operands side by side, a pair at once where the load could then be forwarded.
    fn words_in_scratch(&mut self, value: Value) -> Address {
        let (mut words, scratch) = (self.f.args(value), self.scratch());
        let count = words.len();
        if let (&[low, high, ref rest @ ..], true) = (words, self.cx.has(Features::SSE2)) {
            let pair = self.xmm_temp();
            self.join_words(pair, [low, high]);
            self.store_reg(Type::F64, scratch, pair);
            words = rest;
        }
        for (&word, index) in words.iter().zip(count - words.len()..) {
            let word = self.reg(word);
            self.store_reg(Type::I32, scratch.plus(4 * index as i32), word);
        }
        scratch
    }

    /// The float whose bits are an instruction's operands, where `movd` cannot make it.
    pub(super) fn words_through_memory(&mut self, value: Value) {
        let (ty, scratch) = (self.f.ty(value), self.words_in_scratch(value));
        if self.is_x87(ty) {
            return self.x87_load(value, scratch);
        }
        let result = self.result(value);
        self.load_into(result, ty, scratch);
    }

    /// The reverse, for one word.
    pub(super) fn word_through_memory(&mut self, value: Value, index: u32) {
        let (result, [float], scratch) = (self.result(value), self.f.operands(value), self.scratch());
        if let Some(address) = self.in_memory(float, 4 * index + 4) {
            return self.copy(result, Source::Mem(address.plus(4 * index as i32)));
        }
        self.store_value(float, scratch);
        self.load_into(result, if index == 2 { Type::I16 } else { Type::I32 }, scratch.plus(4 * index as i32));
    }

    /// An instruction whose results are the one or two words of an integer.
    pub(super) fn x87_to_integer(&mut self, value: Value, op: X87Op) {
        let words: SmallVec<[VReg; 2]> = self.f.results(value).map(|word| self.result(word)).collect();
        let [float] = self.f.operands(value);
        let from = match self.x87_source(float) {
            source @ X87Source::Mem(..) => {
                let loaded = self.x87_temp(self.f.ty(float));
                self.x87(X87Op::Convert { is_exact: true }, Some(loaded), &[source]);
                X87Source::Reg(loaded)
            }
            register => register,
        };
        let scratch = self.scratch();
        self.x87(op, None, &[from, X87Source::Mem(Type::int(32 * words.len() as u32), scratch)]);
        for (&word, offset) in words.iter().zip([0, 4]) {
            self.load_into(word, Type::I32, scratch.plus(offset));
        }
    }
}
