//! Getting at an operand: in a register, in memory, or as an immediate.

use cranelift_entity::packed_option::PackedOption;

use super::Lowerer;
use crate::config::Optimizations;
use crate::ir::{BinaryOp, CastOp, Context, Flags, Function, Op, Sse, Table, Type, Value};
use crate::x86::listing::{Constant, Word};
use crate::x86::x87::X87Op;
use crate::x86::{Address, Base, Class, Code, Form, FrameSlot, Source, VReg, Width};

#[derive(Clone, Copy)]
pub(super) struct Info {
    /// Set once a user has asked for it.
    pub vreg: Option<VReg>,
    /// The value whose register this one shares, as a `trunc` shares its operand's; else this one.
    pub origin: Value,
    /// Including those of the values that share its register.
    pub uses: u32,
    /// Grows at each block and after each write to memory. A load may move within its epoch.
    pub epoch: u32,
    pub block: u32,
    /// Where an argument lies on the stack.
    pub incoming: PackedOption<FrameSlot>,
    /// Where a block's parameter is passed, if in the frame.
    pub variable: PackedOption<FrameSlot>,
    pub byval: bool,
    /// Its place on the stack is written again, so it is read only once, on entry.
    pub is_overwritten: bool,
    /// It is an argument on some edge.
    pub is_passed: bool,
    /// It is emitted whether or not its register is asked for.
    pub has_effect: bool,
}

pub(super) fn survey<'a>(f: &Function, cx: &Context<'a>) -> Table<'a, Value, Info> {
    let mut values = Table::from_fn(cx.arena, f.insts.len(), |origin| Info {
        vreg: None,
        origin,
        uses: 0,
        epoch: 0,
        block: u32::MAX,
        incoming: None.into(),
        variable: None.into(),
        byval: false,
        is_overwritten: false,
        is_passed: false,
        has_effect: false,
    });
    let mut epoch = 0;
    for &block in &f.order {
        for &value in f.body(block) {
            let has_effect = f.op(value).has_effect();
            let info = &mut values[value];
            (info.epoch, info.block, info.has_effect) = (epoch, block.as_u32(), has_effect);
            epoch += u32::from(has_effect);
            match f.args(value) {
                args if shares_register(f, value) => values[value].origin = values[args[0]].origin,
                // Whether there is one operand or two, no branch predictor can tell.
                args if matches!(args.len(), 1 | 2) => {
                    count_uses(&mut values, args[0], 1);
                    count_uses(&mut values, args[args.len() - 1], args.len() as u32 - 1);
                }
                args => args.iter().for_each(|&arg| count_uses(&mut values, arg, 1)),
            }
        }
        for edge in f.successors(block) {
            for &arg in &f.lists[edge.args] {
                count_uses(&mut values, arg, 1);
                values[arg].is_passed = true;
            }
        }
    }
    values
}

#[inline]
fn count_uses(values: &mut Table<Value, Info>, used: Value, count: u32) {
    let origin = values[used].origin;
    values[origin].uses += count;
}

#[inline]
fn shares_register(f: &Function, value: Value) -> bool {
    let (from, to) = match f.op(value) {
        // A user may compute arithmetic anew and in another way, which gives poison another value.
        Op::Freeze => return matches!(f.op(f.args(value)[0]), Op::Load(_) | Op::Param | Op::Call(_) | Op::Result(_)),
        Op::Cast(CastOp::Trunc) | Op::Sse(Sse::Reinterpret, _) => return true,
        // A narrow load fills its register with zeros.
        Op::Cast(CastOp::ZExt) => return matches!(f.op(f.args(value)[0]), Op::Load(_)),
        Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast) => (f.ty(f.args(value)[0]), f.ty(value)),
        _ => return false,
    };
    Class::of(from) == Class::of(to) && (Class::of(to) == Class::Xmm || to.bits() <= from.bits())
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn origin(&self, value: Value) -> Value {
        self.values[value].origin
    }

    #[inline]
    pub(super) fn has_register(&self, value: Value) -> bool {
        self.values[value].vreg.is_some()
    }

    #[inline(always)]
    pub(super) fn is_wanted(&self, value: Value) -> bool {
        (self.has_register(value) | self.values[value].has_effect)
            || self.f.ty(value) == Type::VOID && self.f.results(value).any(|result| self.has_register(result))
    }

    #[inline]
    pub(super) fn is_local(&self, value: Value) -> bool {
        self.values[value].block == self.block.as_u32()
    }

    /// Whether the current instruction is the only user, so that it may do the work itself, or
    /// overwrite the register.
    #[inline]
    pub(super) fn is_private(&self, value: Value) -> bool {
        self.values[value].uses == 1 && self.is_local(value) && !self.has_register(value)
    }

    /// The operands of a private `op`, which the caller may fold into its own instruction.
    pub(super) fn private_binary(&self, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
        (matches!(self.f.op(value), Op::Binary(own) if own == op) && self.is_private(value))
            .then(|| self.f.operands(value))
    }

    /// The instruction just before the current one, if the current one would like to emit it too.
    pub(super) fn take_previous(&mut self, wanted: impl FnOnce(&Self, Value) -> bool) -> Option<Value> {
        // The search is bounded, or a long run of dead compares would make it quadratic.
        let emits = |&value: &Value| !self.f[value].flags.contains(Flags::DEAD) || self.has_register(value);
        let skipped = self.earlier.iter().rev().take(4).position(emits)?;
        let (&previous, earlier) = self.earlier[..self.earlier.len() - skipped].split_last()?;
        let passed = &self.earlier[earlier.len() + 1..];
        // What is passed over must stay unwanted: it would never be emitted.
        let stays_dead =
            passed.iter().all(|&dead| self.values[dead].uses == 1 && self.f.args(self.current).contains(&dead));
        (stays_dead && wanted(self, previous)).then(|| {
            self.earlier = earlier;
            previous
        })
    }

    #[inline]
    pub(super) fn temp(&mut self) -> VReg {
        self.out.new_vreg(Class::Int)
    }

    pub(super) fn xmm_temp(&mut self) -> VReg {
        self.out.new_vreg(Class::Xmm)
    }

    /// The register that an instruction or parameter defines.
    #[inline]
    pub(super) fn result(&mut self, value: Value) -> VReg {
        if let Some(vreg) = self.values[value].vreg {
            return vreg;
        }
        let ty = self.f.ty(value);
        if !ty.is_word() && ty.store_size() > 8 {
            self.out.xmm_bytes = 16;
        }
        *self.values[value].vreg.insert(self.out.new_vreg(Class::of(ty)))
    }

    /// A register that holds the value. Constants are made anew for each use, which may change the flags.
    #[inline(always)]
    pub(super) fn reg(&mut self, value: Value) -> VReg {
        let value = self.origin(value);
        if self.is_local(value) { self.result(value) } else { self.outside_reg(value) }
    }

    fn outside_reg(&mut self, value: Value) -> VReg {
        if self.values[value].block == u32::MAX {
            self.unplaced_reg(value)
        } else if self.is_field_address(value) {
            let address = self.address(value);
            self.address_reg(address)
        } else {
            self.result(value)
        }
    }

    /// A constant offset from a pointer is cheaper to compute again than to carry into another block.
    fn is_field_address(&self, value: Value) -> bool {
        let is_address = |value| matches!(self.f.op(value), Op::Gep { .. });
        matches!(self.f.args(value), &[base] if is_address(value) && !is_address(self.origin(base)))
            && !self.values[value].is_passed
            && !self.has_register(value)
            && self.cx.config.optimizes(Optimizations::REMATERIALIZE)
            && self.cx.config.allows(Optimizations::ADDRESS_MODES)
    }

    /// For constants and parameters.
    fn unplaced_reg(&mut self, value: Value) -> VReg {
        let ty = self.f.ty(value);
        match self.f.op(value) {
            Op::Param if self.byval_address(value).is_none() => match self.stack_argument(value) {
                Some(address) => self.load_temp(ty, address),
                None => self.result(value),
            },
            Op::Compose if ty.store_size() == 32 => {
                let address = self.pooled_vector(value);
                self.load_temp(ty, address)
            }
            _ if !ty.is_word() => self.xmm_constant(self.constant_bits(value), ty),
            Op::Slot(_) | Op::Symbol(..) | Op::Param => {
                let address = self.address(value);
                self.address_reg(address)
            }
            _ => self.constant_reg(self.constant_bits(value) as i32),
        }
    }

    pub(super) fn constant_reg(&mut self, word: impl Into<Word>) -> VReg {
        let result = self.temp();
        self.copy(result, Source::Imm(word.into()));
        result
    }

    /// Each result is a copy of its operand, which no user sees through.
    pub(super) fn copy_operands(&mut self, value: Value) {
        for (result, &operand) in self.f.results(value).zip(self.f.args(value)) {
            if self.is_x87(self.f.ty(result)) {
                self.x87_unary(result, X87Op::Copy, operand);
            } else {
                let (result, operand) = (self.result(result), self.reg(operand));
                self.copy(result, Source::Reg(operand));
            }
        }
    }

    pub(super) fn copy(&mut self, result: VReg, source: Source) {
        match source {
            Source::Imm(word) if word == Word::default() => self.pseudo(Form::Zero).def(result),
            Source::Imm(word) => self.inst(Code::Mov_r32_imm32).def(result).imm(word),
            Source::Mem(address) => self.inst(Code::Mov_r32_rm32).def(result).mem(address),
            Source::Reg(vreg) => self.pseudo(Form::Nop).update(result, vreg),
        };
    }

    /// The bits of a constant that is no address. Undefined ones are zero, so that all uses agree.
    pub(super) fn constant_bits(&self, value: Value) -> u128 {
        let join = |parts: &[Value]| {
            let bits = |&part: &Value| (self.f.bits_of(part).unwrap_or(0), self.f.ty(part).bits());
            parts.iter().rev().map(bits).fold(0, |high, (bits, width)| high << width | u128::from(bits))
        };
        match self.f.op(value) {
            Op::Const(bits) => bits.get().into(),
            Op::WideConst | Op::Compose => join(self.f.args(value)),
            Op::Zero | Op::Undef | Op::Poison => 0,
            op => unreachable!("{op:?} is no constant"),
        }
    }

    fn xmm_constant(&mut self, bits: u128, ty: Type) -> VReg {
        let size = ty.store_size().next_power_of_two().max(4);
        if bits != 0 {
            let address = self.pool(Constant::new(bits, size as u8));
            return self.load_temp([Type::F32, Type::F64, Type::I32.with_lanes(4)][size as usize / 8], address);
        }
        self.out.xmm_bytes = self.out.xmm_bytes.max(size.min(16));
        let result = self.xmm_temp();
        self.pseudo(Form::Zero).def(result);
        result
    }

    /// The value as an immediate, sign-extended from its width.
    #[inline]
    pub(super) fn immediate(&self, value: Value) -> Option<Word> {
        match self.f.op(value) {
            Op::Const(bits) => Some((self.f.ty(value).signed(bits.get()) as i32).into()),
            Op::Undef | Op::Poison => Some(0.into()),
            Op::Symbol(global, offset) => self.absolute_symbol(global, offset),
            _ => None,
        }
    }

    /// A stack argument with one use is read where it lies. In a loop, the allocator decides.
    fn stack_argument(&self, value: Value) -> Option<Address> {
        let info = &self.values[value];
        let slot = info.incoming.expand().filter(|_| info.uses == 1 && !info.is_overwritten)?;
        (self.f.heat[self.block].loop_depth == 0).then(|| Address::at(Base::Frame(slot), 0))
    }

    /// Whether the current instruction may do this load itself.
    #[inline]
    pub(super) fn can_fold_load(&self, load: Value) -> bool {
        let info = &self.values[load];
        matches!(self.f.op(load), Op::Load(access) if access.is_plain())
            && (info.uses == 1 && info.epoch == self.epoch && info.vreg.is_none())
            && self.cx.config.allows(Optimizations::FOLD_LOADS)
    }

    /// Whether [`Self::in_memory`] would find it.
    #[inline(always)]
    pub(super) fn is_in_memory(&self, value: Value, bytes: u32) -> bool {
        let value = self.origin(value);
        let found = match self.f.op(value) {
            Op::Param => self.stack_argument(value).is_some() && self.byval_address(value).is_none(),
            _ => self.can_fold_load(value),
        };
        found && self.f.ty(value).store_size() >= bytes
    }

    /// Where the current instruction can read the value's low `bytes` itself, saving a load.
    #[inline(always)]
    pub(super) fn in_memory(&mut self, value: Value, bytes: u32) -> Option<Address> {
        if !self.is_in_memory(value, bytes) {
            return None;
        }
        let value = self.origin(value);
        match self.f.args(value) {
            &[pointer] => Some(self.address(pointer)),
            _ => self.stack_argument(value),
        }
    }

    /// A 32-bit `r/m` operand.
    #[inline]
    pub(super) fn rm(&mut self, value: Value) -> Source {
        self.rm_part(value, 4)
    }

    #[inline]
    pub(super) fn rm_part(&mut self, value: Value, bytes: u32) -> Source {
        match self.in_memory(value, bytes) {
            Some(address) => Source::Mem(address),
            None => Source::Reg(self.reg(value)),
        }
    }

    /// A 32-bit immediate or `r/m` operand.
    #[inline]
    pub(super) fn source(&mut self, value: Value) -> Source {
        match self.immediate(value) {
            Some(word) => Source::Imm(word),
            None => self.rm(value),
        }
    }

    /// A 32-bit immediate or register, for an instruction whose other operand is in memory.
    #[inline(always)]
    pub(super) fn imm_or_reg(&mut self, value: Value) -> Source {
        match self.immediate(value) {
            Some(word) => Source::Imm(word),
            None => Source::Reg(self.reg(value)),
        }
    }

    pub(super) fn source_reg(&mut self, source: Source) -> VReg {
        let Source::Reg(vreg) = source else {
            let result = self.temp();
            self.copy(result, source);
            return result;
        };
        vreg
    }

    /// Whether the register that holds the value is known to be zero above the value's width.
    pub(super) fn is_zero_extended(&self, value: Value) -> bool {
        let (bits, origin) = (self.f.ty(value).bits(), self.origin(value));
        let significant = match self.f.op(origin) {
            Op::Load(_) => self.f.ty(origin).bits(),
            Op::Cast(CastOp::ZExt) => self.operand_type(origin).bits(),
            Op::Binary(BinaryOp::LShr) => {
                let shift = self.f.bits_of(self.f.args(origin)[1]).unwrap_or(0);
                self.f.ty(origin).bits().saturating_sub(shift.min(32) as u32)
            }
            Op::Binary(BinaryOp::And) => {
                self.f.int_of(self.f.args(origin)[1]).map_or(32, |mask| 32 - (mask as u32).leading_zeros())
            }
            _ => 32,
        };
        significant <= bits
    }

    /// The value, widened to 32 bits.
    pub(super) fn extended(&mut self, value: Value, signed: bool) -> Source {
        let ty = self.f.ty(value);
        if ty.bits() == 32 {
            return self.source(value);
        }
        if let Some(bits) = self.f.bits_of(value) {
            return Source::Imm((if signed { ty.signed(bits) as i32 } else { bits as i32 }).into());
        }
        if !signed && self.is_zero_extended(value) {
            return Source::Reg(self.reg(value));
        }
        let result = self.temp();
        self.extend_into(result, value, signed);
        Source::Reg(result)
    }

    pub(super) fn extended_reg(&mut self, value: Value, signed: bool) -> VReg {
        let source = self.extended(value, signed);
        self.source_reg(source)
    }

    pub(super) fn extend_into(&mut self, result: VReg, value: Value, signed: bool) {
        let ty = self.f.ty(value);
        if matches!(ty, Type::I8 | Type::I16) {
            let source = self.rm_part(value, ty.store_size());
            self.inst(extension(ty, signed)).def(result).source_part(source, Width::of(ty));
        } else if signed {
            let (spare, narrow, raised) = (32 - ty.bits() as i32, self.reg(value), self.temp());
            self.inst(Code::Shl_rm32_imm8).update(raised, narrow).imm(spare);
            self.inst(Code::Sar_rm32_imm8).update(result, raised).imm(spare);
        } else {
            let narrow = self.reg(value);
            self.alu(&crate::x86::alu::AND, result, narrow, Source::Imm((ty.mask() as i32).into()));
        }
    }
}

/// The `movzx` or `movsx` that reads a one- or two-byte type.
pub(super) fn extension(ty: Type, signed: bool) -> Code {
    match (ty.store_size(), signed) {
        (1, false) => Code::Movzx_r32_rm8,
        (1, true) => Code::Movsx_r32_rm8,
        (_, false) => Code::Movzx_r32_rm16,
        (_, true) => Code::Movsx_r32_rm16,
    }
}
