//! Computing with single 128-bit registers, as [`Op::Sse`] instructions.
//!
//! A register has the one type [`REGISTER`], whatever its lanes are; a `width` is the bits of a lane.
//! Nothing is emitted twice in a block, and what nothing uses is left for lowering to drop.

mod float;
mod halves;
mod integer;
mod known;
mod lanes;
mod multiply;
mod shift;
mod shuffle;
mod shuffle_bytes;
mod sse1;

use rustc_hash::FxHashMap;

pub use self::shuffle::Pick;
use crate::ir::{BinaryOp, Block, Editor, Op, Slot, Sse, SseForm, Type, Value};
use crate::target::Features;

pub const REGISTER: Type = Type::I32.with_lanes(4);
pub const WIDE_REGISTER: Type = Type::I32.with_lanes(8);

/// What has been emitted so far, in one function.
#[derive(Default)]
pub struct Memo {
    constants: FxHashMap<u128, Value>,
    wide_constants: FxHashMap<[u128; 2], Value>,
    instructions: FxHashMap<(Block, Sse, u8, Type, [Value; 3]), Value>,
    fusions: halves::Fusions,
    /// The scalar that a lane was made from, by register, width and index.
    lanes: FxHashMap<(Value, u32, u32), Value>,
    /// The width at which all lanes of a register are equal.
    splats: FxHashMap<Value, u32>,
    /// For a register of which some bits are known to be zero, the others.
    possible_bits: FxHashMap<Value, u128>,
    /// For a register whose 64-bit lanes are sign-extended words, one that has those as its low words.
    signed_words: FxHashMap<Value, Value>,
    /// Stack memory that holds nothing from one instruction of the input to the next.
    pub scratch: Option<Slot>,
}

pub struct Simd<'e, 'a> {
    pub e: &'e mut Editor<'a>,
    pub memo: &'e mut Memo,
    /// Without SSE, every vector is a list of scalars, and no register is made.
    pub features: Features,
}

/// The low `width` bits.
pub fn ones(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub fn sign_bit(width: u32) -> u64 {
    1 << (width - 1)
}

pub fn lane_bits(bits: u128, width: u32, index: u32) -> u64 {
    (bits >> (width * index)) as u64 & ones(width)
}

fn from_lanes(width: u32, lane: impl Fn(u32) -> u64) -> u128 {
    (0..128 / width).map(|index| u128::from(lane(index) & ones(width)) << (index * width)).sum()
}

/// The entry of a table that is for lanes of 8, 16, 32 and 64 bits, or for the first few of those.
fn by_width(table: &[Sse], width: u32) -> Option<Sse> {
    table.get(width.ilog2() as usize - 3).copied()
}

impl Simd<'_, '_> {
    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub fn supports(&self, sse: Sse) -> bool {
        self.has(sse.needs())
    }

    /// As [`by_width`], if the processor has that instruction.
    fn supported(&self, table: &[Sse], width: u32) -> Option<Sse> {
        by_width(table, width).filter(|&sse| self.supports(sse))
    }

    fn key(&self, sse: Sse, imm: u8, ty: Type, args: &[Value]) -> (Block, Sse, u8, Type, [Value; 3]) {
        (self.e.block(), sse, imm, ty, [args[0], args[args.len() / 2], args[args.len() - 1]])
    }

    fn is_of_this_block(&self, value: Value) -> bool {
        let f = &*self.e.f;
        let Op::Sse(sse, imm) = f.op(value) else { return false };
        self.memo.instructions.get(&self.key(sse, imm, f.ty(value), f.args(value))) == Some(&value)
    }

    pub fn instruction(&mut self, sse: Sse, imm: u8, ty: Type, args: &[Value]) -> Value {
        let key = self.key(sse, imm, ty, args);
        if let Some(&known) = self.memo.instructions.get(&key) {
            return known;
        }
        let value = self.e.emit(Op::Sse(sse, imm), ty, args);
        self.memo.instructions.insert(key, value);
        if let Some(bits) = self.bits_made_by(sse, imm, args).filter(|&bits| bits != u128::MAX) {
            self.memo.possible_bits.insert(value, bits);
        }
        value
    }

    pub fn unary(&mut self, sse: Sse, a: Value) -> Value {
        self.unary_imm(sse, a, 0)
    }

    pub fn unary_imm(&mut self, sse: Sse, a: Value, imm: u8) -> Value {
        self.instruction(sse, imm, REGISTER, &[a])
    }

    pub fn binary(&mut self, sse: Sse, a: Value, b: Value) -> Value {
        let swap = sse.form() == SseForm::Commutative && self.bits_of(a).is_some();
        self.instruction(sse, 0, REGISTER, &if swap { [b, a] } else { [a, b] })
    }

    pub fn binary_imm(&mut self, sse: Sse, a: Value, b: Value, imm: u8) -> Value {
        self.instruction(sse, imm, REGISTER, &[a, b])
    }

    /// The instruction that made a register, or would have but for fusion.
    fn original(&self, register: Value) -> Value {
        self.memo.fusions.originals.get(&register).copied().unwrap_or(register)
    }

    /// The operands of `value`, if that instruction made it.
    fn made_by(&self, value: Value, sse: Sse) -> Option<[Value; 2]> {
        let value = self.original(value);
        (self.e.f.op(value) == Op::Sse(sse, 0)).then(|| self.e.f.operands(value))
    }

    pub fn constant(&mut self, bits: u128) -> Value {
        *self.memo.constants.entry(bits).or_insert_with(|| {
            let words = [0, 1, 2, 3].map(|index| self.e.constant(Type::I32, lane_bits(bits, 32, index)));
            let (op, args) = if bits == 0 { (Op::Zero, &[][..]) } else { (Op::Compose, &words[..]) };
            self.e.f.add(op, REGISTER, args, self.e.pos)
        })
    }

    pub fn zero(&mut self) -> Value {
        self.constant(0)
    }

    pub fn constant_lanes(&mut self, width: u32, lane: impl Fn(u32) -> u64) -> Value {
        self.constant(from_lanes(width, lane))
    }

    pub fn repeated(&mut self, width: u32, lane: u64) -> Value {
        self.constant_lanes(width, |_| lane)
    }

    pub fn bits_of(&self, register: Value) -> Option<u128> {
        let f = &*self.e.f;
        if !matches!(f.op(register), Op::Zero | Op::Compose) {
            return None;
        }
        f.args(register).iter().rev().try_fold(0, |bits, &word| Some(bits << 32 | u128::from(f.bits_of(word)?)))
    }

    fn is_zero(&self, register: Value) -> bool {
        self.e.f.op(register) == Op::Zero
    }

    /// The constant that is in every lane.
    fn repeated_bits(&self, width: u32, register: Value) -> Option<u64> {
        self.bits_of(register).filter(|&bits| bits.rotate_left(width) == bits).map(|bits| lane_bits(bits, width, 0))
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (self.bits_of(a), self.bits_of(b)) {
            (Some(x), Some(y)) => self.constant(x & y),
            (Some(0), _) | (_, Some(u128::MAX)) => a,
            (_, Some(0)) | (Some(u128::MAX), _) => b,
            (_, Some(mask)) if self.possible_bits(a) & !mask == 0 => a,
            _ => match (self.inverted(a), self.inverted(b)) {
                (Some(a), _) => self.binary(Sse::Pandn, a, b),
                (_, Some(b)) => self.binary(Sse::Pandn, b, a),
                _ => self.binary(Sse::Pand, a, b),
            },
        }
    }

    pub fn and_repeated(&mut self, width: u32, a: Value, lane: u64) -> Value {
        let mask = self.repeated(width, lane);
        self.and(a, mask)
    }

    /// `!a & b`
    pub fn and_not(&mut self, a: Value, b: Value) -> Value {
        let a = self.not(a);
        self.and(a, b)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (self.bits_of(a), self.bits_of(b)) {
            (Some(x), Some(y)) => self.constant(x | y),
            (Some(0), _) | (_, Some(u128::MAX)) => b,
            (_, Some(0)) | (Some(u128::MAX), _) => a,
            _ => self.binary(Sse::Por, a, b),
        }
    }

    pub fn xor(&mut self, a: Value, b: Value) -> Value {
        match (self.bits_of(a), self.bits_of(b), self.inverted(a)) {
            (Some(x), Some(y), _) => self.constant(x ^ y),
            (Some(0), ..) => b,
            (_, Some(0), _) => a,
            (_, Some(u128::MAX), Some(original)) => original,
            _ => self.binary(Sse::Pxor, a, b),
        }
    }

    pub fn xor_repeated(&mut self, width: u32, a: Value, lane: u64) -> Value {
        let mask = self.repeated(width, lane);
        self.xor(a, mask)
    }

    pub fn not(&mut self, a: Value) -> Value {
        let all = self.constant(u128::MAX);
        self.xor(a, all)
    }

    /// `x`, if the register is `!x`.
    pub fn inverted(&self, register: Value) -> Option<Value> {
        self.made_by(register, Sse::Pxor).filter(|&[_, b]| self.bits_of(b) == Some(u128::MAX)).map(|[a, _]| a)
    }

    /// Each bit from `yes` or `no`, as that bit of `mask` says.
    pub fn select(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        if self.bits_of(yes) == Some(u128::MAX) {
            return self.or(mask, no);
        }
        let (yes, no) = (self.and(yes, mask), self.and_not(mask, no));
        self.or(no, yes)
    }

    /// [`Self::select`], for a mask whose lanes are all ones or all zeros.
    pub fn blend(&mut self, width: u32, mask: Value, yes: Value, no: Value) -> Value {
        let is_plain = |arm| matches!(self.bits_of(arm), Some(0 | u128::MAX));
        // Without VEX, the mask would have to be in xmm0.
        if !self.has(Features::AVX) || is_plain(yes) || is_plain(no) || self.bits_of(mask).is_some() {
            return self.select(mask, yes, no);
        }
        let (mask, yes, no) = self.inverted(mask).map_or((mask, yes, no), |inverse| (inverse, no, yes));
        let sse = if width < 32 { Sse::Pblendvb } else { Sse::Blendvps };
        self.instruction(sse, 0, REGISTER, &[no, yes, mask])
    }

    /// [`Self::sign_bits`] of one register or two, whose lanes are not of 16 bits.
    pub fn all_sign_bits(&mut self, width: u32, registers: &[Value]) -> Value {
        let &[low, high] = registers else { return self.sign_bits(width, registers[0]) };
        let sse = [Sse::Pmovmskb, Sse::Movmskps, Sse::Movmskpd][width as usize / 32];
        let [low, high] = [low, high].map(|half| self.same_signs(width, half));
        if self.is_better_joined(low, high) && sse.code(self.features, true).is_some() {
            let whole = self.join(low, high);
            return self.instruction(sse, 0, Type::I32, &[whole]);
        }
        let [low, high] = [low, high].map(|half| self.sign_bits(width, half));
        let high = self.e.binary_imm(BinaryOp::Shl, high, (128 / width).into());
        self.e.binary(BinaryOp::Or, low, high)
    }

    /// The top bit of each lane, gathered in an i32. Lanes of 16 bits leave copies above the eighth.
    pub fn sign_bits(&mut self, width: u32, register: Value) -> Value {
        let register = self.same_signs(width, register);
        let (sse, register) = match width {
            8 => (Sse::Pmovmskb, register),
            16 => (Sse::Pmovmskb, self.binary(Sse::Packsswb, register, register)),
            32 => (Sse::Movmskps, register),
            _ => (Sse::Movmskpd, register),
        };
        self.instruction(sse, 0, Type::I32, &[register])
    }

    /// `x`, if the register is the mask of `x < 0`; or else the register itself.
    fn same_signs(&self, width: u32, register: Value) -> Value {
        let compared = by_width(&integer::GREATER, width).and_then(|greater| self.made_by(register, greater));
        compared.filter(|&[zero, _]| self.is_zero(zero)).map_or(register, |[_, x]| x)
    }
}
