//! What every pass is given besides the function.

use std::cell::RefCell;
use std::collections::BTreeMap;

use bumpalo::Bump;

use super::{Module, Value};
use crate::config::Config;
use crate::target::Features;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module<'a>,
    /// As it applies to this function: `optimize` is off for an `optnone` one.
    pub config: &'a Config,
    /// Scratch memory, which is reset between passes.
    pub arena: &'a Bump,
    /// Present if the user asked for statistics.
    pub stats: Option<&'a Stats>,
    /// Present if the user asked to see functions between passes.
    pub lineage: Option<&'a Lineage>,
}

/// How often each thing happened, by name.
pub type Stats = RefCell<BTreeMap<String, u64>>;

/// Pairs of a value and something that it became, such as one of its halves or a register.
pub type Lineage = RefCell<Vec<(String, String)>>;

impl Context<'_> {
    /// Whether the function's processor has all of these.
    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.config.features.contains(features)
    }

    #[inline]
    pub fn count(&self, name: impl FnOnce() -> String) {
        if let Some(stats) = self.stats {
            *stats.borrow_mut().entry(name()).or_default() += 1;
        }
    }

    #[inline]
    pub fn trace(&self, pairs: impl Iterator<Item = (Value, impl ToString)>) {
        if let Some(lineage) = self.lineage {
            lineage.borrow_mut().extend(pairs.map(|(value, heir)| (value.to_string(), heir.to_string())));
        }
    }
}
