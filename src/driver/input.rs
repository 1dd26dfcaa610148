//! Where a module and its function bodies come from: a reader, or the builder.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::debug;
use crate::ir::metadata::BuiltMetadata;
use crate::ir::metadata::Metadata;
use crate::ir::{Function, GlobalId, GlobalKind, Module, Result};
use crate::read::{BodyReader, Program};

/// About how many times longer the text of a function is than its bitcode.
const TEXT_PER_BITCODE_BYTE: usize = 8;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Read(&'a Program<'a>),
    Built(&'a Module<'a>, &'a [Function], &'a BuiltMetadata),
}

/// One worker's way to the bodies.
pub enum Bodies<'a> {
    Read(BodyReader<'a>, &'a dyn Metadata),
    Built(FxHashMap<GlobalId, &'a Function>),
}

impl<'a> Input<'a> {
    pub fn module(self) -> &'a Module<'a> {
        let (Self::Read(Program { module, .. }) | Self::Built(module, ..)) = self;
        module
    }

    /// How much work a function is, in bytes of text.
    pub fn size_of(self, id: GlobalId) -> usize {
        let GlobalKind::Function { body: Some(body), .. } = &self.module()[id].kind else { return 0 };
        match self {
            Self::Read(program) if program.is_bitcode_at(body.start) => body.len() * TEXT_PER_BITCODE_BYTE,
            _ => body.len(),
        }
    }

    pub fn bodies(self, config: &Config) -> Bodies<'a> {
        match self {
            Self::Read(program) => Bodies::Read(BodyReader::new(program, config), program),
            Self::Built(_, functions, _) => Bodies::Built(functions.iter().map(|f| (f.id, f)).collect()),
        }
    }
}

impl Bodies<'_> {
    pub fn fetch(&mut self, id: GlobalId, f: &mut Function, arena: &Bump) -> Result<()> {
        match self {
            Self::Read(reader, metadata) => {
                reader.read(id, f, arena)?;
                debug::apply_records(f, *metadata, arena)?;
            }
            Self::Built(functions) => f.clone_from(functions[&id]),
        }
        Ok(())
    }
}
