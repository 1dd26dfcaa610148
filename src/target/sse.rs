//! The instructions that vector code becomes: the x86 dialect of the IR.

use iced_x86::Code;

use super::{Features, vex};

/// An instruction's operands. A vector is any register; a word is any integer of up to 32 bits.
/// What is said to be overwritten is not, in an instruction's VEX form.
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
    /// As [`Self::Binary`], but the second is one count for all lanes, in 128 bits.
    Shift,
    /// `[vector, vector, vector]`, overwriting the first. Without VEX, the last is in xmm0.
    Ternary,
    /// `[addend, factor, factor]`, overwriting the first even with VEX. They may be scalars.
    Fused,
    /// `[vector]`
    Unary,
    /// `[vector]`, with an immediate.
    UnaryImm,
    /// `[vector]`, of which it reads this many bytes for each 16 of the result.
    Widen(u8),
    /// `[vector]`, of which it repeats this many bytes.
    Broadcast(u8),
    /// `[vector]`, overwritten, with an immediate.
    ShiftImm,
    /// `[vector]`, giving an i32.
    ToWord,
    /// As [`Self::ToWord`], with an immediate.
    ToWordImm,
    /// `[word]`
    FromWord,
    /// `[vector, word]`, overwriting the first, with an immediate. It reads this many bytes of the word.
    InsertWord(u8),
    /// `[256 bits]`, giving 128, with an immediate.
    Narrow,
    /// `[128 bits, 128 bits]`, giving 256.
    Join,
    /// `[float or double]` as the first lane of a vector, or `[vector]` as its first lane or its low half.
    Reinterpret,
}

/// A group is `halves` if the 256-bit form of each instruction does to either half what the 128-bit form does.
macro_rules! instructions {
    ($($kind:ident $form:expr => { $($name:ident = $code:ident,)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Sse {
            $($($name,)*)*
        }

        const ROWS: &[(Sse, Code, SseForm, bool)] = {
            use SseForm::*;
            let (halves, whole) = (true, false);
            &[$($((Sse::$name, Code::$code, $form, instructions!(@pick $kind halves whole)),)*)*]
        };
    };
    (@pick halves $yes:ident $no:ident) => { $yes };
    (@pick whole $yes:ident $no:ident) => { $no };
}

instructions! {
    halves Commutative => {
        Pand = Pand_xmm_xmmm128, Por = Por_xmm_xmmm128, Pxor = Pxor_xmm_xmmm128,
        Paddb = Paddb_xmm_xmmm128, Paddw = Paddw_xmm_xmmm128, Paddd = Paddd_xmm_xmmm128,
        Paddq = Paddq_xmm_xmmm128, Paddsb = Paddsb_xmm_xmmm128, Paddsw = Paddsw_xmm_xmmm128,
        Paddusb = Paddusb_xmm_xmmm128, Paddusw = Paddusw_xmm_xmmm128, Pavgb = Pavgb_xmm_xmmm128,
        Pavgw = Pavgw_xmm_xmmm128, Pmullw = Pmullw_xmm_xmmm128, Pmulhw = Pmulhw_xmm_xmmm128,
        Pmulhuw = Pmulhuw_xmm_xmmm128, Pmuludq = Pmuludq_xmm_xmmm128, Pmaddwd = Pmaddwd_xmm_xmmm128,
        Pmulhrsw = Pmulhrsw_xmm_xmmm128, Pmulld = Pmulld_xmm_xmmm128, Pmuldq = Pmuldq_xmm_xmmm128,
        Psadbw = Psadbw_xmm_xmmm128, Gf2p8mulb = Gf2p8mulb_xmm_xmmm128,
        Pminub = Pminub_xmm_xmmm128, Pminuw = Pminuw_xmm_xmmm128, Pminud = Pminud_xmm_xmmm128,
        Pmaxub = Pmaxub_xmm_xmmm128, Pmaxuw = Pmaxuw_xmm_xmmm128, Pmaxud = Pmaxud_xmm_xmmm128,
        Pminsb = Pminsb_xmm_xmmm128, Pminsw = Pminsw_xmm_xmmm128, Pminsd = Pminsd_xmm_xmmm128,
        Pmaxsb = Pmaxsb_xmm_xmmm128, Pmaxsw = Pmaxsw_xmm_xmmm128, Pmaxsd = Pmaxsd_xmm_xmmm128,
        Pcmpeqb = Pcmpeqb_xmm_xmmm128, Pcmpeqw = Pcmpeqw_xmm_xmmm128, Pcmpeqd = Pcmpeqd_xmm_xmmm128,
        Pcmpeqq = Pcmpeqq_xmm_xmmm128, Addps = Addps_xmm_xmmm128, Addpd = Addpd_xmm_xmmm128,
        Mulps = Mulps_xmm_xmmm128, Mulpd = Mulpd_xmm_xmmm128,
    }
    halves Binary => {
        Pandn = Pandn_xmm_xmmm128, Psubb = Psubb_xmm_xmmm128, Psubw = Psubw_xmm_xmmm128,
        Psubd = Psubd_xmm_xmmm128, Psubq = Psubq_xmm_xmmm128, Psubsb = Psubsb_xmm_xmmm128,
        Psubsw = Psubsw_xmm_xmmm128, Psubusb = Psubusb_xmm_xmmm128, Psubusw = Psubusw_xmm_xmmm128,
        Pcmpgtb = Pcmpgtb_xmm_xmmm128, Pcmpgtw = Pcmpgtw_xmm_xmmm128, Pcmpgtd = Pcmpgtd_xmm_xmmm128,
        Pcmpgtq = Pcmpgtq_xmm_xmmm128, Packsswb = Packsswb_xmm_xmmm128, Packssdw = Packssdw_xmm_xmmm128,
        Packuswb = Packuswb_xmm_xmmm128, Packusdw = Packusdw_xmm_xmmm128, Punpcklbw = Punpcklbw_xmm_xmmm128,
        Punpcklwd = Punpcklwd_xmm_xmmm128, Punpckldq = Punpckldq_xmm_xmmm128, Punpcklqdq = Punpcklqdq_xmm_xmmm128,
        Punpckhbw = Punpckhbw_xmm_xmmm128, Punpckhwd = Punpckhwd_xmm_xmmm128, Punpckhdq = Punpckhdq_xmm_xmmm128,
        Punpckhqdq = Punpckhqdq_xmm_xmmm128, Subps = Subps_xmm_xmmm128, Subpd = Subpd_xmm_xmmm128,
        Divps = Divps_xmm_xmmm128, Divpd = Divpd_xmm_xmmm128, Minps = Minps_xmm_xmmm128,
        Minpd = Minpd_xmm_xmmm128, Maxps = Maxps_xmm_xmmm128, Maxpd = Maxpd_xmm_xmmm128,
        Addsubps = Addsubps_xmm_xmmm128, Addsubpd = Addsubpd_xmm_xmmm128, Haddps = Haddps_xmm_xmmm128,
        Haddpd = Haddpd_xmm_xmmm128, Hsubps = Hsubps_xmm_xmmm128, Hsubpd = Hsubpd_xmm_xmmm128,
        Phaddw = Phaddw_xmm_xmmm128, Phaddd = Phaddd_xmm_xmmm128, Phaddsw = Phaddsw_xmm_xmmm128,
        Phsubw = Phsubw_xmm_xmmm128, Phsubd = Phsubd_xmm_xmmm128, Phsubsw = Phsubsw_xmm_xmmm128,
        Psignb = Psignb_xmm_xmmm128, Psignw = Psignw_xmm_xmmm128, Psignd = Psignd_xmm_xmmm128,
        Pmaddubsw = Pmaddubsw_xmm_xmmm128, Pshufb = Pshufb_xmm_xmmm128,
        Aesenc = Aesenc_xmm_xmmm128, Aesenclast = Aesenclast_xmm_xmmm128,
        Aesdec = Aesdec_xmm_xmmm128, Aesdeclast = Aesdeclast_xmm_xmmm128,
        Permilps = VEX_Vpermilps_xmm_xmm_xmmm128, Permilpd = VEX_Vpermilpd_xmm_xmm_xmmm128,
        Psllvd = VEX_Vpsllvd_xmm_xmm_xmmm128, Psllvq = VEX_Vpsllvq_xmm_xmm_xmmm128,
        Psrlvd = VEX_Vpsrlvd_xmm_xmm_xmmm128, Psrlvq = VEX_Vpsrlvq_xmm_xmm_xmmm128,
        Psravd = VEX_Vpsravd_xmm_xmm_xmmm128,
    }
    whole Binary => {
        Minss = Minss_xmm_xmmm32, Maxss = Maxss_xmm_xmmm32, Rcpss = Rcpss_xmm_xmmm32, Rsqrtss = Rsqrtss_xmm_xmmm32,
        Minsd = Minsd_xmm_xmmm64, Maxsd = Maxsd_xmm_xmmm64, Cvtsd2ss = Cvtsd2ss_xmm_xmmm64,
        Sha1msg1 = Sha1msg1_xmm_xmmm128, Sha1msg2 = Sha1msg2_xmm_xmmm128, Sha1nexte = Sha1nexte_xmm_xmmm128,
        Sha256msg1 = Sha256msg1_xmm_xmmm128, Sha256msg2 = Sha256msg2_xmm_xmmm128,
        Permd = VEX_Vpermd_ymm_ymm_ymmm256,
    }
    halves BinaryImm => {
        Shufps = Shufps_xmm_xmmm128_imm8, Shufpd = Shufpd_xmm_xmmm128_imm8, Cmpps = Cmpps_xmm_xmmm128_imm8,
        Cmppd = Cmppd_xmm_xmmm128_imm8, Palignr = Palignr_xmm_xmmm128_imm8, Blendps = Blendps_xmm_xmmm128_imm8,
        Pblendw = Pblendw_xmm_xmmm128_imm8, Dpps = Dpps_xmm_xmmm128_imm8, Pclmulqdq = Pclmulqdq_xmm_xmmm128_imm8,
        Gf2p8affineqb = Gf2p8affineqb_xmm_xmmm128_imm8, Gf2p8affineinvqb = Gf2p8affineinvqb_xmm_xmmm128_imm8,
    }
    whole BinaryImm => {
        Cmpss = Cmpss_xmm_xmmm32_imm8, Cmpsd = Cmpsd_xmm_xmmm64_imm8, Roundss = Roundss_xmm_xmmm32_imm8,
        Roundsd = Roundsd_xmm_xmmm64_imm8, Dppd = Dppd_xmm_xmmm128_imm8, Sha1rnds4 = Sha1rnds4_xmm_xmmm128_imm8,
        Perm2f128 = VEX_Vperm2f128_ymm_ymm_ymmm256_imm8,
    }
    whole Merge => {
        Movss = Movss_xmm_xmmm32,
    }
    halves Shift => {
        Psllw = Psllw_xmm_xmmm128, Pslld = Pslld_xmm_xmmm128, Psllq = Psllq_xmm_xmmm128,
        Psrlw = Psrlw_xmm_xmmm128, Psrld = Psrld_xmm_xmmm128, Psrlq = Psrlq_xmm_xmmm128,
        Psraw = Psraw_xmm_xmmm128, Psrad = Psrad_xmm_xmmm128,
    }
    halves Ternary => {
        Pblendvb = Pblendvb_xmm_xmmm128, Blendvps = Blendvps_xmm_xmmm128, Blendvpd = Blendvpd_xmm_xmmm128,
    }
    whole Ternary => {
        Sha256rnds2 = Sha256rnds2_xmm_xmmm128,
    }
    halves Fused => {
        Fmaddps = VEX_Vfmadd231ps_xmm_xmm_xmmm128, Fmaddpd = VEX_Vfmadd231pd_xmm_xmm_xmmm128,
        Fmsubps = VEX_Vfmsub231ps_xmm_xmm_xmmm128, Fmsubpd = VEX_Vfmsub231pd_xmm_xmm_xmmm128,
        Fnmaddps = VEX_Vfnmadd231ps_xmm_xmm_xmmm128, Fnmaddpd = VEX_Vfnmadd231pd_xmm_xmm_xmmm128,
        Fnmsubps = VEX_Vfnmsub231ps_xmm_xmm_xmmm128, Fnmsubpd = VEX_Vfnmsub231pd_xmm_xmm_xmmm128,
        Fmaddsubps = VEX_Vfmaddsub231ps_xmm_xmm_xmmm128, Fmaddsubpd = VEX_Vfmaddsub231pd_xmm_xmm_xmmm128,
    }
    whole Fused => {
        Fmaddss = VEX_Vfmadd231ss_xmm_xmm_xmmm32, Fmaddsd = VEX_Vfmadd231sd_xmm_xmm_xmmm64,
        Fmsubss = VEX_Vfmsub231ss_xmm_xmm_xmmm32, Fmsubsd = VEX_Vfmsub231sd_xmm_xmm_xmmm64,
        Fnmaddss = VEX_Vfnmadd231ss_xmm_xmm_xmmm32, Fnmaddsd = VEX_Vfnmadd231sd_xmm_xmm_xmmm64,
        Fnmsubss = VEX_Vfnmsub231ss_xmm_xmm_xmmm32, Fnmsubsd = VEX_Vfnmsub231sd_xmm_xmm_xmmm64,
    }
    halves Unary => {
        Copy = Movaps_xmm_xmmm128,
        Sqrtps = Sqrtps_xmm_xmmm128, Sqrtpd = Sqrtpd_xmm_xmmm128, Rcpps = Rcpps_xmm_xmmm128,
        Rsqrtps = Rsqrtps_xmm_xmmm128, Cvtdq2ps = Cvtdq2ps_xmm_xmmm128, Cvtps2dq = Cvtps2dq_xmm_xmmm128,
        Cvttps2dq = Cvttps2dq_xmm_xmmm128, Pabsb = Pabsb_xmm_xmmm128, Pabsw = Pabsw_xmm_xmmm128,
        Pabsd = Pabsd_xmm_xmmm128,
    }
    whole Unary => {
        Cvtpd2dq = Cvtpd2dq_xmm_xmmm128, Cvttpd2dq = Cvttpd2dq_xmm_xmmm128, Cvtpd2ps = Cvtpd2ps_xmm_xmmm128,
        Phminposuw = Phminposuw_xmm_xmmm128, Aesimc = Aesimc_xmm_xmmm128,
    }
    halves UnaryImm => {
        Pshufd = Pshufd_xmm_xmmm128_imm8, Pshuflw = Pshuflw_xmm_xmmm128_imm8, Pshufhw = Pshufhw_xmm_xmmm128_imm8,
        Roundps = Roundps_xmm_xmmm128_imm8, Roundpd = Roundpd_xmm_xmmm128_imm8,
    }
    whole UnaryImm => {
        Aeskeygenassist = Aeskeygenassist_xmm_xmmm128_imm8, Permq = VEX_Vpermq_ymm_ymmm256_imm8,
    }
    whole Widen(8) => {
        Cvtdq2pd = Cvtdq2pd_xmm_xmmm64, Cvtps2pd = Cvtps2pd_xmm_xmmm64, Cvtph2ps = VEX_Vcvtph2ps_xmm_xmmm64,
        Pmovzxbw = Pmovzxbw_xmm_xmmm64, Pmovzxwd = Pmovzxwd_xmm_xmmm64, Pmovzxdq = Pmovzxdq_xmm_xmmm64,
        Pmovsxbw = Pmovsxbw_xmm_xmmm64, Pmovsxwd = Pmovsxwd_xmm_xmmm64, Pmovsxdq = Pmovsxdq_xmm_xmmm64,
    }
    whole Widen(4) => {
        Pmovzxbd = Pmovzxbd_xmm_xmmm32, Pmovzxwq = Pmovzxwq_xmm_xmmm32,
        Pmovsxbd = Pmovsxbd_xmm_xmmm32, Pmovsxwq = Pmovsxwq_xmm_xmmm32,
    }
    whole Widen(2) => { Pmovzxbq = Pmovzxbq_xmm_xmmm16, Pmovsxbq = Pmovsxbq_xmm_xmmm16, }
    whole Broadcast(1) => { Pbroadcastb = VEX_Vpbroadcastb_xmm_xmmm8, }
    whole Broadcast(2) => { Pbroadcastw = VEX_Vpbroadcastw_xmm_xmmm16, }
    whole Broadcast(4) => { Pbroadcastd = VEX_Vpbroadcastd_xmm_xmmm32, }
    whole Broadcast(8) => { Pbroadcastq = VEX_Vpbroadcastq_xmm_xmmm64, }
    halves ShiftImm => {
        PsllwImm = Psllw_xmm_imm8, PslldImm = Pslld_xmm_imm8, PsllqImm = Psllq_xmm_imm8,
        PsrlwImm = Psrlw_xmm_imm8, PsrldImm = Psrld_xmm_imm8, PsrlqImm = Psrlq_xmm_imm8,
        PsrawImm = Psraw_xmm_imm8, PsradImm = Psrad_xmm_imm8, Pslldq = Pslldq_xmm_imm8,
        Psrldq = Psrldq_xmm_imm8,
    }
    whole ToWord => {
        MovdOut = Movd_rm32_xmm,
        Pmovmskb = Pmovmskb_r32_xmm, Movmskps = Movmskps_r32_xmm, Movmskpd = Movmskpd_r32_xmm,
        Cvtss2si = Cvtss2si_r32_xmmm32, Cvttss2si = Cvttss2si_r32_xmmm32,
        Cvtsd2si = Cvtsd2si_r32_xmmm64, Cvttsd2si = Cvttsd2si_r32_xmmm64,
    }
    whole ToWordImm => {
        Pextrb = Pextrb_r32m8_xmm_imm8, Pextrw = Pextrw_r32_xmm_imm8, Pextrd = Pextrd_rm32_xmm_imm8,
    }
    whole FromWord => { MovdIn = Movd_xmm_rm32, }
    whole InsertWord(1) => { Pinsrb = Pinsrb_xmm_r32m8_imm8, }
    whole InsertWord(2) => { Pinsrw = Pinsrw_xmm_r32m16_imm8, }
    whole InsertWord(4) => { Pinsrd = Pinsrd_xmm_rm32_imm8, }
    whole Narrow => { Extractf128 = VEX_Vextractf128_xmmm128_ymm_imm8, }
    whole Join => { Insertf128 = VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, }
    whole Reinterpret => { Reinterpret = Movaps_xmm_xmmm128, }
}

/// Instructions that do the same, for a processor that lacks the first.
const STAND_INS: [(Sse, Code); 6] = [
    (Sse::Pand, Code::Andps_xmm_xmmm128),
    (Sse::Pandn, Code::Andnps_xmm_xmmm128),
    (Sse::Por, Code::Orps_xmm_xmmm128),
    (Sse::Pxor, Code::Xorps_xmm_xmmm128),
    (Sse::Punpckldq, Code::Unpcklps_xmm_xmmm128),
    (Sse::Punpckhdq, Code::Unpckhps_xmm_xmmm128),
];

impl Sse {
    pub fn form(self) -> SseForm {
        ROWS[self as usize].2
    }

    pub fn works_on_halves(self) -> bool {
        ROWS[self as usize].3
    }

    /// Its encoding for a processor, on 128 bits or 256, if that has one.
    pub fn code(self, features: Features, wide: bool) -> Option<Code> {
        let encode = |code| {
            let vex = if self == Self::Movss { Some(Code::VEX_Vmovss_xmm_xmm_xmm) } else { vex::form_of(code) };
            let code = vex.filter(|_| features.contains(Features::AVX)).unwrap_or(code);
            let code = if wide && !self.is_only_wide() { vex::widened(code) } else { code };
            features.contains(Features::needed_by(code)).then_some(code)
        };
        encode(ROWS[self as usize].1).or_else(|| encode(STAND_INS.iter().find(|row| row.0 == self)?.1))
    }

    fn is_only_wide(self) -> bool {
        matches!(self, Self::Permd | Self::Permq | Self::Perm2f128 | Self::Extractf128 | Self::Insertf128)
    }

    /// What the processor needs to have it on 128 bits.
    pub fn needs(self) -> Features {
        Features::needed_by(ROWS[self as usize].1)
    }

    /// The immediate of the 256-bit form, from those that its halves would have.
    pub fn wide_immediate(self, low: u8, high: u8) -> Option<u8> {
        match self {
            Self::Shufpd => Some(low | high << 2),
            Self::Blendps => Some(low | high << 4),
            _ => (low == high).then_some(low),
        }
    }

    /// The multiply-add for lanes or a scalar of `bits`, in which the product and the addend may be negated.
    pub fn fused(bits: u32, is_scalar: bool, negates_product: bool, negates_addend: bool) -> Self {
        let first = if is_scalar { Self::Fmaddss } else { Self::Fmaddps } as usize;
        ROWS[first + 4 * usize::from(negates_product) + 2 * usize::from(negates_addend) + usize::from(bits == 64)].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wide_form_is_the_same_instruction_on_ymm_registers() {
        let has_wide_form =
            |sse: Sse| sse.works_on_halves() || matches!(sse.form(), SseForm::Widen(_) | SseForm::Broadcast(_));
        for &(sse, ..) in ROWS.iter().filter(|row| has_wide_form(row.0)) {
            let [narrow, wide] = [false, true].map(|wide| sse.code(Features::all(), wide).unwrap());
            assert!(narrow.mnemonic() == wide.mnemonic() && format!("{wide:?}").contains("ymm"), "{sse:?}: {wide:?}");
        }
    }

    #[test]
    fn multiply_adds_are_found_by_their_signs() {
        assert_eq!(Sse::fused(32, false, false, true), Sse::Fmsubps);
        assert_eq!(Sse::fused(64, true, true, false), Sse::Fnmaddsd);
        assert_eq!(Sse::fused(64, false, true, true), Sse::Fnmsubpd);
    }
}
