//! Splits every integer of more than 32 bits into words, lowest first. An i64 is the case of two.
//!
//! Needs aggregates, vectors and builtins gone, and runs after the fold prepass: what replaces a dead
//! condition is dead too, and new conditions are born folded. Leaves only integers that fit a register,
//! and no load or store of three bytes.
//!
//! Bits above an odd width are garbage, and [`WordSplitter::extended`] cleans them where they matter. A word that
//! is known to be zero is the constant, and one that only repeats a sign is `ashr 31`. Each rule looks
//! for those and does less; what nobody uses, lowering drops.

mod add;
mod compare;
mod divide;
mod multiply;
mod shift;

use smallvec::smallvec;

use super::split::{self, Scheme, Splitter, TypePart, TypeParts, Values};
use crate::ir::BinaryOp::*;
use crate::ir::{
    Access, BinaryOp, CastOp, Context, Fault, Flags, Function, Inst, Intrinsic, Op, ParamFlags, Result, Table, Type,
    Value,
};

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let moves_doubles = cx.config.optimize && super::moves_through_sse(f, cx);
    split::run(f, cx, Words { doubles: Table::new(cx.arena, if moves_doubles { f.insts.len() } else { 0 }, None) })
}

struct Words<'a> {
    /// An i64 that is also at hand as a double, which is stored or converted in one move.
    /// Empty if SSE is not to be used.
    doubles: Table<'a, Value, Option<Value>>,
}

type WordSplitter<'s, 'a, 't> = Splitter<'s, 'a, Words<'t>>;

fn word_count(ty: Type) -> usize {
    ty.bits().div_ceil(32) as usize
}

impl Scheme for Words<'_> {
    #[inline]
    fn splits(&self, ty: Type) -> bool {
        ty.is_wide_int()
    }

    fn layout(&self, ty: Type) -> TypeParts {
        (0..word_count(ty) as u32).map(|index| TypePart { ty: Type::I32, offset: 4 * index }).collect()
    }

    fn constant(s: &mut Splitter<Self>, value: Value) -> Values {
        match s.f.bits_of(value) {
            Some(bits) => smallvec![s.i32(bits as i32), s.i32((bits >> 32) as i32)],
            None => Values::from_slice(s.f.args(value)),
        }
    }

    #[inline]
    fn wants(&self, f: &Function, value: Value, first_operand: Value) -> bool {
        let has_three_bytes = |value| matches!(f.ty(value).bits(), 17..=24);
        (has_three_bytes(value) | has_three_bytes(first_operand)) && matches!(f.op(value), Op::Load(_) | Op::Store(_))
    }

    fn expand(s: &mut Splitter<Self>, value: Value) -> Result<()> {
        let Inst { op, ty, flags, pos, .. } = s.f[value];
        let args = Values::from_slice(s.f.args(value));
        s.note_double(value);
        let double = args.first().and_then(|&first| s.scheme.doubles.get(first).flatten());
        let words = match op {
            Op::Cast(CastOp::Bitcast) if let Some(double) = double => smallvec![double],
            Op::Binary(op) => s.binary_words(op, args[0], args[1]),
            Op::Cast(op) => s.convert(op, args[0], ty),
            Op::Icmp(predicate) => smallvec![s.compare_values(predicate, args[0], args[1])],
            Op::Overflows(checked) => smallvec![s.overflows(checked, args[0], args[1])],
            Op::Intrinsic(direction @ (Intrinsic::Fshl | Intrinsic::Fshr)) => s.funnel_pair(direction, &args),
            Op::Load(access) => s.load_words(ty, args[0], access),
            Op::Store(access) => {
                match double.filter(|_| access.is_plain()) {
                    Some(double) => s.store(double, args[1], 0, access),
                    None => s.store_words(args[0], args[1], access),
                }
                return Ok(());
            }
            Op::Switch(_) | Op::ExtractLane | Op::InsertLane if args.iter().any(|&arg| s.f.ty(arg).is_wide_int()) => {
                return Err(Fault::at(pos, "this operation is not supported on an integer of more than 32 bits"));
            }
            _ => {
                s.extend_for_abi(value);
                s.split(value);
                return Ok(());
            }
        };
        if flags.contains(Flags::DEAD) && ty == Type::I1 && !s.f.op(words[0]).is_constant() {
            s.folded(words[0]);
        }
        s.define(value, &words);
        Ok(())
    }
}

impl WordSplitter<'_, '_, '_> {
    fn binary_words(&mut self, op: BinaryOp, a: Value, b: Value) -> Values {
        // Garbage stays above the width, except where bits move down.
        let mut operand = |value| match op {
            UDiv | URem | LShr => self.extended(value, false),
            SDiv | SRem | AShr => self.extended(value, true),
            _ => self.parts(value),
        };
        let a = operand(a);
        if let Shl | LShr | AShr = op {
            let count = self.parts(b)[0];
            return self.shift(op, &a, count);
        }
        let b = operand(b);
        match op {
            Add | Sub => self.add_or_subtract(op, &a, &b),
            Mul => self.multiply(&a, &b),
            UDiv | URem | SDiv | SRem => self.divide(op, &a, &b),
            _ => a.into_iter().zip(b).map(|(a, b)| self.binary(op, a, b)).collect(),
        }
    }

    fn convert(&mut self, op: CastOp, value: Value, to: Type) -> Values {
        let from = self.f.ty(value);
        match op {
            CastOp::SiToFp => {
                let words = self.extended(value, true);
                let fits_word = self.is_sign_of(words[1], words[0]);
                let (op, words) = if fits_word { (Op::Cast(op), &words[..1]) } else { (Op::WordsToFloat, &words[..]) };
                smallvec![self.emit(op, to, words)]
            }
            CastOp::FpToSi => Values::from_slice(&self.emit_pair(Op::FloatToWords, &[value])),
            CastOp::Bitcast if to.is_float() => {
                let words = self.parts(value);
                smallvec![self.emit(Op::FromWords, to, &words)]
            }
            CastOp::Bitcast if from.is_float() => {
                (0..word_count(to) as u32).map(|index| self.emit(Op::WordOf(index), Type::I32, &[value])).collect()
            }
            CastOp::IntToPtr => {
                let low = self.parts(value)[0];
                smallvec![self.cast(op, low, to)]
            }
            _ if to.bits() <= 32 => {
                let low = self.parts(value)[0];
                smallvec![self.cast(CastOp::Trunc, low, to)]
            }
            _ if to.bits() <= from.bits() => self.parts(value)[..word_count(to)].into(),
            _ => {
                let words = self.extended(value, op == CastOp::SExt);
                self.widened(&words, word_count(to), op == CastOp::SExt)
            }
        }
    }

    /// The words of an integer or pointer, with the top one filled out to 32 bits.
    fn extended(&mut self, value: Value, signed: bool) -> Values {
        match self.f.ty(value) {
            Type::PTR => smallvec![self.cast(CastOp::PtrToInt, value, Type::I32)],
            ty if ty.bits() <= 32 => smallvec![self.resize(value, Type::I32, signed)],
            ty => {
                let words = self.parts(value);
                self.extended_from(words, ty.bits(), signed)
            }
        }
    }

    fn extended_from(&mut self, mut words: Values, bits: u32, signed: bool) -> Values {
        let (top, spare) = (words.len() - 1, u64::from(bits.wrapping_neg() % 32));
        if spare > 0 && signed {
            let raised = self.binary_imm(Shl, words[top], spare);
            words[top] = self.binary_imm(AShr, raised, spare);
        } else if spare > 0 {
            words[top] = self.binary_imm(And, words[top], u64::from(u32::MAX >> spare));
        }
        words
    }

    /// The same number in `count` words.
    fn widened(&mut self, words: &[Value], count: usize, signed: bool) -> Values {
        let mut words = Values::from_slice(words);
        if words.len() < count {
            let fill = if signed { self.sign_of(words[words.len() - 1]) } else { self.i32(0) };
            words.resize(count, fill);
        }
        words
    }

    /// The word that would follow `word` in a sign extension.
    fn sign_of(&mut self, word: Value) -> Value {
        if self.is_sign_of(word, word) { word } else { self.binary_imm(AShr, word, 31) }
    }

    fn is_sign_of(&self, high: Value, low: Value) -> bool {
        let f = &*self.f;
        match (f.op(high), f.args(high)) {
            (Op::Const(bits), _) => f.int_of(low).is_some_and(|low| (low >> 31) as u32 == bits.get() as u32),
            (Op::Binary(AShr), &[of, count]) => f.bits_of(count) == Some(31) && (of == low || high == low),
            (Op::Cast(CastOp::SExt), &[of]) => f.ty(of) == Type::I1 && high == low,
            _ => false,
        }
    }

    fn is_zero(&self, word: Value) -> bool {
        self.f.bits_of(word) == Some(0)
    }

    /// How many words are left without the known zeros on top.
    fn significant(&self, words: &[Value]) -> usize {
        words.iter().rposition(|&word| !self.is_zero(word)).map_or(0, |top| top + 1)
    }

    /// `zeroext` and `signext` promise a clean top word.
    fn extend_for_abi(&mut self, value: Value) {
        let Inst { op, args, .. } = self.f[value];
        for (position, at) in args.indices().enumerate() {
            let arg = self.f.lists[at];
            let ty = self.f.ty(arg);
            if !ty.is_wide_int() || ty.bits().is_multiple_of(32) {
                continue;
            }
            let flags = match op {
                Op::Call(id) => self.f.param_attrs[self.f.calls[id].params][position - 1].flags,
                Op::Return => self.f.signature.result,
                _ => continue,
            };
            if flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT) {
                let words = self.extended(arg, flags.contains(ParamFlags::SIGNEXT));
                self.f.lists[at] = self.join(&words);
            }
        }
    }

    /// A wide value, in no block, whose parts are these words.
    fn join(&mut self, words: &[Value]) -> Value {
        let joined = self.f.add(Op::Param, Type::int(32 * words.len() as u32), &[], 0);
        self.define(joined, words);
        joined
    }

    /// A load is made both ways, and the one that nobody uses is dropped.
    fn note_double(&mut self, value: Value) {
        if self.f.ty(value) == Type::I64 && self.scheme.doubles.get(value).is_some() {
            self.scheme.doubles[value] = match (self.f.op(value), self.f.args(value)) {
                (Op::Load(access), &[address]) if access.is_plain() => Some(self.load(Type::F64, address, 0, access)),
                (Op::Cast(CastOp::Bitcast), &[double]) => Some(double),
                _ => None,
            };
        }
    }

    /// Touches exactly the bytes of `ty`.
    fn load_words(&mut self, ty: Type, address: Value, access: Access) -> Values {
        let size = ty.store_size();
        let mut piece = |ty, offset| {
            let piece = self.load(ty, address, offset, access);
            self.resize(piece, Type::I32, false)
        };
        let mut words: Values = (0..size / 4).map(|index| piece(Type::I32, 4 * index)).collect();
        match size % 4 {
            0 => {}
            3 => {
                let (low, high) = (piece(Type::I16, size - 3), piece(Type::I8, size - 1));
                let high = self.binary_imm(Shl, high, 16);
                let word = self.binary(Or, low, high);
                words.push(if size == 3 { self.resize(word, ty, false) } else { word });
            }
            rest => words.push(piece(Type::int(8 * rest), size - rest)),
        }
        words
    }

    fn store_words(&mut self, value: Value, address: Value, access: Access) {
        let ty = self.f.ty(value);
        // llc's loads count on zeros in the rest of the last byte.
        let clean = ty.is_wide_int() && ty.bits().is_multiple_of(8);
        let words = if clean { self.parts(value) } else { self.extended(value, false) };
        let mut offset = 0;
        while offset < ty.store_size() {
            let bytes = 1 << (ty.store_size() - offset).min(4).ilog2();
            let mut piece = words[offset as usize / 4];
            if bytes < 4 {
                piece = self.binary_imm(LShr, piece, (offset % 4 * 8).into());
                piece = self.resize(piece, Type::int(8 * bytes), false);
            }
            self.store(piece, address, offset, access);
            offset += bytes;
        }
    }
}
