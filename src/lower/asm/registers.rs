//! Chooses the registers of an inline statement whose constraints are too tight to leave to the allocator.

use crate::ir::sort_by_rank;
use crate::x86::{PReg, RegSet};

/// One register that a statement needs.
#[derive(Clone, Copy)]
pub struct Need {
    pub among: RegSet,
    /// It holds something when the statement starts, or must not overlap what does.
    pub at_start: bool,
    pub at_end: bool,
}

/// A register for each need, if there are enough. Only a need that names its register gets a clobbered one.
pub fn choose(needs: &[Need], clobbers: RegSet) -> Option<Vec<PReg>> {
    let mut order: Vec<_> = (0..needs.len()).collect();
    let is_brief = |index: usize| !(needs[index].at_start && needs[index].at_end);
    sort_by_rank(&mut order, |&index| 2 * needs[index].among.len() as u32 + u32::from(is_brief(index)));
    // Keeping inputs and outputs apart forgives a missing `&`, so they share only when they must.
    [false, true].into_iter().find_map(|shares| {
        let mut chosen = vec![PReg::EAX; needs.len()];
        let (mut start, mut end) = (RegSet(0), RegSet(0));
        for &index in &order {
            let Need { among, at_start, at_end } = needs[index];
            let taken = RegSet(if at_start { start.0 } else { 0 } | if at_end { end.0 } else { 0 });
            let free = if among.len() == 1 { among } else { among.minus(clobbers) }.minus(taken);
            let liked = if shares { free.intersection(start.union(end)) } else { free.minus(start.union(end)) };
            chosen[index] = liked.first().or(free.first())?;
            start = if at_start { start.with(chosen[index]) } else { start };
            end = if at_end { end.with(chosen[index]) } else { end };
        }
        Some(chosen)
    })
}
