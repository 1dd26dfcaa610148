//! What a function's source variables hold, kept beside the code so that `-g` cannot change it.
//!
//! A *point* is an instruction of the input that has a location, and so an index into [`Function::locations`].
//! Whatever a pass makes of that instruction keeps its [`super::Inst::pos`], and thereby its point. Each point has a
//! *state*: what every variable is there, in terms of SSA values. Those are facts about the source program, so they
//! stay true when instructions are moved, merged or deleted.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::metadata::NodeId;
use super::{Block, Fault, Function, GlobalId, Pos, Slot, Value};

pub type Point = u32;

/// Set in the position of an instruction that the optimiser copied, whose other bits are its point. No input is so long.
pub const COPIED_POS: Pos = 1 << 31;

/// Stands for an inlined call of which no instruction is left.
pub const NOWHERE: Point = Point::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FragmentId(u32);
entity_impl!(FragmentId, "fragment");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FormulaId(u32);
entity_impl!(FormulaId, "formula");

/// A state is known by the last of the transitions that lead to it. In the state `None`, nothing is assigned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateId(u32);
entity_impl!(StateId, "state");

/// `#dbg_declare` and its kin, or a call of the intrinsic that they replaced.
#[derive(Clone, Debug)]
pub struct DebugRecord {
    /// It takes effect after the last instruction of its block that has a lower position.
    pub pos: Pos,
    pub block: Block,
    pub kind: RecordKind,
    pub operands: SmallVec<[DebugOperand; 1]>,
    /// A `!DILocalVariable` or a `!DILabel`.
    pub variable: NodeId,
    /// `None` stands for the empty expression.
    pub expression: Option<NodeId>,
    pub location: NodeId,
}

#[derive(Clone, Copy, Debug)]
pub enum RecordKind {
    Declare,
    Value,
    /// The instruction that has this `!DIAssignID`, if it is still there, stores the value at the address.
    Assign {
        id: NodeId,
        address: DebugOperand,
        address_expression: Option<NodeId>,
    },
    Label,
}

/// A constant is no [`Value`] here, since making one would renumber those of the code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DebugOperand {
    Value(Value),
    /// The bits of an integer, pointer or float, and how many there are.
    Int(u64, u8),
    Global(GlobalId, i32),
    /// The address of a slot that the optimiser made.
    Slot(Slot),
    Unknown,
}

impl DebugOperand {
    /// What stands for a value, if that is a constant.
    pub fn of_constant(f: &Function, value: Value) -> Self {
        match f.op(value) {
            super::Op::Const(bits) => Self::Int(bits.get(), f.ty(value).bits() as u8),
            super::Op::Symbol(global, offset) => Self::Global(global, offset),
            _ => Self::Unknown,
        }
    }
}

/// One copy of a variable or a label. Each inlined call has its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SourceVariable {
    pub node: NodeId,
    /// The call that was inlined before the module was read.
    pub inlined_at: Option<NodeId>,
    /// The call, further out, that our own optimiser inlined.
    pub caller: Option<Point>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct BitRange {
    pub offset: u32,
    pub size: u32,
}

impl BitRange {
    pub fn end(self) -> u32 {
        self.offset.saturating_add(self.size)
    }
}

/// What is assigned in one go: some bits of a variable, or all of it.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub variable: VariableId,
    pub bits: Option<BitRange>,
}

/// One operation of a `!DIExpression`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ExpressionOp {
    pub code: u16,
    pub args: [u64; 2],
}

/// How to compute a fragment, or its address.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Formula {
    pub is_address: bool,
    pub operands: SmallVec<[DebugOperand; 1]>,
    /// Unless they name the operands, they start with the first on the stack.
    pub ops: Box<[ExpressionOp]>,
}

/// The state that differs from `parent` in one fragment. States form a tree, so that they share what they can.
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    pub parent: Option<StateId>,
    pub depth: u32,
    pub fragment: FragmentId,
    /// `None` where the fragment is optimised out.
    pub formula: Option<FormulaId>,
}

/// A point that the optimiser made for the copy of an instruction.
#[derive(Clone, Copy, Debug)]
pub struct CopiedPoint {
    /// The call that it was inlined for.
    caller: Option<Point>,
    /// In the input.
    pos: Pos,
}

#[derive(Clone, Default, Debug)]
pub struct FunctionDebug {
    /// As they were read, in order. [`crate::debug::apply_records`] turns them into the tables below.
    pub records: Vec<DebugRecord>,
    /// The instructions that have a `!DIAssignID`, in order.
    pub tagged: Vec<(Pos, Block, NodeId)>,

    pub variables: PrimaryMap<VariableId, SourceVariable>,
    pub fragments: PrimaryMap<FragmentId, Fragment>,
    pub formulas: PrimaryMap<FormulaId, Formula>,
    /// The fragments that have one address at every point.
    pub declared: Vec<(FragmentId, FormulaId)>,
    /// Each label, with the points from it to the end of its block.
    pub labels: Vec<(VariableId, std::ops::Range<Point>)>,
    pub transitions: PrimaryMap<StateId, Transition>,
    /// By point. It may be shorter than the list of points.
    pub states: Vec<Option<StateId>>,
    /// Of the points that follow those of the input.
    copied: Vec<CopiedPoint>,
    /// The block parameters that the latest promotion made, each with its slot.
    pub promoted_params: Vec<(Block, Slot, Value)>,
    /// Whether any formula needs more than the address of a stack slot.
    pub follows_values: bool,
    /// Whether the states were ever forgotten, since keeping them up took too many steps.
    pub is_abridged: bool,
    /// What legalisation split each value into, with the offset of each part in bytes.
    pub parts: FxHashMap<Value, SmallVec<[(u32, Value); 2]>>,
}

impl FunctionDebug {
    pub fn clear(&mut self) {
        self.records.clear();
        self.tagged.clear();
        self.variables.clear();
        self.fragments.clear();
        self.formulas.clear();
        self.declared.clear();
        self.labels.clear();
        self.transitions.clear();
        self.states.clear();
        self.copied.clear();
        self.promoted_params.clear();
        self.follows_values = false;
        self.is_abridged = false;
        self.parts = FxHashMap::default();
    }

    /// Leaves only the declared variables known.
    pub fn forget_states(&mut self) {
        self.is_abridged = true;
        self.states.clear();
        self.transitions.clear();
    }

    pub fn state(&self, point: Point) -> Option<StateId> {
        self.states.get(point as usize).copied().flatten()
    }

    pub fn set_state(&mut self, point: Point, state: Option<StateId>) {
        if self.states.len() <= point as usize {
            self.states.resize(point as usize + 1, None);
        }
        self.states[point as usize] = state;
    }

    pub fn depth(&self, state: Option<StateId>) -> u32 {
        state.map_or(0, |state| self.transitions[state].depth)
    }

    /// The state that follows `parent` once a fragment is assigned.
    pub fn assign(&mut self, parent: Option<StateId>, fragment: FragmentId, formula: Option<FormulaId>) -> StateId {
        self.transitions.push(Transition { parent, depth: self.depth(parent) + 1, fragment, formula })
    }
}

impl Function {
    /// The point of the instructions at a position.
    pub fn point(&self, pos: Pos) -> Option<Point> {
        if pos & COPIED_POS != 0 {
            return Some(pos & !COPIED_POS).filter(|&point| (point as usize) < self.locations.len());
        }
        self.locations.binary_search_by_key(&pos, |&(pos, _)| pos).ok().map(|point| point as Point)
    }

    /// Gives the position for the instructions of the new point.
    pub fn add_point(&mut self, location: NodeId, input_pos: Pos, caller: Option<Point>) -> Pos {
        let pos = COPIED_POS | self.locations.len() as Point;
        self.locations.push((pos, location));
        self.debug.copied.push(CopiedPoint { caller, pos: input_pos });
        pos
    }

    fn copied_point(&self, point: Point) -> Option<CopiedPoint> {
        let first = self.locations.len() - self.debug.copied.len();
        Some(self.debug.copied[(point as usize).checked_sub(first)?])
    }

    /// The call that the optimiser replaced by the code of a point.
    pub fn caller_of(&self, point: Point) -> Option<Point> {
        self.copied_point(point)?.caller
    }

    #[cold]
    pub fn place_in_input(&self, fault: Fault) -> Fault {
        match fault.pos() {
            Some(pos) if pos & COPIED_POS != 0 => Fault::at(self.input_pos(pos), fault.message()),
            _ => fault,
        }
    }

    /// Where in the input an instruction with this position comes from.
    pub fn input_pos(&self, pos: Pos) -> Pos {
        self.point(pos).and_then(|point| self.copied_point(point)).map_or(pos, |copied| copied.pos)
    }
}
