//! Where arguments and results go, part by part, exactly as llc has it.

use smallvec::SmallVec;

use super::PReg;
use crate::ir::{CallConv, CallFlags, ParamAttrs, ParamFlags, Signature, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ArgPlace {
    Reg(PReg),
    /// The offset from the first stack argument.
    Stack(u32),
}

const XMM: [PReg; 4] = [PReg::xmm(0), PReg::xmm(1), PReg::xmm(2), PReg::xmm(3)];

/// Places the arguments of one signature, from left to right.
pub struct Arguments {
    conv: CallConv,
    variadic: bool,
    ints: &'static [PReg],
    /// The general registers that hold an argument already.
    taken: SmallVec<[PReg; 3]>,
    vectors: &'static [PReg],
    stack: u32,
    pops_result_pointer: bool,
}

impl Arguments {
    pub fn new(signature: &Signature) -> Self {
        let variadic = signature.flags.contains(CallFlags::VARIADIC);
        let ints: &[PReg] = match signature.conv {
            CallConv::Fast | CallConv::FastCall => &[PReg::ECX, PReg::EDX],
            CallConv::ThisCall => &[PReg::ECX],
            CallConv::C | CallConv::StdCall if variadic => &[],
            CallConv::C | CallConv::StdCall => &[PReg::EAX, PReg::EDX, PReg::ECX],
        };
        let vectors = if variadic { &[] } else { &XMM[..3] };

        Self {
            conv: signature.conv,
            variadic,
            ints,
            taken: SmallVec::new(),
            vectors,
            stack: 0,
            pops_result_pointer: false,
        }
    }

    #[inline(always)]
    pub fn place(&mut self, ty: Type, attrs: ParamAttrs) -> ArgPlace {
        if let Some(register) = self.register(ty, attrs.flags) {
            return ArgPlace::Reg(register);
        }
        self.pops_result_pointer |= attrs.flags.contains(ParamFlags::SRET) && self.stack == 0;
        let align = match ty {
            _ if ty.is_vector() => 16,
            Type::F64 if self.conv == CallConv::Fast => 8,
            _ => attrs.align.bytes().max(4),
        };
        let offset = self.stack.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        self.stack = offset.saturating_add(stack_size(ty, attrs));
        ArgPlace::Stack(offset)
    }

    #[inline]
    fn register(&mut self, ty: Type, flags: ParamFlags) -> Option<PReg> {
        use CallConv::*;
        let asked = flags.contains(ParamFlags::INREG);
        let is_commonplace = self.conv == C && ty.is_word() && !flags.intersects(ParamFlags::INREG | ParamFlags::NEST);
        // While ecx is free, thiscall passes even a `byval` pointer in it, and copies nothing.
        if is_commonplace || flags.contains(ParamFlags::BYVAL) && self.conv != ThisCall {
            None
        } else if ty.is_word() {
            let nest = if matches!(self.conv, C | StdCall) { PReg::ECX } else { PReg::EAX };
            let unasked = self.conv == Fast || self.conv == ThisCall && !flags.contains(ParamFlags::SRET);
            // fastcall has a third register, for an argument of at most 16 bits.
            let spare = (self.conv == FastCall && ty.bits() <= 16).then_some(&PReg::EAX);
            let usual = self.ints.iter().chain(spare).filter(|_| asked || unasked);
            let mut candidates = flags.contains(ParamFlags::NEST).then_some(&nest).into_iter().chain(usual);
            let register = *candidates.find(|register| !self.taken.contains(register))?;
            self.taken.push(register);
            Some(register)
        } else {
            let unasked = ty.is_vector() || self.conv == Fast && matches!(ty, Type::F32 | Type::F64);
            (asked && ty != Type::F80 || unasked).then(|| self.vectors.split_off_first().copied())?
        }
    }

    /// Of the arguments placed so far. It saturates, so that the frame can refuse it.
    pub fn stack_bytes(&self) -> u32 {
        self.stack
    }

    /// How many of those bytes the callee pops.
    pub fn popped_bytes(&self) -> u32 {
        match self.conv {
            CallConv::StdCall | CallConv::FastCall | CallConv::ThisCall if !self.variadic => self.stack,
            CallConv::Fast => 0,
            _ => 4 * u32::from(self.pops_result_pointer),
        }
    }
}

pub fn stack_size(ty: Type, attrs: ParamAttrs) -> u32 {
    let size = if attrs.flags.contains(ParamFlags::BYVAL) { attrs.size.max(1) } else { ty.store_size() };
    size.checked_next_multiple_of(4).unwrap_or(u32::MAX)
}

/// Places the results of one signature. The legaliser has sent to memory those that do not fit.
pub struct Results {
    floats_in_xmm: bool,
    ints: &'static [PReg],
    vectors: &'static [PReg],
}

impl Results {
    pub fn new(signature: &Signature) -> Self {
        let floats_in_xmm = signature.conv == CallConv::Fast || signature.result.contains(ParamFlags::INREG);
        Self { floats_in_xmm, ints: &[PReg::EAX, PReg::EDX, PReg::ECX], vectors: &XMM }
    }

    /// `None` for the next place on the x87 stack.
    pub fn place(&mut self, ty: Type) -> Option<PReg> {
        let registers = match ty {
            Type::F80 => return None,
            Type::F32 | Type::F64 if !self.floats_in_xmm || self.vectors.len() <= 1 => return None,
            _ if ty.is_word() => &mut self.ints,
            _ => &mut self.vectors,
        };
        Some(*registers.split_off_first().expect("results that do not fit are returned in memory"))
    }
}
