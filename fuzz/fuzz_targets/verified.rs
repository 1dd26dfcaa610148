//! A generated module compiles under every verifier, and prints as text that reads back the same.
#![no_main]

use icefold::FileType;
use icefold_fuzz::checks::{self, Build};
use icefold_fuzz::generator::Features;

libfuzzer_sys::fuzz_target!(init: icefold_fuzz::let_panics_unwind(), |data: &[u8]| {
    let Some((program, switches)) = icefold_fuzz::program(data, Features::all()) else { return };
    let text = program.with_main(None);
    let forms = [FileType::Object, FileType::Object, FileType::Assembly];
    let builds = Build::all(switches);
    icefold_fuzz::conclude(builds.iter().zip(forms).try_for_each(|(build, form)| build.compile(&text, form).map(drop)));
    icefold_fuzz::conclude(checks::reprinted(&text).map(drop));
});
