//! Follows variables through a pass that copies blocks within a function, such as loop rotation.
//!
//! A value of a copied block has several definitions afterwards. Each state must name the one that reaches it.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::restate;
use super::history::{STEPS, StateCursor};
use super::rewrite::final_value;
use crate::analysis::{Dominators, cfg};
use crate::ir::debug::{DebugOperand, FormulaId, FragmentId};
use crate::ir::{Block, Function, Slot, Table, Value};

#[derive(Default)]
pub struct Duplicates {
    /// What stands for an original value from the top of a block on.
    definitions: FxHashMap<(Value, Block), Value>,
    /// The first block of the region, or of the copy of one, that holds each block.
    regions: FxHashMap<Block, Block>,
    originals: FxHashSet<Value>,
    /// The originals whose definitions are merged by block parameters. Others are known only in their regions.
    merged: FxHashSet<Value>,
}

impl Duplicates {
    /// Notes that `copy` stands for `original`. Each comes with its block, and the first block of its region.
    pub fn add(&mut self, f: &mut Function, original: (Value, Block, Block), copy: (Value, Block, Block)) {
        if let Some(point) = f.point(f[original.0].pos).filter(|_| !f.debug.transitions.is_empty()) {
            let caller = f.caller_of(point);
            f[copy.0].pos = f.add_point(f.locations[point as usize].1, f.input_pos(f[original.0].pos), caller);
            f.debug.set_state(f.locations.len() as u32 - 1, f.debug.state(point));
        }
        if f.debug.follows_values {
            self.originals.insert(original.0);
            for (value, block, region) in [original, copy] {
                self.definitions.insert((original.0, block), value);
                self.regions.insert(block, region);
            }
        }
    }

    /// Comes once SSA form is restored. `promoted` has each original that went through a slot for that.
    pub fn finish(mut self, f: &mut Function, promoted: impl Iterator<Item = (Slot, Value)>, arena: &Bump) {
        if self.originals.is_empty() {
            return;
        }
        let promoted: FxHashMap<Slot, Value> = promoted.collect();
        for (block, slot, param) in std::mem::take(&mut f.debug.promoted_params) {
            if let Some(&original) = promoted.get(&slot) {
                self.definitions.entry((original, block)).or_insert(param);
            }
        }
        self.merged.extend(promoted.values());
        let mut declared = std::mem::take(&mut f.debug.declared);
        declared.retain(|&(_, formula)| !self.affects(f, formula));
        f.debug.declared = declared;
        if self.rebuild(f, arena).is_none() {
            f.debug.forget_states();
        }
    }

    fn affects(&self, f: &Function, formula: FormulaId) -> bool {
        let is_copied =
            |operand: &DebugOperand| matches!(*operand, DebugOperand::Value(value) if self.originals.contains(&value));
        f.debug.formulas[formula].operands.iter().any(is_copied)
    }

    fn rebuild(&self, f: &mut Function, arena: &Bump) -> Option<()> {
        let affected =
            f.debug.transitions.values().filter(|it| it.formula.is_some_and(|formula| self.affects(f, formula)));
        let mut affected: Vec<FragmentId> = affected.map(|transition| transition.fragment).collect();
        if affected.is_empty() {
            return Some(());
        }
        affected.sort_unstable();
        affected.dedup();
        let dominators = Dominators::new(f, &cfg::predecessors(f, arena), arena);
        let mut defines = Table::new(arena, f.blocks.len(), false);
        self.definitions.keys().for_each(|&(_, block)| defines[block] = true);
        let mut budget = STEPS * (f.insts.len() + f.debug.fragments.len());
        let (old_tree, old_states) = (std::mem::take(&mut f.debug.transitions), std::mem::take(&mut f.debug.states));
        let mut exits = Table::new(arena, f.blocks.len(), (None, None));
        let mut homes = vec![None; f.locations.len()];
        let (mut old, mut new, mut changed) = (StateCursor::default(), StateCursor::default(), Vec::new());
        for position in 0..f.order.len() {
            let block = f.order[position];
            let parent = dominators.parent(block);
            let (mut state, mut old_state) = exits[parent];
            old.move_to(&old_tree, old_state, drop);
            if defines[block] || self.regions.get(&block) != self.regions.get(&parent) {
                changed.extend_from_slice(&affected);
            }
            for at in f.blocks[block].insts.indices() {
                let point = f.point(f[f.lists[at]].pos);
                old_state = point.map_or(old_state, |point| old_states.get(point as usize).copied().flatten());
                old.move_to(&old_tree, old_state, |fragment| changed.push(fragment));
                budget = budget
                    .checked_sub(changed.len() + std::mem::take(&mut old.steps) + std::mem::take(&mut new.steps))?;
                for fragment in changed.drain(..) {
                    let formula = old
                        .formula(&old_tree, fragment)
                        .and_then(|it| self.renamed(f, it, block, &dominators, &mut budget));
                    state = new.assign(&mut f.debug, state, fragment, formula);
                }
                if let Some(point) = point {
                    f.debug.set_state(point, state.filter(|_| *homes[point as usize].get_or_insert(block) == block));
                }
            }
            exits[block] = (state, old_state);
        }
        Some(())
    }

    /// A formula in terms of the definitions that reach a block.
    fn renamed(
        &self,
        f: &mut Function,
        formula: FormulaId,
        block: Block,
        dominators: &Dominators,
        budget: &mut usize,
    ) -> Option<FormulaId> {
        if !self.affects(f, formula) {
            return Some(formula);
        }
        let mut renamed = f.debug.formulas[formula].clone();
        for operand in &mut renamed.operands {
            let DebugOperand::Value(value) = operand else { continue };
            let mut above = block;
            while self.originals.contains(value) {
                if !self.merged.contains(value) && self.regions.get(&above) != Some(self.regions.get(&block)?) {
                    return None;
                } else if let Some(&definition) = self.definitions.get(&(*value, above)) {
                    *value = definition;
                    break;
                }
                *budget = budget.checked_sub(1)?;
                above = Some(dominators.parent(above)).filter(|&parent| parent != above)?;
            }
        }
        Some(if renamed == f.debug.formulas[formula] { formula } else { f.debug.formulas.push(renamed) })
    }
}

/// Has formulas name values that are in blocks, so that a copy of such a value concerns them.
pub fn resolve_formulas(f: &mut Function) {
    let mut formulas = std::mem::take(&mut f.debug.formulas);
    let mut is_placed = vec![false; if formulas.is_empty() { 0 } else { f.insts.len() }];
    for &block in f.order.iter().filter(|_| !formulas.is_empty()) {
        f.params(block).iter().chain(f.body(block)).for_each(|value| is_placed[value.as_u32() as usize] = true);
    }
    for formula in formulas.values_mut() {
        restate(f, formula, |value| is_placed[value.as_u32() as usize]);
        for operand in &mut formula.operands {
            // A dead instruction would later be computed from whichever of its operands' copies it names.
            if let DebugOperand::Value(value) = *operand {
                let value = final_value(f, value);
                let is_kept = f.args(value).is_empty() || is_placed[value.as_u32() as usize];
                *operand = if is_kept { DebugOperand::Value(value) } else { DebugOperand::Unknown };
            }
        }
    }
    f.debug.formulas = formulas;
}
