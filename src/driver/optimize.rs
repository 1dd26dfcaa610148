//! `--optimize`: two parallel sweeps over a module, before any code is generated.
//!
//! The first reads each function. The second goes up the call graph, inlines and simplifies. Loops are
//! left until a function is compiled, so they are worked on once, and only in functions that are still needed.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use cranelift_entity::{EntitySet, SecondaryMap};

use super::failure::Failure;
use super::input::Input;
use super::report::{Inspection, Report};
use super::schedule;
use super::worker::Worker;
use crate::assemble::Job;
use crate::config::Optimizations;
use crate::ir::{CallFlags, Function, GlobalId, Module};
use crate::opt::ipo::call_graph::{self, CallGraph, GlobalMention};
use crate::opt::ipo::conventions::Conventions;
use crate::opt::ipo::{Callee, Callees};
use crate::read::MappedInputs;

/// The input's pages are given back whenever this much more of it has been read, since the bodies take their place.
const BYTES_BETWEEN_RELEASES: usize = 2 << 20;

type CalleeMap = SecondaryMap<GlobalId, Option<Box<Callee>>>;
type Mentions = SecondaryMap<GlobalId, Vec<GlobalMention>>;

pub struct Optimized {
    bodies: CalleeMap,
    conventions: Option<Conventions>,
    /// The definitions that nothing needs.
    pub dropped: EntitySet<GlobalId>,
}

impl Optimized {
    pub fn fetch(&self, id: GlobalId, f: &mut Function) {
        f.clone_from(&self.bodies[id].as_ref().expect("it is not dropped").body);
        self.conventions.iter().for_each(|conventions| conventions.apply(f));
    }
}

/// A function on its way through the second sweep.
struct Stages {
    /// As it was read, if a job before its own may meet a call to it.
    shared: Option<Box<Callee>>,
    /// As it was read, otherwise. Its job takes it, so that the memory serves the next result.
    private: Mutex<Option<Box<Callee>>>,
    /// `None` for a job that failed.
    optimized: OnceLock<Option<Box<Callee>>>,
}

/// What the job at one place in the bottom-up order may see.
struct Progress<'a> {
    module: &'a Module<'a>,
    graph: &'a CallGraph,
    places: &'a SecondaryMap<GlobalId, Option<usize>>,
    stages: &'a [Stages],
    place: usize,
}

impl Callees for Progress<'_> {
    fn get(&self, id: GlobalId) -> Option<&Callee> {
        // Jobs start in order, so an earlier one is running or done.
        let place = self.places[id]?;
        let stages = &self.stages[place];
        if place < self.place { stages.optimized.wait().as_deref() } else { stages.shared.as_deref() }
    }

    fn has_one_use(&self, id: GlobalId) -> bool {
        let usage = self.graph.usage[id];
        // A `linkonce` one goes from this object, though others may keep their copies.
        let is_dropped = self.module[id].is_discardable() && self.module[id].is_defined();
        is_dropped && usage.calls == 1 && !usage.is_exposed && self.places[id] < Some(self.place)
    }
}

pub struct Sweeps<'a> {
    pub input: Input<'a>,
    pub job: Job<'a>,
    pub inspection: &'a Inspection,
    pub threads: usize,
    pub mapped_inputs: &'a MappedInputs,
}

impl Sweeps<'_> {
    /// `sizes` are those of the module's definitions.
    pub fn run(&self, sizes: &[usize], report: &mut Report) -> Result<Optimized, Failure> {
        let Job { module, config, .. } = self.job;
        let (mut bodies, mut mentions) = self.read(sizes, report)?;
        let graph = self.drop_unreachable(&mut bodies, &mentions);
        self.inline_bottom_up(&graph, &mut bodies, &mut mentions, report)?;
        let graph = self.drop_unreachable(&mut bodies, &mentions);

        let live = bodies.values().flatten().map(|callee| (&callee.body, &mentions[callee.body.id][..]));
        let conventions = config.optimizes(Optimizations::FASTCC).then(|| Conventions::new(module, &graph, live));
        let mut dropped = EntitySet::new();
        for id in module.globals.keys().filter(|&id| module[id].is_defined() && !graph.usage[id].is_reachable) {
            dropped.insert(id);
        }
        Ok(Optimized { bodies, conventions, dropped })
    }

    fn read(&self, sizes: &[usize], report: &mut Report) -> Result<(CalleeMap, Mentions), Failure> {
        let (mut bodies, mut mentions) = (CalleeMap::new(), Mentions::new());
        let bytes_read = &AtomicUsize::new(0);
        let new_worker = || {
            let mut worker = Worker::new(self.input, self.job, self.inspection);
            move |number: usize| {
                let outcome = worker.read(self.job.module.definitions[number]);
                let before = bytes_read.fetch_add(sizes[number], Relaxed);
                if before / BYTES_BETWEEN_RELEASES < (before + sizes[number]) / BYTES_BETWEEN_RELEASES {
                    self.mapped_inputs.release();
                }
                outcome.map(|done| done.map(with_mentions))
            }
        };
        report.gather(
            |merge| schedule::run(sizes, self.threads, new_worker, merge),
            |(callee, own): (Box<Callee>, _)| {
                let id = callee.body.id;
                bodies[id] = Some(callee);
                mentions[id] = own;
            },
        )?;
        self.mapped_inputs.release();
        Ok((bodies, mentions))
    }

    fn drop_unreachable(&self, bodies: &mut CalleeMap, mentions: &Mentions) -> CallGraph {
        let drops_unused = self.job.config.allows(Optimizations::GLOBALDCE);
        let graph = CallGraph::new(self.job.module, drops_unused, |id| &mentions[id]);
        bodies.iter_mut().filter(|(id, _)| !graph.usage[*id].is_reachable).for_each(|(_, body)| *body = None);
        graph
    }

    fn inline_bottom_up(
        &self,
        graph: &CallGraph,
        bodies: &mut CalleeMap,
        mentions: &mut Mentions,
        report: &mut Report,
    ) -> Result<(), Failure> {
        let functions: Vec<GlobalId> = graph.bottom_up.iter().copied().filter(|&id| bodies[id].is_some()).collect();
        let (mut places, mut is_mentioned, mut stages) = (SecondaryMap::new(), EntitySet::new(), Vec::new());
        for (place, &id) in functions.iter().enumerate() {
            places[id] = Some(place);
            mentions[id].iter().for_each(|mention| _ = is_mentioned.insert(mention.id));
            let usage = graph.usage[id];
            let is_shared =
                is_mentioned.contains(id) || usage.is_exposed || usage.call_flags.contains(CallFlags::ALWAYS_INLINE);
            let (shared, private) = if is_shared { (bodies[id].take(), None) } else { (None, bodies[id].take()) };
            stages.push(Stages { shared, private: Mutex::new(private), optimized: OnceLock::new() });
        }

        let module = self.job.module;
        let views: Vec<Progress> = (0..stages.len())
            .map(|place| Progress { module, graph, places: &places, stages: &stages, place })
            .collect();
        let new_worker = || {
            let (mut worker, views) = (Worker::new(self.input, self.job, self.inspection), &views);
            move |place: usize| {
                let Stages { shared, private, optimized } = &views[place].stages[place];
                let private = private.lock().expect("only this job takes the lock").take();
                let Callee { body, .. } = private.as_deref().or(shared.as_deref()).expect("it is one or the other");
                let publish = |(callee, own)| {
                    optimized.get_or_init(|| Some(callee));
                    (body.id, own)
                };
                let outcome = worker.inline_into(body, &views[place]).map(|done| done.map(with_mentions).map(publish));
                optimized.get_or_init(|| None);
                outcome
            }
        };
        report.gather(
            |merge| schedule::run(&vec![0; stages.len()], self.threads, new_worker, merge),
            |(id, own)| mentions[id] = own,
        )?;
        for (id, stages) in functions.into_iter().zip(stages) {
            bodies[id] = stages.optimized.into_inner().flatten();
        }
        Ok(())
    }
}

fn with_mentions(callee: Box<Callee>) -> (Box<Callee>, Vec<GlobalMention>) {
    let mentions = call_graph::mentions(&callee.body);
    (callee, mentions)
}
