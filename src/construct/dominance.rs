//! Checks that definitions dominate their uses, from the few uses that cross from one block to another.
//!
//! Where those leave any doubt, or show a fault, the verifier looks at every operand.

use bumpalo::Bump;

use super::BodyBuilder;
use crate::ir::{Block, Function, Result};
use crate::verify;

#[derive(Default)]
pub struct CrossBlockUses {
    /// For each use of a value outside its block, unless that is the entry: that block, and the user's.
    pub pairs: Vec<(Block, Block)>,
    /// The result of an `invoke` counts as defined in the block that it returns to, if no other edge leads there.
    pub continuations: Vec<Block>,
    /// Something other than a phi uses a value before its definition.
    pub is_in_doubt: bool,
}

impl CrossBlockUses {
    pub fn reset(&mut self) {
        self.pairs.clear();
        self.continuations.clear();
        self.is_in_doubt = false;
    }
}

impl BodyBuilder<'_> {
    pub(super) fn check_dominance(&mut self, arena: &Bump) -> Result<()> {
        if self.cross_block_uses_hold(arena) { Ok(()) } else { verify::dominance(self.module, &self.f, arena) }
    }

    fn cross_block_uses_hold(&mut self, arena: &Bump) -> bool {
        let Self { uses, predecessors, forward, .. } = self;
        if uses.is_in_doubt || uses.continuations.iter().any(|&block| predecessors.of(block).nth(1).is_some()) {
            return false;
        }
        // A phi uses its input at the end of the block that it comes from.
        for input in &self.phis.inputs {
            let home = input.home.unwrap_or_else(|| *forward.home_of(input.value).expect("it was a placeholder"));
            if home != Function::ENTRY && home != input.from {
                uses.pairs.push((home, input.from));
            }
        }
        // Unoptimised code has few pairs, and each spans a few blocks.
        let is_plain = uses.pairs.len() <= self.f.order.len()
            && uses.pairs.iter().all(|&(above, below)| predecessors.plainly_dominates(above, below));
        is_plain || verify::all_dominate(&self.f, &uses.pairs, arena)
    }
}
