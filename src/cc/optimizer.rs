//! Whose optimiser a source goes through.

use std::{env, fmt};

use super::invocation::Invocation;
use crate::cli::arguments::choose;

pub const CHOICE_VARIABLE: &str = "ICEFOLD_OPTIMIZER";

/// How the flags begin that ask for work which only one of LLVM's passes does.
const NEED_LLVM: &str = "-fsanitize= -fsanitize-coverage --coverage -coverage -fprofile-arcs -ftest-coverage \
    -fprofile-generate -fprofile-use -fprofile-instr-generate -fprofile-instr-use -fprofile-sample-use -fauto-profile \
    -fcs-profile-generate -fmemory-profile -fpseudo-probe-for-profiling -finstrument-function -fpass-plugin \
    -fenable-matrix -fembed-bitcode -fsave-optimization-record -Rpass -mllvm";

const KERNEL: &str = "-D__KERNEL__";

#[derive(Clone, PartialEq, Eq)]
pub enum Optimizer {
    /// `-O0`. Clang still runs the few passes that the language needs.
    Neither,
    Icefold,
    /// For this reason.
    Llvm(String),
}

/// What the user has asked for in the environment: true for LLVM's optimiser, and false for icefold's.
pub fn llvm_is_chosen() -> Result<Option<bool>, String> {
    let value = env::var_os(CHOICE_VARIABLE).filter(|value| !value.is_empty());
    let choice = value.map(|value| choose(&value.to_string_lossy(), &[("llvm", true), ("icefold", false)]));
    choice.transpose().map_err(|cause| format!("in {CHOICE_VARIABLE}: {cause}"))
}

impl Optimizer {
    pub fn choose(invocation: &Invocation) -> Result<Self, String> {
        let level = invocation.last(|name| name.starts_with("-O") || name.starts_with("--optimize"));
        let level = level.as_deref().unwrap_or("-O0");
        let needs_llvm = invocation.last(|name| NEED_LLVM.split(' ').any(|start| name.starts_with(start)));
        let number = level.trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u32>().ok();
        Ok(match (llvm_is_chosen()?, needs_llvm) {
            _ if number == Some(0) => Self::Neither,
            (_, Some(flag)) => Self::Llvm(flag.into()),
            (Some(true), _) => Self::Llvm(format!("{CHOICE_VARIABLE}=llvm")),
            (None, _) if level == "-Ofast" || number > Some(2) => Self::Llvm(level.into()),
            // Linux asserts at compile time what only an analysis of ranges can prove.
            (None, _) if invocation.has(&[KERNEL]) => Self::Llvm(KERNEL.into()),
            _ => Self::Icefold,
        })
    }

    /// No flag tells of coroutines, which LLVM's passes must split. Bitcode too spells their intrinsics out.
    pub fn on_seeing(&self, ir: &[u8]) -> Option<Self> {
        let has_coroutines = *self == Self::Icefold && memchr::memmem::find(ir, b"llvm.coro.").is_some();
        has_coroutines.then(|| Self::Llvm("coroutines".into()))
    }
}

impl fmt::Display for Optimizer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Neither => write!(out, "no optimiser"),
            Self::Icefold => write!(out, "icefold's optimiser"),
            Self::Llvm(reason) => write!(out, "LLVM's optimiser, for {reason}"),
        }
    }
}
