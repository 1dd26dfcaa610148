//! Takes one function after another through the passes, in the same memory.

use bumpalo::Bump;

use super::failure::{Failure, guarded, within};
use super::input::{Bodies, Input};
use super::pass::{Level, Pass, Run};
use super::pipeline::PASSES;
use super::report::{Inspection, Report};
use super::snapshot::Snapshot;
use crate::assemble::{Assembler, Compiled, Job};
use crate::config::Config;
use crate::debug::Describer;
use crate::ir::{Context, Function, FunctionFlags, GlobalId, Lineage, Stats};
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
    describer: Describer<'a>,
    assembler: Assembler<'a>,
}

pub struct Worker<'a> {
    job: Job<'a>,
    inspection: &'a Inspection,
    arena: Bump,
    buffers: Buffers<'a>,
}

pub struct Done {
    /// Absent for a function that is only checked.
    pub compiled: Option<Compiled>,
    pub report: Report,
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
            describer: Describer::new(job.metadata),
            assembler: Assembler::new(job),
        };
        Self { job, inspection, arena: Bump::new(), buffers }
    }

    /// After a failure the worker is of no further use.
    pub fn compile(&mut self, id: GlobalId) -> Result<Done, Failed> {
        let (mut report, stats) = (Report::default(), Stats::default());
        let outcome = within(&self.job.module[id], || self.run_passes(id, &mut report, &stats));
        report.stats = stats.into_inner();
        match outcome {
            Ok(compiled) => Ok(Done { compiled, report }),
            Err(failure) => Err(Failed { failure, report }),
        }
    }

    fn run_passes(&mut self, id: GlobalId, report: &mut Report, stats: &Stats) -> Result<Option<Compiled>, Failure> {
        let Self { job, inspection, ref mut arena, ref mut buffers } = *self;
        let (module, global) = (job.module, &job.module[id]);
        let optimize = job.config.optimize && !global.function_flags().contains(FunctionFlags::OPT_NONE);
        let features = module.features(job.config, &global.function_attrs());
        let config = &Config { optimize, features, ..*job.config };
        let lineage = (!inspection.passes.is_empty()).then(Lineage::default);
        let (stats, lineage) = (inspection.stats.then_some(stats), lineage.as_ref());
        buffers.id = id;

        let passes = if global.is_defined() { PASSES } else { &PASSES[..1] };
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
                report.snapshots.push(guarded("print", Some(global), || Snapshot::take(pass, buffers, job, cx))?);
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
        let assemble = || buffers.assemble(arena);
        let assemble = || report.time(inspection, "assemble", || guarded("assemble", Some(global), assemble));
        global.is_defined().then(assemble).transpose()
    }
}

impl Buffers<'_> {
    fn assemble(&mut self, arena: &Bump) -> crate::ir::Result<Compiled> {
        let debug = self.describer.function(&self.function, &self.machine, &self.listing, arena)?;
        self.assembler.function(self.id, &self.listing, debug)
    }

    fn run(&mut self, pass: &Pass, cx: &Context) -> crate::ir::Result<()> {
        match pass.run {
            Run::Ir(run) => run(&mut self.function, cx),
            Run::Stage(run) => run(self, cx),
        }
    }
}
