//! Errors as a command shows them.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::OnceLock;

use crate::api::{Error, Warning};
use crate::driver;

/// Ends the name of an input that a front end has just made, and whose bytes the user never sees.
pub const AS_IR: &str = " (as LLVM IR)";

/// Where icefold's own source first panicked.
static PANIC_SITE: OnceLock<String> = OnceLock::new();

pub enum Diagnostic {
    /// Trouble with the command line, a file or another program.
    General(String),
    /// A fault in the input of this name.
    Input(String, Error),
    Warning(String, Warning),
    /// A panic that the driver has not made an [`Error`] of.
    Bug(String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Severity {
    Ignored,
    #[default]
    Warning,
    Error,
}

/// What becomes of warnings.
#[derive(Clone, Default, Debug)]
pub struct WarningPolicy {
    pub usual: Severity,
    pub groups: Vec<(&'static str, Severity)>,
}

impl WarningPolicy {
    pub fn severity(&self, group: &str) -> Severity {
        self.groups.iter().find(|(own, _)| *own == group).map_or(self.usual, |&(_, severity)| severity)
    }

    pub fn make_all(&mut self, severity: Severity, on: bool) {
        self.usual = if on { severity } else { Severity::Warning };
    }
}

impl From<String> for Diagnostic {
    fn from(message: String) -> Self {
        Self::General(message)
    }
}

impl Diagnostic {
    pub fn show(&self, command: &str) {
        note(&self.render(command, is_coloured()));
    }

    fn render(&self, command: &str, coloured: bool) -> String {
        let (tint, severity) =
            if let Self::Warning(..) = self { ("\x1b[1;35m", "warning") } else { ("\x1b[1;31m", "error") };
        let [bold, tint, green, plain] =
            ["\x1b[1m", tint, "\x1b[1;32m", "\x1b[0m"].map(|code| if coloured { code } else { "" });
        let headline =
            |place: &str, message: &str| format!("{bold}{place}: {tint}{severity}:{plain} {bold}{message}{plain}\n");
        let site = || PANIC_SITE.get().map(|site| format!("note: icefold stopped at {site}\n")).unwrap_or_default();
        let (file, error) = match self {
            Self::Bug(message) => return headline(command, message) + &site(),
            Self::General(message) => return headline(command, message),
            Self::Input(file, error) | Self::Warning(file, Warning(error)) => (file, error),
        };
        let place = error.position().map_or(file.clone(), |at| format!("{file}:{}:{}", at.line, at.column));
        let place =
            error.offset().filter(|_| !file.ends_with(AS_IR)).map_or(place, |offset| format!("{file}: byte {offset}"));
        let mut text = headline(&place, error.message());
        if let Some([before, after]) = error.excerpt() {
            text += &format!("{before}{after}\n{}{green}^{plain}\n", " ".repeat(before.chars().count()));
        }
        if error.is_internal() { text + &site() } else { text }
    }
}

/// Runs the body of a command, and shows its error if it has one.
pub fn conclude(command: &'static str, body: impl FnOnce() -> Result<ExitCode, Diagnostic>) -> ExitCode {
    let rusts_own = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // Only a developer wants Rust's account too.
        if env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            rusts_own(panic);
        }
        PANIC_SITE.get_or_init(|| panic.location().map(ToString::to_string).unwrap_or_default());
        if cfg!(panic = "abort") {
            Diagnostic::Bug(driver::describe_panic(panic.payload_as_str().unwrap_or("panic"))).show(command);
            std::process::exit(1);
        }
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    outcome.unwrap_or_else(|_| Err(Diagnostic::Bug(driver::describe_panic("panic")))).unwrap_or_else(|diagnostic| {
        diagnostic.show(command);
        ExitCode::FAILURE
    })
}

pub fn is_coloured() -> bool {
    io::stderr().is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    drop(io::stderr().write_all(text.as_bytes()));
}

/// What the system says of an error, without Rust's "(os error N)".
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
