//! `llvm.get.rounding` and `llvm.set.rounding`. The x87 and SSE each have a rounding field, with the same codes.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::{Intrinsic, Op, Type, Value};
use crate::legalize::WORD;
use crate::legalize::runtime::temporary;
use crate::target::Features;

/// A register with a rounding field.
struct Control {
    feature: Features,
    ty: Type,
    read: Intrinsic,
    write: Intrinsic,
    shift: u32,
}

const CONTROLS: [Control; 2] = [
    Control { feature: Features::SSE, ty: Type::I32, read: Intrinsic::Stmxcsr, write: Intrinsic::Ldmxcsr, shift: 13 },
    Control { feature: Features::X87, ty: Type::I16, read: Intrinsic::Fnstcw, write: Intrinsic::Fldcw, shift: 10 },
];

impl Expander<'_, '_> {
    /// Soft float rounds to nearest.
    pub fn rounding_mode(&mut self) -> Value {
        let Some(control) = CONTROLS.iter().find(|control| self.cx.has(control.feature)) else { return self.i32(1) };
        let (_, word) = self.read_control(control);
        let field = self.shift(LShr, word, control.shift);
        self.look_up([1, 3, 2, 0], field)
    }

    pub fn set_rounding_mode(&mut self, mode: Value) {
        let field = self.look_up([3, 0, 2, 1], mode);
        let cx = self.cx;
        for control in CONTROLS.iter().filter(|control| cx.has(control.feature)) {
            let (place, word) = self.read_control(control);
            let (rest, field) =
                (self.binary_imm(And, word, !(3 << control.shift)), self.shift(Shl, field, control.shift));
            let word = self.binary(Or, rest, field);
            self.store(word, place, 0, WORD);
            self.emit(Op::Intrinsic(control.write), Type::VOID, &[place]);
        }
    }

    /// Gives where it was stored, and its value.
    fn read_control(&mut self, control: &Control) -> (Value, Value) {
        let place = temporary(self, 4, WORD.align);
        self.emit(Op::Intrinsic(control.read), Type::VOID, &[place]);
        let word = self.load(control.ty, place, 0, WORD);
        (place, self.resize(word, Type::I32, false))
    }

    /// The two-bit entry of a table that the two lowest bits of `index` pick.
    fn look_up(&mut self, table: [i32; 4], index: Value) -> Value {
        let table = self.i32(table.iter().rfold(0, |packed, entry| packed << 2 | entry));
        let index = self.binary_imm(And, index, 3);
        let position = self.shift(Shl, index, 1);
        let entry = self.binary(LShr, table, position);
        self.binary_imm(And, entry, 3)
    }
}
