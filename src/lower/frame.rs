//! What a function's frame must be like, and the variables whose place in it matters.

use std::cmp::Reverse;

use super::Lowerer;
use super::values::Info;
use crate::config::{FramePointer, Optimizations};
use crate::ir::{
    Align, Buffer, CallConv, Contents, Context, Function, FunctionFlags, GlobalId, Intrinsic, Op, ParamFlags,
    StackSlot, Table,
};
use crate::target::Features;
use crate::x86::{FrameRules, abi};

/// Probing more than this takes a loop, during which only ebp can locate the frame.
const UNROLLED_PROBE_BYTES: u64 = 8 * 4096;

pub(super) fn rules(f: &Function, cx: &Context) -> FrameRules {
    let flags = f.attrs.flags;
    let (mut dynamic, mut inspected) = (f.funclet_table.is_some(), false);
    if f.contents.contains(Contents::BUILTINS) {
        for inst in f.insts.values() {
            match inst.op {
                Op::Alloca(_) | Op::Intrinsic(Intrinsic::StackRestore | Intrinsic::SjljSetjmp) => dynamic = true,
                Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress) => inspected = true,
                _ => {}
            }
        }
    }
    dynamic |= super::asm::needs_frame_pointer(f) && !flags.contains(FunctionFlags::NAKED);
    let usual_align = abi::stack_align(cx);
    let is_interrupt = f.signature.conv == CallConv::Interrupt && !(f.calls.is_empty() && f.slots.is_empty());
    let distrusts =
        is_interrupt || flags.contains(FunctionFlags::REALIGN_STACK) || f.attrs.stack_align > Align::default();
    let stack_align = if distrusts { Align::of(4) } else { usual_align };
    // Elsewhere the address of an over-aligned local is computed, but inline assembly may have no register for it.
    let local_align = if f.asms.is_empty() || dynamic { None } else { f.slots.values().map(|it| it.align).max() };
    let local_align = local_align.filter(|&align| align > stack_align);
    let wanted = usual_align
        .max(f.attrs.stack_align)
        .max(byval_align(f))
        .max(if usual_align < Align::of(16) { wide_argument_align(f, cx) } else { usual_align })
        .max(super::vex::argument_align(f, cx))
        .max(local_align.unwrap_or_default());
    let realigns = distrusts || wanted > usual_align;

    let probe = flags.contains(FunctionFlags::PROBE_STACK)
        || cx.module.system.needs_stack_probes && cx.module[f.id].string_attribute("no-stack-arg-probe").is_none();
    let slot_bytes = || f.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.align.bytes())).sum::<u64>();
    let policy = cx.config.frame_pointer.unwrap_or(f.attrs.frame_pointer);
    let (asked, reserves_ebp) = match policy {
        _ if flags.contains(FunctionFlags::NAKED) => (false, false),
        FramePointer::None => (false, false),
        FramePointer::Reserved => (false, true),
        FramePointer::NonLeafNoReserve => (!f.calls.is_empty(), false),
        FramePointer::NonLeaf => (!f.calls.is_empty(), true),
        FramePointer::All => (true, true),
    };
    let mark_targets = cx.module.flags.cf_protection_branch;
    FrameRules {
        frame_pointer: asked || dynamic || inspected || realigns || probe && slot_bytes() > UNROLLED_PROBE_BYTES,
        reserves_ebp,
        realign: realigns.then_some(wanted),
        aligned_locals: local_align.is_some(),
        stack_align,
        dynamic,
        probe,
        probe_routine: probe.then(|| probe_routine(f, cx)).flatten(),
        mark_targets,
        mark_entry: mark_targets && !flags.contains(FunctionFlags::NO_CF_CHECK),
        hardened: (flags.intersects(FunctionFlags::HOOKED | FunctionFlags::RETURN_THUNK)
            || cx.config.features.intersects(Features::HARDENING))
        .then_some(f.id),
        naked: flags.contains(FunctionFlags::NAKED),
        ..FrameRules::default()
    }
}

fn probe_routine(f: &Function, cx: &Context) -> Option<GlobalId> {
    let name = cx.module[f.id].string_attribute("probe-stack").filter(|&name| name != b"inline-asm")?;
    Some(cx.module.runtime_symbol(&String::from_utf8_lossy(name)))
}

/// A callee takes a vector or a 128-bit scalar on the stack to be aligned, even where the stack as such is not.
fn wide_argument_align(f: &Function, cx: &Context) -> Align {
    let passes_one = |&call: &crate::ir::Value| {
        let Op::Call(id) = f.op(call) else { return false };
        let mut placer = abi::ArgumentPlacer::new(&f.calls[id], cx);
        f.args(call)[1..].iter().zip(&f.param_attrs[f.calls[id].params]).any(|(&argument, &attrs)| {
            let is_wide = f.ty(argument).is_vector() || attrs.align >= Align::of(16);
            matches!(placer.place(f.ty(argument), attrs), abi::ArgPlace::Stack(_)) && is_wide
        })
    };
    let may_have_one = f.contents.intersects(Contents::VECTORS | Contents::ABI_CASES);
    let has_one = may_have_one && f.order.iter().flat_map(|&block| f.body(block)).any(passes_one);
    Align::of(if has_one { 16 } else { 4 })
}

/// The most that the copy of a `byval` argument must be aligned to, in any call.
fn byval_align(f: &Function) -> Align {
    let passed = f.calls.values().flat_map(|call| &f.param_attrs[call.params]);
    let is_aligned = || f.param_attrs.all().iter().any(|attrs| attrs.align != Align::default());
    let copies = is_aligned().then(|| passed.filter(|attrs| attrs.flags.contains(ParamFlags::BYVAL)));
    copies.and_then(|copies| copies.map(|attrs| attrs.align).max()).unwrap_or_default()
}

impl Lowerer<'_> {
    pub(super) fn prepare_frame(&mut self) {
        self.adopt_arguments();
        self.keep_registers();
        if self.entry.guard.is_some() {
            self.prepare_guard();
            self.place_under_guard();
        }
    }

    /// An overrun goes upwards, so it must meet the guard before it meets anything but another buffer.
    fn place_under_guard(&mut self) {
        let mut slots: Vec<_> = self.f.slots.keys().collect();
        slots.sort_unstable_by_key(|&slot| (Reverse((self.f.slots[slot].buffer, self.f.slots[slot].size)), slot));
        slots.into_iter().for_each(|slot| _ = self.frame_slot(slot));
    }

    /// A variable that starts as a copy of a stack argument lives in the argument's own place, where old
    /// code looks for the arguments that follow. Front ends make those copies first of all.
    fn adopt_arguments(&mut self) {
        if self.entry.overwrites_arguments || !self.cx.config.allows(Optimizations::ARGUMENTS_IN_PLACE) {
            return;
        }
        let mut is_stored = Table::new(self.cx.arena, self.f.slots.len(), false);
        for &value in self.f.body(Function::ENTRY).iter().filter(|&&value| self.f.op(value).has_effect()) {
            let (Op::Store(access), &[stored, address]) = (self.f.op(value), self.f.args(value)) else { return };
            let Op::Slot(slot) = self.f.op(address) else { return };
            let Info { incoming, byval, is_overwritten, .. } = self.values[stored];
            let StackSlot { size, align, buffer } = self.f.slots[slot];
            let fits = size == 4 && self.f.ty(stored).total_bits() == 32 && align <= Align::of(4);
            let is_free = incoming.is_some() && !byval && !is_overwritten;
            if !std::mem::replace(&mut is_stored[slot], true) && fits && is_free && buffer == Buffer::None {
                (self.slots[slot], self.values[stored].is_overwritten) = (incoming.expand(), true);
                // The store would only copy the argument onto itself.
                self.values[value].has_effect = !access.is_plain();
            }
        }
    }
}
