//! Entries of `.eh_frame`.

use gimli::leb128::write::Leb128;
use gimli::{DwEhPe, X86};

use super::{Compiled, FixupKind, Part, Symbol};
use crate::ir::{FunctionFlags, GlobalId, Module};
use crate::target::ExceptionModel;
use crate::x86::Register;
use crate::x86::listing::{Cfi, Listing};

/// Where a function's entry holds its distance back to the common entry, which is left to fill in.
pub const COMMON_ENTRY_FIELD: u32 = 4;

const SLOT: i32 = -4;
const RELATIVE: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);

/// Whether an exception, a debugger or a profiler may have to walk through the function.
pub(super) fn is_wanted(function: GlobalId, listing: &Listing, module: &Module) -> bool {
    let flags = module[function].function_flags();
    let may_be_walked = flags.contains(FunctionFlags::UNWIND_TABLE)
        || !flags.contains(FunctionFlags::NO_UNWIND)
        || listing.personality.is_some()
        || listing.has_lines;
    may_be_walked && module.system.exceptions == ExceptionModel::Dwarf
}

/// How a table refers to something, without needing a relocation at run time.
#[derive(Clone, Copy)]
pub(super) enum PointerEncoding {
    Absolute,
    Relative,
    /// Relative, to a word that holds the address.
    Indirect,
}

impl PointerEncoding {
    pub fn to_local(pic: bool) -> Self {
        if pic { Self::Relative } else { Self::Absolute }
    }

    pub fn to_global(pic: bool) -> Self {
        if pic { Self::Indirect } else { Self::Absolute }
    }

    pub fn encoding(self) -> u8 {
        match self {
            Self::Absolute => gimli::DW_EH_PE_absptr.0,
            Self::Relative => RELATIVE.0,
            Self::Indirect => RELATIVE.0 | gimli::DW_EH_PE_indirect.0,
        }
    }

    pub fn symbol(self, global: GlobalId) -> Symbol {
        if matches!(self, Self::Indirect) { Symbol::Pointer(global) } else { Symbol::Global(global) }
    }

    pub fn write(self, symbol: Symbol, out: &mut Part) {
        out.refer(if matches!(self, Self::Absolute) { FixupKind::Absolute } else { FixupKind::Relative }, symbol, 0);
    }
}

/// What all functions of one personality share: above all, the rules at their first instruction.
pub fn common_entry(personality: Option<GlobalId>, pic: bool) -> Part {
    const VERSION: u8 = 1;
    entry(|out| {
        out.bytes.push(VERSION);
        out.bytes.extend(if personality.is_some() { &b"zPLR\0"[..] } else { b"zR\0" });
        unsigned(1, &mut out.bytes);
        signed(SLOT, &mut out.bytes);
        unsigned(X86::RA.0.into(), &mut out.bytes);
        if let Some(personality) = personality {
            let pointer = PointerEncoding::to_global(pic);
            out.bytes.extend([7, pointer.encoding()]);
            pointer.write(pointer.symbol(personality), out);
            out.bytes.extend([PointerEncoding::to_local(pic).encoding(), RELATIVE.0]);
        } else {
            out.bytes.extend([1, RELATIVE.0]);
        }
        write_rule(Cfi::Cfa(Register::ESP, 4), &mut out.bytes);
        write_rule(Cfi::Saved(Register::EIP, -4), &mut out.bytes);
    })
}

pub(super) enum UnwindRule {
    Own(Cfi),
    /// The rules of inline assembly, which move on by `advance` bytes of code.
    Encoded {
        rules: Vec<u8>,
        advance: u32,
    },
}

/// `rules` come with their offsets in the code, in order.
pub(super) fn function_entry<'a>(
    function: &Compiled,
    pic: bool,
    rules: impl Iterator<Item = (u32, &'a UnwindRule)>,
) -> Part {
    entry(|out| {
        PointerEncoding::Relative.write(Symbol::Start(function.id), out);
        out.bytes.extend((function.code.bytes.len() as u32).to_le_bytes());
        if function.personality.is_some() {
            out.bytes.push(4);
            PointerEncoding::to_local(pic).write(Symbol::Exceptions(function.id), out);
        } else {
            out.bytes.push(0);
        }
        let mut reached = 0;
        // A rule that follows the last instruction applies to nothing.
        for (offset, rule) in rules.filter(|&(offset, _)| (offset as usize) < function.code.bytes.len()) {
            advance(offset - reached, &mut out.bytes);
            reached = offset;
            match rule {
                UnwindRule::Own(rule) => write_rule(*rule, &mut out.bytes),
                UnwindRule::Encoded { rules, advance } => {
                    out.bytes.extend(rules);
                    reached += advance;
                }
            }
        }
    })
}

/// A length, a zero word, the contents and padding.
fn entry(contents: impl FnOnce(&mut Part)) -> Part {
    let mut out = Part { bytes: Vec::with_capacity(64), fixups: Vec::with_capacity(1) };
    out.bytes.extend([0; 8]);
    contents(&mut out);
    out.bytes.resize(out.bytes.len().next_multiple_of(4), gimli::DW_CFA_nop.0);
    out.add(0, out.bytes.len() as u32 - 4);
    out
}

fn advance(distance: u32, out: &mut Vec<u8>) {
    let (operation, size) = match distance {
        0 => return,
        1..0x40 => (gimli::DW_CFA_advance_loc.0 | distance as u8, 0),
        0x40..0x100 => (gimli::DW_CFA_advance_loc1.0, 1),
        0x100..0x10000 => (gimli::DW_CFA_advance_loc2.0, 2),
        _ => (gimli::DW_CFA_advance_loc4.0, 4),
    };
    out.push(operation);
    out.extend(&distance.to_le_bytes()[..size]);
}

pub(super) fn write_rule(rule: Cfi, out: &mut Vec<u8>) {
    match rule {
        Cfi::Cfa(register, offset) => {
            out.extend([gimli::DW_CFA_def_cfa.0, number(register)]);
            unsigned(offset as u32, out);
        }
        Cfi::CfaOffset(offset) => {
            out.push(gimli::DW_CFA_def_cfa_offset.0);
            unsigned(offset as u32, out);
        }
        Cfi::Saved(register, offset) => {
            out.push(gimli::DW_CFA_offset.0 | number(register));
            unsigned((offset / SLOT) as u32, out);
        }
        Cfi::Restored(register) => out.push(gimli::DW_CFA_restore.0 | number(register)),
        Cfi::ArgsSize(size) => {
            out.push(gimli::DW_CFA_GNU_args_size.0);
            unsigned(size, out);
        }
    }
}

/// DWARF numbers the general registers as the hardware does.
pub fn number(register: Register) -> u8 {
    if register == Register::EIP { X86::RA.0 as u8 } else { register as u8 - Register::EAX as u8 }
}

pub fn unsigned(number: u32, out: &mut Vec<u8>) {
    match u8::try_from(number) {
        Ok(byte @ ..0x80) => out.push(byte),
        _ => out.extend(Leb128::unsigned(number.into()).bytes()),
    }
}

pub fn signed(number: i32, out: &mut Vec<u8>) {
    out.extend(Leb128::signed(number.into()).bytes());
}
