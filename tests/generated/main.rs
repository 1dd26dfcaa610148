//! Property tests on generated programs. `docs/random-testing.md` tells how to run more of them.

mod checks;
#[path = "../lit/features.rs"]
mod features;
mod generator;
mod linked;

use std::path::Path;

use checks::{Build, Finding};
use generator::{Features, Program, Record};
use libtest_mimic::{Arguments, Failed, Trial};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestError, TestRunner};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

struct Property {
    name: &'static str,
    requires: &'static [&'static str],
    features: Features,
    cases: u32,
    check: fn(&Program, &[Build], &Path) -> Result<(), Finding>,
}

const SCALARS: Features = Features::I64.union(Features::ODD).union(Features::FLOATS).union(Features::INTRINSICS);
const SELF_CONTAINED: Features = Features::all().difference(Features::LIBRARIES);

#[rustfmt::skip]
const PROPERTIES: &[Property] = &[
    Property { name: "words_and_i64_run_as_interpreted", requires: &["native"],
        features: Features::I64, cases: 40, check: checks::native },
    Property { name: "floats_run_as_interpreted", requires: &["native"],
        features: Features::FLOATS, cases: 40, check: checks::native },
    Property { name: "scalars_run_as_interpreted", requires: &["native"],
        features: SCALARS, cases: 40, check: checks::native },
    Property { name: "all_types_run_as_interpreted", requires: &["native"],
        features: SELF_CONTAINED, cases: 20, check: checks::native },
    Property { name: "each_optimizer_pass_keeps_the_answer", requires: &[],
        features: Features::I64.union(Features::INTRINSICS).union(Features::AGGREGATES), cases: 10, check: checks::after_each_pass },
    Property { name: "printing_and_parsing_round_trip", requires: &[],
        features: Features::all(), cases: 20, check: round_trip },
    Property { name: "library_calls_run_as_interpreted", requires: &["libc"],
        features: Features::all(), cases: 10, check: linked::with_libraries },
    Property { name: "optimised_ir_runs_as_interpreted", requires: &["libc", linked::OPT, linked::LLC],
        features: Features::all(), cases: 10, check: linked::after_optimiser },
    Property { name: "calls_agree_with_llc", requires: &["libc", linked::LLC],
        features: Features::all().difference(Features::BEYOND_LIBGCC), cases: 10, check: linked::mixed_with_llc },
];

/// Printing loses nothing: the text is stable, and means the same.
fn round_trip(program: &Program, _: &[Build], _: &Path) -> Result<(), Finding> {
    let text = program.with_main(None);
    let same = checks::interpret(&text)? == checks::interpret(&checks::reprinted(&text)?)?;
    if same { Ok(()) } else { Err(Finding::new(&text, "printing", "the printed module has another checksum")) }
}

impl Property {
    /// Leaves the smallest program that fails in a file.
    fn test(&self) -> Result<(), Failed> {
        let folder = Path::new(SCRATCH).join("generated").join(self.name);
        std::fs::create_dir_all(&folder)?;
        let check = |(records, switches): (Vec<Record>, u32)| {
            (self.check)(&Program::new(&records, self.features), &Build::all(switches), &folder)
        };
        let fixed = ProptestConfig {
            cases: self.cases,
            rng_seed: RngSeed::Fixed(self.name.bytes().map(u64::from).sum()),
            max_shrink_iters: 5000,
            max_shrink_time: 60_000,
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let mut runner = TestRunner::new(proptest::test_runner::contextualize_config(fixed));
        let inputs = (prop::collection::vec(any::<Record>(), 0..200), any::<u32>());
        let verdict = |Finding { summary, inconclusive, .. }| match inconclusive {
            true => TestCaseError::reject(summary),
            false => TestCaseError::fail(summary),
        };
        match runner.run(&inputs, |input| check(input).map_err(verdict)) {
            Ok(()) => Ok(()),
            Err(TestError::Fail(summary, input)) => {
                let path = folder.join("smallest.ll");
                std::fs::write(&path, check(input).err().map_or(String::new(), |finding| format!("{finding}\n")))?;
                Err(format!("{summary}\nsee {}\n{runner}", path.display()).into())
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn main() -> std::process::ExitCode {
    let trial = |property: &'static Property| {
        Trial::test(property.name, || property.test()).with_ignored_flag(features::is_ignored(property.requires))
    };
    libtest_mimic::run(&Arguments::from_args(), PROPERTIES.iter().map(trial).collect()).exit_code()
}
