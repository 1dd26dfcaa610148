//! The rules that machine code must obey, which `--verify-each` applies after each machine pass.
//!
//! What an instruction reads and writes is taken from iced-x86's tables, not from our own.

pub mod features;
mod flags;
mod operands;
mod ssa;
mod stack;
mod x87;

use crate::ir::{Context, Fault, Result};
use crate::x86::{BlockId, InstId, MachFunction};

/// A broken rule.
struct Violation {
    block: BlockId,
    inst: InstId,
    rule: String,
}

type Verdict = std::result::Result<(), Violation>;

/// Before allocation the code must be in SSA form, and afterwards each operand must have a place that suits it.
pub fn run(m: &MachFunction, is_allocated: bool, cx: &Context) -> Result<()> {
    let check = || {
        if is_allocated { operands::verify(m) } else { ssa::verify(m, cx.arena) }?;
        flags::verify(m)?;
        stack::verify(m)?;
        x87::verify(m, cx.arena)
    };
    check().map_err(|Violation { block, inst, rule }| {
        Fault::at(m.pos, format!("`{}` in {block} {rule}", m.print_inst(inst, cx.module).trim_end()))
    })
}

/// Applies a rule to each instruction of a block in turn.
fn each_inst(
    m: &MachFunction,
    block: BlockId,
    mut rule: impl FnMut(InstId) -> std::result::Result<(), String>,
) -> Verdict {
    m.body(block).iter().try_for_each(|&inst| rule(inst).map_err(|rule| Violation { block, inst, rule }))
}

/// Reports a block's exit at its last instruction.
fn at_exit(m: &MachFunction, block: BlockId, rule: String) -> Violation {
    Violation { block, inst: *m.body(block).last().expect("a block is never empty"), rule }
}

macro_rules! require {
    ($holds:expr, $($rule:tt)+) => {
        if !$holds {
            return Err(format!($($rule)+));
        }
    };
}
use require;
