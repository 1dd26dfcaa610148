//! What each instruction asks of its operands.

use smallvec::SmallVec;

use super::{condition_type, intrinsic, member, same_type};
use crate::ir::{
    Access, CastOp, Edge, Fault, Function, Kind, Module, Op, Ordering, Pos, Result, RmwOp, Shape, Type, Types, Value,
};
use crate::print;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) f: &'a Function,
    /// Passes may mix `ptr` and `i32`, and take apart what an instruction takes and gives.
    pub(super) is_input: bool,
}

impl<'a> Rules<'a> {
    #[inline(always)]
    pub fn for_input(module: &'a Module<'a>, f: &'a Function) -> Self {
        Self { module, f, is_input: true }
    }

    pub fn after_passes(module: &'a Module<'a>, f: &'a Function) -> Self {
        Self { module, f, is_input: false }
    }

    /// Where the operation is known to the caller, inlining leaves only its own rule.
    #[inline(always)]
    pub fn check(self, op: Op, ty: Type, args: &[Value], pos: Pos) -> Result<()> {
        match (op, args) {
            (Op::Load(access), &[address]) => {
                self.has_type(address, Type::PTR, pos)?;
                self.access(access, ty, [Ordering::Release, Ordering::AcqRel], pos)
            }
            (Op::Store(access), &[value, address]) => {
                self.has_type(address, Type::PTR, pos)?;
                self.access(access, self.f.ty(value), [Ordering::Acquire, Ordering::AcqRel], pos)
            }
            (Op::Gep { .. }, &[base]) => self.has_type(base, Type::PTR, pos),
            (Op::Gep { .. }, &[base, index]) => {
                self.has_type(base, Type::PTR, pos)?;
                self.has_type(index, Type::I32, pos)
            }
            (Op::Binary(binary), &[a, b]) => {
                self.has_type(a, ty, pos)?;
                self.has_type(b, ty, pos)?;
                let fits = if binary.is_float() { is_float(ty) } else { self.is_int(ty) };
                self.applies(fits, op, ty, pos)
            }
            (Op::Icmp(_) | Op::Fcmp(_), &[a, b]) => {
                let compared = self.f.ty(a);
                self.has_type(b, compared, pos)?;
                let is_ordered = matches!(compared.kind(), Kind::Int | Kind::Ptr);
                self.applies(
                    if matches!(op, Op::Icmp(_)) { is_ordered } else { is_float(compared) },
                    op,
                    compared,
                    pos,
                )?;
                same_type(&self.module.types, ty, condition_type(compared), pos)
            }
            (Op::Cast(cast), &[from]) => self.cast(cast, self.f.ty(from), ty, pos),
            (Op::Jump(_), []) => Ok(()),
            (Op::Branch(_), &[condition]) => self.has_type(condition, Type::I1, pos),
            (Op::Call(call), &[callee, ..]) => {
                let has_attributes = self.f.calls[call].params.len() + 1 == args.len();
                require(has_attributes, pos, "a call needs attributes for each argument")?;
                self.has_type(callee, Type::PTR, pos)
            }
            _ => self.check_rare(op, ty, args, pos),
        }
    }

    fn check_rare(self, op: Op, ty: Type, args: &[Value], pos: Pos) -> Result<()> {
        match (op, args) {
            (Op::FNeg, &[a]) => self.has_type(a, ty, pos).and_then(|()| self.applies(is_float(ty), op, ty, pos)),
            (Op::Freeze | Op::Alias, &[a]) => self.has_type(a, ty, pos),
            (Op::Select, &[condition, yes, no]) => {
                let by_lane = self.f.ty(condition).is_vector();
                self.has_type(condition, if by_lane { condition_type(ty) } else { Type::I1 }, pos)?;
                self.has_type(yes, ty, pos)?;
                self.has_type(no, ty, pos)
            }
            (Op::Alloca(_), &[bytes]) => self.has_type(bytes, Type::I32, pos),
            (Op::VaArg | Op::IndirectBranch(_), &[address]) => self.has_type(address, Type::PTR, pos),
            (Op::AtomicRmw(rmw, access), &[address, value]) => {
                self.has_type(address, Type::PTR, pos)?;
                self.has_type(value, ty, pos)?;
                use RmwOp::*;
                let fits = match rmw {
                    Xchg => true,
                    FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum => is_float(ty),
                    _ => self.is_int(ty) && !ty.is_vector(),
                };
                self.applies(fits, op, ty, pos)?;
                self.access(access, ty, [Ordering::Unordered; 2], pos)
            }
            (Op::CmpXchg(access), &[address, expected, new]) => {
                let compared = self.f.ty(expected);
                self.has_type(address, Type::PTR, pos)?;
                self.has_type(new, compared, pos)?;
                self.applies(compared.is_int() || compared == Type::PTR, op, compared, pos)?;
                self.access(access, compared, [Ordering::Unordered; 2], pos)
            }
            (Op::ExtractValue(index), &[whole]) => same_type(
                &self.module.types,
                ty,
                member(&self.module.types, self.f.ty(whole), index.into(), pos)?.0,
                pos,
            ),
            (Op::InsertValue(index), &[whole, part]) => {
                self.has_type(whole, ty, pos)?;
                self.has_type(part, member(&self.module.types, ty, index.into(), pos)?.0, pos)
            }
            (Op::ExtractLane, &[vector, index]) => self.lane(op, vector, ty, index, pos),
            (Op::InsertLane, &[vector, lane, index]) => {
                self.has_type(vector, ty, pos)?;
                self.lane(op, vector, self.f.ty(lane), index, pos)
            }
            (Op::Shuffle(mask), &[a, b]) => {
                let (source, mask) = (self.f.ty(a), &self.f.masks[mask]);
                self.applies(source.is_vector(), op, source, pos)?;
                self.has_type(b, source, pos)?;
                self.agree(ty, source.with_lanes(mask.len() as u32), pos)?;
                let in_range = mask.iter().all(|lane| (-1..2 * source.lanes() as i32).contains(lane));
                require(in_range, pos, "invalid index: the mask of this shuffle names a lane that is not there")
            }
            (Op::Intrinsic(which), _) => intrinsic::call(self, which, ty, args, pos),
            // Its signature was checked when it was made, and legalisation changes the types.
            (Op::X86Intrinsic(_), _) => Ok(()),
            (Op::Switch(edges), &[key, ref cases @ ..]) if edges.len() == args.len() => {
                self.switch(op, key, cases, pos)
            }
            (Op::JumpTable(_), &[index]) => self.has_type(index, Type::I32, pos),
            (Op::LandingPad(_) | Op::Unwind(_), [_, ..]) => self.has_personality(pos),
            (Op::Funclet(_), _) => Ok(()),
            (Op::LandingPad(pad), []) if self.is_input => {
                let pad = &self.f.pads[pad];
                require(pad.cleanup || !pad.clauses.is_empty(), pos, "a landingpad needs a clause or 'cleanup'")?;
                self.exception(ty, pos)
            }
            (Op::Resume, &[exception]) if self.is_input => self.exception(self.f.ty(exception), pos),
            (Op::Return, _) if self.is_input => same_type(
                &self.module.types,
                args.first().map_or(Type::VOID, |&value| self.f.ty(value)),
                self.f.return_type,
                pos,
            ),
            (Op::Invoked(_), []) => self.has_personality(pos),
            (Op::Fence(_) | Op::Lifetime(_) | Op::AsmJumped(_) | Op::Unreachable, []) | (Op::Asm(_), _) => Ok(()),
            _ if !self.is_input && !has_fixed_operands(op) => Ok(()),
            _ => Err(Fault::at(pos, format!("'{}' cannot have {} operands", print::mnemonic(op), args.len()))),
        }
    }

    pub fn check_edge(self, edge: &Edge, pos: Pos) -> Result<()> {
        let (args, params) = (&self.f.lists[edge.args], self.f.params(edge.target));
        require(edge.target != Function::ENTRY, pos, "the entry block cannot be branched to")?;
        require(args.len() == params.len(), pos, "an edge needs an argument for each parameter of its target")?;
        args.iter().zip(params).try_for_each(|(&arg, &param)| self.has_type(arg, self.f.ty(param), pos))
    }

    #[inline(always)]
    fn has_type(self, value: Value, expected: Type, pos: Pos) -> Result<()> {
        self.agree(self.f.ty(value), expected, pos)
    }

    #[inline(always)]
    fn agree(self, found: Type, expected: Type, pos: Pos) -> Result<()> {
        if !self.is_input && as_int(found) == as_int(expected) {
            return Ok(());
        }
        same_type(&self.module.types, found, expected, pos)
    }

    /// An integer, or a vector of them.
    #[inline(always)]
    fn is_int(self, ty: Type) -> bool {
        ty.kind() == Kind::Int || !self.is_input && ty.kind() == Kind::Ptr
    }

    fn is_pointer(self, ty: Type) -> bool {
        ty.kind() == Kind::Ptr || !self.is_input && ty.kind() == Kind::Int && ty.bits() == 32
    }

    #[inline(always)]
    fn applies(self, fits: bool, op: Op, ty: Type, pos: Pos) -> Result<()> {
        if fits { Ok(()) } else { Err(does_not_apply(&self.module.types, op, ty, pos)) }
    }

    #[inline(always)]
    fn access(self, access: Access, ty: Type, forbidden: [Ordering; 2], pos: Pos) -> Result<()> {
        if access.ordering == Ordering::NotAtomic {
            return Ok(());
        }
        require(!forbidden.contains(&access.ordering), pos, "this kind of access cannot have that ordering")?;
        let fits = !ty.is_aggregate() && ty.total_bits() >= 8 && ty.total_bits().is_power_of_two();
        require(fits, pos, "an atomic access takes a scalar whose size is a power of two, and a byte or more")
    }

    fn cast(self, op: CastOp, from: Type, to: Type, pos: Pos) -> Result<()> {
        let (ints, floats) = (self.is_int(from) && self.is_int(to), is_float(from) && is_float(to));
        let fits = match op {
            CastOp::Trunc => ints && from.bits() > to.bits(),
            CastOp::ZExt | CastOp::SExt => ints && from.bits() < to.bits(),
            CastOp::FpTrunc => floats && from.bits() > to.bits(),
            CastOp::FpExt => floats && from.bits() < to.bits(),
            CastOp::FpToUi | CastOp::FpToSi => is_float(from) && self.is_int(to),
            CastOp::UiToFp | CastOp::SiToFp => self.is_int(from) && is_float(to),
            CastOp::PtrToInt => self.is_pointer(from) && self.is_int(to),
            CastOp::IntToPtr => self.is_int(from) && self.is_pointer(to),
            CastOp::Bitcast => {
                let same_class = !self.is_input || self.is_pointer(from) == self.is_pointer(to);
                !from.is_aggregate() && !to.is_aggregate() && from.total_bits() == to.total_bits() && same_class
            }
        };
        if fits && (op == CastOp::Bitcast || from.lanes() == to.lanes()) {
            return Ok(());
        }
        let [from, to] = [from, to].map(|ty| print::type_name(&self.module.types, ty));
        Err(Fault::at(pos, format!("invalid cast: {} cannot turn {from} into {to}", print::mnemonic(Op::Cast(op)))))
    }

    fn lane(self, op: Op, vector: Value, lane: Type, index: Value, pos: Pos) -> Result<()> {
        let vector = self.f.ty(vector);
        self.applies(vector.is_vector(), op, vector, pos)?;
        require(self.f.ty(index).is_int(), pos, "the index of a lane must be an integer")?;
        self.agree(lane, vector.lane(), pos)
    }

    fn switch(self, op: Op, key: Value, cases: &[Value], pos: Pos) -> Result<()> {
        let (f, ty) = (self.f, self.f.ty(key));
        self.applies(self.is_int(ty) && !ty.is_vector(), op, ty, pos)?;
        let place = |case: Value| f[case].pos.max(pos);
        let mut sorted = SmallVec::<[_; 8]>::new();
        for &case in cases {
            self.has_type(case, ty, place(case))?;
            require(matches!(f.op(case), Op::Const(_) | Op::WideConst), place(case), "a case must be a number")?;
            sorted.push((f.bits_of(case), case));
        }
        let words = |case| f.args(case).iter().map(|&word| f.bits_of(word));
        let compare =
            |a: &(Option<u64>, Value), b: &(Option<u64>, Value)| a.0.cmp(&b.0).then_with(|| words(a.1).cmp(words(b.1)));
        sorted.sort_by(compare);
        let repeats = sorted.windows(2).filter(|pair| compare(&pair[0], &pair[1]).is_eq());
        let first_repeat = repeats.map(|pair| place(pair[1].1)).min();
        first_repeat.map_or(Ok(()), |pos| Err(Fault::at(pos, "duplicate case: this switch has that value already")))
    }

    fn has_personality(self, pos: Pos) -> Result<()> {
        require(self.f.personality.is_some(), pos, "a function that handles exceptions needs a personality")
    }

    fn exception(self, ty: Type, pos: Pos) -> Result<()> {
        self.has_personality(pos)?;
        let shape = self.module.types.aggregate(ty).map(|aggregate| &aggregate.shape);
        let is_pair = matches!(shape, Some(Shape::Struct { fields, .. }) if **fields == [Type::PTR, Type::I32]);
        require(is_pair, pos, "an exception of any type but { ptr, i32 } is not supported")
    }
}

/// Whether passes keep to the operands that the input has.
fn has_fixed_operands(op: Op) -> bool {
    use Op::*;
    matches!(op, Load(_) | Store(_) | Gep { .. } | Binary(_) | Icmp(_) | Fcmp(_) | Cast(_) | Select | Call(_))
        || matches!(op, Jump(_) | Branch(_) | Switch(_) | JumpTable(_) | ExtractLane | InsertLane | Shuffle(_))
}

#[inline(always)]
fn is_float(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Float | Kind::BFloat)
}

fn as_int(ty: Type) -> Type {
    if ty.kind() == Kind::Ptr { ty.with_lane(Type::I32) } else { ty }
}

#[inline(always)]
pub(super) fn require(holds: bool, pos: Pos, message: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Fault::at(pos, message)) }
}

#[cold]
fn does_not_apply(types: &Types, op: Op, ty: Type, pos: Pos) -> Fault {
    Fault::at(pos, format!("'{}' does not apply to the type {}", print::mnemonic(op), print::type_name(types, ty)))
}
