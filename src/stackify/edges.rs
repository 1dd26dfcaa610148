//! The walk over blocks: the state that each starts in, and the code that brings each jump to that state.

use std::ops::Range;

use super::control_word::Precision;
use super::stack::{Stack, StackEntry};
use super::survey::Demand;
use super::{Stackifier, X87State};
use crate::ir::Table;
use crate::x86::{BlockId, Exit};

/// A loop keeps at most this many values on the stack from one round to the next, so that it has room to compute.
const CARRIED_AROUND: usize = 5;
/// A loop is judged by this many of its blocks.
const SAMPLED_BLOCKS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Ends {
    entry: X87State,
    exit: X87State,
    /// The frequency of the predecessor that gave it its entry state.
    heat: Option<f32>,
    /// The position in the order of the last block that jumps to it.
    last_source: usize,
    /// Its new code.
    code: (usize, usize),
}

impl Stackifier<'_> {
    pub(super) fn rewrite_blocks(&mut self) {
        let mut ends = Table::new(self.cx.arena, self.m.blocks.len(), Ends::default());
        let order = self.m.order.clone();
        for (position, &block) in order.iter().enumerate() {
            self.m.successors(block).iter().for_each(|&next| ends[next].last_source = position);
        }
        for (position, &block) in order.iter().enumerate() {
            let Ends { entry, last_source, .. } = ends[block];
            let is_header = position > 0 && last_source >= position;
            self.state = if is_header { self.loop_state(entry, &order[position..=last_source]) } else { entry };
            (ends[block].entry, ends[block].heat) = (self.state, Some(f32::INFINITY));
            let start = self.out.len();
            self.rewrite_block(block);
            (ends[block].exit, ends[block].code) = (self.state, (start, self.out.len()));
            let heat = Some(self.m.blocks[block].frequency);
            for &next in self.m.successors(block) {
                if ends[next].heat < heat {
                    (ends[next].entry, ends[next].heat) = (self.state, heat);
                }
            }
        }

        self.m.code.clear();
        for &block in &order {
            let (start, Ends { code, exit, .. }) = (self.m.code.len() as u32, ends[block]);
            self.current = self.out[code.0];
            if let Some(slot) = self.scales.filter(|_| block == order[0]) {
                self.append(|this| this.write_scales(slot));
            }
            self.append_range(code.0..code.1 - 1);
            (self.block, self.current, self.state) = (block, self.out[code.1 - 1], exit);
            if self.m.blocks[block].exit == Exit::Jump {
                self.append(|this| this.conform(ends[this.m.successors(block)[0]].entry));
            }
            self.append_range(code.1 - 1..code.1);
            self.m.blocks[block].code = start..self.m.code.len() as u32;
        }
    }

    fn append_range(&mut self, range: Range<usize>) {
        self.m.code.extend_from_slice(&self.out[range]);
    }

    fn append(&mut self, emit: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        emit(self);
        self.append_range(start..self.out.len());
    }

    /// The state at the head of a loop, given that in which it is entered. Any answer is right, but a good one leaves
    /// the back edge nothing to do.
    fn loop_state(&self, entered: X87State, blocks: &[BlockId]) -> X87State {
        let depth = self.m.blocks[blocks[0]].loop_depth;
        let members = blocks.iter().take(SAMPLED_BLOCKS).filter(|&&block| self.m.blocks[block].loop_depth >= depth);
        let total = members.map(|&block| self.survey.blocks[block]).fold(Demand::default(), |mut total, demand| {
            total.read |= demand.read;
            total.barriers += demand.barriers;
            total.exact_floats += demand.exact_floats;
            total.exact_doubles += demand.exact_doubles;
            total.inexact_doubles += demand.inexact_doubles;
            total.extendeds += demand.extendeds;
            total
        });
        let is_often = |count: f32| count > self.m.blocks[blocks[0]].frequency / 2.0;
        let wants_ambient = total.barriers + total.extendeds;
        let wants_wider = wants_ambient + total.exact_doubles + total.inexact_doubles;
        let precision = if self.survey.may_check && total.exact_floats > 16.0 * wants_wider {
            Precision::Single
        } else if total.exact_doubles > wants_ambient && !is_often(wants_ambient) {
            Precision::Double
        } else if wants_wider > 0.0 {
            Precision::Ambient
        } else {
            entered.precision
        };

        let facts = |entry: &StackEntry| self.survey.values[entry.value];
        let is_read = |entry: &&StackEntry| facts(entry).bit & total.read != 0 && !is_often(total.barriers);
        let variables = entered.stack.iter().filter(is_read).filter(|entry| facts(entry).is_variable).count();
        let mut room = CARRIED_AROUND.saturating_sub(variables + 1);
        let mut stack = Stack::default();
        for entry in entered.stack.iter().filter(is_read) {
            let is_variable = facts(entry).is_variable;
            if stack.len() < CARRIED_AROUND && (is_variable || room > 0) {
                room -= usize::from(!is_variable);
                stack.push_below(StackEntry { value: entry.value, is_saved: !is_variable });
            }
        }
        X87State { stack, precision }
    }

    fn conform(&mut self, target: X87State) {
        while let Some(depth) = self.state.stack.iter().position(|entry| target.stack.depth(entry.value).is_none()) {
            self.evict(depth);
        }
        for entry in target.stack.iter().filter(|entry| entry.is_saved) {
            self.save(entry.value);
        }
        for entry in target.stack.iter().rev() {
            self.fetch(entry.value, &[]);
        }
        // Each exchange sends the top to its place, or starts on another cycle.
        let place = |entry: &StackEntry| target.stack.depth(entry.value).expect("the others were evicted");
        while let Some((depth, entry)) = self.state.stack.iter().enumerate().find(|&(depth, it)| place(it) != depth) {
            self.exchange(if depth == 0 { place(entry) } else { depth });
        }
        self.set_precision(target.precision);
    }
}
