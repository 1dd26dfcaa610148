//! `pext` and `pdep` at any width, without a branch.
//!
//! A selected bit must move down by the number of clear mask bits below it. Round `n` moves, by `2^n` places,
//! the bits for which that number has bit `n` set. `pdep` runs the same rounds backwards.

use super::Expander;
use crate::ir::BinaryOp::*;
use crate::ir::Value;
use crate::legalize::split::Values;

impl Expander<'_, '_> {
    pub fn extract_bits(&mut self, value: Value, mask: Value) -> Value {
        let mut bits = self.binary(And, value, mask);
        for (round, movers) in self.movers(mask).into_iter().enumerate() {
            bits = self.move_down(bits, movers, 1 << round);
        }
        bits
    }

    pub fn deposit_bits(&mut self, mut bits: Value, mask: Value) -> Value {
        for (round, movers) in self.movers(mask).into_iter().enumerate().rev() {
            let raised = self.shift(Shl, bits, 1 << round);
            let difference = self.binary(Xor, bits, raised);
            let changes = self.binary(And, difference, movers);
            bits = self.binary(Xor, bits, changes);
        }
        self.binary(And, bits, mask)
    }

    /// For each round, the places from which a bit moves down.
    fn movers(&mut self, mut mask: Value) -> Values {
        let ty = self.f.ty(mask);
        let (rounds, [_, ones]) = (ty.bits().next_power_of_two().ilog2(), self.limits(ty, false));
        let clear = self.binary(Xor, mask, ones);
        let mut counted = self.shift(Shl, clear, u32::from(rounds > 0));
        let round = |round: u32| {
            let parity = (0..rounds).fold(counted, |parity, step| {
                let raised = self.shift(Shl, parity, 1 << step);
                self.binary(Xor, parity, raised)
            });
            let (movers, even) = (self.binary(And, parity, mask), self.binary(Xor, parity, ones));
            (mask, counted) = (self.move_down(mask, movers, 1 << round), self.binary(And, counted, even));
            movers
        };
        (0..rounds).map(round).collect()
    }

    fn move_down(&mut self, bits: Value, movers: Value, distance: u32) -> Value {
        let moving = self.binary(And, bits, movers);
        let (staying, moved) = (self.binary(Xor, bits, moving), self.shift(LShr, moving, distance));
        self.binary(Or, staying, moved)
    }
}
