//! Matches the constraints of inline assembly with its arguments and results.

use super::constraints::{AsmConstraint, Constraints, X87};
use super::plan::Planner;
use crate::ir::{Access, Kind, Result, Type, Value};
use crate::x86::RegSet;

/// The general registers that a statement can count on, beside the frame pointer and a base for addresses.
const SPARE_REGISTERS: usize = 5;

/// Too large for any register, if it is neither a scalar nor a vector.
pub fn bit_size(ty: Type) -> u32 {
    if matches!(ty.kind(), Kind::Aggregate | Kind::Marker | Kind::Void) { u32::MAX } else { ty.total_bits() }
}

/// An operand as it is written, together with any input that is tied to it.
pub struct Written {
    pub constraint: AsmConstraint,
    pub ty: Type,
    pub input: Option<Value>,
    /// Where an indirect one lies.
    pub pointer: Option<Value>,
}

impl Written {
    fn new(constraint: &AsmConstraint, (arg, ty): (Option<Value>, Type)) -> Self {
        let (pointer, input) = if constraint.is_indirect { (arg, None) } else { (None, arg) };
        Self { constraint: constraint.clone(), ty, input, pointer }
    }

    /// Whether it may be in general registers, in an XMM register, and on the x87 stack.
    pub fn fitting_registers(&self) -> [bool; 3] {
        let Self { ref constraint, ty, .. } = *self;
        [
            constraint.general != RegSet(0) && bit_size(ty) <= 64,
            constraint.xmm != RegSet(0) && (bit_size(ty) <= 128 || bit_size(ty) == 256) && ty != Type::F80,
            constraint.x87.is_some() && matches!(ty, Type::F32 | Type::F64 | Type::F80),
        ]
    }
}

/// What an alternative asks for. The lesser is the better.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// Operands that suit none of their places.
    misfits: usize,
    missing_registers: usize,
    /// One for each operand that is no constant, and one more if it moves between a register and memory.
    moves: usize,
}

impl Planner<'_, '_> {
    /// Gives each operand its argument or its part of the result, and all the same alternative.
    pub fn match_operands(&mut self, value: Value, constraints: &Constraints, types: &[Type]) -> Result<Vec<Written>> {
        let given = self.arguments_and_results(value, constraints, types)?;
        let written = |index| constraints.alternative(index).zip(&given).map(|(it, &given)| Written::new(it, given));
        let best = (0..constraints.alternative_count()).min_by_key(|&it| self.cost(written(it), constraints.clobbers));

        let mut operands: Vec<Written> = Vec::new();
        for mut operand in written(best.unwrap_or(0)) {
            let Written { ty, pointer, .. } = operand;
            if pointer.is_some_and(|pointer| self.e.f.ty(pointer) != Type::PTR) {
                return Err(self.fault("the argument for an indirect constraint must be a pointer"));
            }
            if let Some(output) = operand.constraint.tied_to {
                if pointer.is_some() && bit_size(ty) > 512 {
                    return Err(self.fault("an operand is too large for a register"));
                }
                let tied = operand.input.take().or_else(|| pointer.map(|it| self.e.load(ty, it, 0, Access::UNALIGNED)));
                if std::mem::replace(&mut operands[output].input, tied).is_some() {
                    return Err(self.fault("two inputs are tied to the same output"));
                }
            }
            operands.push(operand);
        }
        Ok(operands)
    }

    /// For each operand, its argument unless it is a result, and its type.
    fn arguments_and_results(
        &self,
        value: Value,
        constraints: &Constraints,
        types: &[Type],
    ) -> Result<Vec<(Option<Value>, Type)>> {
        let is_result = |constraint: &AsmConstraint| constraint.is_output && !constraint.is_indirect;
        let result_count = constraints.alternative(0).filter(|constraint| is_result(constraint)).count();
        let (ty, args) = (self.e.f.ty(value), self.e.f.args(value));
        let members = (0..=result_count as u64).map_while(|index| self.cx.module.types.member(ty, index));
        let results: Vec<_> = match ty.kind() {
            Kind::Void => Vec::new(),
            Kind::Aggregate if result_count != 1 => members.map(|(ty, _)| ty).collect(),
            _ => vec![ty],
        };
        if results.len() != result_count || args.len() + result_count != constraints.operands.len() {
            return Err(self.fault("the constraints do not match this call's arguments and results"));
        }
        let mut results = results.into_iter().map(|ty| (None, ty));
        let mut args = args.iter().zip(types).map(|(&arg, &ty)| (Some(arg), ty));
        let next = |constraint| if is_result(constraint) { results.next() } else { args.next() };
        Ok(constraints.alternative(0).filter_map(next).collect())
    }

    fn cost(&self, operands: impl Iterator<Item = Written>, clobbers: RegSet) -> Cost {
        let (mut cost, mut registers) = (Cost::default(), clobbers.minus(RegSet::XMM).len());
        for operand in operands {
            let Written { ref constraint, input, pointer, ty } = operand;
            if input.is_some_and(|input| self.constant(constraint, input).is_some()) {
                continue;
            }
            let [general, xmm, x87] = operand.fitting_registers();
            let in_register = general
                || xmm
                || x87
                || operand.bank().is_some()
                || constraint.flag.is_some()
                || constraint.tied_to.is_some();
            let stays = if pointer.is_some() { constraint.memory } else { in_register };
            cost.misfits += usize::from(!in_register && !constraint.memory);
            cost.moves += 1 + usize::from(!stays);
            registers += if general && !xmm && !constraint.memory { bit_size(ty).div_ceil(32) as usize } else { 0 };
        }
        Cost { missing_registers: registers.saturating_sub(SPARE_REGISTERS), ..cost }
    }
}

/// Gives each x87 operand its depth, and counts the inputs that the statement leaves on the stack. It pops
/// an input that names its entry, if an output or a clobber names the same. The error is a complaint.
pub fn stack_x87_operands(operands: &mut [Written], clobbers: u8) -> std::result::Result<u8, &'static str> {
    let (mut inputs, mut outputs, mut popped) = (0u8, 0u8, 0u8);
    for named in [true, false] {
        for operand in &mut *operands {
            let [_, _, fits_x87] = operand.fitting_registers();
            let Written { constraint, ty, input, .. } = operand;
            let Some(x87) = constraint.x87.filter(|&x87| matches!(x87, X87::At(_)) == named) else { continue };
            // An operand that goes elsewhere takes no entry.
            if !fits_x87 || constraint.tied_to.is_some() || constraint.xmm != RegSet(0) && *ty != Type::F80 {
                constraint.x87 = None;
                continue;
            }
            let (is_read, is_written) = (input.is_some() || !constraint.is_output, constraint.is_output);
            let used = if is_read { inputs } else { 0 } | if is_written { outputs } else { 0 };
            let depth = if let X87::At(depth) = x87 { depth } else { used.trailing_ones() as u8 };
            if depth >= 8 || used >> depth & 1 != 0 {
                return Err("two operands need the same entry of the x87 stack");
            }
            (inputs, outputs) = (inputs | u8::from(is_read) << depth, outputs | u8::from(is_written) << depth);
            popped |= u8::from(is_read && is_written) << depth;
            constraint.x87 = Some(X87::At(depth));
        }
        popped |= if named { inputs & (outputs | clobbers) } else { 0 };
    }
    if [inputs, outputs].iter().any(|entries| entries.trailing_ones() != entries.count_ones()) {
        return Err("x87 operands must fill the stack from its top, with no gap");
    }
    Ok((inputs & !popped).count_ones() as u8)
}
