//! One function body: flat arrays that a worker reuses from one function to the next.

use std::ops::{Index, IndexMut};

use bumpalo::Bump;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

use super::debug::FunctionDebug;
use super::metadata::NodeId;
use super::{
    Align, Bits, CallFlags, Flags, FunctionAttrs, GlobalId, InlineAsm, Kind, Op, Ordering, ParamAttrs, Pool, Pos,
    Signature, Span, Table, Type,
};

/// An instruction, and the value that it gives. Constants and block parameters are values too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallId(u32);
entity_impl!(CallId, "call");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AsmId(u32);
entity_impl!(AsmId, "asm");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PadId(u32);
entity_impl!(PadId, "pad");

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: Span<Value>,
    /// Where it, or the instruction that it was made from, starts in the text.
    pub pos: Pos,
    pub flags: Flags,
}

#[derive(Clone, Copy, Default, Debug)]
pub struct BlockData {
    pub params: Span<Value>,
    /// The last is the terminator.
    pub insts: Span<Value>,
}

#[derive(Clone, Copy, Debug)]
pub struct Heat {
    /// How often a block is thought to run in one call.
    pub frequency: f32,
    pub loop_depth: u32,
    pub is_header: bool,
}

/// No two edges share their `args`, and those from one block to the same target have equal ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Edge {
    pub target: Block,
    pub args: Span<Value>,
    /// From `!prof`, relative to its siblings; zero if unknown.
    pub weight: u32,
}

impl Edge {
    /// What the weights of a block's edges add up to, once [`Function::heat`] is known.
    pub const CERTAIN: u32 = 1 << 24;

    pub fn probability(self) -> f32 {
        self.weight as f32 / Self::CERTAIN as f32
    }
}

#[derive(Clone, Copy, Debug)]
pub struct StackSlot {
    pub size: u32,
    pub align: Align,
    pub buffer: Buffer,
}

impl StackSlot {
    pub fn new(size: u32, align: Align) -> Self {
        Self { size, align, buffer: Buffer::None }
    }
}

/// How likely a slot is to be overrun, which decides how near to the stack protector's guard it lies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Buffer {
    None,
    SmallArray,
    LargeArray,
}

impl Buffer {
    /// By the bytes of the largest array in a slot.
    #[inline]
    pub fn holding(array: Option<u64>) -> Self {
        array.map_or(Self::None, |bytes| if bytes < 8 { Self::SmallArray } else { Self::LargeArray })
    }
}

#[derive(Clone, Default, Debug)]
pub struct LandingPad {
    pub cleanup: bool,
    pub clauses: Vec<Clause>,
    /// For a pad that is no `landingpad`, and so has no clauses.
    pub funclet: Option<super::FuncletPad>,
}

/// `None` is the null type info, which matches everything.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Clause {
    Catch(Option<GlobalId>),
    Filter(Vec<Option<GlobalId>>),
}

bitflags::bitflags! {
    /// What a function has held at some time, so that passes with nothing to do can be skipped.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct Contents: u32 {
        const AGGREGATES = 1 << 0;
        const VECTORS = 1 << 1;
        const FLOATS = 1 << 2;
        /// Any integer but i1, i8, i16 and i32.
        const ODD_OR_WIDE_INTS = 1 << 3;
        const SWITCHES = 1 << 4;
        /// Intrinsics, atomics and dynamic `alloca`.
        const BUILTINS = 1 << 5;
        /// half, bfloat or fp128.
        const SOFT_FLOATS = 1 << 6;
        /// `va_arg`, or a scalar that is too large for the return registers.
        const ABI_CASES = 1 << 7;
        /// Values that have been replaced, and whose uses have yet to hear of it.
        const ALIASES = 1 << 8;
        /// No optimiser has seen it: it came from the builder, or had variables to promote.
        const UNOPTIMIZED = 1 << 9;
        const SLOTS = 1 << 10;
        const LIFETIMES = 1 << 11;
        /// `llvm.is.constant` or `llvm.objectsize`.
        const CONSTANT_INTRINSICS = 1 << 12;
        /// Exceptions in the manner of MSVC.
        const FUNCLETS = 1 << 13;
        /// For the optimiser: it has loops, has had calls inlined, or has changed since it was last simplified.
        const LOOPS = 1 << 14;
        const INLINED = 1 << 15;
        const UNSIMPLIFIED = 1 << 16;
        /// GVN may find something, but it can wait until the optimiser is nearly done.
        const REDUNDANCIES = 1 << 17;
        /// A `freeze`, whose operand must then have one value even if it is undefined.
        const FREEZES = 1 << 24;
    }
}

impl Contents {
    /// Those that are noted anew when each value is copied, and are costly to have in vain.
    pub const OF_VALUES: Self = Self::AGGREGATES
        .union(Self::VECTORS)
        .union(Self::ODD_OR_WIDE_INTS)
        .union(Self::SWITCHES)
        .union(Self::SLOTS)
        .union(Self::LIFETIMES)
        .union(Self::FUNCLETS)
        .union(Self::CONSTANT_INTRINSICS);

    #[inline(always)]
    fn of(op: Op, ty: Type) -> Self {
        let of_op = match op {
            Op::Switch(_) => Self::SWITCHES,
            Op::Alias => Self::ALIASES,
            Op::Slot(_) => Self::SLOTS,
            Op::Lifetime(_) => Self::LIFETIMES,
            Op::Intrinsic(super::Intrinsic::IsConstant | super::Intrinsic::ObjectSize) => Self::CONSTANT_INTRINSICS,
            Op::Freeze => Self::FREEZES,
            Op::Intrinsic(_) | Op::AtomicRmw(..) | Op::CmpXchg(_) | Op::Overflows(_) | Op::Alloca(_) => Self::BUILTINS,
            Op::Load(access) | Op::Store(access) if access.ordering != Ordering::NotAtomic => Self::BUILTINS,
            Op::VaArg => Self::ABI_CASES,
            Op::Funclet(_) => Self::FUNCLETS,
            _ => Self::empty(),
        };
        of_op
            | match ty {
                Type::VOID | Type::PTR | Type::I32 | Type::I1 | Type::I8 | Type::I16 => Self::empty(),
                _ if ty.is_vector() => Self::VECTORS,
                Type::HALF | Type::BFLOAT => Self::FLOATS | Self::SOFT_FLOATS,
                Type::F128 => Self::FLOATS | Self::SOFT_FLOATS | Self::ABI_CASES,
                _ => match ty.kind() {
                    Kind::Aggregate => Self::AGGREGATES,
                    Kind::Int if ty.bits() > 96 => Self::ODD_OR_WIDE_INTS | Self::ABI_CASES,
                    Kind::Int => Self::ODD_OR_WIDE_INTS,
                    _ => Self::FLOATS,
                },
            }
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: GlobalId,
    pub attrs: FunctionAttrs,
    /// The arguments are the parameters of [`Function::ENTRY`].
    pub signature: Signature,
    /// As parsed; legalisation does not keep it up.
    pub return_type: Type,
    pub personality: Option<GlobalId>,
    /// It takes the place of the personality and the pads, once those have become funclets.
    pub funclet_table: Option<Box<super::FuncletTable>>,
    pub contents: Contents,

    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The reachable blocks, each after those that dominate it. Passes ignore all others.
    pub order: Vec<Block>,
    /// The pass `block-frequency` fills it in, once the control flow is final.
    pub heat: SecondaryMap<Block, Heat>,
    /// Operands, parameters, edge arguments and the instructions of each block.
    pub lists: Pool<Value>,
    pub edges: Pool<Edge>,
    pub masks: Pool<i32>,
    pub param_attrs: Pool<ParamAttrs>,
    pub slots: PrimaryMap<Slot, StackSlot>,
    pub calls: PrimaryMap<CallId, Signature>,
    pub asms: PrimaryMap<AsmId, InlineAsm>,
    pub pads: PrimaryMap<PadId, LandingPad>,
    /// The blocks whose address is taken, reachable or not.
    pub labels: Vec<(GlobalId, Block)>,
    /// Where the label of each block stands, for dumps.
    pub block_names: Vec<(Block, Pos)>,

    pub subprogram: Option<NodeId>,
    /// The `!dbg` node of each instruction that has one, by [`Inst::pos`], in order.
    pub locations: Vec<(Pos, NodeId)>,
    pub debug: FunctionDebug,
}

impl Default for Function {
    fn default() -> Self {
        Self {
            id: GlobalId::new(0),
            attrs: FunctionAttrs::default(),
            signature: Signature::default(),
            return_type: Type::VOID,
            personality: None,
            funclet_table: None,
            contents: Contents::empty(),
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            order: Vec::new(),
            heat: SecondaryMap::with_default(Heat { frequency: 1.0, loop_depth: 0, is_header: false }),
            lists: Pool::default(),
            edges: Pool::default(),
            masks: Pool::default(),
            param_attrs: Pool::default(),
            slots: PrimaryMap::new(),
            calls: PrimaryMap::new(),
            asms: PrimaryMap::new(),
            pads: PrimaryMap::new(),
            labels: Vec::new(),
            block_names: Vec::new(),
            subprogram: None,
            locations: Vec::new(),
            debug: FunctionDebug::default(),
        }
    }
}

impl Function {
    /// It has no predecessors.
    pub const ENTRY: Block = Block(0);

    /// Empties it for another function, keeping its memory.
    pub fn reset(&mut self, id: GlobalId, attrs: FunctionAttrs) {
        if self.subprogram.is_some() {
            self.debug.clear();
        }
        (self.id, self.attrs, self.signature, self.return_type) = (id, attrs, Signature::default(), Type::VOID);
        (self.personality, self.subprogram, self.contents) = (None, None, Contents::empty());
        self.insts.clear();
        self.blocks.clear();
        self.order.clear();
        self.heat.clear();
        self.lists.clear();
        self.edges.clear();
        self.masks.clear();
        self.param_attrs.clear();
        self.slots.clear();
        self.calls.clear();
        self.asms.clear();
        self.pads.clear();
        self.funclet_table = None;
        self.labels.clear();
        self.block_names.clear();
        self.locations.clear();
    }

    /// Makes a value, and puts it in no block.
    #[inline]
    pub fn add(&mut self, op: Op, ty: Type, args: &[Value], pos: Pos) -> Value {
        let args = self.lists.add(args);
        self.add_inst(Inst { op, ty, args, pos, flags: Flags::empty() })
    }

    #[inline(always)]
    pub fn add_inst(&mut self, inst: Inst) -> Value {
        self.contents |= Contents::of(inst.op, inst.ty);
        self.insts.push(inst)
    }

    pub fn add_pad(&mut self, pad: LandingPad) -> PadId {
        if pad.funclet.is_some() {
            self.contents |= Contents::FUNCLETS;
        }
        self.pads.push(pad)
    }

    /// A copy with operands and edges of its own, in no block.
    pub fn duplicate(&mut self, value: Value) -> Value {
        let mut copy = Inst { args: self.lists.duplicate(self[value].args), ..self[value] };
        if let Some(edges) = copy.op.edges_mut() {
            *edges = self.edges.duplicate(*edges);
            self.edges[*edges].iter_mut().for_each(|edge| edge.args = self.lists.duplicate(edge.args));
        }
        self.insts.push(copy)
    }

    /// Makes `value` another instruction, of the same type and in the same place.
    pub fn redefine(&mut self, value: Value, op: Op, args: &[Value]) {
        let args = self.lists.add(args);
        self.contents |= Contents::of(op, Type::VOID);
        self[value] = Inst { op, args, flags: Flags::empty(), ..self[value] };
    }

    /// A scalar constant with these low bits, and zeros above them.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        if ty.bits() <= 64 {
            return self.add(Op::Const(Bits::new(bits & ty.mask())), ty, &[], 0);
        }
        self.wide_constant(ty, &[bits as u32, (bits >> 32) as u32])
    }

    /// A scalar constant of any width, from its lowest words.
    pub fn wide_constant(&mut self, ty: Type, words: &[u32]) -> Value {
        let word = |index: u32| u64::from(words.get(index as usize).copied().unwrap_or(0));
        if ty.bits() <= 64 {
            return self.constant(ty, word(0) | word(1) << 32);
        }
        let count = ty.bits().div_ceil(32);
        let first = self.insts.len();
        for index in 0..count {
            self.constant(Type::I32, word(index) & Type::int((ty.bits() - 32 * index).min(32)).mask());
        }
        let args = self.lists.collect((first..first + count as usize).map(Value::new));
        self.add_inst(Inst { op: Op::WideConst, ty, args, pos: 0, flags: Flags::empty() })
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        &self.lists[self[value].args]
    }

    /// What an alias stands for; any other value itself.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        if matches!(self.op(value), Op::Alias) { self.args(value)[0] } else { value }
    }

    /// False for most instructions, and quicker than resolving each of their operands.
    #[inline(always)]
    pub fn may_use_alias(&self, value: Value) -> bool {
        let is_alias = |&used: &Value| matches!(self.op(used), Op::Alias);
        match self.args(value) {
            operands if self.typing_operand(value).is_none() => {
                let passes_any = |edge: &Edge| !edge.args.is_empty();
                operands.iter().any(is_alias) || self.edges[self.op(value).edges()].iter().any(passes_any)
            }
            operands => is_alias(&operands[0]) | is_alias(&operands[operands.len() - 1]),
        }
    }

    /// Whether it is the call of an `invoke`.
    #[inline]
    pub fn is_invoke(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Call(call) if self.calls[call].flags.contains(CallFlags::INVOKE))
    }

    /// The first `N` operands.
    #[inline]
    pub fn operands<const N: usize>(&self, value: Value) -> [Value; N] {
        *self.args(value).first_chunk().expect("the instruction has that many operands")
    }

    /// For the commonest instructions, the first operand. Every other has its type, the result's, or is an
    /// address or an index. A pass that looks for some type can then pass them by, without a branch for each kind.
    #[inline(always)]
    pub fn typing_operand(&self, value: Value) -> Option<Value> {
        use Op::*;
        let inst = &self[value];
        matches!(inst.op, Load(_) | Store(_) | Gep { .. } | Binary(_) | Icmp(_) | Cast(_))
            .then(|| self.lists[inst.args.indices().start])
    }

    /// The bits of an [`Op::Const`].
    #[inline]
    pub fn bits_of(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits.get()),
            _ => None,
        }
    }

    /// An [`Op::Const`], read as a signed number.
    #[inline]
    pub fn int_of(&self, value: Value) -> Option<i64> {
        self.bits_of(value).map(|bits| self.ty(value).signed(bits))
    }

    /// The values of an instruction: its own, or if it is void, the [`Op::Result`]s that are numbered
    /// right after it. Those that are in use follow it in its block, too.
    pub fn results(&self, value: Value) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        let first = value.index();
        if self.ty(value) != Type::VOID {
            return (first..first + 1).map(Value::new);
        }
        let following = self.insts.values().skip(first + 1);
        let count = following
            .enumerate()
            .take_while(|&(index, inst)| matches!(inst.op, Op::Result(own) if own as usize == index))
            .count();
        (first + 1..first + 1 + count).map(Value::new)
    }

    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        &self.lists[self.blocks[block].params]
    }

    #[inline]
    pub fn body(&self, block: Block) -> &[Value] {
        &self.lists[self.blocks[block].insts]
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self.body(block).last().expect("a block ends in a terminator")
    }

    #[inline(always)]
    pub fn successors(&self, block: Block) -> &[Edge] {
        &self.edges[self.op(self.terminator(block)).edges()]
    }

    /// Visits the operands of an instruction, and the arguments on its edges.
    #[inline]
    pub fn for_each_use(&self, value: Value, mut visit: impl FnMut(Value)) {
        self.args(value).iter().copied().for_each(&mut visit);
        for edge in self.op(value).edges().indices() {
            self.lists[self.edges[edge].args].iter().copied().for_each(&mut visit);
        }
    }

    /// Replaces each operand and edge argument of an instruction.
    #[inline]
    pub fn map_uses(&mut self, value: Value, mut map: impl FnMut(&mut Self, Value) -> Value) {
        let mut map_list = |this: &mut Self, list: Span<Value>| {
            for index in list.indices() {
                this.lists[index] = map(this, this.lists[index]);
            }
        };
        map_list(self, self[value].args);
        for edge in self.op(value).edges().indices() {
            map_list(self, self.edges[edge].args);
        }
    }

    pub fn count_uses<'a>(&self, arena: &'a Bump) -> Table<'a, Value, u32> {
        let mut uses = Table::new(arena, self.insts.len(), 0);
        for &block in &self.order {
            for &value in self.body(block) {
                self.for_each_use(value, |used| uses[used] += 1);
            }
        }
        uses
    }

    /// The block of each parameter and instruction. Constants get the entry.
    pub fn locate_values<'a>(&self, arena: &'a Bump) -> Table<'a, Value, Block> {
        let mut homes = Table::new(arena, self.insts.len(), Self::ENTRY);
        for &block in &self.order {
            for &value in self.params(block).iter().chain(self.body(block)) {
                homes[value] = block;
            }
        }
        homes
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}
