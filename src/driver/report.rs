//! Ways of looking inside a compilation, and what they find.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Snapshot;
use crate::ir::Fault;

#[derive(Clone, Default, Debug)]
pub struct Inspection {
    /// The passes after which to take a snapshot.
    pub passes: Vec<&'static str>,
    /// The functions to take snapshots of; all of them, if this is empty.
    pub functions: Vec<String>,
    pub times: bool,
    pub stats: bool,
}

#[derive(Default, Debug)]
pub struct Report {
    /// In source order, up to and including a function that failed.
    pub snapshots: Vec<Snapshot>,
    /// Summed over all threads, in the order that the passes first ran.
    pub times: Vec<(&'static str, Duration)>,
    pub stats: BTreeMap<String, u64>,
    /// Each with its group, as [`crate::ir::Warnings::take`] gives them.
    pub warnings: Vec<(Fault, &'static str)>,
}

impl Inspection {
    pub fn wants(&self, pass: &str, function: &[u8]) -> bool {
        self.passes.contains(&pass)
            && (self.functions.is_empty() || self.functions.iter().any(|name| name.as_bytes() == function))
    }
}

impl Report {
    #[inline]
    pub fn time<T>(&mut self, inspection: &Inspection, pass: &'static str, run: impl FnOnce() -> T) -> T {
        let start = inspection.times.then(Instant::now);
        let result = run();
        if let Some(start) = start {
            self.add_time(pass, start.elapsed());
        }
        result
    }

    fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total += time,
            None => self.times.push((pass, time)),
        }
    }

    pub fn absorb(&mut self, later: Self) {
        self.snapshots.extend(later.snapshots);
        for (pass, time) in later.times {
            self.add_time(pass, time);
        }
        for (name, count) in later.stats {
            *self.stats.entry(name).or_default() += count;
        }
    }
}
