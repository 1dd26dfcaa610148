//! A function while it is being built. A variable is a stack slot until the end, when the SSA
//! builder that promotes `alloca`s turns it into values.

use bumpalo::Bump;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::handles::Owner;
use crate::config::Config;
use crate::construct::{Declaration, Draft};
use crate::debug;
use crate::ir::metadata::Metadata;
use crate::ir::{
    Access, Contents, Context, Edge, Fault, Function, GlobalId, Module, Op, Result, Slot, Span, Table, Type, Value,
};
use crate::opt::{dce, mem2reg, ssa};

#[derive(Debug)]
pub(super) struct Body {
    pub owner: Owner,
    pub draft: Draft,
    pub variables: SecondaryMap<Slot, Option<Type>>,
}

pub(super) const ACCESS: Access = Access::UNALIGNED;

impl Body {
    pub fn new(module: &Module, declared: Option<(GlobalId, Declaration)>) -> Self {
        Self { owner: Owner::new(), draft: Draft::new(module, declared), variables: SecondaryMap::new() }
    }

    pub fn value(&self, value: super::Value) -> Result<Value> {
        let value = self.owner.open(value.0, "value")?;
        if self.draft.f.ty(value) == Type::VOID {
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
        let address = self.draft.f.add(Op::Slot(slot), Type::PTR, &[], 0);
        Ok((address, self.variables[slot].expect("only variables have handles")))
    }

    pub fn emit(&mut self, module: &Module, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        self.draft.build(module, |b| b.emit(op, ty, args))
    }

    pub fn edges(&mut self, module: &Module, targets: impl IntoIterator<Item = super::Block>) -> Result<Span<Edge>> {
        let (owner, mark) = (self.owner, self.draft.f.edges.mark());
        self.draft.build(module, |b| {
            for target in targets {
                b.add_edge(owner.open(target.0, "block")?, 0)?;
            }
            Ok(b.f.edges.since(mark))
        })
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        let f = &mut self.draft.f;
        if ty.is_vector() || ty.is_aggregate() { f.add(Op::Zero, ty, &[], 0) } else { f.constant(ty, 0) }
    }

    pub fn finish(mut self, module: &Module, metadata: &dyn Metadata) -> Result<Function> {
        let variables = std::mem::take(&mut self.variables);
        let zeros: Vec<_> = variables.iter().filter_map(|(slot, &ty)| Some((slot, self.zero(ty?)))).collect();
        let mut draft = self.draft;
        draft.build_first(module, |b| {
            for (slot, zero) in zeros {
                let address = b.leaf(Op::Slot(slot), Type::PTR);
                b.emit(Op::Store(ACCESS), Type::VOID, &[zero, address])?;
            }
            Ok(())
        })?;
        let arena = &Bump::new();
        let mut f = draft.finish(module, arena)?;
        debug::apply_records(&mut f, metadata, arena)?;
        promote_variables(&mut f, &variables, module, arena)?;
        f.contents |= Contents::UNOPTIMIZED;
        Ok(f)
    }
}

/// Where SSA form would be of quadratic size, the variables stay in memory.
fn promote_variables(
    f: &mut Function,
    types: &SecondaryMap<Slot, Option<Type>>,
    module: &Module,
    arena: &Bump,
) -> Result<()> {
    let mut variables = Table::new(arena, f.slots.len(), None);
    f.slots.keys().for_each(|slot| variables[slot] = types[slot]);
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
