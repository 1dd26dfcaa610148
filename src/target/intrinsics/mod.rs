//! The `llvm.x86.*` intrinsics: one table, in which a row has the names, the signature and the meaning.
//!
//! A row names its intrinsic at 128, 256 and 512 bits, as far as those exist; its vector types grow with the name.
//! One name that ends in `*` stands for all three.

mod avx512_floats;
mod avx512_integers;
mod mmx;
mod scalar;
mod vector;

use iced_x86::{Code, EncodingKind};

use super::{Features, Sse, vex};

/// The type of an argument or result, in a row of any size.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum IntrinsicType {
    Int(u32),
    Float(u32),
    Pointer,
    /// An i32 rounding mode, which only the widest form has.
    Mode,
    /// A bit for each lane of this width, in an integer of at least eight bits.
    MaskBits(u32),
    /// A vector with an i1 for each lane of this width.
    MaskLanes(u32),
    /// `<1 x i64>`, which stands for an MMX register.
    Mmx,
    /// It takes `1 / share` of the row's size, and at least 128 bits.
    Vector {
        is_float: bool,
        bits: u32,
        share: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum IntrinsicMeaning {
    /// That instruction, on each 128 bits. An integer argument is its immediate.
    Each(Sse),
    /// That shift, on each 128 bits, by an i32.
    ShiftEach(Sse),
    /// The top bit of each lane, gathered in an i32.
    SignBits,
    /// Stores the bytes whose mask byte is negative.
    StoreBytes,
    /// `[lanes to keep, base, indices, mask, scale]`: loads the lanes whose mask is set, or negative.
    Gather,
    /// `[base, mask, indices, lanes, scale]`
    Scatter,
    /// One instruction, whose operands are written as the constraints of inline assembly, in Intel order.
    ///
    /// Each takes the next argument, or the one whose number follows, and with `=` or `+` gives the next result.
    /// `r` is a general register, `a` to `d` a given one, `x` a vector register, `Yz` xmm0, `y` an MMX register,
    /// `m` an address, `i` an immediate and `@cc` a flag. `~` clobbers, and `#` passes zero and takes no argument.
    /// For AVX-512, `K` is a mask register, `k` masks the result and `z` clears what is masked out; `e` is a rounding
    /// mode, and `s` may suppress exceptions.
    Is(Code, &'static str),
    /// As [`Self::Is`], for an instruction that touches memory or the processor's state.
    Does(Code, &'static str),
    /// `[carry, a, b]`: `adc` or `sbb`, giving the carry and the result.
    Carries(Code),
    ReadsFlags,
    WritesFlags,
}

struct IntrinsicRow {
    /// Without `llvm.x86.`; empty for a size that it lacks.
    names: &'static [&'static str],
    params: &'static [IntrinsicType],
    results: &'static [IntrinsicType],
    meaning: IntrinsicMeaning,
}

/// What the tables are written with.
mod vocabulary {
    pub use iced_x86::Code::*;

    pub use super::IntrinsicMeaning::*;
    pub(super) use super::IntrinsicRow;
    use super::IntrinsicType::{self, *};

    const fn vector(is_float: bool, bits: u32) -> IntrinsicType {
        Vector { is_float, bits, share: 1 }
    }

    pub const fn part(whole: IntrinsicType, share: u32) -> IntrinsicType {
        let Vector { is_float, bits, .. } = whole else { panic!("only a vector has parts") };
        Vector { is_float, bits, share }
    }

    pub const B: IntrinsicType = vector(false, 8);
    pub const W: IntrinsicType = vector(false, 16);
    pub const D: IntrinsicType = vector(false, 32);
    pub const Q: IntrinsicType = vector(false, 64);
    pub const PS: IntrinsicType = vector(true, 32);
    pub const PD: IntrinsicType = vector(true, 64);
    pub const I8: IntrinsicType = Int(8);
    pub const I16: IntrinsicType = Int(16);
    pub const I32: IntrinsicType = Int(32);
    pub const I64: IntrinsicType = Int(64);
    pub const PTR: IntrinsicType = Pointer;
    pub const MM: IntrinsicType = Mmx;
    pub const F32: IntrinsicType = Float(32);
    pub const F64: IntrinsicType = Float(64);
    pub const MODE: IntrinsicType = Mode;
    pub const W_HALF: IntrinsicType = part(W, 2);
    pub const D_HALF: IntrinsicType = part(D, 2);
    pub const PS_HALF: IntrinsicType = part(PS, 2);
    pub const K16: IntrinsicType = MaskBits(16);
    pub const K32: IntrinsicType = MaskBits(32);
    pub const K64: IntrinsicType = MaskBits(64);
    pub const V8: IntrinsicType = MaskLanes(8);
    pub const V16: IntrinsicType = MaskLanes(16);
    pub const V32: IntrinsicType = MaskLanes(32);
    pub const V64: IntrinsicType = MaskLanes(64);

    /// Rows that share a signature stand together.
    macro_rules! rows {
        ($($params:tt -> $results:tt { $($($name:literal)+ = $meaning:expr;)* })*) => {
            &[$($(IntrinsicRow { names: &[$($name),+], params: &$params, results: &$results, meaning: $meaning },)*)*]
        };
    }
    pub(super) use rows;
}

static TABLES: [&[IntrinsicRow]; 5] =
    [vector::ROWS, scalar::ROWS, mmx::ROWS, avx512_integers::ROWS, avx512_floats::ROWS];

/// Instructions of AVX-512 that later processors have without it, on up to 256 bits.
const WITHOUT_AVX512: [(Code, Code); 6] = {
    use Code::*;
    [
        (EVEX_Vpdpbusd_xmm_k1z_xmm_xmmm128b32, VEX_Vpdpbusd_xmm_xmm_xmmm128),
        (EVEX_Vpdpbusds_xmm_k1z_xmm_xmmm128b32, VEX_Vpdpbusds_xmm_xmm_xmmm128),
        (EVEX_Vpdpwssd_xmm_k1z_xmm_xmmm128b32, VEX_Vpdpwssd_xmm_xmm_xmmm128),
        (EVEX_Vpdpwssds_xmm_k1z_xmm_xmmm128b32, VEX_Vpdpwssds_xmm_xmm_xmmm128),
        (EVEX_Vpmadd52luq_xmm_k1z_xmm_xmmm128b64, VEX_Vpmadd52luq_xmm_xmm_xmmm128),
        (EVEX_Vpmadd52huq_xmm_k1z_xmm_xmmm128b64, VEX_Vpmadd52huq_xmm_xmm_xmmm128),
    ]
};

impl IntrinsicRow {
    /// Each name in two pieces, with its size.
    fn names(&self) -> impl Iterator<Item = (u8, [&'static str; 2])> {
        let name = |size: usize| match self.names[0].strip_suffix('*') {
            Some(stem) => Some([stem, ["128", "256", "512"][size]]),
            None => self.names.get(size).filter(|name| !name.is_empty()).map(|&name| [name, ""]),
        };
        (0..3).filter_map(move |size| Some((size, name(size.into())?)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct X86Intrinsic {
    table: u8,
    /// Which of the row's names it has.
    size: u8,
    row: u16,
}

impl X86Intrinsic {
    /// `name` is without `llvm.`.
    pub fn named(name: &[u8]) -> Option<Self> {
        let name = name.strip_prefix(b"x86.")?;
        let is_named = |[stem, end]: [&str; 2]| name.strip_prefix(stem.as_bytes()) == Some(end.as_bytes());
        Self::all().find(|&(_, pieces)| is_named(pieces)).map(|(intrinsic, _)| intrinsic)
    }

    fn all() -> impl Iterator<Item = (Self, [&'static str; 2])> {
        let rows = TABLES.iter().zip(0..).flat_map(|(rows, table)| rows.iter().zip(0..).map(move |row| (table, row)));
        rows.flat_map(|(table, (known, row))| known.names().map(move |(size, name)| (Self { table, size, row }, name)))
    }

    fn row(self) -> &'static IntrinsicRow {
        &TABLES[usize::from(self.table)][usize::from(self.row)]
    }

    /// Without `llvm.x86.`.
    pub fn name(self) -> String {
        self.row().names().filter(|name| name.0 == self.size).flat_map(|name| name.1).collect()
    }

    /// The size of its row's whole vectors.
    pub fn bits(self) -> u32 {
        128 << self.size
    }

    pub fn params(self) -> &'static [IntrinsicType] {
        match self.row().params {
            [others @ .., IntrinsicType::Mode] if self.bits() < 512 => others,
            all => all,
        }
    }

    /// More than one are the members of a struct.
    pub fn results(self) -> &'static [IntrinsicType] {
        self.row().results
    }

    pub fn meaning(self) -> IntrinsicMeaning {
        self.row().meaning
    }

    /// The instruction of its row, if it is just one.
    pub fn instruction(self) -> Option<Code> {
        match self.meaning() {
            IntrinsicMeaning::Is(code, _) | IntrinsicMeaning::Does(code, _) => Some(code),
            _ => None,
        }
    }

    pub fn has_effect(self) -> bool {
        use IntrinsicMeaning::*;
        matches!(self.meaning(), StoreBytes | Gather | Scatter | Does(..) | ReadsFlags | WritesFlags)
            // The inliner does not tell the parts of AVX-512 apart, so it must stay behind its run-time check.
            || self.instruction().is_some_and(|code| code.encoding() == EncodingKind::EVEX)
    }

    /// The form of its row's instruction for its size and a processor, or else the features that are missing.
    pub fn encoding(self, code: Code, features: Features) -> Result<Code, Features> {
        let is_vector = |ty: &IntrinsicType| matches!(ty, IntrinsicType::Vector { .. });
        let takes_vex = (features.contains(Features::AVX) || self.size > 0)
            && self.params().iter().chain(self.results()).any(is_vector);
        let code = vex::form_of(code).filter(|_| takes_vex).unwrap_or(code);
        let lacks_avx512 = self.bits() < 512 && !features.contains(Features::AVX512VL);
        let code = WITHOUT_AVX512.iter().find(|forms| lacks_avx512 && forms.0 == code).map_or(code, |forms| forms.1);
        let code = self.row().names().filter(|name| name.0 < self.size).fold(code, |code, _| vex::widened(code));
        let missing = Features::needed_by(code) - features;
        if missing.is_empty() { Ok(code) } else { Err(missing) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_stands_once_and_has_its_instruction() {
        for (intrinsic, _) in X86Intrinsic::all() {
            assert_eq!(X86Intrinsic::named(format!("x86.{}", intrinsic.name()).as_bytes()), Some(intrinsic));
            if let Some(code) = intrinsic.instruction() {
                let name = format!("{:?}", intrinsic.encoding(code, Features::all()).unwrap());
                let registers =
                    if name.starts_with("VEX_K") { "kr" } else { ["", "ymm", "zmm"][usize::from(intrinsic.size)] };
                assert!(name.contains(registers), "{}: {name}", intrinsic.name());
            }
        }
    }
}
