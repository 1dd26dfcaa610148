//! Proves that an allocation keeps every value, whichever route made it.
//!
//! Each use in the function as it was lowered is a *claim*: just here, this location holds that value.
//! A claim is traced backwards, through spills, reloads and copies and along every edge, and must end
//! at the value's own definition. Meeting any other write to the location refutes it.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Dominators;
use crate::ir::{Lists, Table};
use crate::x86::listing::Word;
use crate::x86::{BlockId, Class, Code, Form, FrameObject, FrameSlot, InstId, Location, MachFunction, Timing, VReg};

/// What an instruction leaves in a location.
#[derive(Clone, Copy)]
enum Content {
    Value(VReg),
    /// What this location held just before this position.
    Copy(Location, u32),
    Immediate(Word),
    Garbage,
}

/// How a value is known without its defining instruction, which the spiller may then drop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rematerialized {
    Nothing,
    Undefined,
    Immediate(Word),
    Argument(FrameSlot),
}

/// That a location holds a value just before a position of a block's code.
#[derive(Clone, Copy)]
struct Claim {
    value: VReg,
    location: Location,
    block: BlockId,
    position: u32,
}

struct Checker<'a> {
    before: &'a MachFunction,
    after: &'a MachFunction,
    predecessors: Lists<'a, BlockId, BlockId>,
    dominators: Dominators<'a, BlockId>,
    known: Table<'a, VReg, Rematerialized>,
    /// The block of each parameter, and its index there.
    params: Table<'a, VReg, Option<(BlockId, usize)>>,
    /// With their positions, in order.
    writes: FxHashMap<Location, Vec<(u32, Content)>>,
    /// The claims at the start of a block that are proved, or are being proved.
    assumed: FxHashSet<(BlockId, Location, VReg)>,
}

pub fn check_allocation(before: &MachFunction, after: &MachFunction, arena: &Bump) -> Result<(), String> {
    let mut checker = Checker::new(before, after, arena);
    for &block in &after.order {
        checker.same_work(block)?;
        checker.record_writes(block)?;
    }
    for &block in &after.order {
        let code = after.body(block).iter().zip(after.blocks[block].code.clone());
        for (&inst, position) in code.filter(|&(&inst, _)| before.insts.is_valid(inst)) {
            let operands = before.operands_of(inst).iter().zip(after.operands_of(inst));
            for (old, new) in operands.filter(|(old, _)| !old.is_def()) {
                let claim = Claim { value: old.vreg, location: new.location, block, position };
                checker
                    .prove(claim)
                    .map_err(|why| format!("{inst} reads {} from {}, {why}", old.vreg, new.location))?;
            }
        }
    }
    Ok(())
}

fn known(m: &MachFunction, id: InstId) -> Rematerialized {
    let inst = &m.insts[id];
    match (inst.form, inst.frame) {
        (Form::Undefined, _) => Rematerialized::Undefined,
        (Form::Zero, _) if m.operands_of(id)[0].vreg.class() == Class::Int => {
            Rematerialized::Immediate(Word::default())
        }
        (Form::Plain, _) if inst.template.code == Code::Mov_r32_imm32 => Rematerialized::Immediate(inst.template.imm),
        (Form::Argument, Some(slot)) => Rematerialized::Argument(slot),
        _ => Rematerialized::Nothing,
    }
}

impl<'a> Checker<'a> {
    fn new(before: &'a MachFunction, after: &'a MachFunction, arena: &'a Bump) -> Self {
        let predecessors = after.predecessors(arena);
        let mut this = Self {
            before,
            after,
            dominators: after.dominators(&predecessors, arena),
            predecessors,
            known: Table::new(arena, before.vreg_count as usize, Rematerialized::Nothing),
            params: Table::new(arena, before.vreg_count as usize, None),
            writes: FxHashMap::default(),
            assumed: FxHashSet::default(),
        };
        for &inst in &before.code {
            if let Some(result) = before.operands_of(inst).iter().find(|operand| operand.is_def()) {
                this.known[result.vreg] = known(before, inst);
            }
        }
        for &block in &before.order {
            let params = before.vreg_lists[before.blocks[block].params].iter().enumerate();
            params.for_each(|(index, &param)| this.params[param] = Some((block, index)));
        }
        this
    }

    /// The block does what it did, in the same order, and nothing follows its last instruction.
    fn same_work(&self, block: BlockId) -> Result<(), String> {
        let (before, after) = (self.before, self.after);
        let stays = |&&inst: &&InstId| before.insts.is_valid(inst) && known(before, inst) == Rematerialized::Nothing;
        let (old, new) = (before.body(block), after.body(block));
        let is_same = old.iter().filter(stays).eq(new.iter().filter(stays))
            && old.last() == new.last()
            && before.successors(block) == after.successors(block);
        if is_same { Ok(()) } else { Err(format!("{block} has lost an instruction, or its order")) }
    }

    fn record_writes(&mut self, block: BlockId) -> Result<(), String> {
        let (before, after) = (self.before, self.after);
        let mut record =
            |location, position, content| self.writes.entry(location).or_default().push((position, content));
        // The spiller copies a slot to another over the stack, word by word. The last word pushed is popped first.
        let (mut pushed, mut popped) = (Vec::new(), Vec::new());
        for (&id, position) in after.body(block).iter().zip(after.blocks[block].code.clone()) {
            let inst = &after.insts[id];
            let offset = inst.template.mem.displacement.number;
            if before.insts.is_valid(id) {
                check_overlaps(after, id)?;
                inst.clobbers.iter().for_each(|register| record(Location::Reg(register), position, Content::Garbage));
                for (old, new) in before.operands_of(id).iter().zip(after.operands_of(id)).filter(|it| it.0.is_def()) {
                    record(new.location, position, Content::Value(old.vreg));
                }
            } else if let Some((to, from)) = after.copy(id) {
                record(to, position, Content::Copy(from, position));
            } else if let (Code::Mov_rm32_imm32, Some(slot)) = (inst.template.code, inst.frame) {
                record(Location::Frame(slot), position, Content::Immediate(inst.template.imm));
            } else if let (Form::Push, Some(slot)) = (inst.form, inst.frame) {
                pushed.push((slot, offset, position));
            } else if let (Form::Pop, Some(slot), Some((from, word, read_at))) = (inst.form, inst.frame, pushed.pop()) {
                popped.push((slot, from, word == offset));
                let is_whole = offset == 0
                    && matches!(after.frame[slot], FrameObject::Local { size, .. } if size == 4 * popped.len() as u32)
                    && popped.iter().all(|&it| it == (slot, from, true));
                let content = if is_whole { Content::Copy(Location::Frame(from), read_at) } else { Content::Garbage };
                record(Location::Frame(slot), position, content);
                popped.retain(|_| offset != 0);
            } else {
                return Err(format!("{id} is new, but is no copy"));
            }
        }
        Ok(())
    }

    fn prove(&mut self, claim: Claim) -> Result<(), String> {
        let mut pending = vec![claim];
        while let Some(claim @ Claim { value, location, block, position }) = pending.pop() {
            let known = self.known[value];
            let writes = self.writes.get(&location).map_or(&[][..], Vec::as_slice);
            let earlier = &writes[..writes.partition_point(|&(at, _)| at < position)];
            match earlier.last().filter(|(at, _)| self.after.blocks[block].code.contains(at)) {
                _ if known == Rematerialized::Undefined => {}
                Some(&(_, Content::Value(found))) if found == value => {}
                Some(&(_, Content::Immediate(word))) if known == Rematerialized::Immediate(word) => {}
                Some(&(_, Content::Copy(location, position))) => pending.push(Claim { location, position, ..claim }),
                Some(&(at, _)) => {
                    let writer = self.after.code[at as usize];
                    return Err(format!("but {writer} in {block} has put something other than {value} in {location}"));
                }
                None if writes.is_empty()
                    && matches!((known, location), (Rematerialized::Argument(a), Location::Frame(b)) if a == b) => {}
                None if block == self.after.order[0] => return Err(format!("but nothing puts {value} in {location}")),
                None if earlier.len() == writes.len()
                    && let Some(shortcut) = earlier.last().and_then(|&(at, _)| self.after_last_write(at, claim)) =>
                {
                    pending.push(shortcut)
                }
                None if self.assumed.insert((block, location, value)) => {
                    pending.extend(self.predecessors.of(block).iter().map(|&from| self.on_edge(from, claim)));
                }
                None => {}
            }
        }
        Ok(())
    }

    /// If the last write in all the code dominates a claim, no path between them holds another, since blocks
    /// follow their dominators. Going straight there keeps long lives from costing quadratic time.
    fn after_last_write(&self, position: u32, claim: Claim) -> Option<Claim> {
        let m = self.after;
        let block = m.order[m.order.partition_point(|&block| m.blocks[block].code.end <= position)];
        let is_same_value = self.params[claim.value].is_none_or(|(home, _)| self.dominators.dominates(home, block));
        (is_same_value && self.dominators.dominates(block, claim.block)).then_some(Claim {
            block,
            position: position + 1,
            ..claim
        })
    }

    /// What must hold at the end of a predecessor, for a claim to hold at the start of its block.
    fn on_edge(&self, from: BlockId, claim: Claim) -> Claim {
        let value = match self.params[claim.value] {
            Some((block, index)) if block == claim.block => {
                self.before.vreg_lists[self.before.blocks[from].args][index]
            }
            _ => claim.value,
        };
        Claim { value, block: from, position: self.after.blocks[from].code.end, ..claim }
    }
}

/// No write of an instruction destroys an input that it has yet to read, or another result.
fn check_overlaps(m: &MachFunction, id: InstId) -> Result<(), String> {
    let (operands, clobbers) = (m.operands_of(id), m.insts[id].clobbers);
    for (index, operand) in operands.iter().enumerate() {
        let is_clobbered = matches!(operand.location, Location::Reg(register) if clobbers.contains(register));
        let mut results = operands.iter().enumerate().filter(|&(other, result)| other != index && result.is_def());
        let is_overwritten = results.any(|(_, result)| {
            result.location == operand.location && (operand.timing != Timing::Use || result.timing == Timing::EarlyDef)
        });
        if is_overwritten || is_clobbered && operand.timing != Timing::Use {
            return Err(format!("{id} overwrites its own operand {} in {}", operand.vreg, operand.location));
        }
    }
    Ok(())
}
