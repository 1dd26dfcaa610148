//! An error in the input, as the stages pass it around.

/// A byte offset into the source text.
pub type Pos = u32;

pub type Result<T> = std::result::Result<T, Fault>;

/// Boxed, so that a `Result` of a small value stays in registers.
#[derive(Clone, Debug)]
pub struct Fault(Box<(Option<Pos>, String)>);

impl Fault {
    #[cold]
    pub fn at(pos: Pos, message: impl Into<String>) -> Self {
        Self(Box::new((Some(pos), message.into())))
    }

    /// A fault that no one place in the text is to blame for.
    #[cold]
    pub fn unlocated(message: impl Into<String>) -> Self {
        Self(Box::new((None, message.into())))
    }

    pub fn pos(&self) -> Option<Pos> {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }
}
