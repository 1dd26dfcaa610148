//! Calls of functions, intrinsics and inline assembly.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::{BodyBuilder, Builtin, Declaration};
use crate::ir::{
    CallFlags, Fault, Flags, Function, InlineAsm, Intrinsic, Op, ParamAttrs, ParamFlags, Pos, Result, Signature, Type,
    Value,
};

pub enum CallTarget<'p> {
    Address(Value, Option<Declaration<'p>>),
    Builtin(Builtin, Option<Declaration<'p>>),
    /// The reader adds to its `operand_types` for each argument.
    Asm(Box<InlineAsm>),
}

/// A `call`, `invoke` or `callbr` whose arguments are being added.
pub struct CallSite<'p> {
    pub callee: CallTarget<'p>,
    pub(super) callee_pos: Pos,
    pub(super) result: Type,
    /// What the call itself says. The reader sets all but `params`.
    pub signature: Signature,
    pub(super) fast_math: Flags,
    /// Without those of type `metadata`. The callee comes first, if it is a value.
    pub(super) values: SmallVec<[Value; 8]>,
    /// The first argument that is a metadata string, or a tuple that starts with one.
    pub string: Option<&'p [u8]>,
    first_attrs: usize,
}

impl CallSite<'_> {
    /// For a call that has operand bundles.
    pub fn check_bundles(&self, pos: Pos) -> Result<()> {
        match self.callee {
            CallTarget::Builtin(Builtin::Nothing, _) => Ok(()),
            _ => Err(Fault::at(pos, "an operand bundle is not supported")),
        }
    }

    pub fn check_callbr(&self) -> Result<()> {
        match self.callee {
            CallTarget::Asm(_) => Ok(()),
            _ => Err(Fault::at(self.callee_pos, "callbr can only call inline assembly")),
        }
    }
}

impl BodyBuilder<'_> {
    #[inline(always)]
    pub fn begin_call<'p>(
        &self,
        callee: CallTarget<'p>,
        callee_pos: Pos,
        result: Type,
        signature: Signature,
        fast_math: Flags,
    ) -> CallSite<'p> {
        let mut values = SmallVec::new();
        if let CallTarget::Address(address, _) = callee {
            values.push(address);
        }
        let first_attrs = self.f.param_attrs.mark();
        CallSite { callee, callee_pos, result, signature, fast_math, values, string: None, first_attrs }
    }

    #[inline(always)]
    pub fn add_argument(&mut self, call: &mut CallSite, value: Value, attrs: ParamAttrs) {
        self.f.param_attrs.push(attrs);
        call.values.push(value);
    }

    /// An intrinsic may come to nothing. The edges of an `invoke` or a `callbr` follow, as a terminator.
    #[inline]
    pub fn end_call(&mut self, call: &mut CallSite) -> Result<Option<Value>> {
        let mut signature = Signature { params: self.f.param_attrs.since(call.first_attrs), ..call.signature };
        let op = match call.callee {
            CallTarget::Address(_, declared) => {
                let fixed = &call.values[1..=signature.fixed as usize];
                if let Some(declared) = declared.filter(|&declared| self.matches(declared, call.result, fixed)) {
                    self.inherit(&mut signature, declared);
                }
                if signature.flags.contains(CallFlags::SAVES_NOTHING) {
                    return Err(Fault::at(
                        call.callee_pos,
                        "the attribute 'no_callee_saved_registers' is not supported",
                    ));
                }
                Op::Call(self.f.calls.push(signature))
            }
            _ if signature.flags.contains(CallFlags::INVOKE) && !self.note_idle_invoke(&call.callee) => {
                let message = "an invoke of an intrinsic, or of assembly that may unwind, is not supported";
                return Err(Fault::at(call.callee_pos, message));
            }
            CallTarget::Builtin(
                Builtin::Intrinsic(Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::UbsanTrap),
                _,
            ) if signature.flags.contains(CallFlags::NAMES_TRAP_FUNCTION) => {
                return Err(Fault::at(call.callee_pos, "the attribute 'trap-func-name' is not supported"));
            }
            CallTarget::Builtin(builtin, declared) => {
                if declared.is_some_and(|declared| !self.matches(declared, call.result, &call.values)) {
                    let message = "this call does not match the declaration of the intrinsic";
                    return Err(Fault::at(call.callee_pos, message));
                }
                return self.builtin(builtin, call);
            }
            CallTarget::Asm(ref asm) => Op::Asm(self.f.asms.push(InlineAsm::clone(asm))),
        };
        self.emit_flagged(op, call.result, &call.values, call.fast_math).map(Some)
    }

    /// LLVM's inliner makes an `invoke` of plain assembly too.
    #[cold]
    fn note_idle_invoke(&mut self, callee: &CallTarget) -> bool {
        self.has_idle_invoke = true;
        match callee {
            CallTarget::Asm(asm) => !asm.may_unwind,
            _ => matches!(callee, CallTarget::Builtin(Builtin::Nothing, _)),
        }
    }

    fn matches(&self, declared: Declaration, result: Type, arguments: &[Value]) -> bool {
        let parameters = declared.parameters().iter().map(|parameter| parameter.ty);
        let declared = declared.prototype;
        let open_ended = declared.builtin.is_some() && declared.flags.contains(CallFlags::VARIADIC);
        let given = arguments.iter().map(|&argument| self.f.ty(argument));
        declared.result == result && (open_ended || parameters.filter(|&ty| ty != Type::MARKER).eq(given))
    }

    fn inherit(&mut self, signature: &mut Signature, declared: Declaration) {
        signature.flags |= declared.prototype.flags - CallFlags::VARIADIC;
        signature.result |= declared.prototype.result_flags;
        for (own, parameter) in self.f.param_attrs[signature.params].iter_mut().zip(declared.parameters()) {
            if !own.flags.contains(ParamFlags::BYVAL) {
                (own.size, own.align) = (parameter.attrs.size, parameter.attrs.align);
            }
            own.flags |= parameter.attrs.flags;
        }
    }

    pub(super) fn call_mcount(&mut self) -> Result<()> {
        let callee = self.leaf(Op::Symbol(self.module.runtime_symbol("mcount"), 0), Type::PTR);
        let op = Op::Call(self.f.calls.push(Signature::default()));
        self.emit(op, Type::VOID, &[callee]).map(drop)
    }
}

/// Removes the unwinding edge of each `invoke` that is no call. Phis name that edge, so they must be connected first.
pub(super) fn drop_idle_unwinding(f: &mut Function, arena: &Bump) {
    for position in 0..f.order.len() {
        let [rest @ .., terminator] = f.body(f.order[position]) else { continue };
        if let Op::Invoked(edges) = f.op(*terminator)
            && !rest.last().is_some_and(|&last| f.is_invoke(last))
        {
            f.redefine(*terminator, Op::Jump(edges.slice(0..1)), &[]);
        }
    }
    f.reorder(arena);
}
