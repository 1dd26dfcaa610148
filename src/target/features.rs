//! How a processor's name and lists of features combine into the [`Features`] of one function.

use super::feature_names::{FeatureMeaning, Features, meaning};
use super::processors;

impl Features {
    /// Where nothing names a processor: SSE2 under an operating system, which saves its registers, and none without.
    pub fn baseline(freestanding: bool) -> Self {
        if freestanding { processors::PENTIUM_PRO } else { processors::PENTIUM4 }
    }

    /// Whether the code of a function with the features `callee` may become part of one with these.
    pub fn can_inline(self, callee: Self) -> bool {
        self.contains(callee) && self & Self::MODES == callee & Self::MODES
    }

    #[inline]
    pub fn edited(self, edits: FeatureEdits) -> Self {
        self.union(edits.added).difference(edits.removed)
    }

    /// Soft float leaves no register but the general ones, whatever else is named.
    #[inline]
    pub fn usable(self) -> Self {
        const FLOAT_REGISTERS: Features = Features::X87.union(Features::MMX).union(Features::SSE).with_dependents();
        if self.contains(Self::SOFT_FLOAT) { self.difference(FLOAT_REGISTERS) } else { self }
    }
}

/// What a processor's name, or a list such as `+avx2,-bmi`, does to any set of features. A processor decides all but
/// the modes; a list leaves alone what it does not reach.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct FeatureEdits {
    added: Features,
    removed: Features,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FeatureProblem {
    /// It begins with neither `+` nor `-`.
    NoSign,
    /// No version of LLVM that we know has it. As in llc, it changes nothing.
    Unknown,
    /// Ignoring it would be wrong, for this reason.
    Refused(&'static str),
}

impl FeatureEdits {
    pub const SOFT_FLOAT: Self = Self { added: Features::SOFT_FLOAT, removed: Features::empty() };

    /// `None` for an unknown name. `generic` names no processor.
    pub fn of_processor(name: &[u8]) -> Option<Self> {
        if matches!(name, b"" | b"generic") {
            return Some(Self::default());
        }
        let added = if name == b"native" { processors::host() } else { processors::named(name)? };
        Some(Self { added, removed: added.complement().difference(Features::MODES) })
    }

    /// Reads a list with commas. Adding a feature adds what it implies; removing one removes what implies it.
    pub fn of_list<'a>(list: &'a [u8], mut report: impl FnMut(&'a [u8], FeatureProblem)) -> Self {
        let mut edits = Self::default();
        for item in list.split(|&byte| byte == b',') {
            let Some((&sign, name)) = item.split_first() else { continue };
            let none = Features::empty();
            match (sign, meaning(name)) {
                (b'+', Some(FeatureMeaning::Tracked { implied, .. } | FeatureMeaning::Harmless { implied })) => {
                    edits = edits.then(Self { added: implied, removed: none });
                }
                (b'-', Some(FeatureMeaning::Tracked { dependents, .. })) => {
                    edits = edits.then(Self { added: none, removed: dependents });
                }
                (b'+', Some(FeatureMeaning::Refused(reason))) => report(item, FeatureProblem::Refused(reason)),
                (b'-', Some(_)) => {}
                (b'+' | b'-', None) => report(item, FeatureProblem::Unknown),
                _ => report(item, FeatureProblem::NoSign),
            }
        }
        edits
    }

    /// These edits, and then the later ones.
    #[inline]
    pub fn then(self, later: Self) -> Self {
        Self { added: self.added.edited(later), removed: self.removed.difference(later.added).union(later.removed) }
    }

    /// A list that [`Self::of_list`] reads as the same edits.
    pub fn list(self) -> String {
        let signed = |sign, set: Features| set.names().map(move |name| format!("{sign}{name}"));
        signed('-', self.removed).chain(signed('+', self.added)).collect::<Vec<_>>().join(",")
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    fn list(text: &str) -> FeatureEdits {
        FeatureEdits::of_list(text.as_bytes(), |item, problem| panic!("{item:?}: {problem:?}"))
    }

    fn resolve(cpu: &str, features: &str) -> Features {
        let edits = FeatureEdits::of_processor(cpu.as_bytes()).unwrap().then(list(features));
        assert_eq!(list(&edits.list()), edits);
        Features::baseline(false).edited(edits).usable()
    }

    #[test]
    fn implications_run_both_ways_and_the_last_word_wins() {
        assert!(resolve("i486", "+avx512vbmi").contains(Features::FMA | Features::SSSE3 | Features::SSE));
        assert!(!resolve("haswell", "-ssse3").intersects(Features::AVX2 | Features::FMA));
        assert!(resolve("haswell", "-ssse3").contains(Features::SSE3 | Features::BMI2));
        assert_eq!(resolve("i386", "+avx,-sse2"), Features::X87 | Features::SSE);
        assert!(resolve("i386", "-sse2,+avx").contains(Features::SSE2));
        assert!(!resolve("haswell", "+soft-float,+sse2").intersects(Features::SSE | Features::X87));
        assert_eq!(resolve("generic", ""), resolve("pentium4", ""));
    }

    #[test]
    fn inlining_needs_a_subset_in_the_same_mode() {
        assert!(resolve("haswell", "").can_inline(resolve("core2", "")));
        assert!(!resolve("core2", "").can_inline(resolve("haswell", "")));
        assert!(!resolve("core2", "+soft-float").can_inline(resolve("i386", "-x87")));
    }

    #[test]
    fn the_tables_have_every_name_that_llc_has() {
        let mut llc = Command::new("llc-22");
        let Ok(output) = llc.args(["-mtriple=i686", "-mattr=help"]).stdin(Stdio::null()).output() else {
            return eprintln!("skipped: llc-22 is not installed");
        };
        let help = String::from_utf8(output.stderr).unwrap();
        let (processors, features) = help.split_once("Available features").unwrap();
        let names = |text: &str| -> Vec<String> {
            text.lines().filter_map(|line| Some(line.strip_prefix("  ")?.split(' ').next()?.to_owned())).collect()
        };
        let (mut processors, mut features) = (names(processors), names(features));
        assert!(processors.len() > 50 && features.len() > 150);
        processors.retain(|name| FeatureEdits::of_processor(name.as_bytes()).is_none());
        features.retain(|name| meaning(name.as_bytes()).is_none());
        assert_eq!((processors, features), (vec![], vec![]));
    }
}
