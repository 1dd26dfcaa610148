//! Initialisers: each scalar or vector in one becomes bytes, or a reference for the linker.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::BodyBuilder;
use crate::ir::{BinaryOp, CastOp, Data, Fault, Function, GlobalId, Op, Pos, Reference, Result, Shape, Type, Value};

/// `plus - minus + addend`: all that a linker can work out.
#[derive(Clone, Copy, Default)]
struct Sum {
    plus: Option<GlobalId>,
    minus: Option<GlobalId>,
    addend: i64,
}

impl Sum {
    /// A linker can widen a whole address, but neither a part of one nor a difference.
    fn zero_extended(self, from: Type) -> Option<Self> {
        match (self.plus, self.minus) {
            (None, None) => Some(Self { addend: (self.addend as u64 & from.mask()) as i64, ..self }),
            (Some(_), None) if from.bits() >= 32 => Some(self),
            _ => None,
        }
    }
}

impl BodyBuilder<'_> {
    /// An initialiser of this type that is all zeros so far.
    pub fn begin_data(&self, ty: Type) -> Data {
        let mut data = Data::default();
        if let Some(aggregate) = self.types.aggregate(ty)
            && let Shape::Array { element: element @ (Type::I8 | Type::I16 | Type::I32), .. } = aggregate.shape
        {
            data.char_size = Some(element.store_size() as u8);
        }
        data
    }

    /// Outside a body, drops the constants that were made so far. It precedes each one that is to be written.
    #[inline]
    pub fn forget_constants(&mut self) {
        self.f.insts.clear();
        self.f.lists.clear();
        self.list.clear();
    }

    /// Places a constant after all earlier ones. The members of an aggregate are placed one by one.
    #[inline]
    pub fn write_constant(&self, value: Value, offset: u32, data: &mut Data, pos: Pos) -> Result<()> {
        let ty = self.f.ty(value);
        let f = &self.f;
        let lanes = match f.op(value) {
            Op::Zero | Op::Undef | Op::Poison => return Ok(()),
            Op::Const(bits) => {
                data.write(offset, &bits.get().to_le_bytes()[..ty.store_size() as usize]);
                return Ok(());
            }
            Op::Compose if ty.is_vector() => f.args(value),
            _ => &[value],
        };
        let mut sums = SmallVec::<[Option<Sum>; 8]>::new();
        for value in f.insts.keys() {
            sums.push(sum(f, value, &sums));
        }
        let refused = || Fault::at(pos, "an initialiser can hold an address plus a number, or the difference of two");
        let mut bytes = SmallVec::<[u8; 16]>::new();
        for (index, &lane) in lanes.iter().enumerate() {
            let first_bit = index as u32 * ty.bits();
            match (f.op(lane), sums[lane.index()]) {
                (Op::WideConst, _) => {
                    for (word, &bits) in f.args(lane).iter().enumerate() {
                        set_bits(&mut bytes, first_bit + 32 * word as u32, f.bits_of(bits).unwrap_or(0));
                    }
                }
                (_, Some(Sum { plus: None, minus: None, addend })) => {
                    set_bits(&mut bytes, first_bit, addend as u64 & ty.mask());
                }
                (_, Some(Sum { plus: Some(target), minus, addend })) if matches!(ty.bits(), 8 | 16 | 32 | 64) => {
                    // The upper half of a widened address is zero, but that of a difference is its sign.
                    if ty.bits() == 64 && (minus.is_some() || i32::try_from(addend).is_err()) {
                        return Err(refused());
                    }
                    let (offset, size) = (offset + first_bit / 8, ty.bits().min(32) as u8 / 8);
                    data.references.push(Reference { offset, size, target, minus, addend: addend as i32 });
                }
                _ => return Err(refused()),
            }
        }
        bytes.resize(ty.store_size() as usize, 0);
        data.write(offset, &bytes);
        Ok(())
    }
}

fn set_bits(bytes: &mut SmallVec<[u8; 16]>, first_bit: u32, bits: u64) {
    let start = first_bit as usize / 8;
    bytes.resize(bytes.len().max(start + 9), 0);
    for (byte, new) in bytes[start..].iter_mut().zip((u128::from(bits) << (first_bit % 8)).to_le_bytes()) {
        *byte |= new;
    }
}

/// Evaluates one step of an expression, given the steps before it.
fn sum(f: &Function, value: Value, earlier: &[Option<Sum>]) -> Option<Sum> {
    let operand = |index: usize| earlier[f.args(value)[index].index()];
    let ty = f.ty(value);
    if ty.is_vector() || ty.is_aggregate() {
        return None;
    }
    let (a, b) = match f.op(value) {
        Op::Undef | Op::Poison => return Some(Sum::default()),
        Op::Const(bits) => return Some(Sum { addend: ty.signed(bits.get()), ..Sum::default() }),
        Op::Symbol(id, offset) => return Some(Sum { plus: Some(id), minus: None, addend: offset.into() }),
        Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast) => {
            let from = f.ty(f.args(value)[0]);
            return if ty.bits() > from.bits() { operand(0)?.zero_extended(from) } else { operand(0) };
        }
        // The addend has only 64 bits.
        Op::Binary(_) if ty.bits() > 64 => return None,
        Op::Gep { scale, offset } => {
            let index = if f.args(value).len() > 1 { operand(1)? } else { Sum::default() };
            let is_number = index.plus.is_none() && index.minus.is_none();
            let addend = index.addend.wrapping_mul(scale.into()).wrapping_add(offset.into());
            (operand(0)?, (is_number || scale == 1).then_some(Sum { addend, ..index })?)
        }
        Op::Binary(BinaryOp::Add) => (operand(0)?, operand(1)?),
        Op::Binary(BinaryOp::Sub) => {
            let b = operand(1)?;
            (operand(0)?, Sum { plus: b.minus, minus: b.plus, addend: b.addend.wrapping_neg() })
        }
        _ => return None,
    };
    if a.plus.and(b.plus).or(a.minus.and(b.minus)).is_some() {
        return None;
    }
    let (plus, minus, addend) = (a.plus.or(b.plus), a.minus.or(b.minus), a.addend.wrapping_add(b.addend));
    Some(if plus == minus { Sum { addend, ..Sum::default() } } else { Sum { plus, minus, addend } })
}
