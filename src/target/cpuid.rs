//! What an instruction asks of the processor, from iced-x86's CPUID data.

use iced_x86::{Code, CpuidFeature, Mnemonic};

use super::Features;

impl Features {
    /// Those without which the instruction faults, or does something else.
    pub fn needed_by(code: Code) -> Self {
        if code.mnemonic() == Mnemonic::Crc32 {
            // It came with SSE4.2, but LLVM lets a kernel have it without the vector registers.
            return Self::CRC32;
        }
        code.cpuid_features().iter().map(|&feature| of_cpuid(feature)).collect()
    }
}

fn of_cpuid(feature: CpuidFeature) -> Features {
    macro_rules! features {
        ($($same:ident)*; $($($cpuid:ident)|+ => $own:ident,)*) => {
            match feature {
                $(CpuidFeature::$same => Features::$same,)*
                $($(CpuidFeature::$cpuid)|+ => Features::$own,)*
                // All processors have it, or run it as a no-op, or LLVM has no name for it that is tracked.
                _ => Features::empty(),
            }
        };
    }
    features! {
        CMOV CX8 MMX FXSR SSE SSE2 SSE3 SSSE3 SSE4_1 SSE4_2 SSE4A POPCNT LZCNT BMI2 ADX MOVBE AES SHA GFNI AVX F16C FMA
        AVX2 VAES VPCLMULQDQ AVX512F AVX512BW AVX512VL RDSEED RDPID XSAVE XSAVEC XSAVEOPT XSAVES CLFLUSHOPT CLWB PKU RTM
        INVPCID WBNOINVD SERIALIZE WAITPKG;
        INTEL486 => I486,
        FPU | FPU287 | FPU387 => X87,
        MULTIBYTENOP => NOPL,
        CLFSH => SSE2,
        MONITOR => SSE3,
        BMI1 => BMI,
        PCLMULQDQ => PCLMUL,
        PREFETCHW => PRFCHW,
        RDRAND => RDRND,
        CET_SS => SHSTK,
    }
}
