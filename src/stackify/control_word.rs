//! Changes to the control word. Each starts from the word in force, since a caller or a callee may have changed
//! the rounding mode or unmasked an exception.

use super::{Stackifier, at};
use crate::x86::{Address, Code};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Precision {
    /// Whatever the caller set, which is 64 bits under the System V ABI.
    #[default]
    Ambient,
    Double,
    Single,
}

/// The words that a function keeps in its frame.
#[derive(Clone, Copy)]
enum Saved {
    Ambient,
    Narrowed,
    BeforeTruncating,
    Truncating,
}

const ROUND_TO_ZERO: i32 = 0xc00;

impl Stackifier<'_> {
    fn saved(&mut self, which: Saved) -> Address {
        let slot = self.control_words.unwrap_or_else(|| self.new_slot(16));
        self.control_words = Some(slot);
        at(slot, 4 * which as u32)
    }

    fn restore(&mut self, which: Saved) {
        let word = self.saved(which);
        self.inst(Code::Fldcw_m2byte).mem(word);
    }

    /// Reading the word twice spares a register. This changes the flags.
    fn modify(&mut self, old: Saved, new: Saved, code: Code, mask: i32) {
        let (old_word, new_word) = (self.saved(old), self.saved(new));
        self.inst(Code::Fnstcw_m2byte).mem(old_word);
        self.inst(Code::Fnstcw_m2byte).mem(new_word);
        self.inst(code).mem(new_word).imm(mask);
        self.restore(new);
    }

    pub(super) fn set_precision(&mut self, wanted: Precision) {
        let old = std::mem::replace(&mut self.state.precision, wanted);
        if old != wanted && old != Precision::Ambient {
            self.restore(Saved::Ambient);
        }
        if old != wanted && wanted != Precision::Ambient {
            let cleared = if wanted == Precision::Double { 0x100 } else { 0x300 };
            self.modify(Saved::Ambient, Saved::Narrowed, Code::And_rm16_imm16, !cleared);
        }
    }

    /// For a moment in which the precision is otherwise narrowed.
    pub(super) fn while_ambient(&mut self, emit: impl FnOnce(&mut Self)) {
        self.restore(Saved::Ambient);
        emit(self);
        self.restore(Saved::Narrowed);
    }

    pub(super) fn while_truncating(&mut self, emit: impl FnOnce(&mut Self)) {
        self.modify(Saved::BeforeTruncating, Saved::Truncating, Code::Or_rm16_imm16, ROUND_TO_ZERO);
        emit(self);
        self.restore(Saved::BeforeTruncating);
    }
}
