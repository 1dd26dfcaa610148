//! Gives `fastcc`, which passes two arguments in registers, to each function that only this module calls.

use cranelift_entity::SecondaryMap;

use super::call_graph::{CallGraph, GlobalMention};
use crate::ir::{CallConv, CallFlags, Function, FunctionFlags, GlobalId, Linkage, Module, Op, ParamFlags};

pub struct Conventions(SecondaryMap<GlobalId, bool>);

impl Conventions {
    pub fn new<'a>(
        module: &Module,
        graph: &CallGraph,
        functions: impl Iterator<Item = (&'a Function, &'a [GlobalMention])> + Clone,
    ) -> Self {
        let mut shapes = SecondaryMap::new();
        for (f, _) in functions.clone() {
            let (usage, params) = (graph.usage[f.id], &f.param_attrs[f.signature.params]);
            let flags =
                f.calls.values().fold(usage.call_flags, |flags, call| flags | call.flags & CallFlags::MUST_TAIL)
                    | f.signature.flags;
            let is_free = matches!(module[f.id].linkage, Linkage::Internal | Linkage::Private)
                && !usage.is_exposed
                && f.signature.conv == CallConv::C
                && !flags.intersects(CallFlags::MUST_TAIL | CallFlags::VARIADIC)
                && !f.attrs.flags.intersects(FunctionFlags::NAKED | FunctionFlags::OPT_NONE | FunctionFlags::NO_IPA)
                && !params.iter().any(|attrs| attrs.flags.intersects(ParamFlags::INREG | super::summary::TIED_TO_FRAME))
                // `fastcc` passes floats and vectors where the features of caller and callee say.
                && f.params(Function::ENTRY).iter().map(|&param| f.ty(param)).chain([f.return_type]).all(|ty| !ty.is_vector());
            shapes[f.id] = is_free.then_some((params.len(), module[f.id].function_attrs().features));
        }
        for (f, mentions) in functions {
            for GlobalMention { id, call } in mentions {
                let is_alike = call.is_some_and(|call| {
                    call.conv == CallConv::C && shapes[*id] == Some((call.params.len(), f.attrs.features))
                });
                shapes[*id] = shapes[*id].filter(|_| is_alike);
            }
        }
        let mut is_fast = SecondaryMap::new();
        shapes.iter().for_each(|(id, shape)| is_fast[id] = shape.is_some());
        Self(is_fast)
    }

    pub fn apply(&self, f: &mut Function) {
        if self.0[f.id] {
            f.signature.conv = CallConv::Fast;
        }
        for inst in f.insts.values() {
            if let Op::Call(call) = inst.op
                && matches!(f.insts[f.lists[inst.args][0]].op, Op::Symbol(id, 0) if self.0[id])
            {
                f.calls[call].conv = CallConv::Fast;
            }
        }
    }
}
