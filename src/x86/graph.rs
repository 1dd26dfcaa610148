//! The control-flow graph of a machine function.

use bumpalo::Bump;

use super::{BlockId, MachFunction};
use crate::analysis::Dominators;
use crate::ir::Lists;

impl MachFunction {
    pub fn predecessors<'a>(&self, arena: &'a Bump) -> Lists<'a, BlockId, BlockId> {
        let edges = self.order.iter().flat_map(|&from| self.successors(from).iter().map(move |&to| (to, from)));
        Lists::new(self.blocks.len(), edges, arena)
    }

    pub fn dominators<'a>(&self, predecessors: &Lists<BlockId, BlockId>, arena: &'a Bump) -> Dominators<'a, BlockId> {
        let (successors, predecessors) =
            (|block| self.successors(block).iter().copied(), |block| predecessors.of(block).iter().copied());
        Dominators::of_graph(self.blocks.len(), &self.order, successors, predecessors, arena)
    }
}
