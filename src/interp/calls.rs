//! The call stack, which is a vector: the program's recursion is not the interpreter's.

use cranelift_entity::EntityRef;

use super::evaluate::{self, TypedDatum};
use super::machine::Machine;
use super::memory::MemoryOwner;
use super::value::{Byte, Datum, shape};
use super::{Stepped, undefined, unsupported};
use crate::ir::{
    Align, Block, CallFlags, Edge, Function, GlobalId, Op, ParamAttrs, ParamFlags, Signature, Type, Value,
};

/// How many values all frames together may hold. It bounds runaway recursion.
const STACK_VALUES: usize = 1 << 23;

pub struct Activation<'a> {
    pub function: &'a Function,
    pub values: Vec<Datum>,
    block: Block,
    index: usize,
    /// The objects that die with this call, oldest first.
    pub stack: Vec<u32>,
    /// Where the arguments after the `...` lie.
    pub variadic: u32,
    /// Tells this call from any other, for `longjmp`.
    serial: u32,
    values_below: usize,
}

impl Activation<'_> {
    pub fn current(&self) -> Value {
        self.function.body(self.block)[self.index]
    }

    /// Gives the current instruction its value, and goes on to the next.
    pub fn complete(&mut self, result: Datum) {
        let value = self.current();
        self.values[value.index()] = result;
        self.index += 1;
    }

    pub fn follow(&mut self, edge: Edge) {
        let f = self.function;
        let incoming: Vec<Datum> = f.lists[edge.args].iter().map(|arg| self.values[arg.index()].clone()).collect();
        for (param, datum) in f.params(edge.target).iter().zip(incoming) {
            self.values[param.index()] = datum;
        }
        (self.block, self.index) = (edge.target, 0);
    }
}

impl<'a> Machine<'a> {
    /// Enters `function` with as many of `argc`, `argv` and an empty `envp` as it takes.
    pub fn start(&mut self, function: GlobalId, arguments: &[&[u8]]) -> Stepped<()> {
        let Some(&f) = self.bodies.get(&function) else { return unsupported("a function with no body") };
        let argv = self.memory.allocate(MemoryOwner::Variable, 4 * (arguments.len() as u32 + 1), Align::default())?;
        let mut end = argv;
        for argument in arguments {
            let string = self.memory.allocate(MemoryOwner::Variable, argument.len() as u32 + 1, Align::default())?;
            self.memory.write_plain(string, argument)?;
            self.memory.write_plain(end, &string.to_le_bytes())?;
            end += 4;
        }
        let data = [arguments.len() as u32, argv, end].map(Datum::scalar);
        let args = data.iter().map(|datum| TypedDatum { ty: Type::I32, datum }).collect::<Vec<_>>();
        self.enter(f, &args, &[ParamAttrs::default(); 3])
    }

    pub fn call(&mut self, address: u32, signature: Signature, result: Type, args: &[TypedDatum]) -> Stepped<()> {
        let Some(callee) = self.memory.symbol_at(address) else {
            return undefined(format_args!("call to {address:#x}, which is not a function"));
        };
        let attrs = &self.frame().function.param_attrs[signature.params];
        let Some(&f) = self.bodies.get(&callee) else {
            let (fixed, depth) = (args.len().min(signature.fixed as usize), self.frame().stack.len());
            let (variadic, frames) = (self.spill_variadic(&args[fixed..], &attrs[fixed..])?, self.frames.len());
            let result = self.call_library(&self.module[callee].name, result, args, variadic)?;
            // After a `longjmp` the caller may be gone, and its stack with it.
            if self.frames.len() == frames {
                self.shrink_stack(depth)?;
            }
            self.frame_mut().complete(result);
            return Ok(());
        };
        if signature.conv != f.signature.conv {
            return undefined("the call and its callee have different calling conventions");
        }
        if result != Type::VOID && shape(&self.module.types, result) != shape(&self.module.types, f.return_type) {
            return undefined("the call and its callee have different result types");
        }
        let inherited = signature.flags.contains(CallFlags::MUST_TAIL).then_some(self.frame().variadic);
        self.enter(f, args, attrs)?;
        if let Some(variadic) = inherited {
            self.frame_mut().variadic = variadic;
        }
        Ok(())
    }

    fn enter(&mut self, f: &'a Function, args: &[TypedDatum], attrs: &[ParamAttrs]) -> Stepped<()> {
        let (params, types) = (f.params(Function::ENTRY), &self.module.types);
        let agrees = |(&param, arg): (&Value, &TypedDatum)| shape(types, f.ty(param)) == shape(types, arg.ty);
        if args.len() < params.len() || !params.iter().zip(args).all(agrees) {
            return undefined("the arguments do not match the callee's parameters");
        }
        let values_below = self.frames.last().map_or(0, |caller| caller.values_below + caller.values.len());
        if values_below > STACK_VALUES {
            return unsupported(format_args!("calls that nest {} deep", self.frames.len()));
        }
        self.calls = self.calls.wrapping_add(1);
        let (block, serial, stack) = (Function::ENTRY, self.calls, Vec::new());
        let values = vec![Datum::default(); f.insts.len()];
        self.frames.push(Activation { function: f, values, block, index: 0, stack, variadic: 0, serial, values_below });

        self.define_constants(f)?;
        for ((param, arg), attrs) in params.iter().zip(args).zip(attrs) {
            self.frame_mut().values[param.index()] = if attrs.flags.contains(ParamFlags::BYVAL) {
                Datum::scalar(self.push_on_stack(&self.passed_bytes(arg, attrs)?, attrs.align)?)
            } else {
                arg.datum.clone()
            };
        }
        if f.signature.flags.contains(CallFlags::VARIADIC) {
            self.frame_mut().variadic = self.spill_variadic(&args[params.len()..], &attrs[params.len()..])?;
        }
        Ok(())
    }

    /// A constant is numbered after its parts, so one walk defines them all.
    fn define_constants(&mut self, f: &Function) -> Stepped<()> {
        // After a pass, several values may name one slot.
        let mut slots = Vec::with_capacity(f.slots.len());
        for slot in f.slots.values() {
            slots.push(self.memory.allocate(MemoryOwner::Stack, slot.size, slot.align)?);
        }
        self.frame_mut().stack.extend(&slots);
        for (value, inst) in f.insts.iter().filter(|(_, inst)| inst.op.is_constant()) {
            self.frame_mut().values[value.index()] = match inst.op {
                Op::Symbol(id, offset) => Datum::scalar(self.addresses[id].wrapping_add_signed(offset)),
                Op::Slot(slot) => Datum::scalar(slots[slot.index()]),
                _ => {
                    let operand =
                        |&part: &Value| TypedDatum { ty: f.ty(part), datum: &self.frame().values[part.index()] };
                    evaluate::pure(
                        &self.module.types,
                        f,
                        value,
                        &f.args(value).iter().map(operand).collect::<Vec<_>>(),
                    )?
                }
            };
        }
        Ok(())
    }

    pub fn leave(&mut self, result: Datum) -> Stepped<()> {
        self.shrink_stack(0)?;
        self.frames.pop();
        match self.frames.last_mut() {
            Some(caller) => caller.complete(result),
            None if result.0.contains(&None) => return undefined("poison is used as the exit status"),
            None => self.result = result,
        }
        Ok(())
    }

    fn passed_bytes(&self, arg: &TypedDatum, attrs: &ParamAttrs) -> Stepped<Vec<Byte>> {
        if attrs.flags.contains(ParamFlags::BYVAL) {
            return Ok(self.memory.read(arg.datum.used_as("an address")?, attrs.size)?.to_vec());
        }
        Ok(arg.datum.to_bytes(&self.module.types, arg.ty))
    }

    fn variadic_align(&self, ty: Type) -> u32 {
        if ty.is_vector() { 16 } else { self.module.types.align(ty).max(4) }
    }

    /// Lays arguments out as the i386 stack has them, since clang walks a `va_list` by itself.
    fn spill_variadic(&mut self, args: &[TypedDatum], attrs: &[ParamAttrs]) -> Stepped<u32> {
        let mut area = Vec::new();
        for (arg, attrs) in args.iter().zip(attrs) {
            let align = self.variadic_align(arg.ty).max(attrs.align.bytes());
            area.resize(area.len().next_multiple_of(align as usize), Some(0));
            area.extend(self.passed_bytes(arg, attrs)?);
        }
        area.resize(area.len().next_multiple_of(4), Some(0));
        self.push_on_stack(&area, Align::of(16))
    }

    pub fn next_variadic(&self, next: &mut u32, ty: Type) -> Stepped<Datum> {
        let address = next.checked_next_multiple_of(self.variadic_align(ty)).unwrap_or(0);
        let argument = self.load(address, ty, Align::default())?;
        *next = address + (self.module.types.size(ty) as u32).next_multiple_of(4);
        Ok(argument)
    }

    pub fn push_on_stack(&mut self, bytes: &[Byte], align: Align) -> Stepped<u32> {
        let address = self.memory.allocate_copy(MemoryOwner::Stack, bytes, align)?;
        self.frame_mut().stack.push(address);
        Ok(address)
    }

    fn shrink_stack(&mut self, len: usize) -> Stepped<()> {
        let stack = &mut self.frame_mut().stack;
        let dead = stack.split_off(len.min(stack.len()));
        dead.into_iter().try_for_each(|address| self.memory.release(MemoryOwner::Stack, address).map(drop))
    }

    /// `mark` is the empty object that `llvm.stacksave` pushed.
    pub fn restore_stack(&mut self, mark: u32) -> Stepped<()> {
        match self.frame().stack.iter().rposition(|&address| address == mark) {
            Some(index) => self.shrink_stack(index + 1),
            None => undefined("llvm.stackrestore of an address that this call did not save"),
        }
    }

    pub fn set_jump(&mut self, buffer: u32) -> Stepped<()> {
        let Activation { serial, block, index, .. } = *self.frame();
        self.memory.write_plain(buffer, [serial, block.as_u32(), index as u32].map(u32::to_le_bytes).as_flattened())
    }

    /// Makes the call of `setjmp` that filled `buffer` the current instruction again.
    pub fn long_jump(&mut self, buffer: u32) -> Stepped<()> {
        let word =
            |index: u32| self.load(buffer.wrapping_add(4 * index), Type::I32, Align::default())?.used_as("a jmp_buf");
        let (serial, block, index) = (word(0)?, Block::new(word(1)? as usize), word(2)? as usize);
        let calls_there = |f: &Function| {
            f.blocks.is_valid(block) && f.body(block).get(index).is_some_and(|&call| matches!(f.op(call), Op::Call(_)))
        };
        let Some(depth) = self.frames.iter().position(|frame| frame.serial == serial && calls_there(frame.function))
        else {
            return undefined("longjmp to a call that is not running");
        };
        while self.frames.len() > depth + 1 {
            self.shrink_stack(0)?;
            self.frames.pop();
        }
        let frame = self.frame_mut();
        (frame.block, frame.index) = (block, index);
        Ok(())
    }
}
