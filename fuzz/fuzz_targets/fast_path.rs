//! The text reader gives the same object or the same error, with its fast path and without.
#![no_main]

use icefold::{OptLevel, Options, testing};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // The fast path leaves the end of a text alone.
    let text = [text, &[b'\n'; 300]].concat();
    let with = |disabled: &[String]| {
        let options = testing::verifying(Options::new().opt_level(OptLevel::O0).threads(1), disabled);
        icefold::compile(&text, &options).map_err(|error| error.to_string())
    };
    assert_eq!(with(&[]), with(&["fast-path".into()]));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    icefold_fuzz::mutate_text(data, size, max_size, seed)
});
