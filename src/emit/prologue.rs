//! Everything that moves esp, and tells the unwinder so.

use super::{Emitter, inst, memory};
use crate::x86::listing::{Arg, Cfi, Item, ListedInst, Reloc};
use crate::x86::{Cc, Code, PReg, Register, Width, alu};

const PAGE: u32 = 4096;
/// More pages than this are probed by a loop.
const UNROLLED_PAGES: u32 = 8;
/// How much may be allocated and left untouched. Twice that, and a push, still fit in a page: once for the
/// frame, and once for the arguments of a call.
const UNTOUCHED: u32 = PAGE / 2 - 4;
const EAX: Arg = Arg::Reg(Register::EAX);
const ESP: Arg = Arg::Reg(Register::ESP);

impl Emitter<'_> {
    fn set_cfa(&mut self, base: Register, offset: u32) {
        let rule = (base, offset as i32);
        match std::mem::replace(&mut self.cfa, rule) {
            old if old == rule => {}
            (old_base, _) if old_base == base => self.out.items.push(Item::Cfi(Cfi::CfaOffset(rule.1))),
            _ => self.out.items.push(Item::Cfi(Cfi::Cfa(base, rule.1))),
        }
    }

    /// Notes that esp is this far below the frame address.
    #[inline(always)]
    fn stack_is_at(&mut self, distance: u32) {
        match self.m.rules.frame_pointer {
            true => self.set_cfa(Register::EBP, self.frame.link),
            false => self.set_cfa(Register::ESP, distance),
        }
    }

    /// Notes that esp is this far below its rest.
    #[inline]
    pub(super) fn set_depth(&mut self, depth: u32) {
        self.depth = depth;
        if !self.m.rules.naked {
            self.stack_is_at(self.frame.size + depth);
        }
    }

    fn change_esp(&mut self, op: &alu::Alu, amount: i32) {
        self.push(ListedInst {
            imm: amount.into(),
            ..inst(op.with_immediate(amount.into(), Width::Full), &[ESP, Arg::Imm])
        });
    }

    fn raise_stack(&mut self, bytes: i32) {
        if bytes != 0 {
            self.change_esp(if bytes > 0 { &alu::ADD } else { &alu::SUB }, bytes.abs());
        }
    }

    pub(super) fn move_stack_to(&mut self, depth: u32) {
        if self.m.rules.probe && depth > self.depth + UNTOUCHED {
            self.touch_stack();
            self.descend(self.frame.size + self.depth, self.frame.size + depth, Self::stack_is_at);
        } else {
            self.raise_stack(self.depth.wrapping_sub(depth) as i32);
        }
        self.set_depth(depth);
    }

    /// Lowers esp from a word that has been touched. Both ends are distances from the frame address.
    #[inline]
    fn descend(&mut self, mut from: u32, to: u32, note: fn(&mut Self, u32)) {
        while self.m.rules.probe && to - from > UNTOUCHED {
            let step = PAGE.min(to - from);
            self.raise_stack(-(step as i32));
            from += step;
            note(self, from);
            self.touch_stack();
        }
        self.raise_stack(from.wrapping_sub(to) as i32);
    }

    fn touch_stack(&mut self) {
        self.push(ListedInst { mem: memory(Register::ESP, 0), ..inst(Code::Or_rm32_imm8, &[Arg::Mem, Arg::Imm]) });
    }

    /// Touches each page from esp down to `limit`, and leaves esp at the limit.
    pub(super) fn probe_down_to(&mut self, limit: PReg) {
        let limit = Arg::Reg(limit.register());
        let again = self.label_here();
        self.touch_stack();
        self.raise_stack(-(PAGE as i32));
        self.push(inst(Code::Cmp_r32_rm32, &[ESP, limit]));
        self.out.items.push(Item::Jump(Some(Cc::A), again));
        self.push(inst(Code::Mov_r32_rm32, &[ESP, limit]));
        self.touch_stack();
    }

    fn load_address(&mut self, register: Register, base: Register, offset: i32) {
        self.push(ListedInst { mem: memory(base, offset), ..inst(Code::Lea_r32_m, &[Arg::Reg(register), Arg::Mem]) });
    }

    pub(super) fn prologue(&mut self) {
        let rules = self.m.rules;
        if rules.mark_entry {
            self.push(inst(Code::Endbr32, &[]));
        }
        if rules.hardened.is_some() {
            self.entry_hooks();
        }
        if rules.naked {
            return;
        }
        let mut reached = 4 + rules.tail_room;
        if rules.tail_room != 0 {
            self.descend(4, reached, |this, distance| this.set_cfa(Register::ESP, distance));
            self.set_cfa(Register::ESP, reached);
        }
        for register in rules.frame_pointer.then_some(PReg::EBP).into_iter().chain(self.frame.saved.iter()) {
            self.push(inst(Code::Push_r32, &[Arg::Reg(register.register())]));
            reached += 4;
            if self.cfa.0 == Register::ESP {
                self.set_cfa(Register::ESP, reached);
            }
            self.out.items.push(Item::Cfi(Cfi::Saved(register.register(), -(reached as i32))));
            if register == PReg::EBP {
                self.saved_ebp = -(reached as i32);
            }
            if rules.frame_pointer && register == PReg::EBP {
                self.push(inst(Code::Mov_r32_rm32, &[Arg::Reg(Register::EBP), ESP]));
                self.stack_is_at(reached);
            }
        }

        if rules.probe {
            self.allocate_with_probes(reached);
        } else {
            self.raise_stack(reached.wrapping_sub(self.frame.size) as i32);
            self.realign();
        }
        self.set_depth(0);
        self.out.items.push(Item::PrologueEnd);
    }

    fn realign(&mut self) {
        if let Some(align) = self.m.rules.realign {
            self.change_esp(&alu::AND, align.bytes().wrapping_neg() as i32);
        }
    }

    /// Takes esp from the saved registers to its rest, and leaves no more than [`UNTOUCHED`] bytes above it so.
    #[cold]
    fn allocate_with_probes(&mut self, reached: u32) {
        let (rules, size) = (self.m.rules, self.frame.size);
        let slack = rules.realign.map_or(0, |align| align.bytes());
        let loops = rules.frame_pointer && (size - reached > UNROLLED_PAGES * PAGE || slack > UNTOUCHED);
        let routine = rules.probe_routine.filter(|_| size - reached >= PAGE && slack <= UNTOUCHED);
        if !loops && routine.is_none() {
            self.descend(reached, size, Self::stack_is_at);
        } else {
            // eax may hold an argument, so it waits at the top of the new frame.
            let (parked, size) = (reached + 4, size.max(reached + 4));
            self.push(inst(Code::Push_r32, &[EAX]));
            self.stack_is_at(parked);
            let waiting = if let Some(routine) = routine {
                self.push(ListedInst {
                    imm: ((size - parked) as i32).into(),
                    ..inst(Code::Mov_r32_imm32, &[EAX, Arg::Imm])
                });
                self.call_routine(routine, Reloc::Direct);
                self.raise_stack(parked.wrapping_sub(size) as i32);
                self.stack_is_at(size);
                self.touch_stack();
                memory(Register::ESP, (size - parked) as i32)
            } else {
                self.load_address(Register::EAX, Register::EBP, self.frame.link.wrapping_sub(size) as i32);
                let mask = slack.max(4).wrapping_neg() as i32;
                self.push(ListedInst { imm: mask.into(), ..inst(Code::And_rm32_imm32, &[EAX, Arg::Imm]) });
                self.probe_down_to(PReg::EAX);
                memory(Register::EBP, self.frame.link.wrapping_sub(parked) as i32)
            };
            self.push(ListedInst { mem: waiting, ..inst(Code::Mov_r32_rm32, &[EAX, Arg::Mem]) });
        }
        if slack != 0 {
            self.touch_stack();
        }
        self.realign();
    }

    /// A signal overwrites what lies below esp. Of the saved registers, only ebp is needed to walk the stack.
    fn note_restored(&mut self, register: PReg) {
        if register == PReg::EBP {
            self.out.items.push(Item::Cfi(Cfi::Restored(Register::EBP)));
            self.popped_ebp = true;
        }
    }

    /// Leaves esp at the return address, which has `moved` up from where the caller put it.
    /// Only if it `unwinds` does it restore eax and edx, which otherwise may hold results.
    pub(super) fn epilogue(&mut self, moved: i32, unwinds: bool) {
        let (rules, mut reached) = (self.m.rules, self.frame.header);
        if rules.naked {
            return;
        }
        // Taking esp from ebp is shorter, but makes every return wait for the last callee to restore ebp.
        let is_lost = rules.dynamic || rules.realign.is_some();
        let leaves = is_lost && reached == self.frame.link;
        if leaves {
            self.push(inst(Code::Leaved, &[]));
            self.note_restored(PReg::EBP);
        } else if is_lost {
            self.load_address(Register::ESP, Register::EBP, self.frame.link.wrapping_sub(reached) as i32);
        } else {
            self.raise_stack((self.frame.size + self.depth - reached) as i32);
        }
        let mut saved = self.frame.saved;
        while let Some(register) = saved.iter().last() {
            self.stack_is_at(reached);
            if unwinds || !matches!(register, PReg::EAX | PReg::EDX) {
                self.push(inst(Code::Pop_r32, &[Arg::Reg(register.register())]));
            } else {
                self.raise_stack(4);
            }
            self.note_restored(register);
            (saved, reached) = (saved.without(register), reached - 4);
        }
        if rules.frame_pointer && !leaves {
            self.push(inst(Code::Pop_r32, &[Arg::Reg(Register::EBP)]));
            self.note_restored(PReg::EBP);
        }
        self.set_cfa(Register::ESP, 4 + rules.tail_room);
        self.raise_stack(rules.tail_room as i32 + moved);
        self.set_cfa(Register::ESP, 4);
    }
}
