//! Expands the intrinsics and the float operations that the processor lacks, in line or as runtime calls.
//!
//! Needs aggregates flattened and vectors legal, and leaves vector instructions alone. An expansion is
//! plain IR on the same types, however wide. It asks for other builtins through [`Expander::build`], which
//! expands those in turn; each step is to something simpler, so the depth is small and fixed.

mod arithmetic;
mod atomics;
mod bits;
mod convert;
mod extensions;
mod floats;
mod format;
mod libm;
mod library;
mod memory;
mod rounding;
mod scatter;
mod short_floats;

use std::ops::{Deref, DerefMut};

use self::library::Library;
use super::split::Values;
use super::{WORD, runtime};
use crate::ir::{
    BinaryOp, CastOp, Contents, Context, Edge, Editor, Flags, FloatUnit, Function, Inst, Intrinsic, Op, Ordering,
    Result, Type, Value,
};
use crate::target::Features;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let library = Library::new(f, cx);
    if !f.contents.intersects(Contents::BUILTINS | Contents::FLOATS) && library.is_none() {
        return Ok(());
    }
    let (moves_through_sse, mut popcount) = (super::moves_through_sse(f, cx), None);
    let may_expand = |f: &Function, value: Value| match f.op(value) {
        Op::Load(access) | Op::Store(access) => access.ordering != Ordering::NotAtomic,
        Op::Binary(_) => f.ty(value).is_float(),
        Op::Cast(cast) => !matches!(cast, CastOp::Trunc | CastOp::ZExt | CastOp::SExt),
        // It may test a population count, which has been expanded by then.
        Op::Icmp(_) => f.contents.contains(Contents::ALIASES),
        Op::Call(_) => library.is_some(),
        Op::Intrinsic(_) | Op::Overflows(_) | Op::AtomicRmw(..) | Op::CmpXchg(_) | Op::Fcmp(_) | Op::FNeg => true,
        op => matches!(op, Op::Alias),
    };
    Editor::new(f, cx.arena).rewrite_where(may_expand, |editor, value| {
        let Inst { op, flags, .. } = editor.f[value];
        let routine = library.and_then(|library| library.callee(editor.f, value));
        match op {
            // A result of an instruction that has been expanded.
            Op::Alias => {}
            Op::Icmp(_) if popcount.is_none() => editor.keep(value),
            Op::Call(_) if routine.is_none() => editor.keep(value),
            _ => {
                return Expander { editor, cx, flags, moves_through_sse, popcount: &mut popcount }
                    .visit(value, routine);
            }
        }
        Ok(())
    })
}

struct Expander<'s, 'a> {
    editor: &'s mut Editor<'a>,
    cx: &'s Context<'s>,
    /// Of the instruction that is being expanded.
    flags: Flags,
    moves_through_sse: bool,
    /// The latest `ctpop` that was expanded, and its operand.
    popcount: &'s mut Option<[Value; 2]>,
}

impl Expander<'_, '_> {
    #[inline(never)]
    fn visit(&mut self, value: Value, routine: Option<&str>) -> Result<()> {
        use Intrinsic::*;
        let Inst { op, ty, .. } = self.f[value];
        let args = Values::from_slice(self.f.args(value));
        if ty.is_vector() || args.iter().any(|&arg| self.f.ty(arg).is_vector()) {
            self.keep(value);
            return Ok(());
        }
        self.check_segment(value)?;
        let expansion = match op {
            Op::Intrinsic(routine @ (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)) => {
                self.copy_or_fill(routine, &args);
                return Ok(());
            }
            Op::Intrinsic(CondLoop | LoopTrap) => {
                let condition = args.first().copied().unwrap_or_else(|| self.constant(Type::I1, 1));
                self.spin_if(condition);
                return Ok(());
            }
            Op::Intrinsic(VaCopy) => {
                let next = self.load(Type::PTR, args[1], 0, WORD);
                self.store(next, args[0], 0, WORD);
                return Ok(());
            }
            Op::Intrinsic(routine @ (Frexp | Modf)) => {
                self.call_with_two_results(routine, value);
                return Ok(());
            }
            Op::Store(access) => {
                self.atomic_store(args[0], args[1], access);
                return Ok(());
            }
            Op::Intrinsic(SetRounding) => {
                self.set_rounding_mode(args[0]);
                return Ok(());
            }
            Op::Intrinsic(Pin) => None,
            Op::Call(_) => routine.and_then(|name| self.expand_call(name, value)),
            Op::Icmp(predicate) => self.test_single_bit(predicate, args[0], args[1]),
            _ => self.expand(op, ty, &args),
        };
        match expansion {
            Some(expansion) => self.replace(value, expansion),
            None => self.keep(value),
        }
        Ok(())
    }

    /// `None` if the later stages take the instruction as it is.
    fn expand(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        if self.cx.has(Features::SSE4_1)
            && let Some(result) = self.use_extension(op, ty, args)
        {
            return Some(result);
        }
        match op {
            Op::Cast(cast) => self.expand_conversion(cast, args[0], ty),
            Op::Overflows(checked) => self.expand_overflow(checked, args[0], args[1]),
            Op::Load(access) => Some(self.atomic_load(ty, args[0], access)),
            Op::AtomicRmw(update, access) => self.expand_update(update, args[0], args[1], access),
            Op::CmpXchg(access) => self.expand_exchange(args, access),
            Op::Intrinsic(Intrinsic::GetRounding) => Some(self.rounding_mode()),
            Op::Intrinsic(Intrinsic::ReadCycleCounter) => Some(self.emit(Op::Intrinsic(Intrinsic::Rdtsc), ty, &[])),
            _ if args.first().is_some_and(|&first| self.f.ty(first).is_float()) => self.expand_float(op, ty, args),
            Op::Intrinsic(intrinsic) if ty != Type::VOID && !args.is_empty() => {
                self.expand_arithmetic(intrinsic, ty, args).or_else(|| self.expand_bits(intrinsic, ty, args))
            }
            _ => None,
        }
    }

    fn spin_if(&mut self, condition: Value) {
        let (spin, onward) = (self.new_block(&[]), self.new_block(&[]));
        let (rarely, usually) = (self.edge(spin, &[]), self.edge(onward, &[]));
        self.branch(condition, Edge { weight: 1, ..rarely }, Edge { weight: 1 << 20, ..usually });
        self.switch_to(spin);
        self.jump(rarely);
        self.switch_to(onward);
    }

    /// Emits an operation, or its expansion.
    fn build(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.build_keeping(Flags::empty(), op, ty, args)
    }

    /// [`Self::build`], for a step that has some flags of the whole.
    fn build_keeping(&mut self, kept: Flags, op: Op, ty: Type, args: &[Value]) -> Value {
        self.expand(op, ty, args).unwrap_or_else(|| {
            let value = self.emit(op, ty, args);
            self.f[value].flags = self.flags & kept;
            value
        })
    }

    /// Builds an intrinsic whose result has the type of its first operand.
    fn apply(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        self.build(Op::Intrinsic(intrinsic), self.f.ty(args[0]), args)
    }

    /// A soft float or double is passed as an integer, and so may go in registers.
    fn call(&mut self, name: &str, result: Type, args: &[Value]) -> Value {
        let mut args = Values::from_slice(args);
        for arg in &mut args {
            if matches!(self.f.ty(*arg), Type::F32 | Type::F64) && self.is_soft(self.f.ty(*arg)) {
                *arg = self.as_int(*arg);
            }
        }
        runtime::call(self.editor, self.cx.module, name, result, &args)
    }

    fn is_soft(&self, format: Type) -> bool {
        self.cx.float_unit(format) == FloatUnit::Soft
    }

    /// An integer constant of any width in which the bits of `range` are set.
    fn ones(&mut self, ty: Type, range: std::ops::Range<u32>) -> Value {
        let below = |end: u32, word: u32| ((1u64 << end.saturating_sub(32 * word).min(32)) - 1) as u32;
        let words = (0..ty.bits().div_ceil(32)).map(|word| below(range.end, word) & !below(range.start, word));
        self.f.wide_constant(ty, &words.collect::<smallvec::SmallVec<[u32; 4]>>())
    }

    /// The smallest and the largest value of an integer type.
    fn limits(&mut self, ty: Type, signed: bool) -> [Value; 2] {
        let top = ty.bits() - u32::from(signed);
        [self.ones(ty, top..ty.bits()), self.ones(ty, 0..top)]
    }

    /// `a << count`, `a >> count` and so on, which emit nothing for a count of zero at any width.
    fn shift(&mut self, op: BinaryOp, a: Value, count: u32) -> Value {
        if count == 0 { a } else { self.binary_imm(op, a, count.into()) }
    }
}

impl<'a> Deref for Expander<'_, 'a> {
    type Target = Editor<'a>;

    fn deref(&self) -> &Editor<'a> {
        self.editor
    }
}

impl<'a> DerefMut for Expander<'_, 'a> {
    fn deref_mut(&mut self) -> &mut Editor<'a> {
        self.editor
    }
}
