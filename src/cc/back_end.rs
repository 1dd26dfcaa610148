//! Turns the flags that leave no trace in the IR into flags of the `icefold` command.

use std::ffi::OsString;

use super::invocation::{Goal, Invocation};
use super::optimizer::Optimizer;
use crate::cli::arguments::Arguments;
use crate::cli::diagnostic::{self, Severity};

/// The warnings that come from the back end, and that `-W` flags govern.
const WARNING_GROUPS: [&str; 2] = ["attribute-warning", "frame-larger-than"];

pub fn arguments(invocation: &Invocation, optimizer: &Optimizer, name: &str) -> Result<Arguments, String> {
    let implied = [
        ("-O0", *optimizer == Optimizer::Neither),
        ("--optimize", *optimizer == Optimizer::Icefold),
        ("-filetype=obj", invocation.goal != Goal::Assembly),
        ("-function-sections", invocation.is_on("-ffunction-sections")),
        ("-data-sections", invocation.is_on("-fdata-sections")),
        ("-x86-asm-syntax=intel", invocation.last(|name| name.starts_with("-masm=")).as_deref() == Some("-masm=intel")),
        ("-no-warn", invocation.last(|name| name == "-w").is_some()),
    ];
    let flags: Vec<&str> = implied.into_iter().filter(|&(_, applies)| applies).map(|(flag, _)| flag).collect();
    if invocation.last(|name| name == "-v" || name == "--verbose").is_some() {
        diagnostic::note(&format!("icefold: {name}: {optimizer}; icefold {}\n", flags.join(" ")));
    }
    let mut args = Arguments::with_environment(flags.iter().map(OsString::from))?;
    // Whether code is position-independent by default depends on how clang was built.
    args.settings.model_from_module = true;
    args.settings.assembler_flags.extend(invocation.assembler_flags());
    if args.warnings.usual == Severity::Warning {
        args.warnings.groups = WARNING_GROUPS.map(|group| (group, severity(invocation, group))).into();
    }
    Ok(args)
}

fn severity(invocation: &Invocation, group: &str) -> Severity {
    let last = |forms: &[&'static str]| {
        let form_of = |name: &str| {
            let names_group = |rest: &str| rest.split('=').next() == Some(group);
            forms.iter().copied().find(|form| name.strip_prefix(form).is_some_and(names_group))
        };
        invocation.last(|name| form_of(name).is_some()).and_then(|name| form_of(&name))
    };
    let all_are_errors =
        invocation.last(|name| name == "-Werror" || name == "-Wno-error").as_deref() == Some("-Werror");
    match (last(&["-W", "-Wno-", "-Werror="]), last(&["-Werror=", "-Wno-error="])) {
        (Some("-Wno-"), _) => Severity::Ignored,
        (_, Some("-Werror=")) => Severity::Error,
        (_, None) if all_are_errors => Severity::Error,
        _ => Severity::Warning,
    }
}
