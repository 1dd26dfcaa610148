//! Inline assembly, with the names of its registers and addresses filled in.

use super::Emitter;
use crate::ir::TemplatePiece;
use crate::x86::listing::{AsmPiece, AsmText, Item, Reloc, Target, Word};
use crate::x86::{AsmSpot, Operand, PReg, Register, Width, register_name};

struct Text {
    pieces: Vec<AsmPiece>,
    intel: bool,
}

impl Text {
    fn push(&mut self, text: impl Into<Vec<u8>>) {
        self.pieces.push(AsmPiece::Text(text.into()));
    }

    fn register(&mut self, register: PReg, modifier: u8) {
        let name = match modifier {
            b't' => format!("ymm{}", register.number()),
            b'g' => format!("zmm{}", register.number()),
            b'b' => register_name(register.part(Width::Byte)),
            b'h' => register_name(register.part(Width::Byte)).replace('l', "h"),
            b'w' => register_name(register.part(Width::Half)),
            _ => register_name(register.register()),
        };
        self.push(match (modifier, self.intel) {
            (b'a', true) => format!("[{name}]"),
            (b'a', false) => format!("(%{name})"),
            (b'A', false) => format!("*%{name}"),
            (b'V', _) | (_, true) => name,
            (_, false) => format!("%{name}"),
        });
    }

    /// In AT&T syntax a template may put a number and a plus before it, so there is always a displacement.
    fn memory(&mut self, base: Option<Register>, displacement: Word) {
        if self.intel {
            self.push(base.map_or("[".into(), |base| format!("[{}+", register_name(base))));
        }
        self.pieces.push(AsmPiece::Word(displacement));
        self.push(if self.intel {
            "]".into()
        } else {
            base.map_or(String::new(), |base| format!("(%{})", register_name(base)))
        });
    }
}

impl Emitter<'_> {
    pub(super) fn inline_asm(&mut self, index: u32, operands: &[Operand]) {
        let asm = &self.m.asms[index as usize];
        let mut text = Text { pieces: Vec::new(), intel: asm.intel_dialect };
        for piece in &asm.pieces {
            match *piece {
                TemplatePiece::Text(ref plain) => text.push(plain.clone()),
                TemplatePiece::Symbol(global, number) => {
                    text.pieces.push(AsmPiece::Word(Word::address(Target::Global(global), Reloc::Direct).plus(number)));
                }
                TemplatePiece::Unique => text.pieces.push(AsmPiece::Unique(self.out.asms.len() as u32)),
                TemplatePiece::Operand(operand, modifier) => {
                    self.spot(asm.spots[operand], modifier, operands, &mut text)
                }
            }
        }
        self.out.items.push(Item::Asm(self.out.asms.len() as u32));
        self.out.asms.push(AsmText { pos: asm.pos, intel_dialect: asm.intel_dialect, pieces: text.pieces });
    }

    fn spot(&self, spot: AsmSpot, modifier: u8, operands: &[Operand], text: &mut Text) {
        match spot {
            AsmSpot::Register(operand) => text.register(operands[operand].register(), modifier),
            AsmSpot::Reserved(register) => text.register(register, modifier),
            AsmSpot::X87(depth) => text.push(format!("{}st({depth})", if text.intel { "" } else { "%" })),
            AsmSpot::Memory { base, frame, mut displacement } => {
                let frame = frame.map(|slot| self.frame.address(slot, self.depth));
                let offset = frame.map_or(0, |(_, offset)| offset) + if modifier == b'H' { 8 } else { 0 };
                displacement.number = displacement.number.wrapping_add(offset);
                let base = base.map(|operand| operands[operand].register().register());
                text.memory(base.or(frame.map(|(base, _)| base)), displacement);
            }
            AsmSpot::Unprintable => unreachable!("the template was checked"),
        }
    }
}
