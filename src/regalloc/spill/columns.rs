//! Gives each value that leaves its block, or is passed, a column of the table of distances.
//!
//! It keeps the column from its definition to its [`super::survey::Origin::end`], and then another may have it.
//! So each block's row is about as long as the number of values that are alive there.

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::cycles::Cycles;
use super::survey::{Mention, NEVER, SpillSurvey};
use crate::ir::Table;
use crate::x86::{BlockId, MachFunction, VReg};

/// Rows come in pieces that fill a vector register.
pub const PIECE: usize = 4;

/// Cells for each instruction. Past that, the table would be quadratic.
const BUDGET: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct Row {
    /// Its place in the table, in pieces.
    pub pieces: (u32, u32),
    /// A stub that shares no value has its target's pieces.
    pub is_borrowed: bool,
    /// Of values that have a column.
    mentions: (u32, u32),
    /// For a header, the latest value of each column.
    owners: (u32, u32),
}

pub struct Columns<'a> {
    /// Past the end of every row, for a value that has none.
    pub of: Table<'a, VReg, u32>,
    pub rows: Table<'a, BlockId, Row>,
    pub pieces: usize,
    mentions: BumpVec<'a, Mention>,
    owners: BumpVec<'a, VReg>,
}

impl<'a> Columns<'a> {
    /// `None` if the table would be too large.
    pub fn new(m: &MachFunction, cycles: &Cycles, survey: &SpillSurvey, arena: &'a Bump) -> Option<Self> {
        let mut this = Self {
            of: Table::new(arena, m.vreg_count as usize, u32::MAX),
            rows: Table::new(arena, m.blocks.len(), Row::default()),
            pieces: 0,
            mentions: BumpVec::with_capacity_in(m.code.len(), arena),
            owners: BumpVec::new_in(arena),
        };
        let (mut owners, mut budget) = (BumpVec::<(VReg, u32)>::new_in(arena), BUDGET * m.code.len());
        for &block in &m.order {
            let (start, first_mention, mut column) = (m.blocks[block].code.start, this.mentions.len() as u32, 0);
            while owners.pop_if(|&mut (_, end)| end <= start).is_some() {}
            for &mention in survey.mentions_in(block) {
                let end = survey.origins[mention.value].end;
                if end == 0 {
                    continue;
                }
                this.mentions.push(mention);
                if mention.first_use == NEVER {
                    column += owners[column..].iter().take_while(|&&(_, end)| end > start).count();
                    match owners.get_mut(column) {
                        Some(owner) => *owner = (mention.value, end),
                        None => owners.push((mention.value, end)),
                    }
                    this.of[mention.value] = column as u32;
                }
            }
            budget = budget.checked_sub(owners.len())?;

            let (row, first_piece) = (&mut this.rows[block], this.pieces as u32);
            row.is_borrowed = !survey.blocks[block].shares && cycles.is_stub(m, block);
            this.pieces += if row.is_borrowed { 0 } else { owners.len().div_ceil(PIECE) };
            (row.pieces, row.mentions) =
                ((first_piece, this.pieces as u32), (first_mention, this.mentions.len() as u32));
            if cycles.is_header(block) {
                row.owners = (this.owners.len() as u32, (this.owners.len() + owners.len()) as u32);
                this.owners.extend(owners.iter().map(|&(value, _)| value));
            }
        }
        for &block in &m.order {
            if this.rows[block].is_borrowed {
                this.rows[block].pieces = this.rows[m.successors(block)[0]].pieces;
            }
        }
        Some(this)
    }

    #[inline]
    pub fn mentions_in(&self, block: BlockId) -> &[Mention] {
        let (start, end) = self.rows[block].mentions;
        &self.mentions[start as usize..end as usize]
    }

    pub fn owners_at(&self, header: BlockId) -> &[VReg] {
        let (start, end) = self.rows[header].owners;
        &self.owners[start as usize..end as usize]
    }

    #[inline]
    pub fn pieces_of(&self, block: BlockId) -> std::ops::Range<usize> {
        let (start, end) = self.rows[block].pieces;
        start as usize..end as usize
    }
}
