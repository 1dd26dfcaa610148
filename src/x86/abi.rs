//! Where arguments and results go, part by part, exactly as llc has it.

use smallvec::SmallVec;

use super::{PReg, RegSet};
use crate::ir::{Align, CallConv, CallFlags, Context, ParamAttrs, ParamFlags, Signature, Type};
use crate::target::{Features, System};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ArgPlace {
    Reg(PReg),
    /// The offset from the first stack argument.
    Stack(u32),
}

const XMM: [PReg; 6] = [PReg::xmm(0), PReg::xmm(1), PReg::xmm(2), PReg::xmm(3), PReg::xmm(4), PReg::xmm(5)];

/// What esp is aligned to at a call.
#[inline]
pub fn stack_align(cx: &Context) -> Align {
    cx.module.flags.stack_align.unwrap_or(Align::of(cx.module.system.stack_align)).max(Align::of(4))
}

/// The registers that a function keeps for its caller, beside those that all keep and those of its results.
pub fn preserved(conv: CallConv) -> RegSet {
    match conv {
        CallConv::PreserveMost => RegSet::CALLER_SAVED.minus(RegSet::XMM),
        CallConv::PreserveAll | CallConv::Interrupt => RegSet::CALLER_SAVED,
        _ => RegSet(0),
    }
}

/// Places the arguments of one signature, from left to right.
pub struct ArgumentPlacer {
    system: &'static System,
    conv: CallConv,
    variadic: bool,
    ints: &'static [PReg],
    /// The general registers that hold an argument already.
    taken: SmallVec<[PReg; 3]>,
    vectors: &'static [PReg],
    stack: u32,
    is_first: bool,
    has_sse2: bool,
    pops_result_pointer: bool,
    /// Where tail calls are guaranteed, the arguments and the return address fill a multiple of this.
    granule: Option<u32>,
}

impl ArgumentPlacer {
    #[inline]
    pub fn new(signature: &Signature, cx: &Context) -> Self {
        let variadic = signature.flags.contains(CallFlags::VARIADIC);
        let ints: &[PReg] = match signature.conv {
            CallConv::Fast | CallConv::Tail | CallConv::FastCall | CallConv::VectorCall => &[PReg::ECX, PReg::EDX],
            CallConv::ThisCall => &[PReg::ECX],
            _ if variadic => &[],
            _ => &[PReg::EAX, PReg::EDX, PReg::ECX],
        };
        let vectors = &XMM[..if signature.conv == CallConv::VectorCall { 6 } else { 3 * usize::from(!variadic) }];

        Self {
            system: cx.module.system,
            conv: signature.conv,
            variadic,
            ints,
            taken: SmallVec::new(),
            vectors,
            stack: 0,
            is_first: true,
            has_sse2: cx.has(Features::SSE2),
            pops_result_pointer: false,
            granule: signature.guarantees_tail_calls(cx.config).then(|| stack_align(cx).bytes()),
        }
    }

    #[inline(always)]
    pub fn place(&mut self, ty: Type, attrs: ParamAttrs) -> ArgPlace {
        let is_first = std::mem::take(&mut self.is_first);
        if let Some(register) = self.register(ty, attrs.flags) {
            return ArgPlace::Reg(register);
        }
        self.pops_result_pointer |= attrs.flags.contains(ParamFlags::SRET) && is_first;
        let align = match ty {
            _ if ty.is_vector() && self.variadic && self.system.packs_variadic_vectors => 4,
            _ if ty.is_vector() => ty.store_size(),
            Type::F64 if self.conv.is_fast() => 8,
            Type::F80 => self.system.layout.x86_fp80,
            _ => attrs.align.bytes().max(4),
        };
        let offset = self.stack.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        self.stack = offset.saturating_add(if ty == Type::F80 { align.max(12) } else { stack_size(ty, attrs) });
        ArgPlace::Stack(offset)
    }

    #[inline]
    fn register(&mut self, ty: Type, flags: ParamFlags) -> Option<PReg> {
        use CallConv::*;
        let asked = flags.contains(ParamFlags::INREG);
        let is_commonplace = self.conv == C && ty.is_word() && !flags.intersects(ParamFlags::INREG | ParamFlags::NEST);
        // While ecx is free, thiscall passes even a `byval` pointer in it, and copies nothing.
        if is_commonplace
            || flags.contains(ParamFlags::BYVAL) && (self.conv != ThisCall || flags.contains(ParamFlags::INALLOCA))
        {
            None
        } else if ty.is_word() {
            let nest = if self.conv.is_like_c() { PReg::ECX } else { PReg::EAX };
            let unasked = self.conv.is_fast()
                || self.conv == ThisCall && !(flags.contains(ParamFlags::SRET) && self.system.thiscall_sret_on_stack);
            // fastcall has a third register, for an argument of at most 16 bits.
            let spare = (matches!(self.conv, FastCall | VectorCall) && ty.bits() <= 16).then_some(&PReg::EAX);
            let usual = self.ints.iter().chain(spare).filter(|_| asked || unasked);
            let mut candidates = flags.contains(ParamFlags::NEST).then_some(&nest).into_iter().chain(usual);
            let register = *candidates.find(|register| !self.taken.contains(register))?;
            self.taken.push(register);
            Some(register)
        } else {
            let is_wanted =
                asked && ty != Type::F80 || self.conv.has_floats_in_xmm() && matches!(ty, Type::F32 | Type::F64);
            (ty.is_vector() || is_wanted && self.has_sse2).then(|| self.vectors.split_off_first().copied())?
        }
    }

    /// The registers that further arguments could be in, were the function not variadic.
    pub fn unused_registers(&self) -> impl Iterator<Item = PReg> {
        self.ints.iter().filter(|register| !self.taken.contains(register)).chain(&XMM[..3]).copied()
    }

    /// Of the arguments placed so far. It saturates, so that the frame can refuse it.
    pub fn stack_bytes(&self) -> u32 {
        let Some(granule) = self.granule else { return self.stack };
        self.stack.saturating_add(4).checked_next_multiple_of(granule).map_or(u32::MAX, |whole| whole - 4)
    }

    /// How many of those bytes the callee pops.
    pub fn popped_bytes(&self) -> u32 {
        match self.conv {
            CallConv::StdCall | CallConv::FastCall | CallConv::ThisCall | CallConv::VectorCall if !self.variadic => {
                self.stack
            }
            _ if self.granule.is_some() => self.stack_bytes(),
            CallConv::Fast | CallConv::Tail => 0,
            _ => 4 * u32::from(self.pops_result_pointer && self.system.callee_pops_sret),
        }
    }
}

pub fn stack_size(ty: Type, attrs: ParamAttrs) -> u32 {
    let size = if attrs.flags.contains(ParamFlags::BYVAL) { attrs.size.max(1) } else { ty.store_size() };
    size.checked_next_multiple_of(4).unwrap_or(u32::MAX)
}

/// How many XMM registers floats may be returned in, before the x87 takes them.
#[inline]
pub fn float_result_registers(signature: &Signature, cx: &Context) -> u32 {
    if cx.returns_floats_in_xmm(signature) { 3 + u32::from(signature.conv == CallConv::VectorCall) } else { 0 }
}

/// Places the results of one signature. The legaliser has sent to memory those that do not fit.
pub struct Results {
    /// A float goes to the x87 once no more than so many XMM registers are left.
    xmm_not_for_floats: usize,
    ints: &'static [PReg],
    vectors: &'static [PReg],
}

impl Results {
    pub fn new(signature: &Signature, cx: &Context) -> Self {
        Self {
            xmm_not_for_floats: 4 - float_result_registers(signature, cx) as usize,
            ints: &[PReg::EAX, PReg::EDX, PReg::ECX],
            vectors: &XMM[..4],
        }
    }

    /// `None` for the next place on the x87 stack.
    pub fn place(&mut self, ty: Type) -> Option<PReg> {
        let registers = match ty {
            Type::F80 => return None,
            Type::F32 | Type::F64 if self.vectors.len() <= self.xmm_not_for_floats => return None,
            _ if ty.is_word() => &mut self.ints,
            _ => &mut self.vectors,
        };
        Some(*registers.split_off_first().expect("results that do not fit are returned in memory"))
    }
}
