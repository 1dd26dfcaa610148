//! A function's definition. Block parameters are phis again, and slots are allocas.

use std::fmt::Write;

use bumpalo::Bump;

use super::attributes::{self, flag_names, name_in, when, words};
use super::constants::{Labels, constant, pointer};
use super::names::Names;
use super::spelling::{full_type, identifier, mnemonic, quoted};
use crate::analysis::cfg;
use crate::ir::{
    Access, Align, Block, CallFlags, Clause, Edge, Flags, FloatPredicate, Function, GlobalId, InlineAsm, LandingPad,
    Marker, Module, Op, Ordering, RmwOp, Segment, Signature, Type, Value,
};

pub struct BodyPrinter<'a> {
    pub module: &'a Module<'a>,
    pub f: &'a Function,
    pub names: &'a Names,
    pub labels: &'a Labels,
}

const FLAGS: [(Flags, &str); 10] = [
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"),
];

impl BodyPrinter<'_> {
    pub fn definition(&self) -> String {
        let (f, arena) = (self.f, Bump::new());
        let predecessors = cfg::predecessors(f, &arena);
        let mut out = self.header() + " {\n";
        for &block in &f.order {
            _ = writeln!(out, "{}:", &self.names.block(block)[1..]);
            if block == Function::ENTRY {
                for (id, slot) in &f.slots {
                    let (name, align) = (self.names.slot(id), slot.align.bytes());
                    _ = writeln!(out, "  {name} = alloca [{} x i8], align {align}", slot.size);
                }
            } else {
                for (index, &param) in f.params(block).iter().enumerate() {
                    let inputs = predecessors.of(block).iter().map(|incoming| {
                        let arg = f.lists[f.edges[incoming.edge].args].get(index).map(|&arg| self.value(arg));
                        format!("[ {}, {} ]", arg.unwrap_or_default(), self.names.block(incoming.from))
                    });
                    _ = writeln!(out, "  {} = phi {} {}", self.value(param), self.ty(f.ty(param)), words(", ", inputs));
                }
            }
            self.instructions(block, &mut out);
        }
        for &(_, block) in &f.labels {
            if block != Function::ENTRY && predecessors.of(block).is_empty() {
                _ = writeln!(out, "{}:\n  unreachable", &self.names.block(block)[1..]);
            }
        }
        out + "}\n"
    }

    fn header(&self) -> String {
        let (f, global) = (self.f, &self.module[self.f.id]);
        let mut parameters = self.arguments(&f.signature, f.params(Function::ENTRY));
        parameters.extend(f.signature.flags.contains(CallFlags::VARIADIC).then(|| "...".to_owned()));
        let personality = f.personality.map(|routine| format!("personality {}", self.pointer(Some(routine))));
        let parts = [
            "define",
            &attributes::linkage(global),
            attributes::convention(f.signature.conv),
            &attributes::of_result(f.signature.result),
            &self.ty(f.return_type),
            &format!("{}({})", identifier('@', &global.name), parameters.join(", ")),
            when(global.unnamed_addr, "unnamed_addr"),
            &attributes::of_function(f.attrs),
            &words(" ", attributes::placement(self.module, global, global.align != Align::default())),
            &personality.unwrap_or_default(),
        ];
        words(" ", parts)
    }

    /// The declaration that fits a call.
    pub fn prototype(&self, call: Value, signature: &Signature) -> String {
        let (f, args) = (self.f, self.f.args(call));
        let fixed = args[1..].iter().zip(&f.param_attrs[signature.params]).take(signature.fixed as usize);
        let parameters = fixed.map(|(&arg, &attrs)| words(" ", [self.ty(f.ty(arg)), attributes::of_parameter(attrs)]));
        let ellipsis = when(signature.flags.contains(CallFlags::VARIADIC), "...").to_owned();
        let name = format!("{}({})", self.value(args[0]), words(", ", parameters.chain([ellipsis])));
        words(
            " ",
            [
                attributes::convention(signature.conv),
                &attributes::of_result(signature.result),
                &self.ty(f.ty(call)),
                &name,
            ],
        )
    }

    fn instructions(&self, block: Block, out: &mut String) {
        let f = self.f;
        let mut rest = f.body(block);
        while let Some(&value) = rest.split_off_first() {
            let text = match (f.op(value), rest.first().map(|&next| f.op(next))) {
                (Op::Call(_), Some(Op::Invoked(edges))) => {
                    rest = &[];
                    let edges = &f.edges[edges];
                    format!(
                        "{} to {} unwind {}",
                        self.call("invoke", value),
                        self.edges(&edges[..1]),
                        self.edges(&edges[1..])
                    )
                }
                (Op::Asm(_), Some(Op::AsmJumped(edges))) => {
                    rest = &[];
                    let edges = &f.edges[edges];
                    format!(
                        "{} to {} [{}]",
                        self.call("callbr", value),
                        self.edges(&edges[..1]),
                        self.edges(&edges[1..])
                    )
                }
                _ => self.instruction(value),
            };
            let name = self.names.value(value).map(|name| format!("{name} = ")).unwrap_or_default();
            _ = writeln!(out, "  {name}{text}{}", when(f[value].flags.contains(Flags::DEAD), " ; dead"));
        }
    }

    fn instruction(&self, value: Value) -> String {
        let (f, op, args) = (self.f, self.f.op(value), self.f.args(value));
        let (ty, operands, edges) = (self.ty(f.ty(value)), self.operands(args), &f.edges[op.edges()]);
        let operands = match op.access().and_then(|access| access.segment) {
            Some(segment) => {
                let space = Segment::ADDRESS_SPACES[segment as usize].1;
                let mut printed: Vec<_> = args.iter().map(|&arg| self.operand(arg)).collect();
                let address = &mut printed[usize::from(matches!(op, Op::Store(_)))];
                *address = address.replacen("ptr", &format!("ptr addrspace({space})"), 1);
                printed.join(", ")
            }
            None => operands,
        };
        let pair = || format!("{}, {}", self.operand(args[0]), self.value(args[1]));
        let rest = match op {
            Op::Call(_) | Op::Intrinsic(_) | Op::X86Intrinsic(_) | Op::Asm(_) => return self.call("call", value),
            Op::Binary(_) => pair(),
            Op::Icmp(predicate) => format!("{} {}", format!("{predicate:?}").to_lowercase(), pair()),
            Op::Fcmp(predicate) => format!("{} {}", FloatPredicate::NAMES[usize::from(predicate.0)], pair()),
            Op::Cast(_) => format!("{operands} to {ty}"),
            Op::Gep { offset, .. } if args.len() == 1 => format!("i8, {operands}, i32 {offset}"),
            Op::Gep { scale, offset: 0 } => format!("[{scale} x i8], {operands}"),
            Op::Gep { scale, offset } => format!("[{scale} x i8], {operands}, i32 {offset}"),
            Op::Alloca(align) => format!("i8, {operands}, align {}", align.bytes()),
            Op::Load(access) => plain_access(access, &format!("{ty}, {operands}")),
            Op::Store(access) => plain_access(access, &operands),
            Op::AtomicRmw(rmw, access) => {
                any_access(access, &format!("{} {operands}", name_in(&RmwOp::NAMES, rmw)), "")
            }
            Op::CmpXchg(access) => any_access(access, &operands, on_failure(access.ordering)),
            Op::Lifetime(Marker::Start(slot)) => format!("start of {slot}"),
            Op::Lifetime(Marker::End(slot)) => format!("end of {slot}"),
            Op::Fence(Ordering::Monotonic) => r#"syncscope("singlethread") seq_cst"#.to_owned(),
            Op::Fence(ordering) => name_in(&Ordering::NAMES, ordering).to_owned(),
            Op::ExtractValue(index) | Op::InsertValue(index) => format!("{operands}, {index}"),
            Op::Shuffle(mask) => {
                let lane = |&lane: &i32| if lane < 0 { "i32 poison".to_owned() } else { format!("i32 {lane}") };
                format!("{operands}, <{} x i32> <{}>", mask.len(), words(", ", f.masks[mask].iter().map(lane)))
            }
            Op::VaArg => format!("{operands}, {ty}"),
            Op::LandingPad(pad) if let Some(kind) = f.pads[pad].funclet => {
                return format!("icefold.{}_pad {operands}", format!("{kind:?}").to_lowercase());
            }
            Op::LandingPad(pad) => words(" ", [ty, self.clauses(&f.pads[pad])]),
            Op::Switch(_) => {
                let mut text = format!("{}, {} [", self.operand(args[0]), self.edges(&edges[..1]));
                for (&case, edge) in args.iter().zip(edges).skip(1) {
                    _ = write!(text, "\n    {}, label {}", self.operand(case), self.names.block(edge.target));
                }
                text + "\n  ]"
            }
            Op::IndirectBranch(_) => format!("{operands}, [{}]", self.edges(edges)),
            Op::Return if args.is_empty() => ty,
            Op::FNeg | Op::Select | Op::Freeze | Op::ExtractLane | Op::InsertLane => operands,
            _ if f.ty(value) == Type::VOID => words(", ", [operands, self.edges(edges)]),
            _ => format!("{operands} to {ty}"),
        };
        words(" ", [mnemonic(op), flag_names(f[value].flags, &FLAGS), rest])
    }

    fn call(&self, keyword: &str, value: Value) -> String {
        let (f, mut args) = (self.f, self.f.args(value));
        let mut signature = Signature::default();
        let (callee, mut arguments) = match f.op(value) {
            Op::Call(call) => {
                let callee = self.value(args[0]);
                (signature, args) = (f.calls[call], &args[1..]);
                (callee, self.arguments(&signature, args))
            }
            Op::Asm(asm) => (asm_callee(&f.asms[asm]), self.asm_arguments(&f.asms[asm], args)),
            Op::Intrinsic(intrinsic) => (format!("@llvm.{}", intrinsic.name()), self.arguments(&signature, args)),
            Op::X86Intrinsic(intrinsic) => {
                (format!("@llvm.x86.{}", intrinsic.name()), self.arguments(&signature, args))
            }
            _ => unreachable!("only calls are printed as calls"),
        };
        let mut ty = self.ty(f.ty(value));
        let (must_tail, variadic) =
            (signature.flags.contains(CallFlags::MUST_TAIL), signature.flags.contains(CallFlags::VARIADIC));
        if variadic {
            let fixed = args.iter().take(signature.fixed as usize).map(|&arg| self.ty(f.ty(arg)) + ", ");
            _ = write!(ty, " ({}...)", fixed.collect::<String>());
            arguments.extend(must_tail.then(|| "...".to_owned()));
        }
        let parts = [
            if must_tail { "musttail" } else { when(signature.flags.contains(CallFlags::TAIL), "tail") },
            keyword,
            &flag_names(f[value].flags, &FLAGS),
            attributes::convention(signature.conv),
            &attributes::of_result(signature.result),
            &ty,
            &format!("{callee}({})", arguments.join(", ")),
            &attributes::of_call(signature.flags),
        ];
        words(" ", parts)
    }

    fn arguments(&self, signature: &Signature, args: &[Value]) -> Vec<String> {
        let attrs = &self.f.param_attrs[signature.params];
        let argument = |(index, &arg)| {
            let attrs = attributes::of_parameter(attrs.iter().copied().nth(index).unwrap_or_default());
            words(" ", [self.ty(self.f.ty(arg)), attrs, self.value(arg)])
        };
        args.iter().enumerate().map(argument).collect()
    }

    fn asm_arguments(&self, asm: &InlineAsm, args: &[Value]) -> Vec<String> {
        let takes_argument = |code: &&str| code.contains('*') || !code.starts_with(['=', '~', '!']);
        let mut operands = asm.constraints.split(',').filter(takes_argument).zip(&asm.operand_types);
        let argument = |&arg| match operands.next() {
            Some((code, &ty)) if code.contains('*') => format!("ptr elementtype({}) {}", self.ty(ty), self.value(arg)),
            _ => self.operand(arg),
        };
        args.iter().map(argument).collect()
    }

    fn clauses(&self, pad: &LandingPad) -> String {
        let clauses = pad.clauses.iter().map(|clause| match clause {
            Clause::Catch(info) => format!("catch {}", self.pointer(*info)),
            Clause::Filter(infos) if infos.is_empty() => "filter [0 x ptr] zeroinitializer".to_owned(),
            Clause::Filter(infos) => {
                format!(
                    "filter [{} x ptr] [{}]",
                    infos.len(),
                    words(", ", infos.iter().map(|&info| self.pointer(info)))
                )
            }
        });
        words(" ", [when(pad.cleanup, "cleanup"), &words(" ", clauses)])
    }

    fn pointer(&self, id: Option<GlobalId>) -> String {
        pointer(self.module, self.labels, id)
    }

    fn edges(&self, edges: &[Edge]) -> String {
        words(", ", edges.iter().map(|edge| format!("label {}", self.names.block(edge.target))))
    }

    fn operands(&self, values: &[Value]) -> String {
        words(", ", values.iter().map(|&value| self.operand(value)))
    }

    fn operand(&self, value: Value) -> String {
        format!("{} {}", self.ty(self.f.ty(value)), self.value(value))
    }

    fn value(&self, value: Value) -> String {
        constant(self.module, self.labels, self.f, value, |value| match self.f.op(value) {
            Op::Slot(slot) => self.names.slot(slot).to_owned(),
            _ => self.names.value(value).map_or_else(|| value.to_string(), str::to_owned),
        })
    }

    fn ty(&self, ty: Type) -> String {
        full_type(&self.module.types, ty)
    }
}

fn asm_callee(asm: &InlineAsm) -> String {
    let flags = [
        (asm.side_effects, "sideeffect"),
        (asm.align_stack, "alignstack"),
        (asm.intel_dialect, "inteldialect"),
        (asm.may_unwind, "unwind"),
    ];
    let strings = format!("{}, {}", quoted(&asm.template), quoted(asm.constraints.as_bytes()));
    words(" ", ["asm", &words(" ", flags.map(|(set, name)| when(set, name))), &strings])
}

fn plain_access(access: Access, operands: &str) -> String {
    words(" ", [when(access.ordering != Ordering::NotAtomic, "atomic"), &any_access(access, operands, "")])
}

fn any_access(access: Access, operands: &str, on_failure: &str) -> String {
    let parts = [when(access.volatile, "volatile"), operands, name_in(&Ordering::NAMES, access.ordering), on_failure];
    format!("{}, align {}", words(" ", parts), access.align.bytes())
}

/// The strongest ordering that a `cmpxchg` can have when it stores nothing.
fn on_failure(ordering: Ordering) -> &'static str {
    if ordering == Ordering::SeqCst { "seq_cst" } else { "acquire" }
}
