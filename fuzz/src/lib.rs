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

/// Changes a text by whole words, or one time in three by bytes, and gives its new size.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let by_word = str::from_utf8(&data[..size]).ok().filter(|_| !seed.is_multiple_of(3));
    match by_word.map(|text| mutate::by_word(text, seed.into())) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
