//! Tells the input's faults from icefold's own, and turns a panic into the latter.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ir::{self, Fault, Global};

thread_local! {
    // Where panics abort, nothing catches them, and a hook has only these to go by.
    static PASS: Cell<Option<&'static str>> = const { Cell::new(None) };
    static FUNCTION: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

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
        let message = bug_report(Some(pass), function.map_or(&[], |global| &global.name), cause);
        let fault = match function {
            Some(global) => Fault::at(global.pos, message),
            None => Fault::unlocated(message),
        };
        Self { fault, internal: true }
    }
}

#[cold]
fn bug_report(pass: Option<&str>, function: &[u8], cause: &str) -> String {
    let mut place = pass.map(|pass| format!(" in pass '{pass}'")).unwrap_or_default();
    if !function.is_empty() {
        place += &format!(" on function @{}", String::from_utf8_lossy(function));
    }
    let version = env!("CARGO_PKG_VERSION");
    format!("internal error{place}: {cause}; this is a bug in icefold {version}, please report it with the input")
}

/// The message for a panic that this thread has just begun.
#[cfg(feature = "cli")]
pub fn describe_panic(cause: &str) -> String {
    FUNCTION.with_borrow(|function| bug_report(PASS.get(), function, cause))
}

/// Notes which function this thread works on while it runs `work`.
pub fn within<T>(function: &Global, work: impl FnOnce() -> T) -> T {
    FUNCTION.with_borrow_mut(|name| name.extend_from_slice(&function.name));
    let result = work();
    FUNCTION.with_borrow_mut(Vec::clear);
    result
}

/// Runs one pass. Whatever it was changing must not be used after a failure.
pub fn guarded<T>(
    pass: &'static str,
    function: Option<&Global>,
    run: impl FnOnce() -> ir::Result<T>,
) -> Result<T, Failure> {
    let outer = PASS.replace(Some(pass));
    let outcome = catch_unwind(AssertUnwindSafe(run));
    PASS.set(outer);
    match outcome {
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

    #[test]
    #[cfg(feature = "cli")]
    fn a_hook_can_name_them_too() {
        let kind = GlobalKind::Function { attrs: FunctionAttrs::default(), body: None };
        let function = Global::new(b"victim".into(), 7, kind);
        let message = within(&function, || guarded("fold", None, || Ok(describe_panic("broken")))).unwrap();
        assert!(message.starts_with("internal error in pass 'fold' on function @victim: broken;"));
        assert!(describe_panic("later").starts_with("internal error: later;"));
    }
}
