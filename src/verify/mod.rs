//! The rules that a function must obey.
//!
//! The parser and the builder apply [`Rules`] to each instruction as they make it, and check the
//! control flow at the end. [`function`] applies all of them again, to the output of any pass.

mod flow;
mod instruction;
mod intrinsic;
mod legality;
pub mod requested;
mod types;

use bumpalo::Bump;

pub use flow::{all_dominate, dominance, landing_pads};
pub use instruction::Rules;
pub use intrinsic::intrinsic_signature;
pub use legality::{Illegal, legality};
pub use types::*;

use crate::ir::{Fault, Function, Module, Op, Result};

pub fn function(module: &Module, f: &Function, arena: &Bump) -> Result<()> {
    let rules = Rules::after_passes(module, f);
    for &block in &f.order {
        let body = f.body(block);
        if body.is_empty() {
            return Err(Fault::at(module[f.id].pos, format!("block {block} is empty")));
        }
        for (index, &value) in body.iter().enumerate() {
            let inst = f[value];
            if inst.op.is_terminator() != (index + 1 == body.len()) {
                return Err(Fault::at(inst.pos, format!("block {block} must have one terminator, at its end")));
            }
            if inst.op.is_constant() || matches!(inst.op, Op::Param | Op::Alias) {
                return Err(Fault::at(inst.pos, format!("{value} is no instruction, but stands in block {block}")));
            }
            rules.check(inst.op, inst.ty, f.args(value), inst.pos)?;
        }
        for edge in f.successors(block) {
            rules.check_edge(edge, f[f.terminator(block)].pos)?;
        }
    }
    flow::order(f, arena)?;
    dominance(module, f, arena)
}
