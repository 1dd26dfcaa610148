//! One instruction to text.
//!
//! iced-x86 formats the first instruction of each shape, with markers for its displacement and its
//! immediate. Later ones fill those in.

use iced_x86::{
    Formatter, GasFormatter, Instruction, IntelFormatter, MemorySizeOptions, Mnemonic, OpKind, SymbolFlags,
    SymbolResolver, SymbolResult,
};
use rustc_hash::FxHashMap;

use super::shape::{self, EncodingShape};
use crate::x86::listing::ListedInst;

pub const DISPLACEMENT: u8 = 1;
pub const IMMEDIATE: u8 = 2;
pub const BRANCH_TARGET: u8 = 3;

/// The formatters are made on first use, because that builds iced's tables.
#[derive(Default)]
pub struct Printer {
    att: Syntax,
    intel: Syntax,
}

#[derive(Default)]
struct Syntax {
    formatter: Option<Box<dyn Formatter>>,
    templates: FxHashMap<EncodingShape, Vec<u8>>,
}

impl Printer {
    pub fn template(&mut self, inst: &ListedInst, intel: bool) -> &[u8] {
        let Syntax { formatter, templates } = if intel { &mut self.intel } else { &mut self.att };
        templates.entry(EncodingShape::of(inst)).or_insert_with(|| {
            format(&mut **formatter.get_or_insert_with(|| new_formatter(intel)), &shape::sample(inst))
        })
    }
}

/// Leaves out the x87's top where the Intel formatter names it and GNU as wants it implied.
fn format(formatter: &mut dyn Formatter, inst: &Instruction) -> Vec<u8> {
    let mut text = String::new();
    formatter.format_mnemonic(inst, &mut text);
    let mut separator = "\t";
    let takes_one = matches!(
        inst.mnemonic(),
        Mnemonic::Fxch | Mnemonic::Fcom | Mnemonic::Fcomp | Mnemonic::Fucom | Mnemonic::Fucomp
    );
    for operand in 0..formatter.operand_count(inst) {
        let mut printed = String::new();
        formatter.format_operand(inst, &mut printed, operand).expect("the formatter counted it");
        let is_added = matches!(formatter.get_instruction_operand(inst, operand), Ok(None));
        if !(printed.starts_with("st") && (is_added || takes_one && operand + 1 < formatter.operand_count(inst))) {
            text.extend([std::mem::replace(&mut separator, ", "), &printed]);
        }
    }
    // The Intel formatter hangs a rounding mode on the first operand, and GNU as wants it after the last register.
    if let Some(end) = text.find("sae}").filter(|_| !text.contains('%')).map(|at| at + "sae}".len()) {
        let mode: String = text.drain(text[..end].rfind('{').unwrap_or(end)..end).collect();
        let place = text.find(char::from(IMMEDIATE)).map_or(text.len(), |at| at - ", ".len());
        text.insert_str(place, &format!(", {}", mode.replace("rne", "rn")));
    }
    text.into_bytes()
}

fn new_formatter(intel: bool) -> Box<dyn Formatter> {
    let markers = Some(Box::new(Markers) as Box<dyn SymbolResolver>);
    let mut formatter: Box<dyn Formatter> = match intel {
        true => Box::new(IntelFormatter::with_options(markers, None)),
        false => Box::new(GasFormatter::with_options(markers, None)),
    };
    let options = formatter.options_mut();
    options.set_gas_show_mnemonic_size_suffix(true);
    // A name such as `cmpltss` would hold the sample's immediate.
    options.set_use_pseudo_ops(false);
    options.set_show_branch_size(false);
    options.set_memory_size_options(MemorySizeOptions::Always);
    // In Intel syntax, only the scale tells a lone index from a base.
    options.set_always_show_scale(intel);
    formatter
}

struct Markers;

impl SymbolResolver for Markers {
    fn symbol(
        &mut self,
        inst: &Instruction,
        _: u32,
        operand: Option<u32>,
        value: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let marker = match inst.op_kind(operand?) {
            OpKind::Memory if value != 0 => DISPLACEMENT,
            OpKind::NearBranch32 => BRANCH_TARGET,
            OpKind::Immediate8 | OpKind::Immediate8to16 | OpKind::Immediate8to32 => IMMEDIATE,
            OpKind::Immediate16 | OpKind::Immediate32 => IMMEDIATE,
            _ => return None,
        };
        let mut result = SymbolResult::with_string(value, char::from(marker).into());
        // Or Intel syntax would put `offset` before plain numbers too.
        result.flags = SymbolFlags::RELATIVE;
        Some(result)
    }
}
