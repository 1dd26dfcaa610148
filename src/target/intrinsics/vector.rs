//! The intrinsics of SSE to AVX2, and those of AVX-512 that do the same on more bits.

use super::vocabulary::*;
use crate::target::Sse;

#[rustfmt::skip]
pub(super) const ROWS: &[IntrinsicRow] = rows! {
    [PS] -> [PS] {
        "sse.rcp.ps" "avx.rcp.ps.256" = Each(Sse::Rcpps);
        "sse.rsqrt.ps" "avx.rsqrt.ps.256" = Each(Sse::Rsqrtps);
        "sse.rcp.ss" = Each(Sse::Rcpss);
        "sse.rsqrt.ss" = Each(Sse::Rsqrtss);
    }
    [PS, PS] -> [PS] {
        "sse.min.ps" "avx.min.ps.256" = Each(Sse::Minps);
        "sse.max.ps" "avx.max.ps.256" = Each(Sse::Maxps);
        "sse.min.ss" = Each(Sse::Minss);
        "sse.max.ss" = Each(Sse::Maxss);
        "sse3.addsub.ps" "avx.addsub.ps.256" = Each(Sse::Addsubps);
        "sse3.hadd.ps" "avx.hadd.ps.256" = Each(Sse::Haddps);
        "sse3.hsub.ps" "avx.hsub.ps.256" = Each(Sse::Hsubps);
    }
    [PD, PD] -> [PD] {
        "sse2.min.pd" "avx.min.pd.256" = Each(Sse::Minpd);
        "sse2.max.pd" "avx.max.pd.256" = Each(Sse::Maxpd);
        "sse2.min.sd" = Each(Sse::Minsd);
        "sse2.max.sd" = Each(Sse::Maxsd);
        "sse3.addsub.pd" "avx.addsub.pd.256" = Each(Sse::Addsubpd);
        "sse3.hadd.pd" "avx.hadd.pd.256" = Each(Sse::Haddpd);
        "sse3.hsub.pd" "avx.hsub.pd.256" = Each(Sse::Hsubpd);
    }
    [PS, PS, I8] -> [PS] {
        "sse.cmp.ps" "avx.cmp.ps.256" = Each(Sse::Cmpps);
        "sse.cmp.ss" = Each(Sse::Cmpss);
        "sse41.dpps" "avx.dp.ps.256" = Each(Sse::Dpps);
        "sse41.insertps" = Is(Insertps_xmm_xmmm32_imm8, "+x,x,i");
    }
    [PD, PD, I8] -> [PD] {
        "sse2.cmp.pd" "avx.cmp.pd.256" = Each(Sse::Cmppd);
        "sse2.cmp.sd" = Each(Sse::Cmpsd);
        "sse41.dppd" = Each(Sse::Dppd);
    }
    [PS, I32] -> [PS] { "sse41.round.ps" "avx.round.ps.256" = Each(Sse::Roundps); }
    [PD, I32] -> [PD] { "sse41.round.pd" "avx.round.pd.256" = Each(Sse::Roundpd); }
    [PS, PS, I32] -> [PS] { "sse41.round.ss" = Each(Sse::Roundss); }
    [PD, PD, I32] -> [PD] { "sse41.round.sd" = Each(Sse::Roundsd); }
    [PS, PS, PS] -> [PS] {
        "sse41.blendvps" "avx.blendv.ps.256" = Each(Sse::Blendvps);
        "fma.vfmaddsub.ps" "fma.vfmaddsub.ps.256" = Each(Sse::Fmaddsubps);
    }
    [PD, PD, PD] -> [PD] {
        "sse41.blendvpd" "avx.blendv.pd.256" = Each(Sse::Blendvpd);
        "fma.vfmaddsub.pd" "fma.vfmaddsub.pd.256" = Each(Sse::Fmaddsubpd);
    }

    // Compares and tests. "Above" is false for a NaN, so "below" swaps its operands.
    [PS, PS] -> [I32] {
        "sse.comieq.ss" = Is(Comiss_xmm_xmmm32, "x,x,=@ccoeq");
        "sse.comineq.ss" = Is(Comiss_xmm_xmmm32, "x,x,=@ccune");
        "sse.comigt.ss" = Is(Comiss_xmm_xmmm32, "x,x,=@cca");
        "sse.comige.ss" = Is(Comiss_xmm_xmmm32, "x,x,=@ccae");
        "sse.comilt.ss" = Is(Comiss_xmm_xmmm32, "x1,x0,=@cca");
        "sse.comile.ss" = Is(Comiss_xmm_xmmm32, "x1,x0,=@ccae");
        "sse.ucomieq.ss" = Is(Ucomiss_xmm_xmmm32, "x,x,=@ccoeq");
        "sse.ucomineq.ss" = Is(Ucomiss_xmm_xmmm32, "x,x,=@ccune");
        "sse.ucomigt.ss" = Is(Ucomiss_xmm_xmmm32, "x,x,=@cca");
        "sse.ucomige.ss" = Is(Ucomiss_xmm_xmmm32, "x,x,=@ccae");
        "sse.ucomilt.ss" = Is(Ucomiss_xmm_xmmm32, "x1,x0,=@cca");
        "sse.ucomile.ss" = Is(Ucomiss_xmm_xmmm32, "x1,x0,=@ccae");
        "avx.vtestz.ps" "avx.vtestz.ps.256" = Is(VEX_Vtestps_xmm_xmmm128, "x,x,=@ccz");
        "avx.vtestc.ps" "avx.vtestc.ps.256" = Is(VEX_Vtestps_xmm_xmmm128, "x,x,=@ccc");
        "avx.vtestnzc.ps" "avx.vtestnzc.ps.256" = Is(VEX_Vtestps_xmm_xmmm128, "x,x,=@cca");
    }
    [PD, PD] -> [I32] {
        "sse2.comieq.sd" = Is(Comisd_xmm_xmmm64, "x,x,=@ccoeq");
        "sse2.comineq.sd" = Is(Comisd_xmm_xmmm64, "x,x,=@ccune");
        "sse2.comigt.sd" = Is(Comisd_xmm_xmmm64, "x,x,=@cca");
        "sse2.comige.sd" = Is(Comisd_xmm_xmmm64, "x,x,=@ccae");
        "sse2.comilt.sd" = Is(Comisd_xmm_xmmm64, "x1,x0,=@cca");
        "sse2.comile.sd" = Is(Comisd_xmm_xmmm64, "x1,x0,=@ccae");
        "sse2.ucomieq.sd" = Is(Ucomisd_xmm_xmmm64, "x,x,=@ccoeq");
        "sse2.ucomineq.sd" = Is(Ucomisd_xmm_xmmm64, "x,x,=@ccune");
        "sse2.ucomigt.sd" = Is(Ucomisd_xmm_xmmm64, "x,x,=@cca");
        "sse2.ucomige.sd" = Is(Ucomisd_xmm_xmmm64, "x,x,=@ccae");
        "sse2.ucomilt.sd" = Is(Ucomisd_xmm_xmmm64, "x1,x0,=@cca");
        "sse2.ucomile.sd" = Is(Ucomisd_xmm_xmmm64, "x1,x0,=@ccae");
        "avx.vtestz.pd" "avx.vtestz.pd.256" = Is(VEX_Vtestpd_xmm_xmmm128, "x,x,=@ccz");
        "avx.vtestc.pd" "avx.vtestc.pd.256" = Is(VEX_Vtestpd_xmm_xmmm128, "x,x,=@ccc");
        "avx.vtestnzc.pd" "avx.vtestnzc.pd.256" = Is(VEX_Vtestpd_xmm_xmmm128, "x,x,=@cca");
    }
    [Q, Q] -> [I32] {
        "sse41.ptestz" "avx.ptestz.256" = Is(Ptest_xmm_xmmm128, "x,x,=@ccz");
        "sse41.ptestc" "avx.ptestc.256" = Is(Ptest_xmm_xmmm128, "x,x,=@ccc");
        "sse41.ptestnzc" "avx.ptestnzc.256" = Is(Ptest_xmm_xmmm128, "x,x,=@cca");
    }
    [B] -> [I32] { "sse2.pmovmskb.128" "avx2.pmovmskb" = SignBits; }

    // Conversions.
    [PS] -> [I32] {
        "sse.movmsk.ps" "avx.movmsk.ps.256" = SignBits;
        "sse.cvtss2si" = Each(Sse::Cvtss2si);
        "sse.cvttss2si" = Each(Sse::Cvttss2si);
    }
    [PD] -> [I32] {
        "sse2.movmsk.pd" "avx.movmsk.pd.256" = SignBits;
        "sse2.cvtsd2si" = Each(Sse::Cvtsd2si);
        "sse2.cvttsd2si" = Each(Sse::Cvttsd2si);
    }
    [PS] -> [D] {
        "sse2.cvtps2dq" "avx.cvt.ps2dq.256" = Each(Sse::Cvtps2dq);
        "sse2.cvttps2dq" "avx.cvtt.ps2dq.256" = Each(Sse::Cvttps2dq);
    }
    [PD] -> [D_HALF] {
        "sse2.cvtpd2dq" "avx.cvt.pd2dq.256" = Is(Cvtpd2dq_xmm_xmmm128, "=x,x");
        "sse2.cvttpd2dq" "avx.cvtt.pd2dq.256" = Is(Cvttpd2dq_xmm_xmmm128, "=x,x");
    }
    [PD] -> [PS_HALF] { "sse2.cvtpd2ps" "avx.cvt.pd2.ps.256" = Is(Cvtpd2ps_xmm_xmmm128, "=x,x"); }
    [PS, PD] -> [PS] { "sse2.cvtsd2ss" = Each(Sse::Cvtsd2ss); }
    [PS, I32] -> [part(W, 2)] { "vcvtps2ph.128" "vcvtps2ph.256" = Is(VEX_Vcvtps2ph_xmmm64_xmm_imm8, "=x,x,i"); }
    [W, W] -> [B] {
        "sse2.packsswb.128" "avx2.packsswb" "avx512.packsswb.512" = Each(Sse::Packsswb);
        "sse2.packuswb.128" "avx2.packuswb" "avx512.packuswb.512" = Each(Sse::Packuswb);
    }
    [D, D] -> [W] {
        "sse2.packssdw.128" "avx2.packssdw" "avx512.packssdw.512" = Each(Sse::Packssdw);
        "sse41.packusdw" "avx2.packusdw" "avx512.packusdw.512" = Each(Sse::Packusdw);
    }

    // Integer arithmetic.
    [B, B] -> [B] {
        "sse2.pavg.b" "avx2.pavg.b" "avx512.pavg.b.512" = Each(Sse::Pavgb);
        "ssse3.pshuf.b.128" "avx2.pshuf.b" "avx512.pshuf.b.512" = Each(Sse::Pshufb);
        "ssse3.psign.b.128" "avx2.psign.b" = Each(Sse::Psignb);
        "vgf2p8mulb.128" "vgf2p8mulb.256" "vgf2p8mulb.512" = Each(Sse::Gf2p8mulb);
    }
    [W, W] -> [W] {
        "sse2.pavg.w" "avx2.pavg.w" "avx512.pavg.w.512" = Each(Sse::Pavgw);
        "sse2.pmulh.w" "avx2.pmulh.w" "avx512.pmulh.w.512" = Each(Sse::Pmulhw);
        "sse2.pmulhu.w" "avx2.pmulhu.w" "avx512.pmulhu.w.512" = Each(Sse::Pmulhuw);
        "ssse3.pmul.hr.sw.128" "avx2.pmul.hr.sw" "avx512.pmul.hr.sw.512" = Each(Sse::Pmulhrsw);
        "ssse3.phadd.w.128" "avx2.phadd.w" = Each(Sse::Phaddw);
        "ssse3.phadd.sw.128" "avx2.phadd.sw" = Each(Sse::Phaddsw);
        "ssse3.phsub.w.128" "avx2.phsub.w" = Each(Sse::Phsubw);
        "ssse3.phsub.sw.128" "avx2.phsub.sw" = Each(Sse::Phsubsw);
        "ssse3.psign.w.128" "avx2.psign.w" = Each(Sse::Psignw);
    }
    [D, D] -> [D] {
        "ssse3.phadd.d.128" "avx2.phadd.d" = Each(Sse::Phaddd);
        "ssse3.phsub.d.128" "avx2.phsub.d" = Each(Sse::Phsubd);
        "ssse3.psign.d.128" "avx2.psign.d" = Each(Sse::Psignd);
        "" "avx2.permd" = Is(VEX_Vpermd_ymm_ymm_ymmm256, "=x,x1,x0");
    }
    [W, W] -> [D] { "sse2.pmadd.wd" "avx2.pmadd.wd" "avx512.pmaddw.d.512" = Each(Sse::Pmaddwd); }
    [B, B] -> [W] { "ssse3.pmadd.ub.sw.128" "avx2.pmadd.ub.sw" "avx512.pmaddubs.w.512" = Each(Sse::Pmaddubsw); }
    [B, B] -> [Q] { "sse2.psad.bw" "avx2.psad.bw" "avx512.psad.bw.512" = Each(Sse::Psadbw); }
    [B, B, I8] -> [W] { "sse41.mpsadbw" "avx2.mpsadbw" = Is(Mpsadbw_xmm_xmmm128_imm8, "+x,x,i"); }
    [W] -> [W] { "sse41.phminposuw" = Each(Sse::Phminposuw); }
    [B, B, B] -> [B] { "sse41.pblendvb" "avx2.pblendvb" = Each(Sse::Pblendvb); }
    [PS, D] -> [PS] {
        "avx.vpermilvar.ps" "avx.vpermilvar.ps.256" "avx512.vpermilvar.ps.512" = Each(Sse::Permilps);
        "" "avx2.permps" = Is(VEX_Vpermps_ymm_ymm_ymmm256, "=x,x1,x0");
    }
    [PD, Q] -> [PD] { "avx.vpermilvar.pd" "avx.vpermilvar.pd.256" "avx512.vpermilvar.pd.512" = Each(Sse::Permilpd); }
    [Q, B] -> [Q] { "sse4a.extrq" = Is(Extrq_xmm_xmm, "+x,x"); }

    // Shifts: by one count in a vector, by an i32, and each lane by its own.
    [W, part(W, 4)] -> [W] {
        "sse2.psll.w" "avx2.psll.w" "avx512.psll.w.512" = Each(Sse::Psllw);
        "sse2.psrl.w" "avx2.psrl.w" "avx512.psrl.w.512" = Each(Sse::Psrlw);
        "sse2.psra.w" "avx2.psra.w" "avx512.psra.w.512" = Each(Sse::Psraw);
    }
    [D, part(D, 4)] -> [D] {
        "sse2.psll.d" "avx2.psll.d" "avx512.psll.d.512" = Each(Sse::Pslld);
        "sse2.psrl.d" "avx2.psrl.d" "avx512.psrl.d.512" = Each(Sse::Psrld);
        "sse2.psra.d" "avx2.psra.d" "avx512.psra.d.512" = Each(Sse::Psrad);
    }
    [Q, part(Q, 4)] -> [Q] {
        "sse2.psll.q" "avx2.psll.q" "avx512.psll.q.512" = Each(Sse::Psllq);
        "sse2.psrl.q" "avx2.psrl.q" "avx512.psrl.q.512" = Each(Sse::Psrlq);
    }
    [W, I32] -> [W] {
        "sse2.pslli.w" "avx2.pslli.w" "avx512.pslli.w.512" = ShiftEach(Sse::Psllw);
        "sse2.psrli.w" "avx2.psrli.w" "avx512.psrli.w.512" = ShiftEach(Sse::Psrlw);
        "sse2.psrai.w" "avx2.psrai.w" "avx512.psrai.w.512" = ShiftEach(Sse::Psraw);
    }
    [D, I32] -> [D] {
        "sse2.pslli.d" "avx2.pslli.d" "avx512.pslli.d.512" = ShiftEach(Sse::Pslld);
        "sse2.psrli.d" "avx2.psrli.d" "avx512.psrli.d.512" = ShiftEach(Sse::Psrld);
        "sse2.psrai.d" "avx2.psrai.d" "avx512.psrai.d.512" = ShiftEach(Sse::Psrad);
    }
    [Q, I32] -> [Q] {
        "sse2.pslli.q" "avx2.pslli.q" "avx512.pslli.q.512" = ShiftEach(Sse::Psllq);
        "sse2.psrli.q" "avx2.psrli.q" "avx512.psrli.q.512" = ShiftEach(Sse::Psrlq);
    }
    [D, D] -> [D] {
        "avx2.psllv.d" "avx2.psllv.d.256" "avx512.psllv.d.512" = Each(Sse::Psllvd);
        "avx2.psrlv.d" "avx2.psrlv.d.256" "avx512.psrlv.d.512" = Each(Sse::Psrlvd);
        "avx2.psrav.d" "avx2.psrav.d.256" "avx512.psrav.d.512" = Each(Sse::Psravd);
    }
    [Q, Q] -> [Q] {
        "avx2.psllv.q" "avx2.psllv.q.256" "avx512.psllv.q.512" = Each(Sse::Psllvq);
        "avx2.psrlv.q" "avx2.psrlv.q.256" "avx512.psrlv.q.512" = Each(Sse::Psrlvq);
        "sse4a.insertq" = Is(Insertq_xmm_xmm, "+x,x");
    }

    // Strings. Each instruction leaves an index in ecx or a mask in xmm0, and sets the flags.
    [B, B, I8] -> [B] { "sse42.pcmpistrm128" = Is(Pcmpistrm_xmm_xmmm128_imm8, "x,x,i,=Yz"); }
    [B, B, I8] -> [I32] {
        "sse42.pcmpistri128" = Is(Pcmpistri_xmm_xmmm128_imm8, "x,x,i,=c");
        "sse42.pcmpistria128" = Is(Pcmpistri_xmm_xmmm128_imm8, "x,x,i,~c,=@cca");
        "sse42.pcmpistric128" = Is(Pcmpistri_xmm_xmmm128_imm8, "x,x,i,~c,=@ccc");
        "sse42.pcmpistrio128" = Is(Pcmpistri_xmm_xmmm128_imm8, "x,x,i,~c,=@cco");
        "sse42.pcmpistris128" = Is(Pcmpistri_xmm_xmmm128_imm8, "x,x,i,~c,=@ccs");
        "sse42.pcmpistriz128" = Is(Pcmpistri_xmm_xmmm128_imm8, "x,x,i,~c,=@ccz");
    }
    [B, I32, B, I32, I8] -> [B] { "sse42.pcmpestrm128" = Is(Pcmpestrm_xmm_xmmm128_imm8, "x,a,x,d,i,=Yz"); }
    [B, I32, B, I32, I8] -> [I32] {
        "sse42.pcmpestri128" = Is(Pcmpestri_xmm_xmmm128_imm8, "x,a,x,d,i,=c");
        "sse42.pcmpestria128" = Is(Pcmpestri_xmm_xmmm128_imm8, "x,a,x,d,i,~c,=@cca");
        "sse42.pcmpestric128" = Is(Pcmpestri_xmm_xmmm128_imm8, "x,a,x,d,i,~c,=@ccc");
        "sse42.pcmpestrio128" = Is(Pcmpestri_xmm_xmmm128_imm8, "x,a,x,d,i,~c,=@cco");
        "sse42.pcmpestris128" = Is(Pcmpestri_xmm_xmmm128_imm8, "x,a,x,d,i,~c,=@ccs");
        "sse42.pcmpestriz128" = Is(Pcmpestri_xmm_xmmm128_imm8, "x,a,x,d,i,~c,=@ccz");
    }

    // Cryptography.
    [Q, Q] -> [Q] {
        "aesni.aesenc" "aesni.aesenc.256" "aesni.aesenc.512" = Each(Sse::Aesenc);
        "aesni.aesenclast" "aesni.aesenclast.256" "aesni.aesenclast.512" = Each(Sse::Aesenclast);
        "aesni.aesdec" "aesni.aesdec.256" "aesni.aesdec.512" = Each(Sse::Aesdec);
        "aesni.aesdeclast" "aesni.aesdeclast.256" "aesni.aesdeclast.512" = Each(Sse::Aesdeclast);
        "" "vsha512msg2" = Is(VEX_Vsha512msg2_ymm_ymm, "+x,x");
    }
    [Q] -> [Q] { "aesni.aesimc" = Each(Sse::Aesimc); }
    [Q, I8] -> [Q] { "aesni.aeskeygenassist" = Each(Sse::Aeskeygenassist); }
    [Q, Q, I8] -> [Q] { "pclmulqdq" "pclmulqdq.256" "pclmulqdq.512" = Each(Sse::Pclmulqdq); }
    [B, B, I8] -> [B] {
        "vgf2p8affineqb.128" "vgf2p8affineqb.256" "vgf2p8affineqb.512" = Each(Sse::Gf2p8affineqb);
        "vgf2p8affineinvqb.128" "vgf2p8affineinvqb.256" "vgf2p8affineinvqb.512" = Each(Sse::Gf2p8affineinvqb);
    }
    [D, D] -> [D] {
        "sha1msg1" = Each(Sse::Sha1msg1);
        "sha1msg2" = Each(Sse::Sha1msg2);
        "sha1nexte" = Each(Sse::Sha1nexte);
        "sha256msg1" = Each(Sse::Sha256msg1);
        "sha256msg2" = Each(Sse::Sha256msg2);
        "vsm4key4128" "vsm4key4256" = Is(VEX_Vsm4key4_xmm_xmm_xmmm128, "=x,x,x");
        "vsm4rnds4128" "vsm4rnds4256" = Is(VEX_Vsm4rnds4_xmm_xmm_xmmm128, "=x,x,x");
    }
    [D, D, I8] -> [D] { "sha1rnds4" = Each(Sse::Sha1rnds4); }
    [D, D, D] -> [D] {
        "sha256rnds2" = Each(Sse::Sha256rnds2);
        "vsm3msg1" = Is(VEX_Vsm3msg1_xmm_xmm_xmmm128, "+x,x,x");
        "vsm3msg2" = Is(VEX_Vsm3msg2_xmm_xmm_xmmm128, "+x,x,x");
    }
    [D, D, D, I32] -> [D] { "vsm3rnds2" = Is(VEX_Vsm3rnds2_xmm_xmm_xmmm128_imm8, "+x,x,x,i"); }
    [Q, part(Q, 2)] -> [Q] { "" "vsha512msg1" = Is(VEX_Vsha512msg1_ymm_xmm, "+x,x"); }
    [Q, Q, part(Q, 2)] -> [Q] { "" "vsha512rnds2" = Is(VEX_Vsha512rnds2_ymm_ymm_xmm, "+x,x,x"); }

    // Memory.
    [PTR] -> [B] { "sse3.ldu.dq" "avx.ldu.dq.256" = Does(Lddqu_xmm_m128, "=x,m"); }
    [B, B, PTR] -> [] { "sse2.maskmov.dqu" = StoreBytes; }
    [PTR, D] -> [PS] { "avx.maskload.ps" "avx.maskload.ps.256" = Does(VEX_Vmaskmovps_xmm_xmm_m128, "=x,x1,m0"); }
    [PTR, Q] -> [PD] { "avx.maskload.pd" "avx.maskload.pd.256" = Does(VEX_Vmaskmovpd_xmm_xmm_m128, "=x,x1,m0"); }
    [PTR, D] -> [D] { "avx2.maskload.d" "avx2.maskload.d.256" = Does(VEX_Vpmaskmovd_xmm_xmm_m128, "=x,x1,m0"); }
    [PTR, Q] -> [Q] { "avx2.maskload.q" "avx2.maskload.q.256" = Does(VEX_Vpmaskmovq_xmm_xmm_m128, "=x,x1,m0"); }
    [PTR, D, PS] -> [] { "avx.maskstore.ps" "avx.maskstore.ps.256" = Does(VEX_Vmaskmovps_m128_xmm_xmm, "m,x,x"); }
    [PTR, Q, PD] -> [] { "avx.maskstore.pd" "avx.maskstore.pd.256" = Does(VEX_Vmaskmovpd_m128_xmm_xmm, "m,x,x"); }
    [PTR, D, D] -> [] { "avx2.maskstore.d" "avx2.maskstore.d.256" = Does(VEX_Vpmaskmovd_m128_xmm_xmm, "m,x,x"); }
    [PTR, Q, Q] -> [] { "avx2.maskstore.q" "avx2.maskstore.q.256" = Does(VEX_Vpmaskmovq_m128_xmm_xmm, "m,x,x"); }
    [D, PTR, D, D, I8] -> [D] { "avx2.gather.d.d" "avx2.gather.d.d.256" = Gather; }
    [PS, PTR, D, PS, I8] -> [PS] { "avx2.gather.d.ps" "avx2.gather.d.ps.256" = Gather; }
    [Q, PTR, D_HALF, Q, I8] -> [Q] { "avx2.gather.d.q" "avx2.gather.d.q.256" = Gather; }
    [PD, PTR, D_HALF, PD, I8] -> [PD] { "avx2.gather.d.pd" "avx2.gather.d.pd.256" = Gather; }
    [D_HALF, PTR, Q, D_HALF, I8] -> [D_HALF] { "avx2.gather.q.d" "avx2.gather.q.d.256" = Gather; }
    [PS_HALF, PTR, Q, PS_HALF, I8] -> [PS_HALF] { "avx2.gather.q.ps" "avx2.gather.q.ps.256" = Gather; }
    [Q, PTR, Q, Q, I8] -> [Q] { "avx2.gather.q.q" "avx2.gather.q.q.256" = Gather; }
    [PD, PTR, Q, PD, I8] -> [PD] { "avx2.gather.q.pd" "avx2.gather.q.pd.256" = Gather; }
};
