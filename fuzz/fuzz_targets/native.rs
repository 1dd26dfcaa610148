//! A generated program computes the same checksum on the processor as in the interpreter.
#![no_main]

use icefold_fuzz::checks::{self, Build};
use icefold_fuzz::generator::Features;

libfuzzer_sys::fuzz_target!(init: icefold_fuzz::let_panics_unwind(), |data: &[u8]| {
    let Some((program, switches)) = icefold_fuzz::program(data, Features::all() - Features::LIBRARIES) else { return };
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    icefold_fuzz::conclude(checks::native(&program, &Build::all(switches), folder.path()));
});
