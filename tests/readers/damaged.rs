//! Bitcode that was cut or changed.

use icefold::{Error, FileType, OptLevel, Options, compile, testing};
use libtest_mimic::Failed;

use crate::corpus;

/// A module with nearly every kind of record. It has no assembly, so no other program is run.
fn bitcode() -> Vec<u8> {
    let text = std::fs::read(corpus::root().join("bitcode/records.ll")).unwrap();
    corpus::filter("llvm-as-22", &[], &text).expect("the module is valid")
}

fn compiled(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    compile(bytes, &testing::verifying(Options::new().opt_level(OptLevel::O0).file_type(FileType::Object), &[]))
}

pub fn a_cut_file_is_refused() -> Result<(), Failed> {
    let whole = bitcode();
    let expected = compiled(&whole)?;
    for len in 4..whole.len() {
        match compiled(&whole[..len]) {
            // Only a table for the linker follows the names.
            Ok(object) => assert!(object == expected && len > whole.len() / 2, "{len} bytes were accepted"),
            Err(error) => {
                assert!(error.message().contains("cut short"), "with {len} bytes: {error}");
                assert!(error.offset().is_some_and(|offset| offset <= len) && error.position().is_none());
            }
        }
    }
    Ok(())
}

pub fn a_flipped_bit_is_no_internal_error() -> Result<(), Failed> {
    let (mut bytes, mut refused) = (bitcode(), 0);
    for index in 4..bytes.len() {
        let bit = 1 << (index * 5 % 8);
        bytes[index] ^= bit;
        if let Err(error) = compiled(&bytes) {
            assert!(!error.is_internal(), "with byte {index} changed: {error}");
            refused += 1;
        }
        bytes[index] ^= bit;
    }
    assert!(refused > bytes.len() / 4, "only {refused} changes of {} were noticed", bytes.len());
    Ok(())
}

pub fn a_wrapper_and_padding_are_no_damage() -> Result<(), Failed> {
    let plain = bitcode();
    let header = [0x0B17_C0DE, 0, 20, plain.len() as u32, 7].map(u32::to_le_bytes).concat();
    assert!(compiled(&[&header[..], &plain, &[0; 12]].concat())? == compiled(&plain)?);
    assert!(compiled(&[&plain[..], b"\n"].concat())? == compiled(&plain)?);
    assert!(compiled(&header).unwrap_err().message().contains("wrapper"));
    Ok(())
}
