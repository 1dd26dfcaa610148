//! What the calling convention decides from whole types, settled before anything is split.
//!
//! A result that does not fit the return registers goes through a hidden `sret` pointer, a 128-bit
//! scalar argument gets its alignment, and `va_arg` becomes loads. All three follow llc.

use super::WORD;
use super::aggregates::leaves;
use super::runtime::temporary;
use super::split::Values;
use super::vectors::passed_parts;
use crate::ir::{
    Access, Align, BinaryOp, CallConv, CallFlags, CallId, CastOp, Contents, Context, Editor, Function, Op, ParamAttrs,
    ParamFlags, Result, Signature, Type, Types, Value,
};
use crate::target::Features;
use crate::x86::abi;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let types = &cx.module.types;
    if !f.contents.intersects(Contents::AGGREGATES | Contents::VECTORS | Contents::ABI_CASES)
        && fits_registers(cx, f.return_type, f.signature)
    {
        return Ok(());
    }
    let mut params = Values::from_slice(f.params(Function::ENTRY));
    if f.signature.conv == CallConv::VectorCall {
        f.signature = put_structs_last(f, f.signature, &mut params);
        f.blocks[Function::ENTRY].params = f.lists.add(&params);
    }
    align_arguments(f, f.signature, &params);
    let hidden = (!fits_registers(cx, f.return_type, f.signature)).then(|| {
        let hidden = f.add(Op::Param, Type::PTR, &[], 0);
        f.blocks[Function::ENTRY].params = f.lists.collect(std::iter::once(hidden).chain(params));
        f.signature = with_hidden_pointer(f, f.signature);
        hidden
    });
    let follows_abi = |f: &Function, value| matches!(f.op(value), Op::Call(_) | Op::VaArg | Op::Return);
    Editor::new(f, cx.arena).rewrite_where(follows_abi, |e, value| {
        match (e.f.op(value), hidden) {
            (Op::Call(id), _) => call(e, cx, value, id, hidden),
            (Op::VaArg, _) => next_argument(e, types, value),
            (Op::Return, Some(hidden)) => {
                let [result] = e.f.operands(value);
                if !matches!(e.f.op(result), Op::Undef | Op::Poison) {
                    e.store(result, hidden, 0, Access::plain(Align::default()));
                }
                e.emit(Op::Return, Type::VOID, &[]);
            }
            _ => e.keep(value),
        }
        Ok(())
    })
}

fn call(e: &mut Editor, cx: &Context, value: Value, id: CallId, own_hidden: Option<Value>) {
    let (mut signature, ty, types) = (e.f.calls[id], e.f.ty(value), &cx.module.types);
    let mut args = Values::from_slice(e.f.args(value));
    if signature.conv == CallConv::VectorCall {
        signature = put_structs_last(e.f, signature, &mut args[1..]);
        let reordered = Op::Call(e.f.calls.push(signature));
        e.f.redefine(value, reordered, &args);
    }
    align_arguments(e.f, signature, &args[1..]);
    if fits_registers(cx, ty, signature) {
        return e.keep(value);
    }
    let mut signature = with_hidden_pointer(e.f, signature);
    let forwarded = own_hidden.filter(|_| signature.flags.contains(CallFlags::MUST_TAIL));
    if forwarded.is_none() {
        signature.flags -= CallFlags::TAIL | CallFlags::MUST_TAIL;
    }
    let align = Align::of(types.align(ty));
    let place = forwarded.unwrap_or_else(|| temporary(e, types.size(ty) as u32, align));
    args.insert(1, place);
    let id = e.f.calls.push(signature);
    e.emit(Op::Call(id), Type::VOID, &args);
    // A forwarded result is already where the `ret` would put it.
    let result = if forwarded.is_some() { e.undef(ty) } else { e.load(ty, place, 0, Access::plain(align)) };
    e.replace(value, result);
}

fn with_hidden_pointer(f: &mut Function, signature: Signature) -> Signature {
    let mark = f.param_attrs.mark();
    f.param_attrs.push(ParamAttrs { flags: ParamFlags::SRET, ..ParamAttrs::default() });
    f.param_attrs.duplicate(signature.params);
    Signature {
        params: f.param_attrs.since(mark),
        result: ParamFlags::empty(),
        fixed: signature.fixed + 1,
        // However pure the callee is, it now writes its result.
        flags: signature.flags - CallFlags::NO_ARGUMENT_WRITE,
        ..signature
    }
}

/// In vectorcall, a struct of floats or vectors takes the XMM registers that all other arguments have left.
fn put_structs_last(f: &mut Function, signature: Signature, args: &mut [Value]) -> Signature {
    let mut pairs: Vec<_> = args.iter().copied().zip(f.param_attrs[signature.params].iter().copied()).collect();
    pairs.sort_by_key(|&(arg, attrs)| f.ty(arg).is_aggregate() && attrs.flags.contains(ParamFlags::INREG));
    args.iter_mut().zip(&pairs).for_each(|(arg, pair)| *arg = pair.0);
    Signature { params: f.param_attrs.collect(pairs.iter().map(|pair| pair.1)), ..signature }
}

/// In the C conventions an `i128` or `fp128` is always on the stack, aligned; not so one inside an aggregate.
fn align_arguments(f: &mut Function, signature: Signature, args: &[Value]) {
    for (index, &arg) in signature.params.indices().zip(args) {
        let ty = f.ty(arg);
        if matches!(ty, Type::I128 | Type::F128) && signature.conv.is_like_c() {
            f.param_attrs[index] = ParamAttrs { align: Align::of(16), ..ParamAttrs::default() };
        }
    }
}

fn fits_registers(cx: &Context, ty: Type, signature: Signature) -> bool {
    if !ty.is_aggregate() && !ty.is_vector() {
        return ty.bits() <= 96;
    }
    let (types, sse2, for_floats) =
        (&cx.module.types, cx.has(Features::SSE2), abi::float_result_registers(&signature, cx));
    let (mut general, mut x87, mut xmm) = (0, 0, 0);
    leaves(types, ty).all(|leaf| {
        let (part, count) = if leaf.ty.is_vector() { passed_parts(leaf.ty, cx.config.features) } else { (leaf.ty, 1) };
        (0..count).all(|_| {
            let (used, taken, available) = match part {
                _ if part.is_vector() => (&mut xmm, 1, 4),
                Type::HALF | Type::BFLOAT if sse2 => (&mut xmm, 1, 3),
                Type::F32 | Type::F64 if xmm < for_floats => (&mut xmm, 1, for_floats),
                Type::F32 | Type::F64 | Type::F80 if cx.has(Features::X87) => (&mut x87, 1, 2),
                _ => (&mut general, part.bits().div_ceil(32), 3),
            };
            *used += taken;
            *used <= available
        })
    })
}

fn next_argument(e: &mut Editor, types: &Types, value: Value) {
    let (ty, [list]) = (e.f.ty(value), e.f.operands(value));
    let align = types.align(ty);
    let mut place = e.load(Type::PTR, list, 0, WORD);
    // Windows aligns an `i64` or a `double` in memory, but not as an argument.
    if align > 8 || align > 4 && ty.is_vector() {
        let beyond = e.offset(place, align - 1);
        let beyond = e.cast(CastOp::PtrToInt, beyond, Type::I32);
        let aligned = e.binary_imm(BinaryOp::And, beyond, align.wrapping_neg().into());
        place = e.cast(CastOp::IntToPtr, aligned, Type::PTR);
    }
    let next = e.offset(place, (types.size(ty) as u32).next_multiple_of(4));
    e.store(next, list, 0, WORD);
    let argument = e.load(ty, place, 0, WORD);
    e.replace(value, argument);
}
