//! Instructions, one call at a time.

use smallvec::SmallVec;

use super::body::{ACCESS, Body};
use super::{BinaryOp, Block, Comparison, Conversion, Global, ModuleBuilder, Type, Value, Variable};
use crate::construct::BodyBuilder;
use crate::ir::{self, Align, BlockData, Fault, Function, GlobalId, GlobalKind, Op, Result};
use crate::verify;

/// Appends instructions to the blocks of one function, starting in its entry block.
///
/// Each block ends with one terminator: [`jump`](Self::jump), [`branch`](Self::branch),
/// [`switch`](Self::switch), [`ret`](Self::ret) or [`unreachable`](Self::unreachable), or one of the two
/// for exceptions. There are no phis to write: keep what changes in a [`Variable`], and it becomes SSA
/// values at the end.
///
/// ```
/// use icefold::{BinaryOp, Comparison, ModuleBuilder, Type};
///
/// // total = 0; while total < limit { total += 7 }; return total
/// let mut builder = ModuleBuilder::new();
/// let round_up = builder.function("round_up", &[Type::I32], Type::I32);
/// let mut f = builder.define(round_up);
/// let (limit, step, total) = (f.parameter(0), f.int(Type::I32, 7), f.variable(Type::I32));
/// let (test, body, done) = (f.block(), f.block(), f.block());
/// f.jump(test);
///
/// f.switch_to(test);
/// let now = f.get(total);
/// let more = f.compare(Comparison::Slt, now, limit);
/// f.branch(more, body, done);
///
/// f.switch_to(body);
/// let next = f.binary(BinaryOp::Add, now, step);
/// f.set(total, next);
/// f.jump(test);
///
/// f.switch_to(done);
/// f.ret(Some(now));
/// f.finish();
///
/// let text = builder.finish()?.to_string();
/// assert!(text.contains("phi i32") && !text.contains("alloca"));
/// # Ok::<(), icefold::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the function has no body until `finish` is called"]
pub struct FunctionBuilder<'m> {
    pub(super) builder: &'m mut ModuleBuilder,
    pub(super) function: Global,
    pub(super) body: Body,
}

impl<'m> FunctionBuilder<'m> {
    pub(super) fn new(builder: &'m mut ModuleBuilder, id: Option<GlobalId>) -> Self {
        let body = Body::new(&builder.module.ir, id.and_then(|id| Some((id, builder.prototypes.of(id)?))));
        Self { function: Global(builder.owner.wrap(id)), builder, body }
    }

    /// The module's builder, for globals that turn up in the middle of a function.
    pub fn module(&mut self) -> &mut ModuleBuilder {
        self.builder
    }

    /// Verifies the function, turns its variables into SSA values, and adds it to the module.
    pub fn finish(self) {
        self.builder.attempt(Some(self.function), |builder| {
            let module = &mut builder.module;
            let f = self.body.finish(&module.ir, &module.debug.metadata)?;
            // Work is shared among threads by the length of each function's text.
            const BYTES_OF_AN_INSTRUCTION: u32 = 32;
            let body = Some(0..(f.insts.len() as u32).saturating_mul(BYTES_OF_AN_INSTRUCTION));
            module.ir.globals[f.id].kind = GlobalKind::Function { attrs: f.attrs, body };
            module.ir.definitions.push(f.id);
            module.bodies.push(f);
            Ok(())
        });
    }

    /// A new, empty block.
    pub fn block(&mut self) -> Block {
        Block(self.body.owner.wrap(Some(self.body.draft.f.blocks.push(BlockData::default()))))
    }

    /// Makes later instructions go to the end of `block`. Blocks can be filled in any order.
    pub fn switch_to(&mut self, block: Block) {
        self.attempt(|body, _| body.owner.open(block.0, "block").map(|block| body.draft.block = block));
    }

    /// Whether the current block has its terminator.
    pub fn is_terminated(&self) -> bool {
        self.body.draft.is_terminated(self.body.draft.block)
    }

    /// The function's parameter at `index`, counted from 0.
    pub fn parameter(&mut self, index: usize) -> Value {
        self.make(|body, _| {
            let parameter = body.draft.f.params(Function::ENTRY).get(index).copied();
            parameter.ok_or_else(|| Fault::unlocated(format!("there is no parameter {index}")))
        })
    }

    /// A constant integer or address, from the low bits of `value`, or with its sign extended.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.make(|body, _| match ty.0.is_int() || ty == Type::PTR {
            true => {
                let words = (0..ty.0.bits().div_ceil(32)).map(|word| (value >> (32 * word).min(63)) as u32);
                Ok(body.draft.f.wide_constant(ty.0, &words.collect::<SmallVec<[u32; 4]>>()))
            }
            false => Err(Fault::unlocated("an integer constant needs an integer or pointer type")),
        })
    }

    /// The constant float that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.make(|body, _| match ty {
            Type::F32 => Ok(body.draft.f.constant(ty.0, (value as f32).to_bits().into())),
            Type::F64 => Ok(body.draft.f.constant(ty.0, value.to_bits())),
            _ => Err(Fault::unlocated("a float constant needs a float type")),
        })
    }

    /// The address of a function or of data.
    pub fn address_of(&mut self, global: Global) -> Value {
        self.make(|body, builder| {
            Ok(body.draft.f.add(Op::Symbol(builder.owner.open(global.0, "global")?, 0), ir::Type::PTR, &[], 0))
        })
    }

    /// A mutable local, which is zero when the function starts. It has no address.
    pub fn variable(&mut self, ty: Type) -> Variable {
        let slot = self.attempt(|body, builder| {
            builder.value_type(ty)?;
            let slot = body.draft.f.slots.next_key();
            body.draft.build(&builder.module.ir, |b| b.slot(ty.0, 1, Align::of(4)))?;
            body.variables[slot] = Some(ty.0);
            Ok(slot)
        });
        Variable(self.body.owner.wrap(slot))
    }

    /// What a variable holds at this point.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.make(|body, builder| {
            let (address, ty) = body.variable(variable)?;
            body.emit(&builder.module.ir, Op::Load(ACCESS), ty, &[address])
        })
    }

    /// Assigns to a variable.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.make(|body, builder| {
            let ((address, ty), value) = (body.variable(variable)?, body.value(value)?);
            verify::same_type(&builder.module.ir.types, body.draft.f.ty(value), ty, 0)?;
            body.emit(&builder.module.ir, Op::Store(ACCESS), ir::Type::VOID, &[value, address])
        });
    }

    /// Arithmetic or logic. The result has the type of the operands.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(op.op(), None, &[a, b])
    }

    /// Compares two values, and gives a [`Type::I1`], or for vectors a vector of them.
    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.build(&[a, b], |b, operands, _| b.compare(comparison.op(), [operands[0], operands[1]], ir::Flags::empty()))
    }

    /// A float with its sign changed.
    pub fn negate(&mut self, value: Value) -> Value {
        self.emit(Op::FNeg, None, &[value])
    }

    /// Converts a value to another type.
    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Type) -> Value {
        self.emit(conversion.op(), Some(to), &[value])
    }

    /// One of two values, with no branch.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, None, &[condition, if_true, if_false])
    }

    /// The address of `size` uninitialised bytes that last until the function returns.
    pub fn stack_slot(&mut self, size: u32, align: u32) -> Value {
        self.make(|body, builder| {
            body.draft
                .build(&builder.module.ir, |b| b.slot(Type::I8.0, size.into(), verify::alignment(align.into(), 0)?))
        })
    }

    /// The address `base + index * stride`. The index is a signed [`Type::I32`].
    pub fn element(&mut self, base: Value, index: Value, stride: u32) -> Value {
        self.emit(Op::Gep { scale: stride, offset: 0 }, Some(Type::PTR), &[base, index])
    }

    /// Reads memory, at an address of any alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.attempt(|_, builder| builder.value_type(ty));
        self.emit(Op::Load(ACCESS), Some(ty), &[address])
    }

    /// Writes memory, at an address of any alignment.
    pub fn store(&mut self, value: Value, address: Value) {
        self.emit(Op::Store(ACCESS), Some(Type::VOID), &[value, address]);
    }

    /// Ends the block, and goes on in `target`.
    pub fn jump(&mut self, target: Block) {
        self.terminate(Op::Jump, &[], [target]);
    }

    /// Ends the block with a choice of two.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.terminate(Op::Branch, &[condition], [if_true, if_false]);
    }

    /// Ends the block with a choice among distinct values of an integer.
    pub fn switch(&mut self, key: Value, cases: &[(i64, Block)], default: Block) {
        let Some(ty) = self.attempt(|body, _| Ok(Type(body.draft.f.ty(body.value(key)?), None))) else { return };
        let operands: Vec<_> = [key].into_iter().chain(cases.iter().map(|&(case, _)| self.int(ty, case))).collect();
        self.terminate(Op::Switch, &operands, [default].into_iter().chain(cases.iter().map(|&(_, block)| block)));
    }

    /// Ends the block by returning: a value, or `None` from a void function.
    pub fn ret(&mut self, value: Option<Value>) {
        self.emit(Op::Return, Some(Type::VOID), value.as_slice());
    }

    /// Ends the block with the promise that control never gets here.
    pub fn unreachable(&mut self) {
        self.emit(Op::Unreachable, Some(Type::VOID), &[]);
    }

    pub(super) fn terminate(
        &mut self,
        op: fn(ir::Span<ir::Edge>) -> Op,
        args: &[Value],
        targets: impl IntoIterator<Item = Block>,
    ) {
        if let Some(edges) = self.attempt(|body, builder| body.edges(&builder.module.ir, targets)) {
            self.emit(op(edges), Some(Type::VOID), args);
        }
    }

    /// With no type given, the result has that of the last operand.
    fn emit(&mut self, op: Op, ty: Option<Type>, args: &[Value]) -> Value {
        self.build(args, |b, args, builder| {
            let ty = ty.map_or_else(|| Ok(b.f.ty(args[args.len() - 1])), |ty| builder.result_type(ty))?;
            b.emit(op, ty, args)
        })
    }

    /// Takes a step of the construction layer, with these operands.
    pub(super) fn build(
        &mut self,
        operands: &[Value],
        step: impl FnOnce(&mut BodyBuilder, &[ir::Value], &ModuleBuilder) -> Result<ir::Value>,
    ) -> Value {
        self.make(|body, builder| {
            let operands = body.values(operands)?;
            body.draft.build(&builder.module.ir, |b| step(b, &operands, builder))
        })
    }

    pub(super) fn make(&mut self, step: impl FnOnce(&mut Body, &ModuleBuilder) -> Result<ir::Value>) -> Value {
        let value = self.attempt(step);
        Value(self.body.owner.wrap(value))
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut Body, &ModuleBuilder) -> Result<T>) -> Option<T> {
        self.builder.attempt(Some(self.function), |builder| step(&mut self.body, builder))
    }
}
