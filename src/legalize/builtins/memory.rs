//! `memcpy`, `memmove`, `memset` and `memcmp`: a few loads and stores if the size is small and known.

use smallvec::SmallVec;

use super::Expander;
use crate::config::Optimizations;
use crate::ir::BinaryOp::*;
use crate::ir::Intrinsic::{self, *};
use crate::ir::{Access, CastOp, FunctionFlags, IntPredicate, Op, Type, Value};
use crate::legalize::split::{TypePart, Values};

const VECTOR: Type = Type::I32.with_lanes(4);

/// Loads or stores that cover `size` bytes, if `limit` of them are enough. The last may overlap the others,
/// unless each byte must be touched `once`.
fn cover(size: u64, widest: u32, limit: usize, once: bool) -> Option<SmallVec<[TypePart; 8]>> {
    let size = u32::try_from(size).ok().filter(|size| size.div_ceil(widest) as usize <= limit)?;
    let (mut pieces, mut offset) = (SmallVec::new(), 0);
    while offset < size {
        let room = if once { size - offset } else { size };
        let bytes = (size - offset).next_power_of_two().min(widest).min(1 << room.ilog2());
        let ty = match bytes {
            16 => VECTOR,
            8 => Type::F64,
            _ => Type::int(8 * bytes),
        };
        pieces.push(TypePart { ty, offset: offset.min(size - bytes) });
        offset += bytes;
    }
    Some(pieces)
}

impl Expander<'_, '_> {
    pub fn copy_or_fill(&mut self, routine: Intrinsic, args: &[Value]) {
        let (to, source, size) = (args[0], args[1], args[2]);
        let access = Access { volatile: self.f.bits_of(args[3]) == Some(1), ..Access::UNALIGNED };
        let fills = matches!(routine, Memset | MemsetInline);
        let widest = if self.moves_through_sse && (!fills || self.f.bits_of(source).is_some()) { 16 } else { 4 };
        let limit = match routine {
            _ if !self.cx.config.allows(Optimizations::INLINE_MEMORY) => 0,
            _ if !self.cx.config.optimize || self.f.attrs.flags.contains(FunctionFlags::OPT_SIZE) => 4,
            Memmove => 4,
            _ if fills => 16,
            _ => 8,
        };
        if let Some(pieces) = self.f.bits_of(size).and_then(|size| cover(size, widest, limit, access.volatile)) {
            return self.transfer(routine, &pieces, to, source, access);
        }
        let size = self.resize(size, Type::I32, false);
        let (name, source) = match routine {
            MemcpyInline | MemsetInline => return self.transfer_in_loop(routine, [to, source, size], access),
            Memcpy => ("memcpy", source),
            Memmove => ("memmove", source),
            _ => ("memset", self.resize(source, Type::I32, false)),
        };
        self.call(name, Type::VOID, &[to, source, size]);
    }

    fn transfer(&mut self, routine: Intrinsic, pieces: &[TypePart], to: Value, source: Value, access: Access) {
        // A `memmove` reads everything before it writes anything.
        let batch = if routine == Memmove { pieces.len().max(1) } else { 1 };
        let mut pattern = None;
        for batch in pieces.chunks(batch) {
            let mut read = |piece: &TypePart| match (routine, pattern) {
                (Memset | MemsetInline, Some(same)) if self.f.ty(same) == piece.ty => same,
                (Memset | MemsetInline, _) => *pattern.insert(self.repeated(source, piece.ty)),
                _ => self.load(piece.ty, source, piece.offset, access),
            };
            for (value, piece) in batch.iter().map(&mut read).collect::<Values>().into_iter().zip(batch) {
                self.store(value, to, piece.offset, access);
            }
        }
    }

    /// A value in which every byte is `byte`, which is a constant if `ty` is not an integer.
    fn repeated(&mut self, byte: Value, ty: Type) -> Value {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        match self.f.bits_of(byte) {
            Some(0) if ty == VECTOR => self.f.add(Op::Zero, ty, &[], 0),
            Some(byte) if ty == VECTOR => {
                let lane = self.constant(Type::I32, byte * EACH_BYTE);
                self.f.add(Op::Compose, ty, &[lane; 4], 0)
            }
            Some(byte) => self.constant(ty, byte * EACH_BYTE),
            None => {
                let word = self.resize(byte, Type::I32, false);
                let word = self.binary_imm(Mul, word, EACH_BYTE);
                self.resize(word, ty, false)
            }
        }
    }

    /// The `.inline` forms promise that there is no call, whatever the size.
    fn transfer_in_loop(&mut self, routine: Intrinsic, [to, source, size]: [Value; 3], access: Access) {
        let (test, body, exit) = (self.new_block(&[Type::I32]), self.new_block(&[]), self.new_block(&[]));
        let (zero, index) = (self.i32(0), self.f.params(test)[0]);
        let enter = self.edge(test, &[zero]);
        self.jump(enter);

        self.switch_to(test);
        let (more, on, out) = (self.icmp(IntPredicate::Ne, index, size), self.edge(body, &[]), self.edge(exit, &[]));
        self.branch(more, on, out);

        self.switch_to(body);
        let mut element = |base| self.emit(Op::Gep { scale: 1, offset: 0 }, Type::PTR, &[base, index]);
        let (to, source) = (element(to), if routine == MemcpyInline { element(source) } else { source });
        self.transfer(routine, &[TypePart { ty: Type::I8, offset: 0 }], to, source, access);
        let next = self.binary_imm(Add, index, 1);
        let back = self.edge(test, &[next]);
        self.jump(back);

        self.switch_to(exit);
    }

    /// `bcmp`, which only tells equal from unequal, or else `memcmp`.
    pub fn compare_memory(&mut self, a: Value, b: Value, size: Value, only_equality: bool) -> Option<Value> {
        let size = self.f.bits_of(size)?;
        if only_equality {
            let mut differences = self.i32(0);
            for piece in cover(size, 4, 4, false)? {
                let [a, b] = [a, b].map(|address| self.load(piece.ty, address, piece.offset, Access::UNALIGNED));
                let difference = self.binary(Xor, a, b);
                let difference = self.resize(difference, Type::I32, false);
                differences = self.binary(Or, differences, difference);
            }
            return Some(differences);
        }
        if !(1..=8).contains(&size) {
            return None;
        }
        // The first byte counts most, as in a big-endian number.
        let (ty, whole) = (Type::int(8 * size as u32), if size > 4 { Type::I64 } else { Type::I32 });
        let numbers = [a, b].map(|address| {
            let bytes = self.load(ty, address, 0, Access::UNALIGNED);
            let bytes = self.cast(CastOp::ZExt, bytes, whole);
            self.apply(Bswap, &[bytes])
        });
        Some(self.build(Op::Intrinsic(UCmp), Type::I32, &numbers))
    }
}
