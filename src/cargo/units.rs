//! Compiles rustc's codegen units, and remembers those of an incremental build.

use std::collections::HashSet;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, panic, thread};

use crate::cli::arguments::Arguments;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::{self, files};
use crate::read::is_bitcode;

#[derive(Default)]
pub struct UnitPlan {
    /// As the `icefold` command takes them.
    pub flags: Vec<String>,
    /// Link-time optimisation: all units become one object.
    pub as_one: bool,
    /// A folder that holds the objects of this job's last run, each named after a hash of its bitcode.
    pub cache: Option<PathBuf>,
}

pub struct Unit<'a> {
    pub name: String,
    pub bitcode: &'a [u8],
}

/// Whether a file is a codegen unit that has been through LLVM's code generator.
pub fn is_llvms_object(name: &str, bytes: &[u8]) -> bool {
    name.ends_with(".rcgu.o") && !is_bitcode(bytes)
}

/// Gives an object for each unit, or one for all.
pub fn compile(units: &[Unit], plan: &UnitPlan) -> Result<Vec<Vec<u8>>, Diagnostic> {
    let flags = ["-filetype=obj"].into_iter().chain(plan.flags.iter().map(String::as_str));
    let mut args = Arguments::with_environment(flags.map(OsString::from))?;
    args.settings.model_from_module = true;
    args.settings.skip_freeing = units.len() == 1;
    if plan.as_one && !units.is_empty() {
        let inputs: Vec<_> = units.iter().map(|unit| (&*unit.name, unit.bitcode)).collect();
        return Ok(vec![cli::compile_together(&args, &inputs)?.into_bytes()]);
    }
    let cache = plan.cache.as_deref().filter(|folder| fs::create_dir_all(folder).is_ok());
    let entries: Vec<_> = units.iter().map(|unit| cache.map(|folder| entry(folder, unit, plan))).collect();
    // Many units are shared out whole, and few by their functions.
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = if units.len() >= 2 * cores && args.settings.threads == 0 { cores } else { 1 };
    if threads > 1 {
        args.settings.threads = 1;
    }
    let objects = in_parallel(units.len(), threads, |index| {
        let (unit, entry) = (&units[index], entries[index].as_deref());
        if let Some(object) = entry.and_then(|entry| fs::read(entry).ok()) {
            return Ok(object);
        }
        let object = cli::compile(&args, &unit.name, unit.bitcode)?.into_bytes();
        entry.map(|entry| files::write(entry, &object, false)).transpose()?;
        Ok(object)
    })?;
    let current: HashSet<&PathBuf> = entries.iter().flatten().collect();
    let older = cache.into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    older.filter(|path| !current.contains(path)).for_each(|path| drop(fs::remove_file(path)));
    Ok(objects)
}

fn entry(folder: &Path, unit: &Unit, plan: &UnitPlan) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (unit.bitcode, &plan.flags).hash(&mut hasher);
    folder.join(format!("{:016x}-{}.o", hasher.finish(), unit.bitcode.len()))
}

/// The results in order, or the first error.
fn in_parallel(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> Result<Vec<u8>, Diagnostic> + Sync,
) -> Result<Vec<Vec<u8>>, Diagnostic> {
    let next = AtomicUsize::new(0);
    let share = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        claimed.map(|index| (index, work(index))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(share)).collect();
        let mut results = share();
        results.extend(
            helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic))),
        );
        results
    });
    crate::ir::sort_by_rank(&mut results, |&(index, _)| index as u32);
    results.into_iter().map(|(_, result)| result).collect()
}
