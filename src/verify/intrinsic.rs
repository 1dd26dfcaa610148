//! The signature of each intrinsic.

use smallvec::SmallVec;

use super::condition_type;
use super::instruction::{Rules, require};
use crate::ir::{Fault, Intrinsic, Kind, Op, Pos, Result, Shape, Type, Types, Value};

/// What a result or an operand must be. An intrinsic has one type of its own, which the first
/// `Int`, `Float` or `Vector` among its operands sets.
#[derive(Clone, Copy)]
enum Pattern {
    /// An integer, or a vector of them.
    Int,
    Float,
    /// One integer or float.
    Scalar,
    Vector,
    /// A vector of this kind.
    VectorOf(Kind),
    Lane,
    /// Any integers, as many as its own type has lanes.
    OtherInt,
    Mask,
    Pointers,
    AnyInt,
    Any,
    Is(Type),
    /// A constant.
    Fixed(Type),
    Pair(&'static [Pattern; 2]),
}

fn signature(intrinsic: Intrinsic) -> (Pattern, &'static [Pattern]) {
    use {Intrinsic::*, Pattern::*};
    const VOID: Pattern = Is(Type::VOID);
    const PTR: Pattern = Is(Type::PTR);
    const I32: Pattern = Is(Type::I32);
    const FLAG: Pattern = Fixed(Type::I1);
    const NUMBER: Pattern = Fixed(Type::I32);
    match intrinsic {
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow | SMulWithOverflow
        | UMulWithOverflow => (Pair(&[Int, Mask]), &[Int, Int]),
        Abs | Ctlz | Cttz => (Int, &[Int, FLAG]),
        SMin | SMax | UMin | UMax | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => (Int, &[Int, Int]),
        Pdep | Pext => (Int, &[Int, Int]),
        SCmp | UCmp => (OtherInt, &[Int, Int]),
        Ctpop | Bswap | BitReverse => (Int, &[Int]),
        Fshl | Fshr => (Int, &[Int, Int, Int]),
        PtrMask => (Pointers, &[Pointers, Int]),
        Sqrt | Fabs | Canonicalize | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven | Sin | Cos | Tan
        | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10 => (Float, &[Float]),
        CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | Atan2 | Pow => {
            (Float, &[Float, Float])
        }
        Fma | FMulAdd => (Float, &[Float, Float, Float]),
        IsFpClass => (Mask, &[Float, NUMBER]),
        FpToSiSat | FpToUiSat | Lround | Llround | Lrint | Llrint => (OtherInt, &[Float]),
        SinCos | Modf => (Pair(&[Float, Float]), &[Float]),
        Powi => (Float, &[Float, AnyInt]),
        Ldexp => (Float, &[Float, OtherInt]),
        Frexp => (Pair(&[Float, OtherInt]), &[Float]),
        ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMin | ReduceSMax | ReduceUMin
        | ReduceUMax => (Lane, &[VectorOf(Kind::Int)]),
        ReduceFAdd | ReduceFMul => (Lane, &[Lane, VectorOf(Kind::Float)]),
        ReduceFMin | ReduceFMax | ReduceFMinimum | ReduceFMaximum => (Lane, &[VectorOf(Kind::Float)]),
        CttzElts => (AnyInt, &[VectorOf(Kind::Int), FLAG]),
        ThreadLocalAddress => (PTR, &[PTR]),
        ThreadPointer | AddressOfReturnAddress | StackSave => (PTR, &[]),
        ReturnAddress | FrameAddress => (PTR, &[NUMBER]),
        IsConstant => (Is(Type::I1), &[Any]),
        ObjectSize => (AnyInt, &[PTR, Is(Type::I1)]),
        EhTypeIdFor | SjljSetjmp => (I32, &[PTR]),
        EhUnwindInit => (VOID, &[]),
        EhReturn => (VOID, &[I32, PTR]),
        EhDwarfCfa => (PTR, &[I32]),
        Memcpy | MemcpyInline | Memmove => (VOID, &[PTR, PTR, AnyInt, FLAG]),
        Memset | MemsetInline => (VOID, &[PTR, Is(Type::I8), AnyInt, FLAG]),
        MaskedLoad | ExpandLoad => (Vector, &[PTR, Mask, Vector]),
        MaskedStore | CompressStore => (VOID, &[Vector, PTR, Mask]),
        MaskedGather => (Vector, &[Pointers, Mask, Vector]),
        MaskedScatter => (VOID, &[Vector, Pointers, Mask]),
        VaStart | StackRestore | SjljLongjmp | Clflush | Ldmxcsr | Stmxcsr => (VOID, &[PTR]),
        VaCopy => (VOID, &[PTR, PTR]),
        Trap | DebugTrap | LoopTrap | Pause | Lfence | Mfence | Sfence => (VOID, &[]),
        CondLoop => (VOID, &[Is(Type::I1)]),
        UbsanTrap => (VOID, &[Fixed(Type::I8)]),
        Prefetch => (VOID, &[PTR, NUMBER, NUMBER, NUMBER]),
        GetRounding => (I32, &[]),
        SetRounding => (VOID, &[I32]),
        Pin => (Scalar, &[Scalar]),
        Fldcw | Fnstcw => (VOID, &[PTR]),
        ReadCycleCounter | Rdtsc => (Is(Type::I64), &[]),
        Xgetbv => (Is(Type::I64), &[I32]),
    }
}

impl Pattern {
    fn sets_type(self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Scalar | Self::Vector | Self::VectorOf(_))
    }

    fn fits(self, ty: Type, own: Type) -> bool {
        let kind = if ty.kind() == Kind::BFloat { Kind::Float } else { ty.kind() };
        match self {
            Self::Int => ty == own && kind == Kind::Int,
            Self::Float => ty == own && kind == Kind::Float,
            Self::Scalar => ty == own && !ty.is_vector() && matches!(kind, Kind::Int | Kind::Float),
            Self::Vector => ty == own && ty.is_vector(),
            Self::VectorOf(lane) => ty == own && ty.is_vector() && kind == lane,
            Self::Lane => own.is_vector() && ty == own.lane(),
            Self::OtherInt => kind == Kind::Int && ty.lanes() == own.lanes(),
            Self::Mask => ty == condition_type(own),
            Self::Pointers => ty == Type::PTR.with_lanes(own.lanes()),
            Self::Any => true,
            Self::AnyInt => ty.is_int(),
            Self::Is(exactly) | Self::Fixed(exactly) => ty == exactly,
            Self::Pair(_) => false,
        }
    }
}

pub fn intrinsic_signature(types: &Types, intrinsic: Intrinsic, result: Type, given: &[Type], pos: Pos) -> Result<()> {
    let (gives, takes) = signature(intrinsic);
    let own = takes.iter().zip(given).find(|(pattern, _)| pattern.sets_type()).map_or(Type::VOID, |(_, &ty)| ty);
    let all_fit = |patterns: &[Pattern], types: &[Type]| {
        patterns.len() == types.len() && patterns.iter().zip(types).all(|(pattern, &ty)| pattern.fits(ty, own))
    };
    let result_fits = match (gives, types.aggregate(result).map(|aggregate| &aggregate.shape)) {
        (Pattern::Pair(pair), Some(Shape::Struct { fields, packed: false })) => all_fit(pair, fields),
        _ => gives.fits(result, own),
    };
    let width_fits = match intrinsic {
        Intrinsic::Bswap => own.bits().is_multiple_of(16),
        Intrinsic::SCmp | Intrinsic::UCmp => result.bits() > 1,
        _ => true,
    };
    if all_fit(takes, given) && result_fits && width_fits {
        return Ok(());
    }
    Err(Fault::at(pos, format!("the intrinsic 'llvm.{}' does not have this signature", intrinsic.name())))
}

pub(super) fn call(rules: Rules, intrinsic: Intrinsic, ty: Type, args: &[Value], pos: Pos) -> Result<()> {
    let (f, (_, takes)) = (rules.f, signature(intrinsic));
    if rules.is_input {
        let given: SmallVec<[Type; 4]> = args.iter().map(|&arg| f.ty(arg)).collect();
        intrinsic_signature(&rules.module.types, intrinsic, ty, &given, pos)?;
    }
    let mut fixed = takes.iter().zip(args).filter(|(pattern, _)| matches!(pattern, Pattern::Fixed(_)));
    require(
        fixed.all(|(_, &arg)| f.bits_of(arg).is_some()),
        pos,
        "this intrinsic's flags and levels must be constants",
    )?;
    match (intrinsic, args) {
        (Intrinsic::ThreadLocalAddress, &[variable]) => {
            let is_thread_local = matches!(f.op(variable), Op::Symbol(id, 0) if rules.module[id].tls.is_some());
            require(is_thread_local, pos, "llvm.threadlocal.address takes a thread-local global")
        }
        (Intrinsic::EhTypeIdFor, &[info]) => require(
            matches!(f.op(info), Op::Symbol(_, 0)) || f.bits_of(info) == Some(0),
            pos,
            "llvm.eh.typeid.for takes a global or null",
        ),
        _ => Ok(()),
    }
}
