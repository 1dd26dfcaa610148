//! Every x86 target feature of LLVM 14 to 23: tracked, harmless or refused.

/// Each row is a flag, its name in LLVM, and what it implies directly, which must stand above it.
macro_rules! tracked {
    ($($flag:ident = $name:literal $(: $($implied:ident)+)?;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum FeatureBit { $($flag),* }

        bitflags::bitflags! {
            /// The instructions that a function may use, and the modes that it is compiled in.
            #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
            pub struct Features: u64 {
                $(const $flag = 1 << FeatureBit::$flag as u32;)*
            }
        }

        const TRACKED: &[(Features, &[u8], Features)] =
            &[$((Features::$flag, $name, Features::empty()$($(.union(Features::$implied))+)?)),*];

        pub fn meaning(name: &[u8]) -> Option<FeatureMeaning> {
            match name {
                $($name => const {
                    let flag = Features::$flag;
                    Some(FeatureMeaning::Tracked { implied: flag.with_implied(), dependents: flag.with_dependents() })
                })*
                _ => untracked(name),
            }
        }
    };
}

tracked! {
    X87 = b"x87";
    CMOV = b"cmov";
    // `bswap`, `cmpxchg` and `xadd`. LLVM has no name for them.
    I486 = b"i486";
    CX8 = b"cx8": I486;
    NOPL = b"nopl";
    MMX = b"mmx";
    FXSR = b"fxsr";
    SSE = b"sse";
    SSE2 = b"sse2": SSE;
    SSE3 = b"sse3": SSE2;
    SSSE3 = b"ssse3": SSE3;
    SSE4_1 = b"sse4.1": SSSE3;
    SSE4_2 = b"sse4.2": SSE4_1;
    SSE4A = b"sse4a": SSE3;
    CRC32 = b"crc32";
    POPCNT = b"popcnt";
    LZCNT = b"lzcnt";
    BMI = b"bmi";
    BMI2 = b"bmi2";
    ADX = b"adx";
    MOVBE = b"movbe";
    AES = b"aes": SSE2;
    PCLMUL = b"pclmul": SSE2;
    SHA = b"sha": SSE2;
    GFNI = b"gfni": SSE2;
    AVX = b"avx": SSE4_2;
    F16C = b"f16c": AVX;
    FMA = b"fma": AVX;
    AVX2 = b"avx2": AVX;
    VAES = b"vaes": AES AVX2;
    VPCLMULQDQ = b"vpclmulqdq": PCLMUL AVX;
    AVX512F = b"avx512f": F16C FMA AVX2;
    AVX512BW = b"avx512bw": AVX512F;
    AVX512VL = b"avx512vl": AVX512F;
    PRFCHW = b"prfchw";
    RDRND = b"rdrnd";
    RDSEED = b"rdseed";
    RDPID = b"rdpid";
    XSAVE = b"xsave";
    XSAVEC = b"xsavec": XSAVE;
    XSAVEOPT = b"xsaveopt": XSAVE;
    XSAVES = b"xsaves": XSAVE;
    CLFLUSHOPT = b"clflushopt";
    CLWB = b"clwb";
    PKU = b"pku";
    RTM = b"rtm";
    SHSTK = b"shstk";
    INVPCID = b"invpcid";
    WBNOINVD = b"wbnoinvd";
    SERIALIZE = b"serialize";
    WAITPKG = b"waitpkg";
    SOFT_FLOAT = b"soft-float";
    RETPOLINE_CALLS = b"retpoline-indirect-calls";
    RETPOLINE_BRANCHES = b"retpoline-indirect-branches";
    EXTERNAL_THUNKS = b"retpoline-external-thunk": RETPOLINE_CALLS;
    SLS_RETURNS = b"harden-sls-ret";
    SLS_JUMPS = b"harden-sls-ijmp";
}

#[derive(Clone, Copy)]
pub enum FeatureMeaning {
    /// Both sets hold the feature itself.
    Tracked {
        implied: Features,
        dependents: Features,
    },
    /// Code that ignores it is right.
    Harmless {
        implied: Features,
    },
    Refused(&'static str),
}

#[rustfmt::skip]
fn untracked(name: &[u8]) -> Option<FeatureMeaning> {
    use FeatureMeaning::Refused;
    macro_rules! harmless {
        ($($implied:ident),*) => {
            const { FeatureMeaning::Harmless { implied: Features::empty()$(.union(Features::$implied))*.with_implied() } }
        };
    }
    Some(match name {
        b"lvi-cfi" | b"lvi-load-hardening" | b"seses" => Refused("this hardening is not implemented"),
        b"retpoline" => harmless!(RETPOLINE_CALLS, RETPOLINE_BRANCHES),
        b"16bit-mode" | b"64bit-mode" | b"x32" => Refused("the target triple decides the mode"),
        // These matter only in 64-bit mode, or are always so in 32-bit mode.
        b"32bit-mode" | b"64bit" | b"amx-avx512" | b"amx-bf16" | b"amx-complex" | b"amx-fp16" | b"amx-fp8" | b"amx-int8"
        | b"amx-movrs" | b"amx-tf32" | b"amx-tile" | b"ccmp" | b"cf" | b"cmpccxadd" | b"egpr" | b"fsgsbase"
        | b"inline-asm-use-gpr32" | b"ndd" | b"nf" | b"ppx" | b"prefetchi" | b"push2pop2" | b"sahf" | b"tagged-globals"
        | b"uintr" | b"usermsr" | b"zu" | b"apxf" | b"jmpabs" | b"amx-transpose" => harmless!(),
        // These only tune for speed.
        b"allow-light-256-bit" | b"branch-hint" | b"branchfusion" | b"ermsb" | b"false-deps-getmant"
        | b"false-deps-lzcnt-tzcnt" | b"false-deps-mulc" | b"false-deps-mullq" | b"false-deps-perm"
        | b"false-deps-popcnt" | b"false-deps-range" | b"fast-11bytenop" | b"fast-15bytenop" | b"fast-7bytenop"
        | b"fast-bextr" | b"fast-dpwssd" | b"fast-gather" | b"fast-hops" | b"fast-imm16" | b"fast-lzcnt" | b"fast-movbe"
        | b"fast-scalar-fsqrt" | b"fast-scalar-shift-masks" | b"fast-shld-rotate" | b"fast-variable-crosslane-shuffle"
        | b"fast-variable-perlane-shuffle" | b"fast-vector-fsqrt" | b"fast-vector-shift-masks"
        | b"faster-shift-than-shuffle" | b"fsrm" | b"idivl-to-divb" | b"idivq-to-divl" | b"lea-sp" | b"lea-uses-ag"
        | b"macrofusion" | b"no-bypass-delay" | b"no-bypass-delay-blend" | b"no-bypass-delay-mov"
        | b"no-bypass-delay-shuffle" | b"pad-short-functions" | b"prefer-128-bit" | b"prefer-256-bit"
        | b"prefer-legacy-setcc" | b"prefer-mask-registers" | b"prefer-movmsk-over-vtest" | b"prefer-no-gather"
        | b"prefer-no-scatter" | b"sbb-dep-breaking" | b"slow-3ops-lea" | b"slow-incdec" | b"slow-lea" | b"slow-pmaddwd"
        | b"slow-pmulld" | b"slow-pmullq" | b"slow-shld" | b"slow-two-mem-ops" | b"slow-unaligned-mem-16"
        | b"slow-unaligned-mem-32" | b"tuning-fast-imm-vector-shift" | b"use-glm-div-sqrt-costs"
        | b"use-slm-arith-costs" | b"vzeroupper" | b"use-aa" => harmless!(),
        // These allow instructions that are never selected. What they imply still counts.
        b"cldemote" | b"clzero" | b"enqcmd" | b"evex512" | b"hreset" | b"lwp" | b"movdir64b" | b"movdiri" | b"movrs"
        | b"mwaitx" | b"pconfig" | b"ptwrite" | b"raoint" | b"rdpru" | b"sgx" | b"sse-unaligned-mem" | b"tbm"
        | b"tsxldtrk" | b"3dnow" | b"3dnowa" | b"prefetchwt1" => harmless!(),
        b"avx10.1" | b"avx10.1-512" | b"avx10.2" | b"avx10.2-512" | b"avx10.1-256" | b"avx10.2-256"
        => harmless!(AVX512BW, AVX512VL),
        b"avx512bf16" | b"avx512bitalg" | b"avx512fp16" | b"avx512vbmi" | b"avx512vbmi2" | b"avx512bmm"
        => harmless!(AVX512BW),
        b"avx512cd" | b"avx512dq" | b"avx512ifma" | b"avx512vnni" | b"avx512vp2intersect" | b"avx512vpopcntdq"
        | b"avx512er" | b"avx512pf" => harmless!(AVX512F),
        b"avxifma" | b"avxneconvert" | b"avxvnni" | b"avxvnniint16" | b"avxvnniint8" | b"sha512" | b"sm4"
        => harmless!(AVX2),
        b"cx16" => harmless!(CX8),
        b"fma4" | b"xop" => harmless!(SSE4A, AVX),
        b"kl" | b"widekl" => harmless!(SSE2),
        b"sm3" => harmless!(AVX),
        _ => return None,
    })
}

impl Features {
    /// Ways of compiling, which no processor has or lacks.
    pub const MODES: Self = Self::SOFT_FLOAT.union(Self::HARDENING);
    const RETPOLINES: Self = Self::RETPOLINE_CALLS.union(Self::RETPOLINE_BRANCHES);
    pub const HARDENING: Self =
        Self::RETPOLINES.union(Self::EXTERNAL_THUNKS).union(Self::SLS_RETURNS).union(Self::SLS_JUMPS);

    /// Either kind covers both calls and branches.
    #[inline]
    pub fn has_retpolines(self) -> bool {
        self.intersects(Self::RETPOLINES)
    }

    /// These, and all that they imply.
    pub const fn with_implied(mut self) -> Self {
        let mut rows = TRACKED;
        while let [above @ .., (flag, _, implied)] = rows {
            if self.contains(*flag) {
                self = self.union(*implied);
            }
            rows = above;
        }
        self
    }

    /// These, and all that imply one of them.
    pub const fn with_dependents(mut self) -> Self {
        let mut rows = TRACKED;
        while let [(flag, _, implied), below @ ..] = rows {
            if self.intersects(*implied) {
                self = self.union(*flag);
            }
            rows = below;
        }
        self
    }

    /// As LLVM spells them.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        TRACKED.iter().filter(move |(flag, ..)| self.contains(*flag)).flat_map(|(_, name, _)| str::from_utf8(name))
    }
}
