//! The readers of LLVM IR, and the program that they make of one input or several.

mod bitcode;
mod link;
mod program;
mod sources;
mod text;

pub use bitcode::is_bitcode;
pub use program::{BodyReader, Program};
pub use sources::Sources;

/// An input whose pages can be given back, since the system fetches them again if they are read.
pub trait MappedInput: std::fmt::Debug + Send + Sync + std::panic::RefUnwindSafe {
    fn release(&self);
}

#[derive(Clone, Debug, Default)]
pub struct MappedInputs(pub Vec<std::sync::Arc<dyn MappedInput>>);

impl MappedInputs {
    pub fn release(&self) {
        self.0.iter().for_each(|input| input.release());
    }
}
