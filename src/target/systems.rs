//! The systems that code is made for, one row each. Passes read a row's fields, and never ask which row it is.

use super::DataLayout;

#[derive(Debug)]
pub struct System {
    /// One triple that names it.
    pub triple: &'static str,
    pub format: ObjectFormat,
    pub toolchain: Toolchain,
    pub layout: DataLayout,
    /// No operating system saves the SSE registers.
    pub freestanding: bool,
    /// The processor is in 16-bit mode, where 32-bit operands and addresses take a prefix.
    pub is_16_bit: bool,
    /// What esp is aligned to at each call.
    pub stack_align: u32,
    /// The stack grows through one guard page, so no frame may skip a page.
    pub needs_stack_probes: bool,
    pub guard: StackGuard,
    pub guard_failure: GuardFailure,
    /// Whether a cdecl function pops the pointer to its result.
    pub callee_pops_sret: bool,
    /// Whether thiscall passes that pointer on the stack, and keeps ecx for `this`.
    pub thiscall_sret_on_stack: bool,
    /// Whether a vector among the arguments of a variadic function is aligned to four bytes only.
    pub packs_variadic_vectors: bool,
    pub exceptions: ExceptionModel,
    /// The libgcc routines that its library has under another name. These pop their arguments.
    pub helpers: &'static [(&'static str, &'static str)],
    /// The maths routines that its libraries lack. Those for `double` stand in.
    pub missing_routines: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ObjectFormat {
    /// With a global offset table for position-independent code, and thread-locals below gs.
    Elf,
    /// With decorated names, import tables, and thread-locals in an array that fs leads to.
    Coff,
}

/// Whose linker and start-up code read the object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Toolchain {
    Gnu,
    Microsoft,
}

/// Where the stack protector's secret is kept.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum StackGuard {
    /// At this offset from gs.
    Thread(i32),
    Variable(&'static str),
    /// Each executable and shared library has its own.
    HiddenVariable(&'static str),
}

impl StackGuard {
    pub const THREAD: Self = Self::Thread(20);
    pub const VARIABLE: Self = Self::Variable("__stack_chk_guard");
}

/// What a function calls when its copy of the secret has changed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GuardFailure {
    /// `__stack_chk_fail`; in position-independent code `__stack_chk_fail_local`, which needs no GOT pointer.
    GnuLocal,
    /// `__stack_chk_fail` alone.
    Gnu,
    /// `__stack_smash_handler`, with a name for the function.
    OpenBsd,
    /// `__security_check_cookie`, with the copy in ecx.
    Microsoft,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ExceptionModel {
    /// Landing pads, which an unwinder finds through `.eh_frame`.
    Dwarf,
    /// Funclets, which the system finds through a list of frames at `fs:0`.
    Funclets,
}

const ELF: System = System {
    triple: "i686-unknown-unknown",
    format: ObjectFormat::Elf,
    toolchain: Toolchain::Gnu,
    layout: DataLayout::SYSTEM_V,
    freestanding: false,
    is_16_bit: false,
    stack_align: 4,
    needs_stack_probes: false,
    guard: StackGuard::VARIABLE,
    guard_failure: GuardFailure::Gnu,
    callee_pops_sret: true,
    thiscall_sret_on_stack: true,
    packs_variadic_vectors: false,
    exceptions: ExceptionModel::Dwarf,
    helpers: &[],
    missing_routines: &[],
};

const WINDOWS: System = System {
    triple: "i686-w64-windows-gnu",
    format: ObjectFormat::Coff,
    layout: DataLayout::MINGW,
    needs_stack_probes: true,
    callee_pops_sret: false,
    thiscall_sret_on_stack: false,
    ..ELF
};

const GNU_LINUX: System = System {
    triple: "i686-unknown-linux-gnu",
    stack_align: 16,
    guard: StackGuard::THREAD,
    guard_failure: GuardFailure::GnuLocal,
    ..ELF
};

pub static LINUX: System = GNU_LINUX;

/// Boot code, as `-m16` makes it.
pub static LINUX_16_BIT: System =
    System { triple: "i386-unknown-linux-code16", freestanding: true, is_16_bit: true, ..GNU_LINUX };

/// FreeBSD, NetBSD, Solaris, Haiku, and any other system with ELF.
pub static GENERIC_ELF: System = ELF;

pub static OPENBSD: System = System {
    triple: "i686-unknown-openbsd",
    guard: StackGuard::HiddenVariable("__guard_local"),
    guard_failure: GuardFailure::OpenBsd,
    ..ELF
};

pub static BARE_METAL: System = System { triple: "i386-unknown-none-elf", freestanding: true, ..ELF };

pub static BARE_METAL_16_BIT: System =
    System { triple: "i386-unknown-none-code16", freestanding: true, is_16_bit: true, ..ELF };

pub static MINGW: System = WINDOWS;

pub static MSVC: System = System {
    triple: "i686-pc-windows-msvc",
    toolchain: Toolchain::Microsoft,
    layout: DataLayout::MSVC,
    guard: StackGuard::Variable("__security_cookie"),
    guard_failure: GuardFailure::Microsoft,
    thiscall_sret_on_stack: true,
    packs_variadic_vectors: true,
    exceptions: ExceptionModel::Funclets,
    helpers: &[("__divdi3", "_alldiv"), ("__udivdi3", "_aulldiv"), ("__moddi3", "_allrem"), ("__umoddi3", "_aullrem")],
    missing_routines: &[
        "__powidf2",
        "__powisf2",
        "acosf",
        "asinf",
        "atan2f",
        "atanf",
        "ceilf",
        "cosf",
        "coshf",
        "expf",
        "floorf",
        "fmodf",
        "frexpf",
        "ldexpf",
        "log10f",
        "logf",
        "modff",
        "powf",
        "sinf",
        "sinhf",
        "sqrtf",
        "tanf",
        "tanhf",
    ],
    ..WINDOWS
};

/// For a module that names no system.
impl Default for &'static System {
    fn default() -> Self {
        &LINUX
    }
}

impl System {
    pub fn is_coff(&self) -> bool {
        self.format == ObjectFormat::Coff
    }
}
