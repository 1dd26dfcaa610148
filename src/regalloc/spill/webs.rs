//! Makes the plan's names easy for Ion to place.
//!
//! Ion gives one register to each web: the names that parameters and two-address instructions join. A web
//! that finds none is split twice, and then goes to memory whole. So no web should be larger than it must
//! be, and none should be tied to a register that it cannot keep.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use cranelift_entity::EntityRef;

use super::cycles::Cycles;
use super::held::find;
use super::plan::SpillPlan;
use crate::ir::{Sets, Table};
use crate::x86::{Class, Constraint, MachFunction, RegSet, VReg};

pub struct Webs<'a> {
    /// A parameter that only ever gets one name belongs to that name.
    synonyms: Sets<'a, VReg>,
    webs: Sets<'a, VReg>,
    /// By leader: the registers that can hold the whole web.
    possible: Table<'a, VReg, RegSet>,
}

/// A parameter, and what each edge passes; `None` where the edge loads it or makes it.
struct Junction<'a> {
    name: VReg,
    inputs: &'a [Option<VReg>],
}

impl<'a> Webs<'a> {
    pub fn new(m: &MachFunction, cycles: &Cycles, plan: &SpillPlan, arena: &'a Bump) -> Self {
        let names = plan.vreg_count as usize;
        let (synonyms, webs) = (Sets::new(arena, names), Sets::new(arena, names));
        let mut this = Self { synonyms, webs, possible: Table::new(arena, names, m.allocatable()) };
        let junctions = junctions(m, cycles, plan, arena);
        // Backwards settles nested loops from the inside, and forwards what follows them.
        let added = junctions.iter().filter(|junction| junction.name.index() >= m.vreg_count as usize);
        added.clone().rev().chain(added).for_each(|junction| this.settle(junction));
        for junction in &junctions {
            junction.inputs.iter().flatten().for_each(|&input| this.webs.join(input, junction.name));
        }
        plan.updates.iter().for_each(|&(new, old)| this.webs.join(new, old));
        for &(name, clobbers) in plan.survivors.iter() {
            let possible = &mut this.possible[this.webs.leader(name)];
            *possible = possible.minus(clobbers);
        }
        this
    }

    fn settle(&mut self, &Junction { name, inputs }: &Junction) {
        if !self.is_needed(name) {
            return;
        }
        let inputs = inputs.iter().map(|input| input.map(|input| self.synonyms.leader(input)));
        let mut others = inputs.filter(|&input| input != Some(name));
        if let Some(Some(only)) = others.next().filter(|&first| others.all(|other| other == first)) {
            self.synonyms.join(name, only);
        }
    }

    #[inline]
    pub fn resolve(&mut self, name: VReg) -> VReg {
        self.synonyms.leader(name)
    }

    /// Whether a parameter stands for more than one name.
    #[inline]
    pub fn is_needed(&mut self, param: VReg) -> bool {
        self.resolve(param) == param
    }

    /// Whether a name's whole web can meet a constraint, which it then must. If not, the operand needs a copy.
    #[inline]
    pub fn accepts(&mut self, name: VReg, constraint: Constraint) -> bool {
        let allowed = match constraint {
            Constraint::Fixed(register) if name.class() == Class::Int => RegSet::of(&[register]),
            Constraint::Byte | Constraint::AnyByte => RegSet::BYTES,
            _ => return true,
        };
        let possible = &mut self.possible[self.webs.leader(name)];
        let left = possible.intersection(allowed);
        // The one byte register that outlives a call is ebx, which the PLT wants too.
        if left.is_empty() || allowed == RegSet::BYTES && left.len() == 1 {
            return false;
        }
        *possible = left;
        true
    }
}

fn junctions<'a>(m: &MachFunction, cycles: &Cycles, plan: &SpillPlan, arena: &'a Bump) -> BumpVec<'a, Junction<'a>> {
    let mut junctions = BumpVec::new_in(arena);
    for &block in &m.order {
        for held in plan.blocks[block].entry.iter().filter(|held| held.is_passed) {
            let position = m.vreg_lists[m.blocks[block].params].iter().position(|&param| param == held.value);
            let inputs = cycles.predecessors.of(block).iter().map(|&from| {
                let value = position.map_or(held.value, |position| m.vreg_lists[m.blocks[from].args][position]);
                find(plan.blocks[from].exit, value).map(|held| held.name)
            });
            junctions.push(Junction { name: held.name, inputs: arena.alloc_slice_fill_iter(inputs) });
        }
    }
    junctions
}
