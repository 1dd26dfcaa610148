//! Gives the instructions of an inlined call points of their own, with copies of the callee's variables.
//!
//! Only what the copied instructions lead to is copied. A callee may have inlined far more than is left of it.

use rustc_hash::FxHashMap;

use crate::ir::debug::{
    DebugOperand, FormulaId, Fragment, FragmentId, INLINED_POS, InlinedPoint, NOWHERE, Point, SourceVariable, StateId,
    VariableId,
};
use crate::ir::{Function, Pos, Value};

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
            Some(point) => INLINED_POS | self.point(caller, point),
            None => self.callee.input_pos(pos),
        }
    }

    /// `map` gives the caller's value for one of the callee's, if there is one.
    pub fn finish(mut self, caller: &mut Function, map: impl Fn(Value) -> Option<Value>) {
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
        for &copy in self.formulas.values() {
            for operand in &mut caller.debug.formulas[copy].operands {
                if let DebugOperand::Value(value) = *operand {
                    let value = super::rewrite::final_value(callee, value);
                    *operand = map(value).map_or_else(|| DebugOperand::of_constant(callee, value), DebugOperand::Value);
                }
            }
        }
    }

    /// Copies a point, after the inlined calls that it is in.
    fn point(&mut self, caller: &mut Function, point: Point) -> Point {
        let outward = std::iter::successors(Some(point), |&point| Some(self.callee.inlined_point(point)?.caller));
        let missing: Vec<_> = outward.take_while(|point| !self.points.contains_key(point)).collect();
        for &point in missing.iter().rev() {
            let (pos, location) = self.callee.locations[point as usize];
            let call = self.call_for(self.callee.inlined_point(point).map(|inlined| inlined.caller));
            let copy = caller.locations.len() as Point;
            caller.locations.push((INLINED_POS | copy, location));
            caller.debug.inlined.extend(call.map(|caller| InlinedPoint { caller, pos: self.callee.input_pos(pos) }));
            self.points.insert(point, copy);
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
