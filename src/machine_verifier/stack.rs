//! The stack's balance: esp is aligned at each call, and back at its rest on each edge.

use super::{Verdict, at_exit, each_inst, require};
use crate::x86::listing::Arg;
use crate::x86::{Code, Exit, Form, InstId, MachFunction, Register};

pub fn verify(m: &MachFunction) -> Verdict {
    for &block in &m.order {
        let mut depth = 0;
        each_inst(m, block, |inst| step(m, inst, &mut depth))?;
        // Emission and the unwinder drop the arguments of an `invoke`.
        if depth != 0 && !m.successors(block).is_empty() && !matches!(m.blocks[block].exit, Exit::Invoke(_)) {
            return Err(at_exit(m, block, format!("ends its block with {depth} bytes left on the stack")));
        }
    }
    Ok(())
}

/// `depth` is how far esp is below its rest.
fn step(m: &MachFunction, id: InstId, depth: &mut u32) -> Result<(), String> {
    let (inst, rules) = (&m.insts[id], &m.rules);
    let popped = match inst.form {
        Form::Pop => 4,
        Form::Call(popped) => {
            require!(rules.makes_calls, "is in a function whose frame is not aligned for calls");
            require!(depth.is_multiple_of(rules.stack_align.bytes()), "has a misaligned stack, {depth} bytes deep");
            popped
        }
        _ => 0,
    };
    *depth = match inst.form {
        Form::Push => *depth + 4,
        Form::StackTo(depth) => depth,
        _ => depth.checked_sub(popped).ok_or("pops more than was pushed")?,
    };
    if inst.template.code == Code::Mov_r32_rm32 && inst.template.args[0] == Arg::Reg(Register::ESP) {
        require!(rules.dynamic && rules.frame_pointer, "sets esp in a frame that is addressed from it");
        require!(*depth == 0, "sets esp while {depth} bytes are pushed");
    }
    Ok(())
}
