//! Gives the floats that no register computes with the integer type of their width.
//!
//! Needs their arithmetic expanded, so that they are only moved and passed. A value crosses a call in the type that
//! the ABI gives it: with SSE2 a half travels in an SSE register, and without an x87 a float in general ones.

use super::split::Values;
use crate::ir::{CastOp, Contents, Context, Editor, FloatUnit, Function, Op, Result, Table, Type};
use crate::target::Features;

const BITCAST: Op = Op::Cast(CastOp::Bitcast);

/// The type in which a value is held.
fn held(ty: Type, cx: &Context) -> Type {
    if ty.is_float() && cx.float_unit(ty) == FloatUnit::Soft { Type::int(ty.bits()) } else { ty }
}

/// The type in which it is passed, or given to inline assembly. Some results would be on the x87 stack.
fn passed(ty: Type, needs_x87: bool, cx: &Context) -> Type {
    match ty {
        Type::HALF | Type::BFLOAT if cx.has(Features::SSE2) => ty,
        Type::F32 | Type::F64 if needs_x87 && !cx.has(Features::X87) => Type::int(ty.bits()),
        _ => held(ty, cx),
    }
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if !f.contents.intersects(if cx.has(Features::X87) { Contents::SOFT_FLOATS } else { Contents::FLOATS }) {
        return Ok(());
    }
    let mut original = Table::new(cx.arena, f.insts.len(), Type::VOID);
    for (value, inst) in f.insts.iter_mut() {
        original[value] = inst.ty;
        inst.ty = held(inst.ty, cx);
    }
    f.contents |= Contents::ODD_OR_WIDE_INTS;
    // The type that a value has while it crosses, if that is another.
    let crossing = |value, needs_x87| {
        let ty = original.get(value)?;
        Some(passed(ty, needs_x87, cx)).filter(|&passed| passed != held(ty, cx))
    };

    // What arrives in a register gets a new value of that type, and the old value becomes a cast of it.
    let mut editor = Editor::new(f, cx.arena);
    for at in editor.f.blocks[Function::ENTRY].params.indices() {
        let old = editor.f.lists[at];
        if let Some(ty) = crossing(old, false) {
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
                let returns_on_x87 = match op {
                    Op::Call(id) => !cx.returns_floats_in_xmm(&e.f.calls[id]),
                    _ => op == Op::Return && !cx.returns_floats_in_xmm(&e.f.signature),
                };
                let returned = |value| crossing(value, returns_on_x87);
                for arg in &mut args {
                    *arg = crossing(*arg, op == Op::Return && returns_on_x87)
                        .map_or(*arg, |ty| e.emit(BITCAST, ty, &[*arg]));
                }
                let results = e.f.results(value);
                let types: Vec<Type> = results.clone().map(|old| returned(old).unwrap_or(e.f.ty(old))).collect();
                for (old, new) in results.zip(e.emit_many(op, &types, &args)) {
                    e.f.redefine(old, if returned(old).is_some() { BITCAST } else { Op::Alias }, &[new]);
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
