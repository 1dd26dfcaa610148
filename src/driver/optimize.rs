//! `--optimize`: two parallel sweeps over a module, before any code is generated.
//!
//! The first reads each function. The second goes up the call graph, inlines and simplifies. Loops are
//! left until a function is compiled, so they are worked on once, and only in functions that are still needed.

use std::sync::OnceLock;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::failure::Failure;
use super::input::Input;
use super::report::{Inspection, Report};
use super::schedule;
use super::worker::Worker;
use crate::assemble::Job;
use crate::config::Optimizations;
use crate::ir::{Function, GlobalId, Linkage, Module};
use crate::opt::ipo::call_graph::{self, CallGraph, GlobalMention};
use crate::opt::ipo::conventions::Conventions;
use crate::opt::ipo::{Callee, Callees};

pub struct Optimized {
    bodies: SecondaryMap<GlobalId, Option<Box<Function>>>,
    conventions: Option<Conventions>,
    /// The definitions that nothing needs.
    pub dropped: EntitySet<GlobalId>,
}

impl Optimized {
    pub fn fetch(&self, id: GlobalId, f: &mut Function) {
        f.clone_from(self.bodies[id].as_ref().expect("it is not dropped"));
        self.conventions.iter().for_each(|conventions| conventions.apply(f));
    }
}

/// What the job at one place in the bottom-up order may see.
#[derive(Clone, Copy)]
struct Progress<'a> {
    module: &'a Module<'a>,
    graph: &'a CallGraph,
    places: &'a SecondaryMap<GlobalId, Option<usize>>,
    early: &'a [Callee],
    /// `None` for a job that failed.
    late: &'a [OnceLock<Option<Callee>>],
    place: usize,
}

impl Callees for Progress<'_> {
    fn get(&self, id: GlobalId) -> Option<&Callee> {
        // Jobs start in order, so an earlier one is running or done.
        let place = self.places[id]?;
        if place < self.place { self.late[place].wait().as_ref() } else { Some(&self.early[place]) }
    }

    fn has_one_use(&self, id: GlobalId) -> bool {
        let usage = self.graph.usage[id];
        let is_local = matches!(self.module[id].linkage, Linkage::Internal | Linkage::Private);
        is_local && usage.calls == 1 && !usage.is_exposed && self.places[id] < Some(self.place)
    }
}

type Mentions = SecondaryMap<GlobalId, Vec<GlobalMention>>;

pub fn run(
    input: Input,
    job: Job,
    inspection: &Inspection,
    sizes: &[usize],
    threads: usize,
    report: &mut Report,
) -> Result<Optimized, Failure> {
    let module = job.module;
    let (mut early, mut mentions) = (Vec::with_capacity(sizes.len()), Mentions::new());
    let new_worker = || {
        let mut worker = Worker::new(input, job, inspection);
        move |number: usize| worker.read(module.definitions[number]).map(|done| done.map(with_mentions))
    };
    report.gather(
        |merge| schedule::run(sizes, threads, new_worker, merge),
        |(callee, own): (Callee, _)| {
            mentions[callee.body.id] = own;
            early.push(callee);
        },
    )?;

    let graph = &call_graph(job, &mentions);
    let mut places = SecondaryMap::new();
    early.iter().for_each(|callee| places[callee.body.id] = graph.usage[callee.body.id].is_reachable.then_some(0));
    early.retain(|callee| places[callee.body.id].is_some());
    let functions: Vec<GlobalId> = graph.bottom_up.iter().copied().filter(|&id| places[id].is_some()).collect();
    functions.iter().enumerate().for_each(|(place, &id)| places[id] = Some(place));
    early.sort_by_cached_key(|callee| places[callee.body.id].map(|place| place as i64));

    let late: Vec<OnceLock<Option<Callee>>> = functions.iter().map(|_| OnceLock::new()).collect();
    let views: Vec<Progress> = (0..late.len())
        .map(|place| Progress { module, graph, places: &places, early: &early, late: &late, place })
        .collect();
    let new_worker = || {
        let (mut worker, views) = (Worker::new(input, job, inspection), &views);
        move |place: usize| {
            let view = &views[place];
            let outcome = worker.inline_into(&view.early[place].body, view);
            let publish = |(callee, own)| {
                view.late[place].get_or_init(|| Some(callee));
                (view.early[place].body.id, own)
            };
            let outcome = outcome.map(|done| done.map(with_mentions).map(publish));
            view.late[place].get_or_init(|| None);
            outcome
        }
    };
    report.gather(
        |merge| schedule::run(&vec![0; late.len()], threads, new_worker, merge),
        |(id, own)| mentions[id] = own,
    )?;
    drop(views);
    drop(early);

    let graph = call_graph(job, &mentions);
    let mut bodies = SecondaryMap::<_, Option<Box<Function>>>::new();
    for Callee { body, .. } in
        late.into_iter().filter_map(|done| done.into_inner()?).filter(|it| graph.usage[it.body.id].is_reachable)
    {
        let id = body.id;
        bodies[id] = Some(Box::new(body));
    }
    let live = bodies.values().filter_map(Option::as_deref).map(|body| (body, &mentions[body.id][..]));
    let conventions = job.config.optimizes(Optimizations::FASTCC).then(|| Conventions::new(module, &graph, live));
    let mut dropped = EntitySet::new();
    module
        .globals
        .keys()
        .filter(|&id| module[id].is_defined() && !graph.usage[id].is_reachable)
        .for_each(|id| _ = dropped.insert(id));
    Ok(Optimized { bodies, conventions, dropped })
}

fn call_graph(job: Job, mentions: &Mentions) -> CallGraph {
    CallGraph::new(job.module, job.config.allows(Optimizations::GLOBALDCE), |id| &mentions[id])
}

fn with_mentions(callee: Callee) -> (Callee, Vec<GlobalMention>) {
    let mentions = call_graph::mentions(&callee.body);
    (callee, mentions)
}
