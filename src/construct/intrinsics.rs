//! What each `llvm.*` name means, and what a call to it becomes.

use smallvec::SmallVec;

use super::call::CallSite;
use super::segments::segments_in_name;
use super::shadow_stack::POINTER;
use super::{BodyBuilder, float_predicate};
use crate::ir::{
    BinaryOp, CastOp, Fault, Flags, FuncletOp, Intrinsic, Op, Pos, Result, RmwOp, Segment, Type, Types, Value,
    X86Intrinsic,
};
use crate::verify;

#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Intrinsic(Intrinsic),
    X86(X86Intrinsic),
    /// The constrained form of an instruction or an intrinsic.
    Constrained(Op),
    Compare {
        signals: bool,
    },
    /// A division of the lanes that a mask selects.
    Masked(BinaryOp),
    /// A fixed-point product. Zig's saturating `*|` is one, with a scale of zero.
    FixedProduct {
        is_signed: bool,
        saturates: bool,
    },
    /// An atomic update that tests its result. LLVM's code generator makes these, and Zig prints its IR afterwards.
    TestedUpdate(RmwOp, BinaryOp),
    /// The last lane that a mask selects, or else a given value.
    LastActive,
    /// It has no effect on the code, and its result is of no use.
    Nothing,
    /// `llvm.dbg.*`, which a reader turns into a debug record.
    Debug,
    /// It gives its first argument.
    Identity,
    /// As [`Self::Identity`], and says which value is likely.
    Expect,
    True,
    Zero,
    /// Whether it starts.
    Lifetime(bool),
    InitTrampoline,
    GcRoot,
    GcRead,
    GcWrite,
    /// `llvm.localescape` or `llvm.localaddress`.
    Frame(FuncletOp),
    RecoverLocal,
    /// It gives its second argument, since handlers are given the local address itself.
    RecoverFrame,
    /// It reads or writes the register that its metadata names.
    Register,
    /// A copy or a fill, with the segments of its target and its source.
    InSegments(Intrinsic, [Option<Segment>; 2]),
    Unknown,
}

/// The names that are not in [`Intrinsic::ALL`].
const OTHERS: &[(Builtin, &str)] = &[
    (Builtin::Debug, "dbg.declare dbg.value dbg.assign dbg.label dbg.addr"),
    (Builtin::Lifetime(true), "lifetime.start"),
    (Builtin::Lifetime(false), "lifetime.end"),
    (Builtin::Nothing, "invariant.start invariant.end assume va_end clear_cache"),
    (Builtin::Nothing, "donothing sideeffect fake.use pseudoprobe var.annotation experimental.noalias.scope.decl"),
    (Builtin::Frame(FuncletOp::Escape), "localescape"),
    (Builtin::Frame(FuncletOp::LocalAddress), "localaddress"),
    (Builtin::RecoverLocal, "localrecover"),
    (Builtin::RecoverFrame, "eh.recoverfp"),
    (Builtin::Expect, "expect expect.with.probability"),
    (Builtin::Identity, "ssa.copy annotation ptr.annotation arithmetic.fence"),
    (Builtin::Identity, "launder.invariant.group strip.invariant.group adjust.trampoline"),
    (Builtin::InitTrampoline, "init.trampoline"),
    (Builtin::GcRoot, "gcroot"),
    (Builtin::GcRead, "gcread"),
    (Builtin::GcWrite, "gcwrite"),
    // Arguments are pushed, so no room for them lies between esp and the latest `alloca`.
    (Builtin::Zero, "get.dynamic.area.offset"),
    (Builtin::True, "allow.runtime.check allow.ubsan.check experimental.widenable.condition"),
    (Builtin::Compare { signals: false }, "experimental.constrained.fcmp"),
    (Builtin::Compare { signals: true }, "experimental.constrained.fcmps"),
    (Builtin::LastActive, "experimental.vector.extract.last.active"),
    (Builtin::Masked(BinaryOp::SDiv), "masked.sdiv"),
    (Builtin::Masked(BinaryOp::UDiv), "masked.udiv"),
    (Builtin::Masked(BinaryOp::SRem), "masked.srem"),
    (Builtin::Masked(BinaryOp::URem), "masked.urem"),
    (Builtin::FixedProduct { is_signed: true, saturates: false }, "smul.fix"),
    (Builtin::FixedProduct { is_signed: true, saturates: true }, "smul.fix.sat"),
    (Builtin::FixedProduct { is_signed: false, saturates: false }, "umul.fix"),
    (Builtin::FixedProduct { is_signed: false, saturates: true }, "umul.fix.sat"),
    (Builtin::TestedUpdate(RmwOp::Add, BinaryOp::Add), "x86.atomic.add.cc"),
    (Builtin::TestedUpdate(RmwOp::Sub, BinaryOp::Sub), "x86.atomic.sub.cc"),
    (Builtin::TestedUpdate(RmwOp::And, BinaryOp::And), "x86.atomic.and.cc"),
    (Builtin::TestedUpdate(RmwOp::Or, BinaryOp::Or), "x86.atomic.or.cc"),
    (Builtin::TestedUpdate(RmwOp::Xor, BinaryOp::Xor), "x86.atomic.xor.cc"),
    (Builtin::Register, "read_register read_volatile_register write_register"),
    (Builtin::Intrinsic(Intrinsic::GetRounding), "flt.rounds"),
];

/// The instructions that have a form in `llvm.experimental.constrained`.
const CONSTRAINED: [(Op, &str); 11] = [
    (Op::Binary(BinaryOp::FAdd), "fadd"),
    (Op::Binary(BinaryOp::FSub), "fsub"),
    (Op::Binary(BinaryOp::FMul), "fmul"),
    (Op::Binary(BinaryOp::FDiv), "fdiv"),
    (Op::Binary(BinaryOp::FRem), "frem"),
    (Op::Cast(CastOp::FpTrunc), "fptrunc"),
    (Op::Cast(CastOp::FpExt), "fpext"),
    (Op::Cast(CastOp::FpToUi), "fptoui"),
    (Op::Cast(CastOp::FpToSi), "fptosi"),
    (Op::Cast(CastOp::UiToFp), "uitofp"),
    (Op::Cast(CastOp::SiToFp), "sitofp"),
];

impl Builtin {
    /// `None` for the name of an ordinary function.
    #[inline]
    pub fn named(name: &[u8]) -> Option<Self> {
        name.strip_prefix(b"llvm.").map(Self::look_up)
    }

    fn look_up(name: &[u8]) -> Self {
        let is = |name: &[u8], stem: &str| name.strip_prefix(stem.as_bytes()).is_some_and(is_overload_suffix);
        if let Some(&(builtin, _)) = OTHERS.iter().find(|(_, stems)| stems.split(' ').any(|stem| is(name, stem))) {
            return builtin;
        }
        if let Some(intrinsic) = X86Intrinsic::named(name) {
            return Self::X86(intrinsic);
        }
        let constrained = name.strip_prefix(b"experimental.constrained.");
        let name = constrained.unwrap_or(name);
        if let Some(&(intrinsic, _)) = Intrinsic::ALL.iter().find(|(_, stem)| is(name, stem)) {
            let segments = segments_in_name(name);
            if segments != [None; 2] && intrinsic.has_effect() {
                let is_move = intrinsic.name().starts_with("mem");
                return if is_move { Self::InSegments(intrinsic, segments) } else { Self::Unknown };
            }
            return constrained.map_or(Self::Intrinsic(intrinsic), |_| Self::Constrained(Op::Intrinsic(intrinsic)));
        }
        let instruction = CONSTRAINED.iter().find(|(_, stem)| constrained.is_some() && is(name, stem));
        instruction.map_or(Self::Unknown, |&(op, _)| Self::Constrained(op))
    }

    pub fn check_signature(
        self,
        types: &Types,
        result: Type,
        parameters: impl Iterator<Item = Type>,
        pos: Pos,
    ) -> Result<()> {
        let mut parameters: SmallVec<[Type; 8]> = parameters.filter(|&ty| ty != Type::MARKER).collect();
        let fits = match self {
            Self::Intrinsic(intrinsic) | Self::InSegments(intrinsic, _) => {
                drop_old_operands(intrinsic, &mut parameters);
                return verify::intrinsic_signature(types, intrinsic, result, &parameters, pos);
            }
            Self::X86(intrinsic) => return intrinsic.check(types, result, parameters.into_iter(), pos),
            Self::Nothing => result == Type::VOID || result == Type::PTR,
            Self::LastActive => matches!(parameters[..], [vector, mask, other]
                if vector.is_vector() && [vector.lane(), other] == [result; 2] && mask == vector.with_lane(Type::I1)),
            Self::Masked(_) => {
                result.is_vector() && parameters[..] == [result, result, Type::I1.with_lanes(result.lanes())]
            }
            Self::FixedProduct { .. } => result.lane().is_int() && parameters[..] == [result, result, Type::I32],
            Self::TestedUpdate(..) => {
                result == Type::I8 && matches!(parameters[..], [Type::PTR, ty, Type::I32] if ty.is_int())
            }
            Self::Debug | Self::Frame(FuncletOp::Escape) => result == Type::VOID,
            Self::Frame(_) => result == Type::PTR && parameters.is_empty(),
            Self::RecoverLocal => result == Type::PTR && parameters[..] == [Type::PTR, Type::PTR, Type::I32],
            Self::RecoverFrame => result == Type::PTR && parameters[..] == [Type::PTR; 2],
            Self::Identity | Self::Expect => parameters.first() == Some(&result),
            Self::Lifetime(_) => result == Type::VOID && parameters.last() == Some(&Type::PTR),
            Self::InitTrampoline | Self::GcWrite => result == Type::VOID && parameters[..] == [Type::PTR; 3],
            Self::GcRoot => result == Type::VOID && parameters[..] == [Type::PTR; 2],
            Self::GcRead => result == Type::PTR && parameters[..] == [Type::PTR; 2],
            Self::Zero => result.is_int() && parameters.is_empty(),
            Self::True => result == Type::I1,
            Self::Constrained(_) | Self::Compare { .. } | Self::Register | Self::Unknown => true,
        };
        if fits { Ok(()) } else { Err(Fault::at(pos, "this intrinsic does not have this signature")) }
    }
}

/// Whether the rest of a name spells types, as `.p0.i32` does, and is not part of a longer name.
fn is_overload_suffix(suffix: &[u8]) -> bool {
    matches!(
        suffix,
        [] | [b'.', b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..]
            | [b'.', b'b', b'f', b'1', b'6', ..]
            | [b'.', b's', b'_', ..]
            | [b'.', b's', b'l', b'_', ..]
    )
}

/// Before LLVM 22, the masked accesses had their alignment as an operand, and before LLVM 7 so had `memcpy`.
fn drop_old_operands<T>(intrinsic: Intrinsic, operands: &mut SmallVec<[T; 8]>) {
    match intrinsic {
        Intrinsic::MaskedLoad | Intrinsic::MaskedGather if operands.len() == 4 => _ = operands.remove(1),
        Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset if operands.len() == 5 => _ = operands.remove(3),
        // The later operands only allow more answers.
        Intrinsic::ObjectSize => operands.truncate(2),
        Intrinsic::MaskedStore | Intrinsic::MaskedScatter if operands.len() == 4 => _ = operands.remove(2),
        _ => {}
    }
}

impl BodyBuilder<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, call: &mut CallSite) -> Result<Option<Value>> {
        let (ty, flags, name_pos) = (call.result, call.fast_math, call.callee_pos);
        let values = &mut call.values;
        if !matches!(builtin, Builtin::Intrinsic(_)) {
            builtin.check_signature(self.types, ty, values.iter().map(|&value| self.f.ty(value)), name_pos)?;
        }
        let same = match builtin {
            Builtin::Intrinsic(intrinsic) => {
                drop_old_operands(intrinsic, values);
                return self.emit_flagged(Op::Intrinsic(intrinsic), ty, values, flags).map(Some);
            }
            Builtin::X86(intrinsic) => return self.emit(Op::X86Intrinsic(intrinsic), ty, values).map(Some),
            Builtin::Constrained(op) => return self.constrained(op, ty, values, flags).map(Some),
            Builtin::Register => {
                return self.named_register(call.string.unwrap_or_default(), ty, values, name_pos);
            }
            Builtin::InSegments(routine, segments) => {
                return self.move_in_segments(routine, segments, values).map(|()| None);
            }
            Builtin::Compare { signals } => {
                let predicate = call.string.and_then(float_predicate);
                let predicate = predicate.ok_or_else(|| Fault::at(name_pos, "this compare needs a predicate"))?;
                let flags = if signals { Flags::SIGNALLING } else { Flags::empty() };
                return self.constrained(Op::Fcmp(predicate), ty, values, flags).map(Some);
            }
            Builtin::LastActive => {
                let lanes = self.f.ty(values[0]).lanes();
                let choose = |earlier, lane| {
                    let index = self.f.constant(Type::I32, u64::from(lane));
                    let is_active = self.emit(Op::ExtractLane, Type::I1, &[values[1], index])?;
                    let own = self.emit(Op::ExtractLane, ty, &[values[0], index])?;
                    self.emit(Op::Select, ty, &[is_active, own, earlier])
                };
                return (0..lanes).try_fold(values[2], choose).map(Some);
            }
            Builtin::Masked(op) => {
                let one = self.f.constant(ty.lane(), 1);
                let ones = self.splat(one, ty.lanes())?;
                let divisor = self.emit(Op::Select, ty, &[values[2], values[1], ones])?;
                return self.emit(Op::Binary(op), ty, &[values[0], divisor]).map(Some);
            }
            Builtin::FixedProduct { is_signed, saturates } => {
                return self.fixed_product(is_signed, saturates, values, name_pos).map(Some);
            }
            Builtin::TestedUpdate(update, op) => return self.tested_update(update, op, values, name_pos).map(Some),
            Builtin::Frame(op) => return self.frame_intrinsic(op, ty, values).map(Some),
            Builtin::RecoverLocal => return self.recover_local(values).map(Some),
            Builtin::RecoverFrame => values[1],
            Builtin::Lifetime(starts) => return self.lifetime(starts, values[values.len() - 1]).map(|()| None),
            Builtin::InitTrampoline => return self.init_trampoline([values[0], values[1], values[2]]).map(|()| None),
            Builtin::GcRoot => return self.add_root(values[0], values[1]).map(|()| None),
            // The shadow stack has no barriers.
            Builtin::GcRead => return self.emit(Op::Load(POINTER), ty, &[values[1]]).map(Some),
            Builtin::GcWrite => return self.emit(Op::Store(POINTER), ty, &[values[0], values[2]]).map(Some),
            _ if ty == Type::VOID => return Ok(None),
            Builtin::Identity => values[0],
            Builtin::Expect => {
                let same = self.identity(values[0])?;
                self.expect(same, values);
                return Ok(Some(same));
            }
            Builtin::True => self.f.constant(ty, 1),
            _ => self.f.constant(ty, 0),
        };
        self.identity(same).map(Some)
    }
}
