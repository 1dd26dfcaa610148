//! What an instruction does. Operands are listed in brackets.

use super::{AliasTag, AsmId, CallId, Edge, FuncletOp, GlobalId, Intrinsic, PadId, Slot, Span, Sse, X86Intrinsic};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    // Constants belong to no block, and are available everywhere.
    /// A scalar of at most 64 bits: the bits of an integer, pointer or float, zero above its width.
    Const(Bits),
    /// `[i32 constants]`, lowest first: a scalar of more than 64 bits.
    WideConst,
    /// `[constants]`, one for each lane or member.
    Compose,
    /// A vector or aggregate of zeros.
    Zero,
    Undef,
    Poison,
    /// An address plus an offset; typed `ptr`, or `i32` behind a `ptrtoint`.
    Symbol(GlobalId, i32),
    /// The address of a fixed-size `alloca` of the entry block.
    Slot(Slot),

    /// A block parameter: a phi, or in the entry block an argument. It is in no instruction list.
    Param,
    /// `[value]`: what [`super::Editor::replace`] leaves behind. None is in use between passes.
    Alias,
    /// `[producer]`: one value of an instruction that has several. See [`super::Function::results`].
    Result(u32),

    /// `[a, b]`
    Binary(BinaryOp),
    /// `[a]`
    FNeg,
    /// `[a, b]`
    Icmp(IntPredicate),
    /// `[a, b]`
    Fcmp(FloatPredicate),
    /// `[a]`
    Cast(CastOp),
    /// `[condition, if true, if false]`
    Select,
    /// `[a]`
    Freeze,
    /// `[base]` or `[base, i32 index]`: `base + index * scale + offset`. A longer `getelementptr` is
    /// a chain of these, and one on vectors is plain arithmetic.
    Gep {
        scale: u32,
        offset: i32,
    },
    /// `[i32 bytes]`: stack memory whose size or number is known only at run time.
    Alloca(Align),

    /// `[address]`
    Load(Access),
    /// `[value, address]`
    Store(Access),
    /// `[address, value]`: gives the old value.
    AtomicRmw(RmwOp, Access),
    /// `[address, expected, new]`: gives `{ old, i1 }`; once aggregates are flattened, the old value
    /// alone. After splitting, a 64-bit one is `[address, expected low, high, new low, high]`.
    CmpXchg(Access),
    /// A `singlethread` fence has [`Ordering::Monotonic`]: it holds back only the compiler.
    Fence(Ordering),

    /// `[aggregate]`, one level deep.
    ExtractValue(u32),
    /// `[aggregate, member]`, one level deep.
    InsertValue(u32),
    /// `[vector, index]`
    ExtractLane,
    /// `[vector, lane, index]`
    InsertLane,
    /// `[a, b]`, with a mask in [`super::Function::masks`]; -1 is poison.
    Shuffle(Span<i32>),

    /// `[callee, arguments..]`
    Call(CallId),
    /// `[arguments..]`
    Intrinsic(Intrinsic),
    /// `[arguments..]`
    X86Intrinsic(X86Intrinsic),
    /// `[arguments..]`
    Asm(AsmId),
    /// `[address of the list]`
    VaArg,
    /// Gives `{ ptr, i32 }`, and is first in its block.
    LandingPad(PadId),
    Funclet(FuncletOp),
    /// `llvm.lifetime.start` or `.end`. It has no operand, so it is no use of its slot.
    Lifetime(Marker),

    // These are made by passes, and have no spelling in LLVM.
    /// `[a, b]`: the overflow bit of `llvm.*.with.overflow` alone. It folds like a compare.
    Overflows(Checked),
    /// `[a words.., b words..]`, lowest first, with a result for each word.
    AddWords,
    /// As [`Op::AddWords`].
    SubWords,
    /// `[a words.., b words..]`, the top ones properly extended. It folds like a compare.
    CompareWords(IntPredicate),
    /// `[a words.., b words..]`: whether a full-width add or subtract overflows. It folds like a compare.
    OverflowsWords(Checked),
    /// `[i32, i32]`: results are the low and high word of the product.
    MulWide {
        signed: bool,
    },
    /// `[low, high, divisor]`, unsigned, with `high < divisor`: results are quotient and remainder.
    DivWide,
    /// `[words..]`: the double or x86_fp80 with these bits.
    FromWords,
    /// `[double or x86_fp80]`: one word of its bits.
    WordOf(u32),
    /// `[low, high]`: a signed 64-bit integer as a float, double or x86_fp80.
    WordsToFloat,
    /// `[float, double or x86_fp80]`: results are the words of a signed 64-bit integer.
    FloatToWords,
    /// One instruction on vector registers, and its immediate. Its [`super::SseForm`] gives the operands.
    Sse(Sse, u8),

    // Terminators. Each edge carries the arguments of its block's parameters.
    Jump(Span<Edge>),
    /// `[condition]`; edges are taken if true, and if false.
    Branch(Span<Edge>),
    /// `[key, case constants..]`; edges are the default, then one for each case.
    Switch(Span<Edge>),
    /// `[i32 index]`, known to be in range, picks an edge. Made by switch lowering.
    JumpTable(Span<Edge>),
    /// `[address]`
    IndirectBranch(Span<Edge>),
    /// Ends the block of an `invoke`, which is a [`Op::Call`] whose signature says so. Edges are the
    /// normal and the unwinding one. What stands between the two runs on the normal path only.
    Invoked(Span<Edge>),
    /// Ends the block of a `callbr`, in the same way after an [`Op::Asm`]. The first edge falls through.
    AsmJumped(Span<Edge>),
    /// `[token]`: ends a `catchswitch` or a cleanup. Each edge unwinds, as the second of an `invoke` does.
    Unwind(Span<Edge>),
    /// Ends the entry block of a function with funclets. It takes its first edge; the system enters at the others.
    Dispatch(Span<Edge>),
    /// `[]` or `[value]`; after legalisation, one operand for each register.
    Return,
    /// `[{ ptr, i32 }]`
    Resume,
    Unreachable,
}

impl Op {
    pub fn is_constant(self) -> bool {
        use Op::*;
        matches!(self, Const(_) | WideConst | Compose | Zero | Undef | Poison | Symbol(..) | Slot(_))
    }

    #[inline]
    pub fn edges(mut self) -> Span<Edge> {
        self.edges_mut().map_or(Span::EMPTY, |edges| *edges)
    }

    #[inline]
    pub fn edges_mut(&mut self) -> Option<&mut Span<Edge>> {
        use Op::*;
        match self {
            Jump(edges) | Branch(edges) | Switch(edges) | JumpTable(edges) => Some(edges),
            IndirectBranch(edges) | Invoked(edges) | AsmJumped(edges) => Some(edges),
            Unwind(edges) | Dispatch(edges) => Some(edges),
            _ => None,
        }
    }

    #[inline]
    pub fn access(self) -> Option<Access> {
        use Op::*;
        if let Load(access) | Store(access) | AtomicRmw(_, access) | CmpXchg(access) = self {
            Some(access)
        } else {
            None
        }
    }

    pub fn is_terminator(mut self) -> bool {
        self.edges_mut().is_some() || matches!(self, Op::Return | Op::Resume | Op::Unreachable)
    }

    /// Whether it may write memory or be seen from outside, so that it stays, and loads do not pass it.
    #[inline]
    pub fn has_effect(self) -> bool {
        use Op::*;
        match self {
            Load(access) => !access.is_plain(),
            Intrinsic(intrinsic) => intrinsic.has_effect(),
            X86Intrinsic(intrinsic) => intrinsic.has_effect(),
            Store(_) | AtomicRmw(..) | CmpXchg(_) | Fence(_) | Alloca(_) | Call(_) | Asm(_) | VaArg => true,
            LandingPad(_) | Funclet(_) | Lifetime(_) => true,
            _ => self.is_terminator(),
        }
    }
}

/// A slot that has no start is alive throughout.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Marker {
    Start(Slot),
    End(Slot),
}

/// Sixty-four bits with the alignment of 32, which keeps an instruction small.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Bits([u32; 2]);

impl Bits {
    pub const fn new(bits: u64) -> Self {
        Self([bits as u32, (bits >> 32) as u32])
    }

    pub const fn get(self) -> u64 {
        self.0[0] as u64 | (self.0[1] as u64) << 32
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
    pub struct Flags: u16 {
        /// Set by the fold prepass: the consumers of this condition compute it themselves. It is
        /// tentative; if something does need the value, the instruction is emitted after all.
        const DEAD = 1 << 0;
        const NSW = 1 << 1;
        const NUW = 1 << 2;
        const EXACT = 1 << 3;
        const DISJOINT = 1 << 4;
        const NNEG = 1 << 5;
        const SAMESIGN = 1 << 6;
        const NNAN = 1 << 7;
        const NINF = 1 << 8;
        const NSZ = 1 << 9;
        const REASSOC = 1 << 10;
        /// A float compare that raises an exception for a quiet NaN too.
        const SIGNALLING = 1 << 15;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

impl BinaryOp {
    pub fn commutes(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    pub fn divides(self) -> bool {
        use BinaryOp::*;
        matches!(self, UDiv | SDiv | URem | SRem)
    }

    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    IntToPtr,
    Bitcast,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IntPredicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl IntPredicate {
    /// True exactly when this one is false.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The same test, of swapped operands.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    pub fn unsigned(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    /// Whether it is true of operands that compare like this.
    pub fn holds(self, ordering: std::cmp::Ordering) -> bool {
        match self.unsigned() {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Ult => ordering.is_lt(),
            Self::Ule => ordering.is_le(),
            Self::Ugt => ordering.is_gt(),
            _ => ordering.is_ge(),
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

/// The set of outcomes for which a float compare is true, numbered as in LLVM.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FloatPredicate(pub u8);

impl FloatPredicate {
    pub const NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
        "true",
    ];
    pub const FALSE: Self = Self(0);
    pub const OEQ: Self = Self(1);
    pub const OGT: Self = Self(2);
    pub const OGE: Self = Self(3);
    pub const OLT: Self = Self(4);
    pub const OLE: Self = Self(5);
    pub const ONE: Self = Self(6);
    pub const ORD: Self = Self(7);
    pub const UNO: Self = Self(8);
    pub const UEQ: Self = Self(9);
    pub const UGT: Self = Self(10);
    pub const UGE: Self = Self(11);
    pub const ULT: Self = Self(12);
    pub const ULE: Self = Self(13);
    pub const UNE: Self = Self(14);
    pub const TRUE: Self = Self(15);

    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }

    pub fn swapped(self) -> Self {
        Self(self.0 & 9 | (self.0 & 2) << 1 | (self.0 & 4) >> 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Checked {
    SAdd,
    UAdd,
    SSub,
    USub,
    SMul,
    UMul,
}

impl Checked {
    pub fn operation(self) -> BinaryOp {
        match self {
            Self::SAdd | Self::UAdd => BinaryOp::Add,
            Self::SSub | Self::USub => BinaryOp::Sub,
            Self::SMul | Self::UMul => BinaryOp::Mul,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::SAdd | Self::SSub | Self::SMul)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
    UIncWrap,
    UDecWrap,
    USubCond,
    USubSat,
    FMaximumNum,
    FMinimumNum,
}

impl RmwOp {
    pub const NAMES: [(Self, &str); 23] = [
        (Self::Xchg, "xchg"),
        (Self::Add, "add"),
        (Self::Sub, "sub"),
        (Self::And, "and"),
        (Self::Nand, "nand"),
        (Self::Or, "or"),
        (Self::Xor, "xor"),
        (Self::Max, "max"),
        (Self::Min, "min"),
        (Self::UMax, "umax"),
        (Self::UMin, "umin"),
        (Self::FAdd, "fadd"),
        (Self::FSub, "fsub"),
        (Self::FMax, "fmax"),
        (Self::FMin, "fmin"),
        (Self::FMaximum, "fmaximum"),
        (Self::FMinimum, "fminimum"),
        (Self::UIncWrap, "uinc_wrap"),
        (Self::UDecWrap, "udec_wrap"),
        (Self::USubCond, "usub_cond"),
        (Self::USubSat, "usub_sat"),
        (Self::FMaximumNum, "fmaximumnum"),
        (Self::FMinimumNum, "fminimumnum"),
    ];
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Ordering {
    pub const NAMES: [(Self, &str); 6] = [
        (Self::Unordered, "unordered"),
        (Self::Monotonic, "monotonic"),
        (Self::Acquire, "acquire"),
        (Self::Release, "release"),
        (Self::AcqRel, "acq_rel"),
        (Self::SeqCst, "seq_cst"),
    ];
}

/// A power of two.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Align(u8);

impl Align {
    pub const fn of(bytes: u32) -> Self {
        Self(bytes.trailing_zeros() as u8)
    }

    pub const fn bytes(self) -> u32 {
        1 << self.0
    }

    /// What is left of this alignment, `offset` bytes further on.
    pub const fn after(self, offset: u32) -> Self {
        Self::of(self.bytes() | offset)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Access {
    pub align: Align,
    pub ordering: Ordering,
    pub volatile: bool,
    /// From `!tbaa`, and only for the optimiser. See [`super::AliasTags::may_alias`].
    pub tag: AliasTag,
    /// The address counts from the start of this. Such an access is always volatile, since equal addresses
    /// may then be different places, and different ones the same.
    pub segment: Option<Segment>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Segment {
    Gs,
    Fs,
    Ss,
}

impl Segment {
    pub const ADDRESS_SPACES: [(Self, u64); 3] = [(Self::Gs, 256), (Self::Fs, 257), (Self::Ss, 258)];
}

impl Access {
    pub const UNALIGNED: Self = Self::plain(Align::of(1));

    pub const fn plain(align: Align) -> Self {
        Self { align, ordering: Ordering::NotAtomic, volatile: false, tag: AliasTag::NONE, segment: None }
    }

    #[inline]
    pub fn in_segment(self, segment: Option<Segment>) -> Self {
        Self { volatile: self.volatile || segment.is_some(), segment, ..self }
    }

    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    pub fn after(self, offset: u32) -> Self {
        Self { align: self.align.after(offset), ..self }
    }
}
