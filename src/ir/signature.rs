//! How arguments and results are passed, for a definition or for one call.

use super::{Align, Span};

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum CallConv {
    #[default]
    C,
    Fast,
    StdCall,
    FastCall,
    ThisCall,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct ParamFlags: u16 {
        const ZEROEXT = 1 << 0;
        const SIGNEXT = 1 << 1;
        const INREG = 1 << 2;
        const SRET = 1 << 3;
        const NEST = 1 << 4;
        const BYVAL = 1 << 5;

        const NO_ALIAS = 1 << 12;
        /// `nocapture` or `captures(none)`.
        const NO_CAPTURE = 1 << 13;
        /// `readonly` or `readnone`: nothing is written through it.
        const READ_ONLY = 1 << 14;
        const NON_NULL = 1 << 15;
        /// These say nothing of how a value is passed.
        const PROMISES = 0xF << 12;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct ParamAttrs {
    pub flags: ParamFlags,
    /// Of its place on the stack, where above four: `byval`, or the first word of an `i128`.
    pub align: Align,
    /// At least so many bytes behind the pointer can be read.
    pub dereferenceable: u8,
    /// The bytes that `byval` copies.
    pub size: u32,
}

impl ParamAttrs {
    /// Only what decides how the value is passed.
    #[allow(dead_code)]
    pub fn passing(self) -> Self {
        Self { flags: self.flags - ParamFlags::PROMISES, dereferenceable: 0, ..self }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct CallFlags: u32 {
        const VARIADIC = 1 << 0;
        const TAIL = 1 << 1;
        const MUST_TAIL = 1 << 2;
        /// The block ends in [`super::Op::Invoked`], for this call.
        const INVOKE = 1 << 3;
        const NO_RETURN = 1 << 4;
        const COLD = 1 << 5;
        const RETURNS_TWICE = 1 << 6;
        const NO_BUILTIN = 1 << 7;
        const NO_CF_CHECK = 1 << 8;
        const NO_UNWIND = 1 << 9;
        const WILL_RETURN = 1 << 10;
        const NO_INLINE = 1 << 11;
        const ALWAYS_INLINE = 1 << 12;
        /// `noduplicate` or `convergent`.
        const NO_DUPLICATE = 1 << 13;
        /// `nomerge`: it stays apart from calls like it.
        const NO_MERGE = 1 << 14;
        const STRICT_FP = 1 << 15;

        // Effects on memory are kept as what a call does not do, so that promises add up.
        // Memory is what pointer arguments lead to, what is hidden from all IR, and the other.
        const NO_ARGUMENT_READ = 1 << 26;
        const NO_HIDDEN_READ = 1 << 27;
        const NO_OTHER_READ = 1 << 28;
        const NO_ARGUMENT_WRITE = 1 << 29;
        const NO_HIDDEN_WRITE = 1 << 30;
        const NO_OTHER_WRITE = 1 << 31;
        const NO_READ = 0b000_111 << 26;
        const NO_WRITE = 0b111_000 << 26;
        const NO_ARGUMENT_ACCESS = 0b001_001 << 26;
        const NO_HIDDEN_ACCESS = 0b010_010 << 26;
        const NO_OTHER_ACCESS = 0b100_100 << 26;
    }
}

/// A call's signature includes what the callee's declaration says.
#[derive(Clone, Copy, Default, Debug)]
pub struct Signature {
    pub conv: CallConv,
    pub flags: CallFlags,
    pub result: ParamFlags,
    /// How many arguments come before the `...`, as parsed.
    pub fixed: u32,
    /// One for each argument, in [`super::Function::param_attrs`].
    pub params: Span<ParamAttrs>,
}
