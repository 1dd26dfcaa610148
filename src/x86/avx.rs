//! What AVX needs once registers are allocated.

use iced_x86::EncodingKind;

use super::listing::{Arg, Item};
use super::{Class, Code, Form, InstId, MachFunction, PReg, RegSet, Role, Width};
use crate::ir::{Context, Result, Table};
use crate::target::{Features, vex};

/// Puts `vzeroupper` before each call and return that a write to a ymm register can reach. Code without VEX runs
/// slowly while the upper halves are in use.
pub fn clear_upper_halves(m: &mut MachFunction, cx: &Context) -> Result<()> {
    if m.xmm_bytes < 32 {
        return Ok(());
    }
    // A block is walked once as it is, and once more if it can be entered with the upper halves in use.
    let mut enters_dirty = Table::new(cx.arena, m.blocks.len(), false);
    let mut pending = m.order.clone();
    let mut positions = Vec::new();
    while let Some(block) = pending.pop() {
        let mut is_dirty = enters_dirty[block];
        for (position, &id) in (m.blocks[block].code.start..).zip(m.body(block)) {
            if is_dirty && may_clear_before(m, id) {
                positions.push(position);
                is_dirty = false;
            }
            is_dirty |= dirties(m, id);
        }
        for &next in m.successors(block) {
            if is_dirty && !std::mem::replace(&mut enters_dirty[next], true) {
                pending.push(next);
            }
        }
    }
    positions.sort_unstable();
    positions.dedup();
    let added: Vec<_> =
        positions.into_iter().map(|at| (at, m.build(Form::Plain, Code::VEX_Vzeroupper, None).id)).collect();
    m.insert(&added);
    Ok(())
}

fn may_clear_before(m: &MachFunction, id: InstId) -> bool {
    let passes_vector = || m.operands_of(id).iter().any(|it| it.vreg.class() == Class::Xmm && !it.is_def());
    let hands_over = match m.insts[id].form {
        Form::Call(_) => m.insts[id].clobbers.intersection(RegSet::XMM).contains(PReg::xmm(7)),
        form => matches!(form, Form::Leave(_)),
    };
    hands_over && !(m.passes_ymm && passes_vector())
}

fn dirties(m: &MachFunction, id: InstId) -> bool {
    let (inst, operands) = (&m.insts[id], m.operands_of(id));
    let has_vector = operands.iter().any(|operand| operand.vreg.class() == Class::Xmm);
    match inst.form {
        Form::Move | Form::MoveIf(_) | Form::Asm(_) => has_vector,
        Form::Call(_) | Form::Nop => has_vector && m.passes_ymm,
        _ => {
            is_whole_move(inst.template.code)
                || inst.template.code.encoding() == EncodingKind::EVEX
                || operands.iter().any(|it| matches!(it.role, Role::Arg(_, Width::Ymm)))
        }
    }
}

impl Width {
    /// Of the register in a spill or a reload.
    pub fn moved_by(code: Code) -> Self {
        if matches!(code, Code::VEX_Vmovups_ymm_ymmm256 | Code::VEX_Vmovups_ymmm256_ymm) {
            Self::Ymm
        } else {
            Self::Full
        }
    }
}

/// The copies and spills of allocation, which know nothing of what a register holds.
fn is_whole_move(code: Code) -> bool {
    code == Code::Movaps_xmm_xmmm128 || Width::moved_by(code) == Width::Ymm
}

/// Gives their VEX form to the instructions that were added after lowering.
pub fn use_vex(items: &mut Vec<Item>, xmm_bytes: u32, cx: &Context) -> Result<()> {
    use Code::*;
    if !cx.has(Features::AVX) {
        return Ok(());
    }
    if cx.has(Features::AVX512F) && xmm_bytes == 32 {
        super::evex::join_pairs(items);
    }
    for item in items {
        let Item::Inst(inst) = item else { continue };
        let in_memory = inst.args.contains(&Arg::Mem);
        inst.code = match inst.code {
            Movaps_xmm_xmmm128 if xmm_bytes == 32 && !in_memory => VEX_Vmovaps_ymm_ymmm256,
            Xorps_xmm_xmmm128 if !in_memory => {
                inst.args.copy_within(..2, 1);
                VEX_Vxorps_xmm_xmm_xmmm128
            }
            Movsd_xmm_xmmm64 | Movsd_xmmm64_xmm if !in_memory => continue,
            code @ (Movaps_xmm_xmmm128 | Movups_xmm_xmmm128 | Movups_xmmm128_xmm | Movsd_xmm_xmmm64
            | Movsd_xmmm64_xmm) => vex::form_of(code).unwrap_or(code),
            code => code,
        };
        if inst.code == VEX_Vmovaps_ymm_ymmm256 || is_whole_move(inst.code) {
            for arg in &mut inst.args {
                if let Arg::Reg(register) = arg {
                    *register = PReg::xmm(register.number() as u8).part(Width::Ymm);
                }
            }
        }
    }
    Ok(())
}
