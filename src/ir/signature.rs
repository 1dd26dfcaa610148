//! How arguments and results are passed, for a definition or for one call.

use super::{Align, Span};
use crate::config::Config;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum CallConv {
    #[default]
    C,
    Fast,
    StdCall,
    FastCall,
    ThisCall,
    /// As `FastCall`, with floats and vectors in six XMM registers.
    VectorCall,
    /// As `Fast`, but the callee pops, so that any call in tail position can be a jump.
    Tail,
    /// As `C`, but the callee keeps all general registers that hold no result.
    PreserveMost,
    /// It keeps the XMM registers too.
    PreserveAll,
    /// The processor calls it, with its own frame and perhaps an error code where the return address would be.
    Interrupt,
}

impl CallConv {
    /// Each with LLVM's name and number. The last few differ from `ccc` only on other processors.
    pub const ALL: &[(Self, &str, u64)] = &[
        (Self::C, "ccc", 0),
        (Self::Fast, "fastcc", 8),
        (Self::StdCall, "x86_stdcallcc", 64),
        (Self::FastCall, "x86_fastcallcc", 65),
        (Self::ThisCall, "x86_thiscallcc", 70),
        (Self::VectorCall, "x86_vectorcallcc", 80),
        (Self::Tail, "tailcc", 18),
        (Self::PreserveMost, "preserve_mostcc", 14),
        (Self::PreserveAll, "preserve_allcc", 15),
        (Self::Interrupt, "x86_intrcc", 83),
        (Self::C, "coldcc", 9),
        (Self::C, "swiftcc", 16),
        (Self::C, "cxx_fast_tlscc", 17),
    ];

    pub fn numbered(number: u64) -> Option<Self> {
        Self::ALL.iter().find(|row| row.2 == number).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|row| row.0 == self).map_or("", |row| row.1)
    }

    /// Whether its arguments lie where those of `fastcc` do.
    pub fn is_fast(self) -> bool {
        matches!(self, Self::Fast | Self::Tail)
    }

    pub fn has_floats_in_xmm(self) -> bool {
        self.is_fast() || self == Self::VectorCall
    }

    /// Whether they lie where those of C do.
    pub fn is_like_c(self) -> bool {
        matches!(self, Self::C | Self::StdCall | Self::PreserveMost | Self::PreserveAll)
    }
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
        /// With `BYVAL`: the caller has built the bytes where the callee finds them, and they must not be copied.
        const INALLOCA = 1 << 8;
        /// Only while attributes are read: the alignment is from `alignstack`, which `align` does not override.
        const STACK_ALIGNED = 1 << 11;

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

impl ParamFlags {
    /// Whether the callee gets bytes of its own. Those of `inalloca` are the caller's, and may point to themselves.
    #[inline]
    pub fn is_copied(self) -> bool {
        self & (Self::BYVAL | Self::INALLOCA) == Self::BYVAL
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
        /// The inliner has looked at it before.
        const WEIGHED = 1 << 16;
        /// `"no_callee_saved_registers"`, with which no call can be made.
        const SAVES_NOTHING = 1 << 23;
        /// `"trap-func-name"`, with which no trap can be made.
        const NAMES_TRAP_FUNCTION = 1 << 24;
        /// `notail`: it never becomes a tail call.
        const NO_TAIL = 1 << 25;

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

impl Signature {
    /// Whether a `tail` call in tail position, from and to this convention, is always a jump.
    #[inline]
    pub fn guarantees_tail_calls(&self, config: &Config) -> bool {
        (self.conv == CallConv::Tail || self.conv == CallConv::Fast && config.tail_call_opt)
            && !self.flags.contains(CallFlags::VARIADIC)
    }
}
