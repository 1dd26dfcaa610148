//! Checks that definitions dominate their uses, from the few uses that cross from one block to another.
//!
//! Where those leave any doubt, or show a fault, the verifier looks at every operand.

use bumpalo::Bump;

use super::Parser;
use super::locals::LocalName;
use crate::ir::{Block, Function, Pos, Result};
use crate::verify;

#[derive(Default)]
pub struct Crossings {
    /// For each use of a value outside its block, unless that is the entry: that block, and the user's.
    pub pairs: Vec<(Block, Block)>,
    /// The inputs of phis that are not among those yet: where each is written, and the block that it comes from.
    pub inputs: Vec<(Pos, Block)>,
    /// The result of an `invoke` counts as defined in the block that it returns to, if no other edge leads there.
    pub continuations: Vec<Block>,
    /// Something other than a phi uses a value before its definition.
    pub is_in_doubt: bool,
}

impl Crossings {
    pub fn reset(&mut self) {
        self.pairs.clear();
        self.inputs.clear();
        self.continuations.clear();
        self.is_in_doubt = false;
    }
}

impl Parser<'_, '_> {
    pub(super) fn check_dominance(&mut self, arena: &Bump) -> Result<()> {
        if self.vouch(arena) == Some(true) { Ok(()) } else { verify::dominance(&self.index.module, &self.f, arena) }
    }

    fn vouch(&mut self, arena: &Bump) -> Option<bool> {
        let Self { crossings, links, locals, .. } = self;
        if crossings.is_in_doubt || crossings.continuations.iter().any(|&block| links.ending_in(block).nth(1).is_some())
        {
            return None;
        }
        for &(pos, from) in &crossings.inputs {
            let home = *locals.home_of(LocalName::read(&mut self.text.at(pos)).ok()?)?;
            crossings.pairs.extend((home != Function::ENTRY).then_some((home, from)));
        }
        // Unoptimised code has few pairs, and each spans a few blocks.
        let is_plain = crossings.pairs.len() <= self.f.order.len()
            && crossings.pairs.iter().all(|&(above, below)| links.plainly_dominates(above, below));
        Some(is_plain || verify::all_dominate(&self.f, &crossings.pairs, arena))
    }
}
