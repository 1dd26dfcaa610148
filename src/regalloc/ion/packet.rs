//! Shows Ion a run of simple instructions as one, since its time goes with operands and live ranges.
//!
//! ```text
//! t = load [p];  u = t + x;  store u, [q];  v = load [q + 4]      =>      v = packet p, x, q
//! ```
//! Each result dies before the next is made, so they share the register that Ion gives the last. What is
//! read after the first result is a late use.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use crate::regalloc::spill::UseCounts;
use crate::x86::{Constraint, MachFunction, Operand, Timing, VReg};

/// A packet with more operands than this takes no further instruction, so Ion has registers to spare.
const ROOMY: usize = 4;

/// An operand of the packet, and the index of the machine operand that gets its location.
#[derive(Clone, Copy)]
pub struct PacketOperand {
    pub vreg: VReg,
    pub timing: Timing,
    pub constraint: Constraint,
    pub source: u32,
}

/// How an instruction stands to a packet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// All its operands have their places already.
    Unseen,
    Joins,
    /// It can only start the next.
    Starts,
    /// It has several results, or not any register will do for each operand.
    Alone,
}

#[derive(Default)]
pub struct Packet {
    pub members: SmallVec<[PacketOperand; 8]>,
    /// Pairs of machine operands: the first is wherever the second is.
    pub echoes: Vec<(u32, u32)>,
    /// The index of the member that stands for every result.
    result: Option<usize>,
    /// The latest result, until its last use.
    alive: Option<VReg>,
    /// How many of its uses are yet to come, here or elsewhere.
    uses_left: u32,
    /// The input whose register the results have taken.
    lost: Option<VReg>,
}

impl Packet {
    pub fn clear(&mut self) {
        self.members.clear();
        (self.result, self.alive, self.uses_left, self.lost) = (None, None, 0, None);
    }

    #[inline]
    pub fn fit(&self, operands: &[Operand]) -> Fit {
        let (mut is_open, mut is_simple, mut reads_lost, mut own_uses, mut new) = (false, true, false, 0, None);
        for operand in operands {
            is_open |= operand.is_open();
            is_simple &= matches!(operand.constraint, Constraint::Reg | Constraint::Any | Constraint::Reuse(_))
                & ((operand.timing == Timing::Use) | (operand.timing == Timing::Def) & new.is_none());
            reads_lost |= Some(operand.vreg) == self.lost;
            own_uses += u32::from((Some(operand.vreg) == self.alive) & operand.is_open());
            new = select_unpredictable(operand.is_def(), Some(operand), new);
        }
        let takes_over = |(new, result): (&Operand, usize)| match new.constraint {
            _ if own_uses != self.uses_left => false,
            Constraint::Reuse(input) => Some(operands[usize::from(input)].vreg) == self.alive,
            _ => self.lost.is_none() && self.members[result].vreg.class() == new.vreg.class(),
        };
        match () {
            () if !is_open => Fit::Unseen,
            () if !is_simple => Fit::Alone,
            () if self.members.len() <= ROOMY && !reads_lost && new.zip(self.result).is_none_or(takes_over) => {
                Fit::Joins
            }
            () => Fit::Starts,
        }
    }

    /// `at` is where the operands of an instruction are, which is not [`Fit::Alone`].
    #[inline]
    pub fn add(&mut self, m: &MachFunction, uses: &UseCounts, at: std::ops::Range<usize>) {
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
            let lost = *self.lost.insert(m.operands[first + usize::from(*input)].vreg);
            *input = self.find(lost).expect("it was read") as u8;
        }
        self.result = Some(self.members.len());
        self.members.push(PacketOperand { vreg, timing, constraint, source });
    }

    fn find(&self, vreg: VReg) -> Option<usize> {
        self.members.iter().position(|member| member.vreg == vreg)
    }

    #[inline]
    fn read(&mut self, &Operand { vreg, constraint, .. }: &Operand, source: u32) {
        let timing = if self.result.is_some() { Timing::LateUse } else { Timing::Use };
        let Some(member) = self.find(vreg).map(|index| &mut self.members[index]) else {
            return self.members.push(PacketOperand { vreg, timing, constraint, source });
        };
        member.timing = timing;
        if constraint == Constraint::Reg {
            member.constraint = constraint;
        }
        self.echoes.push((source, member.source));
    }
}
