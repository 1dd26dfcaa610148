//! The SSE and SSE2 instructions that vector code becomes, and the intrinsics that name them.

use iced_x86::Code;

use super::{Fault, FloatPredicate, Pos, Result, Type};

/// An instruction's operands. A vector is any 128-bit one; a word is any integer of up to 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SseForm {
    /// `[vector, vector]`, overwriting the first.
    Binary,
    /// As [`Self::Binary`], in either order.
    Commutative,
    /// As [`Self::Binary`], with an immediate.
    BinaryImm,
    /// As [`Self::Binary`], but it means something else with an operand in memory.
    Merge,
    /// `[vector]`
    Unary,
    /// `[vector]`, with an immediate.
    UnaryImm,
    /// `[vector]`, overwritten, with an immediate.
    ShiftImm,
    /// `[vector]`, giving an i32.
    ToWord,
    /// As [`Self::ToWord`], with an immediate.
    ToWordImm,
    /// `[word]`
    FromWord,
    /// `[vector, word]`, overwriting the first, with an immediate.
    InsertWord,
    /// `[float or double]` as the first lane of a vector, or `[vector]` as its first lane.
    Reinterpret,
}

macro_rules! instructions {
    ($($form:ident { $($name:ident = $code:ident,)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Sse {
            $($($name,)*)*
        }

        impl Sse {
            pub fn form(self) -> SseForm {
                match self {
                    $($(Self::$name)|* => SseForm::$form,)*
                }
            }

            pub fn code(self) -> Code {
                match self {
                    $($(Self::$name => Code::$code,)*)*
                }
            }
        }
    };
}

instructions! {
    Commutative {
        Pand = Pand_xmm_xmmm128, Por = Por_xmm_xmmm128, Pxor = Pxor_xmm_xmmm128,
        Paddb = Paddb_xmm_xmmm128, Paddw = Paddw_xmm_xmmm128, Paddd = Paddd_xmm_xmmm128,
        Paddq = Paddq_xmm_xmmm128, Paddsb = Paddsb_xmm_xmmm128, Paddsw = Paddsw_xmm_xmmm128,
        Paddusb = Paddusb_xmm_xmmm128, Paddusw = Paddusw_xmm_xmmm128, Pavgb = Pavgb_xmm_xmmm128,
        Pavgw = Pavgw_xmm_xmmm128, Pmullw = Pmullw_xmm_xmmm128, Pmulhw = Pmulhw_xmm_xmmm128,
        Pmulhuw = Pmulhuw_xmm_xmmm128, Pmuludq = Pmuludq_xmm_xmmm128, Pmaddwd = Pmaddwd_xmm_xmmm128,
        Psadbw = Psadbw_xmm_xmmm128, Pminub = Pminub_xmm_xmmm128, Pmaxub = Pmaxub_xmm_xmmm128,
        Pminsw = Pminsw_xmm_xmmm128, Pmaxsw = Pmaxsw_xmm_xmmm128, Pcmpeqb = Pcmpeqb_xmm_xmmm128,
        Pcmpeqw = Pcmpeqw_xmm_xmmm128, Pcmpeqd = Pcmpeqd_xmm_xmmm128, Addps = Addps_xmm_xmmm128,
        Addpd = Addpd_xmm_xmmm128, Mulps = Mulps_xmm_xmmm128, Mulpd = Mulpd_xmm_xmmm128,
    }
    Binary {
        Pandn = Pandn_xmm_xmmm128, Psubb = Psubb_xmm_xmmm128, Psubw = Psubw_xmm_xmmm128,
        Psubd = Psubd_xmm_xmmm128, Psubq = Psubq_xmm_xmmm128, Psubsb = Psubsb_xmm_xmmm128,
        Psubsw = Psubsw_xmm_xmmm128, Psubusb = Psubusb_xmm_xmmm128, Psubusw = Psubusw_xmm_xmmm128,
        Pcmpgtb = Pcmpgtb_xmm_xmmm128, Pcmpgtw = Pcmpgtw_xmm_xmmm128, Pcmpgtd = Pcmpgtd_xmm_xmmm128,
        Psllw = Psllw_xmm_xmmm128, Pslld = Pslld_xmm_xmmm128, Psllq = Psllq_xmm_xmmm128,
        Psrlw = Psrlw_xmm_xmmm128, Psrld = Psrld_xmm_xmmm128, Psrlq = Psrlq_xmm_xmmm128,
        Psraw = Psraw_xmm_xmmm128, Psrad = Psrad_xmm_xmmm128, Packsswb = Packsswb_xmm_xmmm128,
        Packssdw = Packssdw_xmm_xmmm128, Packuswb = Packuswb_xmm_xmmm128, Punpcklbw = Punpcklbw_xmm_xmmm128,
        Punpcklwd = Punpcklwd_xmm_xmmm128, Punpckldq = Punpckldq_xmm_xmmm128, Punpcklqdq = Punpcklqdq_xmm_xmmm128,
        Punpckhbw = Punpckhbw_xmm_xmmm128, Punpckhwd = Punpckhwd_xmm_xmmm128, Punpckhdq = Punpckhdq_xmm_xmmm128,
        Punpckhqdq = Punpckhqdq_xmm_xmmm128, Subps = Subps_xmm_xmmm128, Subpd = Subpd_xmm_xmmm128,
        Divps = Divps_xmm_xmmm128, Divpd = Divpd_xmm_xmmm128, Minps = Minps_xmm_xmmm128,
        Minpd = Minpd_xmm_xmmm128, Maxps = Maxps_xmm_xmmm128, Maxpd = Maxpd_xmm_xmmm128,
        Minss = Minss_xmm_xmmm32, Maxss = Maxss_xmm_xmmm32, Rcpss = Rcpss_xmm_xmmm32,
        Rsqrtss = Rsqrtss_xmm_xmmm32,
        Minsd = Minsd_xmm_xmmm64, Maxsd = Maxsd_xmm_xmmm64, Cvtsd2ss = Cvtsd2ss_xmm_xmmm64,
    }
    BinaryImm {
        Shufps = Shufps_xmm_xmmm128_imm8, Shufpd = Shufpd_xmm_xmmm128_imm8,
        Cmpps = Cmpps_xmm_xmmm128_imm8, Cmppd = Cmppd_xmm_xmmm128_imm8,
        Cmpss = Cmpss_xmm_xmmm32_imm8,
        Cmpsd = Cmpsd_xmm_xmmm64_imm8,
    }
    Merge {
        Movss = Movss_xmm_xmmm32,
    }
    Unary {
        Copy = Movaps_xmm_xmmm128,
        Sqrtps = Sqrtps_xmm_xmmm128, Sqrtpd = Sqrtpd_xmm_xmmm128, Rcpps = Rcpps_xmm_xmmm128,
        Rsqrtps = Rsqrtps_xmm_xmmm128, Cvtdq2ps = Cvtdq2ps_xmm_xmmm128, Cvtps2dq = Cvtps2dq_xmm_xmmm128,
        Cvttps2dq = Cvttps2dq_xmm_xmmm128, Cvtpd2dq = Cvtpd2dq_xmm_xmmm128, Cvttpd2dq = Cvttpd2dq_xmm_xmmm128,
        Cvtpd2ps = Cvtpd2ps_xmm_xmmm128,
        Cvtdq2pd = Cvtdq2pd_xmm_xmmm64, Cvtps2pd = Cvtps2pd_xmm_xmmm64,
    }
    UnaryImm {
        Pshufd = Pshufd_xmm_xmmm128_imm8, Pshuflw = Pshuflw_xmm_xmmm128_imm8, Pshufhw = Pshufhw_xmm_xmmm128_imm8,
    }
    ShiftImm {
        PsllwImm = Psllw_xmm_imm8, PslldImm = Pslld_xmm_imm8, PsllqImm = Psllq_xmm_imm8,
        PsrlwImm = Psrlw_xmm_imm8, PsrldImm = Psrld_xmm_imm8, PsrlqImm = Psrlq_xmm_imm8,
        PsrawImm = Psraw_xmm_imm8, PsradImm = Psrad_xmm_imm8, Pslldq = Pslldq_xmm_imm8,
        Psrldq = Psrldq_xmm_imm8,
    }
    ToWord {
        MovdOut = Movd_rm32_xmm,
        Pmovmskb = Pmovmskb_r32_xmm, Movmskps = Movmskps_r32_xmm, Movmskpd = Movmskpd_r32_xmm,
        Cvtss2si = Cvtss2si_r32_xmmm32, Cvttss2si = Cvttss2si_r32_xmmm32,
        Cvtsd2si = Cvtsd2si_r32_xmmm64, Cvttsd2si = Cvttsd2si_r32_xmmm64,
    }
    ToWordImm {
        Pextrw = Pextrw_r32_xmm_imm8,
    }
    FromWord {
        MovdIn = Movd_xmm_rm32,
    }
    InsertWord {
        Pinsrw = Pinsrw_xmm_r32m16_imm8,
    }
    Reinterpret {
        Reinterpret = Movaps_xmm_xmmm128,
    }
}

/// One of the `llvm.x86.sse.*` and `llvm.x86.sse2.*` intrinsics that work on vectors.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SseIntrinsic(u8);

#[derive(Clone, Copy, Debug)]
pub enum SseMeaning {
    /// That instruction. An i8 operand is its immediate.
    Is(Sse),
    /// That shift, by an i32.
    Shift(Sse),
    /// A compare of the first lanes, as 0 or 1.
    Compare(FloatPredicate),
    /// `maskmovdqu`: stores the bytes whose mask byte is negative.
    StoreBytes,
}

impl SseIntrinsic {
    /// `name` is without `llvm.`.
    pub fn named(name: &[u8]) -> Option<Self> {
        let name = name.strip_prefix(b"x86.")?;
        INTRINSICS.iter().position(|row| row.0.as_bytes() == name).map(|index| Self(index as u8))
    }

    /// Without `llvm.x86.`.
    pub fn name(self) -> &'static str {
        INTRINSICS[usize::from(self.0)].0
    }

    pub fn result(self) -> Type {
        INTRINSICS[usize::from(self.0)].1
    }

    /// Refuses a declaration or a call that has other types.
    pub fn check(self, result: Type, params: impl Iterator<Item = Type>, pos: Pos) -> Result<()> {
        if result == self.result() && params.eq(INTRINSICS[usize::from(self.0)].2.iter().copied()) {
            return Ok(());
        }
        Err(Fault::at(pos, format!("the intrinsic '@llvm.x86.{}' does not have this signature", self.name())))
    }

    pub fn meaning(self) -> SseMeaning {
        INTRINSICS[usize::from(self.0)].3
    }
}

const INTRINSICS: &[(&str, Type, &[Type], SseMeaning)] = {
    use Sse::*;
    use SseMeaning::*;
    const B: Type = Type::I8.with_lanes(16);
    const W: Type = Type::I16.with_lanes(8);
    const D: Type = Type::I32.with_lanes(4);
    const Q: Type = Type::I64.with_lanes(2);
    const PS: Type = Type::F32.with_lanes(4);
    const PD: Type = Type::F64.with_lanes(2);
    const INT: Type = Type::I32;
    &[
        ("sse.cmp.ps", PS, &[PS, PS, Type::I8], Is(Cmpps)),
        ("sse.min.ps", PS, &[PS, PS], Is(Minps)),
        ("sse.max.ps", PS, &[PS, PS], Is(Maxps)),
        ("sse.rcp.ps", PS, &[PS], Is(Rcpps)),
        ("sse.rsqrt.ps", PS, &[PS], Is(Rsqrtps)),
        ("sse.cmp.ss", PS, &[PS, PS, Type::I8], Is(Cmpss)),
        ("sse.min.ss", PS, &[PS, PS], Is(Minss)),
        ("sse.max.ss", PS, &[PS, PS], Is(Maxss)),
        ("sse.rcp.ss", PS, &[PS], Is(Rcpss)),
        ("sse.rsqrt.ss", PS, &[PS], Is(Rsqrtss)),
        ("sse.comieq.ss", INT, &[PS, PS], Compare(FloatPredicate::OEQ)),
        ("sse.comige.ss", INT, &[PS, PS], Compare(FloatPredicate::OGE)),
        ("sse.comigt.ss", INT, &[PS, PS], Compare(FloatPredicate::OGT)),
        ("sse.comile.ss", INT, &[PS, PS], Compare(FloatPredicate::OLE)),
        ("sse.comilt.ss", INT, &[PS, PS], Compare(FloatPredicate::OLT)),
        ("sse.comineq.ss", INT, &[PS, PS], Compare(FloatPredicate::UNE)),
        ("sse.ucomieq.ss", INT, &[PS, PS], Compare(FloatPredicate::OEQ)),
        ("sse.ucomige.ss", INT, &[PS, PS], Compare(FloatPredicate::OGE)),
        ("sse.ucomigt.ss", INT, &[PS, PS], Compare(FloatPredicate::OGT)),
        ("sse.ucomile.ss", INT, &[PS, PS], Compare(FloatPredicate::OLE)),
        ("sse.ucomilt.ss", INT, &[PS, PS], Compare(FloatPredicate::OLT)),
        ("sse.ucomineq.ss", INT, &[PS, PS], Compare(FloatPredicate::UNE)),
        ("sse.cvtss2si", INT, &[PS], Is(Cvtss2si)),
        ("sse.cvttss2si", INT, &[PS], Is(Cvttss2si)),
        ("sse.movmsk.ps", INT, &[PS], Is(Movmskps)),
        ("sse2.cmp.pd", PD, &[PD, PD, Type::I8], Is(Cmppd)),
        ("sse2.min.pd", PD, &[PD, PD], Is(Minpd)),
        ("sse2.max.pd", PD, &[PD, PD], Is(Maxpd)),
        ("sse2.cmp.sd", PD, &[PD, PD, Type::I8], Is(Cmpsd)),
        ("sse2.min.sd", PD, &[PD, PD], Is(Minsd)),
        ("sse2.max.sd", PD, &[PD, PD], Is(Maxsd)),
        ("sse2.comieq.sd", INT, &[PD, PD], Compare(FloatPredicate::OEQ)),
        ("sse2.comige.sd", INT, &[PD, PD], Compare(FloatPredicate::OGE)),
        ("sse2.comigt.sd", INT, &[PD, PD], Compare(FloatPredicate::OGT)),
        ("sse2.comile.sd", INT, &[PD, PD], Compare(FloatPredicate::OLE)),
        ("sse2.comilt.sd", INT, &[PD, PD], Compare(FloatPredicate::OLT)),
        ("sse2.comineq.sd", INT, &[PD, PD], Compare(FloatPredicate::UNE)),
        ("sse2.ucomieq.sd", INT, &[PD, PD], Compare(FloatPredicate::OEQ)),
        ("sse2.ucomige.sd", INT, &[PD, PD], Compare(FloatPredicate::OGE)),
        ("sse2.ucomigt.sd", INT, &[PD, PD], Compare(FloatPredicate::OGT)),
        ("sse2.ucomile.sd", INT, &[PD, PD], Compare(FloatPredicate::OLE)),
        ("sse2.ucomilt.sd", INT, &[PD, PD], Compare(FloatPredicate::OLT)),
        ("sse2.ucomineq.sd", INT, &[PD, PD], Compare(FloatPredicate::UNE)),
        ("sse2.cvtsd2si", INT, &[PD], Is(Cvtsd2si)),
        ("sse2.cvttsd2si", INT, &[PD], Is(Cvttsd2si)),
        ("sse2.movmsk.pd", INT, &[PD], Is(Movmskpd)),
        ("sse2.cvtpd2dq", D, &[PD], Is(Cvtpd2dq)),
        ("sse2.cvttpd2dq", D, &[PD], Is(Cvttpd2dq)),
        ("sse2.cvtps2dq", D, &[PS], Is(Cvtps2dq)),
        ("sse2.cvttps2dq", D, &[PS], Is(Cvttps2dq)),
        ("sse2.cvtpd2ps", PS, &[PD], Is(Cvtpd2ps)),
        ("sse2.cvtsd2ss", PS, &[PS, PD], Is(Cvtsd2ss)),
        ("sse2.packssdw.128", W, &[D, D], Is(Packssdw)),
        ("sse2.packsswb.128", B, &[W, W], Is(Packsswb)),
        ("sse2.packuswb.128", B, &[W, W], Is(Packuswb)),
        ("sse2.pavg.b", B, &[B, B], Is(Pavgb)),
        ("sse2.pavg.w", W, &[W, W], Is(Pavgw)),
        ("sse2.pmadd.wd", D, &[W, W], Is(Pmaddwd)),
        ("sse2.pmovmskb.128", INT, &[B], Is(Pmovmskb)),
        ("sse2.pmulh.w", W, &[W, W], Is(Pmulhw)),
        ("sse2.pmulhu.w", W, &[W, W], Is(Pmulhuw)),
        ("sse2.psad.bw", Q, &[B, B], Is(Psadbw)),
        ("sse2.psll.w", W, &[W, W], Is(Psllw)),
        ("sse2.pslli.w", W, &[W, INT], Shift(Psllw)),
        ("sse2.psll.d", D, &[D, D], Is(Pslld)),
        ("sse2.pslli.d", D, &[D, INT], Shift(Pslld)),
        ("sse2.psll.q", Q, &[Q, Q], Is(Psllq)),
        ("sse2.pslli.q", Q, &[Q, INT], Shift(Psllq)),
        ("sse2.psrl.w", W, &[W, W], Is(Psrlw)),
        ("sse2.psrli.w", W, &[W, INT], Shift(Psrlw)),
        ("sse2.psrl.d", D, &[D, D], Is(Psrld)),
        ("sse2.psrli.d", D, &[D, INT], Shift(Psrld)),
        ("sse2.psrl.q", Q, &[Q, Q], Is(Psrlq)),
        ("sse2.psrli.q", Q, &[Q, INT], Shift(Psrlq)),
        ("sse2.psra.w", W, &[W, W], Is(Psraw)),
        ("sse2.psrai.w", W, &[W, INT], Shift(Psraw)),
        ("sse2.psra.d", D, &[D, D], Is(Psrad)),
        ("sse2.psrai.d", D, &[D, INT], Shift(Psrad)),
        ("sse2.maskmov.dqu", Type::VOID, &[B, B, Type::PTR], StoreBytes),
    ]
};
