//! Debug information for a copy of a function: a compact one, or one that replaces a call.
//!
//! An inlined instruction gets a point of its own, with copies of the callee's variables.
//! Only what the copied instructions lead to is copied. A callee may have inlined far more than is left of it.

use rustc_hash::FxHashMap;

use super::expression::{code, plus};
use super::rewrite::final_value;
use crate::ir::debug::{
    COPIED_POS, DebugOperand, ExpressionOp, Formula, FormulaId, Fragment, FragmentId, NOWHERE, Point, SourceVariable,
    StateId, VariableId,
};
use crate::ir::metadata::llvm_op;
use crate::ir::{BinaryOp, CastOp, Function, Op, Pos, Slot, Table, Value};

/// How many dead instructions deep a value is restated in terms of a live one.
const SALVAGED: usize = 4;

/// What the values and slots of a function have become in its copy.
#[derive(Clone, Copy)]
pub struct Renumbering<'a> {
    pub from: &'a Function,
    pub values: &'a Table<'a, Value, Option<Value>>,
    pub slots: &'a Table<'a, Slot, Option<Slot>>,
}

impl Renumbering<'_> {
    /// For a copy that has the tables of its original.
    pub fn apply(self, to: &mut Function) {
        to.debug.parts = FxHashMap::default();
        to.debug.formulas.values_mut().for_each(|formula| self.formula(formula));
    }

    fn formula(self, formula: &mut Formula) {
        restate(self.from, formula, |value| self.values[value].is_some());
        formula.operands.iter_mut().for_each(|operand| *operand = self.operand(*operand));
    }

    fn operand(self, operand: DebugOperand) -> DebugOperand {
        let slot = |slot| self.slots[slot].map_or(DebugOperand::Unknown, DebugOperand::Slot);
        match operand {
            DebugOperand::Slot(own) => slot(own),
            DebugOperand::Value(value) => {
                let value = final_value(self.from, value);
                match (self.from.op(value), self.values[value]) {
                    (Op::Slot(own), _) => slot(own),
                    (_, Some(copy)) => DebugOperand::Value(copy),
                    (_, None) => DebugOperand::of_constant(self.from, value),
                }
            }
            other => other,
        }
    }
}

/// Takes the instructions that are not kept into the formula's own operations, as far as that is simple.
pub(super) fn restate(f: &Function, formula: &mut Formula, is_kept: impl Fn(Value) -> bool) {
    for _ in 0..SALVAGED {
        let [DebugOperand::Value(value)] = formula.operands[..] else { return };
        let value = final_value(f, value);
        let is_lost = !is_kept(value) && formula.ops.iter().all(|op| op.code != llvm_op::ARG);
        let Some((source, ops)) = is_lost.then(|| salvage(f, value)).flatten() else { return };
        formula.operands[0] = DebugOperand::Value(source);
        formula.ops = ops.into_iter().chain(formula.ops.iter().copied()).collect();
    }
}

/// A word as operations on one other word.
fn salvage(f: &Function, value: Value) -> Option<(Value, Vec<ExpressionOp>)> {
    let (ty, args) = (f.ty(value), f.args(value));
    let source = *args.first().filter(|&&source| ty.is_word() && f.ty(source).is_word())?;
    let added = match f.op(value) {
        Op::Gep { offset, .. } if args.len() == 1 => offset as u32,
        Op::Binary(BinaryOp::Add) => f.int_of(final_value(f, args[1]))? as u32,
        Op::Cast(CastOp::ZExt | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        _ => return None,
    };
    let mask = [(code::CONSTU, ty.mask()), (code::AND, 0)].map(|(code, first)| ExpressionOp { code, args: [first, 0] });
    Some((source, [plus(added)].into_iter().chain(mask.into_iter().filter(|_| ty.bits() < 32)).collect()))
}

/// Each table leads from the callee's numbers to the caller's.
pub struct InlinedCopy<'a> {
    callee: &'a Function,
    call_pos: Pos,
    /// `None` unless both the call and the callee have debug information.
    call: Option<Point>,
    points: FxHashMap<Point, Point>,
    states: FxHashMap<StateId, StateId>,
    variables: FxHashMap<VariableId, VariableId>,
    fragments: FxHashMap<FragmentId, FragmentId>,
    formulas: FxHashMap<FormulaId, FormulaId>,
}

impl<'a> InlinedCopy<'a> {
    pub fn new(caller: &Function, callee: &'a Function, call_pos: Pos) -> Self {
        Self {
            callee,
            call_pos,
            call: caller.point(call_pos).filter(|_| caller.subprogram.is_some() && callee.subprogram.is_some()),
            points: FxHashMap::default(),
            states: FxHashMap::default(),
            variables: FxHashMap::default(),
            fragments: FxHashMap::default(),
            formulas: FxHashMap::default(),
        }
    }

    /// The position for the copy of an instruction of the callee.
    #[inline]
    pub fn pos(&mut self, caller: &mut Function, pos: Pos) -> Pos {
        if self.call.is_none() && self.callee.subprogram.is_none() {
            // The code of a callee with no lines counts as the call's.
            return if caller.subprogram.is_some() { self.call_pos } else { pos };
        }
        match self.call.and(self.callee.point(pos)) {
            Some(point) => COPIED_POS | self.point(caller, point),
            None => self.callee.input_pos(pos),
        }
    }

    pub fn finish(mut self, caller: &mut Function, renumbering: Renumbering) {
        if self.points.is_empty() {
            return;
        }
        let callee = self.callee;
        for &(fragment, formula) in &callee.debug.declared {
            let inlined_by = callee.debug.variables[callee.debug.fragments[fragment].variable].caller;
            if inlined_by.is_none_or(|point| self.points.contains_key(&point)) {
                let copy = (self.fragment(caller, fragment), self.formula(caller, formula));
                caller.debug.declared.push(copy);
            }
        }
        for (&variable, &copy) in &self.variables {
            let source = callee.debug.variables[variable];
            let caller_point = self.call_for(source.caller).unwrap_or(NOWHERE);
            caller.debug.variables[copy] = SourceVariable { caller: Some(caller_point), ..source };
        }
        caller.debug.follows_values |= callee.debug.follows_values;
        self.formulas.values().for_each(|&copy| renumbering.formula(&mut caller.debug.formulas[copy]));
    }

    /// Copies a point, after the inlined calls that it is in.
    fn point(&mut self, caller: &mut Function, point: Point) -> Point {
        let outward = std::iter::successors(Some(point), |&point| self.callee.caller_of(point));
        let missing: Vec<_> = outward.take_while(|point| !self.points.contains_key(point)).collect();
        for &point in missing.iter().rev() {
            let (pos, location) = self.callee.locations[point as usize];
            self.points.insert(point, caller.locations.len() as Point);
            caller.add_point(location, self.callee.input_pos(pos), self.call_for(self.callee.caller_of(point)));
        }
        for &point in &missing {
            let state = self.state(caller, self.callee.debug.state(point));
            caller.debug.set_state(self.points[&point], state);
        }
        self.points[&point]
    }

    /// What stands in the caller for a call that the callee has inlined, or for none.
    fn call_for(&self, inner: Option<Point>) -> Option<Point> {
        inner.map_or(self.call, |inner| self.points.get(&inner).copied())
    }

    /// The callee's first state becomes that of the call.
    fn state(&mut self, caller: &mut Function, state: Option<StateId>) -> Option<StateId> {
        let tree = &self.callee.debug.transitions;
        let upward = std::iter::successors(state, |&state| tree[state].parent);
        let missing: Vec<_> = upward.take_while(|state| !self.states.contains_key(state)).collect();
        let known = missing.last().map_or(state, |&first| tree[first].parent);
        let mut copy = known.map_or(caller.debug.state(self.call?), |known| Some(self.states[&known]));
        for &state in missing.iter().rev() {
            let fragment = self.fragment(caller, tree[state].fragment);
            let formula = tree[state].formula.map(|formula| self.formula(caller, formula));
            self.states.insert(state, *copy.insert(caller.debug.assign(copy, fragment, formula)));
        }
        copy
    }

    fn fragment(&mut self, caller: &mut Function, fragment: FragmentId) -> FragmentId {
        let Fragment { variable, bits } = self.callee.debug.fragments[fragment];
        let variable = self.variable(caller, variable);
        *self.fragments.entry(fragment).or_insert_with(|| caller.debug.fragments.push(Fragment { variable, bits }))
    }

    fn variable(&mut self, caller: &mut Function, variable: VariableId) -> VariableId {
        *self
            .variables
            .entry(variable)
            .or_insert_with(|| caller.debug.variables.push(self.callee.debug.variables[variable]))
    }

    fn formula(&mut self, caller: &mut Function, formula: FormulaId) -> FormulaId {
        let copy = || caller.debug.formulas.push(self.callee.debug.formulas[formula].clone());
        *self.formulas.entry(formula).or_insert_with(copy)
    }
}
