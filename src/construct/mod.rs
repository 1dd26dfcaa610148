//! The one way to make IR. Text, bitcode and the public builder say what LLVM's instructions are, and
//! [`BodyBuilder`] decides what they become.
//!
//! It flattens addresses, folds constants, maps intrinsics, turns phis into block parameters, resolves
//! forward references, and checks each instruction as it is made. It knows no syntax.

mod address;
mod bindings;
mod body;
mod call;
mod constant;
mod constrained;
mod data;
mod dominance;
mod draft;
mod fixed_point;
mod frame;
mod funclets;
mod globals;
mod hints;
mod instruction;
mod intrinsics;
mod memory;
mod module_flags;
mod phis;
mod predecessors;
mod prototype;
mod registers;
mod segments;
mod shadow_stack;
mod tail_calls;
mod target;
mod types;

pub use bindings::Binding;
pub use call::{CallSite, CallTarget};
pub use draft::Draft;
pub use funclets::TOKEN;
pub use globals::{Globals, check_function_linkage, free_name, has_no_address, set_section, symbol_property};
pub use instruction::{FAST_MATH, binary_flags, cast_flags, float_predicate};
pub use intrinsics::Builtin;
pub use memory::exchange_ordering;
pub use module_flags::read_module_flags;
pub use phis::PhiValue;
pub use prototype::{Declaration, Parameter, Prototype, Prototypes};
pub use segments::{IN_SEGMENT, segment_of};
pub use shadow_stack::set_collector;
pub use target::set_target;
pub use types::{UNSIZED, sized_type, vector_type};

use crate::config::Config;
use crate::ir::{Block, Flags, Function, Inst, Module, Op, Pos, Result, Type, Types, Value};
use crate::verify;

/// Builds one function after another in the same buffers. Outside a body, `f` is scratch space for constants.
pub struct BodyBuilder<'m> {
    pub module: &'m Module<'m>,
    pub types: &'m Types,
    pub f: Function,
    /// Given to what is made from now on. It rises from one instruction of the input to the next.
    pub origin: Pos,
    /// Quotes the name that stands at an origin, if the input has names.
    pub name_at: fn(&Module, Pos) -> Option<String>,
    config: Config,
    block: Block,
    /// The instructions of the current block.
    list: Vec<Value>,
    predecessors: predecessors::EnteringEdges,
    uses: dominance::CrossBlockUses,
    forward: bindings::ForwardReferences,
    phis: phis::Phis,
    hints: hints::Hints,
    /// A lifetime starts through a pointer that could be any slot.
    has_unknown_lifetime: bool,
    /// An `invoke` is of something that cannot throw, and is no call.
    has_idle_invoke: bool,
    /// Those of a function that has a collector.
    roots: Option<Vec<shadow_stack::Root>>,
    /// The size of the slots so far.
    frame_bytes: u64,
    /// Whether the blocks hold an [`Op::Alias`]: an instruction that only gives its operand.
    has_identities: bool,
}

impl<'m> BodyBuilder<'m> {
    /// When `config` optimises, branch weights are kept and the blocks are put in reverse postorder.
    pub fn new(module: &'m Module<'m>, config: &Config) -> Self {
        Self {
            module,
            types: &module.types,
            f: Function::default(),
            origin: 0,
            name_at: |_, _| None,
            config: config.clone(),
            block: Function::ENTRY,
            list: Vec::new(),
            predecessors: Default::default(),
            uses: Default::default(),
            forward: Default::default(),
            phis: Default::default(),
            hints: Default::default(),
            has_unknown_lifetime: false,
            has_idle_invoke: false,
            roots: None,
            frame_bytes: 0,
            has_identities: false,
        }
    }

    #[inline(always)]
    pub fn config(&self) -> &Config {
        &self.config
    }

    #[inline(always)]
    pub fn block(&self) -> Block {
        self.block
    }

    /// Appends an instruction to the current block, and checks it.
    #[inline(always)]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        self.emit_flagged(op, ty, args, Flags::empty())
    }

    #[inline(always)]
    pub fn emit_flagged(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Result<Value> {
        verify::Rules::for_input(self.module, &self.f).check(op, ty, args, self.origin)?;
        let args = self.f.lists.add(args);
        let value = self.f.add_inst(Inst { op, ty, args, pos: self.origin, flags });
        self.list.push(value);
        Ok(value)
    }

    /// Makes a value that has no operands and is in no block.
    #[inline(always)]
    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        self.f.add_inst(Inst { op, ty, args: Default::default(), pos: self.origin, flags: Flags::empty() })
    }

    #[inline(always)]
    pub fn expect_type(&self, found: Type, expected: Type, pos: Pos) -> Result<()> {
        verify::same_type(self.types, found, expected, pos)
    }
}
