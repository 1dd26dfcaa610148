//! The values of all variables at one point: a map that is cheap to copy, change and compare.
//!
//! It is a tree of small nodes. A copy shares them all, a change makes new ones along one path, and a
//! comparison skips what is shared. So the cost follows the assignments, not variables times blocks.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use crate::ir::Value;

const LEVEL_BITS: u32 = 3;
const FAN_OUT: usize = 1 << LEVEL_BITS;

/// The index of its root. Zero is the node that is all zeros, which means "nothing yet" at every level.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Environment(u32);

pub struct Environments<'a> {
    /// The children of each node; in a leaf, each value's number plus one.
    nodes: BumpVec<'a, [u32; FAN_OUT]>,
    levels: u32,
    /// Nodes from here on belong to the environment being written, and may change in place.
    first_unshared: u32,
}

impl<'a> Environments<'a> {
    pub fn new(variables: usize, arena: &'a Bump) -> Self {
        let levels = variables.next_power_of_two().ilog2().div_ceil(LEVEL_BITS).max(1);
        Self { nodes: bumpalo::vec![in arena; [0; FAN_OUT]], levels, first_unshared: 1 }
    }

    fn branch(variable: u32, level: u32) -> usize {
        (variable >> (level * LEVEL_BITS)) as usize % FAN_OUT
    }

    pub fn get(&self, environment: Environment, variable: u32) -> Option<Value> {
        let child = |node: u32, level| self.nodes[node as usize][Self::branch(variable, level)];
        (0..self.levels).rev().fold(environment.0, child).checked_sub(1).map(Value::from_u32)
    }

    /// Makes every environment so far safe to copy.
    pub fn share(&mut self) {
        self.first_unshared = self.nodes.len() as u32;
    }

    fn unshared(&mut self, node: u32) -> u32 {
        if node >= self.first_unshared {
            return node;
        }
        self.nodes.push(self.nodes[node as usize]);
        self.nodes.len() as u32 - 1
    }

    pub fn set(&mut self, environment: &mut Environment, variable: u32, value: Value) {
        environment.0 = self.unshared(environment.0);
        let mut node = environment.0 as usize;
        for level in (1..self.levels).rev() {
            let child = self.unshared(self.nodes[node][Self::branch(variable, level)]);
            self.nodes[node][Self::branch(variable, level)] = child;
            node = child as usize;
        }
        self.nodes[node][Self::branch(variable, 0)] = value.as_u32() + 1;
    }

    /// Visits each variable on which two environments disagree.
    pub fn differences(&self, a: Environment, b: Environment, visit: &mut impl FnMut(u32)) {
        self.compare(a.0, b.0, self.levels, 0, visit);
    }

    /// Recurses once for each level, of which there are at most eleven.
    fn compare(&self, a: u32, b: u32, levels: u32, prefix: u32, visit: &mut impl FnMut(u32)) {
        match levels {
            _ if a == b => {}
            0 => visit(prefix),
            _ => {
                for ((&a, &b), branch) in self.nodes[a as usize].iter().zip(&self.nodes[b as usize]).zip(0..) {
                    self.compare(a, b, levels - 1, prefix << LEVEL_BITS | branch, visit);
                }
            }
        }
    }
}
