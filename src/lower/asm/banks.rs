//! Operands of inline assembly in registers that allocation does not know: MMX, and AVX-512's masks and zmm.
//!
//! Each gets a stack slot. Lines before the template load it, and lines after it store it.

use super::operands::{Written, bit_size};
use super::plan::{AsmOutput, Planner};
use super::template::{AsmTemplate, TemplateOperand};
use crate::ir::{Access, AsmPlace, Result, TemplatePiece, Type};
use crate::target::Features;
use crate::x86::{PReg, RegSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    Mmx,
    Mask,
    Zmm,
}

/// A bit for each register of each bank.
pub type BankSets = [u8; 3];

#[derive(Clone, Copy)]
pub struct BankRegister(pub Bank, pub u8);

pub struct BankTransfer {
    register: BankRegister,
    /// The plan's operand for its slot.
    slot: usize,
    is_read: bool,
    is_written: bool,
}

impl BankRegister {
    pub fn print(self, modifier: u8, template: &mut AsmTemplate) {
        let name = match (self.0, modifier) {
            (Bank::Mmx, _) => "mm",
            (Bank::Mask, _) => "k",
            (Bank::Zmm, b'x') => "xmm",
            (Bank::Zmm, b't') => "ymm",
            (Bank::Zmm, _) => "zmm",
        };
        template.text(format!("{}{name}{}", if template.intel { "" } else { "%" }, self.1));
    }
}

impl Written {
    /// The bank that it fits, with the registers that it may have there.
    pub fn bank(&self) -> Option<(Bank, u8)> {
        let [mmx, mask, _] = self.constraint.banks;
        let choices = match bit_size(self.ty) {
            ..=64 => [(Bank::Mmx, mmx), (Bank::Mask, mask)],
            512 => [(Bank::Zmm, (self.constraint.xmm.0 >> 8) as u8); 2],
            _ => return None,
        };
        choices.into_iter().find(|&(_, among)| among != 0)
    }
}

impl Planner<'_, '_> {
    /// Notes the registers that no operand may be given unless it names one.
    pub fn reserve_bank_registers(&mut self, operands: &[Written], clobbers: BankSets) {
        self.taken = clobbers;
        self.taken[Bank::Zmm as usize] = (self.plan.clobbers >> 8) as u8;
        for Written { constraint, .. } in operands {
            let [mmx, mask, _] = constraint.banks;
            for (taken, among) in self.taken.iter_mut().zip([mmx, mask, (constraint.xmm.0 >> 8) as u8]) {
                *taken |= if among.count_ones() == 1 { among } else { 0 };
            }
        }
    }

    pub fn in_bank(&mut self, operand: &Written, (bank, among): (Bank, u8)) -> Result<(TemplateOperand, AsmOutput)> {
        let free = if among.count_ones() == 1 { among } else { among & !self.taken[bank as usize] };
        let Some(number) = free.checked_ilog2().map(|number| number as u8) else {
            return Err(self.fault("this inline assembly needs more registers than there are"));
        };
        self.taken[bank as usize] |= 1 << number;
        if bank == Bank::Zmm {
            self.plan.clobbers |= RegSet::of(&[PReg::xmm(number)]).0;
        }
        let pointer = operand.pointer.filter(|_| !operand.constraint.is_output);
        let input = operand.input.or_else(|| pointer.map(|it| self.e.load(operand.ty, it, 0, Access::UNALIGNED)));
        let slot = self.in_slot(if bank == Bank::Zmm { operand.ty } else { Type::I64 }, input);
        let (register, is_written) = (BankRegister(bank, number), operand.constraint.is_output);
        self.transfers.push(BankTransfer {
            register,
            slot: self.plan.operands.len(),
            is_read: input.is_some(),
            is_written,
        });
        self.add(AsmPlace::Memory, Some(slot), None, false);
        Ok((TemplateOperand::Named(register), if is_written { AsmOutput::Load(slot) } else { AsmOutput::Done }))
    }

    /// Writes the loads that go before the template, or the stores that go after it.
    pub fn write_transfers(&self, template: &mut AsmTemplate, loads: bool) {
        for transfer in self.transfers.iter().filter(|it| if loads { it.is_read } else { it.is_written }) {
            template.text(match transfer.register.0 {
                Bank::Mmx => "\n\tmovq ",
                Bank::Mask if self.cx.has(Features::AVX512BW) => "\n\tkmovq ",
                Bank::Mask => "\n\tkmovw ",
                Bank::Zmm => "\n\tvmovups ",
            });
            if loads == template.intel {
                transfer.register.print(0, template);
                template.text(", ");
                template.pieces.push(TemplatePiece::Operand(transfer.slot, 0));
            } else {
                template.pieces.push(TemplatePiece::Operand(transfer.slot, 0));
                template.text(", ");
                transfer.register.print(0, template);
            }
            template.text("\n\t");
        }
    }
}
