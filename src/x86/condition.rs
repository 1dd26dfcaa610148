//! Condition codes, and the instructions that test them.

use super::Code;

/// In hardware order, so that the lowest bit negates.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cc {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
}

/// Each condition with its short jump, near jump, `setcc` and `cmov`.
const FORMS: [(Cc, Code, Code, Code, Code); 16] = [
    (Cc::O, Code::Jo_rel8_32, Code::Jo_rel32_32, Code::Seto_rm8, Code::Cmovo_r32_rm32),
    (Cc::No, Code::Jno_rel8_32, Code::Jno_rel32_32, Code::Setno_rm8, Code::Cmovno_r32_rm32),
    (Cc::B, Code::Jb_rel8_32, Code::Jb_rel32_32, Code::Setb_rm8, Code::Cmovb_r32_rm32),
    (Cc::Ae, Code::Jae_rel8_32, Code::Jae_rel32_32, Code::Setae_rm8, Code::Cmovae_r32_rm32),
    (Cc::E, Code::Je_rel8_32, Code::Je_rel32_32, Code::Sete_rm8, Code::Cmove_r32_rm32),
    (Cc::Ne, Code::Jne_rel8_32, Code::Jne_rel32_32, Code::Setne_rm8, Code::Cmovne_r32_rm32),
    (Cc::Be, Code::Jbe_rel8_32, Code::Jbe_rel32_32, Code::Setbe_rm8, Code::Cmovbe_r32_rm32),
    (Cc::A, Code::Ja_rel8_32, Code::Ja_rel32_32, Code::Seta_rm8, Code::Cmova_r32_rm32),
    (Cc::S, Code::Js_rel8_32, Code::Js_rel32_32, Code::Sets_rm8, Code::Cmovs_r32_rm32),
    (Cc::Ns, Code::Jns_rel8_32, Code::Jns_rel32_32, Code::Setns_rm8, Code::Cmovns_r32_rm32),
    (Cc::P, Code::Jp_rel8_32, Code::Jp_rel32_32, Code::Setp_rm8, Code::Cmovp_r32_rm32),
    (Cc::Np, Code::Jnp_rel8_32, Code::Jnp_rel32_32, Code::Setnp_rm8, Code::Cmovnp_r32_rm32),
    (Cc::L, Code::Jl_rel8_32, Code::Jl_rel32_32, Code::Setl_rm8, Code::Cmovl_r32_rm32),
    (Cc::Ge, Code::Jge_rel8_32, Code::Jge_rel32_32, Code::Setge_rm8, Code::Cmovge_r32_rm32),
    (Cc::Le, Code::Jle_rel8_32, Code::Jle_rel32_32, Code::Setle_rm8, Code::Cmovle_r32_rm32),
    (Cc::G, Code::Jg_rel8_32, Code::Jg_rel32_32, Code::Setg_rm8, Code::Cmovg_r32_rm32),
];

impl Cc {
    /// The condition of a hardware number.
    pub fn numbered(number: u8) -> Self {
        FORMS[usize::from(number)].0
    }

    pub fn inverse(self) -> Self {
        FORMS[self as usize ^ 1].0
    }

    pub fn short_jump(self) -> Code {
        FORMS[self as usize].1
    }

    /// iced-x86 numbers each jump's forms in order of their operand size.
    pub fn short_jump_in_16_bits(self) -> Code {
        Code::try_from(self.short_jump() as usize - 1).expect("it is the code before")
    }

    pub fn near_jump(self) -> Code {
        FORMS[self as usize].2
    }

    pub fn set(self) -> Code {
        FORMS[self as usize].3
    }

    pub fn cmov(self) -> Code {
        FORMS[self as usize].4
    }
}

/// What the flags must show for a condition to hold.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Test {
    Is(Cc),
    /// After a float compare: equal, and not unordered.
    OrderedEqual,
    /// After a float compare: not equal, or unordered.
    UnorderedOrUnequal,
}

impl Test {
    pub fn inverse(self) -> Self {
        match self {
            Self::Is(cc) => Self::Is(cc.inverse()),
            Self::OrderedEqual => Self::UnorderedOrUnequal,
            Self::UnorderedOrUnequal => Self::OrderedEqual,
        }
    }

    /// Condition codes of which any one decides the test, and which way they decide it.
    pub fn any_of(self) -> (impl Iterator<Item = Cc> + Clone, bool) {
        let (first, second) = if let Self::Is(cc) = self { (cc, None) } else { (Cc::Ne, Some(Cc::P)) };
        (std::iter::once(first).chain(second), self != Self::OrderedEqual)
    }
}
