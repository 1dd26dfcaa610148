//! Takes a module from text or bitcode to a file: indexes it, compiles its functions on workers, and joins them.

mod encoding;
mod failure;
mod input;
mod optimize;
mod optimizer_passes;
mod parsed;
mod pass;
mod pass_check;
mod pipeline;
#[cfg(test)]
mod planted_faults;
mod report;
mod schedule;
mod snapshot;
mod worker;

pub use encoding::decode;
pub use failure::Failure;
#[cfg(feature = "cli")]
pub use failure::describe_panic;
pub use input::Input;
pub use parsed::{interpret, with_parsed};
pub use pass_check::check_optimizer;
pub use pipeline::{pass_named, pass_names};
pub use report::{Inspection, Report};
pub use snapshot::Snapshot;

use std::ffi::OsString;

use cranelift_entity::EntitySet;

use crate::assemble::{Job, OutputForm};
use crate::config::Config;
use crate::ir::GlobalId;
use crate::ir::metadata::Metadata;
use crate::object::{self, Image};
use crate::read::{Program, Sources};
use crate::target::TargetOverride;
use failure::guarded;
use optimize::Sweeps;
use worker::Worker;

#[derive(Clone, Default, Debug)]
pub struct Settings {
    pub config: Config,
    pub output: Output,
    /// At most this many; zero for one on each core.
    pub threads: usize,
    pub target: TargetOverride,
    /// Code is position-independent if the module has a `"PIC Level"`, as its front end meant it to be.
    pub model_from_module: bool,
    /// For the assembler that reads inline and module assembly.
    pub assembler_flags: Vec<OsString>,
    pub split_dwarf: object::SplitDwarf,
    /// Leave the module's memory to the end of the process.
    pub skip_freeing: bool,
    pub mapped_inputs: crate::read::MappedInputs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Output {
    #[default]
    Object,
    Assembly,
    Executable,
}

/// `report` is filled in also when the compilation fails.
pub fn compile(
    sources: &Sources,
    settings: &Settings,
    inspection: &Inspection,
    report: &mut Report,
) -> Result<Image, Failure> {
    let read = || guarded("index", None, || Program::read(sources, settings.target, &settings.config));
    let program = report.time(inspection, "index", read)?;
    let image = compile_input(Input::Read(&program), settings, inspection, report);
    let image = image.map_err(|failure| Failure { fault: program.explain(failure.fault), ..failure });
    report.warnings.iter_mut().for_each(|(warning, _)| *warning = program.explain(warning.clone()));
    if settings.skip_freeing {
        std::mem::forget(program);
    }
    image
}

pub fn compile_input(
    input: Input,
    settings: &Settings,
    inspection: &Inspection,
    report: &mut Report,
) -> Result<Image, Failure> {
    let image = compile_module(input, settings, inspection, report);
    // The optimiser comes to each function several times.
    crate::ir::sort_by_rank(&mut report.snapshots, |snapshot| snapshot.pos);
    report.warnings = input.module().warnings.take();
    image
}

fn compile_module(
    input: Input,
    settings: &Settings,
    inspection: &Inspection,
    report: &mut Report,
) -> Result<Image, Failure> {
    let module = input.module();
    let metadata: &dyn Metadata = match input {
        Input::Read(program) => program,
        Input::Built(.., metadata) => metadata,
    };
    let pic = settings.config.pic || settings.model_from_module && module.flags.pic;
    // A DLL is relocated when it is loaded, so Windows has one relocation model.
    let config = &Config { pic: pic && !module.system.is_coff(), ..settings.config.clone() };
    let form = if settings.output == Output::Assembly { OutputForm::Text } else { OutputForm::Bytes };
    let job =
        Job { module, metadata, config, form, dropped: &EntitySet::new(), assembler_flags: &settings.assembler_flags };

    let sizes: Vec<usize> = module.definitions.iter().map(|&id| input.size_of(id)).collect();
    let threads = schedule::thread_count(&sizes, settings.threads);
    let optimizer = Sweeps { input, job, inspection, threads, mapped_inputs: &settings.mapped_inputs };
    let optimized = config.optimizer.then(|| optimizer.run(&sizes, report)).transpose()?;
    let job = optimized.as_ref().map_or(job, |optimized| Job { dropped: &optimized.dropped, ..job });
    let is_needed =
        |&(&id, _): &(&GlobalId, usize)| optimized.is_none() || module[id].is_defined() && !job.dropped.contains(id);
    let (needed, sizes): (Vec<GlobalId>, Vec<usize>) = module.definitions.iter().zip(sizes).filter(is_needed).unzip();

    let mut functions = Vec::with_capacity(sizes.len());
    let mut debug = object::DebugWriter::new(job, &settings.split_dwarf, &settings.mapped_inputs);
    let new_worker = || {
        let (mut worker, needed, optimized) = (Worker::new(input, job, inspection), &needed, optimized.as_ref());
        move |number: usize| worker.compile(needed[number], optimized)
    };
    report.gather(
        |merge| schedule::run(&sizes, threads, new_worker, merge),
        |mut compiled| {
            // Debug information piles up, and the bodies that have been read can make room for it.
            if functions.len() == 2 * needed.len() / 3 && compiled.iter().any(|function| function.debug.is_some()) {
                settings.mapped_inputs.release();
            }
            compiled.iter_mut().for_each(|function| debug.take_from(function));
            functions.extend(compiled);
        },
    )?;

    // Memory is about to peak, and only metadata is still to be read.
    settings.mapped_inputs.release();
    let write = || match (object::write(job, functions, debug)?, settings.output) {
        (image, Output::Executable) => object::executable(module, &image.into_bytes(), &compile_runtime_routine),
        (image, _) => Ok(image),
    };
    report.time(inspection, "object", || guarded("object", None, write))
}

fn compile_runtime_routine(source: &[u8]) -> crate::ir::Result<Vec<u8>> {
    let image = compile(&source.into(), &Settings::default(), &Inspection::default(), &mut Report::default());
    image.map(Image::into_bytes).map_err(|failure| crate::ir::Fault::unlocated(failure.fault.message()))
}
