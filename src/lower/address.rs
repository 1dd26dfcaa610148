//! Addressing modes: as much of a pointer's arithmetic as fits in `base + index * scale + offset`.

use super::Lowerer;
use crate::config::Optimizations;
use crate::ir::{BinaryOp, Flags, Op, Slot, Value};
use crate::x86::{Address, Base, Code, FrameObject, FrameSlot, Source, VReg};

/// How many instructions one address may absorb, which keeps matching linear.
const DEPTH: usize = 6;

/// `base + index * scale + offset`, in IR values.
#[derive(Clone, Copy)]
struct Terms {
    base: Value,
    index: Option<(Value, u32)>,
    offset: i32,
}

impl Lowerer<'_> {
    /// The memory operand that a pointer names.
    #[inline(always)]
    pub(super) fn address(&mut self, pointer: Value) -> Address {
        if let Op::Slot(slot) = self.f.op(pointer) {
            return self.slot_address(slot);
        }
        self.match_address(Terms { base: self.origin(pointer), index: None, offset: 0 })
    }

    /// Lowers a `getelementptr`, or an addition that is better done by `lea`.
    pub(super) fn compute_address(&mut self, value: Value) {
        let terms = self.terms(value).expect("it is an addition");
        let (result, address) = (self.result(value), self.match_address(terms));
        self.address_into(result, address);
    }

    /// Reads one instruction as an addition.
    #[inline(always)]
    fn terms(&self, value: Value) -> Option<Terms> {
        let inst = &self.f[value];
        let (scale, offset) = match inst.op {
            Op::Gep { scale, offset } => (scale, offset),
            Op::Binary(BinaryOp::Add) => (1, 0),
            Op::Binary(BinaryOp::Or) if inst.flags.contains(Flags::DISJOINT) && inst.ty.bits() == 32 => (1, 0),
            _ => return None,
        };
        let args = self.f.args(value);
        let (mut base, mut index) =
            (self.origin(args[0]), args.get(1).filter(|_| scale != 0).map(|&it| self.origin(it)));
        if let Some(constant) = index.and_then(|index| self.f.int_of(index)) {
            return Some(Terms {
                base,
                index: None,
                offset: offset.wrapping_add((constant as i32).wrapping_mul(scale as i32)),
            });
        }
        if let Some(other) = index.as_mut().filter(|_| scale == 1 && self.scaled(base, 1).is_some()) {
            std::mem::swap(&mut base, other);
        }
        Some(Terms { base, index: index.map(|index| (index, scale)), offset })
    }

    /// Looks through a shift of an index, if the address can scale it instead.
    fn scaled(&self, index: Value, scale: u32) -> Option<(Value, u32)> {
        let (Op::Binary(BinaryOp::Shl), true) = (self.f.op(index), self.is_local(index) && !self.has_register(index))
        else {
            return None;
        };
        let [shifted, amount] = self.f.operands(index);
        let amount = self.f.bits_of(amount).filter(|&amount| amount <= 3 && u64::from(scale) << amount <= 8)?;
        Some((self.origin(shifted), scale << amount))
    }

    /// Whether an address should repeat the addition `value`, and not read its register.
    #[inline(always)]
    fn absorbs(&self, value: Value, inner: Terms) -> bool {
        let base_is_free = self.f.op(inner.base).is_constant();
        match inner.index {
            // Once something needs the sum in a register, using that keeps one value alive, not two.
            None => {
                base_is_free
                    || !self.has_register(value)
                        && (self.is_local(value)
                            || self.f.ty(value) == crate::ir::Type::PTR && !self.values[value].is_passed)
            }
            Some((_, 1 | 2 | 4 | 8)) => self.is_local(value) && !self.has_register(value),
            Some(_) => self.is_private(value),
        }
    }

    fn match_address(&mut self, mut terms: Terms) -> Address {
        let depth = if self.cx.config.allows(Optimizations::ADDRESS_MODES) { DEPTH } else { 0 };
        for _ in 0..depth {
            let fits =
                |inner: &Terms| (inner.index.is_none() || terms.index.is_none()) && self.absorbs(terms.base, *inner);
            let Some(inner) = self.terms(terms.base).filter(fits) else { break };
            terms = Terms {
                base: inner.base,
                index: terms.index.or(inner.index),
                offset: terms.offset.wrapping_add(inner.offset),
            };
        }
        for _ in 0..depth.min(2) {
            let Some((index, scale)) = terms.index else { break };
            match self.terms(index).filter(|inner| inner.index.is_none() && self.absorbs(index, *inner)) {
                Some(inner) => {
                    terms.index = Some((inner.base, scale));
                    terms.offset = terms.offset.wrapping_add(inner.offset.wrapping_mul(scale as i32));
                }
                None => terms.index = self.scaled(index, scale).or(terms.index),
            }
        }

        let mut address = self.base_address(terms.base).plus(terms.offset);
        if let Some((index, scale)) = terms.index {
            let shift = scale.trailing_zeros().min(3);
            let index = if scale >> shift == 1 {
                self.reg(index)
            } else {
                let product = self.temp();
                self.multiply_by_constant(product, index, (scale >> shift) as i32);
                product
            };
            if address.base == Base::None && shift == 0 {
                address.base = Base::Reg(index);
            } else {
                (address.index, address.shift) = (Some(index), shift as u8);
            }
        }
        address
    }

    fn base_address(&mut self, base: Value) -> Address {
        match self.f.op(base) {
            Op::Slot(slot) => self.slot_address(slot),
            Op::Symbol(global, offset) => self.symbol_address(global).plus(offset),
            Op::Const(bits) => Address::at(Base::None, bits.get() as i32),
            Op::Param if let Some(address) = self.byval_address(base) => address,
            _ => Address::at(Base::Reg(self.reg(base)), 0),
        }
    }

    #[inline(always)]
    fn slot_address(&mut self, slot: Slot) -> Address {
        match self.slots[slot] {
            Some(place) if self.f.slots[slot].align <= self.out.rules.local_align() => {
                Address::at(Base::Frame(place), 0)
            }
            _ => self.place_slot(slot),
        }
    }

    /// A slot that wants more alignment than the frame has lies somewhere inside a larger one.
    /// Also gives how much larger that is.
    #[inline]
    pub(super) fn frame_slot(&mut self, slot: Slot) -> (FrameSlot, u32) {
        let wanted = self.f.slots[slot];
        let align = wanted.align.min(self.out.rules.local_align());
        let slack = wanted.align.bytes() - align.bytes();
        let object = FrameObject::Local { size: wanted.size.saturating_add(slack), align };
        (*self.slots[slot].get_or_insert_with(|| self.out.frame.push(object)), slack)
    }

    fn place_slot(&mut self, slot: Slot) -> Address {
        let (wanted, (place, slack)) = (self.f.slots[slot], self.frame_slot(slot));
        let start = Address::at(Base::Frame(place), 0);
        if slack == 0 {
            return start;
        }
        let (inside, aligned) = (self.address_reg(start.plus(slack as i32)), self.temp());
        self.alu(
            &crate::x86::alu::AND,
            aligned,
            inside,
            Source::Imm((wanted.align.bytes().wrapping_neg() as i32).into()),
        );
        Address::at(Base::Reg(aligned), 0)
    }

    /// The address itself, in a register.
    pub(super) fn address_reg(&mut self, address: Address) -> VReg {
        if let Base::Reg(base) = address.base
            && address == Address::at(address.base, 0)
        {
            return base;
        }
        let result = self.temp();
        self.address_into(result, address);
        result
    }

    pub(super) fn address_into(&mut self, result: VReg, address: Address) {
        match (address.base, address.index) {
            (Base::None, None) => self.copy(result, Source::Imm(address.displacement)),
            (Base::Reg(base), None) if address.displacement == 0.into() => self.copy(result, Source::Reg(base)),
            _ => _ = self.inst(Code::Lea_r32_m).def(result).mem(address),
        }
    }
}
