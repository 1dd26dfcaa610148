//! What the project's own property tests and fuzz targets need. None of it is a promise.

use super::{Error, Options};
use crate::config::Optimizations;
use crate::driver;
use crate::print;

/// All of `main`'s result, from the reference interpreter. What the program prints is dropped.
pub fn interpret(text: &str) -> Result<i32, Error> {
    driver::interpret(text.as_bytes(), &[], &mut std::io::sink())
        .map_err(|failure| Error::new(failure, text.as_bytes()))
}

/// Optimises a module, and has the interpreter run it after each pass.
pub fn check_optimizer(text: &str, options: &Options) -> Result<(), Error> {
    driver::check_optimizer(text.as_bytes(), &options.0).map_err(|failure| Error::new(failure, text.as_bytes()))
}

/// The module, parsed and printed again.
pub fn reprint(text: &str) -> Result<String, Error> {
    let printed =
        driver::with_parsed(text.as_bytes(), "print", |module, functions| Ok(print::module(module, functions)));
    printed.map_err(|failure| Error::new(failure, text.as_bytes()))
}

/// The name of each optimisation that can be switched off, as it follows `--disable=`.
pub fn optimizations() -> impl Iterator<Item = String> {
    Optimizations::named().map(|(name, _)| name)
}

/// The same options, with every verifier on and the named optimisations off.
pub fn verifying(mut options: Options, disabled: &[String]) -> Options {
    options.0.config.verify_each = true;
    for (name, optimization) in Optimizations::named() {
        options.0.config.disabled.set(optimization, disabled.contains(&name));
    }
    options
}
