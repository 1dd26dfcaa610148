//! Interrupt handlers. They keep every register, and find no return address on the stack:
//!
//! ```text
//! eflags
//! cs
//! eip          <- the first argument points here
//! error code   <- the second argument, if there is one
//! ```

use super::Lowerer;
use super::call::Fixed;
use crate::ir::{CallConv, Context, Fault, Function, ParamFlags, Result, Type};
use crate::x86::abi::ArgPlace;
use crate::x86::{Code, Form};

pub(super) fn check(f: &Function, cx: &Context) -> Result<()> {
    let (params, attrs) = (f.params(Function::ENTRY), &f.param_attrs[f.signature.params]);
    let has_frame = attrs.first().is_some_and(|frame| frame.flags.contains(ParamFlags::BYVAL));
    let fits = || params.len() <= 2 && params[1..].iter().all(|&code| f.ty(code) == Type::I32);
    if f.signature.conv == CallConv::Interrupt && !(has_frame && fits() && f.return_type == Type::VOID) {
        let message = "an interrupt handler takes a byval pointer and perhaps an i32, and returns nothing";
        return Err(Fault::at(cx.module[f.id].pos, message));
    }
    Ok(())
}

/// Offsets count from just above a return address.
pub(super) fn place_arguments(places: &mut [ArgPlace]) {
    for (place, offset) in places.iter_mut().rev().zip([-4i32, 0]) {
        *place = ArgPlace::Stack(offset as u32);
    }
}

impl Lowerer<'_> {
    pub(super) fn is_interrupt_handler(&self) -> bool {
        self.f.signature.conv == CallConv::Interrupt
    }

    pub(super) fn return_from_interrupt(&mut self, kept: Fixed) {
        let error_code_bytes = 4 * (self.entry.places.len() as i32 - 1);
        let mut inst = self.form(Form::Leave(error_code_bytes), Code::Iretd);
        kept.into_iter().for_each(|(vreg, register)| _ = inst.fixed_use(vreg, register));
    }
}
