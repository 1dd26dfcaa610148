//! The intrinsics on MMX registers, which clang used until version 19.
//!
//! Each takes the registers from the x87 until the next `emms`, so none may move or be dropped.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const ROWS: &[IntrinsicRow] = rows! {
    [] -> [] { "mmx.emms" = Does(Emms, ""); }
    [MM, MM] -> [MM] {
        "mmx.packssdw" = Does(Packssdw_mm_mmm64, "+y,y");
        "mmx.packsswb" = Does(Packsswb_mm_mmm64, "+y,y");
        "mmx.packuswb" = Does(Packuswb_mm_mmm64, "+y,y");
        "mmx.padd.b" = Does(Paddb_mm_mmm64, "+y,y");
        "mmx.padd.d" = Does(Paddd_mm_mmm64, "+y,y");
        "mmx.padd.q" = Does(Paddq_mm_mmm64, "+y,y");
        "mmx.padd.w" = Does(Paddw_mm_mmm64, "+y,y");
        "mmx.padds.b" = Does(Paddsb_mm_mmm64, "+y,y");
        "mmx.padds.w" = Does(Paddsw_mm_mmm64, "+y,y");
        "mmx.paddus.b" = Does(Paddusb_mm_mmm64, "+y,y");
        "mmx.paddus.w" = Does(Paddusw_mm_mmm64, "+y,y");
        "mmx.pand" = Does(Pand_mm_mmm64, "+y,y");
        "mmx.pandn" = Does(Pandn_mm_mmm64, "+y,y");
        "mmx.pavg.b" = Does(Pavgb_mm_mmm64, "+y,y");
        "mmx.pavg.w" = Does(Pavgw_mm_mmm64, "+y,y");
        "mmx.pcmpeq.b" = Does(Pcmpeqb_mm_mmm64, "+y,y");
        "mmx.pcmpeq.d" = Does(Pcmpeqd_mm_mmm64, "+y,y");
        "mmx.pcmpeq.w" = Does(Pcmpeqw_mm_mmm64, "+y,y");
        "mmx.pcmpgt.b" = Does(Pcmpgtb_mm_mmm64, "+y,y");
        "mmx.pcmpgt.d" = Does(Pcmpgtd_mm_mmm64, "+y,y");
        "mmx.pcmpgt.w" = Does(Pcmpgtw_mm_mmm64, "+y,y");
        "mmx.pmadd.wd" = Does(Pmaddwd_mm_mmm64, "+y,y");
        "mmx.pmaxs.w" = Does(Pmaxsw_mm_mmm64, "+y,y");
        "mmx.pmaxu.b" = Does(Pmaxub_mm_mmm64, "+y,y");
        "mmx.pmins.w" = Does(Pminsw_mm_mmm64, "+y,y");
        "mmx.pminu.b" = Does(Pminub_mm_mmm64, "+y,y");
        "mmx.pmulh.w" = Does(Pmulhw_mm_mmm64, "+y,y");
        "mmx.pmulhu.w" = Does(Pmulhuw_mm_mmm64, "+y,y");
        "mmx.pmull.w" = Does(Pmullw_mm_mmm64, "+y,y");
        "mmx.pmulu.dq" = Does(Pmuludq_mm_mmm64, "+y,y");
        "mmx.por" = Does(Por_mm_mmm64, "+y,y");
        "mmx.psad.bw" = Does(Psadbw_mm_mmm64, "+y,y");
        "mmx.psll.d" = Does(Pslld_mm_mmm64, "+y,y");
        "mmx.psll.q" = Does(Psllq_mm_mmm64, "+y,y");
        "mmx.psll.w" = Does(Psllw_mm_mmm64, "+y,y");
        "mmx.psra.d" = Does(Psrad_mm_mmm64, "+y,y");
        "mmx.psra.w" = Does(Psraw_mm_mmm64, "+y,y");
        "mmx.psrl.d" = Does(Psrld_mm_mmm64, "+y,y");
        "mmx.psrl.q" = Does(Psrlq_mm_mmm64, "+y,y");
        "mmx.psrl.w" = Does(Psrlw_mm_mmm64, "+y,y");
        "mmx.psub.b" = Does(Psubb_mm_mmm64, "+y,y");
        "mmx.psub.d" = Does(Psubd_mm_mmm64, "+y,y");
        "mmx.psub.q" = Does(Psubq_mm_mmm64, "+y,y");
        "mmx.psub.w" = Does(Psubw_mm_mmm64, "+y,y");
        "mmx.psubs.b" = Does(Psubsb_mm_mmm64, "+y,y");
        "mmx.psubs.w" = Does(Psubsw_mm_mmm64, "+y,y");
        "mmx.psubus.b" = Does(Psubusb_mm_mmm64, "+y,y");
        "mmx.psubus.w" = Does(Psubusw_mm_mmm64, "+y,y");
        "mmx.punpckhbw" = Does(Punpckhbw_mm_mmm64, "+y,y");
        "mmx.punpckhdq" = Does(Punpckhdq_mm_mmm64, "+y,y");
        "mmx.punpckhwd" = Does(Punpckhwd_mm_mmm64, "+y,y");
        "mmx.punpcklbw" = Does(Punpcklbw_mm_mmm32, "+y,y");
        "mmx.punpckldq" = Does(Punpckldq_mm_mmm32, "+y,y");
        "mmx.punpcklwd" = Does(Punpcklwd_mm_mmm32, "+y,y");
        "mmx.pxor" = Does(Pxor_mm_mmm64, "+y,y");
        "ssse3.phadd.d" = Does(Phaddd_mm_mmm64, "+y,y");
        "ssse3.phadd.sw" = Does(Phaddsw_mm_mmm64, "+y,y");
        "ssse3.phadd.w" = Does(Phaddw_mm_mmm64, "+y,y");
        "ssse3.phsub.d" = Does(Phsubd_mm_mmm64, "+y,y");
        "ssse3.phsub.sw" = Does(Phsubsw_mm_mmm64, "+y,y");
        "ssse3.phsub.w" = Does(Phsubw_mm_mmm64, "+y,y");
        "ssse3.pmadd.ub.sw" = Does(Pmaddubsw_mm_mmm64, "+y,y");
        "ssse3.pmul.hr.sw" = Does(Pmulhrsw_mm_mmm64, "+y,y");
        "ssse3.pshuf.b" = Does(Pshufb_mm_mmm64, "+y,y");
        "ssse3.psign.b" = Does(Psignb_mm_mmm64, "+y,y");
        "ssse3.psign.d" = Does(Psignd_mm_mmm64, "+y,y");
        "ssse3.psign.w" = Does(Psignw_mm_mmm64, "+y,y");
    }
    [MM, I32] -> [MM] {
        "mmx.pslli.d" = Does(Pslld_mm_mmm64, "+y,y");
        "mmx.pslli.q" = Does(Psllq_mm_mmm64, "+y,y");
        "mmx.pslli.w" = Does(Psllw_mm_mmm64, "+y,y");
        "mmx.psrai.d" = Does(Psrad_mm_mmm64, "+y,y");
        "mmx.psrai.w" = Does(Psraw_mm_mmm64, "+y,y");
        "mmx.psrli.d" = Does(Psrld_mm_mmm64, "+y,y");
        "mmx.psrli.q" = Does(Psrlq_mm_mmm64, "+y,y");
        "mmx.psrli.w" = Does(Psrlw_mm_mmm64, "+y,y");
    }
    [MM] -> [MM] {
        "ssse3.pabs.b" = Does(Pabsb_mm_mmm64, "=y,y");
        "ssse3.pabs.d" = Does(Pabsd_mm_mmm64, "=y,y");
        "ssse3.pabs.w" = Does(Pabsw_mm_mmm64, "=y,y");
    }
    [MM, I8] -> [MM] { "sse.pshuf.w" = Does(Pshufw_mm_mmm64_imm8, "=y,y,i"); }
    [MM, MM, I8] -> [MM] { "mmx.palignr.b" = Does(Palignr_mm_mmm64_imm8, "+y,y,i"); }
    [MM, I32, I32] -> [MM] { "mmx.pinsr.w" = Does(Pinsrw_mm_r32m16_imm8, "+y,r,i"); }
    [MM, I32] -> [I32] { "mmx.pextr.w" = Does(Pextrw_r32_mm_imm8, "=r,y,i"); }
    [MM] -> [I32] { "mmx.pmovmskb" = Does(Pmovmskb_r32_mm, "=r,y"); }
    [PTR, MM] -> [] { "mmx.movnt.dq" = Does(Movntq_m64_mm, "m,y"); }
    [MM, MM, PTR] -> [] { "mmx.maskmovq" = StoreBytes; }
    [PS] -> [MM] {
        "sse.cvtps2pi" = Does(Cvtps2pi_mm_xmmm64, "=y,x");
        "sse.cvttps2pi" = Does(Cvttps2pi_mm_xmmm64, "=y,x");
    }
    [PD] -> [MM] {
        "sse.cvtpd2pi" = Does(Cvtpd2pi_mm_xmmm128, "=y,x");
        "sse.cvttpd2pi" = Does(Cvttpd2pi_mm_xmmm128, "=y,x");
    }
    [MM] -> [PD] { "sse.cvtpi2pd" = Does(Cvtpi2pd_xmm_mmm64, "=x,y"); }
    [PS, MM] -> [PS] { "sse.cvtpi2ps" = Does(Cvtpi2ps_xmm_mmm64, "+x,y"); }
};
