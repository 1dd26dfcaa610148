//! Selects, as conditional moves. Neighbours on the same condition share one compare.

use smallvec::{SmallVec, smallvec};

use super::Lowerer;
use crate::ir::{Op, Value};
use crate::target::Features;
use crate::x86::{Cc, Class, Form, Source, VReg};

/// More would keep too many operands waiting in registers.
const GROUP: usize = 4;

impl Lowerer<'_> {
    pub(super) fn selects(&mut self, last: Value) {
        let [condition] = self.f.operands(last);
        if self.is_x87(self.f.ty(last)) {
            return self.x87_select(last);
        }
        if self.select_by_float_compare(last) {
            return;
        }
        let mut group: SmallVec<[Value; GROUP]> = smallvec![last];
        let is_neighbour = |this: &Self, it| {
            this.f.op(it) == Op::Select && this.f.args(it)[0] == condition && !this.is_x87(this.f.ty(it))
        };
        while group.len() < GROUP
            && let Some(neighbour) = self.take_previous(is_neighbour)
        {
            group.push(neighbour);
        }

        // From the last to the first, so that a select that feeds a later one is known to be wanted.
        let mut moves: SmallVec<[(VReg, VReg, Source, bool); GROUP]> = SmallVec::new();
        for select in group {
            if self.has_register(select) {
                let [_, yes, no] = self.f.operands(select);
                let [kept, moved] = self.commute([no, yes]);
                let moved = if self.f.ty(select).is_word() && self.cx.has(Features::CMOV) {
                    self.rm(moved)
                } else {
                    Source::Reg(self.reg(moved))
                };
                moves.push((self.result(select), self.reg(kept), moved, kept == no));
            }
        }
        let test = self.test(condition);
        for (result, kept, moved, moves_if_true) in moves.into_iter().rev() {
            let (codes, holds) = if moves_if_true { test } else { test.inverse() }.any_of();
            // Two codes that must both hold are two whose failure each brings the other value back.
            let (mut current, moved) = if holds { (kept, moved) } else { (self.source_reg(moved), Source::Reg(kept)) };
            let mut codes = codes.peekable();
            while let Some(cc) = codes.next() {
                let next = if codes.peek().is_some() { self.out.new_vreg(result.class()) } else { result };
                self.move_if(cc, next, current, moved);
                current = next;
            }
        }
    }

    /// `result = if cc { moved } else { kept }`. Only `cmov` reads memory.
    pub(super) fn move_if(&mut self, cc: Cc, result: VReg, kept: VReg, moved: Source) {
        let is_cmov = result.class() == Class::Int && self.cx.has(Features::CMOV);
        self.form(if is_cmov { Form::Plain } else { Form::MoveIf(cc) }, cc.cmov()).update(result, kept).source(moved);
    }
}
