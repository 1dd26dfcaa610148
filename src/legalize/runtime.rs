//! Calls to the C library and libgcc, and stack memory for the legaliser's own use.

use super::WORD;
use super::split::Values;
use crate::ir::{
    Access, Align, CallConv, CallFlags, CastOp, Editor, Module, Op, ParamAttrs, ParamFlags, Signature, StackSlot, Type,
    Value,
};

/// The address of a new stack slot.
pub fn temporary(e: &mut Editor, size: u32, align: Align) -> Value {
    let slot = e.f.slots.push(StackSlot::new(size, align));
    e.f.add(Op::Slot(slot), Type::PTR, &[], 0)
}

/// Calls a routine that takes and gives scalars.
pub fn call(e: &mut Editor, module: &Module, name: &str, result: Type, args: &[Value]) -> Value {
    if module.system.missing_routines.contains(&name) {
        return call_for_doubles(e, module, name, result, args);
    }
    if result != Type::F128 {
        let call = unplaced_call(e, module, name, result, args, CallFlags::empty());
        e.keep(call);
        return call;
    }
    let access = Access::plain(Align::of(16));
    let place = temporary(e, 16, access.align);
    let mut args = Values::from_slice(args);
    args.insert(0, place);
    let call = call_with(e, module, name, Type::VOID, &args, CallFlags::empty(), true);
    e.keep(call);
    e.load(result, place, 0, access)
}

/// Stands in for a maths routine that the system lacks.
fn call_for_doubles(e: &mut Editor, module: &Module, name: &str, result: Type, args: &[Value]) -> Value {
    let is_power = name.starts_with("__powi");
    let widen = |&arg: &Value| match e.f.ty(arg) {
        Type::F32 => e.cast(CastOp::FpExt, arg, Type::F64),
        Type::I32 if is_power => e.cast(CastOp::SiToFp, arg, Type::F64),
        Type::PTR if name == "modff" => temporary(e, 8, WORD.align),
        _ => arg,
    };
    let wide: Values = args.iter().map(widen).collect();
    let computed = call(e, module, if is_power { "pow" } else { &name[..name.len() - 1] }, Type::F64, &wide);
    if name == "modff" {
        let whole = e.load(Type::F64, wide[1], 0, WORD);
        let whole = e.cast(CastOp::FpTrunc, whole, Type::F32);
        e.store(whole, args[1], 0, WORD);
    }
    if result == Type::F64 { computed } else { e.cast(CastOp::FpTrunc, computed, result) }
}

/// A call that is in no block yet, with a result that fits registers.
pub fn unplaced_call(
    e: &mut Editor,
    module: &Module,
    name: &str,
    result: Type,
    args: &[Value],
    flags: CallFlags,
) -> Value {
    call_with(e, module, name, result, args, flags, false)
}

fn call_with(
    e: &mut Editor,
    module: &Module,
    name: &str,
    result: Type,
    args: &[Value],
    flags: CallFlags,
    has_result_pointer: bool,
) -> Value {
    // `-mregparm` covers the compiler's own routines, and not the unwinder or the library of atomics.
    let is_foreign = name.starts_with("_Unwind_") || name.starts_with("__atomic_");
    let helper = module.system.helpers.iter().find(|helper| helper.0 == name);
    let (name, conv) = helper.map_or((name, CallConv::C), |helper| (helper.1, CallConv::StdCall));
    let mut registers = if is_foreign || helper.is_some() { 0 } else { module.flags.register_parameters };
    let mark = e.f.param_attrs.mark();
    for (index, &arg) in args.iter().enumerate() {
        let (ty, mut attrs) = (e.f.ty(arg), ParamAttrs::default());
        if has_result_pointer && index == 0 {
            attrs.flags = ParamFlags::SRET;
        } else if ty == Type::F128 {
            attrs.align = Align::of(16);
        } else if !ty.is_float() && ty.bits() <= 64 {
            // Once an argument misses the registers, all later ones do.
            let words = ty.bits().div_ceil(32);
            attrs.flags.set(ParamFlags::INREG, words <= registers);
            registers = registers.saturating_sub(words);
        }
        e.f.param_attrs.push(attrs);
    }
    let params = e.f.param_attrs.since(mark);
    let id = e.f.calls.push(Signature { conv, flags, fixed: args.len() as u32, params, ..Signature::default() });
    let mut operands = Values::from_slice(args);
    operands.insert(0, e.f.add(Op::Symbol(module.runtime_symbol(name), 0), Type::PTR, &[], 0));
    e.f.add(Op::Call(id), result, &operands, e.pos)
}
