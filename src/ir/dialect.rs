//! The IR has an x86 dialect: [`Sse`] instructions and `llvm.x86.*` intrinsics. Their tables belong to the target;
//! here they get their types.

use super::{Fault, Pos, Result, Type, Types};
use crate::target::{Features, IntrinsicType};
pub use crate::target::{Sse, SseForm, X86Intrinsic};

impl X86Intrinsic {
    /// One of its row's types, at its own size.
    pub fn resolve(self, ty: IntrinsicType) -> Type {
        let float = |bits| if bits == 32 { Type::F32 } else { Type::F64 };
        match ty {
            IntrinsicType::Int(bits) => Type::int(bits),
            IntrinsicType::Float(bits) => float(bits),
            IntrinsicType::Mode => Type::I32,
            IntrinsicType::MaskBits(bits) => Type::int((self.bits() / bits).max(8)),
            IntrinsicType::MaskLanes(bits) => Type::I1.with_lanes(self.bits() / bits),
            IntrinsicType::Pointer => Type::PTR,
            IntrinsicType::Mmx => Type::I64.with_lanes(1),
            IntrinsicType::Vector { is_float, bits, share } => {
                if is_float { float(bits) } else { Type::int(bits) }.with_lanes((self.bits() / share).max(128) / bits)
            }
        }
    }

    /// Refuses a declaration or a call that has other types.
    pub fn check(self, types: &Types, result: Type, params: impl Iterator<Item = Type>, pos: Pos) -> Result<()> {
        // LLVM has changed the lanes of some from one version to the next, and an instruction takes any.
        let shape = |ty: Type| match ty.lanes() > 1 && ty.bits() > 1 && self.instruction().is_some() {
            true if matches!(ty.bits(), 8 | 16 | 32 | 64) && matches!(ty.total_bits(), 128 | 256 | 512) => {
                Type::I8.with_lanes(ty.store_size())
            }
            _ => ty,
        };
        let resolved = |list: &'static [IntrinsicType]| list.iter().map(|&ty| shape(self.resolve(ty)));
        let gives_results = match *self.results() {
            [] => result == Type::VOID,
            [_] => resolved(self.results()).eq([shape(result)]),
            _ => (0..).map_while(|index| Some(types.member(result, index)?.0)).eq(resolved(self.results())),
        };
        if gives_results && params.map(shape).eq(resolved(self.params())) {
            return Ok(());
        }
        Err(Fault::at(pos, format!("the intrinsic '@llvm.x86.{}' does not have this signature", self.name())))
    }

    pub fn fault(self, pos: Pos, problem: &str) -> Fault {
        Fault::at(pos, format!("'llvm.x86.{}' {problem}", self.name()))
    }

    pub fn lacks(self, pos: Pos, missing: Features) -> Fault {
        let name = missing.names().last().unwrap_or_default();
        self.fault(pos, &format!("needs the target feature '{name}', which this function does not have"))
    }
}
