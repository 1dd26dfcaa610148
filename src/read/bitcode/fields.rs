//! The numbers of one record, taken in turn, and the small codes that constants and instructions share.

use super::damaged;
use crate::construct::{FAST_MATH, binary_flags, cast_flags};
use crate::ir::{
    Align, BinaryOp, CallConv, CastOp, Fault, Flags, FloatPredicate, IntPredicate, Op, Ordering, Pos, Result, Type,
    limits,
};

#[derive(Clone, Copy)]
pub struct Fields<'r> {
    pub rest: &'r [u64],
    /// Where the record starts.
    pub pos: Pos,
}

impl<'r> Fields<'r> {
    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        self.rest.split_off_first().copied().ok_or_else(|| self.too_short())
    }

    #[inline(always)]
    pub fn take<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.too_short())?;
        self.rest = rest;
        Ok(taken)
    }

    /// A field that older versions leave out, or that is left out when it is zero.
    #[inline(always)]
    pub fn optional(&mut self) -> u64 {
        self.rest.split_off_first().copied().unwrap_or(0)
    }

    pub fn slice(&mut self, len: u64) -> Result<&'r [u64]> {
        usize::try_from(len).ok().and_then(|len| self.rest.split_off(..len)).ok_or_else(|| self.too_short())
    }

    /// Characters that follow their count.
    pub fn counted_string(&mut self) -> Result<Vec<u8>> {
        let len = self.next()?;
        self.slice(len).map(characters)
    }

    /// Characters that a zero ends.
    pub fn terminated_string(&mut self) -> Result<Vec<u8>> {
        let len = self.rest.iter().position(|&character| character == 0).unwrap_or(self.rest.len());
        Ok(characters(&self.slice(len as u64 + 1)?[..len]))
    }

    /// Passes the bounds of a range of integers of this width.
    pub fn pass_range(&mut self, bits: u64) -> Result<()> {
        let words = if bits > 64 { self.next().map(|both| (both >> 32) + (both & 0xffff_ffff))? } else { 2 };
        self.slice(words).map(drop)
    }

    #[cold]
    fn too_short(&self) -> Fault {
        damaged(self.pos, "this record is too short")
    }

    #[cold]
    pub fn unknown(&self, what: &str, number: u64) -> Fault {
        Fault::at(
            self.pos,
            format!("the {what} number {number} is unknown: the bitcode is damaged, or newer than LLVM 23"),
        )
    }

    #[inline(always)]
    pub fn binary_op(&mut self, ty: Type) -> Result<(BinaryOp, Flags)> {
        use BinaryOp::*;
        const OF_INTEGERS: [BinaryOp; 13] = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
        let (number, bits) = (self.next()?, self.optional());
        let op = *entry(&OF_INTEGERS, number).ok_or_else(|| self.unknown("operation", number))?;
        let op = match op {
            _ if ty.is_aggregate() || !ty.lane().is_float() => op,
            Add => FAdd,
            Sub => FSub,
            Mul => FMul,
            SDiv => FDiv,
            SRem => FRem,
            _ => op,
        };
        Ok((op, flags(bits, binary_flags(op))))
    }

    #[inline(always)]
    pub fn cast_op(&mut self) -> Result<CastOp> {
        use CastOp::*;
        const CASTS: [CastOp; 12] =
            [Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, Bitcast];
        match self.next()? {
            number if let Some(&op) = entry(&CASTS, number) => Ok(op),
            // `addrspacecast` and `ptrtoaddr`
            12 => Ok(Bitcast),
            13 => Ok(PtrToInt),
            number => Err(self.unknown("cast", number)),
        }
    }

    #[inline(always)]
    pub fn cast_flags(&mut self, op: CastOp) -> Flags {
        match self.optional() {
            // It alone has flags of both kinds.
            bits if op == CastOp::UiToFp => flags(bits & 1, Flags::NNEG) | fast_math(bits >> 1),
            bits => flags(bits, cast_flags(op)),
        }
    }

    #[inline(always)]
    pub fn comparison(&mut self) -> Result<(Op, Flags)> {
        use IntPredicate::*;
        const OF_INTEGERS: [IntPredicate; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
        let (number, bits) = (self.next()?, self.optional());
        match entry(&OF_INTEGERS, number.wrapping_sub(32)) {
            Some(&predicate) => Ok((Op::Icmp(predicate), flags(bits, Flags::SAMESIGN))),
            None if number < 16 => Ok((Op::Fcmp(FloatPredicate(number as u8)), fast_math(bits))),
            None => Err(self.unknown("predicate", number)),
        }
    }

    pub fn convention(&self, number: u64) -> Result<CallConv> {
        let refused = || Fault::at(self.pos, format!("the calling convention 'cc{number}' is not supported"));
        CallConv::numbered(number).ok_or_else(refused)
    }

    pub fn ordering(&mut self) -> Result<Ordering> {
        use Ordering::*;
        let number = self.next()?;
        let ordering = entry(&[Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst], number.wrapping_sub(1));
        ordering.copied().ok_or_else(|| self.unknown("ordering", number))
    }

    /// In bytes, from a logarithm plus one. Zero states none.
    #[inline(always)]
    pub fn alignment(&self, number: u64) -> Result<Option<u64>> {
        match number {
            0 => Ok(None),
            1..=33 => Ok(Some(1 << (number - 1))),
            _ => Err(damaged(self.pos, "an alignment is over 2^32")),
        }
    }

    /// An alignment that the input promises; we may assume less.
    #[inline(always)]
    pub fn known_alignment(&self, number: u64) -> Result<Option<Align>> {
        Ok(self.alignment(number)?.map(|bytes| Align::of(bytes.min(limits::ALIGN_BYTES.into()) as u32)))
    }
}

/// The item at an index that the input gives.
#[inline(always)]
pub fn entry<T>(items: &[T], index: u64) -> Option<&T> {
    items.get(usize::try_from(index).ok()?)
}

pub fn characters(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().map(|&character| character as u8).collect()
}

/// A number whose sign is its lowest bit. Minus zero stands for the least of all.
#[inline(always)]
pub fn signed(number: u64) -> i64 {
    match number {
        1 => i64::MIN,
        _ if number & 1 == 0 => (number >> 1) as i64,
        _ => -((number >> 1) as i64),
    }
}

/// What the bits mean depends on which flags the operation allows.
#[inline(always)]
fn flags(bits: u64, allowed: Flags) -> Flags {
    const FIRST: Flags =
        Flags::NUW.union(Flags::EXACT).union(Flags::DISJOINT).union(Flags::NNEG).union(Flags::SAMESIGN);
    match bits {
        0 => Flags::empty(),
        _ if allowed == FAST_MATH => fast_math(bits),
        1 => allowed & FIRST,
        2 => allowed & Flags::NSW,
        _ => allowed & (FIRST | Flags::NSW),
    }
}

pub fn fast_math(bits: u64) -> Flags {
    const BITS: [(u64, Flags); 5] =
        [(1, FAST_MATH), (2, Flags::NNAN), (4, Flags::NINF), (8, Flags::NSZ), (128, Flags::REASSOC)];
    BITS.iter().filter(|&&(bit, _)| bits & bit != 0).map(|&(_, flags)| flags).collect()
}
