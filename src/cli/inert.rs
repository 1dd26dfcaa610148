//! Those of llc's flags that change nothing here, so that a build script that passes them needs no edit.

use super::target::among;

/// A switch, which may be on or off.
const EITHER: &str = "true false 1 0";
const ON: &str = "true 1";
const OFF: &str = "false 0";
/// It takes a value, and all are alike.
const ANY: &str = "";

/// Names, and the values for which icefold's output is what they ask for.
const FLAGS: &[(&str, &str)] = &[
    // The settings that icefold always has.
    ("code-model", "small kernel medium large"),
    ("thread-model", "posix single"),
    ("exception-model", "default dwarf"),
    ("meabi", "default gnu"),
    ("x", "ir"),
    ("basic-block-sections", "none"),
    ("unique-section-names", ON),
    ("emulated-tls use-ctors nozero-initialized-in-bss stack-size-section split-machine-functions", OFF),
    // Licence for looser results.
    ("enable-unsafe-fp-math enable-no-infs-fp-math enable-no-nans-fp-math enable-no-signed-zeros-fp-math", EITHER),
    ("enable-no-trapping-fp-math enable-approx-func-fp-math enable-tbaa enable-scoped-noalias", EITHER),
    ("fp-contract", "fast on off"),
    ("denormal-fp-math denormal-fp-math-f32", "ieee preserve-sign positive-zero dynamic"),
    // Choices among LLVM's own algorithms.
    ("fast-isel global-isel optimize-regalloc enable-misched enable-post-misched enable-ipra", EITHER),
    ("enable-shrink-wrap enable-tail-merge disable-lsr disable-cgp disable-block-placement", EITHER),
    ("disable-branch-fold disable-machine-licm disable-machine-cse stack-symbol-ordering", EITHER),
    ("disable-verify opaque-pointers discard-value-names no-integrated-as", EITHER),
    ("regalloc pre-RA-sched mtune debugger-tune binutils-version", ANY),
    // Forms of the output that mean the same.
    ("asm-verbose preserve-as-comments dwarf-directory addrsig mc-relax-all", EITHER),
    ("relax-elf-relocations x86-relax-relocations", EITHER),
];

#[derive(Clone, Copy)]
pub struct Inert(&'static str);

impl Inert {
    pub fn named(name: &str) -> Option<Self> {
        FLAGS.iter().find(|(names, _)| among(names, name)).map(|&(_, values)| Self(values))
    }

    pub fn is_switch(self) -> bool {
        matches!(self.0, EITHER | ON | OFF)
    }

    pub fn accept(self, value: &str) -> Result<(), String> {
        if self.0 == ANY || among(self.0, value) {
            return Ok(());
        }
        Err(format!("'{value}' is not supported; icefold accepts {}", self.0.replace(' ', ", ")))
    }
}
