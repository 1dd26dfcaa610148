//! What the fuzz targets share with the property tests.

#[path = "../../tests/generated/checks.rs"]
pub mod checks;
#[path = "../../tests/generated/generator/mod.rs"]
pub mod generator;
pub mod mutate;

use checks::Finding;
use generator::{Features, Program};

/// The first four bytes pick optimisations to switch off, and the rest are the generator's choices.
pub fn program(data: &[u8], features: Features) -> Option<(Program, u32)> {
    let (switches, choices) = data.split_first_chunk()?;
    Some((Program::new(choices.as_chunks().0, features), u32::from_le_bytes(*switches)))
}

/// Prints the module of a finding to standard output, and stops the fuzzer.
pub fn conclude(outcome: Result<(), Finding>) {
    if let Err(finding) = outcome {
        println!("{finding}");
        panic!("{}", finding.summary);
    }
}

/// The fuzzer's hook aborts at once, but the library catches a panic, and reports its pass and function.
pub fn let_panics_unwind() {
    drop(std::panic::take_hook());
}
