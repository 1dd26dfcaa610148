//! `call`, `invoke` and `callbr`, of functions, intrinsics and inline assembly.

use smallvec::SmallVec;

use super::Parser;
use super::globals::Prototype;
use super::instruction::{FAST_MATH, Opcode};
use super::intrinsics::Builtin;
use super::lexer::{shown, unsupported};
use crate::ir::{CallFlags, Fault, InlineAsm, Op, ParamFlags, Result, Signature, Type, Value};
use crate::verify;

enum Callee<'i> {
    Address(Value, Option<&'i Prototype>),
    Builtin(Builtin, Option<&'i Prototype>),
    Asm(Box<InlineAsm>),
}

#[derive(Default)]
pub struct Arguments<'a> {
    /// Without those of type `metadata`. The callee comes first, if it is a value.
    pub values: SmallVec<[Value; 8]>,
    /// The first argument that is a metadata string.
    pub string: Option<&'a [u8]>,
}

impl<'a, 'i> Parser<'a, 'i> {
    pub(super) fn call(&mut self, opcode: Opcode) -> Result<Option<Value>> {
        if matches!(opcode, Opcode::Tail | Opcode::MustTail | Opcode::NoTail) {
            self.text.expect_word("call")?;
        }
        let fast_math = self.flags(FAST_MATH);
        let (conv, result) = self.result_attributes()?;
        let mut signature = Signature { conv, result, ..Signature::default() };
        signature.flags = match opcode {
            Opcode::Tail => CallFlags::TAIL,
            Opcode::MustTail => CallFlags::TAIL | CallFlags::MUST_TAIL,
            Opcode::Invoke => CallFlags::INVOKE,
            _ => CallFlags::empty(),
        };
        let type_pos = self.text.pos();
        let (ty, function_type) = self.type_or_function()?;
        let ty = function_type.map_or(ty, |function| function.result);
        let stated = function_type.map(|_| SmallVec::<[Type; 8]>::from_slice(&self.type_reader.parameters));
        signature.flags.set(CallFlags::VARIADIC, function_type.is_some_and(|function| function.variadic));

        let callee_pos = self.text.pos();
        let mut callee = self.callee()?;
        if ty != Type::VOID {
            verify::value_type(self.types, ty, type_pos)?;
        }
        if matches!(callee, Callee::Builtin(Builtin::Debug, _)) && ty == Type::VOID && self.text.peek() == b'(' {
            self.text.skip_group()?;
            return self.call_attributes().map(|_| None);
        }
        let mut arguments = Arguments::default();
        if let Callee::Address(address, _) = callee {
            arguments.values.push(address);
        }
        let mark = self.f.param_attrs.mark();
        let count = self.arguments_of(&mut callee, stated.as_deref(), signature.flags, &mut arguments)?;
        signature.params = self.f.param_attrs.since(mark);
        signature.fixed = stated.map_or(count, |stated| stated.len()) as u32;
        signature.flags |= self.call_attributes()?;
        if self.text.peek() == b'[' {
            if !matches!(callee, Callee::Builtin(Builtin::Nothing, _)) {
                return Err(unsupported(self.text.pos(), "an operand bundle"));
            }
            self.text.skip_group()?;
        }

        let op = match (callee, opcode) {
            (Callee::Address(..) | Callee::Builtin(..), Opcode::CallBr) => {
                return Err(Fault::at(callee_pos, "callbr can only call inline assembly"));
            }
            (Callee::Asm(_) | Callee::Builtin(..), Opcode::Invoke) => {
                return Err(unsupported(callee_pos, "an invoke of inline assembly or of an intrinsic"));
            }
            (Callee::Builtin(builtin, declared), _) => {
                if declared.is_some_and(|declared| !self.matches(declared, ty, &arguments.values)) {
                    return Err(Fault::at(callee_pos, "this call does not match the declaration of the intrinsic"));
                }
                return self.builtin(builtin, ty, arguments, fast_math, callee_pos);
            }
            (Callee::Asm(asm), _) => Op::Asm(self.f.asms.push(*asm)),
            (Callee::Address(_, declared), _) => {
                let fixed = &arguments.values[1..=signature.fixed as usize];
                if let Some(declared) = declared.filter(|declared| self.matches(declared, ty, fixed)) {
                    self.inherit(&mut signature, declared);
                }
                Op::Call(self.f.calls.push(signature))
            }
        };
        self.emit_flagged(op, ty, &arguments.values, fast_math).map(Some)
    }

    fn callee(&mut self) -> Result<Callee<'i>> {
        let index = self.index;
        let before = self.text;
        if self.text.peek() == b'@' {
            let name = self.text.name()?;
            let id = index.module.by_name.get(&*name).copied();
            let declared = id.and_then(|id| index.prototypes[id].as_ref());
            // An intrinsic needs no declaration.
            match (declared.map_or_else(|| Builtin::named(&name), |declared| declared.builtin), id) {
                (Some(Builtin::Unknown), _) => {
                    return Err(unsupported(before.pos(), format!("the intrinsic '{}'", shown(&name))));
                }
                (Some(builtin), _) => return Ok(Callee::Builtin(builtin, declared)),
                (None, Some(id)) => return Ok(Callee::Address(self.leaf(Op::Symbol(id, 0), Type::PTR), declared)),
                (None, None) => return Err(before.fault(format!("use of undefined function '{}'", before.token()))),
            }
        }
        if !self.text.eat_word("asm") {
            return Ok(Callee::Address(self.value(Type::PTR)?, None));
        }
        let [side_effects, align_stack, intel_dialect, _] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.text.eat_word(word));
        let template = self.text.string()?.into_owned();
        self.text.expect(b',')?;
        let constraints = String::from_utf8_lossy(&self.text.string()?).into_owned();
        let operand_types = Vec::new();
        Ok(Callee::Asm(Box::new(InlineAsm {
            template,
            constraints,
            intel_dialect,
            side_effects,
            align_stack,
            operand_types,
            plan: Default::default(),
        })))
    }

    /// Reads the arguments, checks them against the types that the call states, and counts them.
    fn arguments_of(
        &mut self,
        callee: &mut Callee,
        stated: Option<&[Type]>,
        flags: CallFlags,
        out: &mut Arguments<'a>,
    ) -> Result<usize> {
        self.text.expect(b'(')?;
        let mut count = 0;
        while self.text.next_item(count == 0, b')')? {
            let pos = self.text.pos();
            if self.text.peek() == b'.' && flags.contains(CallFlags::MUST_TAIL) && self.text.eat_word("...") {
                self.text.expect(b')')?;
                break;
            }
            count += 1;
            if matches!(callee, Callee::Builtin(..)) && self.text.eat_word("metadata") {
                out.string = out.string.or(self.metadata_argument()?);
                continue;
            }
            let ty = self.value_type()?;
            match stated.map(|stated| stated.get(count - 1)) {
                Some(Some(&expected)) => self.expect_type(ty, expected, pos)?,
                Some(None) if !flags.contains(CallFlags::VARIADIC) => {
                    return Err(Fault::at(pos, "this call has more arguments than its type has parameters"));
                }
                _ => {}
            }
            if let Callee::Asm(asm) = callee {
                asm.operand_types.push(self.element_type()?.unwrap_or(ty));
            }
            let attrs = self.parameter_attributes()?;
            verify::parameter(ty, attrs, pos)?;
            self.f.param_attrs.push(attrs);
            out.values.push(self.value(ty)?);
        }
        if stated.is_some_and(|stated| count < stated.len()) {
            return Err(Fault::at(self.start, "this call has fewer arguments than its type has parameters"));
        }
        Ok(count)
    }

    /// Looks through the attributes that stand next for `elementtype`.
    fn element_type(&mut self) -> Result<Option<Type>> {
        let before = self.text;
        let mut found = None;
        while found.is_none() && (self.text.peek().is_ascii_alphanumeric() || self.text.peek() == b'(') {
            if self.text.eat_word("elementtype") && self.text.eat(b'(') {
                found = Some(self.ty()?);
            }
            self.text.skip()?;
        }
        self.text = before;
        Ok(found)
    }

    fn metadata_argument(&mut self) -> Result<Option<&'a [u8]>> {
        match self.text.rest() {
            [b'!', b'"', ..] => {
                self.text.advance(1);
                self.text.raw_string().map(Some)
            }
            [b'!', ..] => self.metadata_node().map(|_| None),
            _ => self.operand().map(|_| None),
        }
    }

    fn matches(&self, declared: &Prototype, result: Type, arguments: &[Value]) -> bool {
        let parameters = self.index.parameters[declared.parameters].iter().map(|parameter| parameter.ty);
        let open_ended = declared.builtin.is_some() && declared.flags.contains(CallFlags::VARIADIC);
        let given = arguments.iter().map(|&argument| self.f.ty(argument));
        declared.result == result && (open_ended || parameters.filter(|&ty| ty != Type::MARKER).eq(given))
    }

    fn inherit(&mut self, signature: &mut Signature, declared: &Prototype) {
        signature.flags |= declared.flags - CallFlags::VARIADIC;
        signature.result |= declared.result_flags;
        let parameters = &self.index.parameters[declared.parameters];
        for (own, parameter) in self.f.param_attrs[signature.params].iter_mut().zip(parameters) {
            if !own.flags.contains(ParamFlags::BYVAL) {
                (own.size, own.align) = (parameter.attrs.size, parameter.attrs.align);
            }
            own.flags |= parameter.attrs.flags;
        }
    }

    pub(super) fn call_mcount(&mut self) -> Result<()> {
        let callee = self.leaf(Op::Symbol(self.index.module.runtime_symbol("mcount"), 0), Type::PTR);
        let op = Op::Call(self.f.calls.push(Signature::default()));
        self.emit(op, Type::VOID, &[callee]).map(drop)
    }
}
