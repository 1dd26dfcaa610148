//! The operations that callers can name. The IR has its own list, which is free to change.

use crate::ir::{self, CastOp, FloatPredicate, IntPredicate, Op};

/// An operation on two values of one type, named as in LLVM.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum BinaryOp {
    /// The sum, which wraps.
    Add,
    /// The difference, which wraps.
    Sub,
    /// The product, which wraps.
    Mul,
    /// The signed quotient, rounded toward zero. Dividing by zero, or the least value by -1, is undefined.
    SDiv,
    /// The unsigned quotient. Dividing by zero is undefined.
    UDiv,
    /// The remainder of [`Self::SDiv`], with the sign of the dividend.
    SRem,
    /// The remainder of [`Self::UDiv`].
    URem,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// A shift to the left. For all shifts, a count of the width or more gives an undefined result.
    Shl,
    /// A shift to the right that brings in zeros.
    LShr,
    /// A shift to the right that keeps the sign.
    AShr,
    /// The sum of two floats.
    FAdd,
    /// The difference of two floats.
    FSub,
    /// The product of two floats.
    FMul,
    /// The quotient of two floats.
    FDiv,
    /// The remainder of two floats, as C's `fmod`.
    FRem,
}

impl BinaryOp {
    pub(super) fn op(self) -> Op {
        Op::Binary(match self {
            Self::Add => ir::BinaryOp::Add,
            Self::Sub => ir::BinaryOp::Sub,
            Self::Mul => ir::BinaryOp::Mul,
            Self::SDiv => ir::BinaryOp::SDiv,
            Self::UDiv => ir::BinaryOp::UDiv,
            Self::SRem => ir::BinaryOp::SRem,
            Self::URem => ir::BinaryOp::URem,
            Self::And => ir::BinaryOp::And,
            Self::Or => ir::BinaryOp::Or,
            Self::Xor => ir::BinaryOp::Xor,
            Self::Shl => ir::BinaryOp::Shl,
            Self::LShr => ir::BinaryOp::LShr,
            Self::AShr => ir::BinaryOp::AShr,
            Self::FAdd => ir::BinaryOp::FAdd,
            Self::FSub => ir::BinaryOp::FSub,
            Self::FMul => ir::BinaryOp::FMul,
            Self::FDiv => ir::BinaryOp::FDiv,
            Self::FRem => ir::BinaryOp::FRem,
        })
    }
}

/// A test of two values of one type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Comparison {
    /// Equal, for integers or pointers.
    Eq,
    /// Not equal, for integers or pointers.
    Ne,
    /// Less, signed.
    Slt,
    /// Less or equal, signed.
    Sle,
    /// Greater, signed.
    Sgt,
    /// Greater or equal, signed.
    Sge,
    /// Less, unsigned.
    Ult,
    /// Less or equal, unsigned.
    Ule,
    /// Greater, unsigned.
    Ugt,
    /// Greater or equal, unsigned.
    Uge,
    /// Equal, for floats; false if either is NaN.
    Feq,
    /// Not equal, for floats; true if either is NaN.
    Fne,
    /// Less, for floats; false if either is NaN.
    Flt,
    /// Less or equal, for floats; false if either is NaN.
    Fle,
    /// Greater, for floats; false if either is NaN.
    Fgt,
    /// Greater or equal, for floats; false if either is NaN.
    Fge,
}

impl Comparison {
    pub(super) fn op(self) -> Op {
        match self {
            Self::Eq => Op::Icmp(IntPredicate::Eq),
            Self::Ne => Op::Icmp(IntPredicate::Ne),
            Self::Slt => Op::Icmp(IntPredicate::Slt),
            Self::Sle => Op::Icmp(IntPredicate::Sle),
            Self::Sgt => Op::Icmp(IntPredicate::Sgt),
            Self::Sge => Op::Icmp(IntPredicate::Sge),
            Self::Ult => Op::Icmp(IntPredicate::Ult),
            Self::Ule => Op::Icmp(IntPredicate::Ule),
            Self::Ugt => Op::Icmp(IntPredicate::Ugt),
            Self::Uge => Op::Icmp(IntPredicate::Uge),
            Self::Feq => Op::Fcmp(FloatPredicate::OEQ),
            Self::Fne => Op::Fcmp(FloatPredicate::UNE),
            Self::Flt => Op::Fcmp(FloatPredicate::OLT),
            Self::Fle => Op::Fcmp(FloatPredicate::OLE),
            Self::Fgt => Op::Fcmp(FloatPredicate::OGT),
            Self::Fge => Op::Fcmp(FloatPredicate::OGE),
        }
    }
}

/// A change of type, named as in LLVM.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Conversion {
    /// To a narrower integer.
    Trunc,
    /// To a wider integer, with zeros.
    ZExt,
    /// To a wider integer, keeping the sign.
    SExt,
    /// To a narrower float.
    FpTrunc,
    /// To a wider float.
    FpExt,
    /// From a float to a signed integer, toward zero. The result is undefined if it does not fit.
    FpToSi,
    /// As [`Self::FpToSi`], but unsigned.
    FpToUi,
    /// From a signed integer to a float.
    SiToFp,
    /// From an unsigned integer to a float.
    UiToFp,
    /// From a pointer to an integer.
    PtrToInt,
    /// From an integer to a pointer.
    IntToPtr,
    /// Between integers, floats and vectors of one size, keeping the bits.
    Bitcast,
}

impl Conversion {
    pub(super) fn op(self) -> Op {
        Op::Cast(match self {
            Self::Trunc => CastOp::Trunc,
            Self::ZExt => CastOp::ZExt,
            Self::SExt => CastOp::SExt,
            Self::FpTrunc => CastOp::FpTrunc,
            Self::FpExt => CastOp::FpExt,
            Self::FpToSi => CastOp::FpToSi,
            Self::FpToUi => CastOp::FpToUi,
            Self::SiToFp => CastOp::SiToFp,
            Self::UiToFp => CastOp::UiToFp,
            Self::PtrToInt => CastOp::PtrToInt,
            Self::IntToPtr => CastOp::IntToPtr,
            Self::Bitcast => CastOp::Bitcast,
        })
    }
}
