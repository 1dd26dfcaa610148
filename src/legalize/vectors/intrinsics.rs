//! The `llvm.x86.sse.*` and `llvm.x86.sse2.*` intrinsics.

use smallvec::smallvec;

use super::memory::Places;
use super::simd::{REGISTER, Simd};
use super::vector::Vector;
use crate::ir::{CastOp, Fault, Result, Sse, SseForm, SseIntrinsic, SseMeaning, Type, Value};
use crate::legalize::split::Values;

impl Simd<'_, '_> {
    pub fn sse_intrinsic(&mut self, intrinsic: SseIntrinsic, args: &[Vector]) -> Result<Option<Vector>> {
        let pos = self.e.pos;
        let fault = |problem: &str| Fault::at(pos, format!("'llvm.x86.{}' {problem}", intrinsic.name()));
        if !self.sse2 {
            return Err(fault("is in a function that may not use SSE2"));
        }
        let parts: Values =
            args.iter().map(|arg| self.at_width(arg.clone(), self.natural_width(arg.ty)).parts[0]).collect();
        let (a, last) = (parts[0], parts[parts.len() - 1]);
        let result = match intrinsic.meaning() {
            SseMeaning::Is(sse) => match sse.form() {
                SseForm::ToWord => self.instruction(sse, 0, Type::I32, &[a]),
                SseForm::BinaryImm => {
                    let predicate = self.e.f.bits_of(last).filter(|&predicate| predicate < 8);
                    let predicate =
                        predicate.ok_or_else(|| fault("needs a constant predicate below 8; the others are AVX"))?;
                    self.binary_imm(sse, a, parts[1], predicate as u8)
                }
                SseForm::Unary => self.instruction(sse, 0, REGISTER, &[a]),
                // `rcpss` and `rsqrtss` take the upper lanes from their only operand.
                _ => self.binary(sse, a, last),
            },
            SseMeaning::Shift(sse) => self.shift_by_word(sse, a, last),
            SseMeaning::Compare(predicate) => {
                let [a, b] = [a, last].map(|register| self.lane(register, args[0].ty.lane(), 0));
                let holds = self.e.fcmp(predicate, a, b);
                self.e.cast(CastOp::ZExt, holds, Type::I32)
            }
            SseMeaning::StoreBytes => {
                let mask = Vector { ty: Type::I1.with_lanes(16), width: 8, parts: smallvec![self.signs(8, parts[1])] };
                self.store_masked(&args[0], &Places::From(last), &mask);
                return Ok(None);
            }
        };
        let ty = intrinsic.result();
        Ok(Some(Vector { ty, width: self.natural_width(ty), parts: smallvec![result] }))
    }

    fn shift_by_word(&mut self, sse: Sse, a: Value, count: Value) -> Value {
        if let Some(count) = self.e.f.bits_of(count) {
            return self.shift_instruction(sse, a, count);
        }
        // `movd` clears the rest of the 64 bits that count.
        let count = self.unary(Sse::MovdIn, count);
        self.binary(sse, a, count)
    }
}
