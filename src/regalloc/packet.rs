//! Shows Ion a run of simple instructions as one, since its time goes with operands and live ranges.
//!
//! ```text
//! t = load [p];  u = t + x;  store u, [q];  v = load [q + 4]      =>      v = packet p, x, q
//! ```
//! Each result dies before the next is made, so they share the register that Ion gives the last. What is
//! read after the first result is a late use.

use smallvec::SmallVec;

use super::spill::Uses;
use crate::x86::{Constraint, MachFunction, Operand, Timing, VReg};

/// A packet with more operands than this takes no further instruction, so Ion has registers to spare.
const ROOMY: usize = 4;

/// An operand of the packet, and the index of the machine operand that gets its location.
#[derive(Clone, Copy)]
pub struct Member {
    pub vreg: VReg,
    pub timing: Timing,
    pub constraint: Constraint,
    pub source: u32,
}

#[derive(Default)]
pub struct Packet {
    pub members: SmallVec<[Member; 8]>,
    /// Pairs of machine operands: the first is wherever the second is.
    pub echoes: Vec<(u32, u32)>,
    /// The index of the member that stands for every result.
    result: Option<usize>,
    /// The latest result, until its last use.
    alive: Option<VReg>,
    /// How many of its uses are yet to come, here or elsewhere.
    uses_left: u32,
}

impl Packet {
    pub fn clear(&mut self) {
        self.members.clear();
        (self.result, self.alive) = (None, None);
    }

    /// Whether an instruction has at most one result, and any register will do for each operand.
    #[inline]
    pub fn is_simple(operands: &[Operand]) -> bool {
        let mut results = 0;
        operands.iter().all(|operand| match (operand.timing, operand.constraint) {
            (Timing::Use, Constraint::Reg | Constraint::Any) => true,
            (Timing::Def, Constraint::Reg | Constraint::Reuse(_)) => std::mem::replace(&mut results, 1) == 0,
            _ => false,
        })
    }

    /// Whether a simple instruction can join those that are here.
    #[inline]
    pub fn has_room_for(&self, operands: &[Operand]) -> bool {
        let new = operands.iter().find(|operand| operand.is_def());
        let overwritten = new.and_then(|new| match new.constraint {
            Constraint::Reuse(input) => Some(&operands[usize::from(input)]),
            _ => None,
        });
        if self.members.len() > ROOMY {
            return false;
        }
        let Some(result) = self.result.map(|index| self.members[index]) else { return true };
        if let Constraint::Reuse(input) = result.constraint {
            let lost = self.members[usize::from(input)].vreg;
            if operands.iter().any(|operand| operand.vreg == lost) {
                return false;
            }
        }
        let Some(new) = new else { return true };
        let own_uses = operands.iter().filter(|it| Some(it.vreg) == self.alive && it.is_open()).count();
        let is_free = self.alive.is_none() || own_uses == self.uses_left as usize;
        is_free
            && match overwritten {
                Some(input) => Some(input.vreg) == self.alive,
                None => result.constraint == Constraint::Reg && result.vreg.class() == new.vreg.class(),
            }
    }

    /// `at` is where the operands of a simple instruction are.
    #[inline]
    pub fn add(&mut self, m: &MachFunction, uses: &Uses, at: std::ops::Range<usize>) {
        let (first, alive, mut new) = (at.start, self.alive, None);
        for source in at {
            let operand = &m.operands[source];
            match self.result {
                _ if operand.is_def() => new = Some((operand, source as u32)),
                _ if !operand.is_open() => {}
                Some(result) if Some(operand.vreg) == alive => {
                    self.echoes.push((source as u32, self.members[result].source));
                    self.uses_left -= 1;
                    self.alive = alive.filter(|_| self.uses_left > 0);
                }
                _ => self.read(operand, source as u32),
            }
        }
        let Some((&Operand { vreg, timing, mut constraint, .. }, source)) = new else { return };
        self.uses_left = uses.of(vreg);
        self.alive = Some(vreg).filter(|_| self.uses_left > 0);
        if let Some(result) = self.result {
            self.members[result].vreg = vreg;
            return self.echoes.push((source, self.members[result].source));
        }
        if let Constraint::Reuse(input) = &mut constraint {
            *input = self.find(m.operands[first + usize::from(*input)].vreg).expect("it was read") as u8;
        }
        self.result = Some(self.members.len());
        self.members.push(Member { vreg, timing, constraint, source });
    }

    fn find(&self, vreg: VReg) -> Option<usize> {
        self.members.iter().position(|member| member.vreg == vreg)
    }

    #[inline]
    fn read(&mut self, &Operand { vreg, constraint, .. }: &Operand, source: u32) {
        let timing = if self.result.is_some() { Timing::LateUse } else { Timing::Use };
        let Some(member) = self.find(vreg).map(|index| &mut self.members[index]) else {
            return self.members.push(Member { vreg, timing, constraint, source });
        };
        member.timing = timing;
        if constraint == Constraint::Reg {
            member.constraint = constraint;
        }
        self.echoes.push((source, member.source));
    }
}
