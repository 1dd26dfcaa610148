//! The flags that describe the machine. All that they can change is whether code may use SSE2.

use super::arguments::{Arguments, suggestion};
use crate::ir::FunctionFlags;
use crate::read::text::target::{Processor, is_bare_metal};

/// These lack `cmov` or `cmpxchg8b`, which icefold uses freely.
const BEFORE_I686: &str = "i386 i486 i586 pentium pentium-mmx lakemont winchip-c6 winchip2 c3 k6 k6-2 k6-3 geode";
const OTHER_MACHINES: &str = "-cmov -cx8 +16bit-mode +64bit-mode";

/// Whether a word is in a list of words with spaces between them.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn architecture(_: &mut Arguments, name: &str) -> Result<(), String> {
    match name {
        "x86" => Ok(()),
        _ => Err(format!("icefold generates code for x86 only, not for '{name}'")),
    }
}

pub fn triple(args: &mut Arguments, triple: &str) -> Result<(), String> {
    read_triple(triple).map(|bare_metal| args.settings.bare_metal = Some(bare_metal))
}

/// Whether a supported target has no operating system.
pub fn read_triple(triple: &str) -> Result<bool, String> {
    is_bare_metal(triple.as_bytes(), 0)
        .map_err(|_| format!("icefold generates 32-bit x86 ELF only, as for i686-linux-gnu, not code for '{triple}'"))
}

pub fn processor(args: &mut Arguments, name: &str) -> Result<(), String> {
    read_processor(name).map(|has_sse2| args.processor_has_sse2 = has_sse2)
}

/// Whether a supported processor has SSE2. The names that stand for a whole family do not say.
pub fn read_processor(name: &str) -> Result<Option<bool>, String> {
    if among(BEFORE_I686, name) || name == "help" {
        return Err(format!("icefold generates code for i686 and later processors, not for '{name}'"));
    }
    let mut processor = Processor::default();
    processor.set_cpu(name.as_bytes());
    Ok((!matches!(name, "" | "generic" | "i686")).then(|| processor.flags().contains(FunctionFlags::HAS_SSE2)))
}

pub fn features(args: &mut Arguments, list: &str) -> Result<(), String> {
    for feature in list.split(',').filter(|feature| !feature.is_empty()) {
        let mut processor = Processor::default();
        if !feature.starts_with(['+', '-']) {
            return Err(format!("'{feature}' needs a sign{}", suggestion(feature, [format!("+{feature}")])));
        } else if processor.set_features(feature.as_bytes()).is_some() || among(OTHER_MACHINES, feature) {
            return Err(format!("icefold cannot honour '{feature}'"));
        } else if !processor.flags().is_empty() {
            args.settings.config.sse2 = Some(processor.flags().contains(FunctionFlags::HAS_SSE2));
        }
    }
    Ok(())
}
