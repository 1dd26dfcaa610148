//! Address spaces. A pointer into any of them is a plain `ptr`, and only an access remembers its segment.

use super::BodyBuilder;
use crate::ir::{Access, BinaryOp, CastOp, Fault, Intrinsic, Op, Pos, Result, Segment, Type, Value};

/// Only loads, stores and atomic updates remember a segment.
pub const IN_SEGMENT: &str = "memory in a segment as an operand or an argument is not supported";

/// A copy or a fill in a segment is unrolled, since no routine could do it.
const UNROLLED_BYTES: u64 = 4096;

/// The segment of an address space. As in llc, the others with 32-bit pointers are all the usual one.
pub fn segment_of(space: u64, pos: Pos) -> Result<Option<Segment>> {
    if space == 272 {
        return Err(Fault::at(pos, "address space 272, which has 64-bit pointers, is not supported"));
    }
    Ok(Segment::ADDRESS_SPACES.iter().find(|row| row.1 == space).map(|row| row.0))
}

/// The segments of the first two pointers that an intrinsic's name spells, as in `memcpy.p0.p256.i32`.
pub(super) fn segments_in_name(name: &[u8]) -> [Option<Segment>; 2] {
    let mut spaces = name.split(|&byte| byte == b'.').filter_map(|part| {
        let digits = str::from_utf8(part).ok()?.trim_start_matches(|it: char| it == 'v' || it.is_ascii_digit());
        digits.strip_prefix('p')?.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
    });
    [(); 2].map(|()| segment_of(spaces.next()?, 0).ok()?)
}

impl BodyBuilder<'_> {
    /// An access to a value of type `ty`, through a pointer into `segment`.
    #[inline(always)]
    pub fn access_in(&self, access: Access, ty: Type, segment: Option<Segment>) -> Result<Access> {
        if segment.is_some() && (ty.is_aggregate() || ty.store_size() > 32) {
            return Err(Fault::at(self.origin, "an aggregate or a long value in a segment is not supported"));
        }
        Ok(access.in_segment(segment))
    }

    /// `memcpy`, `memmove` or `memset`. Everything is read before anything is written.
    pub(super) fn move_in_segments(
        &mut self,
        routine: Intrinsic,
        segments: [Option<Segment>; 2],
        args: &[Value],
    ) -> Result<()> {
        let Some(size @ ..=UNROLLED_BYTES) = self.f.bits_of(args[2]) else {
            let message =
                format!("llvm.{} in a segment needs a constant size of at most {UNROLLED_BYTES}", routine.name());
            return Err(Fault::at(self.origin, message));
        };
        let [written, read] = segments.map(|it| Access { volatile: true, ..Access::UNALIGNED }.in_segment(it));
        let whole = size as i32 & !3;
        let pieces =
            (0..whole).step_by(4).map(|at| (at, Type::I32)).chain((whole..size as i32).map(|at| (at, Type::I8)));
        let mut loaded = Vec::new();
        for (offset, ty) in pieces {
            let piece = if self.f.ty(args[1]) == Type::PTR {
                let address = self.emit(Op::Gep { scale: 0, offset }, Type::PTR, &[args[1]])?;
                self.emit(Op::Load(read), ty, &[address])?
            } else if ty == Type::I8 {
                args[1]
            } else {
                let factors = [self.emit(Op::Cast(CastOp::ZExt), ty, &[args[1]])?, self.f.constant(ty, 0x0101_0101)];
                self.emit(Op::Binary(BinaryOp::Mul), ty, &factors)?
            };
            loaded.push((offset, piece));
        }
        for (offset, piece) in loaded {
            let address = self.emit(Op::Gep { scale: 0, offset }, Type::PTR, &[args[0]])?;
            self.emit(Op::Store(written), Type::VOID, &[piece, address])?;
        }
        Ok(())
    }
}
