//! Branches within a block: a few instructions that are skipped, or that lie out of line after the function.

use super::Emitter;
use crate::x86::Cc;
use crate::x86::listing::{Item, Label};

/// A run of instructions that has been opened, and has yet to rejoin the block.
#[derive(Clone, Copy)]
pub enum Detour {
    Skipped { to: Label },
    Aside { entrance: Label, first_item: usize },
}

pub struct Aside {
    items: Vec<Item>,
    entrance: Label,
    depth: u32,
}

impl Emitter<'_> {
    pub(super) fn skip_if(&mut self, cc: Cc) {
        let to = self.new_label();
        self.out.items.push(Item::Jump(Some(cc), to));
        self.detour = Some(Detour::Skipped { to });
    }

    pub(super) fn aside_if(&mut self, cc: Cc) {
        let entrance = self.new_label();
        self.out.items.push(Item::Jump(Some(cc), entrance));
        self.detour = Some(Detour::Aside { entrance, first_item: self.out.items.len() });
    }

    pub(super) fn rejoin(&mut self) {
        match self.detour.take().expect("a detour is open") {
            Detour::Skipped { to } => self.out.items.push(Item::Bind(to)),
            Detour::Aside { entrance, first_item } => {
                let mut items: Vec<_> = self.line.map(Item::Line).into_iter().collect();
                items.extend(self.out.items.drain(first_item..));
                items.push(Item::Jump(None, self.label_here()));
                self.asides.push(Aside { items, entrance, depth: self.depth });
            }
        }
    }

    pub(super) fn emit_asides(&mut self) {
        for Aside { items, entrance, depth } in std::mem::take(&mut self.asides) {
            self.resume_at(entrance, depth);
            self.out.items.extend(items);
        }
    }
}
