//! The `llvm.x86.*` intrinsics on vectors that are not simply one instruction.

use smallvec::{SmallVec, smallvec};

use super::memory::Places;
use super::simd::{REGISTER, Simd};
use super::vector::Vector;
use crate::ir::{Flags, IntPredicate, Op, Result, Sse, SseForm, Type, Value, X86Intrinsic};
use crate::legalize::split::Values;
use crate::target::{Features, IntrinsicMeaning};

impl Simd<'_, '_> {
    /// Gives `None` for one that has no result.
    pub fn x86_intrinsic(&mut self, intrinsic: X86Intrinsic, ty: Type, args: &[Vector]) -> Result<Option<Vector>> {
        let args: SmallVec<[Vector; 3]> =
            args.iter().map(|arg| self.at_width(arg.clone(), self.natural_width(arg.ty))).collect();
        let last = args[args.len() - 1].parts[0];
        let parts = match intrinsic.meaning() {
            IntrinsicMeaning::Each(sse) => self.on_each_part(intrinsic, sse, &args)?,
            IntrinsicMeaning::ShiftEach(sse) => {
                self.require(intrinsic, sse.needs())?;
                args[0].parts.iter().map(|&part| self.shift_by_word(sse, part, last)).collect()
            }
            IntrinsicMeaning::SignBits => {
                self.require(intrinsic, if args[0].ty.bits() == 32 { Features::SSE } else { Features::SSE2 })?;
                smallvec![self.all_sign_bits(args[0].width, &args[0].parts)]
            }
            IntrinsicMeaning::StoreBytes => {
                let bytes = Type::I8.with_lanes(args[0].ty.store_size());
                let [data, mask] = [0, 1].map(|index| self.bitcast(args[index].clone(), bytes));
                let mask = self.as_mask(mask);
                self.store_masked(&data, &Places::From(last), &mask);
                return Ok(None);
            }
            IntrinsicMeaning::Gather => {
                let places = self.indexed_places(intrinsic, &args[1], &args[2], &args[0], last)?;
                return Ok(Some(self.gather(&args[0], &places, &args[3])));
            }
            IntrinsicMeaning::Scatter => {
                let places = self.indexed_places(intrinsic, &args[0], &args[2], &args[3], last)?;
                let (data, mask) = (self.first_lanes(&args[3], places.ty.lanes()), self.as_mask(args[1].clone()));
                self.store_masked(&data, &Places::Each(places), &mask);
                return Ok(None);
            }
            other => unreachable!("{other:?} is left to lowering"),
        };
        Ok(Some(Vector { ty, width: self.natural_width(ty), parts }))
    }

    fn require(&self, intrinsic: X86Intrinsic, needed: Features) -> Result<()> {
        if self.has(needed) { Ok(()) } else { Err(intrinsic.lacks(self.e.pos, needed - self.features)) }
    }

    fn on_each_part(&mut self, intrinsic: X86Intrinsic, sse: Sse, args: &[Vector]) -> Result<Values> {
        self.require(intrinsic, sse.needs())?;
        let (vectors, imm) = match args.split_last() {
            Some((last, vectors)) if !last.ty.is_vector() => (vectors, self.e.f.bits_of(last.parts[0])),
            _ => (args, Some(0)),
        };
        let mut imm = imm.ok_or_else(|| intrinsic.fault(self.e.pos, "needs a constant as its last argument"))? as u8;
        if matches!(sse, Sse::Cmpps | Sse::Cmppd | Sse::Cmpss | Sse::Cmpsd) && imm >= 8 {
            self.require(intrinsic, Features::AVX)?;
            imm &= 31;
        }
        let part = |index: usize| {
            let mut operands: Values = vectors.iter().map(|vector| vector.parts[index % vector.parts.len()]).collect();
            match sse.form() {
                SseForm::ToWord => return self.instruction(sse, 0, Type::I32, &operands),
                // `rcpss` and `rsqrtss` take the upper lanes from their only operand.
                SseForm::Binary if operands.len() == 1 => operands.push(operands[0]),
                SseForm::Fused => operands.rotate_right(1),
                _ => {}
            }
            self.instruction(sse, imm, REGISTER, &operands)
        };
        Ok((0..vectors[0].parts.len()).map(part).collect())
    }

    fn shift_by_word(&mut self, sse: Sse, a: Value, count: Value) -> Value {
        if let Some(count) = self.e.f.bits_of(count) {
            return self.shift_instruction(sse, a, count);
        }
        // `movd` clears the rest of the 64 bits that count.
        let count = self.unary(Sse::MovdIn, count);
        self.binary(sse, a, count)
    }

    /// From the bits of an integer, or the signs of a vector's lanes.
    fn as_mask(&mut self, vector: Vector) -> Vector {
        if !vector.ty.is_vector() || vector.ty.bits() == 1 {
            let mask = Type::I1.with_lanes(vector.ty.total_bits());
            return if vector.ty == mask { vector } else { self.bitcast(vector, mask) };
        }
        let lane = Type::int(vector.ty.bits());
        let integers = self.bitcast(vector.clone(), vector.ty.with_lane(lane));
        let zeros = Vector::splat(integers.ty, self.e.constant(lane, 0));
        self.lanewise(Op::Icmp(IntPredicate::Slt), Flags::empty(), vector.ty.with_lane(Type::I1), &[integers, zeros])
    }

    /// With any that it lacks undefined.
    fn first_lanes(&mut self, vector: &Vector, count: u32) -> Vector {
        let index = |lane: u32| if lane < vector.ty.lanes() { lane as i32 } else { -1 };
        self.rearrange(std::slice::from_ref(vector), &(0..count).map(index).collect::<SmallVec<[_; 16]>>())
    }

    /// An address for each lane of `data` that has an index.
    fn indexed_places(
        &mut self,
        intrinsic: X86Intrinsic,
        base: &Vector,
        indices: &Vector,
        data: &Vector,
        scale: Value,
    ) -> Result<Vector> {
        let Some(scale @ (1 | 2 | 4 | 8)) = self.e.f.bits_of(scale) else {
            return Err(intrinsic.fault(self.e.pos, "needs a constant scale of 1, 2, 4 or 8"));
        };
        let address = |lane| {
            let index = self.extract(indices, lane);
            let index = self.e.resize(index, Type::I32, true);
            self.e.emit(Op::Gep { scale: scale as u32, offset: 0 }, Type::PTR, &[base.parts[0], index])
        };
        let count = data.ty.lanes().min(indices.ty.lanes());
        Ok(Vector::scalars(Type::PTR.with_lanes(count), (0..count).map(address).collect()))
    }

    /// Lanes for which there is no address are zero.
    fn gather(&mut self, kept: &Vector, addresses: &Vector, mask: &Vector) -> Vector {
        let (ty, count, mask) = (kept.ty, addresses.ty.lanes(), self.as_mask(mask.clone()));
        let zero = self.e.constant(ty.lane(), 0);
        let mut loaded = self.load_masked(ty.with_lanes(count), &Places::Each(addresses.clone()), &mask).parts;
        loaded.resize(ty.lanes() as usize, zero);
        let mask = self.first_lanes(&mask, ty.lanes());
        let selected =
            self.lanewise(Op::Select, Flags::empty(), ty, &[mask, Vector::scalars(ty, loaded), kept.clone()]);
        self.insert_all(
            selected,
            &(0..ty.lanes()).map(|lane| (lane >= count).then_some(zero)).collect::<SmallVec<[_; 16]>>(),
        )
    }

    /// `vmaskmovps` or `vmaskmovpd`, if they fit: stores `data`, or gives lanes that are zero where the mask is clear.
    pub fn move_masked(&mut self, address: Value, mask: &Vector, data: &Vector, loads: bool) -> Option<Vector> {
        let (ty, width) = (data.ty, data.ty.bits());
        if !self.has(Features::AVX) || !matches!(width, 32 | 64) || !ty.total_bits().is_multiple_of(128) {
            return None;
        }
        let [masks, stored] = [mask, data].map(|vector| self.at_width(vector.clone(), width).parts);
        let mut parts = Values::new();
        for (index, (masks, stored)) in (0..).zip(masks.chunks(2).zip(stored.chunks(2))) {
            let mut whole = |halves: &[Value]| if let [low, high] = *halves { self.join(low, high) } else { halves[0] };
            let (mask, stored) = (whole(masks), (!loads).then(|| whole(stored)));
            let (access, lanes) = (if loads { "load" } else { "store" }, if width == 32 { "ps" } else { "pd" });
            let name = format!("x86.avx.mask{access}.{lanes}{}", if masks.len() == 2 { ".256" } else { "" });
            let op = Op::X86Intrinsic(X86Intrinsic::named(name.as_bytes()).expect("the table has it"));
            let args: Values = [self.e.offset(address, 32 * index), mask].into_iter().chain(stored).collect();
            parts.push(self.e.emit(op, if loads { self.e.f.ty(mask) } else { Type::VOID }, &args));
        }
        Some(Vector { ty, width, parts: self.all_halves(parts) })
    }
}
