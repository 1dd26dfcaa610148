//! Maths intrinsics that are calls to the C library.

use super::Expander;
use crate::ir::Intrinsic::{self, *};
use crate::ir::{Access, Align, BinaryOp, CastOp, Op, Type, Value};
use crate::legalize::runtime::temporary;

/// The name of a C function for one float format.
fn c_name(stem: &str, format: Type) -> String {
    let suffix = match format {
        Type::F32 => "f",
        Type::F64 => "",
        Type::F80 => "l",
        _ => "f128",
    };
    [stem, suffix].concat()
}

/// GCC's name for a float format, as libgcc's routines spell it.
pub fn mode(format: Type) -> &'static str {
    match format {
        Type::HALF => "hf",
        Type::F32 => "sf",
        Type::F64 => "df",
        Type::F80 => "xf",
        _ => "tf",
    }
}

impl Expander<'_, '_> {
    pub fn call_libm(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let format = self.f.ty(args[0]);
        let intrinsic = match op {
            Op::Binary(BinaryOp::FRem) => return Some(self.call(&c_name("fmod", format), ty, args)),
            Op::Intrinsic(intrinsic) => intrinsic,
            _ => return None,
        };
        Some(match intrinsic {
            Lround | Llround | Lrint | Llrint => {
                let (prefix, result) = if ty.bits() > 32 { ("ll", Type::I64) } else { ("l", Type::I32) };
                let stem = [prefix, intrinsic.name().trim_start_matches('l')].concat();
                let rounded = self.call(&c_name(&stem, format), result, args);
                self.resize(rounded, ty, true)
            }
            Powi => {
                let exponent = self.as_c_int(args[1]);
                self.call(&format!("__powi{}2", mode(format)), ty, &[args[0], exponent])
            }
            Ldexp => {
                let exponent = self.as_c_int(args[1]);
                self.call(&c_name("ldexp", format), ty, &[args[0], exponent])
            }
            Sqrt | Fma | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven | Sin | Cos | Tan | Asin
            | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow => {
                self.call(&c_name(intrinsic.name(), format), ty, args)
            }
            _ => return None,
        })
    }

    /// An exponent of any width, clamped to an `int`.
    fn as_c_int(&mut self, mut value: Value) -> Value {
        let ty = self.f.ty(value);
        if ty.bits() > 32 {
            let (least, most) = (self.ones(ty, 31..ty.bits()), self.ones(ty, 0..31));
            value = self.apply(SMax, &[value, least]);
            value = self.apply(SMin, &[value, most]);
        }
        self.resize(value, Type::I32, true)
    }

    /// `frexp` and `modf`, which hand back their second result through a pointer.
    pub fn call_with_two_results(&mut self, routine: Intrinsic, value: Value) {
        let ([argument], access) = (self.f.operands(value), Access::plain(Align::of(16)));
        let argument = self.promoted(argument, Type::F32);
        let (format, place) = (self.f.ty(argument), temporary(self, 16, access.align));
        let first = self.call(&c_name(routine.name(), format), format, &[argument, place]);
        let second = self.load(if routine == Frexp { Type::I32 } else { format }, place, 0, access);
        for (result, computed) in self.f.results(value).zip([first, second]) {
            let ty = self.f.ty(result);
            let computed =
                if ty.is_int() { self.resize(computed, ty, true) } else { self.convert(CastOp::FpTrunc, computed, ty) };
            self.replace(result, computed);
        }
    }
}
