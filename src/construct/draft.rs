//! A function whose blocks are filled in any order, while its module still grows.

use bumpalo::Bump;
use cranelift_entity::SecondaryMap;

use super::{BodyBuilder, Declaration};
use crate::config::Config;
use crate::ir::metadata::NodeId;
use crate::ir::{Block, BlockData, Fault, Function, GlobalId, Module, Op, Pos, Result, Type, Value};
use crate::verify;

/// It holds what a [`BodyBuilder`] would, and borrows the module for one step at a time. It has no phis.
#[derive(Debug)]
pub struct Draft {
    pub f: Function,
    /// Where instructions go.
    pub block: Block,
    lists: SecondaryMap<Block, Vec<Value>>,
    origin: Pos,
    frame_bytes: u64,
    has_identities: bool,
}

impl Draft {
    /// With no declaration, it is a stand-in that is never finished.
    pub fn new(module: &Module, declared: Option<(GlobalId, Declaration)>) -> Self {
        let mut b = BodyBuilder::new(module, &Config::default());
        let params = declared.map(|(id, declaration)| b.begin_function(id, declaration, 0)).unwrap_or_default();
        let block = b.f.blocks.push(BlockData { params, ..BlockData::default() });
        if let Some((_, declaration)) = declared {
            b.begin_code(declaration).expect("a call with no arguments is valid");
        }
        let mut lists = SecondaryMap::new();
        lists[block] = b.list;
        Self { f: b.f, block, lists, origin: 0, frame_bytes: 0, has_identities: false }
    }

    pub fn is_terminated(&self, block: Block) -> bool {
        self.lists[block].last().is_some_and(|&last| self.f.op(last).is_terminator())
    }

    /// Gives all that is added from now on this location.
    pub fn locate(&mut self, node: NodeId) {
        self.origin += 1;
        self.f.locations.push((self.origin, node));
    }

    /// Adds to the current block.
    pub fn build<T>(&mut self, module: &Module, step: impl FnOnce(&mut BodyBuilder) -> Result<T>) -> Result<T> {
        let (was_terminated, len) = (self.is_terminated(self.block), self.lists[self.block].len());
        let mut b = BodyBuilder::new(module, &Config::default());
        self.exchange(&mut b);
        let result = step(&mut b);
        self.exchange(&mut b);
        if was_terminated && self.lists[self.block].len() != len {
            return Err(Fault::unlocated(format!("block {} has ended; switch to another to go on", self.block)));
        }
        // Variables may change from one instruction to the next, so each has a point of its own.
        if let Some(&(_, node)) =
            self.f.locations.last().filter(|_| self.origin != 0 && self.lists[self.block].len() != len)
        {
            self.locate(node);
        }
        result
    }

    /// Adds to the start of the function. A slot that is made here is part of the frame.
    pub fn build_first<T>(&mut self, module: &Module, step: impl FnOnce(&mut BodyBuilder) -> Result<T>) -> Result<T> {
        let block = std::mem::replace(&mut self.block, Function::ENTRY);
        let later = std::mem::take(&mut self.lists[Function::ENTRY]);
        let origin = std::mem::take(&mut self.origin);
        let result = self.build(module, step);
        self.lists[Function::ENTRY].extend(later);
        (self.block, self.origin) = (block, origin);
        result
    }

    fn exchange(&mut self, b: &mut BodyBuilder) {
        (b.block, b.origin) = (self.block, self.origin);
        std::mem::swap(&mut self.f, &mut b.f);
        std::mem::swap(&mut self.lists[self.block], &mut b.list);
        std::mem::swap(&mut self.frame_bytes, &mut b.frame_bytes);
        std::mem::swap(&mut self.has_identities, &mut b.has_identities);
    }

    /// Orders the blocks and checks the control flow. A block that nothing leads to needs no terminator.
    pub fn finish(mut self, module: &Module, arena: &Bump) -> Result<Function> {
        let open_end = self.f.add(Op::Unreachable, Type::VOID, &[], 0);
        for block in self.f.blocks.keys() {
            let list = if self.is_terminated(block) { &self.lists[block][..] } else { &[open_end] };
            self.f.blocks[block].insts = self.f.lists.add(list);
        }
        self.f.reorder(arena);
        if let Some(block) = self.f.order.iter().find(|&&block| !self.is_terminated(block)) {
            return Err(Fault::unlocated(format!("block {block} needs a terminator, such as ret or jump")));
        }
        verify::landing_pads(&self.f)?;
        verify::dominance(module, &self.f, arena)?;
        if self.has_identities {
            super::body::remove_identities(&mut self.f, arena);
        }
        super::tail_calls::settle(&mut self.f, &Config::default())?;
        Ok(self.f)
    }
}
