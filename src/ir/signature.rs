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
    pub struct ParamFlags: u8 {
        const ZEROEXT = 1 << 0;
        const SIGNEXT = 1 << 1;
        const INREG = 1 << 2;
        const SRET = 1 << 3;
        const NEST = 1 << 4;
        const BYVAL = 1 << 5;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct ParamAttrs {
    pub flags: ParamFlags,
    /// Of its place on the stack, where above four: `byval`, or the first word of an `i128`.
    pub align: Align,
    /// The bytes that `byval` copies.
    pub size: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct CallFlags: u16 {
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
