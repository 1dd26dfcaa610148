//! What every pass is given besides the function.

use std::cell::RefCell;
use std::collections::BTreeMap;

use bumpalo::Bump;

use super::Module;
use crate::config::Config;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module<'a>,
    /// As it applies to this function: `optimize` is off for an `optnone` one.
    pub config: &'a Config,
    /// Scratch memory, which is reset between functions.
    pub arena: &'a Bump,
    /// Present if the user asked for statistics.
    pub stats: Option<&'a Stats>,
}

/// How often each thing happened, by name.
pub type Stats = RefCell<BTreeMap<String, u64>>;

impl Context<'_> {
    #[inline]
    pub fn count(&self, name: impl FnOnce() -> String) {
        if let Some(stats) = self.stats {
            *stats.borrow_mut().entry(name()).or_default() += 1;
        }
    }
}
