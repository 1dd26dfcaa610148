//! Any bytes give an object or an error in the input: never a panic or an internal error.
#![no_main]

use icefold::{FileType, OptLevel, Options, RelocationModel, testing};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let quick = Options::new().opt_level(OptLevel::O0).relocation_model(RelocationModel::Static);
    let optimized =
        Options::new().file_type(if text.len().is_multiple_of(4) { FileType::Assembly } else { FileType::Object });
    for options in [quick, optimized.optimize(text.len() % 8 >= 4)] {
        if let Err(error) = icefold::compile(text, &testing::verifying(options.threads(1), &[])) {
            assert!(!error.is_internal(), "{error}");
            return;
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    icefold_fuzz::mutate_text(data, size, max_size, seed)
});
