//! The order of a function's blocks.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::{Function, Table};

impl Function {
    /// Sets [`Self::order`] to a reverse postorder in which a block's first successor comes first.
    pub fn reorder(&mut self, arena: &Bump) {
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        let mut seen = Table::new(arena, self.blocks.len(), false);
        let mut stack = BumpVec::with_capacity_in(self.blocks.len(), arena);
        stack.push((Self::ENTRY, self.successors(Self::ENTRY)));
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.split_off_last() {
                Some(edge) if !std::mem::replace(&mut seen[edge.target], true) => {
                    stack.push((edge.target, self.successors(edge.target)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        drop(stack);
        order.reverse();
        self.order = order;
    }
}
