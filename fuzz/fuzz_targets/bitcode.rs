//! Any bytes after bitcode's magic number give an object or an error in the input: never a panic or an internal error.
#![no_main]

use icefold::{OptLevel, Options, testing};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"BC\xC0\xDE") && !bytes.starts_with(b"\xDE\xC0\x17\x0B") {
        return;
    }
    for level in [OptLevel::O0, OptLevel::O2] {
        if let Err(error) =
            icefold::compile(bytes, &testing::verifying(Options::new().opt_level(level).threads(1), &[]))
        {
            assert!(!error.is_internal(), "{error}");
            return;
        }
    }
});
