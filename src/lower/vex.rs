//! With AVX, every SSE instruction takes its VEX form, which overwrites no operand and is never slowed by the
//! upper halves of the registers. The rest of lowering need not know.

use super::Lowerer;
use crate::ir::{Align, CallFlags, Contents, Context, Function, Inst, Op, Value};
use crate::target::{Features, vex};
use crate::x86::listing::Arg;
use crate::x86::{Class, Code, Constraint, Form, MachInst, Operand, PReg, Role, Width};

impl Lowerer<'_> {
    pub(super) fn use_vex(&mut self) {
        let mut uses_ymm = false;
        for inst in self.out.insts.values_mut().filter(|inst| matches!(inst.form, Form::Plain | Form::Argument)) {
            let operands = &mut self.out.operands[inst.operands];
            if operands.iter().any(|operand| operand.vreg.class() == Class::Xmm) {
                uses_ymm |= operands.iter().any(|operand| matches!(operand.role, Role::Arg(_, Width::Ymm)));
                convert(inst, operands);
            }
        }
        // A register that is kept for the caller is kept whole.
        let is_last = |it: &Operand| it.constraint == Constraint::Fixed(PReg::xmm(7));
        let mut exits = self.out.insts.values().filter(|inst| matches!(inst.form, Form::Leave(_)));
        let keeps_vectors = exits.any(|inst| self.out.operands[inst.operands].iter().any(is_last));
        self.out.passes_ymm = keeps_vectors || passes_ymm(self.f, |op| matches!(op, Op::Call(_) | Op::Return));
        if uses_ymm || self.out.passes_ymm || passes_ymm(self.f, |op| matches!(op, Op::Asm(_) | Op::X86Intrinsic(_))) {
            self.out.xmm_bytes = 32;
        }
    }
}

/// What the stack must be aligned to, since a call may pass 256 bits on it.
pub(super) fn argument_align(f: &Function, cx: &Context) -> Align {
    let overflows = |inst: &Inst| {
        let Op::Call(call) = inst.op else { return false };
        let others = f.lists[inst.args].iter().map(|&arg| f.ty(arg)).filter(|ty| !ty.is_word());
        let has_no_room = others.clone().count() > 3 || f.calls[call].flags.contains(CallFlags::VARIADIC);
        has_no_room && others.into_iter().any(|ty| ty.is_vector() && ty.store_size() == 32)
    };
    let may_have_any = cx.has(Features::AVX) && f.contents.contains(Contents::VECTORS);
    Align::of(if may_have_any && f.insts.values().any(overflows) { 32 } else { 1 })
}

/// Whether one of these instructions takes or gives 256 bits.
fn passes_ymm(f: &Function, is_chosen: impl Fn(Op) -> bool) -> bool {
    let is_wide = |value: Value| f.ty(value).is_vector() && f.ty(value).store_size() == 32;
    let mut chosen = f.order.iter().flat_map(|&block| f.body(block)).filter(|&&value| is_chosen(f.op(value)));
    f.contents.contains(Contents::VECTORS)
        && chosen.any(|&value| f.args(value).iter().copied().chain(f.results(value)).any(is_wide))
}

fn convert(inst: &mut MachInst, operands: &mut [Operand]) {
    let template = &mut inst.template;
    let copies_lane =
        matches!(template.code, Code::Movss_xmm_xmmm32 | Code::Movsd_xmm_xmmm64) && template.args[1] != Arg::Mem;
    let Some(code) = vex::form_of(template.code).filter(|_| !copies_lane) else { return };
    template.code = code;
    let tie = |(index, operand): (usize, &Operand)| match operand.constraint {
        Constraint::Reuse(input) => Some((index, usize::from(input))),
        _ => None,
    };
    let Some((result, input)) = operands.iter().enumerate().find_map(tie) else { return };
    // What was overwritten becomes the second operand.
    template.args[1..].rotate_right(1);
    for operand in &mut *operands {
        if let Role::Arg(position @ 1.., _) = &mut operand.role {
            *position += 1;
        }
    }
    (operands[result].constraint, operands[input].role) = (Constraint::Reg, Role::Arg(1, Width::Full));
}
