//! Casts that change the width or the kind of each lane.

use super::simd::{REGISTER, Simd};
use super::vector::{SCALARS, Vector, register_count};
use crate::ir::{CastOp, Editor, Flags, Op, Sse, Type, Value, X86Intrinsic};
use crate::target::Features;

/// From which width to which, with zeros and with the sign.
const EXTENSIONS: [([u32; 2], [Sse; 2]); 6] = [
    ([8, 16], [Sse::Pmovzxbw, Sse::Pmovsxbw]),
    ([8, 32], [Sse::Pmovzxbd, Sse::Pmovsxbd]),
    ([8, 64], [Sse::Pmovzxbq, Sse::Pmovsxbq]),
    ([16, 32], [Sse::Pmovzxwd, Sse::Pmovsxwd]),
    ([16, 64], [Sse::Pmovzxwq, Sse::Pmovsxwq]),
    ([32, 64], [Sse::Pmovzxdq, Sse::Pmovsxdq]),
];

/// `vcvtps2ph`, which rounds as MXCSR says, and fills the low 64 bits.
pub fn floats_to_halves(e: &mut Editor, register: Value) -> Value {
    let (convert, current_mode) = (X86Intrinsic::named(b"x86.vcvtps2ph.128").expect("the table has it"), e.i32(4));
    e.emit(Op::X86Intrinsic(convert), REGISTER, &[register, current_mode])
}

impl Simd<'_, '_> {
    /// `None` if it is better done one lane at a time.
    pub fn convert(&mut self, op: CastOp, flags: Flags, vector: &Vector, to: Type) -> Option<Vector> {
        use CastOp::*;
        let (from, width) = (vector.ty, self.common_width(std::slice::from_ref(vector)));
        if width == SCALARS || self.natural_width(to) == SCALARS {
            return None;
        }
        // Without SSE2 there are only lanes of 32 bits, and no conversion between them.
        let extends_mask = matches!(op, ZExt | SExt) && vector.is_mask();
        if !self.has(Features::SSE2) && !extends_mask {
            return None;
        }
        let vector = self.at_width(vector.clone(), width);
        let converted = match (op, from.lane(), to.lane()) {
            (Trunc | ZExt | SExt | PtrToInt | IntToPtr, ..) => self.resize(vector, to.bits(), op == SExt),
            (FpExt, Type::F32, Type::F64) => self.widen_by(Sse::Cvtps2pd, vector, 64),
            (FpExt, Type::HALF, Type::F32) if self.supports(Sse::Cvtph2ps) => self.widen_by(Sse::Cvtph2ps, vector, 32),
            (FpTrunc, Type::F32, Type::HALF) if self.supports(Sse::Cvtph2ps) => {
                self.join_halves(vector, |this, part| floats_to_halves(this.e, part))
            }
            (FpTrunc, Type::F64, Type::F32) => self.join_halves(vector, |this, part| this.unary(Sse::Cvtpd2ps, part)),
            (SiToFp | UiToFp, _, Type::F32 | Type::F64) if from.bits() <= 32 => {
                let words = self.resize(vector, 32, op == SiToFp);
                let signed = op == SiToFp || from.bits() < 32 || flags.contains(Flags::NNEG);
                match (to.bits(), signed) {
                    (32, true) => self.map(words, |this, part| this.unary(Sse::Cvtdq2ps, part)),
                    (32, false) => self.map(words, Self::unsigned_to_floats),
                    (_, false) => self.widen(words, Self::unsigned_to_doubles),
                    (_, true) => self.widen_by(Sse::Cvtdq2pd, words, 64),
                }
            }
            (FpToSi | FpToUi, Type::F32 | Type::F64, _) if to.bits() <= 32 => {
                let truncate =
                    |this: &mut Self, part| this.floats_to_words(width, part, op == FpToSi || to.bits() < 32);
                let words = if width == 32 { self.map(vector, truncate) } else { self.join_halves(vector, truncate) };
                self.resize(words, to.bits(), false)
            }
            _ => return None,
        };
        Some(Vector { ty: to, ..converted })
    }

    fn map(&mut self, vector: Vector, convert: impl Fn(&mut Self, Value) -> Value) -> Vector {
        Vector { parts: vector.parts.into_iter().map(|part| convert(self, part)).collect(), ..vector }
    }

    /// Doubles the width, given what becomes of the low and the high half of a register.
    fn widen(&mut self, vector: Vector, convert: impl Fn(&mut Self, Value, bool) -> Value) -> Vector {
        let width = 2 * vector.width;
        let part = |index: usize| convert(self, vector.parts[index / 2], index % 2 == 1);
        Vector { ty: vector.ty, width, parts: (0..register_count(vector.ty, width)).map(part).collect() }
    }

    /// Halves the width, given what becomes of one or two registers.
    fn narrow(&mut self, vector: Vector, join: impl Fn(&mut Self, Value, Option<Value>) -> Value) -> Vector {
        let parts = vector.parts.chunks(2).map(|pair| join(self, pair[0], pair.get(1).copied())).collect();
        Vector { ty: vector.ty, width: vector.width / 2, parts }
    }

    /// Halves the width, with a conversion that fills the low half of a register.
    fn join_halves(&mut self, vector: Vector, convert: impl Fn(&mut Self, Value) -> Value) -> Vector {
        let halves = self.map(vector, convert);
        self.narrow(halves, |this, low, high| this.shuffle(64, &[Some((low, 0)), high.map(|high| (high, 0))]))
    }

    /// With an instruction that fills a register from the first lanes of another.
    fn widen_by(&mut self, sse: Sse, vector: Vector, width: u32) -> Vector {
        let bytes = 16 * vector.width / width;
        let part = |index: usize| {
            let (source, start) = (vector.parts[index * bytes as usize / 16], index as u32 * bytes % 16);
            // A slide is what fusion looks for; a shuffle saves SSE a copy.
            let first = match start {
                8 if !self.has(Features::AVX) => self.shuffle(64, &[Some((source, 1))]),
                _ => self.slide(source, -(start as i32)),
            };
            self.unary(sse, first)
        };
        Vector { ty: vector.ty, width, parts: (0..register_count(vector.ty, width)).map(part).collect() }
    }

    /// Truncates or extends integer lanes. The type of the result is left for the caller to set.
    fn resize(&mut self, mut vector: Vector, to: u32, signed: bool) -> Vector {
        let from = vector.width;
        if to == 1 {
            return self.mask_of_low_bits(vector);
        }
        if vector.is_mask() {
            let mask = self.resize_mask(vector, to);
            return if signed { mask } else { self.map(mask, |this, part| this.and_repeated(to, part, 1)) };
        }
        if to < from {
            return self.truncate(vector, to);
        }
        // Unpacking with zeros needs no slide, but does not fuse.
        let unpacks_better =
            !signed && to == 2 * from && register_count(vector.ty, to) > 1 && !self.has(Features::AVX2);
        if let Some(row) =
            EXTENSIONS.iter().find(|row| row.0 == [from, to] && self.supports(row.1[0]) && !unpacks_better)
        {
            return self.widen_by(row.1[usize::from(signed)], vector, to);
        }
        if signed && from < to.min(32) {
            // Each lane is repeated until it is at the top of a wider one, and shifted down from there.
            let spread = self.resize_mask(vector, to.min(32));
            vector = self.map(spread, |this, part| this.shift_right_signed(to.min(32), part, to.min(32) - from));
        }
        while vector.width < to {
            let width = vector.width;
            vector = self.widen(vector, |this, part, high| {
                let above = if signed { this.signs(width, part) } else { this.zero() };
                this.unpack(width, high, part, above)
            });
        }
        vector
    }

    /// The packing instructions saturate, so each lane is first made to fit.
    fn truncate(&mut self, mut vector: Vector, to: u32) -> Vector {
        if vector.width == 64 {
            vector = self.resize_mask(vector, 32);
        }
        let width = vector.width;
        if (width, to) == (32, 16) && self.supports(Sse::Packusdw) {
            let fitted = self.map(vector, |this, part| this.and_repeated(32, part, 0xffff));
            return self.narrow(fitted, |this, low, high| this.binary(Sse::Packusdw, low, high.unwrap_or(low)));
        }
        let fitted = self.map(vector, |this, part| match to {
            8 => this.and_repeated(width, part, 0xff),
            16 if !this.fits_signed_halfword(part) => {
                let on_top = this.shift_left(32, part, 16);
                this.shift_right_signed(32, on_top, 16)
            }
            _ => part,
        });
        if to == 8 { self.pack_unsigned_bytes(fitted) } else { self.resize_mask(fitted, to) }
    }

    /// Clamps signed lanes of 16 or 32 bits to 0 and 255.
    pub fn pack_unsigned_bytes(&mut self, vector: Vector) -> Vector {
        let halves = self.resize_mask(vector, 16);
        self.narrow(halves, |this, low, high| this.binary(Sse::Packuswb, low, high.unwrap_or(low)))
    }

    /// Widens lanes by repeating them. Narrows them by keeping the low word, and from there by saturating.
    pub fn resize_mask(&mut self, mut mask: Vector, to: u32) -> Vector {
        while mask.width != to {
            let width = mask.width;
            mask = match width {
                _ if width < to => self.widen(mask, |this, part, high| this.unpack(width, high, part, part)),
                64 => self.narrow(mask, |this, low, high| {
                    this.shuffle(32, &[Some((low, 0)), Some((low, 2)), high.zip(Some(0)), high.zip(Some(2))])
                }),
                _ => self.narrow(mask, |this, low, high| {
                    this.binary(if width == 32 { Sse::Packssdw } else { Sse::Packsswb }, low, high.unwrap_or(low))
                }),
            };
        }
        mask
    }
}
