//! The edges between blocks as they are read, and what they show without a look at the finished function.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Function};

/// How many blocks [`EnteringEdges::plainly_dominates`] looks at.
const NEARBY: usize = 24;

#[derive(Clone, Copy, Default)]
struct EdgesInto {
    /// The latest edge into the block. Each names the one before.
    last: Option<u32>,
    is_reached: bool,
    is_read: bool,
}

#[derive(Default)]
pub struct EnteringEdges {
    /// For each edge, the block that it leaves and the previous edge with its target.
    edges: Vec<(Block, Option<u32>)>,
    into: SecondaryMap<Block, EdgesInto>,
    /// Some block is reached only from later in the input, which is therefore no order for the passes.
    pub is_tangled: bool,
}

impl EnteringEdges {
    pub fn reset(&mut self, blocks: usize) {
        self.edges.clear();
        self.into.clear();
        // Room for most blocks at once is cheaper than growing for each.
        self.into.resize(blocks);
        (self.into[Function::ENTRY].is_reached, self.is_tangled) = (true, false);
    }

    /// Notes that a block begins, and says whether an earlier one leads to it from the entry.
    #[inline]
    pub fn enter(&mut self, block: Block) -> bool {
        self.into[block].is_read = true;
        self.into[block].is_reached
    }

    #[inline]
    pub fn add(&mut self, from: Block, to: Block) {
        let (is_reached, target) = (self.into[from].is_reached, &mut self.into[to]);
        self.is_tangled |= is_reached & target.is_read & !target.is_reached;
        target.is_reached |= is_reached;
        let previous = target.last.replace(self.edges.len() as u32);
        self.edges.push((from, previous));
    }

    /// Each edge into a block, reachable or not, with the block that it leaves.
    pub fn of(&self, block: Block) -> impl Iterator<Item = (usize, Block)> {
        let edges = std::iter::successors(self.into[block].last, |&edge| self.edges[edge as usize].1);
        edges.map(|edge| (edge as usize, self.edges[edge as usize].0))
    }

    /// Whether every way back from `below` soon meets `above`, as within one expression of unoptimised code.
    pub fn plainly_dominates(&self, above: Block, below: Block) -> bool {
        let (mut met, mut count, mut explored) = ([below; NEARBY], usize::from(above != below), 0);
        while explored < count {
            for (edges, (_, from)) in self.of(met[explored]).enumerate() {
                if count == NEARBY || edges == NEARBY {
                    return false;
                } else if from != above && !met[..count].contains(&from) {
                    (met[count], count) = (from, count + 1);
                }
            }
            explored += 1;
        }
        !met[..count].contains(&Function::ENTRY)
    }
}
