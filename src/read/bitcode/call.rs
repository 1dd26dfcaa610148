//! `call`, `invoke` and `callbr`, of functions, intrinsics and inline assembly.

use super::attributes::AttributeList;
use super::body::EncodedOperand;
use super::codes::function::{CALL, CALLBR, INVOKE};
use super::codes::metadata::TUPLE;
use super::constants::{ConstantForm, EncodedConstant};
use super::fields::{Fields, entry, fast_math};
use super::types::EncodedSignature;
use super::{Decoder, damaged};
use crate::construct::{Builtin, CallSite, CallTarget};
use crate::ir::{CallFlags, Fault, Flags, InlineAsm, Op, Result, Signature, Type, Value};
use crate::verify;

// The second number of a call. The convention lies in between.
const TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const NO_TAIL: u64 = 1 << 16;
pub const HAS_FAST_MATH: u64 = 1 << 17;
const CONVENTION_MASK: u64 = 0x3ff;

impl<'i> Decoder<'_, 'i> {
    /// An operand bundle, whose record precedes its call's.
    pub(super) fn bundle(&mut self, mut fields: Fields) -> Result<()> {
        entry(&self.index.bundle_tags, fields.next()?).ok_or_else(|| damaged(fields.pos, "this bundle has no tag"))?;
        self.bundle.get_or_insert(fields.pos);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn call(&mut self, code: u64, mut fields: Fields) -> Result<Option<Value>> {
        let (index, pos) = (self.index, self.b.origin);
        let [list, marks] = fields.take()?;
        let list = index.attributes.list(list, pos)?;
        let conv = fields.convention(marks >> u32::from(code != INVOKE) & CONVENTION_MASK)?;
        let (mut flags, mut math, mut targets) = (list.call, Flags::empty(), [&[][..]; 2]);
        match code {
            INVOKE => (flags, targets[0]) = (flags | CallFlags::INVOKE, fields.slice(2)?),
            CALLBR => targets = [fields.slice(1)?, fields.next().and_then(|count| fields.slice(count))?],
            _ => {
                flags.set(CallFlags::TAIL, marks & (TAIL | MUST_TAIL) != 0);
                flags.set(CallFlags::NO_TAIL, marks & NO_TAIL != 0);
                flags.set(CallFlags::MUST_TAIL, marks & MUST_TAIL != 0);
                if marks & HAS_FAST_MATH != 0 {
                    math = fast_math(fields.next()?);
                }
            }
        }
        let ty = index.types.function(fields.next()?, pos)?;
        flags.set(CallFlags::VARIADIC, ty.variadic);
        let callee = self.operand(&mut fields)?;
        let name = match index.constants.get(callee.id) {
            Some(&EncodedConstant { form: ConstantForm::Intrinsic(id), .. }) => Some(&*self.b.module[id].name),
            _ => None,
        };
        let callee = self.callee(callee)?;
        if ty.result != Type::VOID {
            verify::value_type(self.b.types, ty.result, pos)?;
        } else if let (CallTarget::Builtin(Builtin::Debug, _), CALL, Some(name)) = (&callee, code, name) {
            self.bundle = None;
            return self.debug_call(name, fields).map(|()| None);
        }

        let signature =
            Signature { conv, flags, result: list.result, fixed: ty.parameters.len() as u32, ..<_>::default() };
        let mut call = self.b.begin_call(callee, pos, ty.result, signature, math);
        self.arguments(&mut call, fields, ty, list)?;
        if let Some(bundle) = self.bundle.take() {
            call.check_bundles(bundle)?;
        }
        if code == CALLBR {
            call.check_callbr()?;
        }
        let (value, local) = (self.b.end_call(&mut call)?, (self.next_value - self.first_local) as usize);
        let result = value.filter(|_| ty.result != Type::VOID).map(|value| self.define(value)).transpose()?;
        if code == CALL {
            return Ok(result.or(value));
        }
        let mark = self.b.f.edges.mark();
        targets.into_iter().flatten().try_for_each(|&block| self.edge(block))?;
        let edges = self.b.f.edges.since(mark);
        if code == INVOKE && result.is_some() {
            self.b.define_in_continuation(&mut self.values[local], self.b.f.edges[mark].target);
        }
        self.b.emit(if code == INVOKE { Op::Invoked(edges) } else { Op::AsmJumped(edges) }, Type::VOID, &[]).map(Some)
    }

    #[inline(always)]
    fn callee(&mut self, operand: EncodedOperand) -> Result<CallTarget<'i>> {
        let table = if operand.id < self.first_local { &self.index.constants } else { &self.constants };
        Ok(match table.get(operand.id) {
            Some(&EncodedConstant { form: ConstantForm::Leaf(op @ Op::Symbol(id, 0)), ty, .. }) => {
                CallTarget::Address(self.b.leaf(op, ty), self.prototypes.of(id))
            }
            Some(&EncodedConstant { form: ConstantForm::Intrinsic(id), .. }) => {
                let declared = self.prototypes.of(id);
                let name = || &self.b.module[id].name;
                match declared.map_or_else(|| Builtin::named(name()), |declared| declared.prototype.builtin) {
                    None | Some(Builtin::Unknown) => {
                        let name = String::from_utf8_lossy(name());
                        return Err(Fault::at(self.b.origin, format!("the intrinsic '{name}' is not supported")));
                    }
                    Some(builtin) => CallTarget::Builtin(builtin, declared),
                }
            }
            Some(&EncodedConstant { form: ConstantForm::Asm(asm), .. }) => {
                CallTarget::Asm(Box::new(InlineAsm::clone(&table.asms[asm as usize])))
            }
            _ => CallTarget::Address(self.value(operand)?, None),
        })
    }

    /// A metadata string, or the one that a tuple starts with.
    fn first_string(&self, number: u64) -> Result<Option<&'i [u8]>> {
        let (mut record, pos) = (Default::default(), self.b.origin);
        match (self.metadata.record(number, pos, &mut record)?, record.numbers.first()) {
            (None, _) => self.metadata.string(number, pos),
            (Some(TUPLE), Some(&link @ 1..)) => self.metadata.string(link - 1, pos),
            _ => Ok(None),
        }
    }

    /// Those after the `...` come with their types.
    #[inline(always)]
    fn arguments(
        &mut self,
        call: &mut CallSite<'i>,
        mut fields: Fields,
        ty: &EncodedSignature,
        list: &AttributeList,
    ) -> Result<()> {
        let (pos, mut parameters) = (self.b.origin, ty.parameters.iter());
        for group in list.parameters() {
            let value = match parameters.next() {
                Some(&Type::MARKER) if matches!(call.callee, CallTarget::Builtin(..)) => {
                    let node = self.relative(fields.next()?);
                    call.string = call.string.or(self.first_string(node.into())?);
                    continue;
                }
                Some(&ty) => {
                    verify::value_type(self.b.types, ty, pos)?;
                    self.value_of_type(fields.next()?, ty)?
                }
                None if fields.rest.is_empty() => break,
                None if ty.variadic => self.next_operand(&mut fields)?,
                None => return Err(Fault::at(pos, "this call has more arguments than its type has parameters")),
            };
            let ty = self.b.f.ty(value);
            if let CallTarget::Asm(asm) = &mut call.callee {
                asm.operand_types.push(group.element.unwrap_or(ty));
            }
            verify::parameter(ty, group.attrs, pos)?;
            self.b.add_argument(call, value, group.attrs);
        }
        Ok(())
    }
}
