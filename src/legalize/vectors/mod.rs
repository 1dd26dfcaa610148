//! Vectors of any shape become registers, or scalars.
//!
//! Needs aggregates to be flattened. Afterwards the only vector types are `<4 x i32>` and `<8 x i32>`, which
//! stand for any xmm or ymm register. They are computed by [`Op::Sse`] and [`Op::X86Intrinsic`] alone, and otherwise
//! only loaded, stored, selected and passed. What the processor has no good sequence for is done lane by lane, on
//! scalars that later passes legalise.
//!
//! A short vector leaves the rest of its register unused, and a long one takes several. Calls, returns
//! and edges carry a vector in the parts that llc passes it in.

mod bits;
mod convert;
mod idioms;
mod intrinsics;
mod lanewise;
mod memory;
mod simd;
mod vector;

use smallvec::{SmallVec, smallvec};

pub use self::convert::floats_to_halves;
use self::memory::Places;
use self::simd::{Memo, Simd};
pub use self::vector::passed_parts;
use self::vector::{SCALARS, Vector, passed_lane, passed_width};
use super::split::{self, Scheme, Splitter, TypePart, TypeParts, Values};
use crate::config::Optimizations;
use crate::ir::limits::INTEGER_BITS;
use crate::ir::{
    CastOp, Context, Fault, Flags, Function, GlobalId, Inst, Intrinsic, Linkage, Op, Ordering, Pos, Result, Table,
    Type, Value,
};
use crate::target::Features;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let types = f.params(Function::ENTRY).iter().map(|&param| f.ty(param)).chain([f.return_type]);
    refuse_zmm_registers(cx, Some(f.id), types, cx.module[f.id].pos)?;
    let (features, mut widths) = (cx.config.features, Table::new(cx.arena, f.insts.len(), None));
    for &param in f.order[1..].iter().flat_map(|&block| f.params(block)) {
        let ty = f.ty(param);
        widths[param] = (ty.is_vector() && passed_lane(ty) == ty.lane()).then(|| passed_width(ty, features) as u8);
    }
    let overwritten = find_overwritten(f, cx);
    split::run(f, cx, Vectors { features, memo: Memo::default(), widths, overwritten })
}

struct Vectors<'a> {
    features: Features,
    memo: Memo,
    /// Each vector's [`Vector::width`]; `None` if it comes from another function.
    widths: Table<'a, Value, Option<u8>>,
    /// Each `insertelement` that only feeds another. The last of such a chain sets all its lanes at once.
    overwritten: Table<'a, Value, bool>,
}

/// The lane that an `extractelement` or `insertelement` names, if it is a constant in range.
fn fixed_lane(f: &Function, value: Value) -> Option<u32> {
    let (vector, index) = match (f.op(value), f.args(value)) {
        (Op::ExtractLane | Op::InsertLane, &[vector, .., index]) => (vector, f.bits_of(index)?),
        _ => return None,
    };
    (index < f.ty(vector).lanes().into()).then_some(index as u32)
}

fn find_overwritten<'a>(f: &Function, cx: &Context<'a>) -> Table<'a, Value, bool> {
    let mut overwritten = Table::new(cx.arena, f.insts.len(), false);
    let is_link = |value| f.op(value) == Op::InsertLane && fixed_lane(f, value).is_some();
    let mut facts = None;
    let values = f.order.iter().flat_map(|&block| f.body(block)).copied();
    for value in values.filter(|&value| is_link(value) && is_link(f.args(value)[0])) {
        let (uses, homes) = facts.get_or_insert_with(|| (f.count_uses(cx.arena), f.locate_values(cx.arena)));
        let earlier = f.args(value)[0];
        overwritten[earlier] = uses[earlier] == 1 && homes[earlier] == homes[value];
    }
    overwritten
}

/// With AVX-512, llc passes the widest vectors in zmm registers. That matters unless `callee` is this module's alone.
fn refuse_zmm_registers(
    cx: &Context,
    callee: Option<GlobalId>,
    mut types: impl Iterator<Item = Type>,
    pos: Pos,
) -> Result<()> {
    let is_local = callee.is_some_and(|id| matches!(cx.module[id].linkage, Linkage::Private | Linkage::Internal));
    if cx.has(Features::AVX512F)
        && !is_local
        && types.any(|ty| ty.is_vector() && (ty.total_bits() > 256 || ty.lanes() > 32))
    {
        return Err(Fault::at(pos, "passing a vector of more than 256 bits in AVX-512 registers is not supported"));
    }
    Ok(())
}

impl Scheme for Vectors<'_> {
    fn splits(&self, ty: Type) -> bool {
        ty.is_vector()
    }

    fn layout(&self, ty: Type) -> TypeParts {
        let (ty, count) = passed_parts(ty, self.features);
        (0..count as u32).map(|index| TypePart { ty, offset: index * ty.store_size() }).collect()
    }

    fn constant(s: &mut Splitter<Self>, value: Value) -> Values {
        s.passed(value)
    }

    fn expand(s: &mut Splitter<Self>, value: Value) -> Result<()> {
        match s.f.op(value) {
            _ if s.scheme.overwritten[value] => Ok(()),
            op if op.is_terminator() || matches!(op, Op::Call(_) | Op::Asm(_)) => s.cross(value),
            Op::X86Intrinsic(intrinsic) if let Some(code) = intrinsic.instruction() => {
                let pos = s.f[value].pos;
                intrinsic.encoding(code, s.scheme.features).map_err(|missing| intrinsic.lacks(pos, missing))?;
                s.instruction_intrinsic(value);
                Ok(())
            }
            _ => s.compute(value),
        }
    }
}

impl<'a> Splitter<'_, 'a, Vectors<'_>> {
    fn simd(&mut self) -> Simd<'_, 'a> {
        Simd { e: self.editor, memo: &mut self.scheme.memo, features: self.scheme.features }
    }

    /// A constant is given as scalars, so that each use can pack it at the width that it needs.
    fn vector(&mut self, value: Value) -> Vector {
        let Inst { op, ty, .. } = self.f[value];
        match op {
            _ if !ty.is_vector() => Vector::scalars(ty, smallvec![value]),
            Op::Compose => Vector::scalars(ty, Values::from_slice(self.f.args(value))),
            Op::Zero => Vector::splat(ty, self.zero(ty.lane())),
            Op::Undef | Op::Poison => Vector::splat(ty, self.undef(ty.lane())),
            _ => {
                let parts = self.parts(value);
                let (width, mut simd) = (self.scheme.widths[value], self.simd());
                let parts = simd.all_halves(parts);
                let vector = match width {
                    Some(width) => Vector { ty, width: width.into(), parts },
                    None => simd.receive(ty, parts),
                };
                // Without SSE2, a few floats are passed in a register but computed apart.
                let is_apart = vector.is_dense() && !simd.has(Features::SSE2) && simd.natural_width(ty) == SCALARS;
                if is_apart { simd.at_width(vector, SCALARS) } else { vector }
            }
        }
    }

    /// The parts in which a vector crosses a call or an edge.
    fn passed(&mut self, value: Value) -> Values {
        let vector = self.vector(value);
        self.simd().pass(vector)
    }

    fn set(&mut self, value: Value, vector: &Vector) {
        self.scheme.widths[value] = Some(vector.width as u8);
        if !vector.in_registers() || !self.cx.has(Features::AVX) {
            return self.define(value, &vector.parts);
        }
        let parts = self.simd().fuse_pairs(&vector.parts);
        self.define(value, &parts);
    }

    /// Rewrites an instruction that hands vectors to other code, or gets them from it.
    fn cross(&mut self, value: Value) -> Result<()> {
        let Inst { op, pos, .. } = self.f[value];
        let f = &*self.f;
        let mut types = f.args(value).iter().copied().chain(f.results(value)).map(|value| f.ty(value));
        match op {
            Op::Call(_) => {
                let callee = if let Op::Symbol(id, 0) = f.op(f.args(value)[0]) { Some(id) } else { None };
                refuse_zmm_registers(self.cx, callee, types, pos)?;
            }
            Op::Asm(_) if types.any(|ty| self.layout(ty).len() > 1) => {
                return Err(Fault::at(pos, "a vector operand of inline assembly must fit one register"));
            }
            _ => {}
        }
        // Each operand is swapped for a stand-in whose parts are the passed ones.
        let mut uses = Values::new();
        self.f.for_each_use(value, |used| uses.push(used));
        for used in &mut uses {
            let ty = self.f.ty(*used);
            if ty.is_vector() && !self.f.op(*used).is_constant() && self.scheme.widths[*used].is_some() {
                let parts = self.passed(*used);
                *used = self.f.add(Op::Param, ty, &[], pos);
                self.define(*used, &parts);
            }
        }
        let mut uses = uses.into_iter();
        self.f.map_uses(value, |_, used| uses.next().unwrap_or(used));
        self.split(value);
        Ok(())
    }

    /// Leaves an intrinsic to lowering, with its vectors as they would be passed, and its masks as integers.
    fn instruction_intrinsic(&mut self, value: Value) {
        let as_bits = |ty: Type| (ty.is_vector() && ty.bits() == 1).then(|| Type::int(ty.lanes()));
        let mut args = Values::new();
        for arg in Values::from_slice(self.f.args(value)) {
            let vector = self.vector(arg);
            match as_bits(vector.ty) {
                Some(bits) => args.push(self.simd().bitcast(vector, bits).parts[0]),
                None if vector.ty.is_vector() => args.extend(self.simd().pass(vector)),
                None => args.push(arg),
            }
        }
        let (op, ty) = (self.f.op(value), self.f.ty(value));
        if let Some(bits) = as_bits(ty) {
            let bits = Vector::scalars(bits, smallvec![self.emit(op, bits, &args)]);
            let mask = self.simd().bitcast(bits, ty);
            return self.set(value, &mask);
        }
        let types: SmallVec<[Type; 2]> =
            self.layout(ty).iter().map(|part| part.ty).filter(|&ty| ty != Type::VOID).collect();
        let parts: Values = self.emit_many(op, &types, &args).collect();
        if ty != Type::VOID {
            self.define(value, &parts);
        }
    }

    fn compute(&mut self, value: Value) -> Result<()> {
        let Inst { op, ty, flags, pos, .. } = self.f[value];
        let (flags, lane) = (flags - Flags::DEAD, fixed_lane(self.f, value));
        if let (Op::InsertLane, Some(_)) = (op, lane) {
            self.insert_chain(value);
            return Ok(());
        }
        if self.cx.config.optimizes(Optimizations::VECTOR_IDIOMS)
            && let Some(result) = self.idiom(value)
        {
            self.set(value, &result);
            return Ok(());
        }
        let operands = Values::from_slice(self.f.args(value));
        let mut args: SmallVec<[Vector; 3]> = operands.iter().map(|&arg| self.vector(arg)).collect();
        let from_compare = matches!(self.f.op(operands[0]), Op::Icmp(_) | Op::Fcmp(_));
        let scalar = |value| Vector::scalars(ty, smallvec![value]);
        let mut simd = self.simd();
        let result = match op {
            // An atomic access moves the vector as one integer.
            Op::Load(access) | Op::Store(access)
                if access.ordering != Ordering::NotAtomic
                    && ty.total_bits().max(args[0].ty.total_bits()) > INTEGER_BITS =>
            {
                let message = format!("an atomic access to a vector of more than {INTEGER_BITS} bits is not supported");
                return Err(Fault::at(pos, message));
            }
            Op::Load(access) => simd.load(ty, operands[0], access),
            Op::Store(access) => {
                simd.store(args.remove(0), operands[1], access);
                return Ok(());
            }
            Op::AtomicRmw(..) | Op::CmpXchg(_) => {
                return Err(Fault::at(pos, "an atomic update of a vector is not supported"));
            }
            Op::Cast(CastOp::Bitcast) => simd.bitcast(args.remove(0), ty),
            Op::ExtractLane => scalar(match lane {
                Some(lane) => simd.extract(&args[0], lane),
                None => simd.extract_variable(args.remove(0), operands[1]),
            }),
            Op::InsertLane => simd.insert_variable(args.remove(0), operands[1], operands[2]),
            Op::Shuffle(mask) => {
                let indices = SmallVec::<[i32; 16]>::from_slice(&simd.e.f.masks[mask]);
                simd.rearrange(&args, &indices)
            }
            // Registers hold no poison, but where a mask stood for some, its lanes may hold any bits.
            Op::Freeze if args[0].is_mask() && !from_compare => simd.mask_of_low_bits(args.remove(0)),
            Op::Freeze if args[0].in_registers() => args.remove(0),
            Op::X86Intrinsic(intrinsic) => match simd.x86_intrinsic(intrinsic, ty, &args)? {
                Some(result) => result,
                None => return Ok(()),
            },
            Op::Intrinsic(Intrinsic::CttzElts) => scalar(simd.first_set_lane(args.remove(0), ty)),
            Op::Intrinsic(intrinsic) if intrinsic.has_effect() => return self.masked_access(value, args),
            Op::Intrinsic(intrinsic) if let Some(step) = lanewise::reduction_step(intrinsic) => {
                let vector = args.pop().expect("a reduction has an operand");
                scalar(simd.reduce(step, flags, args.pop().map(|start| start.parts[0]), vector))
            }
            _ if ty == Type::VOID => {
                let results = simd.e.f.results(value);
                let types: SmallVec<[Type; 2]> = results.clone().map(|result| simd.e.f.ty(result)).collect();
                let vectors = simd.scalarize(op, flags, &types, &args);
                results.zip(vectors).for_each(|(result, vector)| self.set(result, &vector));
                return Ok(());
            }
            _ => simd.lanewise(op, flags, ty, &args),
        };
        self.set(value, &result);
        Ok(())
    }

    fn insert_chain(&mut self, last: Value) {
        let mut scalars: SmallVec<[_; 16]> = smallvec![None; self.f.ty(last).lanes() as usize];
        let mut link = last;
        while link == last || self.scheme.overwritten[link] {
            let lane = fixed_lane(self.f, link).expect("each link has a fixed lane");
            let [earlier, scalar] = self.f.operands(link);
            scalars[lane as usize].get_or_insert(scalar);
            link = earlier;
        }
        let base = self.vector(link);
        let vector = self.simd().insert_all(base, &scalars);
        self.set(last, &vector);
    }

    /// A load is `[address, mask, lanes to keep]`, and a store `[lanes, address, mask]`.
    fn masked_access(&mut self, value: Value, mut args: SmallVec<[Vector; 3]>) -> Result<()> {
        let Inst { op, ty, pos, .. } = self.f[value];
        let is_packed = matches!(op, Op::Intrinsic(Intrinsic::ExpandLoad | Intrinsic::CompressStore));
        let (loads, mut simd) = (ty != Type::VOID, self.simd());
        let data = args.remove(if loads { 2 } else { 0 });
        let (mask, address) = (args.remove(1), args.remove(0));
        let places = match address.ty.is_vector() {
            true => Places::Each(address),
            false if data.ty.bits().is_multiple_of(8) && is_packed => {
                simd.packed_places(data.ty, address.parts[0], &mask)
            }
            false if data.ty.bits().is_multiple_of(8) => Places::From(address.parts[0]),
            false => return Err(Fault::at(pos, "a masked load or store needs lanes of whole bytes")),
        };
        let moved = if let Places::From(first) = places { simd.move_masked(first, &mask, &data, loads) } else { None };
        if loads {
            let loaded = moved.unwrap_or_else(|| simd.load_masked(ty, &places, &mask));
            let result = simd.lanewise(Op::Select, Flags::empty(), ty, &[mask, loaded, data]);
            self.set(value, &result);
        } else if moved.is_none() {
            simd.store_masked(&data, &places, &mask);
        }
        Ok(())
    }
}
