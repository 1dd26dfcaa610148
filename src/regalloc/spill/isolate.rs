//! Keeps demands for particular registers away from values that could not stay in them.
//!
//! Ion joins a parameter with its arguments, and a two-address result with its input, and wants one
//! register for each such web. If one member must be in eax and another lives across a call, it splits
//! the web, and after two splits it gives up and spills. Here the demanding operand gets a copy instead.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::homes::{jumps, passed};
use crate::ir::Table;
use crate::x86::{Code, Constraint, Form, Location, MachFunction, RegSet, Source, VReg};

#[derive(Clone, Copy, Default)]
struct Web {
    joined_to: Option<VReg>,
    /// Registers that it cannot be in throughout.
    ruled_out: RegSet,
}

fn leader(webs: &mut Table<VReg, Web>, mut member: VReg) -> VReg {
    while let Some(above) = webs[member].joined_to {
        webs[member].joined_to = webs[above].joined_to.or(Some(above));
        member = above;
    }
    member
}

/// `crossed` has, for each virtual register, the registers that others claim while it is alive.
pub fn run(m: &mut MachFunction, crossed: &[RegSet], arena: &Bump) {
    let mut webs = find_webs(m, crossed, arena);
    let mut copies = BumpVec::new_in(arena);
    for block in 0..m.order.len() {
        let code = m.blocks[m.order[block]].code.clone();
        for position in code.clone() {
            let first_copy = copies.len();
            for at in m.insts[m.code[position as usize]].operands.indices() {
                let operand = m.operands[at];
                let demand = match operand.constraint {
                    _ if operand.location != Location::Unassigned || operand.is_def() && position + 1 == code.end => {
                        continue;
                    }
                    Constraint::Fixed(register) => RegSet::of(&[register]),
                    Constraint::Byte | Constraint::AnyByte => RegSet::BYTES,
                    _ => continue,
                };
                let web = leader(&mut webs, operand.vreg);
                // Of the byte registers only ebx survives a call, and many want that.
                if demand.minus(webs[web].ruled_out).len() >= demand.len().min(2) {
                    webs[web].ruled_out = webs[web].ruled_out.union(RegSet(!demand.0));
                    continue;
                }
                let own = m.new_vreg(operand.vreg.class());
                m.operands[at].vreg = own;
                let (to, from, after) = if operand.is_def() { (operand.vreg, own, 1) } else { (own, operand.vreg, 0) };
                copies.push((
                    position + after,
                    m.build(Form::Copy, Code::INVALID, None).def(to).source(Source::Reg(from)).id,
                ));
            }
            copies[first_copy..].sort_unstable();
        }
    }
    m.insert(&copies);
}

fn find_webs<'a>(m: &MachFunction, crossed: &[RegSet], arena: &'a Bump) -> Table<'a, VReg, Web> {
    let mut webs = Table::new(arena, m.vreg_count as usize, Web::default());
    crossed
        .iter()
        .zip(0..)
        .for_each(|(&ruled_out, index)| webs[VReg::with_class(index, crate::x86::Class::Int)].ruled_out = ruled_out);
    let mut join = |a, b| {
        let (a, b) = (leader(&mut webs, a), leader(&mut webs, b));
        if a != b {
            (webs[b].joined_to, webs[a].ruled_out) = (Some(a), webs[a].ruled_out.union(webs[b].ruled_out));
        }
    };
    jumps(m).flat_map(|(from, to)| passed(m, from, to)).for_each(|(arg, param)| join(param, arg));
    for operands in m.code.iter().map(|&inst| m.operands_of(inst)) {
        for operand in operands {
            if let Constraint::Reuse(input) = operand.constraint {
                join(operands[usize::from(input)].vreg, operand.vreg);
            }
        }
    }
    webs
}
