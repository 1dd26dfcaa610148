//! Flattens struct and array values into their scalars and vectors.
//!
//! Afterwards a call, inline assembly or a landing pad may have several results, and an instruction that
//! gave a value and a flag has become two instructions.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::runtime;
use super::split::{self, Scheme, Splitter, TypePart, TypeParts, Values};
use crate::ir::{CallFlags, Checked, Context, Function, Inst, IntPredicate, Intrinsic, Op, Result, Type, Types, Value};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    split::run(f, cx, MemberScheme(&cx.module.types))
}

/// The scalars and vectors in a type, in the order of their addresses.
pub fn leaves(types: &Types, ty: Type) -> impl Iterator<Item = TypePart> {
    // Each entry is a member that has been entered, and the index of the next member inside it.
    let mut path: SmallVec<[(TypePart, u64); 4]> = smallvec![(TypePart { ty, offset: 0 }, 0)];
    std::iter::from_fn(move || {
        loop {
            let (outer, index) = path.pop()?;
            if !outer.ty.is_aggregate() {
                return Some(outer);
            }
            if let Some((ty, offset)) = types.member(outer.ty, index).filter(|_| types.size(outer.ty) > 0) {
                path.extend([(outer, index + 1), (TypePart { ty, offset: outer.offset + offset as u32 }, 0)]);
            }
        }
    })
}

struct MemberScheme<'a>(&'a Types);

impl MemberScheme<'_> {
    /// Which of an aggregate's parts make up one member.
    fn range(&self, ty: Type, index: u32) -> Range<usize> {
        let (member, offset) = self.0.member(ty, index.into()).expect("the index was verified");
        let start = leaves(self.0, ty).take_while(|leaf| u64::from(leaf.offset) < offset).count();
        start..start + leaves(self.0, member).count()
    }
}

impl Scheme for MemberScheme<'_> {
    #[inline]
    fn splits(&self, ty: Type) -> bool {
        ty.is_aggregate()
    }

    fn layout(&self, ty: Type) -> TypeParts {
        leaves(self.0, ty).collect()
    }

    fn constant(s: &mut Splitter<Self>, value: Value) -> Values {
        let (mut parts, mut pending): (Values, Values) = (smallvec![], smallvec![value]);
        while let Some(next) = pending.pop() {
            if s.f.op(next) == Op::Compose && s.f.ty(next).is_aggregate() {
                pending.extend(s.f.args(next).iter().rev().copied());
            } else {
                parts.extend(s.parts(next));
            }
        }
        parts
    }

    fn expand(s: &mut Splitter<Self>, value: Value) -> Result<()> {
        let Inst { op, .. } = s.f[value];
        let args = Values::from_slice(s.f.args(value));
        let parts: Values = match op {
            Op::ExtractValue(index) => s.parts(args[0])[s.scheme.range(s.f.ty(args[0]), index)].into(),
            Op::InsertValue(index) => {
                let mut parts = s.parts(args[0]);
                parts[s.scheme.range(s.f.ty(value), index)].copy_from_slice(&s.parts(args[1]));
                parts
            }
            Op::Intrinsic(intrinsic) if let Some(checked) = checked(intrinsic) => {
                let ty = s.f.ty(args[0]);
                let overflows = s.emit(Op::Overflows(checked), ty.with_lane(Type::I1), &args);
                smallvec![s.emit(Op::Binary(checked.operation()), ty, &args), overflows]
            }
            Op::Intrinsic(Intrinsic::SinCos) => {
                [Intrinsic::Sin, Intrinsic::Cos].into_iter().map(|half| s.intrinsic(half, &args)).collect()
            }
            Op::CmpXchg(_) => {
                let ty = s.f.ty(args[1]);
                let old = s.emit(op, ty, &args);
                smallvec![old, s.icmp(IntPredicate::Eq, old, args[1])]
            }
            Op::Resume => {
                let (module, exception) = (s.cx.module, s.parts(args[0])[0]);
                let flags = CallFlags::NO_RETURN | CallFlags::COLD;
                let call = runtime::unplaced_call(s, module, "_Unwind_Resume", Type::VOID, &[exception], flags);
                s.keep(call);
                s.emit(Op::Unreachable, Type::VOID, &[]);
                return Ok(());
            }
            _ => {
                s.split(value);
                return Ok(());
            }
        };
        s.define(value, &parts);
        Ok(())
    }
}

fn checked(intrinsic: Intrinsic) -> Option<Checked> {
    Some(match intrinsic {
        Intrinsic::SAddWithOverflow => Checked::SAdd,
        Intrinsic::UAddWithOverflow => Checked::UAdd,
        Intrinsic::SSubWithOverflow => Checked::SSub,
        Intrinsic::USubWithOverflow => Checked::USub,
        Intrinsic::SMulWithOverflow => Checked::SMul,
        Intrinsic::UMulWithOverflow => Checked::UMul,
        _ => return None,
    })
}
