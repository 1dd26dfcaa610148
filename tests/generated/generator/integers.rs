//! Statements on integers and conditions. Most of them take vectors as well as scalars.

use num_bigint::BigInt;

use super::types::{I1, I32, Type, Value};
use super::{Features, Generator};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

impl Generator {
    pub fn integer(&mut self) -> Value {
        let booleans = self.choices.one_in(10);
        self.subject(
            |ty| ty.has_ints() && (booleans || ty.bits() > 1),
            |this| {
                let lane = this.new_int_type();
                this.shaped(lane)
            },
        )
    }

    pub fn scalar_integer(&mut self) -> Value {
        let new = |this: &mut Self| Type::Int(this.new_int_type().bits().max(8));
        self.subject(|ty| matches!(ty, Type::Int(2..)), new)
    }

    /// Two operands, of which either may be the constant.
    pub fn with_partner(&mut self, a: Value) -> (Value, Value) {
        let b = self.partner(&a);
        if self.choices.one_in(5) { (b, a) } else { (a, b) }
    }

    pub fn arithmetic(&mut self) {
        let op = self.choices.pick(&["add", "sub", "mul", "and", "or", "xor", "add"]);
        let a = self.integer();
        let (a, b) = self.with_partner(a);
        let result = self.binary(op, &a, &b);
        self.define(result);
    }

    /// Below the width, so that a shift by it is defined.
    fn shift_amount(&mut self, ty: &Type) -> Value {
        let bits = ty.bits();
        if bits == 1 || !self.choices.one_in(2) {
            return self.int_constant(ty, |this| {
                let any = this.choices.below(bits);
                (this.choices.pick(&[1, any, any, any, bits - 1, 8, 31, 32, 33, 64]) % bits).into()
            });
        }
        let amount = self.variable(ty);
        if bits.is_power_of_two() {
            self.binary("and", &amount, &ty.int(bits - 1))
        } else {
            self.binary("urem", &amount, &ty.int(bits))
        }
    }

    pub fn shift(&mut self) {
        let op = self.choices.pick(&["shl", "lshr", "ashr"]);
        let a = self.integer();
        let result = if self.choices.one_in(6) {
            // The shift may be poison, which the select then passes over.
            let amount = self.variable(&a.ty);
            let in_range = self.binary("icmp ult", &amount, &a.ty.int(a.ty.bits()));
            let shifted = self.binary(op, &a, &amount);
            self.choose(&in_range, &shifted, &a)
        } else {
            let amount = self.shift_amount(&a.ty);
            self.binary(op, &a, &amount)
        };
        self.define(result);
    }

    pub fn divide(&mut self) {
        let (signed, ops) = self.choices.pick(&[(false, ["udiv", "urem"]), (true, ["sdiv", "srem"])]);
        let a = self.integer();
        let (ty, signed) = (&a.ty, signed && a.ty.bits() > 1);
        let ops = if signed { ops } else { ["udiv", "urem"] };
        let divisor = if self.choices.one_in(2) {
            let mut b = self.variable(ty);
            if self.choices.one_in(2) {
                let amount = self.shift_amount(ty);
                b = self.binary(if signed { "ashr" } else { "lshr" }, &b, &amount);
            }
            let bad = if signed {
                let next = self.binary("add", &b, &ty.int(1));
                self.binary("icmp ule", &next, &ty.int(1))
            } else {
                self.binary("icmp eq", &b, &ty.zero())
            };
            self.choose(&bad, &ty.int(1), &b)
        } else {
            self.int_constant(ty, |this| {
                let number = this.number(ty.bits());
                let is = |bad: i32| ty.int(number.clone()).name == ty.int(bad).name;
                if is(0) || signed && is(-1) { BigInt::from(1) } else { number }
            })
        };
        for op in self.choices.pick(&[&ops[..1], &ops[1..], &ops[..]]) {
            let result = self.binary(op, &a, &divisor);
            self.define(result);
        }
    }

    pub fn resize(&mut self) {
        let extension = self.choices.pick(&["zext", "sext"]);
        let a = self.integer();
        let lane = self.new_int_type();
        if lane.bits() * a.ty.lanes() <= 1024 {
            let result = self.resized(extension, &a, &a.ty.with_lane(&lane));
            self.define(result);
        }
    }

    /// An instruction with a flag that holds, but would not for just any operands.
    pub fn promise(&mut self) {
        let a = self.integer();
        let (ty, bits) = (&a.ty, a.ty.bits());
        if bits < 4 {
            return;
        }
        let b = self.partner(&a);
        let halved = |this: &mut Self, op| [&a, &b].map(|x| this.binary(op, x, &ty.int(bits / 2 + 1)));
        let (shift, op) = self.choices.pick(&[
            ("ashr", "add nsw"),
            ("ashr", "sub nsw"),
            ("ashr", "mul nsw"),
            ("lshr", "add nuw nsw"),
            ("lshr", "mul nuw"),
            ("lshr", "icmp samesign ult"),
            ("lshr", "or disjoint"),
            ("lshr", "zext nneg"),
            ("lshr", "trunc nuw"),
            ("ashr", "trunc nsw"),
            ("ashr", "sdiv exact"),
            ("lshr", "udiv exact"),
        ]);
        let [x, y] = halved(self, shift);
        let result = match op {
            "or disjoint" => {
                let high = self.binary("shl nuw", &x, &ty.int(bits / 2));
                self.binary(op, &high, &y)
            }
            "zext nneg" if self.has(Features::I64) && bits < 64 => self.cast(op, &x, &ty.with_lane(&Type::Int(64))),
            "zext nneg" => self.emit(ty, format_args!("freeze {x}")),
            "trunc nuw" | "trunc nsw" => self.cast(op, &x, &ty.with_lane(&Type::Int(bits.div_ceil(2)))),
            "sdiv exact" | "udiv exact" => {
                let factor = ty.int(self.choices.between(1, (1 << (bits / 2).min(7)) - 1));
                let product = self.binary("mul", &x, &factor);
                self.binary(op, &product, &factor)
            }
            _ => self.binary(op, &x, &y),
        };
        self.define(result);
    }

    fn compared(&mut self, a: Value) -> Value {
        let predicates = if a.ty.has_ints() { &PREDICATES[..] } else { &PREDICATES[..6] };
        let predicate = self.choices.pick(predicates);
        let (a, b) = match self.choices.below(6) {
            4 if a.ty.has_ints() => (a.clone(), a.ty.int(self.choices.pick(&[0, 0, -1, 1]))),
            // Independent operands are hardly ever equal, or equal in just their high word.
            5 if a.ty.has_ints() => {
                let flip = BigInt::from(self.choices.below(3)) << self.choices.pick(&[0, 30, 31, 32]);
                (self.binary("xor", &a, &a.ty.int(flip)), a)
            }
            _ => self.with_partner(a),
        };
        self.binary(&format!("icmp {predicate}"), &a, &b)
    }

    /// A new scalar condition.
    pub fn comparison(&mut self) -> Value {
        let a = self.scalar_integer();
        self.compared(a)
    }

    pub fn compare(&mut self) {
        let a = if self.choices.one_in(10) { self.variable(&Type::Ptr) } else { self.integer() };
        let result = self.compared(a);
        self.define(result);
    }

    pub fn test_bits(&mut self) {
        let a = self.integer();
        let result = if self.choices.one_in(2) {
            let bit = a.ty.int(BigInt::from(1) << self.choices.below(a.ty.bits()));
            let mask = if self.choices.one_in(2) { self.partner(&a) } else { bit };
            let masked = self.binary("and", &a, &mask);
            let op = self.choices.pick(&["icmp eq", "icmp ne", "icmp eq", "icmp ne", "icmp slt", "icmp sgt"]);
            self.binary(op, &masked, &a.ty.zero())
        } else {
            self.cast("trunc", &a, &a.ty.with_lane(&I1))
        };
        self.define(result);
    }

    /// A scalar condition, or a mask.
    fn conditions(&mut self) -> Value {
        self.subject(|ty| *ty.lane() == I1, |_| I1)
    }

    pub fn combine_conditions(&mut self) {
        let a = self.conditions();
        let (yes, no) = (a.ty.int(1), a.ty.int(0));
        let form = self.choices.below(7);
        let b = if form == 0 { yes.clone() } else { self.partner(&a) };
        let result = match form {
            0 | 1 => self.binary("xor", &a, &b),
            2 => self.binary("and", &a, &b),
            3 => self.binary("or", &a, &b),
            4 => self.choose(&a, &b, &no),
            5 => self.choose(&a, &yes, &b),
            _ => {
                let predicate = self.choices.pick(&PREDICATES);
                self.binary(&format!("icmp {predicate}"), &a, &b)
            }
        };
        self.define(result);
    }

    pub fn extend_condition(&mut self) {
        let extension = self.choices.pick(&["zext", "sext"]);
        let condition = self.conditions();
        let lane = self.new_int_type();
        if lane.bits() * condition.ty.lanes() <= 1024 {
            let result = self.cast(extension, &condition, &condition.ty.with_lane(&lane));
            self.define(result);
        }
    }

    pub fn select(&mut self) {
        let condition = self.conditions();
        let a = match condition.ty.lanes() {
            0 => self.any_value(),
            lanes => self.subject(|ty| ty.lanes() == lanes, |_| Type::Int(16).with_lanes(lanes)),
        };
        let a = if self.choices.one_in(4) { self.constant(&a.ty) } else { a };
        let (a, b) = self.with_partner(a);
        let result = self.choose(&condition, &a, &b);
        self.define(result);
    }

    pub fn checked_arithmetic(&mut self) {
        let op = self.choices.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]);
        let a = self.integer();
        let (a, b) = self.with_partner(a);
        let pair = Type::Struct(vec![a.ty.clone(), a.ty.with_lane(&I1)]);
        let pair = self.intrinsic(&format!("{op}.with.overflow"), &[&a.ty], Some(&pair), &[a.clone(), b]);
        for &index in self.choices.pick(&[&[0, 1][..], &[1, 0], &[1], &[0]]) {
            let member = self.extract(&pair, index);
            self.define(member);
        }
        // As in checked languages, a branch often follows at once.
        if self.choices.one_in(3) {
            self.escape();
        }
    }

    pub fn integer_intrinsic(&mut self) {
        let name = self.choices.pick(&[
            "umin",
            "umax",
            "smin",
            "smax",
            "abs",
            "ctlz",
            "cttz",
            "ctpop",
            "bswap",
            "bitreverse",
            "fshl",
            "fshr",
            "fshl",
            "fshr",
            "uadd.sat",
            "sadd.sat",
            "usub.sat",
            "ssub.sat",
            "ushl.sat",
            "sshl.sat",
            "ucmp",
            "scmp",
        ]);
        let a = self.integer();
        let ty = a.ty.clone();
        let args = match name {
            "bswap" if !ty.bits().is_multiple_of(16) => return,
            "ctpop" | "bswap" | "bitreverse" => vec![a],
            "ctlz" | "cttz" if self.choices.one_in(2) => {
                let bit = ty.int(BigInt::from(1) << self.choices.pick(&[0, ty.bits() - 1]));
                vec![self.binary("or", &a, &bit), I1.int(1)]
            }
            "abs" | "ctlz" | "cttz" => vec![a, I1.int(0)],
            "fshl" | "fshr" => {
                let low = if self.choices.one_in(2) { self.partner(&a) } else { a.clone() };
                let amount = if self.choices.one_in(2) { self.operand(&ty) } else { self.shift_amount(&ty) };
                vec![a, low, amount]
            }
            "ushl.sat" | "sshl.sat" => vec![a, self.shift_amount(&ty)],
            _ => <[_; 2]>::from(self.with_partner(a)).into(),
        };
        let result = if name.ends_with("cmp") {
            let to = ty.with_lane(&Type::Int(self.new_int_type().bits().clamp(2, 64)));
            self.intrinsic(name, &[&to, &ty], Some(&to), &args)
        } else {
            self.intrinsic(name, &[&ty], Some(&ty), &args)
        };
        self.define(result);
    }

    /// Two uses of a freeze, of which an address may take one apart, differ by nothing.
    pub fn freeze_poison(&mut self) {
        let op = self.choices.pick(&["or disjoint", "or disjoint", "add nsw", "shl nuw", "lshr exact", "shl"]);
        let (a, b) = (self.operand(&I32), if self.choices.one_in(2) { I32.int(3) } else { self.operand(&I32) });
        let mut doubtful = self.binary(op, &a, &b);
        if self.choices.one_in(2) {
            doubtful = self.binary("add", &doubtful, &I32.int(8));
        }
        let frozen = self.emit(&I32, format_args!("freeze {doubtful}"));
        let product = self.binary("mul", &frozen, &I32.int(-4));
        let base = self.cast("inttoptr", &product, &Type::Ptr);
        let null = self.emit(&Type::Ptr, format_args!("getelementptr i32, {base}, {frozen}"));
        let zero = self.cast("ptrtoint", &null, &I32);
        let same = self.binary("add", &a, &zero);
        self.define(same);
    }
}
