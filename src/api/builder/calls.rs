//! Calls of every kind, and exceptions.

use super::body::Body;
use super::module::about;
use super::{Block, FunctionBuilder, Global, Type, Value};
use crate::construct::{BodyBuilder, Builtin, CallTarget, Declaration};
use crate::ir::{self, CallFlags, Clause, Fault, Flags, InlineAsm, LandingPad, Op, ParamAttrs, Result, Signature};

/// What sets a call apart from a plain one. See [`FunctionBuilder::call_with`].
#[derive(Clone, Copy, Default, Debug)]
#[must_use]
pub struct Call {
    address: Option<Value>,
    edges: Option<[Block; 2]>,
    flags: CallFlags,
}

impl Call {
    /// A plain call.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls the code at an address. The function that is named only lends its types, convention and attributes.
    pub fn through(self, address: Value) -> Self {
        Self { address: Some(address), ..self }
    }

    /// Makes it an `invoke`, which ends the block. Control goes on in `normal`, or after an exception in
    /// `unwind`, which begins with a [`landing_pad`](FunctionBuilder::landing_pad).
    pub fn unwinding(self, normal: Block, unwind: Block) -> Self {
        Self { edges: Some([normal, unwind]), flags: CallFlags::INVOKE, ..self }
    }

    /// Promises that the callee uses none of our stack memory, so that a call just before a `ret` may be a jump.
    pub fn tail(self) -> Self {
        Self { edges: None, flags: CallFlags::TAIL, ..self }
    }

    /// As [`tail`](Self::tail), and it always is a jump. A `ret` of its result must follow. Both functions have
    /// one convention and, unless that is `tailcc`, the same parameters.
    pub fn must_tail(self) -> Self {
        Self { edges: None, flags: CallFlags::TAIL | CallFlags::MUST_TAIL, ..self }
    }
}

impl FunctionBuilder<'_> {
    /// Calls a function. If its result is void, the value must not be used.
    ///
    /// Nothing is widened on the way unless a [`Passing`](super::Passing) says so. Give C code an
    /// [`I32`](Type::I32) where it takes a narrower integer, and an [`F64`](Type::F64) where it takes a float
    /// after its `...`.
    pub fn call(&mut self, function: Global, arguments: &[Value]) -> Value {
        self.call_with(function, arguments, Call::new())
    }

    /// A [`call`](Self::call) that goes through a pointer, may unwind to a block, or is a tail call.
    pub fn call_with(&mut self, function: Global, arguments: &[Value], how: Call) -> Value {
        let callee = how.address.unwrap_or_else(|| self.address_of(function));
        self.module().settle(function);
        let result = self.make(|body, builder| {
            let (module, id) = (&builder.module.ir, builder.owner.open(function.0, "global")?);
            let declared = builder.prototypes.of(id).ok_or_else(|| about(&module[id], "is not a function"))?;
            let (callee, arguments) =
                (CallTarget::Address(body.value(callee)?, Some(declared)), body.values(arguments)?);
            body.draft.build(module, |b| {
                let signature = signature_of(b, declared, &arguments, how.flags)?;
                emit_call(b, callee, declared.prototype.result, signature, &arguments)
            })
        });
        if let Some(edges) = how.edges {
            self.terminate(Op::Invoked, &[], edges);
        }
        result
    }

    /// Calls the function at an address, whose parameters have the types of the arguments.
    pub fn call_indirect(&mut self, address: Value, arguments: &[Value], result: Type) -> Value {
        self.plain_call(arguments, result, |body, _| Ok(CallTarget::Address(body.value(address)?, None)))
    }

    /// Calls one of LLVM's intrinsics, such as `llvm.ctpop`, `llvm.memcpy` or `llvm.va_start`. The types of the
    /// arguments and the result choose among its overloads, so the name needs no suffix.
    pub fn intrinsic(&mut self, name: &str, arguments: &[Value], result: Type) -> Value {
        self.plain_call(arguments, result, |_, _| match Builtin::named(name.as_bytes()) {
            None | Some(Builtin::Unknown) => Err(Fault::unlocated(format!("the intrinsic '{name}' is not supported"))),
            Some(builtin) => Ok(CallTarget::Builtin(builtin, None)),
        })
    }

    /// Inline assembly with side effects, in AT&T syntax, with the template and the constraints that LLVM takes.
    /// Several outputs make a struct. Faults in either text are found when the module is compiled.
    pub fn assembly(&mut self, template: &str, constraints: &str, arguments: &[Value], result: Type) -> Value {
        self.plain_call(arguments, result, |body, arguments| {
            Ok(CallTarget::Asm(Box::new(InlineAsm {
                template: template.into(),
                constraints: constraints.into(),
                intel_dialect: false,
                side_effects: true,
                align_stack: false,
                may_unwind: false,
                operand_types: arguments.iter().map(|&argument| body.draft.f.ty(argument)).collect(),
                plan: Default::default(),
            })))
        })
    }

    /// The next argument after the `...`. `list` is the address of a pointer that `llvm.va_start` has set.
    pub fn next_argument(&mut self, list: Value, ty: Type) -> Value {
        self.build(&[list], |b, list, builder| b.emit(Op::VaArg, builder.value_type(ty)?, list))
    }

    /// Begins a block that exceptions land in. The function needs a [personality](super::Property::Personality).
    ///
    /// It catches those of the type infos listed, where `None` matches all; with `cleanup` it is entered for
    /// others too, and must [`resume`](Self::resume) them. It gives a struct of the exception's address and an
    /// [`I32`](Type::I32), which equals `llvm.eh.typeid.for` of the type info that matched.
    pub fn landing_pad(&mut self, catches: &[Option<Global>], cleanup: bool) -> Value {
        let exception = self.module().struct_type(&[Type::PTR, Type::I32]);
        self.build(&[], |b, _, builder| {
            let open = |info: &Option<Global>| info.map(|info| builder.owner.open(info.0, "global")).transpose();
            let clauses = catches.iter().map(|info| open(info).map(Clause::Catch)).collect::<Result<_>>()?;
            b.landing_pad(LandingPad { cleanup, clauses, funclet: None }, builder.value_type(exception)?)
        })
    }

    /// Ends the block by unwinding further, with what a [`landing_pad`](Self::landing_pad) gave.
    pub fn resume(&mut self, exception: Value) {
        self.build(&[exception], |b, exception, _| b.emit(Op::Resume, ir::Type::VOID, exception));
    }

    /// A call whose parameters have the types of its arguments, and no attributes.
    fn plain_call(
        &mut self,
        arguments: &[Value],
        result: Type,
        callee: impl FnOnce(&Body, &[ir::Value]) -> Result<CallTarget<'static>>,
    ) -> Value {
        self.make(|body, builder| {
            let (arguments, result) = (body.values(arguments)?, builder.result_type(result)?);
            let callee = callee(body, &arguments)?;
            let signature = Signature { fixed: arguments.len() as u32, ..Signature::default() };
            body.draft.build(&builder.module.ir, |b| emit_call(b, callee, result, signature, &arguments))
        })
    }
}

fn emit_call(
    b: &mut BodyBuilder,
    callee: CallTarget,
    result: ir::Type,
    signature: Signature,
    arguments: &[ir::Value],
) -> Result<ir::Value> {
    let mut call = b.begin_call(callee, 0, result, signature, Flags::empty());
    for &argument in arguments {
        b.add_argument(&mut call, argument, ParamAttrs::default());
    }
    Ok(b.end_call(&mut call)?.unwrap_or_else(|| b.leaf(Op::Undef, ir::Type::VOID)))
}

/// Checks the arguments of a call against the callee's parameters.
fn signature_of(b: &BodyBuilder, declared: Declaration, args: &[ir::Value], flags: CallFlags) -> Result<Signature> {
    let (variadic, given, wanted) =
        (declared.prototype.flags & CallFlags::VARIADIC, args.len(), declared.parameters().len());
    if given < wanted || given > wanted && variadic.is_empty() {
        return Err(Fault::unlocated(format!("a call has {given} arguments for {wanted} parameters")));
    }
    for (&arg, parameter) in args.iter().zip(declared.parameters()) {
        b.expect_type(b.f.ty(arg), parameter.ty, 0)?;
    }
    Ok(Signature {
        conv: declared.prototype.conv,
        flags: flags | variadic,
        fixed: wanted as u32,
        ..Signature::default()
    })
}
