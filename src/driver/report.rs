//! Ways of looking inside a compilation, and what they find.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Snapshot;
use crate::ir::{Fault, Global, Module};
use crate::x86::{Form, MachFunction};

#[derive(Clone, Default, Debug)]
pub struct Inspection {
    /// The passes after which to take a snapshot.
    pub passes: Vec<&'static str>,
    /// The functions to take snapshots of; all of them, if this is empty.
    pub functions: Vec<String>,
    /// A snapshot of IR also holds the function itself, until legalisation starts to change its signature.
    pub keeps_ir: bool,
    pub times: bool,
    pub stats: bool,
    pub stack_usage: bool,
}

#[derive(Default, Debug)]
pub struct Report {
    /// In source order, up to and including a function that failed.
    pub snapshots: Vec<Snapshot>,
    /// Summed over all threads, in the order that the passes first ran.
    pub times: Vec<(&'static str, Duration)>,
    pub stats: BTreeMap<String, u64>,
    /// A line for each function, in the format of `-fstack-usage`.
    pub stack_usage: Vec<u8>,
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

    /// Counts all that lies below the return address, with the arguments of the largest call.
    pub fn note_stack_usage(&mut self, module: &Module, function: &Global, m: &MachFunction, frame_bytes: u32) {
        let depths = m.code.iter().scan(0, |depth: &mut u32, &inst| {
            *depth = match m.insts[inst].form {
                Form::StackTo(depth) => depth,
                Form::Push => *depth + 4,
                Form::Pop => depth.saturating_sub(4),
                Form::Call(popped) => depth.saturating_sub(popped),
                _ => *depth,
            };
            Some(*depth)
        });
        let (bytes, kind) =
            (frame_bytes + depths.max().unwrap_or(0), if m.rules.dynamic { "dynamic" } else { "static" });
        let rest = format!("\t{bytes}\t{kind}\n");
        self.stack_usage.extend([&module.source_filename[..], b":", &function.name, rest.as_bytes()].concat());
    }

    fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total += time,
            None => self.times.push((pass, time)),
        }
    }

    pub fn absorb(&mut self, later: Self) {
        self.snapshots.extend(later.snapshots);
        self.stack_usage.extend(later.stack_usage);
        for (pass, time) in later.times {
            self.add_time(pass, time);
        }
        for (name, count) in later.stats {
            *self.stats.entry(name).or_default() += count;
        }
    }
}
