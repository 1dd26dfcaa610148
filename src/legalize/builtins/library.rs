//! Calls to the C library that are quicker in line, when optimising.

use super::Expander;
use crate::config::Optimizations;
use crate::ir::{
    CallFlags, Context, Edge, FloatPredicate, Function, FunctionFlags, GlobalId, Intrinsic, Op, Type, Value,
};

const COMPARISON: &[Type] = &[Type::I32, Type::PTR, Type::PTR, Type::I32];

/// Each with its result and parameter types, and the optimisation that it belongs to.
const ROUTINES: [(&str, &[Type], Optimizations); 4] = [
    ("memcmp", COMPARISON, Optimizations::INLINE_MEMORY),
    ("bcmp", COMPARISON, Optimizations::INLINE_MEMORY),
    ("sqrt", &[Type::F64; 2], Optimizations::INLINE_SQRT),
    ("sqrtf", &[Type::F32; 2], Optimizations::INLINE_SQRT),
];

/// The module's declaration of each of the [`ROUTINES`].
#[derive(Clone, Copy)]
pub struct Library([Option<GlobalId>; ROUTINES.len()]);

impl Library {
    /// `None` unless the function names one of them, and may have it expanded.
    pub fn new(f: &Function, cx: &Context) -> Option<Self> {
        let as_written = f.attrs.flags.intersects(FunctionFlags::NO_BUILTIN | FunctionFlags::OPT_SIZE);
        if !cx.config.optimize || as_written || f.calls.is_empty() {
            return None;
        }
        let declared = ROUTINES.map(|(name, _, optimization)| {
            let id = *cx.module.by_name.get(name.as_bytes())?;
            (cx.config.allows(optimization)
                && !cx.module[id].is_defined()
                && cx.module[f.id].allows_builtin(name.as_bytes()))
            .then_some(id)
        });
        let is_named = || f.insts.values().any(|inst| Self(declared).position(inst.op).is_some());
        (declared.iter().any(Option::is_some) && is_named()).then_some(Self(declared))
    }

    fn position(self, callee: Op) -> Option<usize> {
        let Op::Symbol(id, 0) = callee else { return None };
        self.0.iter().position(|&declared| declared == Some(id))
    }

    /// The name of the routine that an ordinary call reaches with the right types.
    pub fn callee(self, f: &Function, call: Value) -> Option<&'static str> {
        let (Op::Call(id), [callee, args @ ..]) = (f.op(call), f.args(call)) else { return None };
        let (name, types, _) = ROUTINES[self.position(f.op(*callee))?];
        let is_ordinary =
            !f.calls[id].flags.intersects(CallFlags::NO_BUILTIN | CallFlags::INVOKE | CallFlags::MUST_TAIL);
        (is_ordinary && [&call].into_iter().chain(args).map(|&value| f.ty(value)).eq(types.iter().copied()))
            .then_some(name)
    }
}

impl Expander<'_, '_> {
    pub fn expand_call(&mut self, name: &str, call: Value) -> Option<Value> {
        match *self.f.args(call) {
            [_, a, b, size] => self.compare_memory(a, b, size, name == "bcmp"),
            _ => (!self.is_soft(self.f.ty(call))).then(|| self.square_root(call)),
        }
    }

    /// The library is needed only to set `errno`, for a negative number.
    fn square_root(&mut self, call: Value) -> Value {
        let (ty, [_, x]) = (self.f.ty(call), self.f.operands(call));
        let (root, zero) = (self.intrinsic(Intrinsic::Sqrt, &[x]), self.constant(ty, 0));
        let is_negative = self.fcmp(FloatPredicate::OLT, x, zero);
        let (slow, done) = (self.new_block(&[]), self.new_block(&[ty]));
        let (rarely, usually) = (self.edge(slow, &[]), self.edge(done, &[root]));
        self.branch(is_negative, Edge { weight: 1, ..rarely }, Edge { weight: 2000, ..usually });

        self.switch_to(slow);
        let call = self.f.duplicate(call);
        self.keep(call);
        let onward = self.edge(done, &[call]);
        self.jump(onward);

        self.switch_to(done);
        self.f.params(done)[0]
    }
}
