//! As much of rustc's command line as we must understand, and the flags that make it write bitcode.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::units::UnitPlan;
use super::{is_supported, linker, own_path};
use crate::cc::optimizer::llvm_is_chosen;

/// Codegen options that only LLVM's code generator could honour, each with the values that ask for nothing.
const REFUSED: [(&str, &[&str]); 3] = [("llvm-args", &[]), ("split-debuginfo", &["off"]), ("remark", &[])];

/// These ask for work which only one of LLVM's passes does.
const NEED_LLVM: [&str; 5] = ["instrument-coverage", "profile-generate", "profile-use", "passes", "sanitizer"];

/// We decide these.
const REPLACED: [&str; 4] = ["lto", "linker-plugin-lto", "embed-bitcode", "linker"];

const OFF: [&str; 4] = ["off", "no", "n", "false"];

/// One run of rustc or rustdoc.
pub struct CrateJob {
    /// Each `-C` or `-Z` option is one word here, with no space in it.
    words: Vec<OsString>,
}

impl CrateJob {
    pub fn parse(words: &[OsString]) -> Self {
        let lines = |word: &OsString| fs::read_to_string(word.to_str()?.strip_prefix('@')?).ok();
        let expand = |word| lines(word).map_or(vec![word.clone()], |text| text.lines().map(OsString::from).collect());
        let (mut rest, mut words) = (words.iter().flat_map(expand), Vec::new());
        while let Some(word) = rest.next() {
            let start = match word.to_str() {
                Some("-C" | "--codegen") => "-C",
                Some("-Z") => "-Z",
                _ => "",
            };
            words.push(match word.to_str() {
                Some("-O") => "-Copt-level=3".into(),
                Some(text) if let Some(option) = text.strip_prefix("--codegen=") => format!("-C{option}").into(),
                _ if start.is_empty() => word,
                _ => [start.into(), rest.next().unwrap_or_default()].join(&OsString::new()),
            });
        }
        Self { words }
    }

    /// The values of a flag such as `--target`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.words.iter().enumerate().filter_map(move |(index, word)| match word.to_str()?.strip_prefix(flag)? {
            "" => self.words.get(index + 1)?.to_str(),
            rest => rest.strip_prefix('='),
        })
    }

    fn list(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.values(flag).flat_map(|list| list.split(','))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words.iter().any(|word| word == flag)
    }

    /// The last value of a `-C` or `-Z` option; empty if it stands alone.
    fn option(&self, name: &str) -> Option<&str> {
        self.words.iter().filter_map(split_option).rfind(|(own, _)| own == name).map(|(_, value)| value)
    }

    fn is_on(&self, name: &str) -> bool {
        self.option(name).is_some_and(|value| !OFF.contains(&value))
    }

    pub fn target(&self) -> Option<&str> {
        self.values("--target").last().filter(|target| is_supported(target))
    }

    /// False for a question, such as cargo and build scripts ask, and for what runs on the host.
    pub fn makes_code(&self) -> bool {
        let links = self.values("--emit").next().is_none() || self.list("--emit").any(|kind| kind.starts_with("link"));
        self.target().is_some() && links && self.values("--print").next().is_none() && !self.has("-vV")
    }

    pub fn name(&self) -> &str {
        self.values("--crate-name").last().unwrap_or("crate")
    }

    /// What the names of this job's files have in common.
    pub fn stem(&self) -> String {
        format!("{}{}", self.name(), self.option("extra-filename").unwrap_or_default())
    }

    pub fn output_folder(&self) -> &Path {
        Path::new(self.values("--out-dir").last().unwrap_or("."))
    }

    /// Under `lto`, cargo asks for libraries of bitcode, which the link compiles as one.
    pub fn keeps_bitcode(&self) -> bool {
        self.is_on("linker-plugin-lto")
    }

    /// The archive of a crate type, if this job writes it.
    pub fn archive(&self, types: &[&str], extension: &str) -> Option<PathBuf> {
        self.list("--crate-type").find(|own| types.contains(own))?;
        let usual = || self.output_folder().join(format!("lib{}.{extension}", self.stem()));
        Some(self.values("-o").last().map_or_else(usual, PathBuf::from))
    }

    fn optimizes(&self) -> bool {
        self.option("opt-level").is_some_and(|level| level != "0")
    }

    /// Whether rustc is to run all of LLVM's optimiser.
    fn uses_llvm_optimizer(&self) -> Result<bool, String> {
        Ok(self.optimizes() && llvm_is_chosen()? == Some(true))
    }

    pub fn plan(&self) -> Result<UnitPlan, String> {
        let flags = [
            ("-O0", !self.optimizes()),
            ("--optimize", self.optimizes() && !self.uses_llvm_optimizer()?),
            ("-function-sections", self.option("function-sections").is_none_or(|value| !OFF.contains(&value))),
            ("-data-sections", true),
        ];
        Ok(UnitPlan {
            flags: flags.iter().filter(|(_, applies)| *applies).map(|&(flag, _)| flag.into()).collect(),
            as_one: self.is_on("lto"),
            cache: self
                .option("incremental")
                .map(|folder| Path::new(folder).with_file_name("icefold-objects").join(self.stem())),
        })
    }

    /// The command line that has rustc leave the back end's work to us.
    pub fn redirected(&self) -> Result<Vec<OsString>, String> {
        self.refuse_what_needs_llvm()?;
        let mut words = self.without_options(&REPLACED);
        words.push("-Clinker-plugin-lto".into());
        words.extend(self.pipeline()?);
        let linker = self.option("linker").unwrap_or(linker::usual(self.target().unwrap_or_default()));
        // Rustc would tell from the linker's name that it is no C compiler.
        let is_bare = Path::new(linker).file_stem().is_some_and(|name| name.as_encoded_bytes().ends_with(b"ld"));
        words.extend((is_bare && self.option("linker-flavor").is_none()).then(|| "-Clinker-flavor=ld".into()));
        words.push([OsString::from("-Clinker="), own_path()?.into()].join(&OsString::new()));
        words.extend(linker::instructions(linker, &self.plan()?).map(|word| format!("-Clink-arg={word}").into()));
        Ok(words)
    }

    /// The command line that writes the whole crate to one file of bitcode, and nothing else.
    pub fn for_bitcode_alone(&self, file: &Path) -> Result<Vec<OsString>, String> {
        let mut words = Vec::new();
        let mut rest = self.without_options(&[&REPLACED[..], &["incremental", "codegen-units"]].concat()).into_iter();
        while let Some(word) = rest.next() {
            let text = word.to_string_lossy();
            let (flag, value) = text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "--emit" | "--out-dir" | "-o" | "--json" | "--error-format" if value.is_none() => drop(rest.next()),
                "--emit" | "--out-dir" | "--json" | "--error-format" => {}
                _ => words.push(word),
            }
        }
        words.extend(self.pipeline()?);
        words.extend(["-Ccodegen-units=1".into(), "--emit=llvm-bc".into(), "-o".into(), file.into()]);
        Ok(words)
    }

    /// Chooses LLVM's passes. A crate is one unit, which repeats no inline function and lets any be inlined,
    /// unless small units are to make its next build quick.
    fn pipeline(&self) -> Result<Vec<OsString>, String> {
        let needs_llvm = NEED_LLVM.iter().any(|name| self.is_on(name));
        let flags = [
            ("-Ccodegen-units=1", self.optimizes() || self.option("incremental").is_none()),
            ("-Cno-prepopulate-passes", self.optimizes() && !needs_llvm),
            // Rustc's own choice for bitcode would be only the half that precedes a link.
            ("-Cpasses=default<O3>", self.uses_llvm_optimizer()? && !needs_llvm),
        ];
        Ok(flags.iter().filter(|(_, applies)| *applies).map(|&(flag, _)| flag.into()).collect())
    }

    fn without_options(&self, names: &[&str]) -> Vec<OsString> {
        let is_named = |word| split_option(word).is_some_and(|(name, _)| names.contains(&name.as_str()));
        self.words.iter().filter(|word| !is_named(word)).cloned().collect()
    }

    fn refuse_what_needs_llvm(&self) -> Result<(), String> {
        let refuse = |what: String| Err(format!("'{what}' is not supported: it speaks to LLVM's code generator"));
        for (name, harmless) in REFUSED {
            if let Some(value) = self.option(name).filter(|value| !harmless.contains(value)) {
                return refuse(format!("-C {name}={value}"));
            }
        }
        let needs_llvm = self.list("--emit").find(|kind| kind.starts_with("asm") || kind.starts_with("obj"));
        needs_llvm.map_or(Ok(()), |kind| refuse(format!("--emit={kind}")))
    }
}

/// The name and the value in `-Cname=value`. Rustc takes `_` for `-`.
fn split_option(word: &OsString) -> Option<(String, &str)> {
    let text = word.to_str()?;
    let option = text.strip_prefix("-C").or(text.strip_prefix("-Z"))?;
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    Some((name.replace('_', "-"), value))
}
