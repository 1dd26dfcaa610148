//! The intrinsics that survive parsing. Operands are LLVM's, and their types pick the overload.
//! Those that do nothing (`lifetime`, `assume`, `dbg`) or return an operand (`expect`) are gone by then.

macro_rules! intrinsics {
    (pure { $($pure:ident = $pure_name:literal,)* } effects { $($other:ident = $other_name:literal,)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Intrinsic {
            $($pure,)*
            $($other,)*
        }

        impl Intrinsic {
            /// Each with its name, less `llvm.` and the overload suffixes.
            pub const ALL: &[(Self, &str)] = &[$((Self::$pure, $pure_name),)* $((Self::$other, $other_name),)*];

            pub fn name(self) -> &'static str {
                Self::ALL[self as usize].1
            }

            pub fn has_effect(self) -> bool {
                matches!(self, $(Self::$other)|*)
            }
        }
    };
}

intrinsics! {
    pure {
        SAddWithOverflow = "sadd.with.overflow",
        UAddWithOverflow = "uadd.with.overflow",
        SSubWithOverflow = "ssub.with.overflow",
        USubWithOverflow = "usub.with.overflow",
        SMulWithOverflow = "smul.with.overflow",
        UMulWithOverflow = "umul.with.overflow",
        Abs = "abs",
        SMin = "smin",
        SMax = "smax",
        UMin = "umin",
        UMax = "umax",
        SCmp = "scmp",
        UCmp = "ucmp",
        Ctlz = "ctlz",
        Cttz = "cttz",
        Ctpop = "ctpop",
        Bswap = "bswap",
        BitReverse = "bitreverse",
        Fshl = "fshl",
        Fshr = "fshr",
        SAddSat = "sadd.sat",
        UAddSat = "uadd.sat",
        SSubSat = "ssub.sat",
        USubSat = "usub.sat",
        SShlSat = "sshl.sat",
        UShlSat = "ushl.sat",
        PtrMask = "ptrmask",
        Sqrt = "sqrt",
        Fabs = "fabs",
        CopySign = "copysign",
        Fma = "fma",
        FMulAdd = "fmuladd",
        MinNum = "minnum",
        MaxNum = "maxnum",
        Minimum = "minimum",
        Maximum = "maximum",
        MinimumNum = "minimumnum",
        MaximumNum = "maximumnum",
        Canonicalize = "canonicalize",
        IsFpClass = "is.fpclass",
        FpToSiSat = "fptosi.sat",
        FpToUiSat = "fptoui.sat",
        Floor = "floor",
        Ceil = "ceil",
        Trunc = "trunc",
        Rint = "rint",
        NearbyInt = "nearbyint",
        Round = "round",
        RoundEven = "roundeven",
        Lround = "lround",
        Llround = "llround",
        Lrint = "lrint",
        Llrint = "llrint",
        Sin = "sin",
        Cos = "cos",
        Tan = "tan",
        Asin = "asin",
        Acos = "acos",
        Atan = "atan",
        Atan2 = "atan2",
        Sinh = "sinh",
        Cosh = "cosh",
        Tanh = "tanh",
        SinCos = "sincos",
        Exp = "exp",
        Exp2 = "exp2",
        Exp10 = "exp10",
        Log = "log",
        Log2 = "log2",
        Log10 = "log10",
        Pow = "pow",
        Powi = "powi",
        Ldexp = "ldexp",
        Frexp = "frexp",
        Modf = "modf",
        ReduceAdd = "vector.reduce.add",
        ReduceMul = "vector.reduce.mul",
        ReduceAnd = "vector.reduce.and",
        ReduceOr = "vector.reduce.or",
        ReduceXor = "vector.reduce.xor",
        ReduceSMin = "vector.reduce.smin",
        ReduceSMax = "vector.reduce.smax",
        ReduceUMin = "vector.reduce.umin",
        ReduceUMax = "vector.reduce.umax",
        ReduceFAdd = "vector.reduce.fadd",
        ReduceFMul = "vector.reduce.fmul",
        ReduceFMin = "vector.reduce.fmin",
        ReduceFMax = "vector.reduce.fmax",
        ReduceFMinimum = "vector.reduce.fminimum",
        ReduceFMaximum = "vector.reduce.fmaximum",
        CttzElts = "experimental.cttz.elts",
        ThreadLocalAddress = "threadlocal.address",
        ThreadPointer = "thread.pointer",
        ReturnAddress = "returnaddress",
        FrameAddress = "frameaddress",
        AddressOfReturnAddress = "addressofreturnaddress",
        EhTypeIdFor = "eh.typeid.for",
    }
    effects {
        Memcpy = "memcpy",
        MemcpyInline = "memcpy.inline",
        Memmove = "memmove",
        Memset = "memset",
        MemsetInline = "memset.inline",
        MaskedLoad = "masked.load",
        MaskedStore = "masked.store",
        MaskedGather = "masked.gather",
        MaskedScatter = "masked.scatter",
        VaStart = "va_start",
        VaCopy = "va_copy",
        StackSave = "stacksave",
        StackRestore = "stackrestore",
        Trap = "trap",
        DebugTrap = "debugtrap",
        UbsanTrap = "ubsantrap",
        Prefetch = "prefetch",
        GetRounding = "get.rounding",
        SetRounding = "set.rounding",
        Pin = "icefold.pin",
        Fldcw = "icefold.fldcw",
        Fnstcw = "icefold.fnstcw",
        SjljSetjmp = "eh.sjlj.setjmp",
        SjljLongjmp = "eh.sjlj.longjmp",
        ReadCycleCounter = "readcyclecounter",
        Rdtsc = "x86.rdtsc",
        Xgetbv = "x86.xgetbv",
        Pause = "x86.sse2.pause",
        Lfence = "x86.sse2.lfence",
        Mfence = "x86.sse2.mfence",
        Sfence = "x86.sse.sfence",
        Clflush = "x86.sse2.clflush",
        Ldmxcsr = "x86.sse.ldmxcsr",
        Stmxcsr = "x86.sse.stmxcsr",
    }
}
