//! Errors and warnings about the input, as the stages pass them around.

use std::collections::BTreeMap;
use std::sync::Mutex;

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

    /// The same fault, with words before its message that say where it is.
    #[cold]
    pub fn within(mut self, place: &str) -> Self {
        self.0.1 = format!("{place}: {}", self.0.1);
        self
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

/// Faults that do not stop a compilation. Each message is kept once, at the first place that gives it.
#[derive(Default, Debug)]
pub struct Warnings(Mutex<BTreeMap<String, (Option<Pos>, &'static str)>>);

impl Warnings {
    /// More than so many help nobody, and each costs a search for its line.
    const MOST: usize = 100;

    pub fn add(&self, warning: Fault) {
        self.add_to("", warning);
    }

    /// `group` is what a C compiler's `-W` flags call it.
    #[cold]
    pub fn add_to(&self, group: &'static str, warning: Fault) {
        let ((pos, message), mut all) = (*warning.0, self.0.lock().expect("warning does not panic"));
        all.entry(message).and_modify(|(first, _)| *first = pos.min(*first)).or_insert((pos, group));
    }

    /// Each with its group, in the order of the input, whichever threads found them.
    pub fn take(&self) -> Vec<(Fault, &'static str)> {
        let all = std::mem::take(&mut *self.0.lock().expect("warning does not panic")).into_iter();
        let mut warnings: Vec<_> =
            all.map(|(message, (pos, group))| (Fault(Box::new((pos, message))), group)).collect();
        super::sort_by_rank(&mut warnings, |(warning, _)| warning.pos().unwrap_or(0));
        if let Some(&[(_, group), ref rest @ ..]) = warnings.get(Self::MOST..) {
            let summary = Fault::unlocated(format!("{} more warnings are not shown", rest.len() + 1));
            warnings.splice(Self::MOST.., [(summary, group)]);
        }
        warnings
    }
}
