//! Where a module and its function bodies come from: a reader, or the builder.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::debug;
use crate::ir::metadata::BuiltMetadata;
use crate::ir::metadata::Metadata;
use crate::ir::{Function, GlobalId, Module, Result};
use crate::read::{BodyReader, Program};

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
