//! What is inferred from a function's body: its size, whether it can be inlined, and its effects.

use crate::analysis::alias::{self, Aliases, Transfer};
use crate::analysis::objects::Object;
use crate::analysis::{cfg, purity};
use crate::config::Optimizations;
use crate::ir::{
    Block, CallFlags, Contents, Context, FuncletOp, Function, FunctionFlags, Intrinsic, Linkage, Op, ParamFlags, Type,
    Value,
};
use crate::opt::evaluate;
use crate::target::Features;

/// Parameters that only a real call can pass.
pub const TIED_TO_FRAME: ParamFlags = ParamFlags::NEST.union(ParamFlags::INALLOCA);

/// Each caller with other features looks through them all.
const MOST_WANTED_FEATURES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inlinability {
    Never,
    /// Only where the input demands it.
    IfForced,
    Freely,
}

#[derive(Clone)]
pub struct Summary {
    pub inlinability: Inlinability,
    /// See [`evaluate::cost`].
    pub cost: u32,
    /// The bytes of its slots.
    pub frame: u32,
    /// How many functions deep it holds bodies that were inlined only because they had one use.
    pub depth: u32,
    /// The blocks that an edge leads back to, in order.
    pub headers: Vec<Block>,
    /// What holds of every call.
    pub promises: CallFlags,
    /// A bit for each of the first parameters whose pointer does not outlast the call, and whose address tells nothing.
    pub uncaptured: u32,
    /// The features of the functions that it calls and cannot inline for want of them; a few, each once.
    pub wanted_features: Vec<Features>,
    /// Whether it makes a call with a vector, whose place depends on the caller's features.
    pub passes_vectors: bool,
}

impl Summary {
    /// Of a function whose blocks are numbered in order.
    pub fn new(f: &Function, depth: u32, cx: &Context) -> Self {
        let instructions = || f.order.iter().flat_map(|&block| f.body(block)).copied();
        let calls = || instructions().filter(|&value| matches!(f.op(value), Op::Call(_)));
        let is_header = cfg::retreating_targets(f, cx.arena);
        Self {
            inlinability: instructions().map(|value| inlinability(f, value)).fold(own_inlinability(f, cx), Ord::min),
            cost: instructions().map(|value| evaluate::cost(f, value)).sum(),
            frame: f.slots.values().fold(0, |bytes, slot| bytes.saturating_add(slot.size)),
            depth,
            headers: f.order.iter().copied().filter(|&block| is_header[block]).collect(),
            promises: CallFlags::empty(),
            uncaptured: 0,
            wanted_features: wanted_features(f, calls(), cx),
            passes_vectors: f.contents.contains(Contents::VECTORS)
                && calls().any(|call| f.args(call).iter().chain([&call]).any(|&it| f.ty(it).is_vector())),
        }
    }

    pub fn infer_effects(&mut self, f: &Function, cx: &Context) {
        let instructions = || f.order.iter().flat_map(|&block| f.body(block)).copied();
        // The linker may take another copy of an ODR function, which does the same by other loads and stores.
        let is_exact = matches!(cx.module[f.id].linkage, Linkage::External | Linkage::Internal | Linkage::Private)
            && !cx.module.is_interposable(f.id)
            && !f.attrs.flags.intersects(FunctionFlags::NO_IPA | FunctionFlags::OPT_NONE | FunctionFlags::NAKED);
        if is_exact && cx.config.allows(Optimizations::FUNCTION_ATTRS) && !purity::has_opaque_flow(f, cx.module) {
            let aliases = Aliases::new(f, cx);
            let mut hoped = CallFlags::NO_READ | CallFlags::NO_WRITE | CallFlags::NO_UNWIND | CallFlags::NO_RETURN;
            hoped.set(CallFlags::WILL_RETURN, self.headers.is_empty());
            self.promises = instructions().fold(hoped, |promises, value| promises - broken_by(f, value, &aliases, cx));
            for (index, &value) in f.params(Function::ENTRY).iter().enumerate().take(32) {
                let is_kept = f.ty(value) != Type::PTR || aliases.objects.escapes(aliases.objects.of(f, value));
                self.uncaptured |= u32::from(!is_kept) << index;
            }
            if self.uncaptured != 0 {
                self.uncaptured &= !instructions().fold(0, |bits, value| bits | compared(f, value, &aliases));
            }
        }
    }
}

/// A bit for each parameter that an instruction compares with another object. No equal copy can stand for that one.
fn compared(f: &Function, value: Value, aliases: &Aliases) -> u32 {
    let (Op::Icmp(_), &[a, b]) = (f.op(value), f.args(value)) else { return 0 };
    if f.ty(a) != Type::PTR || f.bits_of(a) == Some(0) || f.bits_of(b) == Some(0) {
        return 0;
    }
    let bit = |object| match object {
        // Parameters are numbered in order.
        Object::Argument { value, .. } if let Ok(index @ ..32) = f.params(Function::ENTRY).binary_search(&value) => {
            1 << index
        }
        _ => 0,
    };
    bit(aliases.objects.of(f, a)) ^ bit(aliases.objects.of(f, b))
}

fn wanted_features(f: &Function, calls: impl Iterator<Item = Value>, cx: &Context) -> Vec<Features> {
    let mut wanted = Vec::new();
    for call in calls {
        let Op::Symbol(id, 0) = f.op(f.args(call)[0]) else { continue };
        let attrs = cx.module[id].function_attrs();
        if attrs.features != f.attrs.features && cx.module[id].is_defined() && wanted.len() < MOST_WANTED_FEATURES {
            let needed = cx.module.features(cx.config, &attrs);
            if !cx.config.features.can_inline(needed) && !wanted.contains(&needed) {
                wanted.push(needed);
            }
        }
    }
    wanted
}

fn own_inlinability(f: &Function, cx: &Context) -> Inlinability {
    let passing = f.param_attrs[f.signature.params].iter().any(|attrs| attrs.flags.intersects(TIED_TO_FRAME));
    let is_excluded = f.attrs.flags.intersects(FunctionFlags::NAKED | FunctionFlags::RETURNS_TWICE)
        || cx.module.is_interposable(f.id)
        || !f.labels.is_empty()
        || purity::has_opaque_flow(f, cx.module)
        || purity::calls_setjmp(f)
        || f.signature.guarantees_tail_calls(cx.config)
        || passing;
    match () {
        () if is_excluded => Inlinability::Never,
        () if f.attrs.stack_align.bytes() > 1 || f.attrs.flags.contains(FunctionFlags::REALIGN_STACK) => {
            Inlinability::IfForced
        }
        () => Inlinability::Freely,
    }
}

fn inlinability(f: &Function, value: Value) -> Inlinability {
    use Intrinsic::{AddressOfReturnAddress, EhDwarfCfa, EhReturn, EhUnwindInit, FrameAddress, ReturnAddress, VaStart};
    match f.op(value) {
        Op::Call(call)
            if f.calls[call].flags.contains(CallFlags::MUST_TAIL) || f.op(f.args(value)[0]) == Op::Symbol(f.id, 0) =>
        {
            Inlinability::Never
        }
        Op::Call(call) if f.calls[call].flags.contains(CallFlags::NO_DUPLICATE) => Inlinability::IfForced,
        Op::IndirectBranch(_) | Op::Intrinsic(VaStart | EhUnwindInit | EhReturn | EhDwarfCfa) => Inlinability::Never,
        // It could not become an `invoke`.
        Op::Asm(asm) if f.asms[asm].may_unwind => Inlinability::Never,
        Op::Funclet(FuncletOp::Escape | FuncletOp::LocalAddress) => Inlinability::Never,
        Op::Alloca(_) | Op::Intrinsic(ReturnAddress | FrameAddress | AddressOfReturnAddress) => Inlinability::IfForced,
        _ => Inlinability::Freely,
    }
}

/// The promises that an instruction keeps its function from making.
fn broken_by(f: &Function, value: Value, aliases: &Aliases, cx: &Context) -> CallFlags {
    let touching = |pointer, access: CallFlags| access & memory_of(aliases.objects.of(f, pointer), cx);
    let (reading, writing) = (CallFlags::NO_READ, CallFlags::NO_WRITE);
    match (f.op(value), f.args(value)) {
        (Op::Return, _) => CallFlags::NO_RETURN,
        (Op::Resume | Op::Unwind(_), _) => CallFlags::NO_UNWIND,
        (Op::Asm(asm), _) if f.asms[asm].may_unwind => {
            reading | writing | CallFlags::WILL_RETURN | CallFlags::NO_UNWIND
        }
        (Op::Load(access), &[address]) if access.is_plain() => touching(address, reading),
        (Op::Store(access), &[_, address]) if access.is_plain() => touching(address, writing),
        (Op::Call(call), [_, arguments @ ..]) => {
            let unpromised = (reading | writing | CallFlags::NO_UNWIND | CallFlags::WILL_RETURN) - f.calls[call].flags;
            // Which of reading and writing the callee may do to some memory.
            let done_to = |memory: CallFlags| -> CallFlags {
                [reading, writing].into_iter().filter(|&access| unpromised.intersects(access & memory)).collect()
            };
            // What is other memory to the callee may be what an argument of this function points to.
            let mut broken = (unpromised - CallFlags::NO_ARGUMENT_ACCESS)
                | (done_to(CallFlags::NO_OTHER_ACCESS) & CallFlags::NO_ARGUMENT_ACCESS);
            let through_arguments = done_to(CallFlags::NO_ARGUMENT_ACCESS);
            for (&argument, attrs) in arguments.iter().zip(&f.param_attrs[f.calls[call].params]) {
                if f.ty(argument) == Type::PTR {
                    broken |= touching(argument, if attrs.flags.is_copied() { reading } else { through_arguments });
                }
            }
            broken
        }
        _ if let Some(it) = Transfer::of(f, value) => {
            touching(it.to, writing) | if it.is_fill { CallFlags::empty() } else { touching(it.from, reading) }
        }
        _ if alias::reads_memory(f, value) => reading | writing | CallFlags::WILL_RETURN,
        _ => CallFlags::empty(),
    }
}

/// The kinds of memory that an object may be to a caller, each named by the promise to leave it alone.
fn memory_of(object: Object, cx: &Context) -> CallFlags {
    match object {
        Object::Slot(_) => CallFlags::empty(),
        _ if object.is_constant(cx.module) => CallFlags::empty(),
        Object::Argument { .. } => CallFlags::NO_ARGUMENT_ACCESS,
        Object::Global(_) | Object::Allocation(_) => CallFlags::NO_OTHER_ACCESS,
        Object::Escaped | Object::Any => CallFlags::NO_ARGUMENT_ACCESS | CallFlags::NO_OTHER_ACCESS,
    }
}
