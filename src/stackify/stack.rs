//! The model of the stack, and the instructions that rearrange it. None of them changes the flags.

use super::Stackifier;
use super::survey::X87Format;
use crate::ir::Type;
use crate::x86::x87::X87Reg;
use crate::x86::{Code, Register};

/// The eighth register is left for a value that is loaded and popped at once.
pub const CAPACITY: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StackEntry {
    pub value: X87Reg,
    /// Its home holds it too.
    pub is_saved: bool,
}

/// Indexed by depth, so the top comes first.
#[derive(Clone, Copy)]
pub struct Stack {
    entries: [StackEntry; 8],
    len: u8,
}

impl Default for Stack {
    fn default() -> Self {
        Self { entries: [StackEntry { value: X87Reg::from_u32(0), is_saved: false }; 8], len: 0 }
    }
}

impl std::ops::Deref for Stack {
    type Target = [StackEntry];

    fn deref(&self) -> &[StackEntry] {
        &self.entries[..self.len.into()]
    }
}

impl std::ops::DerefMut for Stack {
    fn deref_mut(&mut self) -> &mut [StackEntry] {
        &mut self.entries[..self.len.into()]
    }
}

impl Stack {
    pub fn depth(&self, value: X87Reg) -> Option<usize> {
        self.iter().position(|entry| entry.value == value)
    }

    pub fn push(&mut self, value: X87Reg, is_saved: bool) {
        self.push_below(StackEntry { value, is_saved });
        self.rotate_right(1);
    }

    pub fn push_below(&mut self, entry: StackEntry) {
        self.entries[usize::from(self.len)] = entry;
        self.len += 1;
    }

    pub fn pop(&mut self) {
        self.rotate_left(1);
        self.len -= 1;
    }
}

pub fn st(depth: usize) -> Register {
    Register::ST0 + depth as u32
}

/// The instructions that move a type between memory and the stack.
pub struct Transfers {
    pub load: Code,
    /// Some types can be stored only by popping.
    pub store: Option<Code>,
    pub pop: Code,
}

impl Transfers {
    pub fn of(ty: Type) -> Self {
        let (load, store, pop) = match ty {
            Type::F32 => (Code::Fld_m32fp, Some(Code::Fst_m32fp), Code::Fstp_m32fp),
            Type::F64 => (Code::Fld_m64fp, Some(Code::Fst_m64fp), Code::Fstp_m64fp),
            Type::F80 => (Code::Fld_m80fp, None, Code::Fstp_m80fp),
            Type::I32 => (Code::Fild_m32int, Some(Code::Fist_m32int), Code::Fistp_m32int),
            _ => (Code::Fild_m64int, None, Code::Fistp_m64int),
        };
        Self { load, store, pop }
    }

    pub fn of_bits(ty: Type) -> Self {
        Self::of(Type::int(ty.bits()))
    }
}

impl Stackifier<'_> {
    pub(super) fn ty(&self, value: X87Reg) -> Type {
        self.m.x87.values[value].ty
    }

    pub(super) fn holding(&self, value: X87Reg) -> X87Format {
        self.survey.values[value].holding
    }

    pub(super) fn depth(&self, value: X87Reg) -> Option<usize> {
        self.state.stack.depth(value)
    }

    pub(super) fn transfers(&self, value: X87Reg) -> Transfers {
        let ty = self.ty(value);
        if self.holding(value) == X87Format::Bits { Transfers::of_bits(ty) } else { Transfers::of(ty) }
    }

    pub(super) fn with_home(&mut self, code: Code, value: X87Reg) {
        let home = self.home(value);
        self.inst(code).mem(home);
    }

    pub(super) fn exchange(&mut self, depth: usize) {
        if depth > 0 {
            self.inst(Code::Fxch_st0_sti).named(Register::ST0).named(st(depth));
            self.state.stack.swap(0, depth);
        }
    }

    /// Forgets an entry, by popping the top into its place.
    pub(super) fn discard(&mut self, depth: usize) {
        self.inst(Code::Fstp_sti).named(st(depth));
        self.state.stack.swap(0, depth);
        self.state.stack.pop();
    }

    pub(super) fn drop_dead_entries(&mut self) {
        while let Some(depth) = self.state.stack.iter().position(|entry| self.dies(entry.value)) {
            self.discard(depth);
        }
    }

    /// Leaves a value in its home alone, which rounds it to its type.
    pub(super) fn evict(&mut self, depth: usize) {
        let StackEntry { value, is_saved } = self.state.stack[depth];
        if is_saved {
            return self.discard(depth);
        }
        self.exchange(depth);
        self.with_home(self.transfers(value).pop, value);
        self.state.stack.pop();
    }

    pub(super) fn empty_stack(&mut self) {
        while !self.state.stack.is_empty() {
            self.evict(0);
        }
    }

    /// Makes sure that a value is in its home. It may leave the stack.
    pub(super) fn save(&mut self, value: X87Reg) {
        let Some(depth) = self.depth(value).filter(|&depth| !self.state.stack[depth].is_saved) else { return };
        match self.transfers(value).store {
            Some(store) => {
                self.exchange(depth);
                self.with_home(store, value);
                self.state.stack[0].is_saved = true;
            }
            None => self.evict(depth),
        }
    }

    /// Frees a register if all are taken, by evicting what is wanted last.
    pub(super) fn make_room(&mut self, spared: &[X87Reg]) {
        while self.state.stack.len() >= CAPACITY {
            let stack = self.state.stack;
            let others = (0..stack.len()).filter(|&depth| !spared.contains(&stack[depth].value));
            let victim = others.max_by_key(|&depth| (stack[depth].is_saved, self.next(stack[depth].value)));
            self.evict(victim.expect("an instruction has fewer operands than that"));
        }
    }

    /// Makes sure that a value is on the stack, and gives its depth.
    pub(super) fn fetch(&mut self, value: X87Reg, spared: &[X87Reg]) -> usize {
        self.depth(value).unwrap_or_else(|| {
            self.make_room(spared);
            self.load_copy(value);
            self.state.stack.push(value, true);
            0
        })
    }

    /// Pushes a copy of a value, of which the model knows nothing.
    pub(super) fn load_copy(&mut self, value: X87Reg) {
        match self.depth(value) {
            Some(depth) => _ = self.inst(Code::Fld_sti).named(st(depth)),
            None => self.with_home(self.transfers(value).load, value),
        }
    }

    /// Puts `to` on top, with the value of `from`. If that dies, it gives up its register.
    pub(super) fn take(&mut self, to: X87Reg, from: X87Reg, spared: &[X87Reg]) {
        match self.depth(from).filter(|_| self.dies(from)) {
            Some(depth) => {
                self.exchange(depth);
                self.state.stack[0] = StackEntry { value: to, is_saved: false };
            }
            None => self.take_copy(to, from, spared),
        }
    }

    pub(super) fn take_copy(&mut self, to: X87Reg, from: X87Reg, spared: &[X87Reg]) {
        self.make_room(spared);
        self.load_copy(from);
        self.state.stack.push(to, false);
    }

    /// Puts a value on top for the next instruction to pop.
    pub(super) fn offer(&mut self, value: X87Reg) {
        match self.depth(value).filter(|_| self.dies(value)) {
            Some(depth) => {
                self.exchange(depth);
                self.state.stack.pop();
            }
            None => self.load_copy(value),
        }
    }
}
