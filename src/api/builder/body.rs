//! A function while it is being built. A variable is a stack slot until the end, when the SSA
//! builder that promotes `alloca`s turns it into values.

use bumpalo::Bump;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::handles::Owner;
use super::module::Prototype;
use crate::config::Config;
use crate::ir::{
    Access, Align, Block, BlockData, CallFlags, Context, Edge, Fault, Function, GlobalId, Module, Op, ParamAttrs,
    Result, Signature, Slot, Span, StackSlot, Table, Type, Value,
};
use crate::opt::{dce, mem2reg, ssa};
use crate::verify;

#[derive(Debug)]
pub(super) struct Body {
    pub owner: Owner,
    pub f: Function,
    pub block: Block,
    lists: SecondaryMap<Block, Vec<Value>>,
    pub variables: SecondaryMap<Slot, Option<Type>>,
    frame_bytes: u64,
}

pub(super) const ACCESS: Access = Access::plain(Align::of(1));

impl Body {
    pub fn new(declared: Option<(GlobalId, &Prototype)>) -> Self {
        let mut f = Function::default();
        let block = f.blocks.push(BlockData::default());
        if let Some((id, prototype)) = declared {
            let params: Vec<_> = prototype.parameters.iter().map(|&ty| f.add(Op::Param, ty, &[], 0)).collect();
            (f.id, f.return_type, f.blocks[block].params) = (id, prototype.result, f.lists.add(&params));
            f.signature = signature(&mut f, prototype, params.len());
        }
        Self {
            owner: Owner::new(),
            f,
            block,
            lists: SecondaryMap::new(),
            variables: SecondaryMap::new(),
            frame_bytes: 0,
        }
    }

    pub fn value(&self, value: super::Value) -> Result<Value> {
        let value = self.owner.open(value.0, "value")?;
        if self.f.ty(value) == Type::VOID {
            Err(Fault::unlocated("the result of a void call was used"))
        } else {
            Ok(value)
        }
    }

    pub fn values(&self, values: &[super::Value]) -> Result<SmallVec<[Value; 4]>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// The address of a variable's slot, and its type.
    pub fn variable(&mut self, variable: super::Variable) -> Result<(Value, Type)> {
        let slot = self.owner.open(variable.0, "variable")?;
        Ok((self.address(slot), self.variables[slot].expect("only variables have handles")))
    }

    pub fn is_terminated(&self, block: Block) -> bool {
        self.lists[block].last().is_some_and(|&last| self.f.op(last).is_terminator())
    }

    pub fn emit(&mut self, module: &Module, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        if self.is_terminated(self.block) {
            return Err(Fault::unlocated(format!("block {} has ended; switch to another to go on", self.block)));
        }
        verify::Rules::for_input(module, &self.f).check(op, ty, args, 0)?;
        let value = self.f.add(op, ty, args, 0);
        self.lists[self.block].push(value);
        Ok(value)
    }

    pub fn edges(&mut self, targets: impl IntoIterator<Item = super::Block>) -> Result<Span<Edge>> {
        let mark = self.f.edges.mark();
        for target in targets {
            let target = self.owner.open(target.0, "block")?;
            self.f.edges.push(Edge { target, args: Span::EMPTY, weight: 0 });
        }
        Ok(self.f.edges.since(mark))
    }

    pub fn call(&mut self, module: &Module, callee: Value, prototype: &Prototype, args: &[Value]) -> Result<Value> {
        let (given, wanted) = (args.len(), prototype.parameters.len());
        if given < wanted || given > wanted && !prototype.variadic {
            return Err(Fault::unlocated(format!("a call has {given} arguments for {wanted} parameters")));
        }
        for (&arg, &ty) in args.iter().zip(&prototype.parameters) {
            verify::same_type(&module.types, self.f.ty(arg), ty, 0)?;
        }
        let signature = signature(&mut self.f, prototype, given);
        let op = Op::Call(self.f.calls.push(signature));
        self.emit(module, op, prototype.result, &[&[callee], args].concat())
    }

    pub fn slot(&mut self, size: u32, align: Align) -> Result<Slot> {
        self.frame_bytes = verify::frame_with(self.frame_bytes, size, align, 0)?;
        Ok(self.f.slots.push(StackSlot { size, align }))
    }

    pub fn address(&mut self, slot: Slot) -> Value {
        self.f.add(Op::Slot(slot), Type::PTR, &[], 0)
    }

    pub fn finish(mut self, module: &Module) -> Result<Function> {
        let mut entry = Vec::new();
        for slot in self.f.slots.keys() {
            if let Some(ty) = self.variables[slot] {
                let operands = [self.f.constant(ty, 0), self.address(slot)];
                entry.push(self.f.add(Op::Store(ACCESS), Type::VOID, &operands, 0));
            }
        }
        self.lists[Function::ENTRY].splice(0..0, entry);
        let open_end = self.f.add(Op::Unreachable, Type::VOID, &[], 0);
        for block in self.f.blocks.keys() {
            let list = if self.is_terminated(block) { &self.lists[block][..] } else { &[open_end] };
            self.f.blocks[block].insts = self.f.lists.add(list);
        }
        let arena = &Bump::new();
        self.f.reorder(arena);
        if let Some(block) = self.f.order.iter().find(|&&block| !self.is_terminated(block)) {
            return Err(Fault::unlocated(format!("block {block} needs a terminator, such as ret or jump")));
        }
        verify::dominance(module, &self.f, arena)?;
        self.promote_variables(module, arena)?;
        self.f.contents |= crate::ir::Contents::UNOPTIMIZED;
        Ok(self.f)
    }

    /// Where SSA form would be of quadratic size, the variables stay in memory.
    fn promote_variables(&mut self, module: &Module, arena: &Bump) -> Result<()> {
        let f = &mut self.f;
        let mut variables = Table::new(arena, f.slots.len(), None);
        f.slots.keys().for_each(|slot| variables[slot] = self.variables[slot]);
        if !ssa::build(f, &variables, mem2reg::BUDGET * f.insts.len(), arena) {
            return Ok(());
        }
        let config = &Config { optimize: true, ..Config::default() };
        dce::remove(f, &Context { module, config, arena, stats: None, lineage: None })?;
        let mut renumbered = SecondaryMap::new();
        for (slot, data) in std::mem::take(&mut f.slots) {
            renumbered[slot] = variables[slot].is_none().then(|| Op::Slot(f.slots.push(data)));
        }
        for inst in f.insts.values_mut() {
            if let Op::Slot(slot) = inst.op {
                inst.op = renumbered[slot].unwrap_or(Op::Poison);
            }
        }
        Ok(())
    }
}

fn signature(f: &mut Function, prototype: &Prototype, arguments: usize) -> Signature {
    Signature {
        flags: if prototype.variadic { CallFlags::VARIADIC } else { CallFlags::empty() },
        fixed: prototype.parameters.len() as u32,
        params: f.param_attrs.collect(std::iter::repeat_n(ParamAttrs::default(), arguments)),
        ..Signature::default()
    }
}
