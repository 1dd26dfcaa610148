//! Integer minimum, maximum, three-way compare, saturation and overflow.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::IntPredicate::{self, *};
use crate::ir::Intrinsic::{self, *};
use crate::ir::{Checked, Op, Type, Value};

impl Expander<'_, '_> {
    pub fn expand_arithmetic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
        let &[a, b] = args else { return None };
        Some(match intrinsic {
            SMin => self.pick(Slt, a, b),
            SMax => self.pick(Sgt, a, b),
            UMin => self.pick(Ult, a, b),
            UMax => self.pick(Ugt, a, b),
            Abs => {
                let sign = self.shift(AShr, a, ty.bits() - 1);
                let flipped = self.binary(Xor, a, sign);
                self.binary(Sub, flipped, sign)
            }
            SCmp | UCmp => {
                let greater = if intrinsic == SCmp { Sgt } else { Ugt };
                let [above, below] = [greater, greater.swapped()].map(|predicate| {
                    let holds = self.icmp(predicate, a, b);
                    self.resize(holds, ty, false)
                });
                self.binary(Sub, above, below)
            }
            UAddSat => {
                let (sum, [_, most]) = (self.binary(Add, a, b), self.limits(ty, false));
                let wrapped = self.icmp(Ult, sum, a);
                self.select(wrapped, most, sum)
            }
            USubSat => {
                let (difference, zero) = (self.binary(Sub, a, b), self.constant(ty, 0));
                let wrapped = self.icmp(Ult, a, b);
                self.select(wrapped, zero, difference)
            }
            SAddSat | SSubSat => {
                let checked = if intrinsic == SAddSat { Checked::SAdd } else { Checked::SSub };
                let (result, limit) = (self.binary(checked.operation(), a, b), self.limit_beyond(a));
                let wrapped = self.build(Op::Overflows(checked), Type::I1, &[a, b]);
                self.select(wrapped, limit, result)
            }
            SShlSat | UShlSat => {
                let result = self.binary(Shl, a, b);
                let (back, limit) = match intrinsic {
                    SShlSat => (self.binary(AShr, result, b), self.limit_beyond(a)),
                    _ => (self.binary(LShr, result, b), self.limits(ty, false)[1]),
                };
                let lost_bits = self.icmp(Ne, back, a);
                self.select(lost_bits, limit, result)
            }
            PtrMask => {
                let (address, mask) = (self.as_int(a), self.resize(b, Type::I32, false));
                let masked = self.binary(And, address, mask);
                self.as_type(masked, ty)
            }
            _ => return None,
        })
    }

    fn pick(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let first = self.icmp(predicate, a, b);
        self.select(first, a, b)
    }

    /// The signed limit on the same side of zero as `value`.
    fn limit_beyond(&mut self, value: Value) -> Value {
        let ty = self.f.ty(value);
        let (sign, [_, most]) = (self.shift(AShr, value, ty.bits() - 1), self.limits(ty, true));
        self.binary(Xor, sign, most)
    }

    /// A narrow width that has no flags of its own is computed exactly, in a wider one.
    pub fn expand_overflow(&mut self, checked: Checked, a: Value, b: Value) -> Option<Value> {
        let (ty, op, signed) = (self.f.ty(a), checked.operation(), checked.is_signed());
        if matches!(ty.bits(), 8 | 16 | 32..) {
            return None;
        }
        let wider = if op == Mul && ty.bits() > 16 { Type::I64 } else { Type::I32 };
        let [a, b] = [a, b].map(|value| self.resize(value, wider, signed));
        let exact = self.binary(op, a, b);
        let wrapped = self.resize(exact, ty, signed);
        let wrapped = self.resize(wrapped, wider, signed);
        Some(self.icmp(Ne, exact, wrapped))
    }
}
