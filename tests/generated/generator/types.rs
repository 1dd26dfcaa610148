//! Types, and constants that lie near their edges.

use std::fmt;

use num_bigint::BigInt;

use super::{Features, Generator, list};

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(u32),
    Float(Format),
    /// Always points into `@memory`, so that comparing two is the same everywhere.
    Ptr,
    Vector(u32, Box<Type>),
    Array(u32, Box<Type>),
    Struct(Vec<Type>),
}

pub const I1: Type = Type::Int(1);
pub const I8: Type = Type::Int(8);
pub const I32: Type = Type::Int(32);
pub const I64: Type = Type::Int(64);

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    name: &'static str,
    suffix: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    pub bits: u32,
}

pub const HALF: Format = Format { name: "half", suffix: "f16", exponent_bits: 5, fraction_bits: 10, bits: 16 };
pub const BFLOAT: Format = Format { name: "bfloat", suffix: "bf16", exponent_bits: 8, fraction_bits: 7, bits: 16 };
pub const FLOAT: Format = Format { name: "float", suffix: "f32", exponent_bits: 8, fraction_bits: 23, bits: 32 };
pub const DOUBLE: Format = Format { name: "double", suffix: "f64", exponent_bits: 11, fraction_bits: 52, bits: 64 };
pub const X87: Format = Format { name: "x86_fp80", suffix: "f80", exponent_bits: 15, fraction_bits: 63, bits: 80 };
pub const QUAD: Format = Format { name: "fp128", suffix: "f128", exponent_bits: 15, fraction_bits: 112, bits: 128 };

impl Format {
    fn spell(self, negative: bool, exponent: u32, fraction: u128) -> String {
        let top = u128::from(u32::from(negative) << self.exponent_bits | exponent);
        let bits = top << self.fraction_bits | fraction;
        match self {
            HALF => format!("0xH{bits:04X}"),
            BFLOAT => format!("0xR{bits:04X}"),
            FLOAT => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            DOUBLE => format!("0x{bits:016X}"),
            X87 => format!("0xK{:020X}", top << 64 | u128::from(exponent != 0) << 63 | fraction),
            _ => format!("0xL{:032X}", bits.rotate_left(64)),
        }
    }

    fn largest_exponent(self) -> u32 {
        (1 << self.exponent_bits) - 1
    }

    /// Two to the `power`, or infinity if that is too large.
    pub fn power_of_two(self, negative: bool, power: u32) -> String {
        self.spell(negative, (self.largest_exponent() / 2 + power).min(self.largest_exponent()), 0)
    }
}

impl Type {
    pub fn lane(&self) -> &Self {
        if let Self::Vector(_, lane) = self { lane } else { self }
    }

    /// Zero for anything but a vector.
    pub fn lanes(&self) -> u32 {
        if let Self::Vector(lanes, _) = *self { lanes } else { 0 }
    }

    pub fn with_lanes(&self, lanes: u32) -> Self {
        if lanes == 0 { self.lane().clone() } else { Self::Vector(lanes, Box::new(self.lane().clone())) }
    }

    pub fn with_lane(&self, lane: &Self) -> Self {
        lane.with_lanes(self.lanes())
    }

    /// The width of a scalar, or of one lane.
    pub fn bits(&self) -> u32 {
        match *self.lane() {
            Self::Int(bits) | Self::Float(Format { bits, .. }) => bits,
            _ => 32,
        }
    }

    pub fn total_bits(&self) -> u32 {
        self.bits() * self.lanes().max(1)
    }

    pub fn has_ints(&self) -> bool {
        matches!(self.lane(), Self::Int(_))
    }

    pub fn format(&self) -> Option<Format> {
        if let Self::Float(format) = *self.lane() { Some(format) } else { None }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    /// Whether any bytes are a value of it, and its own bytes are the same on every run.
    pub fn is_plain(&self) -> bool {
        (self.has_ints() || self.format().is_some_and(|format| format != X87)) && self.total_bits().is_multiple_of(8)
    }

    /// The types of its lanes, elements or fields.
    pub fn members(&self) -> Vec<Self> {
        match self {
            Self::Vector(count, member) | Self::Array(count, member) => vec![(**member).clone(); *count as usize],
            Self::Struct(fields) => fields.clone(),
            _ => Vec::new(),
        }
    }

    /// As the name of an overloaded intrinsic has it.
    pub fn suffix(&self) -> String {
        match self {
            Self::Float(format) => format.suffix.into(),
            Self::Ptr => "p0".into(),
            Self::Vector(lanes, lane) => format!("v{lanes}{}", lane.suffix()),
            _ => self.to_string(),
        }
    }

    /// A constant from the constants of its members.
    fn compose(&self, members: impl IntoIterator<Item = Value>) -> Value {
        let members = list(members);
        self.named(match self {
            Self::Vector(..) => format!("<{members}>"),
            Self::Array(..) => format!("[{members}]"),
            _ => format!("{{ {members} }}"),
        })
    }

    pub fn named(&self, name: impl ToString) -> Value {
        Value { ty: self.clone(), name: name.to_string() }
    }

    /// A scalar constant, in every lane.
    pub fn splat(&self, scalar: impl ToString) -> Value {
        let scalar = self.lane().named(scalar);
        if self.lanes() == 0 { scalar } else { self.named(format!("splat ({scalar})")) }
    }

    /// The low bits of a number, in every lane.
    pub fn int(&self, number: impl Into<BigInt>) -> Value {
        let half: BigInt = BigInt::from(1) << (self.bits() - 1);
        let signed = ((number.into() + &half) & (&half * 2 - 1)) - half;
        if self.bits() == 1 { self.splat(signed != BigInt::ZERO) } else { self.splat(signed) }
    }

    pub fn zero(&self) -> Value {
        self.named("zeroinitializer")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Float(format) => out.write_str(format.name),
            Self::Ptr => out.write_str("ptr"),
            Self::Vector(lanes, lane) => write!(out, "<{lanes} x {lane}>"),
            Self::Array(len, element) => write!(out, "[{len} x {element}]"),
            Self::Struct(fields) => write!(out, "{{ {} }}", list(fields)),
        }
    }
}

/// It prints with its type; `name` is the bare operand.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub name: String,
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.name)
    }
}

impl Generator {
    pub fn weight(&self, features: Features, weight: u32) -> u32 {
        if self.body.features.contains(features) { weight } else { 0 }
    }

    pub fn new_int_type(&mut self) -> Type {
        let families: [(u32, &[u32]); 5] = [
            (8, &[32, 32, 32, 8, 16, 32, 8, 1]),
            (self.weight(Features::I64, 5), &[64]),
            (self.weight(Features::ODD, 3), &[24, 2, 3, 4, 5, 7, 9, 15, 17, 31]),
            (self.weight(Features::ODD | Features::I64, 2), &[48, 33, 40, 56, 63]),
            (self.weight(Features::WIDE, 3), &[128, 128, 128, 96, 65, 72, 127, 129, 160, 256, 300, 1024]),
        ];
        let widths = self.choices.weighted(&families);
        Type::Int(self.choices.pick(widths))
    }

    pub fn new_float_type(&mut self) -> Type {
        let (x87, rare) = (self.weight(Features::X87, 2), self.weight(Features::RARE_FLOATS | Features::LIBRARIES, 2));
        let brain = self.weight(Features::BEYOND_LIBGCC, rare);
        Type::Float(self.choices.weighted(&[
            (4, DOUBLE),
            (4, FLOAT),
            (x87, X87),
            (rare, HALF),
            (rare, QUAD),
            (brain, BFLOAT),
        ]))
    }

    pub fn new_scalar_type(&mut self) -> Type {
        let floats = self.weight(Features::FLOATS, 4);
        let kinds =
            [(9, Self::new_int_type as fn(&mut Self) -> Type), (1, |_| Type::Ptr), (floats, Self::new_float_type)];
        self.choices.weighted(&kinds)(self)
    }

    /// Half of them fill an SSE register.
    pub fn vector_of(&mut self, lane: &Type) -> Type {
        let lanes = match lane.bits() {
            8 | 16 | 32 | 64 if !self.choices.one_in(2) => 128 / lane.bits(),
            ..=32 => self.choices.pick(&[4, 2, 8, 16, 1, 3, 5, 12, 32]),
            33..=64 => self.choices.pick(&[2, 4, 1, 3, 8]),
            65..=128 if lane.format() != Some(X87) => 2,
            _ => 0,
        };
        lane.with_lanes(lanes)
    }

    /// The scalar, or if the function has vectors, often a vector of it.
    pub fn shaped(&mut self, lane: Type) -> Type {
        if self.has(Features::VECTORS) && self.choices.one_in(2) { self.vector_of(&lane) } else { lane }
    }

    pub fn new_aggregate_type(&mut self) -> Type {
        let member = |this: &mut Self| {
            let scalar = this.new_scalar_type();
            match this.choices.below(10) {
                7 => Type::Struct(vec![scalar, this.new_scalar_type()]),
                8 => Type::Array(this.choices.pick(&[2, 1, 3, 0]), Box::new(scalar)),
                9 => this.shaped(scalar),
                _ => scalar,
            }
        };
        let count = self.choices.pick(&[2, 2, 1, 3, 3, 5]);
        if self.choices.one_in(4) {
            return Type::Array(count, Box::new(member(self)));
        }
        Type::Struct((0..count).map(|_| member(self)).collect())
    }

    pub fn new_type(&mut self) -> Type {
        if self.has(Features::AGGREGATES) && self.choices.one_in(4) {
            return self.new_aggregate_type();
        }
        let scalar = self.new_scalar_type();
        self.shaped(scalar)
    }

    pub fn number(&mut self, bits: u32) -> BigInt {
        let one = BigInt::from(1);
        match self.choices.below(10) {
            0 | 1 => self.choices.pick(&[0, 1, -1, 2]).into(),
            2 | 3 => self.choices.between(-12, 40).into(),
            4 => self.choices.pick(&[10, 100, 255, 641, 1000, 65_535, 1_000_000_007, -128, -129]).into(),
            5 => (one << (bits - 1)) + self.choices.between(-1, 1),
            6 => {
                (one << self.choices.below(bits)) * self.choices.pick(&[1, 1, -1, 3])
                    + self.choices.pick(&[0, 0, -1, 1])
            }
            // Carries and compares go wrong where one word is at an edge and its neighbour is not.
            7 | 8 => (0..bits.div_ceil(32)).fold(BigInt::ZERO, |high, _| {
                (high << 32) + self.choices.pick(&[0, u32::MAX, 1, 1 << 31, u32::MAX >> 1])
            }),
            _ => BigInt::from_signed_bytes_le(&self.choices.bytes(bits.div_ceil(8))),
        }
    }

    fn float_constant(&mut self, format: Format) -> String {
        let (largest, ones) = (format.largest_exponent(), (1 << format.fraction_bits) - 1);
        let exponent = match self.choices.below(10) {
            0..=3 => largest / 2 - 2 + self.choices.below(8),
            4 | 5 => {
                (largest / 2 + self.choices.pick(&[7, 15, 23, 24, 30, 31, 32, 52, 53, 62, 63, 64, 127])).min(largest)
            }
            6 => 0,
            7 => self.choices.below(largest),
            _ => largest,
        };
        let noise = self.choices.bytes(14).into_iter().fold(0, |high, byte| high << 8 | u128::from(byte)) & ones;
        let quiet = ones / 2 + 1;
        let fraction = self.choices.pick(&[0, 0, quiet, ones, 1, noise]);
        format.spell(
            self.choices.one_in(3),
            exponent,
            if exponent == largest && fraction != 0 { quiet } else { fraction },
        )
    }

    pub fn constant(&mut self, ty: &Type) -> Value {
        match *ty {
            Type::Int(bits) => ty.int(self.number(bits)),
            Type::Float(format) => ty.named(self.float_constant(format)),
            Type::Ptr => super::memory::constant_pointer(self.choices.below(super::memory::POINTER_RANGE)),
            Type::Vector(..) if self.choices.one_in(2) => ty.splat(self.constant(ty.lane()).name),
            _ => ty.compose(ty.members().iter().map(|member| self.constant(member)).collect::<Vec<_>>()),
        }
    }

    /// An integer constant whose lanes are all alike, or each their own.
    pub fn int_constant(&mut self, ty: &Type, mut lane: impl FnMut(&mut Self) -> BigInt) -> Value {
        if ty.lanes() == 0 || !self.choices.one_in(3) {
            return ty.int(lane(self));
        }
        ty.compose((0..ty.lanes()).map(|_| ty.lane().int(lane(self))).collect::<Vec<_>>())
    }
}
