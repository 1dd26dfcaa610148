//! `call`, `invoke` and `callbr`, of functions, intrinsics and inline assembly.

use smallvec::SmallVec;

use super::Parser;
use super::instruction::Opcode;
use super::lexer::{Lexer, shown, unsupported};
use crate::construct::{Builtin, CallSite, CallTarget, FAST_MATH, IN_SEGMENT};
use crate::ir::{CallFlags, Fault, InlineAsm, Op, ParamFlags, Result, Signature, Type, Value};
use crate::verify;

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
            Opcode::NoTail => CallFlags::NO_TAIL,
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
        let callee = self.callee()?;
        if ty != Type::VOID {
            verify::value_type(self.types, ty, type_pos)?;
        }
        if matches!(callee, CallTarget::Builtin(Builtin::Debug, _)) && ty == Type::VOID && !opcode.ends_block() {
            return self.debug_call(callee_pos).map(|()| None);
        }
        let mut call = self.b.begin_call(callee, callee_pos, ty, signature, fast_math);
        let count = self.arguments_of(&mut call, stated.as_deref())?;
        call.signature.fixed = stated.map_or(count, |stated| stated.len()) as u32;
        call.signature.flags |= self.call_attributes()?;
        let (pos, mut is_first) = (self.text.pos(), true);
        let has_bundles = self.text.eat(b'[');
        while has_bundles && self.text.next_item(std::mem::take(&mut is_first), b']')? {
            // The flow of control says as well which funclet a call is in.
            if *self.text.string()? != *b"funclet" {
                call.check_bundles(pos)?;
            }
            self.text.skip()?;
        }
        if opcode == Opcode::CallBr {
            call.check_callbr()?;
        }
        self.b.end_call(&mut call)
    }

    fn callee(&mut self) -> Result<CallTarget<'i>> {
        let before = self.text;
        if self.text.peek() == b'@' {
            let name = self.text.name()?;
            let id = self.symbols.get(&*name).copied();
            let declared = id.and_then(|id| self.prototypes.of(id));
            // An intrinsic needs no declaration.
            match (declared.map_or_else(|| Builtin::named(&name), |declared| declared.prototype.builtin), id) {
                (Some(Builtin::Unknown), _) => {
                    return Err(unsupported(before.pos(), format!("the intrinsic '{}'", shown(&name))));
                }
                (Some(builtin), _) => return Ok(CallTarget::Builtin(builtin, declared)),
                (None, Some(id)) => {
                    return Ok(CallTarget::Address(self.b.leaf(Op::Symbol(id, 0), Type::PTR), declared));
                }
                (None, None) => return Err(before.fault(format!("use of undefined function '{}'", before.token()))),
            }
        }
        if !self.text.eat_word("asm") {
            return Ok(CallTarget::Address(self.value(Type::PTR)?, None));
        }
        let [side_effects, align_stack, intel_dialect, may_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.text.eat_word(word));
        let template = self.text.string()?.into_owned();
        self.text.expect(b',')?;
        let constraints = String::from_utf8_lossy(&self.text.string()?).into_owned();
        let operand_types = Vec::new();
        Ok(CallTarget::Asm(Box::new(InlineAsm {
            template,
            constraints,
            intel_dialect,
            side_effects,
            align_stack,
            may_unwind,
            operand_types,
            plan: Default::default(),
        })))
    }

    /// Reads the arguments, checks them against the types that the call states, and counts them.
    fn arguments_of(&mut self, call: &mut CallSite<'i>, stated: Option<&[Type]>) -> Result<usize> {
        let flags = call.signature.flags;
        self.text.expect(b'(')?;
        let mut count = 0;
        while self.text.next_item(count == 0, b')')? {
            let pos = self.text.pos();
            if self.text.peek() == b'.' && flags.contains(CallFlags::MUST_TAIL) && self.text.eat_word("...") {
                self.text.expect(b')')?;
                break;
            }
            count += 1;
            if matches!(call.callee, CallTarget::Builtin(..)) && self.text.eat_word("metadata") {
                call.string = call.string.or(self.metadata_argument()?);
                continue;
            }
            let (ty, segment) = self.type_and_segment()?;
            match stated.map(|stated| stated.get(count - 1)) {
                Some(Some(&expected)) => self.b.expect_type(ty, expected, pos)?,
                Some(None) if !flags.contains(CallFlags::VARIADIC) => {
                    return Err(Fault::at(pos, "this call has more arguments than its type has parameters"));
                }
                _ => {}
            }
            if let CallTarget::Asm(asm) = &mut call.callee {
                asm.operand_types.push(self.element_type()?.unwrap_or(ty));
            }
            let names_memory = segment.is_some() && self.element_type()?.is_some();
            let attrs = self.parameter_attributes()?;
            if names_memory || segment.is_some() && attrs.flags.contains(ParamFlags::BYVAL) {
                return Err(Fault::at(pos, IN_SEGMENT));
            }
            verify::parameter(ty, attrs, pos)?;
            let value = self.value(ty)?;
            self.b.add_argument(call, value, attrs);
        }
        if stated.is_some_and(|stated| count < stated.len()) {
            return Err(Fault::at(self.b.origin, "this call has fewer arguments than its type has parameters"));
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
            [b'!', ..] => {
                let mut node = Lexer::new(self.index.source, self.index.metadata.node_id(&mut self.text)?);
                let starts_with_string = b"!{!".iter().all(|&byte| node.eat(byte)) && node.peek() == b'"';
                starts_with_string.then(|| node.raw_string()).transpose()
            }
            _ => self.operand().map(|_| None),
        }
    }
}
