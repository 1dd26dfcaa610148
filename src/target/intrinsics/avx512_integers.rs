//! The integer operations, permutes and gathers of AVX-512 that no narrower instruction does.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const ROWS: &[IntrinsicRow] = rows! {
    [W, W] -> [W] {
        "avx512.psllv.w.*" = Is(EVEX_Vpsllvw_xmm_k1z_xmm_xmmm128, "=x,x,x");
        "avx512.psrlv.w.*" = Is(EVEX_Vpsrlvw_xmm_k1z_xmm_xmmm128, "=x,x,x");
        "avx512.psrav.w.*" = Is(EVEX_Vpsravw_xmm_k1z_xmm_xmmm128, "=x,x,x");
    }
    [Q, Q] -> [Q] { "avx512.psrav.q.*" = Is(EVEX_Vpsravq_xmm_k1z_xmm_xmmm128b64, "=x,x,x"); }
    [Q, part(Q, 4)] -> [Q] { "avx512.psra.q.*" = Is(EVEX_Vpsraq_xmm_k1z_xmm_xmmm128, "=x,x,x"); }
    [Q, I32] -> [Q] { "avx512.psrai.q.*" = Is(EVEX_Vpsraq_xmm_k1z_xmm_xmmm128, "=x,x,x"); }
    [D, D, D, I32] -> [D] { "avx512.pternlog.d.*" = Is(EVEX_Vpternlogd_xmm_k1z_xmm_xmmm128b32_imm8, "+x,x,x,i"); }
    [D] -> [D] { "avx512.conflict.d.*" = Is(EVEX_Vpconflictd_xmm_k1z_xmmm128b32, "=x,x"); }
    [Q, Q, Q, I32] -> [Q] { "avx512.pternlog.q.*" = Is(EVEX_Vpternlogq_xmm_k1z_xmm_xmmm128b64_imm8, "+x,x,x,i"); }
    [Q] -> [Q] { "avx512.conflict.q.*" = Is(EVEX_Vpconflictq_xmm_k1z_xmmm128b64, "=x,x"); }
    [B, B, I32] -> [W] { "avx512.dbpsadbw.*" = Is(EVEX_Vdbpsadbw_xmm_k1z_xmm_xmmm128_imm8, "=x,x,x,i"); }
    [B, B] -> [B] { "avx512.pmultishift.qb.*" = Is(EVEX_Vpmultishiftqb_xmm_k1z_xmm_xmmm128b64, "=x,x,x"); }
    [B, B] -> [V8] { "avx512.vpshufbitqmb.*" = Is(EVEX_Vpshufbitqmb_kr_k1_xmm_xmmm128, "=K,x,x"); }
    [D, B, B] -> [D] {
        "avx512.vpdpbusd.*" = Is(EVEX_Vpdpbusd_xmm_k1z_xmm_xmmm128b32, "+x,x,x");
        "avx512.vpdpbusds.*" = Is(EVEX_Vpdpbusds_xmm_k1z_xmm_xmmm128b32, "+x,x,x");
    }
    [D, W, W] -> [D] {
        "avx512.vpdpwssd.*" = Is(EVEX_Vpdpwssd_xmm_k1z_xmm_xmmm128b32, "+x,x,x");
        "avx512.vpdpwssds.*" = Is(EVEX_Vpdpwssds_xmm_k1z_xmm_xmmm128b32, "+x,x,x");
    }
    [Q, Q, Q] -> [Q] {
        "avx512.vpmadd52l.uq.*" = Is(EVEX_Vpmadd52luq_xmm_k1z_xmm_xmmm128b64, "+x,x,x");
        "avx512.vpmadd52h.uq.*" = Is(EVEX_Vpmadd52huq_xmm_k1z_xmm_xmmm128b64, "+x,x,x");
    }
    [I8] -> [Q] { "avx512.broadcastmb.*" = Is(EVEX_Vpbroadcastmb2q_xmm_kr, "=x,K"); }
    [I16] -> [D] { "avx512.broadcastmw.*" = Is(EVEX_Vpbroadcastmw2d_xmm_kr, "=x,K"); }

    // Lanes that move.
    [B, B] -> [B] { "avx512.permvar.qi.*" = Is(EVEX_Vpermb_xmm_k1z_xmm_xmmm128, "=x,x1,x0"); }
    [B, B, B] -> [B] { "avx512.vpermi2var.qi.*" = Is(EVEX_Vpermi2b_xmm_k1z_xmm_xmmm128, "+x1,x0,x2"); }
    [B, B, V8] -> [B] {
        "avx512.mask.compress.v16i8" "avx512.mask.compress.v32i8" "avx512.mask.compress.v64i8"
            = Is(EVEX_Vpcompressb_xmmm128_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.expand.v16i8" "avx512.mask.expand.v32i8" "avx512.mask.expand.v64i8"
            = Is(EVEX_Vpexpandb_xmm_k1z_xmmm128, "+x1,x0,k2");
    }
    [W, W] -> [W] { "avx512.permvar.hi.*" = Is(EVEX_Vpermw_xmm_k1z_xmm_xmmm128, "=x,x1,x0"); }
    [W, W, W] -> [W] { "avx512.vpermi2var.hi.*" = Is(EVEX_Vpermi2w_xmm_k1z_xmm_xmmm128, "+x1,x0,x2"); }
    [W, W, V16] -> [W] {
        "avx512.mask.compress.v8i16" "avx512.mask.compress.v16i16" "avx512.mask.compress.v32i16"
            = Is(EVEX_Vpcompressw_xmmm128_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.expand.v8i16" "avx512.mask.expand.v16i16" "avx512.mask.expand.v32i16"
            = Is(EVEX_Vpexpandw_xmm_k1z_xmmm128, "+x1,x0,k2");
    }
    [D, D] -> [D] {
        "" "avx512.permvar.si.256" "avx512.permvar.si.512" = Is(EVEX_Vpermd_ymm_k1z_ymm_ymmm256b32, "=x,x1,x0");
    }
    [D, D, D] -> [D] { "avx512.vpermi2var.d.*" = Is(EVEX_Vpermi2d_xmm_k1z_xmm_xmmm128b32, "+x1,x0,x2"); }
    [D, D, V32] -> [D] {
        "avx512.mask.compress.v4i32" "avx512.mask.compress.v8i32" "avx512.mask.compress.v16i32"
            = Is(EVEX_Vpcompressd_xmmm128_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.expand.v4i32" "avx512.mask.expand.v8i32" "avx512.mask.expand.v16i32"
            = Is(EVEX_Vpexpandd_xmm_k1z_xmmm128, "+x1,x0,k2");
    }
    [Q, Q] -> [Q] {
        "" "avx512.permvar.di.256" "avx512.permvar.di.512" = Is(EVEX_Vpermq_ymm_k1z_ymm_ymmm256b64, "=x,x1,x0");
    }
    [Q, Q, Q] -> [Q] { "avx512.vpermi2var.q.*" = Is(EVEX_Vpermi2q_xmm_k1z_xmm_xmmm128b64, "+x1,x0,x2"); }
    [Q, Q, V64] -> [Q] {
        "avx512.mask.compress.v2i64" "avx512.mask.compress.v4i64" "avx512.mask.compress.v8i64"
            = Is(EVEX_Vpcompressq_xmmm128_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.expand.v2i64" "avx512.mask.expand.v4i64" "avx512.mask.expand.v8i64"
            = Is(EVEX_Vpexpandq_xmm_k1z_xmmm128, "+x1,x0,k2");
    }
    [PS, D] -> [PS] {
        "" "avx512.permvar.sf.256" "avx512.permvar.sf.512" = Is(EVEX_Vpermps_ymm_k1z_ymm_ymmm256b32, "=x,x1,x0");
    }
    [PS, D, PS] -> [PS] { "avx512.vpermi2var.ps.*" = Is(EVEX_Vpermi2ps_xmm_k1z_xmm_xmmm128b32, "+x1,x0,x2"); }
    [PS, PS, V32] -> [PS] {
        "avx512.mask.compress.v4f32" "avx512.mask.compress.v8f32" "avx512.mask.compress.v16f32"
            = Is(EVEX_Vcompressps_xmmm128_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.expand.v4f32" "avx512.mask.expand.v8f32" "avx512.mask.expand.v16f32"
            = Is(EVEX_Vexpandps_xmm_k1z_xmmm128, "+x1,x0,k2");
    }
    [PD, Q] -> [PD] {
        "" "avx512.permvar.df.256" "avx512.permvar.df.512" = Is(EVEX_Vpermpd_ymm_k1z_ymm_ymmm256b64, "=x,x1,x0");
    }
    [PD, Q, PD] -> [PD] { "avx512.vpermi2var.pd.*" = Is(EVEX_Vpermi2pd_xmm_k1z_xmm_xmmm128b64, "+x1,x0,x2"); }
    [PD, PD, V64] -> [PD] {
        "avx512.mask.compress.v2f64" "avx512.mask.compress.v4f64" "avx512.mask.compress.v8f64"
            = Is(EVEX_Vcompresspd_xmmm128_k1z_xmm, "+x1,x0,k2");
        "avx512.mask.expand.v2f64" "avx512.mask.expand.v4f64" "avx512.mask.expand.v8f64"
            = Is(EVEX_Vexpandpd_xmm_k1z_xmmm128, "+x1,x0,k2");
    }
    [V16, V16] -> [V16] { "avx512.kadd.b" = Is(VEX_Kaddb_kr_kr_kr, "=K,K,K"); }
    [V16, V16] -> [I32] {
        "avx512.ktestc.b" = Is(VEX_Ktestb_kr_kr, "K,K,=@ccc");
        "avx512.ktestz.b" = Is(VEX_Ktestb_kr_kr, "K,K,=@ccz");
    }
    [V8, V8] -> [V8] { "avx512.kadd.w" = Is(VEX_Kaddw_kr_kr_kr, "=K,K,K"); }
    [V8, V8] -> [I32] {
        "avx512.ktestc.w" = Is(VEX_Ktestw_kr_kr, "K,K,=@ccc");
        "avx512.ktestz.w" = Is(VEX_Ktestw_kr_kr, "K,K,=@ccz");
    }
    [V8, V8] -> [V8] { "" "avx512.kadd.d" = Is(VEX_Kaddd_kr_kr_kr, "=K,K,K"); }
    [V8, V8] -> [I32] {
        "" "avx512.ktestc.d" = Is(VEX_Ktestd_kr_kr, "K,K,=@ccc");
        "" "avx512.ktestz.d" = Is(VEX_Ktestd_kr_kr, "K,K,=@ccz");
    }
    [V8, V8] -> [V8] { "" "" "avx512.kadd.q" = Is(VEX_Kaddq_kr_kr_kr, "=K,K,K"); }
    [V8, V8] -> [I32] {
        "" "" "avx512.ktestc.q" = Is(VEX_Ktestq_kr_kr, "K,K,=@ccc");
        "" "" "avx512.ktestz.q" = Is(VEX_Ktestq_kr_kr, "K,K,=@ccz");
    }

    // Gathers and scatters, each with a vector as its mask and in an older form with an integer.
    [PS, PTR, D, V32, I32] -> [PS] {
        "avx512.mask.gather3siv4.sf" "avx512.mask.gather3siv8.sf" "avx512.mask.gather.dps.512" = Gather;
    }
    [PTR, V32, D, PS, I32] -> [] {
        "avx512.mask.scattersiv4.sf" "avx512.mask.scattersiv8.sf" "avx512.mask.scatter.dps.512" = Scatter;
    }
    [PS, PTR, D, K32, I32] -> [PS] { "avx512.gather3siv4.sf" "avx512.gather3siv8.sf" "avx512.gather.dps.512" = Gather; }
    [PTR, K32, D, PS, I32] -> [] { "avx512.scattersiv4.sf" "avx512.scattersiv8.sf" "avx512.scatter.dps.512" = Scatter; }
    [D, PTR, D, V32, I32] -> [D] {
        "avx512.mask.gather3siv4.si" "avx512.mask.gather3siv8.si" "avx512.mask.gather.dpi.512" = Gather;
    }
    [PTR, V32, D, D, I32] -> [] {
        "avx512.mask.scattersiv4.si" "avx512.mask.scattersiv8.si" "avx512.mask.scatter.dpi.512" = Scatter;
    }
    [D, PTR, D, K32, I32] -> [D] { "avx512.gather3siv4.si" "avx512.gather3siv8.si" "avx512.gather.dpi.512" = Gather; }
    [PTR, K32, D, D, I32] -> [] { "avx512.scattersiv4.si" "avx512.scattersiv8.si" "avx512.scatter.dpi.512" = Scatter; }
    [PD, PTR, D_HALF, V64, I32] -> [PD] {
        "avx512.mask.gather3siv2.df" "avx512.mask.gather3siv4.df" "avx512.mask.gather.dpd.512" = Gather;
    }
    [PTR, V64, D_HALF, PD, I32] -> [] {
        "avx512.mask.scattersiv2.df" "avx512.mask.scattersiv4.df" "avx512.mask.scatter.dpd.512" = Scatter;
    }
    [PD, PTR, D_HALF, K64, I32] -> [PD] {
        "avx512.gather3siv2.df" "avx512.gather3siv4.df" "avx512.gather.dpd.512" = Gather;
    }
    [PTR, K64, D_HALF, PD, I32] -> [] {
        "avx512.scattersiv2.df" "avx512.scattersiv4.df" "avx512.scatter.dpd.512" = Scatter;
    }
    [Q, PTR, D_HALF, V64, I32] -> [Q] {
        "avx512.mask.gather3siv2.di" "avx512.mask.gather3siv4.di" "avx512.mask.gather.dpq.512" = Gather;
    }
    [PTR, V64, D_HALF, Q, I32] -> [] {
        "avx512.mask.scattersiv2.di" "avx512.mask.scattersiv4.di" "avx512.mask.scatter.dpq.512" = Scatter;
    }
    [Q, PTR, D_HALF, K64, I32] -> [Q] {
        "avx512.gather3siv2.di" "avx512.gather3siv4.di" "avx512.gather.dpq.512" = Gather;
    }
    [PTR, K64, D_HALF, Q, I32] -> [] {
        "avx512.scattersiv2.di" "avx512.scattersiv4.di" "avx512.scatter.dpq.512" = Scatter;
    }
    [PS_HALF, PTR, Q, V64, I32] -> [PS_HALF] {
        "avx512.mask.gather3div4.sf" "avx512.mask.gather3div8.sf" "avx512.mask.gather.qps.512" = Gather;
    }
    [PTR, V64, Q, PS_HALF, I32] -> [] {
        "avx512.mask.scatterdiv4.sf" "avx512.mask.scatterdiv8.sf" "avx512.mask.scatter.qps.512" = Scatter;
    }
    [PS_HALF, PTR, Q, K64, I32] -> [PS_HALF] {
        "avx512.gather3div4.sf" "avx512.gather3div8.sf" "avx512.gather.qps.512" = Gather;
    }
    [PTR, K64, Q, PS_HALF, I32] -> [] {
        "avx512.scatterdiv4.sf" "avx512.scatterdiv8.sf" "avx512.scatter.qps.512" = Scatter;
    }
    [D_HALF, PTR, Q, V64, I32] -> [D_HALF] {
        "avx512.mask.gather3div4.si" "avx512.mask.gather3div8.si" "avx512.mask.gather.qpi.512" = Gather;
    }
    [PTR, V64, Q, D_HALF, I32] -> [] {
        "avx512.mask.scatterdiv4.si" "avx512.mask.scatterdiv8.si" "avx512.mask.scatter.qpi.512" = Scatter;
    }
    [D_HALF, PTR, Q, K64, I32] -> [D_HALF] {
        "avx512.gather3div4.si" "avx512.gather3div8.si" "avx512.gather.qpi.512" = Gather;
    }
    [PTR, K64, Q, D_HALF, I32] -> [] {
        "avx512.scatterdiv4.si" "avx512.scatterdiv8.si" "avx512.scatter.qpi.512" = Scatter;
    }
    [PD, PTR, Q, V64, I32] -> [PD] {
        "avx512.mask.gather3div2.df" "avx512.mask.gather3div4.df" "avx512.mask.gather.qpd.512" = Gather;
    }
    [PTR, V64, Q, PD, I32] -> [] {
        "avx512.mask.scatterdiv2.df" "avx512.mask.scatterdiv4.df" "avx512.mask.scatter.qpd.512" = Scatter;
    }
    [PD, PTR, Q, K64, I32] -> [PD] { "avx512.gather3div2.df" "avx512.gather3div4.df" "avx512.gather.qpd.512" = Gather; }
    [PTR, K64, Q, PD, I32] -> [] { "avx512.scatterdiv2.df" "avx512.scatterdiv4.df" "avx512.scatter.qpd.512" = Scatter; }
    [Q, PTR, Q, V64, I32] -> [Q] {
        "avx512.mask.gather3div2.di" "avx512.mask.gather3div4.di" "avx512.mask.gather.qpq.512" = Gather;
    }
    [PTR, V64, Q, Q, I32] -> [] {
        "avx512.mask.scatterdiv2.di" "avx512.mask.scatterdiv4.di" "avx512.mask.scatter.qpq.512" = Scatter;
    }
    [Q, PTR, Q, K64, I32] -> [Q] { "avx512.gather3div2.di" "avx512.gather3div4.di" "avx512.gather.qpq.512" = Gather; }
    [PTR, K64, Q, Q, I32] -> [] { "avx512.scatterdiv2.di" "avx512.scatterdiv4.di" "avx512.scatter.qpq.512" = Scatter; }
};
