//! Turns a function's debug records into variables, and the state at each point. It runs before any pass.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::expression::{self, SourceExpression, code};
use super::history::{self, Assignment};
use crate::ir::debug::{
    BitRange, DebugOperand, DebugRecord, Formula, FormulaId, Fragment, FragmentId, Point, RecordKind, SourceVariable,
    VariableId,
};
use crate::ir::metadata::{Metadata, NodeId};
use crate::ir::{Block, Function, Op, Pos, Result};

/// An assignment costs a step for each fragment that it overlaps, so a variable with more is not followed.
const MOST_FRAGMENTS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The variable has an SSA value, or an unknown one.
    Value,
    /// A store has put it in its stack slot.
    Store,
    /// That slot is made.
    Alloca,
}

#[derive(Clone, Copy)]
struct Event {
    variable: VariableId,
    bits: Option<BitRange>,
    formula: Option<FormulaId>,
    cause: Cause,
    block: Block,
    pos: Pos,
}

struct RecordReader<'a> {
    f: &'a mut Function,
    metadata: &'a dyn Metadata,
    variables: FxHashMap<SourceVariable, VariableId>,
    events: Vec<Event>,
    /// The instructions with each `!DIAssignID`.
    tagged: FxHashMap<NodeId, SmallVec<[(Pos, Block); 1]>>,
}

pub fn apply_records(f: &mut Function, metadata: &dyn Metadata, arena: &Bump) -> Result<()> {
    if f.debug.records.is_empty() {
        return Ok(());
    }
    let mut records = std::mem::take(&mut f.debug.records);
    let variables = FxHashMap::with_capacity_and_hasher(records.len(), Default::default());
    let mut reader = RecordReader { f, metadata, variables, events: Vec::new(), tagged: FxHashMap::default() };
    for (pos, block, id) in reader.f.debug.tagged.drain(..) {
        reader.tagged.entry(id).or_default().push((pos, block));
    }
    records.drain(..).try_for_each(|record| reader.read(record))?;
    let mut events = reader.events;
    f.debug.records = records;

    events.sort_by_key(|event| event.variable);
    let mut assignments = Vec::new();
    for events in events.chunk_by(|a, b| a.variable == b.variable) {
        follow_variable(f, events, &mut assignments);
    }
    history::record(f, &place(f, assignments), arena);
    Ok(())
}

impl RecordReader<'_> {
    fn read(&mut self, record: DebugRecord) -> Result<()> {
        let DebugRecord { pos, block, kind, operands, .. } = record;
        let inlined_at = self.metadata.location(record.location)?.inlined_at;
        let source = SourceVariable { node: record.variable, inlined_at, caller: None };
        let variable = *self.variables.entry(source).or_insert_with(|| self.f.debug.variables.push(source));
        let expression = SourceExpression::read(self.metadata, record.expression)?;
        let event = Event { variable, bits: expression.bits, formula: None, cause: Cause::Value, block, pos };
        match kind {
            RecordKind::Label => {
                let point = |pos| self.f.locations.partition_point(|&(own, _)| own < pos) as Point;
                let points = point(pos)..point(self.f[self.f.terminator(block)].pos + 1);
                self.f.debug.labels.push((variable, points));
            }
            RecordKind::Declare => {
                let formula = self.formula(!expression.is_stack_value, operands, expression);
                declare(self.f, Event { formula, ..event });
            }
            RecordKind::Value | RecordKind::Assign { address: DebugOperand::Unknown, .. } => {
                let formula = self.value(operands, expression);
                self.events.push(Event { formula, ..event });
            }
            RecordKind::Assign { id, address, address_expression } => {
                let offset = SourceExpression::read(self.metadata, address_expression)?;
                let formula = self.formula(true, smallvec![address], offset);
                self.assignment(id, address, Event { formula, cause: Cause::Store, ..event });
            }
        }
        Ok(())
    }

    /// As in LLVM, an expression that computes something and is no stack value gives an address.
    fn value(&mut self, operands: SmallVec<[DebugOperand; 1]>, mut expression: SourceExpression) -> Option<FormulaId> {
        let is_address = !expression.is_stack_value && !expression.ops.is_empty();
        expression.ops.pop_if(|last| is_address && last.code == code::DEREF);
        self.formula(is_address, operands, expression)
    }

    fn formula(
        &mut self,
        is_address: bool,
        operands: SmallVec<[DebugOperand; 1]>,
        expression: SourceExpression,
    ) -> Option<FormulaId> {
        let is_known = !operands.contains(&DebugOperand::Unknown);
        is_known.then(|| self.f.debug.formulas.push(Formula { is_address, operands, ops: expression.ops.into() }))
    }

    /// Memory is right once the store has run. If LLVM moved or deleted that, the variable is unknown meanwhile:
    /// the record's value would go stale as soon as a callee wrote to the slot.
    fn assignment(&mut self, id: NodeId, address: DebugOperand, stored: Event) {
        let stores = self.tagged.get(&id).map_or(&[][..], |stores| &stores[..stores.len().min(MOST_FRAGMENTS)]);
        match stores.iter().find(|&&(pos, block)| block == stored.block && pos < stored.pos) {
            Some(&(pos, _)) if matches!(address, DebugOperand::Value(slot) if self.f[slot].pos == pos) => {
                self.events.push(Event { cause: Cause::Alloca, ..stored });
            }
            Some(_) => self.events.push(stored),
            None => {
                self.events.push(Event { formula: None, cause: Cause::Value, ..stored });
                let sunk = stores.iter().filter(|&&(pos, _)| pos > stored.pos);
                self.events.extend(sunk.map(|&(pos, block)| Event { pos: pos + 1, block, ..stored }));
            }
        }
    }
}

/// The slot whose address a formula starts from.
pub(super) fn base_slot(f: &Function, formula: FormulaId) -> Option<crate::ir::Slot> {
    match f.debug.formulas[formula].operands[..] {
        [DebugOperand::Slot(slot)] => Some(slot),
        [DebugOperand::Value(value)] if let Op::Slot(slot) = f.op(super::rewrite::final_value(f, value)) => Some(slot),
        _ => None,
    }
}

fn declare(f: &mut Function, Event { variable, bits, formula, .. }: Event) {
    let Some(formula) = formula else { return };
    let fragment = f.debug.fragments.push(Fragment { variable, bits });
    f.debug.declared.push((fragment, formula));
    f.debug.follows_values |= base_slot(f, formula).is_none();
}

/// An assignment with the position of its record in place of its index.
type PendingAssignment = (Pos, Assignment);

fn follow_variable(f: &mut Function, events: &[Event], out: &mut Vec<PendingAssignment>) {
    let allocas = events.iter().filter(|event| event.cause == Cause::Alloca);
    if events.iter().all(|event| event.cause != Cause::Value) && allocas.clone().next().is_some() {
        return allocas.for_each(|&event| declare(f, event));
    }
    let events = cut_stores(f, events);
    let mut ranges: SmallVec<[Option<BitRange>; 4]> = events.iter().map(|event| event.bits).collect();
    ranges.sort_unstable();
    ranges.dedup();
    if ranges.len() > MOST_FRAGMENTS {
        return;
    }
    let new_fragment = |bits| (bits, f.debug.fragments.push(Fragment { variable: events[0].variable, bits }));
    let fragments: SmallVec<[(Option<BitRange>, FragmentId); 4]> = ranges.into_iter().map(new_fragment).collect();
    for event in &events {
        for &(bits, fragment) in &fragments {
            if bits.zip(event.bits).is_none_or(|(a, b)| a.offset < b.end() && b.offset < a.end()) {
                let formula = event.formula.filter(|_| bits == event.bits);
                out.push((event.pos, Assignment { block: event.block, index: 0, fragment, formula }));
            }
        }
    }
}

/// Cuts what is in memory at the bounds of all fragments, so that assigning one leaves the rest known.
fn cut_stores(f: &mut Function, events: &[Event]) -> Vec<Event> {
    let mut cuts: Vec<u32> =
        events.iter().filter_map(|event| event.bits).flat_map(|it| [it.offset, it.end()]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.is_empty() || cuts.len() > MOST_FRAGMENTS || cuts.iter().any(|cut| cut % 8 != 0) {
        return events.to_vec();
    }
    let mut cut = Vec::with_capacity(events.len());
    for &event in events {
        let stored = event.formula.filter(|_| event.cause != Cause::Value);
        let whole = || Some(BitRange { offset: 0, size: f.slots[base_slot(f, stored?)?].size.saturating_mul(8) });
        let (Some(formula), Some(bits)) = (stored, event.bits.or_else(whole)) else {
            cut.push(event);
            continue;
        };
        let mut offset = bits.offset;
        for end in cuts.iter().copied().filter(|&at| bits.offset < at && at < bits.end()).chain([bits.end()]) {
            let mut piece = f.debug.formulas[formula].clone();
            piece.ops = piece.ops.iter().copied().chain([expression::plus((offset - bits.offset) / 8)]).collect();
            let formula = Some(f.debug.formulas.push(piece));
            cut.push(Event { bits: Some(BitRange { offset, size: end - offset }), formula, ..event });
            offset = end;
        }
    }
    cut
}

/// Finds the instruction that each assignment comes before.
fn place(f: &Function, mut pending: Vec<PendingAssignment>) -> Vec<Assignment> {
    pending.sort_by_key(|&(pos, assignment)| (assignment.block, pos));
    for in_block in pending.chunk_by_mut(|a, b| a.1.block == b.1.block) {
        let mut earlier = f.body(in_block[0].1.block);
        for (pos, assignment) in in_block.iter_mut().rev() {
            earlier = &earlier[..earlier.iter().rposition(|&value| f[value].pos < *pos).map_or(0, |last| last + 1)];
            assignment.index = earlier.len() as u32;
        }
    }
    pending.into_iter().map(|(_, assignment)| assignment).collect()
}
