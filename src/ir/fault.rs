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

/// Keeps, of the faults that it is given, the one that stands first in the text.
#[derive(Default)]
pub struct FirstFault(Option<Fault>);

impl FirstFault {
    #[cold]
    pub fn add(&mut self, fault: Fault) {
        if self.0.as_ref().is_none_or(|first| fault.pos() < first.pos()) {
            self.0 = Some(fault);
        }
    }

    #[inline]
    pub fn note(&mut self, result: Result<()>) {
        if let Err(fault) = result {
            self.add(fault);
        }
    }

    pub fn pos(&self) -> Option<Pos> {
        self.0.as_ref().map(|fault| fault.pos().unwrap_or(0))
    }

    #[inline]
    pub fn take(&mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), Err)
    }
}
