//! Calls of the C library whose results are known, or whose checks cannot fail.

use smallvec::SmallVec;

use super::Gvn;
use crate::analysis::purity;
use crate::config::Optimizations;
use crate::ir::{CallFlags, CastOp, Contents, GlobalKind, Intrinsic, Op, Type, Value};
use crate::opt::constant_memory;

const PTR: Type = Type::PTR;
const INT: Type = Type::I32;

impl Gvn<'_, '_> {
    pub(super) fn call(&mut self, call: Value) -> Option<Value> {
        self.fold_library_call(call)
            .or_else(|| purity::is_reading_call(self.f, call).then(|| self.recall_call(call))?)
    }

    fn string(&self, pointer: Value) -> Option<Vec<u8>> {
        let Op::Symbol(id, offset) = self.f.op(pointer) else { return None };
        constant_memory::string(self.cx.module, id, offset)
    }

    fn fold_library_call(&mut self, call: Value) -> Option<Value> {
        let (Op::Call(id), &[callee, ref arguments @ ..]) = (self.f.op(call), self.f.args(call)) else { return None };
        let Op::Symbol(callee, 0) = self.f.op(callee) else { return None };
        let (module, ty) = (self.cx.module, self.f.ty(call));
        let (GlobalKind::Function { body: None, .. }, name) = (&module[callee].kind, &*module[callee].name) else {
            return None;
        };
        let as_written = CallFlags::NO_BUILTIN | CallFlags::INVOKE | CallFlags::MUST_TAIL | CallFlags::VARIADIC;
        if self.f.calls[id].flags.intersects(as_written)
            || !self.cx.config.allows(Optimizations::LIBRARY_CALLS)
            || !module[self.f.id].allows_builtin(name)
        {
            return None;
        }
        let arguments: SmallVec<[Value; 4]> = arguments.into();
        let types: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.f.ty(argument)).collect();
        let simpler = match (name, ty, &types[..]) {
            (b"strlen", INT, [PTR]) => self.constant(INT, self.string(arguments[0])?.len() as u64),
            (b"strcmp", INT, [PTR, PTR]) => {
                self.constant(INT, self.string(arguments[0])?.cmp(&self.string(arguments[1])?) as i64 as u64)
            }
            (b"abs" | b"labs", INT, [INT]) => {
                let is_poison = self.constant(Type::I1, 0);
                self.build(Op::Intrinsic(Intrinsic::Abs), INT, &[arguments[0], is_poison])
            }
            (b"__memcpy_chk", PTR, [PTR, PTR, INT, INT]) => self.unchecked(call, Intrinsic::Memcpy, &arguments)?,
            (b"__memmove_chk", PTR, [PTR, PTR, INT, INT]) => self.unchecked(call, Intrinsic::Memmove, &arguments)?,
            (b"__memset_chk", PTR, [PTR, INT, INT, INT]) => self.unchecked(call, Intrinsic::Memset, &arguments)?,
            _ => return None,
        };
        self.cx.count(|| "library-calls: calls".into());
        Some(simpler)
    }

    /// The plain form of a routine of `_FORTIFY_SOURCE`, where the room is unknown or enough.
    fn unchecked(&mut self, call: Value, plain: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let (&[to, from, size, room], f) = (arguments, &*self.f) else { return None };
        let room = f.bits_of(room)?;
        if room != INT.mask() && f.bits_of(size).is_none_or(|size| size > room) {
            return None;
        }
        let from =
            if plain == Intrinsic::Memset { self.build(Op::Cast(CastOp::Trunc), Type::I8, &[from]) } else { from };
        let is_volatile = self.constant(Type::I1, 0);
        let transfer = self.f.add(Op::Intrinsic(plain), Type::VOID, &[to, from, size, is_volatile], self.f[call].pos);
        self.list.push(transfer);
        self.f.contents |= Contents::UNSIMPLIFIED;
        if let Some(loads) = &mut self.loads {
            loads.memory.rename_writer(call, transfer);
        }
        Some(to)
    }
}
