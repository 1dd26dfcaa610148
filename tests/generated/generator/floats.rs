//! Statements on floats. NaNs flow freely, but their sign and payload never reach the checksum.

use super::types::{I1, I32, Type, Value};
use super::{Features, Generator};

const PREDICATES: [&str; 16] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true", "false"];

fn power_of_two(ty: &Type, negative: bool, power: u32) -> Value {
    ty.splat(ty.format().expect("it holds floats").power_of_two(negative, power))
}

impl Generator {
    fn float(&mut self) -> Value {
        self.subject(
            |ty| ty.format().is_some(),
            |this| {
                let lane = this.new_float_type();
                this.shaped(lane)
            },
        )
    }

    pub fn without_nan(&mut self, a: &Value) -> Value {
        if a.ty.format().is_none() {
            return a.clone();
        }
        let is_nan = self.binary("fcmp uno", a, a);
        self.choose(&is_nan, &power_of_two(&a.ty, true, 13), a)
    }

    /// For the results of `minnum` and its kin, which may be either zero.
    pub fn without_negative_zero(&mut self, a: &Value) -> Value {
        self.binary("fadd", a, &a.ty.zero())
    }

    /// `minnum` and its kin may treat a signalling NaN in either way.
    pub fn quietened(&mut self, a: &Value) -> Value {
        let is_nan = self.binary("fcmp uno", a, a);
        let nan = self.binary("fdiv", &a.ty.zero(), &a.ty.zero());
        self.choose(&is_nan, &nan, a)
    }

    pub fn float_arithmetic(&mut self) {
        let remainder = self.weight(Features::LIBRARIES, 1);
        let op = self.choices.weighted(&[
            (3, "fadd"),
            (3, "fsub"),
            (3, "fmul"),
            (3, "fdiv"),
            (2, "fneg"),
            (remainder, "frem"),
        ]);
        let a = self.float();
        let result = if op == "fneg" {
            self.emit(&a.ty, format_args!("fneg {a}"))
        } else {
            let (a, b) = self.with_partner(a);
            self.binary(op, &a, &b)
        };
        self.define(result);
    }

    pub fn float_compare(&mut self) {
        let predicate = self.choices.pick(&PREDICATES);
        let a = self.float();
        let (a, b) = self.with_partner(a);
        let condition = self.binary(&format!("fcmp {predicate}"), &a, &b);
        // The shapes that look like a minimum or a maximum.
        let result = match self.choices.below(8) {
            6 => self.choose(&condition, &a, &b),
            7 => self.choose(&condition, &b, &a),
            _ => condition,
        };
        self.define(result);
    }

    pub fn float_conversion(&mut self) {
        let signed = !self.choices.one_in(2);
        let widest = if self.has(Features::BEYOND_LIBGCC) { u32::MAX } else { 64 };
        let result = match self.choices.below(3) {
            0 => {
                let (a, lane) = (self.integer(), self.new_float_type());
                let a = self.cast("trunc", &a, &a.ty.with_lane(&Type::Int(a.ty.bits().min(widest))));
                let lane = if a.ty.lanes() > 0 && lane.bits() > 64 { Type::Float(super::types::DOUBLE) } else { lane };
                self.cast(if signed { "sitofp" } else { "uitofp" }, &a, &a.ty.with_lane(&lane))
            }
            1 => {
                let (a, lane) = (self.float(), self.new_int_type());
                let to = a.ty.with_lane(&Type::Int(lane.bits().min(if a.ty.lanes() > 2 { 64 } else { widest })));
                self.integer_from(&a, &to, signed)
            }
            _ => {
                let (a, lane) = (self.float(), self.new_float_type());
                if lane.bits() == a.ty.bits() || a.ty.lanes() > 0 && lane.bits() > 64 {
                    return;
                }
                self.cast(if lane.bits() < a.ty.bits() { "fptrunc" } else { "fpext" }, &a, &a.ty.with_lane(&lane))
            }
        };
        self.define(result);
    }

    fn integer_from(&mut self, a: &Value, to: &Type, signed: bool) -> Value {
        let op = if signed { "fptosi" } else { "fptoui" };
        if self.has(Features::INTRINSICS) && self.choices.one_in(3) {
            return self.intrinsic(&format!("{op}.sat"), &[to, &a.ty], Some(to), std::slice::from_ref(a));
        }
        let power = to.bits() - u32::from(signed);
        let above = self.binary("fcmp ogt", a, &power_of_two(&a.ty, true, if signed { power } else { 0 }));
        let below = self.binary("fcmp olt", a, &power_of_two(&a.ty, false, power));
        let in_range = self.binary("and", &above, &below);
        let converted = self.cast(op, a, to);
        self.choose(&in_range, &converted, &to.int(77))
    }

    pub fn float_intrinsic(&mut self) {
        let inline = ["fabs", "sqrt", "copysign", "fmuladd", "minimum", "maximum", "is.fpclass"];
        let in_libm = ["minnum", "maxnum", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "fma"];
        let libraries = self.weight(Features::LIBRARIES, 1);
        let names = self.choices.weighted(&[(1, &inline[..]), (libraries, &in_libm[..])]);
        let name = self.choices.pick(names);
        let a = self.float();
        let ty = a.ty.clone();
        let args = match name {
            // Formats that are computed in a wider one may round these twice.
            "fma" | "fmuladd" if ty.bits() == 16 => return,
            "fma" | "fmuladd" => vec![self.partner(&a), a, self.operand(&ty)],
            "copysign" => {
                let sign = self.partner(&a);
                vec![a, self.without_nan(&sign)]
            }
            "minimum" | "maximum" => vec![self.partner(&a), a],
            "minnum" | "maxnum" => [self.partner(&a), a].iter().map(|arg| self.quietened(arg)).collect(),
            // The two kinds of NaN are asked for together.
            "is.fpclass" => vec![a, I32.int(self.choices.below(256) << 2 | self.choices.pick(&[0, 3]))],
            _ => vec![a],
        };
        let to = if name == "is.fpclass" { ty.with_lane(&I1) } else { ty.clone() };
        let result = self.intrinsic(name, &[&ty], Some(&to), &args);
        let result = if name.ends_with("num") { self.without_negative_zero(&result) } else { result };
        self.define(result);
    }
}
