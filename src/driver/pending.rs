//! Stand-ins for stages that have not landed. Whoever lands one deletes it here and fixes the `use`.

use crate::ir::{Context, Fault, Function, Module, Result};

pub mod print {
    use super::*;
    pub fn function(_: &Module, f: &Function) -> String {
        format!("{f:#?}")
    }
}

#[derive(Default)]
pub struct MachFunction {}

impl MachFunction {
    pub fn print(&self, _: &Module) -> String {
        String::new()
    }
}

pub mod lower {
    use super::*;
    pub fn run(_: &Function, _: &Context, _: &mut MachFunction) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Allocator {}

impl Allocator {
    pub fn run(&mut self, _: &mut MachFunction, _: &Context) -> Result<()> {
        Ok(())
    }
}

pub mod emit {
    use super::*;
    pub fn run(_: &MachFunction, _: &Context, _: &mut crate::x86::listing::Listing) -> Result<()> {
        Ok(())
    }
}
