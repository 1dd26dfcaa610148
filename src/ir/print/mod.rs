//! IR as text that LLVM accepts. Operations that only passes make are spelt `icefold.NAME`.

mod spelling;

pub use spelling::{mnemonic, source_name, type_name};
