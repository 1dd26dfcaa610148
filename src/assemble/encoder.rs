//! One instruction to bytes.
//!
//! iced-x86 encodes the first instruction of each shape. Later ones copy its bytes and append their
//! own displacement and immediate, which always come last.

use iced_x86::OpKind;
use rustc_hash::FxHashMap;

use super::shape::{self, EncodingShape};
use crate::x86::listing::ListedInst;

const RECENT_BITS: u32 = 11;

#[derive(Clone, Copy, Default)]
pub struct Template {
    /// Prefixes, opcode, ModRM and SIB.
    head: [u8; 8],
    pub displacement_at: u8,
    pub immediate_at: u8,
    pub len: u8,
    /// The immediate is a distance from the end of the instruction.
    pub branches: bool,
}

#[derive(Default)]
pub struct Encoder {
    templates: FxHashMap<EncodingShape, Template>,
    /// The last shape of each slot, which is quicker to find. Empty until the first use.
    recent: Vec<(EncodingShape, Template)>,
    /// Made on first use, because that builds iced's tables.
    iced: Option<iced_x86::Encoder>,
    pub is_16_bit: bool,
}

impl Encoder {
    /// The room that encoding any one instruction uses.
    pub const SLACK: usize = 20;

    /// Appends an instruction with the numbers of its words, and no regard for their targets.
    #[inline(always)]
    pub fn encode(&mut self, inst: &ListedInst, out: &mut Vec<u8>) -> Template {
        let shape = EncodingShape::of(inst);
        let template = match self.recent.get(shape.slot(RECENT_BITS)) {
            Some((recent, template)) if *recent == shape => template,
            _ => self.recall(shape, inst),
        };
        // Every field is written at full width, and then overlaid by the next or cut off.
        let start = out.len();
        out.extend_from_slice(&[0; Self::SLACK]);
        let bytes: &mut [u8; Self::SLACK] = out.last_chunk_mut().expect("they were just added");
        bytes[..8].copy_from_slice(&template.head);
        let mut put = |at: u8, number: i32| bytes[usize::from(at & 15)..][..4].copy_from_slice(&number.to_le_bytes());
        put(template.displacement_at, inst.mem.displacement.number);
        put(template.immediate_at, inst.imm.number);
        out.truncate(start + usize::from(template.len));
        *template
    }

    #[cold]
    fn recall(&mut self, shape: EncodingShape, inst: &ListedInst) -> &Template {
        let template = self.templates.get(&shape).copied().unwrap_or_else(|| self.learn(shape, inst));
        self.recent.resize(1 << RECENT_BITS, Default::default());
        let entry = &mut self.recent[shape.slot(RECENT_BITS)];
        *entry = (shape, template);
        &entry.1
    }

    #[cold]
    fn learn(&mut self, shape: EncodingShape, inst: &ListedInst) -> Template {
        let iced = self.iced.get_or_insert_with(|| iced_x86::Encoder::new(if self.is_16_bit { 16 } else { 32 }));
        let sample = shape::sample(inst);
        let len = iced.encode(&sample, 0).unwrap_or_else(|error| panic!("{error}: {inst:?}"));
        let fields = iced.get_constant_offsets();
        let immediate_at = len - fields.immediate_size();
        let displacement_at = immediate_at - fields.displacement_size();

        let mut bytes = iced.take_buffer();
        let mut head = [0; 8];
        head[..displacement_at].copy_from_slice(&bytes[..displacement_at]);
        bytes.clear();
        iced.set_buffer(bytes);

        let template = Template {
            head,
            displacement_at: displacement_at as u8,
            immediate_at: immediate_at as u8,
            len: len as u8,
            branches: matches!(sample.op0_kind(), OpKind::NearBranch32 | OpKind::NearBranch16),
        };
        self.templates.insert(shape, template);
        template
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Instruction, MemoryOperand};

    use super::*;
    use crate::x86::listing::{Arg, Mem};
    use crate::x86::{Code, Register};

    #[test]
    fn patched_templates_equal_what_iced_encodes() {
        use Register::{EAX, EBP, EDI, ESP};
        let (mut encoder, mut iced) = (Encoder::default(), iced_x86::Encoder::new(32));
        let addresses =
            [Register::None, EAX, ESP, EBP].map(|base| [(base, Register::None, 0), (base, EDI, 0), (base, EBP, 3)]);
        for &(base, index, shift) in addresses.as_flattened() {
            for displacement in [0, 1, -128, 127, 128, -129, i32::MIN, 0x1234_5678] {
                for (code, imm) in
                    [(Code::Add_rm32_imm8, -7), (Code::Mov_rm16_imm16, 0x4321), (Code::Cmp_rm32_imm32, -99_999)]
                {
                    let mem = Mem { base, index, shift, segment: None, displacement: displacement.into() };
                    let mut ours = vec![0xcc];
                    encoder.encode(&ListedInst { mem, ..shape::plain(code, &[Arg::Mem, Arg::Imm], imm) }, &mut ours);

                    let size = if base == Register::None { 4 } else { u32::from(displacement != 0) };
                    let operand =
                        MemoryOperand::new(base, index, 1 << shift, displacement.into(), size, false, Register::None);
                    iced.encode(&Instruction::with2(code, operand, imm).unwrap(), 0).unwrap();
                    assert_eq!(ours[1..], iced.take_buffer(), "{code:?} {mem:?}");
                }
            }
        }
    }
}
