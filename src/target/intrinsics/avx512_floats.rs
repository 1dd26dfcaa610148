//! The float operations and the conversions of AVX-512 that no narrower instruction does.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const ROWS: &[IntrinsicRow] = rows! {
    // Floats, with a rounding mode of their own.
    [PS, PS, I32] -> [PS] {
        "" "" "avx512.add.ps.512" = Is(EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er, "=x,x,x,e");
        "" "" "avx512.sub.ps.512" = Is(EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er, "=x,x,x,e");
        "" "" "avx512.mul.ps.512" = Is(EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er, "=x,x,x,e");
        "" "" "avx512.div.ps.512" = Is(EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er, "=x,x,x,e");
        "" "" "avx512.max.ps.512" = Is(EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae, "=x,x,x,s");
        "" "" "avx512.min.ps.512" = Is(EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae, "=x,x,x,s");
    }
    [PS, I32] -> [PS] { "" "" "avx512.sqrt.ps.512" = Is(EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er, "=x,x,e"); }
    [PS, PS, PS, I32] -> [PS] {
        "" "" "avx512.vfmadd.ps.512" = Is(EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er, "+x,x,x,e");
        "" "" "avx512.vfmaddsub.ps.512" = Is(EVEX_Vfmaddsub213ps_zmm_k1z_zmm_zmmm512b32_er, "+x,x,x,e");
    }
    [F32, F32, F32, I32] -> [F32] { "avx512.vfmadd.f32" = Is(EVEX_Vfmadd213ss_xmm_k1z_xmm_xmmm32_er, "+x,x,x,e"); }
    [PS, PS, K32] -> [PS] {
        "avx512.rcp14.ps.*" = Is(EVEX_Vrcp14ps_xmm_k1z_xmmm128b32, "+x1,x0,k2");
        "avx512.rsqrt14.ps.*" = Is(EVEX_Vrsqrt14ps_xmm_k1z_xmmm128b32, "+x1,x0,k2");
    }
    [PS, PS, K32, MODE] -> [PS] { "avx512.mask.getexp.ps.*" = Is(EVEX_Vgetexpps_xmm_k1z_xmmm128b32, "+x1,x0,k2,s"); }
    [PS, PS, PS, K32, MODE] -> [PS] {
        "avx512.mask.scalef.ps.*" = Is(EVEX_Vscalefps_xmm_k1z_xmm_xmmm128b32, "+x2,x0,x1,k3,e");
    }
    [PS, I32, PS, K32, MODE] -> [PS] {
        "avx512.mask.getmant.ps.*" = Is(EVEX_Vgetmantps_xmm_k1z_xmmm128b32_imm8, "+x2,x0,i1,k3,s");
        "avx512.mask.reduce.ps.*" = Is(EVEX_Vreduceps_xmm_k1z_xmmm128b32_imm8, "+x2,x0,i1,k3,s");
        "avx512.mask.rndscale.ps.*" = Is(EVEX_Vrndscaleps_xmm_k1z_xmmm128b32_imm8, "+x2,x0,i1,k3,s");
    }
    [PS, PS, I32, PS, K32, MODE] -> [PS] {
        "avx512.mask.range.ps.*" = Is(EVEX_Vrangeps_xmm_k1z_xmm_xmmm128b32_imm8, "+x3,x0,x1,i2,k4,s");
    }
    [PS, PS, D, I32, K32, MODE] -> [PS] {
        "avx512.mask.fixupimm.ps.*" = Is(EVEX_Vfixupimmps_xmm_k1z_xmm_xmmm128b32_imm8, "+x,x,x,i,k,s");
        "avx512.maskz.fixupimm.ps.*" = Is(EVEX_Vfixupimmps_xmm_k1z_xmm_xmmm128b32_imm8, "+x,x,x,i,z,s");
    }
    [PS, PS, I32, V32, MODE] -> [V32] {
        "avx512.mask.cmp.ps.*" = Is(EVEX_Vcmpps_kr_k1_xmm_xmmm128b32_imm8, "=K,x,x,i,k,s");
    }
    [PS, I32] -> [V32] { "avx512.fpclass.ps.*" = Is(EVEX_Vfpclassps_kr_k1_xmmm128b32_imm8, "=K,x,i"); }
    [PD, PD, I32] -> [PD] {
        "" "" "avx512.add.pd.512" = Is(EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er, "=x,x,x,e");
        "" "" "avx512.sub.pd.512" = Is(EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er, "=x,x,x,e");
        "" "" "avx512.mul.pd.512" = Is(EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er, "=x,x,x,e");
        "" "" "avx512.div.pd.512" = Is(EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er, "=x,x,x,e");
        "" "" "avx512.max.pd.512" = Is(EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae, "=x,x,x,s");
        "" "" "avx512.min.pd.512" = Is(EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae, "=x,x,x,s");
    }
    [PD, I32] -> [PD] { "" "" "avx512.sqrt.pd.512" = Is(EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er, "=x,x,e"); }
    [PD, PD, PD, I32] -> [PD] {
        "" "" "avx512.vfmadd.pd.512" = Is(EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er, "+x,x,x,e");
        "" "" "avx512.vfmaddsub.pd.512" = Is(EVEX_Vfmaddsub213pd_zmm_k1z_zmm_zmmm512b64_er, "+x,x,x,e");
    }
    [F64, F64, F64, I32] -> [F64] { "avx512.vfmadd.f64" = Is(EVEX_Vfmadd213sd_xmm_k1z_xmm_xmmm64_er, "+x,x,x,e"); }
    [PD, PD, K64] -> [PD] {
        "avx512.rcp14.pd.*" = Is(EVEX_Vrcp14pd_xmm_k1z_xmmm128b64, "+x1,x0,k2");
        "avx512.rsqrt14.pd.*" = Is(EVEX_Vrsqrt14pd_xmm_k1z_xmmm128b64, "+x1,x0,k2");
    }
    [PD, PD, K64, MODE] -> [PD] { "avx512.mask.getexp.pd.*" = Is(EVEX_Vgetexppd_xmm_k1z_xmmm128b64, "+x1,x0,k2,s"); }
    [PD, PD, PD, K64, MODE] -> [PD] {
        "avx512.mask.scalef.pd.*" = Is(EVEX_Vscalefpd_xmm_k1z_xmm_xmmm128b64, "+x2,x0,x1,k3,e");
    }
    [PD, I32, PD, K64, MODE] -> [PD] {
        "avx512.mask.getmant.pd.*" = Is(EVEX_Vgetmantpd_xmm_k1z_xmmm128b64_imm8, "+x2,x0,i1,k3,s");
        "avx512.mask.reduce.pd.*" = Is(EVEX_Vreducepd_xmm_k1z_xmmm128b64_imm8, "+x2,x0,i1,k3,s");
        "avx512.mask.rndscale.pd.*" = Is(EVEX_Vrndscalepd_xmm_k1z_xmmm128b64_imm8, "+x2,x0,i1,k3,s");
    }
    [PD, PD, I32, PD, K64, MODE] -> [PD] {
        "avx512.mask.range.pd.*" = Is(EVEX_Vrangepd_xmm_k1z_xmm_xmmm128b64_imm8, "+x3,x0,x1,i2,k4,s");
    }
    [PD, PD, Q, I32, K64, MODE] -> [PD] {
        "avx512.mask.fixupimm.pd.*" = Is(EVEX_Vfixupimmpd_xmm_k1z_xmm_xmmm128b64_imm8, "+x,x,x,i,k,s");
        "avx512.maskz.fixupimm.pd.*" = Is(EVEX_Vfixupimmpd_xmm_k1z_xmm_xmmm128b64_imm8, "+x,x,x,i,z,s");
    }
    [PD, PD, I32, V64, MODE] -> [V64] {
        "avx512.mask.cmp.pd.*" = Is(EVEX_Vcmppd_kr_k1_xmm_xmmm128b64_imm8, "=K,x,x,i,k,s");
    }
    [PD, I32] -> [V64] { "avx512.fpclass.pd.*" = Is(EVEX_Vfpclasspd_kr_k1_xmmm128b64_imm8, "=K,x,i"); }

    // The first lane alone.
    [PS, PS, PS, I8, I32] -> [PS] {
        "avx512.mask.add.ss.round" = Is(EVEX_Vaddss_xmm_k1z_xmm_xmmm32_er, "+x2,x0,x1,k3,e");
        "avx512.mask.sub.ss.round" = Is(EVEX_Vsubss_xmm_k1z_xmm_xmmm32_er, "+x2,x0,x1,k3,e");
        "avx512.mask.mul.ss.round" = Is(EVEX_Vmulss_xmm_k1z_xmm_xmmm32_er, "+x2,x0,x1,k3,e");
        "avx512.mask.div.ss.round" = Is(EVEX_Vdivss_xmm_k1z_xmm_xmmm32_er, "+x2,x0,x1,k3,e");
        "avx512.mask.max.ss.round" = Is(EVEX_Vmaxss_xmm_k1z_xmm_xmmm32_sae, "+x2,x0,x1,k3,s");
        "avx512.mask.min.ss.round" = Is(EVEX_Vminss_xmm_k1z_xmm_xmmm32_sae, "+x2,x0,x1,k3,s");
        "avx512.mask.sqrt.ss" = Is(EVEX_Vsqrtss_xmm_k1z_xmm_xmmm32_er, "+x2,x0,x1,k3,e");
        "avx512.mask.scalef.ss" = Is(EVEX_Vscalefss_xmm_k1z_xmm_xmmm32_er, "+x2,x0,x1,k3,e");
        "avx512.mask.getexp.ss" = Is(EVEX_Vgetexpss_xmm_k1z_xmm_xmmm32_sae, "+x2,x0,x1,k3,s");
    }
    [PS, PS, PS, I8] -> [PS] {
        "avx512.rcp14.ss" = Is(EVEX_Vrcp14ss_xmm_k1z_xmm_xmmm32, "+x2,x0,x1,k3");
        "avx512.rsqrt14.ss" = Is(EVEX_Vrsqrt14ss_xmm_k1z_xmm_xmmm32, "+x2,x0,x1,k3");
    }
    [PS, PS, PS, I8, I32, I32] -> [PS] {
        "avx512.mask.range.ss" = Is(EVEX_Vrangess_xmm_k1z_xmm_xmmm32_imm8_sae, "+x2,x0,x1,i4,k3,s5");
        "avx512.mask.reduce.ss" = Is(EVEX_Vreducess_xmm_k1z_xmm_xmmm32_imm8_sae, "+x2,x0,x1,i4,k3,s5");
        "avx512.mask.rndscale.ss" = Is(EVEX_Vrndscaless_xmm_k1z_xmm_xmmm32_imm8_sae, "+x2,x0,x1,i4,k3,s5");
    }
    [PS, PS, I32, PS, I8, I32] -> [PS] {
        "avx512.mask.getmant.ss" = Is(EVEX_Vgetmantss_xmm_k1z_xmm_xmmm32_imm8_sae, "+x3,x0,x1,i2,k4,s");
    }
    [PS, PS, D, I32, I8, I32] -> [PS] {
        "avx512.mask.fixupimm.ss" = Is(EVEX_Vfixupimmss_xmm_k1z_xmm_xmmm32_imm8_sae, "+x,x,x,i,k,s");
        "avx512.maskz.fixupimm.ss" = Is(EVEX_Vfixupimmss_xmm_k1z_xmm_xmmm32_imm8_sae, "+x,x,x,i,z,s");
    }
    [PS, PS, I32, I8, I32] -> [I8] { "avx512.mask.cmp.ss" = Is(EVEX_Vcmpss_kr_k1_xmm_xmmm32_imm8_sae, "=K,x,x,i,k,s"); }
    [PS, PS, I32, I32] -> [I32] { "avx512.vcomi.ss" = Is(EVEX_Vcmpss_kr_k1_xmm_xmmm32_imm8_sae, "=K,x,x,i,s"); }
    [PS, I32, I8] -> [I8] { "avx512.mask.fpclass.ss" = Is(EVEX_Vfpclassss_kr_k1_xmmm32_imm8, "=K,x,i,k"); }
    [PS, I32] -> [I32] {
        "avx512.vcvtss2si32" = Is(EVEX_Vcvtss2si_r32_xmmm32_er, "=r,x,e");
        "avx512.cvttss2si" = Is(EVEX_Vcvttss2si_r32_xmmm32_sae, "=r,x,s");
        "avx512.vcvtss2usi32" = Is(EVEX_Vcvtss2usi_r32_xmmm32_er, "=r,x,e");
        "avx512.cvttss2usi" = Is(EVEX_Vcvttss2usi_r32_xmmm32_sae, "=r,x,s");
    }
    [PD, PD, PD, I8, I32] -> [PD] {
        "avx512.mask.add.sd.round" = Is(EVEX_Vaddsd_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
        "avx512.mask.sub.sd.round" = Is(EVEX_Vsubsd_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
        "avx512.mask.mul.sd.round" = Is(EVEX_Vmulsd_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
        "avx512.mask.div.sd.round" = Is(EVEX_Vdivsd_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
        "avx512.mask.max.sd.round" = Is(EVEX_Vmaxsd_xmm_k1z_xmm_xmmm64_sae, "+x2,x0,x1,k3,s");
        "avx512.mask.min.sd.round" = Is(EVEX_Vminsd_xmm_k1z_xmm_xmmm64_sae, "+x2,x0,x1,k3,s");
        "avx512.mask.sqrt.sd" = Is(EVEX_Vsqrtsd_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
        "avx512.mask.scalef.sd" = Is(EVEX_Vscalefsd_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
        "avx512.mask.getexp.sd" = Is(EVEX_Vgetexpsd_xmm_k1z_xmm_xmmm64_sae, "+x2,x0,x1,k3,s");
    }
    [PD, PD, PD, I8] -> [PD] {
        "avx512.rcp14.sd" = Is(EVEX_Vrcp14sd_xmm_k1z_xmm_xmmm64, "+x2,x0,x1,k3");
        "avx512.rsqrt14.sd" = Is(EVEX_Vrsqrt14sd_xmm_k1z_xmm_xmmm64, "+x2,x0,x1,k3");
    }
    [PD, PD, PD, I8, I32, I32] -> [PD] {
        "avx512.mask.range.sd" = Is(EVEX_Vrangesd_xmm_k1z_xmm_xmmm64_imm8_sae, "+x2,x0,x1,i4,k3,s5");
        "avx512.mask.reduce.sd" = Is(EVEX_Vreducesd_xmm_k1z_xmm_xmmm64_imm8_sae, "+x2,x0,x1,i4,k3,s5");
        "avx512.mask.rndscale.sd" = Is(EVEX_Vrndscalesd_xmm_k1z_xmm_xmmm64_imm8_sae, "+x2,x0,x1,i4,k3,s5");
    }
    [PD, PD, I32, PD, I8, I32] -> [PD] {
        "avx512.mask.getmant.sd" = Is(EVEX_Vgetmantsd_xmm_k1z_xmm_xmmm64_imm8_sae, "+x3,x0,x1,i2,k4,s");
    }
    [PD, PD, Q, I32, I8, I32] -> [PD] {
        "avx512.mask.fixupimm.sd" = Is(EVEX_Vfixupimmsd_xmm_k1z_xmm_xmmm64_imm8_sae, "+x,x,x,i,k,s");
        "avx512.maskz.fixupimm.sd" = Is(EVEX_Vfixupimmsd_xmm_k1z_xmm_xmmm64_imm8_sae, "+x,x,x,i,z,s");
    }
    [PD, PD, I32, I8, I32] -> [I8] { "avx512.mask.cmp.sd" = Is(EVEX_Vcmpsd_kr_k1_xmm_xmmm64_imm8_sae, "=K,x,x,i,k,s"); }
    [PD, PD, I32, I32] -> [I32] { "avx512.vcomi.sd" = Is(EVEX_Vcmpsd_kr_k1_xmm_xmmm64_imm8_sae, "=K,x,x,i,s"); }
    [PD, I32, I8] -> [I8] { "avx512.mask.fpclass.sd" = Is(EVEX_Vfpclasssd_kr_k1_xmmm64_imm8, "=K,x,i,k"); }
    [PD, I32] -> [I32] {
        "avx512.vcvtsd2si32" = Is(EVEX_Vcvtsd2si_r32_xmmm64_er, "=r,x,e");
        "avx512.cvttsd2si" = Is(EVEX_Vcvttsd2si_r32_xmmm64_sae, "=r,x,s");
        "avx512.vcvtsd2usi32" = Is(EVEX_Vcvtsd2usi_r32_xmmm64_er, "=r,x,e");
        "avx512.cvttsd2usi" = Is(EVEX_Vcvttsd2usi_r32_xmmm64_sae, "=r,x,s");
    }
    [PS, I32, I32] -> [PS] {
        "avx512.cvtsi2ss32" = Is(EVEX_Vcvtsi2ss_xmm_xmm_rm32_er, "=x,x,r,e");
        "avx512.cvtusi2ss" = Is(EVEX_Vcvtusi2ss_xmm_xmm_rm32_er, "=x,x,r,e");
    }
    [PS, PD, PS, I8, I32] -> [PS] {
        "avx512.mask.cvtsd2ss.round" = Is(EVEX_Vcvtsd2ss_xmm_k1z_xmm_xmmm64_er, "+x2,x0,x1,k3,e");
    }
    [PD, PS, PD, I8, I32] -> [PD] {
        "avx512.mask.cvtss2sd.round" = Is(EVEX_Vcvtss2sd_xmm_k1z_xmm_xmmm32_sae, "+x2,x0,x1,k3,s");
    }

    // Conversions.
    [PS, D, K32, MODE] -> [D] {
        "avx512.mask.cvtps2dq.*" = Is(EVEX_Vcvtps2dq_xmm_k1z_xmmm128b32, "+x1,x0,k2,e");
        "avx512.mask.cvtps2udq.*" = Is(EVEX_Vcvtps2udq_xmm_k1z_xmmm128b32, "+x1,x0,k2,e");
        "avx512.mask.cvttps2dq.*" = Is(EVEX_Vcvttps2dq_xmm_k1z_xmmm128b32, "+x1,x0,k2,s");
        "avx512.mask.cvttps2udq.*" = Is(EVEX_Vcvttps2udq_xmm_k1z_xmmm128b32, "+x1,x0,k2,s");
    }
    [PD, D_HALF, K64, MODE] -> [D_HALF] {
        "avx512.mask.cvtpd2dq.*" = Is(EVEX_Vcvtpd2dq_xmm_k1z_xmmm128b64, "+x1,x0,k2,e");
        "avx512.mask.cvtpd2udq.*" = Is(EVEX_Vcvtpd2udq_xmm_k1z_xmmm128b64, "+x1,x0,k2,e");
        "avx512.mask.cvttpd2dq.*" = Is(EVEX_Vcvttpd2dq_xmm_k1z_xmmm128b64, "+x1,x0,k2,s");
        "avx512.mask.cvttpd2udq.*" = Is(EVEX_Vcvttpd2udq_xmm_k1z_xmmm128b64, "+x1,x0,k2,s");
    }
    [PS_HALF, Q, K64, MODE] -> [Q] {
        "avx512.mask.cvtps2qq.*" = Is(EVEX_Vcvtps2qq_xmm_k1z_xmmm64b32, "+x1,x0,k2,e");
        "avx512.mask.cvtps2uqq.*" = Is(EVEX_Vcvtps2uqq_xmm_k1z_xmmm64b32, "+x1,x0,k2,e");
        "avx512.mask.cvttps2qq.*" = Is(EVEX_Vcvttps2qq_xmm_k1z_xmmm64b32, "+x1,x0,k2,s");
        "avx512.mask.cvttps2uqq.*" = Is(EVEX_Vcvttps2uqq_xmm_k1z_xmmm64b32, "+x1,x0,k2,s");
    }
    [PD, Q, K64, MODE] -> [Q] {
        "avx512.mask.cvtpd2qq.*" = Is(EVEX_Vcvtpd2qq_xmm_k1z_xmmm128b64, "+x1,x0,k2,e");
        "avx512.mask.cvtpd2uqq.*" = Is(EVEX_Vcvtpd2uqq_xmm_k1z_xmmm128b64, "+x1,x0,k2,e");
        "avx512.mask.cvttpd2qq.*" = Is(EVEX_Vcvttpd2qq_xmm_k1z_xmmm128b64, "+x1,x0,k2,s");
        "avx512.mask.cvttpd2uqq.*" = Is(EVEX_Vcvttpd2uqq_xmm_k1z_xmmm128b64, "+x1,x0,k2,s");
    }
    [PD, PS_HALF, K64, MODE] -> [PS_HALF] {
        "avx512.mask.cvtpd2ps" "avx512.mask.cvtpd2ps.256" "avx512.mask.cvtpd2ps.512"
            = Is(EVEX_Vcvtpd2ps_xmm_k1z_xmmm128b64, "+x1,x0,k2,e");
    }
    [PS_HALF, PD, K64, I32] -> [PD] {
        "" "" "avx512.mask.cvtps2pd.512" = Is(EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae, "+x1,x0,k2,s");
    }
    [Q, PS, I8] -> [PS] {
        "avx512.mask.cvtqq2ps.128" = Is(EVEX_Vcvtqq2ps_xmm_k1z_xmmm128b64, "+x1,x0,k2");
        "avx512.mask.cvtuqq2ps.128" = Is(EVEX_Vcvtuqq2ps_xmm_k1z_xmmm128b64, "+x1,x0,k2");
    }
    [D, I32] -> [PS] {
        "" "" "avx512.sitofp.round.v16f32.v16i32" = Is(EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er, "=x,x,e");
        "" "" "avx512.uitofp.round.v16f32.v16i32" = Is(EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er, "=x,x,e");
    }
    [Q, I32] -> [PD] {
        "" "" "avx512.sitofp.round.v8f64.v8i64" = Is(EVEX_Vcvtqq2pd_zmm_k1z_zmmm512b64_er, "=x,x,e");
        "" "" "avx512.uitofp.round.v8f64.v8i64" = Is(EVEX_Vcvtuqq2pd_zmm_k1z_zmmm512b64_er, "=x,x,e");
    }
    [Q, I32] -> [PS_HALF] {
        "" "" "avx512.sitofp.round.v8f32.v8i64" = Is(EVEX_Vcvtqq2ps_ymm_k1z_zmmm512b64_er, "=x,x,e");
        "" "" "avx512.uitofp.round.v8f32.v8i64" = Is(EVEX_Vcvtuqq2ps_ymm_k1z_zmmm512b64_er, "=x,x,e");
    }
    [W_HALF, PS, K32, I32] -> [PS] {
        "" "" "avx512.mask.vcvtph2ps.512" = Is(EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae, "+x1,x0,k2,s");
    }
    [PS, I32, W_HALF, K32] -> [W_HALF] {
        "avx512.mask.vcvtps2ph.*" = Is(EVEX_Vcvtps2ph_xmmm64_k1z_xmm_imm8, "+x2,x0,i1,k3");
    }
    [PS, PS] -> [W] { "avx512bf16.cvtne2ps2bf16.*" = Is(EVEX_Vcvtne2ps2bf16_xmm_k1z_xmm_xmmm128b32, "=x,x,x"); }
    [PS] -> [W_HALF] {
        "" "avx512bf16.cvtneps2bf16.256" "avx512bf16.cvtneps2bf16.512"
            = Is(EVEX_Vcvtneps2bf16_xmm_k1z_ymmm256b32, "=x,x");
    }
    [PS, W, V32] -> [W] { "avx512bf16.mask.cvtneps2bf16.128" = Is(EVEX_Vcvtneps2bf16_xmm_k1z_xmmm128b32, "+x1,x0,k2"); }
    [PS, W, W] -> [PS] { "avx512bf16.dpbf16ps.*" = Is(EVEX_Vdpbf16ps_xmm_k1z_xmm_xmmm128b32, "+x,x,x"); }
    [W, part(B, 2), K16] -> [part(B, 2)] {
        "avx512.mask.pmov.wb.*" = Is(EVEX_Vpmovwb_xmmm64_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovs.wb.*" = Is(EVEX_Vpmovswb_xmmm64_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovus.wb.*" = Is(EVEX_Vpmovuswb_xmmm64_k1z_xmm, "+x1,x0,k2");
    }
    [PTR, W, K16] -> [] {
        "avx512.mask.pmov.wb.mem.*" = Does(EVEX_Vpmovwb_xmmm64_k1z_xmm, "m,x,k");
        "avx512.mask.pmovs.wb.mem.*" = Does(EVEX_Vpmovswb_xmmm64_k1z_xmm, "m,x,k");
        "avx512.mask.pmovus.wb.mem.*" = Does(EVEX_Vpmovuswb_xmmm64_k1z_xmm, "m,x,k");
    }
    [D, part(B, 4), K32] -> [part(B, 4)] {
        "avx512.mask.pmov.db.*" = Is(EVEX_Vpmovdb_xmmm32_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovs.db.*" = Is(EVEX_Vpmovsdb_xmmm32_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovus.db.*" = Is(EVEX_Vpmovusdb_xmmm32_k1z_xmm, "+x1,x0,k2");
    }
    [PTR, D, K32] -> [] {
        "avx512.mask.pmov.db.mem.*" = Does(EVEX_Vpmovdb_xmmm32_k1z_xmm, "m,x,k");
        "avx512.mask.pmovs.db.mem.*" = Does(EVEX_Vpmovsdb_xmmm32_k1z_xmm, "m,x,k");
        "avx512.mask.pmovus.db.mem.*" = Does(EVEX_Vpmovusdb_xmmm32_k1z_xmm, "m,x,k");
    }
    [D, W_HALF, K32] -> [W_HALF] {
        "avx512.mask.pmov.dw.*" = Is(EVEX_Vpmovdw_xmmm64_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovs.dw.*" = Is(EVEX_Vpmovsdw_xmmm64_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovus.dw.*" = Is(EVEX_Vpmovusdw_xmmm64_k1z_xmm, "+x1,x0,k2");
    }
    [PTR, D, K32] -> [] {
        "avx512.mask.pmov.dw.mem.*" = Does(EVEX_Vpmovdw_xmmm64_k1z_xmm, "m,x,k");
        "avx512.mask.pmovs.dw.mem.*" = Does(EVEX_Vpmovsdw_xmmm64_k1z_xmm, "m,x,k");
        "avx512.mask.pmovus.dw.mem.*" = Does(EVEX_Vpmovusdw_xmmm64_k1z_xmm, "m,x,k");
    }
    [Q, part(B, 4), K64] -> [part(B, 4)] {
        "avx512.mask.pmov.qb.*" = Is(EVEX_Vpmovqb_xmmm16_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovs.qb.*" = Is(EVEX_Vpmovsqb_xmmm16_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovus.qb.*" = Is(EVEX_Vpmovusqb_xmmm16_k1z_xmm, "+x1,x0,k2");
    }
    [PTR, Q, K64] -> [] {
        "avx512.mask.pmov.qb.mem.*" = Does(EVEX_Vpmovqb_xmmm16_k1z_xmm, "m,x,k");
        "avx512.mask.pmovs.qb.mem.*" = Does(EVEX_Vpmovsqb_xmmm16_k1z_xmm, "m,x,k");
        "avx512.mask.pmovus.qb.mem.*" = Does(EVEX_Vpmovusqb_xmmm16_k1z_xmm, "m,x,k");
    }
    [Q, part(W, 4), K64] -> [part(W, 4)] {
        "avx512.mask.pmov.qw.*" = Is(EVEX_Vpmovqw_xmmm32_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovs.qw.*" = Is(EVEX_Vpmovsqw_xmmm32_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovus.qw.*" = Is(EVEX_Vpmovusqw_xmmm32_k1z_xmm, "+x1,x0,k2");
    }
    [PTR, Q, K64] -> [] {
        "avx512.mask.pmov.qw.mem.*" = Does(EVEX_Vpmovqw_xmmm32_k1z_xmm, "m,x,k");
        "avx512.mask.pmovs.qw.mem.*" = Does(EVEX_Vpmovsqw_xmmm32_k1z_xmm, "m,x,k");
        "avx512.mask.pmovus.qw.mem.*" = Does(EVEX_Vpmovusqw_xmmm32_k1z_xmm, "m,x,k");
    }
    [Q, D_HALF, K64] -> [D_HALF] {
        "avx512.mask.pmov.qd.*" = Is(EVEX_Vpmovqd_xmmm64_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovs.qd.*" = Is(EVEX_Vpmovsqd_xmmm64_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.pmovus.qd.*" = Is(EVEX_Vpmovusqd_xmmm64_k1z_xmm, "+x1,x0,k2");
    }
    [PTR, Q, K64] -> [] {
        "avx512.mask.pmov.qd.mem.*" = Does(EVEX_Vpmovqd_xmmm64_k1z_xmm, "m,x,k");
        "avx512.mask.pmovs.qd.mem.*" = Does(EVEX_Vpmovsqd_xmmm64_k1z_xmm, "m,x,k");
        "avx512.mask.pmovus.qd.mem.*" = Does(EVEX_Vpmovusqd_xmmm64_k1z_xmm, "m,x,k");
    }
};
