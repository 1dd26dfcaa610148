//! `!llvm.module.flags`: settings for a whole module, each with a rule for when modules are linked.

use rustc_hash::FxHashSet;

use crate::attributes::{self, Argument};
use crate::ir::metadata::{MdValue, Metadata};
use crate::ir::{Module, Result};

pub fn read_module_flags(module: &mut Module, metadata: &dyn Metadata) -> Result<()> {
    let mut seen = FxHashSet::default();
    for id in metadata.named("llvm.module.flags")?.into_iter().filter(|&id| seen.insert(id)) {
        let node = metadata.node(id)?;
        let [_, (_, MdValue::String(name)), (_, value), ..] = &node.fields[..] else { continue };
        let text = if let MdValue::String(text) = value { &text[..] } else { b"" };
        attributes::module_flag(
            module,
            name,
            Argument { text, ..Argument::number(value.int().unwrap_or(0) as u64) },
            id,
        )?;
    }
    Ok(())
}
