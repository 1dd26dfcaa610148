//! Takes one function after another through the passes, in the same memory.

use bumpalo::Bump;

use super::failure::{Failure, guarded, within};
use super::input::{Bodies, Input};
use super::optimize::Optimized;
use super::optimizer_passes::{
    FINISHING, INLINING, INLINING_ROUNDS, PROMOTION, SIMPLIFICATION, SIMPLIFICATION_ROUNDS, UNROLLING,
};
use super::pass::{Level, Pass, Run};
use super::pipeline::{PASSES, READING};
use super::report::{Inspection, Report};
use super::snapshot::Snapshot;
use crate::analysis::purity;
use crate::assemble::{Assembler, Compiled, Job};
use crate::config::Config;
use crate::debug::Describer;
use crate::ir::{Contents, Context, Function, FunctionFlags, GlobalId, Lineage, Stats};
use crate::opt::ipo::{Callee, Callees};
use crate::regalloc::Allocator;
use crate::x86::MachFunction;
use crate::x86::listing::Listing;
use crate::{machine_verifier, verify};

/// A function at each of its levels, and the stages that keep memory of their own.
pub struct Buffers<'a> {
    pub id: GlobalId,
    pub bodies: Bodies<'a>,
    pub function: Function,
    pub machine: MachFunction,
    pub allocator: Allocator,
    pub listing: Listing,
    /// Present while calls are inlined.
    pub callees: Option<&'a dyn Callees>,
    pub inlining_depth: u32,
    describer: Describer<'a>,
    assembler: Assembler<'a>,
}

pub struct Worker<'a> {
    job: Job<'a>,
    inspection: &'a Inspection,
    arena: Bump,
    buffers: Buffers<'a>,
}

pub struct Done<T> {
    pub result: T,
    pub report: Report,
}

impl<T> Done<T> {
    pub fn map<U>(self, map: impl FnOnce(T) -> U) -> Done<U> {
        Done { result: map(self.result), report: self.report }
    }
}

pub struct Failed {
    pub failure: Failure,
    pub report: Report,
}

impl<'a> Worker<'a> {
    pub fn new(input: Input<'a>, job: Job<'a>, inspection: &'a Inspection) -> Self {
        let function = Function::default();
        let buffers = Buffers {
            id: function.id,
            bodies: input.bodies(job.config),
            function,
            machine: MachFunction::default(),
            allocator: Allocator::default(),
            listing: Listing::default(),
            callees: None,
            inlining_depth: 0,
            describer: Describer::new(job.metadata),
            assembler: Assembler::new(job),
        };
        Self { job, inspection, arena: Bump::new(), buffers }
    }

    /// Gives nothing for a function that is only checked.
    pub fn compile(
        &mut self,
        id: GlobalId,
        optimized: Option<&Optimized>,
    ) -> Result<Done<Option<Compiled>>, Box<Failed>> {
        self.visit(id, |visit| {
            match optimized {
                Some(optimized) => visit.finish_optimizing(optimized)?,
                None => visit.run(READING)?,
            }
            let global = &visit.job.module[id];
            if !global.is_defined() {
                return Ok(None);
            }
            visit.run(PASSES)?;
            if visit.inspection.stack_usage {
                let Buffers { machine, listing, .. } = &visit.buffers;
                visit.report.note_stack_usage(visit.job.module, global, machine, listing.frame_bytes);
            }
            let stats = visit.inspection.stats.then_some(visit.stats);
            let cx =
                &Context { module: visit.job.module, config: visit.config, arena: visit.arena, stats, lineage: None };
            let assemble = || guarded("assemble", Some(global), || visit.buffers.assemble(cx));
            visit.report.time(visit.inspection, "assemble", assemble).map(Some)
        })
    }

    /// Reads a function, and turns its variables into values.
    pub fn read(&mut self, id: GlobalId) -> Result<Done<Box<Callee>>, Box<Failed>> {
        self.visit(id, |visit| {
            visit.run(READING)?;
            if !purity::has_opaque_flow(&visit.buffers.function, visit.job.module) {
                visit.run(PROMOTION)?;
            }
            // The rest is done once, together with what is inlined.
            visit.buffers.function.contents |= Contents::UNSIMPLIFIED;
            visit.summarize(false)
        })
    }

    pub fn inline_into(&mut self, f: &Function, callees: &'a dyn Callees) -> Result<Done<Box<Callee>>, Box<Failed>> {
        self.buffers.function.clone_from(f);
        (self.buffers.callees, self.buffers.inlining_depth) = (Some(callees), 0);
        self.visit(f.id, |visit| {
            for _ in 0..INLINING_ROUNDS {
                visit.run(INLINING)?;
                visit.simplify()?;
                if !visit.take(Contents::INLINED) {
                    break;
                }
            }
            visit.summarize(true)
        })
    }

    /// After a failure the worker is of no further use.
    fn visit<T>(
        &mut self,
        id: GlobalId,
        work: impl FnOnce(&mut Visit<'a, '_>) -> Result<T, Failure>,
    ) -> Result<Done<T>, Box<Failed>> {
        let Self { job, inspection, ref mut arena, ref mut buffers } = *self;
        let global = &job.module[id];
        let optimize = job.config.optimize && !global.function_flags().contains(FunctionFlags::OPT_NONE);
        let features = job.module.features(job.config, &global.function_attrs());
        let config = &Config { optimize, features, ..*job.config };
        let (mut report, stats) = (Report::default(), Stats::default());
        buffers.id = id;
        let mut visit = Visit { job, inspection, arena, buffers, config, report: &mut report, stats: &stats };
        let outcome = within(global, || work(&mut visit));
        report.stats = stats.into_inner();
        match outcome {
            Ok(result) => Ok(Done { result, report }),
            Err(failure) => Err(Box::new(Failed { failure, report })),
        }
    }
}

/// The work on one function.
struct Visit<'a, 'w> {
    job: Job<'a>,
    inspection: &'a Inspection,
    arena: &'w mut Bump,
    buffers: &'w mut Buffers<'a>,
    config: &'w Config,
    report: &'w mut Report,
    stats: &'w Stats,
}

impl Visit<'_, '_> {
    /// Clears a mark, and says whether it was set.
    fn take(&mut self, mark: Contents) -> bool {
        let contents = &mut self.buffers.function.contents;
        std::mem::replace(contents, *contents - mark).contains(mark)
    }

    fn simplify(&mut self) -> Result<(), Failure> {
        for _ in 0..SIMPLIFICATION_ROUNDS {
            if !self.take(Contents::UNSIMPLIFIED) || purity::has_opaque_flow(&self.buffers.function, self.job.module) {
                break;
            }
            self.run(SIMPLIFICATION)?;
        }
        Ok(())
    }

    fn summarize(&mut self, is_final: bool) -> Result<Box<Callee>, Failure> {
        let Buffers { id, ref mut function, inlining_depth, .. } = *self.buffers;
        let cx =
            &Context { module: self.job.module, config: self.config, arena: self.arena, stats: None, lineage: None };
        let summarize = || {
            guarded("summary", Some(&cx.module[id]), || {
                Ok(Box::new(Callee::new(function, inlining_depth, is_final, cx)))
            })
        };
        self.report.time(self.inspection, "summary", summarize)
    }

    fn finish_optimizing(&mut self, optimized: &Optimized) -> Result<(), Failure> {
        optimized.fetch(self.buffers.id, &mut self.buffers.function);
        if purity::has_opaque_flow(&self.buffers.function, self.job.module) {
            return Ok(());
        }
        self.run(UNROLLING)?;
        self.simplify()?;
        self.run(FINISHING)
    }

    fn run(&mut self, passes: &[Pass]) -> Result<(), Failure> {
        let Self { job, inspection, ref mut arena, ref mut buffers, config, ref mut report, stats } = *self;
        let (module, global) = (job.module, &job.module[buffers.id]);
        let lineage = (!inspection.passes.is_empty()).then(Lineage::default);
        let (stats, lineage) = (inspection.stats.then_some(stats), lineage.as_ref());
        let is_watched = inspection.times || lineage.is_some() || config.verify_each;
        let mut illegal = verify::Illegal::empty();
        for pass in passes {
            let applies = pass.applies(&buffers.function, config);
            if !applies && !is_watched {
                continue;
            }
            // Each pass works in the memory that the last one left in the cache.
            arena.reset();
            let cx = &Context { module, config, arena, stats, lineage };
            if !is_watched {
                guarded(pass.name, Some(global), || buffers.run(pass, cx))?;
                continue;
            }
            let run = || if applies { buffers.run(pass, cx) } else { Ok(()) };
            report.time(inspection, pass.name, || guarded(pass.name, Some(global), run))?;
            illegal |= pass.removes;
            if inspection.wants(pass.name, &global.name) {
                let snapshot = guarded("print", Some(global), || Snapshot::take(pass, buffers, job, cx))?;
                let ir = (inspection.keeps_ir && illegal.is_empty()).then(|| buffers.function.clone());
                report.snapshots.push(Snapshot { ir, ..snapshot });
            }
            if config.verify_each {
                let f = &buffers.function;
                let check = || match pass.level {
                    Level::Ir => verify::function(module, f, cx.arena).and_then(|()| verify::legality(f, illegal)),
                    Level::Machine => machine_verifier::run(&buffers.machine, pass.name != "lower", cx),
                    Level::Listing => machine_verifier::features::verify(&buffers.listing, global.pos, cx),
                };
                guarded(pass.name, Some(global), check).map_err(|failure| match failure.internal {
                    true => failure,
                    false => Failure::internal(pass.name, Some(global), failure.fault.message()),
                })?;
            }
        }
        Ok(())
    }
}

impl Buffers<'_> {
    fn assemble(&mut self, cx: &Context) -> crate::ir::Result<Compiled> {
        let debug = self.describer.function(&self.function, &self.machine, &self.listing, cx)?;
        self.assembler.function(self.id, &self.listing, debug).map_err(|fault| self.function.place_in_input(fault))
    }

    fn run(&mut self, pass: &Pass, cx: &Context) -> crate::ir::Result<()> {
        let outcome = match pass.run {
            Run::Ir(run) => run(&mut self.function, cx),
            Run::Stage(run) => run(self, cx),
        };
        outcome.map_err(|fault| self.function.place_in_input(fault))
    }
}

impl Report {
    /// Runs a sweep over the functions, and absorbs the report of each.
    pub(super) fn gather<T>(
        &mut self,
        sweep: impl FnOnce(&mut dyn FnMut(Done<T>)) -> Result<(), Box<Failed>>,
        mut take: impl FnMut(T),
    ) -> Result<(), Failure> {
        let outcome = sweep(&mut |done| {
            self.absorb(done.report);
            take(done.result);
        });
        outcome.map_err(|failed| {
            self.absorb(failed.report);
            failed.failure
        })
    }
}
