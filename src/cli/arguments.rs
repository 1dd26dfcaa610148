//! Reads a command line as llc does: one dash or two, and `=value` or a separate value.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::diagnostic::WarningPolicy;
use super::flags::{self, Flag, FlagKind};
use super::host;
use super::inert::Inert;
use crate::driver::{Inspection, Output, Settings};

pub const FLAGS_VARIABLE: &str = "ICEFOLD_FLAGS";

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Action {
    #[default]
    Compile,
    Run,
    Interpret,
    Help,
    Version,
}

#[derive(Default, Debug)]
pub struct Arguments {
    pub action: Action,
    pub input: Option<PathBuf>,
    /// They are linked with the first.
    pub more_inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub discard_output: bool,
    pub settings: Settings,
    pub inspection: Inspection,
    /// Each pass, and what the user called it.
    pub print_after: Vec<(&'static str, String)>,
    pub warnings: WarningPolicy,
    pub html: Option<PathBuf>,
    pub stack_usage: Option<PathBuf>,
    pub program_arguments: Vec<OsString>,
}

impl Arguments {
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut args = Self::default();
        (args.settings.output, args.settings.config.optimize) = (Output::Assembly, true);
        let mut only_files = false;
        while let Some(word) = words.next() {
            if word == "--" && !only_files {
                only_files = true;
            } else if word.as_encoded_bytes().starts_with(b"-") && word != "-" && !only_files {
                args.read_flag(&word, &mut words)?;
            } else if args.input.is_some() {
                args.more_inputs.push(word.into());
            } else {
                args.input = Some(word.into());
            }
            if matches!(args.action, Action::Run | Action::Interpret) && args.input.is_some() {
                args.program_arguments.extend(&mut words);
            }
        }
        match args.action {
            _ if args.more_inputs.is_empty() => Ok(args),
            Action::Compile if args.output.is_none() && !args.discard_output => {
                Err("several inputs make one output, which -o must name".into())
            }
            Action::Run | Action::Interpret => Err("a program to run has one input".into()),
            _ => Ok(args),
        }
    }

    /// For the commands that drive the back end: their flags, and then the user's own.
    pub fn with_environment(flags: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let extra = std::env::var(FLAGS_VARIABLE).unwrap_or_default();
        let all = flags.chain(extra.split_whitespace().map(OsString::from));
        Self::parse(all).map_err(|cause| format!("in {FLAGS_VARIABLE}: {cause}"))
    }

    fn read_flag(&mut self, word: &OsStr, rest: &mut impl Iterator<Item = OsString>) -> Result<(), String> {
        let (name, attached) = split_flag(word.as_encoded_bytes());
        let mut value = || {
            let value = attached.map(host::os_string).or_else(|| rest.next());
            value.ok_or_else(|| "a value must follow".to_owned())
        };
        let Some(flag) = flags::all().find(|flag| flag.name.as_bytes() == name) else {
            let name = String::from_utf8_lossy(name);
            let inert = Inert::named(&name).ok_or_else(|| unknown_flag(word, &name))?;
            let value = if inert.is_switch() && attached.is_none() { Ok("true".into()) } else { value() };
            let outcome = value.and_then(|value| inert.accept(&value.to_string_lossy()));
            return outcome.map_err(|cause| format!("--{name}: {cause}"));
        };
        let outcome = match flag.kind {
            FlagKind::Switch(set) => {
                let value = String::from_utf8_lossy(attached.unwrap_or(b"true")).to_lowercase();
                choose(&value, &[("true", true), ("false", false), ("1", true), ("0", false)]).map(|on| set(self, on))
            }
            FlagKind::Text(_, set) => value().and_then(|value| set(self, &value.to_string_lossy())),
            FlagKind::File(set) => value().map(|value| set(self, &value)),
        };
        outcome.map_err(|cause| format!("{}: {cause}", flag.spelling()))
    }

    pub fn act(&mut self, action: Action, on: bool) {
        if on {
            self.action = action;
        }
    }

    pub fn input(&self) -> &Path {
        self.input.as_deref().unwrap_or(Path::new("-"))
    }

    pub fn input_name(&self) -> String {
        super::files::input_name(self.input())
    }

    /// `-o`, or else the input's name with the output's extension in place of `.ll` or `.bc`.
    pub fn output(&self) -> PathBuf {
        let input = self.input();
        if self.output.is_some() || input.as_os_str() == "-" {
            return self.output.as_deref().unwrap_or(input).into();
        }
        let is_ir = input.extension().is_some_and(|extension| extension == "ll" || extension == "bc");
        let stem = if is_ir { input.with_extension("") } else { input.into() };
        stem.with_added_extension(match self.settings.output {
            Output::Assembly => "s",
            Output::Object => "o",
            Output::Executable if is_ir => "",
            Output::Executable => "out",
        })
    }
}

/// The name of a flag, and the value that is attached to it.
fn split_flag(word: &[u8]) -> (&[u8], Option<&[u8]>) {
    let body = word.strip_prefix(b"--").unwrap_or(&word[1..]);
    match (body, body.iter().position(|&byte| byte == b'=')) {
        ([b'I', first, ..], _) if *first != b'=' => (&body[..1], Some(&body[1..])),
        (_, Some(equals)) => (&body[..equals], Some(&body[equals + 1..])),
        ([b'O', _], None) => (&body[..1], Some(&body[1..])),
        (b"h", None) => (b"help", None),
        (_, None) => (body, None),
    }
}

fn unknown_flag(word: &OsStr, name: &str) -> String {
    let hint = suggestion(&format!("--{name}"), flags::all().map(Flag::spelling));
    let hint = if hint.is_empty() { "; --help lists the flags" } else { &hint };
    format!("unknown flag '{}'{hint}", word.display())
}

pub fn choose<T: Copy>(value: &str, choices: &[(impl AsRef<str>, T)]) -> Result<T, String> {
    choices.iter().find(|(name, _)| name.as_ref() == value).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| name.as_ref()).collect();
        format!("'{value}' is not one of {}{}", names.join(", "), suggestion(value, &names))
    })
}

/// The end of a message that offers the nearest candidate, if one is near.
pub fn suggestion(wrong: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let bare = |word: &str| word.trim_start_matches('-').to_lowercase();
    let scored = candidates.into_iter().map(|right| (strsim::jaro_winkler(&bare(wrong), &bare(right.as_ref())), right));
    match scored.min_by(|a, b| b.0.total_cmp(&a.0)) {
        Some((likeness, right)) if likeness > 0.82 => format!("; did you mean '{}'?", right.as_ref()),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Arguments {
        Arguments::parse(line.split(' ').map(OsString::from)).unwrap()
    }

    #[test]
    fn every_spelling_of_a_value_works() {
        for line in ["-filetype=obj -O0", "--filetype=obj --O0", "-filetype obj -O=0", "--filetype obj -O 0"] {
            let settings = parse(line).settings;
            assert_eq!((settings.output, settings.config.optimize), (Output::Object, false), "{line}");
        }
    }

    #[test]
    fn the_defaults_are_those_of_llc() {
        let settings = parse("a.ll").settings;
        assert_eq!((settings.output, settings.config.optimize, settings.config.pic), (Output::Assembly, true, false));
    }

    #[test]
    fn the_output_is_named_after_the_input() {
        for (line, output) in [
            ("dir/a.b.ll", "dir/a.b.s"),
            ("a.ll -filetype=obj", "a.o"),
            ("a.txt -filetype=obj", "a.txt.o"),
            ("a.ll -filetype=exe", "a"),
            ("a -filetype=exe", "a.out"),
            ("-O0", "-"),
            ("- -o x", "x"),
        ] {
            assert_eq!(parse(line).output(), Path::new(output), "{line}");
        }
    }

    #[test]
    fn features_beat_the_processor() {
        let has_sse2 = |line| {
            let config = parse(line).settings.config;
            crate::ir::Module::default().features(&config, &Default::default()).contains(crate::target::Features::SSE2)
        };
        assert!(!has_sse2("-mattr=-sse -mcpu=pentium4") && !has_sse2("-mcpu=pentium3"));
        assert!(has_sse2("-mattr=+avx2 -mcpu=pentium3") && has_sse2("-mcpu=core2 -mattr=-avx"));
    }

    #[test]
    fn what_follows_the_input_of_run_is_the_programs() {
        let args = parse("-O0 --run a.ll -O2 b");
        assert!(!args.settings.config.optimize);
        assert_eq!(args.program_arguments, ["-O2", "b"]);
    }
}
