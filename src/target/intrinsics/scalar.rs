//! The intrinsics on general registers, and those that speak to the processor itself.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const ROWS: &[IntrinsicRow] = rows! {
    [I32, I32] -> [I32] {
        "bmi.bextr.32" = Is(VEX_Bextr_r32_rm32_r32, "=r,r,r");
        "bmi.bzhi.32" = Is(VEX_Bzhi_r32_rm32_r32, "=r,r,r");
        "bmi.pdep.32" = Is(VEX_Pdep_r32_r32_rm32, "=r,r,r");
        "bmi.pext.32" = Is(VEX_Pext_r32_r32_rm32, "=r,r,r");
        "sse42.crc32.32.32" = Is(Crc32_r32_rm32, "+r,r");
    }
    [I32, I16] -> [I32] { "sse42.crc32.32.16" = Is(Crc32_r32_rm16, "+r,r"); }
    [I32, I8] -> [I32] { "sse42.crc32.32.8" = Is(Crc32_r32_rm8, "+r,r"); }
    [I8, I32, I32] -> [I8, I32] {
        "addcarry.32" = Carries(Adc_r32_rm32);
        "subborrow.32" = Carries(Sbb_r32_rm32);
    }
    [] -> [I16, I32] {
        "rdrand.16" = Does(Rdrand_r16, "=r,=@ccc");
        "rdseed.16" = Does(Rdseed_r16, "=r,=@ccc");
    }
    [] -> [I32, I32] {
        "rdrand.32" = Does(Rdrand_r32, "=r,=@ccc");
        "rdseed.32" = Does(Rdseed_r32, "=r,=@ccc");
    }

    [] -> [] {
        "avx.vzeroupper" = Does(VEX_Vzeroupper, "~x");
        "avx.vzeroall" = Does(VEX_Vzeroall, "~x");
        "wbinvd" = Does(Wbinvd, "");
        "wbnoinvd" = Does(Wbnoinvd, "");
        "serialize" = Does(Serialize, "");
        "xend" = Does(Xend, "");
        "xsusldtrk" = Does(Xsusldtrk, "");
        "xresldtrk" = Does(Xresldtrk, "");
        "saveprevssp" = Does(Saveprevssp, "");
        "setssbsy" = Does(Setssbsy, "");
    }
    [] -> [I32] {
        "flags.read.u32" = ReadsFlags;
        "rdpid" = Does(Rdpid_r32, "=r");
        "rdpkru" = Does(Rdpkru, "=a,#c,~d");
        "xtest" = Does(Xtest, "=@ccnz");
    }
    [] -> [I64, I32] { "rdtscp" = Does(Rdtscp, "=a,=d,=c"); }
    [I32] -> [I64] {
        "rdpmc" = Does(Rdpmc, "=a,=d,c");
        "rdpru" = Does(Rdpru, "=a,=d,c");
    }
    [I32] -> [I32] { "rdsspd" = Does(Rdsspd_r32, "+r"); }
    [I8] -> [] {
        "int" = Does(Int_imm8, "i");
        "xabort" = Does(Xabort_imm8, "i");
    }
    [I32] -> [] {
        "flags.write.u32" = WritesFlags;
        "wrpkru" = Does(Wrpkru, "a,#c,#d");
        "incsspd" = Does(Incsspd_r32, "r");
        "ptwrite32" = Does(Ptwrite_rm32, "r");
    }
    [I32, I32] -> [] { "sse3.mwait" = Does(Mwait, "c,a"); }
    [I32, I32, I32] -> [] {
        "xsetbv" = Does(Xsetbv, "c,d,a");
        "mwaitx" = Does(Mwaitx, "c,a,b");
    }
    [I32, I32, I32] -> [I8] {
        "tpause" = Does(Tpause_r32, "r,d,a,=@ccc");
        "umwait" = Does(Umwait_r32, "r,d,a,=@ccc");
    }
    [PTR] -> [] {
        "fxsave" = Does(Fxsave_m512byte, "m");
        "fxrstor" = Does(Fxrstor_m512byte, "m,~x");
        "clflushopt" = Does(Clflushopt_m8, "m");
        "clwb" = Does(Clwb_m8, "m");
        "cldemote" = Does(Cldemote_m8, "m");
        "clzero" = Does(Clzerod, "a");
        "umonitor" = Does(Umonitor_r32, "r");
        "rstorssp" = Does(Rstorssp_m64, "m");
        "clrssbsy" = Does(Clrssbsy_m64, "m");
    }
    [PTR, I32] -> [] {
        "directstore32" = Does(Movdiri_m32_r32, "m,r");
        "aadd32" = Does(Aadd_m32_r32, "m,r");
        "aand32" = Does(Aand_m32_r32, "m,r");
        "aor32" = Does(Aor_m32_r32, "m,r");
        "axor32" = Does(Axor_m32_r32, "m,r");
    }
    [I32, PTR] -> [] {
        "invpcid" = Does(Invpcid_r32_m128, "r,m");
        "wrssd" = Does(Wrssd_m32_r32, "m1,r0");
        "wrussd" = Does(Wrussd_m32_r32, "m1,r0");
    }
    [PTR, PTR] -> [] { "movdir64b" = Does(Movdir64b_r32_m512, "r,m"); }
    [PTR, PTR] -> [I8] {
        "enqcmd" = Does(Enqcmd_r32_m512, "r,m,=@ccz");
        "enqcmds" = Does(Enqcmds_r32_m512, "r,m,=@ccz");
    }
    [PTR, I32, I32] -> [] {
        "sse3.monitor" = Does(Monitord, "a,c,d");
        "monitorx" = Does(Monitorxd, "a,c,d");
        "xsave" = Does(Xsave_mem, "m,d,a");
        "xsavec" = Does(Xsavec_mem, "m,d,a");
        "xsaveopt" = Does(Xsaveopt_mem, "m,d,a");
        "xsaves" = Does(Xsaves_mem, "m,d,a");
        "xrstor" = Does(Xrstor_mem, "m,d,a,~x");
        "xrstors" = Does(Xrstors_mem, "m,d,a,~x");
    }
};
