//! Tells the input's faults from icefold's own, and turns a panic into the latter.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ir::{self, Fault, Global};

#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    pub internal: bool,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { fault, internal: false }
    }
}

impl Failure {
    #[cold]
    pub fn internal(pass: &str, function: Option<&Global>, cause: &str) -> Self {
        let within = function.map(|global| format!(" on function @{}", String::from_utf8_lossy(&global.name)));
        let message = format!(
            "internal error in pass '{pass}'{}: {cause}; this is a bug in icefold {}, please report it with the input",
            within.unwrap_or_default(),
            env!("CARGO_PKG_VERSION"),
        );
        let fault = match function {
            Some(global) => Fault::at(global.pos, message),
            None => Fault::unlocated(message),
        };
        Self { fault, internal: true }
    }
}

/// Runs one pass. Whatever it was changing must not be used after a failure.
pub fn guarded<T>(pass: &str, function: Option<&Global>, run: impl FnOnce() -> ir::Result<T>) -> Result<T, Failure> {
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(result) => Ok(result?),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Failure::internal(pass, function, cause.unwrap_or("panic")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{FunctionAttrs, GlobalKind};

    #[test]
    fn a_panic_names_the_pass_and_function_and_asks_for_a_report() {
        let kind = GlobalKind::Function { attrs: FunctionAttrs::default(), body: None };
        let function = Global::new(b"victim".into(), 7, kind);
        let failure = guarded::<()>("fold", Some(&function), || panic!("broken {}", 1)).unwrap_err();
        assert!(failure.internal);
        assert_eq!(failure.fault.pos(), Some(7));
        assert!(failure.fault.message().starts_with("internal error in pass 'fold' on function @victim: broken 1;"));
        assert!(failure.fault.message().contains("please report"));
    }
}
