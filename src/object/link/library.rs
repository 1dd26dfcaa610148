//! What an executable gets besides its module: routines in IR, and the instructions IR cannot say.

use super::{defined_names, fault};
use crate::assemble::{Encoder, plain};
use crate::ir::{Fault, Module, Result};
use crate::object::input::InputObject;
use crate::x86::listing::{Arg, ListedInst, Mem};
use crate::x86::{Code, Register};

/// Where the kernel starts the program.
pub const ENTRY: &str = "_start";
/// What that calls, in `start.ll`.
pub const START: &str = "__icefold_start";

const START_FILE: &str = include_str!("runtime/start.ll");
/// No file calls into another, so the program's own needs decide which are compiled.
const FILES: [&str; 3] =
    [include_str!("runtime/memory.ll"), include_str!("runtime/division.ll"), include_str!("runtime/system.ll")];

fn defines(file: &str, name: &[u8]) -> bool {
    let mut names =
        file.lines().filter(|line| line.starts_with("define")).filter_map(|line| line.split(['@', '(']).nth(1));
    names.any(|defined| defined.as_bytes() == name)
}

/// The source of each file that the program needs.
pub fn files_for(module: &Module, program: &InputObject) -> Result<Vec<&'static str>> {
    let defined = defined_names(program);
    let mut files = Vec::new();
    if !defined.contains(ENTRY.as_bytes()) {
        if !defined.contains(&b"main"[..]) {
            return Err(Fault::unlocated("an executable needs a function 'main' that is not internal"));
        }
        files.push(START_FILE);
    }
    for symbol in program.symbols.iter().filter(|symbol| symbol.is_needed()) {
        let Some(file) = FILES.into_iter().find(|file| defines(file, symbol.name)) else { continue };
        if module.flags.register_parameters != 0 {
            return Err(fault(module, symbol.name, "is not available with parameters in registers"));
        }
        if !files.contains(&file) {
            files.push(file);
        }
    }
    Ok(files)
}

/// The code of the stubs, and the offset of each. `start` is the address of [`START`].
pub fn stubs(start: u32) -> (Vec<u8>, Vec<(&'static str, u32)>) {
    use Register::{EAX, EBP, EBX, ECX, EDX, ESP, GS};
    let load = |code, register, offset: i32| ListedInst {
        mem: Mem { base: ESP, displacement: offset.into(), ..Mem::default() },
        ..plain(code, &[Arg::Reg(register), Arg::Mem], 0)
    };
    let entry = [
        plain(Code::Xor_rm32_r32, &[Arg::Reg(EBP), Arg::Reg(EBP)], 0),
        plain(Code::Mov_rm32_r32, &[Arg::Reg(EAX), Arg::Reg(ESP)], 0),
        plain(Code::And_rm32_imm8, &[Arg::Reg(ESP), Arg::Imm], -16),
        plain(Code::Sub_rm32_imm8, &[Arg::Reg(ESP), Arg::Imm], 12),
        plain(Code::Push_r32, &[Arg::Reg(EAX)], 0),
        plain(Code::Mov_r32_imm32, &[Arg::Reg(EAX), Arg::Imm], start as i32),
        plain(Code::Call_rm32, &[Arg::Reg(EAX)], 0),
    ];
    let system_call = [
        plain(Code::Push_r32, &[Arg::Reg(EBX)], 0),
        load(Code::Mov_r32_rm32, EAX, 8),
        load(Code::Mov_r32_rm32, EBX, 12),
        load(Code::Mov_r32_rm32, ECX, 16),
        load(Code::Mov_r32_rm32, EDX, 20),
        plain(Code::Int_imm8, &[Arg::Imm], 0x80),
        plain(Code::Pop_r32, &[Arg::Reg(EBX)], 0),
        plain(Code::Retnd, &[], 0),
    ];
    let set_gs = [load(Code::Mov_Sreg_r32m16, GS, 4), plain(Code::Retnd, &[], 0)];

    let (mut encoder, mut code, mut offsets) = (Encoder::default(), Vec::new(), Vec::new());
    for (name, body) in [(ENTRY, &entry[..]), ("__icefold_system_call", &system_call), ("__icefold_set_gs", &set_gs)] {
        offsets.push((name, code.len() as u32));
        body.iter().for_each(|inst| _ = encoder.encode(inst, &mut code));
    }
    (code, offsets)
}
