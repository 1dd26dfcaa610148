//! The values that are in registers at one point.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use crate::ir::Table;
use crate::x86::VReg;

/// A value that is in a register.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: VReg,
    /// The virtual register that holds it here.
    pub name: VReg,
    pub next_use: f32,
    /// Its home holds it too.
    pub is_stored: bool,
    /// On entry to a block: `name` is one of the block's parameters, old or new.
    pub is_passed: bool,
    /// It was voted in at the start of this block, and has not been used since.
    pub is_untouched: bool,
}

impl Held {
    pub fn new(value: VReg, next_use: f32) -> Self {
        Self { value, name: value, next_use, is_stored: false, is_passed: false, is_untouched: false }
    }
}

pub fn find(held: &[Held], value: VReg) -> Option<&Held> {
    held.iter().find(|it| it.value == value)
}

/// A set of them, in which finding one takes no search.
pub struct Holdings<'a> {
    all: BumpVec<'a, Held>,
    /// By class.
    counts: [usize; 2],
    /// Right only for the values that are held.
    indices: Table<'a, VReg, u32>,
}

impl<'a> Holdings<'a> {
    pub fn new(values: usize, arena: &'a Bump) -> Self {
        Self { all: BumpVec::with_capacity_in(16, arena), counts: [0; 2], indices: Table::new(arena, values, 0) }
    }

    #[inline]
    pub fn all(&self) -> &[Held] {
        &self.all
    }

    #[inline]
    pub fn count(&self, class: usize) -> usize {
        self.counts[class]
    }

    #[inline]
    pub fn get(&mut self, value: VReg) -> Option<&mut Held> {
        self.all.get_mut(self.indices[value] as usize).filter(|held| held.value == value)
    }

    #[inline]
    pub fn add(&mut self, held: Held) {
        self.indices[held.value] = self.all.len() as u32;
        self.counts[held.value.class() as usize] += 1;
        self.all.push(held);
    }

    /// Of a value that is held.
    #[inline]
    pub fn remove(&mut self, value: VReg) {
        let (index, last) = (self.indices[value], self.all[self.all.len() - 1].value);
        self.all.swap_remove(index as usize);
        self.counts[value.class() as usize] -= 1;
        self.indices[last] = index;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.all.clear();
        self.counts = [0; 2];
    }
}
