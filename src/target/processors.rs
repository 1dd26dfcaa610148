//! Every x86 processor that LLVM names, with those of its features that are tracked.

use super::Features;

/// Each row is a set of features, as an earlier set and what is added to it, and then the processors that have it.
macro_rules! processors {
    ($($set:ident = $base:ident + [$($flag:ident)*]: $($name:literal)+;)*) => {
        $(pub const $set: Features = $base$(.union(Features::$flag))*.with_implied();)*

        pub fn named(name: &[u8]) -> Option<Features> {
            match name {
                $($($name)|+ => Some($set),)*
                _ => None,
            }
        }
    };
}

const NOTHING: Features = Features::empty();

processors! {
    I386 = NOTHING + [X87]: b"i386";
    I486 = I386 + [I486]: b"i486";
    LAKEMONT = NOTHING + [CX8]: b"lakemont";
    I586 = I386 + [CX8]: b"i586" b"pentium";
    WINCHIP_C6 = I486 + [MMX]: b"winchip-c6";
    C3 = I486 + [MMX PRFCHW]: b"c3" b"winchip2";
    I686 = I586 + [CMOV]: b"i686";
    PENTIUM_MMX = I586 + [MMX]: b"pentium-mmx" b"k6" b"pentium_mmx";
    GEODE = PENTIUM_MMX + [PRFCHW]: b"geode" b"k6-2" b"k6-3";
    PENTIUM_PRO = I686 + [NOPL]: b"pentium_pro" b"pentiumpro";
    ATHLON = I686 + [NOPL MMX PRFCHW]: b"athlon" b"athlon-tbird";
    C3_2 = I686 + [MMX FXSR SSE]: b"c3-2";
    PENTIUM2 = I686 + [NOPL MMX FXSR]: b"pentium2" b"pentium_ii";
    PENTIUM3 = PENTIUM2 + [SSE]: b"pentium3" b"pentium3m" b"pentium_iii" b"pentium_iii_no_xmm_regs";
    ATHLON_4 = PENTIUM3 + [PRFCHW]: b"athlon-4" b"athlon-mp" b"athlon-xp";
    PENTIUM4 = PENTIUM3 + [SSE2]: b"pentium4" b"pentium-m" b"pentium4m" b"pentium_4" b"pentium_m" b"x86-64";
    K8 = PENTIUM4 + [PRFCHW]: b"k8" b"athlon-fx" b"athlon64" b"opteron";
    PRESCOTT = PENTIUM4 + [SSE3]: b"prescott" b"nocona" b"pentium_4_sse3" b"yonah";
    ATHLON64_SSE3 = K8 + [SSE3]: b"athlon64-sse3" b"k8-sse3" b"opteron-sse3";
    CORE2 = PRESCOTT + [SSSE3]: b"core2" b"core_2_duo_ssse3";
    BONNELL = CORE2 + [MOVBE]: b"bonnell" b"atom";
    PENRYN = CORE2 + [SSE4_1]: b"penryn" b"core_2_duo_sse4_1";
    AMDFAM10 = I686 + [NOPL FXSR SSE4A POPCNT LZCNT PRFCHW]: b"amdfam10" b"barcelona";
    BTVER1 = AMDFAM10 + [MMX SSSE3]: b"btver1";
    NEHALEM = PENRYN + [SSE4_2 CRC32 POPCNT]: b"nehalem" b"core_i7_sse4_2" b"corei7" b"x86-64-v2";
    WESTMERE = NEHALEM + [PCLMUL]: b"westmere" b"core_aes_pclmulqdq";
    SILVERMONT = WESTMERE + [MOVBE PRFCHW RDRND]: b"silvermont" b"atom_sse4_2" b"slm";
    SANDYBRIDGE = WESTMERE + [AVX XSAVEOPT]: b"sandybridge" b"core_2nd_gen_avx" b"corei7-avx";
    IVYBRIDGE = SANDYBRIDGE + [F16C RDRND]: b"ivybridge" b"core-avx-i" b"core_3rd_gen_avx";
    BDVER1 = WESTMERE + [SSE4A LZCNT AES AVX PRFCHW XSAVE]: b"bdver1";
    X86_64_V3 = NEHALEM + [LZCNT BMI BMI2 MOVBE F16C FMA AVX2 XSAVE]: b"x86-64-v3";
    BDVER2 = BDVER1 + [BMI F16C FMA]: b"bdver2";
    BDVER3 = BDVER2 + [XSAVEOPT]: b"bdver3";
    BTVER2 = BDVER1 + [BMI MOVBE F16C XSAVEOPT]: b"btver2";
    GOLDMONT = SILVERMONT + [AES SHA RDSEED XSAVEC XSAVEOPT XSAVES CLFLUSHOPT]: b"goldmont" b"atom_sse4_2_movbe";
    X86_64_V4 = X86_64_V3 + [AVX512BW AVX512VL]: b"x86-64-v4";
    HASWELL = X86_64_V3 + [PCLMUL RDRND XSAVEOPT INVPCID]: b"haswell" b"core-avx2" b"core_4th_gen_avx"
        b"core_4th_gen_avx_tsx";
    GOLDMONT_PLUS = GOLDMONT + [RDPID]: b"goldmont-plus" b"goldmont_plus";
    BDVER4 = BDVER3 + [BMI2 MOVBE AVX2 RDRND]: b"bdver4";
    TREMONT = GOLDMONT + [GFNI RDPID CLWB]: b"tremont";
    BROADWELL = HASWELL + [ADX PRFCHW RDSEED]: b"broadwell" b"core_5th_gen_avx" b"core_5th_gen_avx_tsx";
    KNL = X86_64_V3 + [ADX AES PCLMUL AVX512F PRFCHW RDRND RDSEED XSAVEOPT]: b"knl" b"knm" b"mic_avx512";
    SKYLAKE = BROADWELL + [AES XSAVEC XSAVES CLFLUSHOPT]: b"skylake";
    ZNVER1 = GOLDMONT + [SSE4A LZCNT BMI BMI2 ADX F16C FMA AVX2]: b"znver1";
    ZNVER2 = ZNVER1 + [RDPID CLWB WBNOINVD]: b"znver2";
    CANNONLAKE = SKYLAKE + [SHA AVX512BW AVX512VL PKU]: b"cannonlake";
    SKYLAKE_AVX512 = SKYLAKE + [AVX512BW AVX512VL CLWB PKU]: b"skylake-avx512" b"cascadelake" b"cooperlake" b"skx"
        b"skylake_avx512";
    ZNVER3 = ZNVER2 + [VAES VPCLMULQDQ PKU INVPCID]: b"znver3";
    ICELAKE_CLIENT = CANNONLAKE + [GFNI VAES VPCLMULQDQ RDPID]: b"icelake-client" b"icelake_client" b"rocketlake";
    ALDERLAKE = SKYLAKE + [SHA GFNI VAES VPCLMULQDQ RDPID CLWB PKU SHSTK SERIALIZE WAITPKG]: b"alderlake" b"arrowlake"
        b"arrowlake-s" b"arrowlake_s" b"clearwaterforest" b"gracemont" b"grandridge" b"lunarlake" b"meteorlake"
        b"pantherlake" b"raptorlake" b"sierraforest" b"wildcatlake";
    ICELAKE_SERVER = ICELAKE_CLIENT + [CLWB WBNOINVD]: b"icelake-server" b"icelake_server";
    TIGERLAKE = ICELAKE_CLIENT + [CLWB SHSTK]: b"tigerlake";
    NOVALAKE = TIGERLAKE + [SERIALIZE WAITPKG]: b"novalake";
    ZNVER4 = ICELAKE_SERVER + [SSE4A SHSTK]: b"znver4" b"znver5";
    SAPPHIRERAPIDS = ICELAKE_SERVER + [SHSTK SERIALIZE WAITPKG]: b"sapphirerapids" b"diamondrapids" b"emeraldrapids"
        b"graniterapids" b"graniterapids-d" b"graniterapids_d";
}

/// The processor that the compiler runs on.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub fn host() -> Features {
    macro_rules! detect {
        ($($flag:ident $name:tt)*) => {
            PENTIUM2$(.union(if std::is_x86_feature_detected!($name) { Features::$flag } else { NOTHING }))*
        };
    }
    detect! {
        SSE "sse" SSE2 "sse2" SSE3 "sse3" SSSE3 "ssse3" SSE4_1 "sse4.1" SSE4_2 "sse4.2" CRC32 "sse4.2" SSE4A "sse4a"
        POPCNT "popcnt" LZCNT "lzcnt" BMI "bmi1" BMI2 "bmi2" ADX "adx" MOVBE "movbe" AES "aes" PCLMUL "pclmulqdq"
        SHA "sha" GFNI "gfni" AVX "avx" F16C "f16c" FMA "fma" AVX2 "avx2" VAES "vaes" VPCLMULQDQ "vpclmulqdq"
        AVX512F "avx512f" AVX512BW "avx512bw" AVX512VL "avx512vl" RDRND "rdrand" RDSEED "rdseed" XSAVE "xsave"
        XSAVEC "xsavec" XSAVEOPT "xsaveopt" XSAVES "xsaves" RTM "rtm"
    }
    .with_implied()
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
pub fn host() -> Features {
    PENTIUM4
}
