//! The state of a running program, and one step of it.

use std::io::Write;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::Activation;
use super::evaluate::{self, TypedDatum};
use super::memory::{Memory, MemoryOwner};
use super::value::{Datum, store_size};
use super::{Ending, Stepped, Stop, intrinsics, undefined, unsupported};
use crate::ir::{
    Align, Data, Edge, Fault, Function, GlobalId, GlobalKind, Linkage, Module, Op, Pos, Result, Type, Value,
};

pub struct Machine<'a> {
    pub module: &'a Module<'a>,
    pub bodies: FxHashMap<GlobalId, &'a Function>,
    pub addresses: SecondaryMap<GlobalId, u32>,
    pub memory: Memory,
    /// The innermost call is last.
    pub frames: Vec<Activation<'a>>,
    /// How many calls there have been.
    pub calls: u32,
    pub output: &'a mut dyn Write,
    /// What the outermost call gave.
    pub result: Datum,
}

impl Stop {
    fn at(self, pos: Pos) -> Result<Ending> {
        match self {
            Self::Exit(status) => Ok(Ending::Exited(status)),
            Self::Halt(status) => Ok(Ending::Halted(status)),
            Self::Error(message) => Err(Fault::at(pos, message)),
        }
    }
}

impl<'a> Machine<'a> {
    /// Gives every global an address, and every variable its first contents.
    pub fn new(module: &'a Module<'a>, functions: &'a [Function], output: &'a mut dyn Write) -> Result<Self> {
        let mut machine = Self {
            module,
            bodies: functions.iter().map(|f| (f.id, f)).collect(),
            addresses: SecondaryMap::new(),
            memory: Memory::default(),
            frames: Vec::new(),
            calls: 0,
            output,
            result: Datum::default(),
        };
        for stage in [Self::place, Self::resolve_alias, Self::initialize] {
            for (id, global) in &module.globals {
                stage(&mut machine, id).or_else(|stop| stop.at(global.pos).map(drop))?;
            }
        }
        Ok(machine)
    }

    fn place(&mut self, id: GlobalId) -> Stepped<()> {
        let global = &self.module[id];
        self.addresses[id] = match global.kind {
            _ if global.linkage == Linkage::ExternWeak => 0,
            GlobalKind::Variable { size, init: Some(_), .. } => {
                self.memory.allocate(MemoryOwner::Variable, size, global.align)?
            }
            GlobalKind::Variable { .. } if let Some(stream) = super::libc::stream(&global.name) => {
                self.memory.allocate_copy(MemoryOwner::Variable, &stream.to_le_bytes().map(Some), global.align)?
            }
            _ => self.memory.allocate(MemoryOwner::Symbol(id), 0, global.align)?,
        };
        Ok(())
    }

    fn resolve_alias(&mut self, id: GlobalId) -> Stepped<()> {
        if let GlobalKind::Alias { target, offset, .. } = self.module[id].kind {
            self.addresses[id] = self.addresses[target].wrapping_add_signed(offset);
        }
        Ok(())
    }

    fn initialize(&mut self, id: GlobalId) -> Stepped<()> {
        let GlobalKind::Variable { constant, init: Some(ref data), .. } = self.module[id].kind else { return Ok(()) };
        let (base, Data { bytes, runs, references, .. }) = (self.addresses[id], &**data);
        let mut rest = &bytes[..];
        for &(offset, len) in runs {
            self.memory.write_plain(base + offset, &rest[..len as usize])?;
            rest = &rest[len as usize..];
        }
        for reference in references {
            let minus = reference.minus.map_or(0, |minus| self.addresses[minus]);
            let sum = i64::from(self.addresses[reference.target]) - i64::from(minus) + i64::from(reference.addend);
            self.memory
                .write_plain(base + reference.offset, &i128::from(sum).to_le_bytes()[..reference.size.into()])?;
        }
        if constant {
            self.memory.make_constant(base);
        }
        Ok(())
    }

    /// Calls a function as the C start-up code would, and runs it to its end.
    pub fn run(&mut self, function: GlobalId, arguments: &[&[u8]]) -> Result<Ending> {
        self.frames.clear();
        let mut pos = self.module[function].pos;
        let mut outcome = self.start(function, arguments);
        while let (Ok(()), Some(frame)) = (&outcome, self.frames.last()) {
            pos = frame.function[frame.current()].pos;
            outcome = self.step();
        }
        match outcome {
            Ok(()) => Ok(Ending::Returned(std::mem::take(&mut self.result))),
            Err(stop) => stop.at(pos),
        }
    }

    pub fn frame(&self) -> &Activation<'a> {
        self.frames.last().expect("a function is running")
    }

    pub fn frame_mut(&mut self) -> &mut Activation<'a> {
        self.frames.last_mut().expect("a function is running")
    }

    fn step(&mut self) -> Stepped<()> {
        let (f, value) = (self.frame().function, self.frame().current());
        let (op, ty, types) = (f.op(value), f.ty(value), &self.module.types);
        let data: SmallVec<[Datum; 3]> =
            f.args(value).iter().map(|arg| self.frame().values[arg.index()].clone()).collect();
        let args: SmallVec<[TypedDatum; 3]> =
            f.args(value).iter().zip(&data).map(|(&arg, datum)| TypedDatum { ty: f.ty(arg), datum }).collect();
        let address = |index: usize| data[index].used_as("an address");

        let result = match op {
            Op::Call(call) => return self.call(address(0)?, f.calls[call], ty, &args[1..]),
            Op::Return => return self.leave(data.first().cloned().unwrap_or_default()),
            _ if op.is_terminator() => {
                let edge = self.chosen_edge(value, &data)?;
                self.frame_mut().follow(edge);
                return Ok(());
            }
            Op::Alloca(align) => {
                let address = self.memory.allocate(MemoryOwner::Stack, data[0].used_as("a size")?, align)?;
                self.frame_mut().stack.push(address);
                Datum::scalar(address)
            }
            op if op.access().is_some_and(|access| access.segment.is_some()) => {
                return unsupported("an access to a segment");
            }
            Op::Load(access) => self.load(address(0)?, ty, access.align)?,
            Op::Store(access) => self.store(address(1)?, args[0], access.align).map(|()| Datum::default())?,
            Op::AtomicRmw(op, access) => {
                let old = self.load(address(0)?, ty, access.align)?;
                let update = |lane| intrinsics::updated(op, ty.lane(), old.lane(lane)?, data[1].lane(lane)?);
                self.store(
                    address(0)?,
                    TypedDatum { ty, datum: &(0..old.0.len()).map(update).collect() },
                    access.align,
                )?;
                old
            }
            Op::CmpXchg(access) => {
                let old = self.load(address(0)?, args[1].ty, access.align)?;
                let (Some(found), Some(expected)) = (old.lane(0), data[1].lane(0)) else {
                    return undefined("cmpxchg compares poison");
                };
                let equal = found == expected;
                if equal {
                    self.store(address(0)?, args[2], access.align)?;
                }
                Datum::from_members(types, ty, &[old, Datum::scalar(equal)])
            }
            Op::Fence(_) | Op::Lifetime(_) => Datum::default(),
            Op::VaArg => {
                let mut next = self.load(address(0)?, Type::PTR, Align::default())?.used_as("a va_list")?;
                let argument = self.next_variadic(&mut next, ty)?;
                self.memory.write_plain(address(0)?, &next.to_le_bytes())?;
                argument
            }
            Op::Asm(asm) if f.asms[asm].template.is_empty() && ty == Type::VOID => Datum::default(),
            Op::Asm(_) => return unsupported("inline assembly"),
            Op::Intrinsic(which) if which.has_effect() => self.intrinsic_with_effect(which, ty, &args)?,
            _ => evaluate::pure(types, f, value, &args)?,
        };
        self.frame_mut().complete(result);
        Ok(())
    }

    fn chosen_edge(&self, terminator: Value, args: &[Datum]) -> Stepped<Edge> {
        let f = self.frame().function;
        let edges = &f.edges[f.op(terminator).edges()];
        let index = match f.op(terminator) {
            Op::Jump(_) | Op::Invoked(_) | Op::AsmJumped(_) => 0,
            Op::Branch(_) => usize::from(args[0].used_as("the condition of a branch")? == 0),
            Op::Switch(_) => {
                args[0].used_as("the key of a switch")?;
                (1..args.len()).find(|&case| args[case].0 == args[0].0).unwrap_or(0)
            }
            Op::IndirectBranch(_) => {
                let label = self.memory.symbol_at(args[0].used_as("the target of a branch")?);
                let block = f.labels.iter().find(|(id, _)| Some(*id) == label).map(|&(_, block)| block);
                let index = edges.iter().position(|edge| Some(edge.target) == block);
                index.map_or_else(|| undefined("indirectbr to an address that it does not list"), Ok)?
            }
            Op::Unreachable => return undefined("`unreachable` is reached"),
            _ => return unsupported("exceptions"),
        };
        Ok(edges[index])
    }

    pub fn load(&self, address: u32, ty: Type, align: Align) -> Stepped<Datum> {
        let types = &self.module.types;
        let bytes = self.memory.read(address, store_size(types, ty))?;
        check_alignment(address, align).map(|()| Datum::from_bytes(types, ty, bytes))
    }

    pub fn store(&mut self, address: u32, value: TypedDatum, align: Align) -> Stepped<()> {
        self.memory.write(address, &value.datum.to_bytes(&self.module.types, value.ty))?;
        check_alignment(address, align)
    }
}

fn check_alignment(address: u32, align: Align) -> Stepped<()> {
    if address.is_multiple_of(align.bytes()) {
        return Ok(());
    }
    undefined(format_args!("{address:#x} is not aligned to {} bytes", align.bytes()))
}
