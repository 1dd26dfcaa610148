//! Operations that treat each lane alike, and reductions.

use smallvec::{SmallVec, smallvec};

use super::simd::Simd;
use super::vector::{SCALARS, Vector, lane_count};
use crate::ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Op, Sse, Type, Value, limits};
use crate::legalize::split::Values;

/// What a reduction does with two lanes.
pub fn reduction_step(intrinsic: Intrinsic) -> Option<Op> {
    use {BinaryOp::*, Intrinsic::*};
    Some(match intrinsic {
        ReduceAdd => Op::Binary(Add),
        ReduceMul => Op::Binary(Mul),
        ReduceAnd => Op::Binary(And),
        ReduceOr => Op::Binary(Or),
        ReduceXor => Op::Binary(Xor),
        ReduceFAdd => Op::Binary(FAdd),
        ReduceFMul => Op::Binary(FMul),
        ReduceSMin => Op::Intrinsic(SMin),
        ReduceSMax => Op::Intrinsic(SMax),
        ReduceUMin => Op::Intrinsic(UMin),
        ReduceUMax => Op::Intrinsic(UMax),
        ReduceFMin => Op::Intrinsic(MinNum),
        ReduceFMax => Op::Intrinsic(MaxNum),
        ReduceFMinimum => Op::Intrinsic(Minimum),
        ReduceFMaximum => Op::Intrinsic(Maximum),
        _ => return None,
    })
}

/// Whether an operation on i1 gives a mask when it is done on the wider lanes of masks.
fn keeps_masks(op: Op) -> bool {
    use {BinaryOp::*, Intrinsic::*};
    matches!(op, Op::Binary(And | Or | Xor) | Op::Icmp(_) | Op::Intrinsic(SMin | SMax | UMin | UMax))
}

impl Simd<'_, '_> {
    /// Operands that are not vectors are the same for each lane.
    pub fn lanewise(&mut self, op: Op, flags: Flags, ty: Type, args: &[Vector]) -> Vector {
        let at_once = match op {
            Op::Cast(cast) => self.convert(cast, flags, &args[0], ty),
            Op::Select => self.select_lanes(args),
            _ => self.on_registers(op, ty, args),
        };
        at_once.unwrap_or_else(|| self.scalarize(op, flags, &[ty], args).remove(0))
    }

    /// The fallback for every shape and operation.
    pub fn scalarize(&mut self, op: Op, flags: Flags, types: &[Type], args: &[Vector]) -> SmallVec<[Vector; 1]> {
        let lane_types: SmallVec<[Type; 2]> = types.iter().map(|ty| ty.lane()).collect();
        let mut results: SmallVec<[Values; 1]> = smallvec![Values::new(); types.len()];
        for index in 0..lane_count(types[0]) {
            let scalars: Values = args.iter().map(|arg| self.extract(arg, index % lane_count(arg.ty))).collect();
            for (lanes, lane) in results.iter_mut().zip(self.e.emit_many(op, &lane_types, &scalars)) {
                self.e.f[lane].flags = flags;
                lanes.push(lane);
            }
        }
        types.iter().zip(results).map(|(&ty, lanes)| self.pack(ty, lanes)).collect()
    }

    fn on_registers(&mut self, op: Op, ty: Type, args: &[Vector]) -> Option<Vector> {
        let (operand, width) = (args[0].ty, self.common_width(args));
        let args = args.iter().filter(|arg| arg.ty.is_vector());
        let compute = match operand.lane() {
            _ if width == SCALARS || args.clone().any(|arg| arg.ty != operand) => return None,
            Type::F32 | Type::F64 => Self::float_operation,
            Type::HALF | Type::BFLOAT => return None,
            Type::I1 if !keeps_masks(op) => return None,
            _ => Self::integer_operation,
        };
        let args: SmallVec<[Vector; 3]> = args.map(|arg| self.at_width(arg.clone(), width)).collect();
        let part = |index| compute(self, op, width, &args.iter().map(|arg| arg.parts[index]).collect::<Values>());
        Some(Vector { ty, width, parts: (0..args[0].parts.len()).map(part).collect::<Option<_>>()? })
    }

    fn select_lanes(&mut self, args: &[Vector]) -> Option<Vector> {
        let (ty, width) = (args[1].ty, self.common_width(&args[1..]));
        if width == SCALARS {
            return None;
        }
        let [yes, no] = [1, 2].map(|index| self.at_width(args[index].clone(), width).parts);
        let arms = yes.into_iter().zip(no);
        let parts = if args[0].ty.is_vector() {
            let masks = self.at_width(args[0].clone(), width).parts;
            let select = |(mask, (yes, no))| {
                self.float_extreme(mask, yes, no).unwrap_or_else(|| self.blend(width, mask, yes, no))
            };
            masks.into_iter().zip(arms).map(select).collect()
        } else {
            arms.map(|(yes, no)| self.e.select(args[0].parts[0], yes, no)).collect()
        };
        Some(Vector { ty, width, parts })
    }

    /// Combines all lanes with `step`; after `start`, and then in order unless the flags allow another.
    pub fn reduce(&mut self, step: Op, flags: Flags, start: Option<Value>, mut vector: Vector) -> Value {
        let lane = vector.ty.lane();
        if let (Op::Binary(op), true) = (step, vector.is_mask()) {
            return self.reduce_mask(op, vector);
        }
        let mut scalars: Values = start.into_iter().collect();
        let in_order = start.is_some() && !flags.contains(Flags::REASSOC);
        while !in_order && vector.is_dense() {
            if step == Op::Binary(BinaryOp::Add) && vector.ty == Type::I8.with_lanes(8) {
                let zero = self.zero();
                let sums = self.binary(Sse::Psadbw, vector.parts[0], zero);
                vector = Vector::scalars(lane, smallvec![self.lane(sums, lane, 0)]);
                break;
            }
            let half = vector.ty.lanes() as i32 / 2;
            if vector.ty.lanes() % 2 == 1 {
                scalars.push(self.extract(&vector, vector.ty.lanes() - 1));
            }
            // One lane alone would leave its register, so it keeps an undefined neighbour.
            let [low, high] = [0, half].map(|first| {
                let indices: SmallVec<[i32; 16]> = (first..first + half).chain((half == 1).then_some(-1)).collect();
                self.rearrange(std::slice::from_ref(&vector), &indices)
            });
            vector = self.lanewise(step, flags, low.ty, &[low, high]);
            if half == 1 {
                vector = Vector::scalars(lane, smallvec![self.extract(&vector, 0)]);
            }
        }
        scalars.extend(self.scalars(&vector));
        scalars.into_iter().reduce(|a, b| self.e.emit(step, lane, &[a, b])).expect("a vector has a lane")
    }

    fn reduce_mask(&mut self, op: BinaryOp, mask: Vector) -> Value {
        let ty = Type::int(mask.ty.lanes());
        let bits = self.bitcast(mask, ty).parts[0];
        match op {
            BinaryOp::Or => self.e.icmp_imm(IntPredicate::Ne, bits, 0),
            BinaryOp::And | BinaryOp::Mul => {
                let all = self.e.f.wide_constant(ty, &[u32::MAX; limits::VECTOR_LANES as usize / 32]);
                self.e.icmp(IntPredicate::Eq, bits, all)
            }
            _ => {
                let count = self.e.intrinsic(Intrinsic::Ctpop, &[bits]);
                self.e.cast(CastOp::Trunc, count, Type::I1)
            }
        }
    }

    /// `llvm.experimental.cttz.elts`: the index of the first lane that is not zero, or else how many there are.
    pub fn first_set_lane(&mut self, mut vector: Vector, ty: Type) -> Value {
        let lanes = vector.ty.lanes();
        if vector.ty.bits() > 1 {
            let zeros = Vector::splat(vector.ty, self.e.constant(vector.ty.lane(), 0));
            let mask = vector.ty.with_lane(Type::I1);
            vector = self.lanewise(Op::Icmp(IntPredicate::Ne), Flags::empty(), mask, &[vector, zeros]);
        }
        let bits = self.bitcast(vector, Type::int(lanes)).parts[0];
        let zero_is_poison = self.e.constant(Type::I1, 0);
        let count = self.e.intrinsic(Intrinsic::Cttz, &[bits, zero_is_poison]);
        self.e.resize(count, ty, false)
    }
}
