//! Which registers and frame slots hold which values: a forward analysis of the allocated code.
//!
//! It reads only what instructions do, so it needs nothing from an allocator. A definition puts a value in its
//! location, a copy spreads it, and any other write ends it. A block's parameter is wherever every edge has its
//! argument. Only slots whose address is never taken count.

use bumpalo::Bump;
use cranelift_entity::{EntityRef, SecondaryMap};
use iced_x86::Mnemonic;
use smallvec::SmallVec;

use super::formulas::for_each_source;
use crate::ir::{Function, Lists, Table};
use crate::x86::debug::ValueHome;
use crate::x86::listing::Arg;
use crate::x86::{BlockId, Code, Form, FrameObject, FrameSlot, InstId, Location, MachFunction, MachInst, VReg};

/// No more than this is remembered at one instruction, which keeps the analysis linear.
const MOST_HOLDINGS: usize = 512;
/// How often, on average, a block may be visited before the analysis gives up.
const VISITS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TrackedValue {
    /// A virtual register as lowering made it.
    Virtual(VReg),
    /// What the caller put in this slot.
    Argument(FrameSlot),
    /// The spiller writes constants straight into the slots of parameters.
    Immediate(i32),
}

/// In order of preference: what lasts longest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Frame(FrameSlot),
    Register(u8),
    /// On its way from one slot to another, under this many other words.
    Pushed(u32),
}

impl Holder {
    fn of(location: Location) -> Option<Self> {
        match location {
            Location::Reg(register) => Some(Self::Register(register.0)),
            Location::Frame(slot) => Some(Self::Frame(slot)),
            Location::Unassigned => None,
        }
    }
}

type Holding = (Holder, TrackedValue);

#[derive(Default)]
pub struct ValueLocations {
    /// Sorted.
    all: Vec<Holding>,
    pushed: u32,
    /// What has come or gone since this was last emptied.
    pub changed: Vec<TrackedValue>,
}

impl ValueLocations {
    pub fn holders(&self, content: TrackedValue) -> impl Iterator<Item = Holder> {
        self.all.iter().filter(move |holding| holding.1 == content).map(|holding| holding.0)
    }

    pub fn replace(&mut self, all: &[Holding]) {
        self.changed.extend(self.all.iter().filter(|old| all.binary_search(old).is_err()).map(|old| old.1));
        self.changed.extend(all.iter().filter(|new| self.all.binary_search(new).is_err()).map(|new| new.1));
        self.all.clear();
        self.all.extend_from_slice(all);
        self.pushed = 0;
    }

    fn range(&self, holder: Holder) -> std::ops::Range<usize> {
        let start = self.all.partition_point(|holding| holding.0 < holder);
        start..start + self.all[start..].iter().take_while(|holding| holding.0 == holder).count()
    }

    fn contents(&self, holder: Holder) -> SmallVec<[TrackedValue; 4]> {
        self.all[self.range(holder)].iter().map(|holding| holding.1).collect()
    }

    fn add(&mut self, holder: Holder, content: TrackedValue) {
        if let Err(at) = self.all.binary_search(&(holder, content))
            && self.all.len() < MOST_HOLDINGS
        {
            self.all.insert(at, (holder, content));
            self.changed.push(content);
        }
    }

    fn clear(&mut self, holder: Holder) {
        let range = self.range(holder);
        self.changed.extend(self.all.drain(range).map(|holding| holding.1));
    }

    fn clear_where(&mut self, is_lost: impl Fn(Holder) -> bool) {
        self.changed.extend(self.all.extract_if(.., |holding| is_lost(holding.0)).map(|holding| holding.1));
    }
}

pub struct Availability<'a> {
    m: &'a MachFunction,
    /// The virtual registers that some variable may depend on.
    is_wanted: Table<'a, VReg, bool>,
    immediates: Table<'a, VReg, Option<i32>>,
    /// The slot of each virtual register that is a stack argument.
    arguments: Table<'a, VReg, Option<FrameSlot>>,
    is_private: Table<'a, FrameSlot, bool>,
    starts: SecondaryMap<BlockId, Option<Vec<Holding>>>,
    /// Otherwise it took too many steps, and nothing is known at the start of any block.
    pub is_solved: bool,
}

impl<'a> Availability<'a> {
    pub fn new(f: &Function, m: &'a MachFunction, arena: &'a Bump) -> Self {
        let (lowered, count) = (&m.lowered, m.vreg_count as usize);
        let mut this = Self {
            m,
            is_wanted: wanted_registers(f, m, arena),
            immediates: Table::new(arena, count, None),
            arguments: Table::new(arena, count, None),
            is_private: Table::from_fn(arena, m.frame.len(), |slot: FrameSlot| slot.index() >= lowered.frame_slots),
            starts: SecondaryMap::new(),
            is_solved: false,
        };
        lowered.immediates.iter().for_each(|&(vreg, number)| this.immediates[vreg] = Some(number));
        let mut entry = ValueLocations::default();
        for &home in lowered.homes.values() {
            if let ValueHome::Argument(slot, vreg) = home {
                this.is_private[slot] = true;
                vreg.inspect(|&vreg| this.arguments[vreg] = Some(slot));
                entry.add(Holder::Frame(slot), TrackedValue::Argument(slot));
            }
        }
        this.starts[m.order[0]] = Some(entry.all);
        this.is_solved = this.solve(arena).is_some();
        if !this.is_solved {
            this.starts.clear();
        }
        this
    }

    pub fn at_start(&self, block: BlockId) -> &[Holding] {
        self.starts[block].as_deref().unwrap_or_default()
    }

    fn solve(&mut self, arena: &Bump) -> Option<()> {
        let m = self.m;
        let passed = m.lowered.passed.iter().filter(|&&(_, _, param)| self.is_wanted[param]);
        let passed = Lists::new(m.blocks.len(), passed.map(|&(block, arg, param)| (block, (arg, param))), arena);
        let mut is_pending = Table::from_fn(arena, m.blocks.len(), |block| block == m.order[0]);
        let (mut budget, mut holdings) = (VISITS * (m.code.len() + m.order.len()), ValueLocations::default());
        while m.order.iter().any(|&block| is_pending[block]) {
            budget = budget.checked_sub(m.order.len() / VISITS)?;
            for &block in &m.order {
                if !std::mem::take(&mut is_pending[block]) {
                    continue;
                }
                budget = budget.checked_sub(m.body(block).len())?;
                holdings.all.clear();
                holdings.replace(self.at_start(block));
                for &inst in m.body(block) {
                    self.begin(inst, &mut holdings);
                    self.finish(inst, &mut holdings);
                }
                self.pass(passed.of(block), &mut holdings);
                holdings.changed.clear();
                for &next in m.successors(block) {
                    let before = self.starts[next].as_ref().map(Vec::len);
                    let start = self.starts[next].get_or_insert_with(|| holdings.all.clone());
                    start.retain(|holding| holdings.all.binary_search(holding).is_ok());
                    is_pending[next] |= before != Some(start.len());
                }
            }
        }
        Some(())
    }

    /// Gives parameters the holders of their arguments, all at once.
    fn pass(&self, passed: &[(VReg, VReg)], holdings: &mut ValueLocations) {
        let mut arriving = SmallVec::<[Holding; 16]>::new();
        for &(arg, param) in passed {
            for content in [self.content(arg)].into_iter().chain(self.immediates[arg].map(TrackedValue::Immediate)) {
                arriving.extend(holdings.holders(content).map(|holder| (holder, TrackedValue::Virtual(param))));
            }
        }
        for &(_, param) in passed {
            holdings.all.retain(|holding| holding.1 != TrackedValue::Virtual(param));
        }
        holdings.clear_where(|holder| matches!(holder, Holder::Pushed(_)));
        arriving.into_iter().for_each(|(holder, content)| holdings.add(holder, content));
    }

    fn content(&self, vreg: VReg) -> TrackedValue {
        self.arguments[vreg].map_or(TrackedValue::Virtual(vreg), TrackedValue::Argument)
    }

    fn put(&self, holder: Holder, content: TrackedValue, holdings: &mut ValueLocations) {
        let is_private = if let Holder::Frame(slot) = holder { self.is_private[slot] } else { true };
        if is_private && !matches!(content, TrackedValue::Virtual(vreg) if !self.is_wanted[vreg]) {
            holdings.add(holder, content);
        }
    }

    /// What holds from the first byte of an instruction to its last. A debugger looks at a call's last byte to
    /// describe the caller, so whatever the callee may overwrite is gone already.
    pub fn begin(&self, id: InstId, holdings: &mut ValueLocations) {
        let (inst, operands) = (&self.m.insts[id], self.m.operands_of(id));
        if inst.form == Form::Move {
            return;
        }
        for operand in operands.iter().filter(|operand| !operand.is_def()) {
            Holder::of(operand.location).inspect(|&holder| self.put(holder, self.content(operand.vreg), holdings));
        }
        inst.clobbers.iter().for_each(|register| holdings.clear(Holder::Register(register.0)));
        match inst.form {
            Form::Plain | Form::Argument | Form::Push | Form::Nop => {}
            Form::Leave(..) => holdings.clear_where(|holder| !self.is_incoming(holder)),
            _ => self.definitions(id).for_each(|(holder, _)| holdings.clear(holder)),
        }
    }

    pub fn finish(&self, id: InstId, holdings: &mut ValueLocations) {
        let inst = &self.m.insts[id];
        let memory = inst.frame.filter(|_| inst.template.args[0] == Arg::Mem).map(Holder::Frame);
        let whole = memory.filter(|_| inst.template.mem.displacement == 0.into());
        let (to, contents) = match (self.m.copy(id), inst.form) {
            (Some((to, from)), _) => (Holder::of(to), Holder::of(from).map(|from| holdings.contents(from))),
            (_, Form::Push) => {
                holdings.pushed += 1;
                (Some(Holder::Pushed(holdings.pushed)), whole.map(|from| holdings.contents(from)))
            }
            (_, Form::Pop) => {
                let from = Holder::Pushed(holdings.pushed);
                holdings.pushed = holdings.pushed.saturating_sub(1);
                (memory, whole.map(|_| holdings.contents(from)))
            }
            _ if inst.template.code == Code::Mov_rm32_imm32 && inst.template.imm.is_number() => {
                (memory, whole.map(|_| smallvec::smallvec![TrackedValue::Immediate(inst.template.imm.number)]))
            }
            _ => (memory.filter(|_| !only_reads_memory(inst)), None),
        };
        if let Some(to) = to {
            self.overwrite(to, holdings);
            contents.into_iter().flatten().for_each(|content| self.put(to, content, holdings));
        }
        for (holder, vreg) in self.definitions(id).filter(|_| inst.form != Form::Move) {
            if Some(holder) != to {
                holdings.clear(holder);
            }
            self.put(holder, self.content(vreg), holdings);
        }
    }

    fn overwrite(&self, holder: Holder, holdings: &mut ValueLocations) {
        match holder {
            // A tail call writes over the arguments through slots of its own.
            Holder::Frame(slot) if self.is_incoming(holder) && !self.m.lowered.is_argument(slot) => {
                holdings.clear_where(|other| self.is_incoming(other));
            }
            _ => holdings.clear(holder),
        }
    }

    fn is_incoming(&self, holder: Holder) -> bool {
        matches!(holder, Holder::Frame(slot) if matches!(self.m.frame[slot], FrameObject::Incoming(_)))
    }

    fn definitions(&self, id: InstId) -> impl Iterator<Item = (Holder, VReg)> {
        let defined = self.m.operands_of(id).iter().filter(|operand| operand.is_def());
        defined.filter_map(|operand| Some((Holder::of(operand.location)?, operand.vreg)))
    }
}

/// Whether an instruction leaves alone the memory that is its first operand. It errs towards no.
fn only_reads_memory(inst: &MachInst) -> bool {
    use Mnemonic::*;
    matches!(inst.template.code.mnemonic(), Cmp | Test | Bt | Call | Jmp | Mul | Imul | Div | Idiv | Fld | Fild)
}

fn wanted_registers<'a>(f: &Function, m: &MachFunction, arena: &'a Bump) -> Table<'a, VReg, bool> {
    let count = m.vreg_count as usize;
    let mut pending = Vec::new();
    for_each_source(f, arena, |value| {
        if let ValueHome::Virtual(vreg) = m.lowered.homes[value] {
            pending.push(vreg);
        }
    });
    let arguments = Lists::new(count, m.lowered.passed.iter().map(|&(_, arg, param)| (param, arg)), arena);
    let mut is_wanted = Table::new(arena, count, false);
    while let Some(vreg) = pending.pop() {
        if !std::mem::replace(&mut is_wanted[vreg], true) {
            pending.extend_from_slice(arguments.of(vreg));
        }
    }
    is_wanted
}
