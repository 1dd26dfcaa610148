//! Errors as a command shows them.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use crate::api::Error;

/// Where icefold's own source first panicked.
static PANIC_SITE: OnceLock<String> = OnceLock::new();

pub enum Diagnostic {
    /// Trouble with the command line, a file or another program.
    General(String),
    /// A fault in the input of this name.
    Input(String, Error),
}

impl From<String> for Diagnostic {
    fn from(message: String) -> Self {
        Self::General(message)
    }
}

impl Diagnostic {
    fn render(&self, command: &str, coloured: bool) -> String {
        let [bold, red, green, plain] =
            ["\x1b[1m", "\x1b[1;31m", "\x1b[1;32m", "\x1b[0m"].map(|code| if coloured { code } else { "" });
        let headline =
            |place: &str, message: &str| format!("{bold}{place}: {red}error:{plain} {bold}{message}{plain}\n");
        let (file, error) = match self {
            Self::General(message) => return headline(command, message),
            Self::Input(file, error) => (file, error),
        };
        let place = error.position().map_or(file.clone(), |at| format!("{file}:{}:{}", at.line, at.column));
        let mut text = headline(&place, error.message());
        if let Some([before, after]) = error.excerpt() {
            text += &format!("{before}{after}\n{}{green}^{plain}\n", " ".repeat(before.chars().count()));
        }
        if let Some(site) = PANIC_SITE.get().filter(|_| error.is_internal()) {
            text += &format!("note: icefold stopped at {site}\n");
        }
        text
    }
}

/// Runs the body of a command, and shows its error if it has one.
pub fn conclude(command: &str, body: impl FnOnce() -> Result<ExitCode, Diagnostic>) -> ExitCode {
    // The driver reports a panic as an internal error; only a developer wants Rust's account too.
    if env::var_os("RUST_BACKTRACE").is_none_or(|value| value == "0") {
        std::panic::set_hook(Box::new(|panic| {
            PANIC_SITE.get_or_init(|| panic.location().map(ToString::to_string).unwrap_or_default());
        }));
    }
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).unwrap_or_else(|_| {
        let site = PANIC_SITE.get().map_or("an unknown place", String::as_str);
        Err(format!("internal error at {site}; this is a bug in icefold, please report it with the input").into())
    });
    outcome.unwrap_or_else(|diagnostic| {
        let coloured = io::stderr().is_terminal()
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|name| name != "dumb");
        note(&diagnostic.render(command, coloured));
        ExitCode::FAILURE
    })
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
