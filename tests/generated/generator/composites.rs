//! Statements that take vectors and aggregates apart, and put them together.

use super::types::{I32, Type, Value, X87};
use super::{Features, Generator, list};

impl Generator {
    pub fn extract(&mut self, whole: &Value, index: u32) -> Value {
        let ty = &whole.ty.members()[index as usize];
        if whole.ty.is_aggregate() {
            self.emit(ty, format_args!("extractvalue {whole}, {index}"))
        } else {
            self.emit(ty, format_args!("extractelement {whole}, i32 {index}"))
        }
    }

    fn insert(&mut self, whole: &Value, member: &Value, index: u32) -> Value {
        if whole.ty.is_aggregate() {
            self.emit(&whole.ty, format_args!("insertvalue {whole}, {member}, {index}"))
        } else {
            self.emit(&whole.ty, format_args!("insertelement {whole}, {member}, i32 {index}"))
        }
    }

    /// A short one is made whole from nothing; a long one is a constant with a few members replaced.
    pub fn assembled(&mut self, ty: &Type) -> Value {
        let members = ty.members();
        let mut whole =
            if members.len() <= 4 { ty.named(self.choices.pick(&["poison", "undef"])) } else { self.constant(ty) };
        for (index, member) in (0..4).zip(&members) {
            let member = self.operand(member);
            whole = self.insert(&whole, &member, index);
        }
        whole
    }

    fn vector(&mut self) -> Value {
        self.subject(
            |ty| ty.lanes() > 0,
            |this| {
                let lane = this.new_scalar_type();
                this.vector_of(if lane.bits() > 64 { &I32 } else { &lane })
            },
        )
    }

    pub fn access_member(&mut self) {
        let whole = if self.has(Features::AGGREGATES) && (!self.has(Features::VECTORS) || self.choices.one_in(2)) {
            self.subject(|ty| ty.is_aggregate() && !ty.members().is_empty(), Self::new_aggregate_type)
        } else {
            self.vector()
        };
        let members = whole.ty.members();
        let index = self.choices.below(members.len() as u32);
        let member = self.choices.one_in(2).then(|| self.operand(&members[index as usize]));
        let result = if whole.ty.lanes() > 0 && self.choices.one_in(4) {
            let any = self.variable(&I32);
            let index = self.binary("urem", &any, &I32.int(whole.ty.lanes()));
            match member {
                Some(member) => self.emit(&whole.ty, format_args!("insertelement {whole}, {member}, {index}")),
                None => self.emit(whole.ty.lane(), format_args!("extractelement {whole}, {index}")),
            }
        } else {
            match member {
                Some(member) => self.insert(&whole, &member, index),
                None => self.extract(&whole, index),
            }
        };
        self.define(result);
    }

    pub fn shuffle(&mut self) {
        let a = self.vector();
        let lanes = a.ty.lanes();
        let count = self.choices.pick(&[lanes, lanes, lanes, lanes.div_ceil(2), (lanes * 2).min(16), 3]);
        let (pattern, start) = (self.choices.below(8), self.choices.below(lanes));
        let mask: Vec<u32> = (0..count)
            .map(|lane| match pattern {
                0 => start,
                1 => lanes - 1 - lane % lanes,
                2 => (start + lane) % (2 * lanes),
                3 => (start / lanes.div_ceil(2) * (lanes / 2) + lane / 2) % lanes + lane % 2 * lanes,
                4 => (2 * lane + start % 2) % (2 * lanes),
                5 => lane % lanes + self.choices.below(2) * lanes,
                6 => self.choices.below(lanes),
                _ => self.choices.below(2 * lanes),
            })
            .collect();
        let b = if mask.iter().all(|&lane| lane < lanes) { a.ty.named("poison") } else { self.partner(&a) };
        // A poison lane is overwritten before anything sees it.
        let hole = self.choices.one_in(4).then(|| self.choices.below(count));
        let spell = |(lane, source): (u32, u32)| if Some(lane) == hole { I32.named("poison") } else { I32.int(source) };
        let mask = list((0..).zip(mask).map(spell));
        let mut result =
            self.emit(&a.ty.with_lanes(count), format_args!("shufflevector {a}, {b}, <{count} x i32> <{mask}>"));
        if let Some(lane) = hole {
            let member = self.operand(a.ty.lane());
            result = self.insert(&result, &member, lane);
        }
        self.define(result);
    }

    pub fn reduce(&mut self) {
        let a = self.vector();
        let lane = a.ty.lane();
        let name = match lane {
            Type::Int(_) => self.choices.pick(&["add", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax"]),
            Type::Float(_) if lane.bits() > 16 => self.choices.pick(&["fadd", "fmul", "fminimum", "fmaximum"]),
            _ => return,
        };
        let mut args = vec![a.clone()];
        if matches!(name, "fadd" | "fmul") {
            args.insert(0, self.operand(lane));
        }
        let result = self.intrinsic(&format!("vector.reduce.{name}"), &[&a.ty], Some(lane), &args);
        self.define(result);
    }

    pub fn bitcast(&mut self) {
        let a = self.subject(|ty| ty.has_ints() || ty.format().is_some(), |_| I32);
        let (bits, lane) = (a.ty.total_bits(), self.new_scalar_type());
        let fits = lane != Type::Ptr && lane.format() != Some(X87) && bits.is_multiple_of(lane.bits());
        let to = match bits / lane.bits() {
            1 if fits => lane,
            lanes @ ..=32 if fits && self.has(Features::VECTORS) => lane.with_lanes(lanes),
            _ => Type::Int(bits),
        };
        let a = self.without_nan(&a);
        let result = self.cast("bitcast", &a, &to);
        self.define(result);
    }
}
