//! Stand-ins for stages that have not landed. Whoever lands one deletes it here and fixes the `use`.

use crate::ir::{Context, Fault, Function, Module, Result};

pub mod print {
    use super::*;
    pub fn function(_: &Module, f: &Function) -> String {
        format!("{f:#?}")
    }
}
