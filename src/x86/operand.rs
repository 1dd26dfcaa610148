//! Registers, and what an instruction asks of each one that it uses.

use std::num::NonZeroU32;

use cranelift_entity::EntityRef;

use super::{FrameSlot, Register};
use crate::ir::Type;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Int,
    /// Vectors, and the floats that SSE computes with.
    Xmm,
}

impl Class {
    #[inline]
    pub fn of(ty: Type) -> Self {
        if ty.is_word() { Self::Int } else { Self::Xmm }
    }
}

/// A virtual register, defined once. The lowest bit is set, which makes an `Option` free; the next is its class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct VReg(NonZeroU32);

impl VReg {
    #[inline]
    pub fn with_class(index: u32, class: Class) -> Self {
        Self(NonZeroU32::MIN | (index << 2 | (class as u32) << 1))
    }

    #[inline]
    pub fn class(self) -> Class {
        if self.0.get() & 2 == 0 { Class::Int } else { Class::Xmm }
    }
}

impl EntityRef for VReg {
    fn new(index: usize) -> Self {
        Self::with_class(index as u32, Class::Int)
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize >> 2
    }
}

/// A real register: the general ones by hardware number, then the eight XMM ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct PReg(pub u8);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Width {
    Byte,
    Half,
    /// All of a general register, or an xmm register.
    Full,
    Ymm,
}

impl Width {
    pub fn of(ty: Type) -> Self {
        match ty.store_size() {
            1 => Self::Byte,
            2 => Self::Half,
            _ => Self::Full,
        }
    }
}

impl PReg {
    pub const EAX: Self = Self(0);
    pub const ECX: Self = Self(1);
    pub const EDX: Self = Self(2);
    pub const EBX: Self = Self(3);
    pub const ESP: Self = Self(4);
    pub const EBP: Self = Self(5);
    pub const ESI: Self = Self(6);
    pub const EDI: Self = Self(7);

    pub const fn xmm(number: u8) -> Self {
        Self(8 + number)
    }

    pub fn class(self) -> Class {
        if self.0 < 8 { Class::Int } else { Class::Xmm }
    }

    /// The hardware number within its class.
    pub fn number(self) -> u8 {
        self.0 & 7
    }

    pub fn register(self) -> Register {
        self.part(Width::Full)
    }

    /// Only the first four general registers have a low byte.
    #[inline]
    pub fn part(self, width: Width) -> Register {
        use Register::*;
        const PARTS: [[Register; 16]; 4] = [
            [AL, CL, DL, BL, None, None, None, None, XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7],
            [AX, CX, DX, BX, SP, BP, SI, DI, XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7],
            [EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7],
            [EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, YMM0, YMM1, YMM2, YMM3, YMM4, YMM5, YMM6, YMM7],
        ];
        PARTS[width as usize][usize::from(self.0 & 15)]
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct RegSet(pub u16);

impl RegSet {
    pub const ALL: Self = Self(u16::MAX);
    pub const BYTES: Self = Self::of(&[PReg::EAX, PReg::ECX, PReg::EDX, PReg::EBX]);
    pub const XMM: Self = Self(0xff00);
    pub const CALLER_SAVED: Self = Self(Self::of(&[PReg::EAX, PReg::ECX, PReg::EDX]).0 | Self::XMM.0);
    pub const CALLEE_SAVED: Self = Self::of(&[PReg::EBX, PReg::EBP, PReg::ESI, PReg::EDI]);

    pub const fn of(registers: &[PReg]) -> Self {
        let (mut set, mut index) = (Self(0), 0);
        while index < registers.len() {
            set = set.with(registers[index]);
            index += 1;
        }
        set
    }

    pub const fn with(self, register: PReg) -> Self {
        Self(self.0 | 1 << register.0)
    }

    pub const fn without(self, register: PReg) -> Self {
        Self(self.0 & !(1 << register.0))
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn of_class(self, class: Class) -> Self {
        if matches!(class, Class::Xmm) { self.intersection(Self::XMM) } else { self.minus(Self::XMM) }
    }

    pub const fn contains(self, register: PReg) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn first(self) -> Option<PReg> {
        (self.0 != 0).then(|| PReg(self.0.trailing_zeros() as u8))
    }

    pub fn iter(mut self) -> impl Iterator<Item = PReg> {
        std::iter::from_fn(move || self.first().inspect(|&first| self = self.without(first)))
    }
}

/// When an instruction touches an operand. A plain use may share its register with a plain definition.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Timing {
    Use,
    /// Read after something is written.
    LateUse,
    Def,
    /// Written before everything is read.
    EarlyDef,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Constraint {
    Reg,
    /// A register or a frame slot.
    Any,
    /// A register that has a low byte.
    Byte,
    /// Such a register, or a frame slot.
    AnyByte,
    Fixed(PReg),
    /// The register of the operand at this index, which is a use with [`Constraint::Reg`].
    Reuse(u8),
}

impl Constraint {
    /// The registers that it allows, of any class.
    #[inline]
    pub fn registers(self) -> RegSet {
        match self {
            Self::Byte | Self::AnyByte => RegSet::BYTES,
            Self::Fixed(register) => RegSet::default().with(register),
            Self::Reg | Self::Any | Self::Reuse(_) => RegSet::ALL,
        }
    }

    #[inline]
    pub fn allows_memory(self) -> bool {
        matches!(self, Self::Any | Self::AnyByte)
    }
}

/// Where an operand's register goes in the instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Implicit,
    Arg(u8, Width),
    Base,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    Unassigned,
    Reg(PReg),
    Frame(FrameSlot),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub vreg: VReg,
    pub timing: Timing,
    pub constraint: Constraint,
    pub role: Role,
    /// Filled in by register allocation.
    pub location: Location,
}

impl Operand {
    #[inline]
    pub fn is_def(&self) -> bool {
        matches!(self.timing, Timing::Def | Timing::EarlyDef)
    }

    /// Whether it has yet to get a location.
    #[inline]
    pub fn is_open(&self) -> bool {
        matches!(self.location, Location::Unassigned)
    }

    /// Its register, once allocated.
    pub fn register(&self) -> PReg {
        match self.location {
            Location::Reg(register) => register,
            other => unreachable!("an operand that needs a register is at {other:?}"),
        }
    }
}
