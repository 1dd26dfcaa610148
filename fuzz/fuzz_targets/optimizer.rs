//! No pass of the optimiser changes what the interpreter makes of a generated program.
#![no_main]

use icefold_fuzz::checks::{self, Build};
use icefold_fuzz::generator::Features;

libfuzzer_sys::fuzz_target!(init: icefold_fuzz::let_panics_unwind(), |data: &[u8]| {
    let Some((program, switches)) = icefold_fuzz::program(data, Features::all()) else { return };
    icefold_fuzz::conclude(checks::after_each_pass(&program, &Build::all(switches), std::path::Path::new("")));
});
