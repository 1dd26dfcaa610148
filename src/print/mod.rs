//! IR as text. What the parser or the builder made prints as IR that LLVM accepts; operations that
//! only passes make are spelt `icefold.NAME`, and a folded instruction ends in `; dead`.

mod attributes;
mod body;
mod constants;
mod globals;
mod names;
mod spelling;

pub use globals::module;
pub use names::Names;
pub use spelling::{mnemonic, source_name, type_name};

use crate::ir::{Function, Module};

/// For reading. The caller keeps the names, and so can tell what each stands for.
pub fn function(module: &Module, f: &Function, names: &Names) -> String {
    body::BodyPrinter { module, f, names, labels: &names.labels(f).collect() }.definition()
}
