//! What a module says about its target: the triple, the data layout, and processors.

use super::lexer::shown;
use crate::ir::{Fault, FunctionFlags, Pos, Result};

const ADVICE: &str = "generate the IR with --target=i686-linux-gnu";

/// Checks a triple, and says whether it names no operating system.
pub fn is_bare_metal(triple: &[u8], pos: Pos) -> Result<bool> {
    const NOT_ELF: [&str; 8] = ["windows", "win32", "mingw", "cygwin", "darwin", "macos", "uefi", "elfiamcu"];
    let triple = shown(triple);
    let mut parts = triple.split('-');
    let x86 = matches!(parts.next(), Some("" | "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986"));
    if !x86 || NOT_ELF.iter().any(|system| triple.contains(system)) {
        let message = format!("this module is for the target '{triple}', not for 32-bit x86 with ELF; {ADVICE}");
        return Err(Fault::at(pos, message));
    }
    let names_system = parts.any(|part| !matches!(part, "" | "pc" | "unknown" | "none" | "elf"));
    Ok(!names_system && (triple.contains("none") || triple.ends_with("elf")))
}

/// Checks a data layout, and gives the alignment of `i128`.
pub fn i128_align(layout: &[u8], pos: Pos) -> Result<u32> {
    let mut align = if layout.is_empty() { 16 } else { 4 };
    for item in layout.split(|&byte| byte == b'-') {
        let mut fields = item.split(|&byte| byte == b':');
        let fits = match (fields.next().unwrap_or_default(), fields.next().unwrap_or_default()) {
            (b"E", _) => false,
            (b"p" | b"p0" | b"i64" | b"f64" | b"f80", bits) => bits == b"32",
            (b"i128", b"128") => {
                align = 16;
                true
            }
            _ => true,
        };
        if !fits {
            let message = format!("this data layout is for another target: 32-bit x86 has no '{}'", shown(item));
            return Err(Fault::at(pos, format!("{message}; {ADVICE}")));
        }
    }
    Ok(align)
}

/// What `"target-cpu"` and `"target-features"` say, in either order.
#[derive(Clone, Copy, Default)]
pub struct Processor {
    cpu_has_sse2: bool,
    cpu_has_avx: bool,
    sse2: Option<bool>,
    avx: Option<bool>,
    pub soft_float: bool,
}

impl Processor {
    pub fn set_cpu(&mut self, cpu: &[u8]) {
        const WITHOUT_SSE2: &str = "generic i386 i486 i586 i686 pentium pentium-mmx pentiumpro pentium2 pentium3 \
            pentium3m lakemont k6 k6-2 k6-3 athlon athlon-tbird athlon-4 athlon-xp athlon-mp geode winchip-c6 \
            winchip2 c3 c3-2";
        const SSE2_WITHOUT_AVX: &str = "pentium4 pentium4m pentium-m yonah prescott nocona core2 penryn bonnell atom \
            silvermont slm goldmont goldmont-plus tremont nehalem corei7 westmere k8 opteron athlon64 athlon-fx \
            k8-sse3 opteron-sse3 athlon64-sse3 amdfam10 barcelona btver1 x86-64 x86-64-v2";
        let is_in = |names: &str| names.split(' ').any(|name| name.as_bytes() == cpu);
        self.cpu_has_sse2 = !cpu.is_empty() && !is_in(WITHOUT_SSE2);
        self.cpu_has_avx = self.cpu_has_sse2 && !is_in(SSE2_WITHOUT_AVX);
    }

    /// Returns a feature that asks for hardening which is not implemented, if there is one.
    pub fn set_features<'a>(&mut self, features: &'a [u8]) -> Option<&'a [u8]> {
        const HARDENING: [&[u8]; 4] = [b"+retpoline", b"+lvi-", b"+seses", b"+harden-sls"];
        const AVX: [&[u8]; 6] = [b"+avx", b"+fma", b"+f16c", b"+xop", b"+vaes", b"+vpclmulqdq"];
        let mut refused = None;
        for feature in features.split(|&byte| byte == b',') {
            let is_in = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| feature.starts_with(prefix));
            match feature {
                b"-sse" | b"-sse2" => (self.sse2, self.avx) = (Some(false), Some(false)),
                b"-sse3" | b"-ssse3" | b"-sse4.1" | b"-sse4.2" | b"-avx" => self.avx = Some(false),
                b"+sse2" | b"+sse3" | b"+ssse3" | b"+sse4.1" | b"+sse4.2" | b"+sse4a" | b"+aes" | b"+pclmul" => {
                    self.sse2 = Some(true);
                }
                b"+soft-float" => self.soft_float = true,
                _ if is_in(&AVX) => (self.sse2, self.avx) = (Some(true), Some(true)),
                _ if is_in(&HARDENING) => refused = Some(feature),
                _ => {}
            }
        }
        refused
    }

    pub fn merge(&mut self, later: Self) {
        self.cpu_has_sse2 |= later.cpu_has_sse2;
        self.cpu_has_avx |= later.cpu_has_avx;
        self.soft_float |= later.soft_float;
        (self.sse2, self.avx) = (later.sse2.or(self.sse2), later.avx.or(self.avx));
    }

    pub fn flags(self) -> FunctionFlags {
        if self.soft_float || self.sse2 == Some(false) {
            return FunctionFlags::NO_SSE2;
        }
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::HAS_SSE2, self.sse2.unwrap_or(self.cpu_has_sse2));
        flags.set(FunctionFlags::HAS_AVX, self.avx.unwrap_or(self.cpu_has_avx));
        flags
    }
}
