//! Gives the floats that no register computes with the integer type of their width.
//!
//! Needs their arithmetic expanded, so that they are only moved and passed. That covers fp128, half and
//! bfloat; the last two keep their type where they cross a call, since they travel in SSE registers.
//! In a function without SSE2 it covers every float, and whatever still computes with one is an error.

use super::split::Values;
use crate::ir::{
    CastOp, Contents, Context, Editor, Fault, Function, Op, ParamFlags, Result, Signature, Table, Type, Value,
};
use crate::target::Features;

const BITCAST: Op = Op::Cast(CastOp::Bitcast);

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let sse2 = cx.has(Features::SSE2);
    if !f.contents.intersects(if sse2 { Contents::SOFT_FLOATS } else { Contents::FLOATS }) {
        return Ok(());
    }
    if !sse2 {
        refuse_computation(f, cx)?;
    }
    let mut original = Table::new(cx.arena, f.insts.len(), Type::VOID);
    for (value, inst) in f.insts.iter_mut() {
        original[value] = inst.ty;
        if inst.ty.is_float() && (!sse2 || matches!(inst.ty.bits(), 16 | 128)) {
            inst.ty = Type::int(inst.ty.bits());
        }
    }
    f.contents |= Contents::ODD_OR_WIDE_INTS;
    let short_float = |value| original.get(value).filter(|&ty| sse2 && matches!(ty, Type::HALF | Type::BFLOAT));

    // What arrives in a register gets a new value of the old type, and the old value becomes its bits.
    let mut editor = Editor::new(f, cx.arena);
    for at in editor.f.blocks[Function::ENTRY].params.indices() {
        let old = editor.f.lists[at];
        if let Some(ty) = short_float(old) {
            let new = editor.f.add(Op::Param, ty, &[], 0);
            editor.f.lists[at] = new;
            editor.f.redefine(old, BITCAST, &[new]);
            editor.keep(old);
        }
    }
    editor.rewrite(|e, value| {
        let mut args = Values::from_slice(e.f.args(value));
        match e.f.op(value) {
            // The two sides of a 16-bit cast stay distinct values, since a call passes them differently.
            BITCAST if e.f.ty(args[0]) == Type::I16 && e.f.ty(value) == Type::I16 => {
                e.f.redefine(value, Op::Freeze, &args)
            }
            BITCAST if e.f.ty(args[0]) == e.f.ty(value) => e.replace(value, args[0]),
            op @ (Op::Call(_) | Op::Asm(_) | Op::Return) => {
                for arg in &mut args {
                    *arg = short_float(*arg).map_or(*arg, |ty| e.emit(BITCAST, ty, &[*arg]));
                }
                let results = e.f.results(value);
                let types: Vec<Type> = results.clone().map(|old| short_float(old).unwrap_or(e.f.ty(old))).collect();
                for (old, new) in results.zip(e.emit_many(op, &types, &args)) {
                    e.f.redefine(old, if short_float(old).is_some() { BITCAST } else { Op::Alias }, &[new]);
                }
                if e.f.op(value) != BITCAST {
                    return Ok(());
                }
            }
            _ => {}
        }
        if e.f.op(value) != Op::Alias {
            e.keep(value);
        }
        Ok(())
    })
}

/// Without SSE2 a float may be moved about, and passed where an integer would go to the same place.
fn refuse_computation(f: &Function, cx: &Context) -> Result<()> {
    let is_float = |value: &Value| f.ty(*value).is_float();
    let on_stack = |signature: Signature, args: &[Value]| {
        let mut floats = args.iter().zip(&f.param_attrs[signature.params]).filter(|(arg, _)| is_float(arg));
        let plain = signature.conv.is_like_c();
        floats.all(|(_, attrs)| plain && !attrs.flags.contains(ParamFlags::INREG))
    };
    let is_allowed = |value: Value| match f.op(value) {
        Op::Load(_) | Op::Store(_) | Op::Select | Op::Freeze | BITCAST => true,
        Op::Call(id) => !is_float(&value) && on_stack(f.calls[id], &f.args(value)[1..]),
        _ => !is_float(&value) && !f.args(value).iter().any(is_float),
    };
    let offender = f.order.iter().flat_map(|&block| f.body(block)).find(|&&value| !is_allowed(value));
    let pos = match offender {
        Some(&value) => f[value].pos,
        None if on_stack(f.signature, f.params(Function::ENTRY)) => return Ok(()),
        None => cx.module[f.id].pos,
    };
    Err(Fault::at(pos, "floating point needs SSE2, which this function may not use"))
}
