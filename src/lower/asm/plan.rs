//! An IR pass that settles the constraints of inline assembly, while its operands still have their types.
//!
//! Afterwards each argument and result is one register's worth, an address or an x87 value, as the
//! statement's [`AsmPlan`] lists them; constants are part of the text; and no `callbr` is left.

use super::banks::{BankSets, BankTransfer};
use super::constraints::{AsmConstraint, Constraints, X87};
use super::operands::{Written, bit_size, stack_x87_operands};
use super::template::{self, AsmTemplate, TemplateOperand, Token};
use crate::ir::{
    Access, Align, AsmId, AsmOperand, AsmPlace, AsmPlan, BinaryOp, Block, CastOp, Context, Editor, Fault, FloatUnit,
    Function, GlobalId, GlobalKind, InlineAsm, Op, Result, StackSlot, TemplatePiece, Type, Value,
};
use crate::target::Features;
use crate::x86::{PReg, RegSet};

/// With more operands than this that could be in general registers, those that can go to memory do.
const FEW_REGISTERS: usize = 3;

/// Where the high word of a 64-bit operand goes, by the register of its low word.
const HIGH_WORDS: [(PReg, PReg); 6] = [
    (PReg::EAX, PReg::EDX),
    (PReg::EDX, PReg::ECX),
    (PReg::ECX, PReg::EBX),
    (PReg::EBX, PReg::ESI),
    (PReg::ESI, PReg::EDI),
    (PReg::EDI, PReg::EBP),
];

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    if f.asms.is_empty() {
        return Ok(());
    }
    // The edge that the last statement took, if it has labels.
    let mut taken = None;
    Editor::new(f, cx.arena).rewrite(|e, value| {
        match e.f.op(value) {
            Op::Asm(id) => taken = Planner::new(e, cx, value).statement(value, id)?,
            Op::AsmJumped(edges) => {
                let key = taken.take().unwrap_or_else(|| e.i32(0));
                let args: Vec<_> = [key].into_iter().chain((1..edges.len()).map(|edge| e.i32(edge as i32))).collect();
                e.f.redefine(value, Op::Switch(edges), &args);
                e.keep(value);
            }
            _ => e.keep(value),
        }
        Ok(())
    })
}

/// Clang infers the clobbers of Microsoft's `__asm` from its instructions, and gets two things wrong.
fn true_clobbers(asm: &InlineAsm, operands: &[Written], mut clobbers: RegSet) -> RegSet {
    let mentions = |text: &[u8]| memchr::memmem::find(&asm.template.to_ascii_lowercase(), text).is_some();
    let moves_stack = asm.intel_dialect && clobbers.contains(PReg::ESP);
    // Such a statement must restore ebp itself, and the `pop` that does so is no clobber.
    if moves_stack {
        clobbers = clobbers.without(PReg::EBP);
    }
    // What a callee changes is left out. Whoever passes registers wrote the constraints, and the clobbers too.
    let takes_registers = operands.iter().any(|it| !it.constraint.is_output && it.constraint.general != RegSet(0));
    if (moves_stack || asm.intel_dialect && !takes_registers && mentions(b":p}")) && mentions(b"call ") {
        clobbers = clobbers.union(RegSet::of(&[PReg::EAX, PReg::ECX, PReg::EDX])).union(RegSet::XMM);
    }
    clobbers
}

/// How to put an output together after the statement.
pub enum AsmOutput {
    /// From this many of the statement's results.
    Results(usize),
    Load(Value),
    /// The statement has stored it itself.
    Done,
}

pub(super) struct Planner<'e, 'a> {
    pub e: &'e mut Editor<'a>,
    pub cx: &'e Context<'e>,
    /// The targets of its edges, if it is a `callbr`.
    edges: Vec<Block>,
    pub plan: AsmPlan,
    pub taken: BankSets,
    pub transfers: Vec<BankTransfer>,
    args: Vec<Value>,
    result_types: Vec<Type>,
}

impl<'e, 'a> Planner<'e, 'a> {
    fn new(e: &'e mut Editor<'a>, cx: &'e Context<'e>, statement: Value) -> Self {
        let edges = match *e.f.body(e.block()) {
            [.., before, last] if before == statement && matches!(e.f.op(last), Op::AsmJumped(_)) => {
                e.f.successors(e.block())
            }
            _ => &[],
        };
        let edges = edges.iter().map(|edge| edge.target).collect();
        Self {
            e,
            cx,
            edges,
            plan: AsmPlan::default(),
            taken: [0; 3],
            transfers: Vec::new(),
            args: Vec::new(),
            result_types: Vec::new(),
        }
    }

    pub fn fault(&self, complaint: impl Into<String>) -> Fault {
        Fault::at(self.e.pos, complaint)
    }

    /// Gives the index of the edge that was taken, if the statement may jump.
    fn statement(mut self, value: Value, id: AsmId) -> Result<Option<Value>> {
        let asm = self.e.f.asms[id].clone();
        let constraints = Constraints::parse(&asm.constraints).map_err(|complaint| self.fault(complaint))?;
        let tokens = template::tokens(&asm.template, asm.intel_dialect).map_err(|complaint| self.fault(complaint))?;
        let mut operands = self.match_operands(value, &constraints, &asm.operand_types)?;
        self.plan.x87_leftovers =
            stack_x87_operands(&mut operands, constraints.x87_clobbers).map_err(|complaint| self.fault(complaint))?;
        self.plan.clobbers = true_clobbers(&asm, &operands, constraints.clobbers).0;
        self.reserve_bank_registers(&operands, constraints.bank_clobbers);

        let in_general =
            operands.iter().filter(|it| it.constraint.general != RegSet(0) && it.constraint.tied_to.is_none());
        let is_crowded = in_general.count() + constraints.clobbers.minus(RegSet::XMM).len() > FEW_REGISTERS;
        let (mut meanings, mut outputs) = (Vec::new(), Vec::new());
        let is_jumped_to = template::branch_operands(&tokens, operands.len());
        for (operand, is_jumped_to) in operands.iter().zip(is_jumped_to) {
            let (meaning, output) = match operand.constraint.tied_to {
                Some(output) => (meanings[output], AsmOutput::Done),
                None if asm.intel_dialect
                    && is_jumped_to
                    && let Some(function) = self.function_at(operand) =>
                {
                    (TemplateOperand::Callee(function), AsmOutput::Done)
                }
                None => self.place(operand, is_crowded)?,
            };
            meanings.push(meaning);
            outputs.push(output);
        }
        meanings.extend((1..self.edges.len()).map(TemplateOperand::Edge));

        let mut template = AsmTemplate { pieces: Vec::new(), intel: asm.intel_dialect };
        self.write_transfers(&mut template, true);
        let edges = self.fill(&mut template, &tokens, &meanings)?;
        let taken = (!edges.is_empty()).then(|| {
            let zero = self.e.i32(0);
            let slot = self.in_slot(Type::I32, Some(zero));
            template.catch_jumps(&edges, self.plan.operands.len());
            self.add(AsmPlace::Memory, Some(slot), None, false);
            slot
        });

        self.write_transfers(&mut template, false);
        self.plan.pieces = template.pieces;
        self.e.f.asms[id].plan = std::mem::take(&mut self.plan);
        let results: Vec<_> = self.e.emit_many(Op::Asm(id), &self.result_types, &self.args).collect();
        self.collect_outputs(value, &operands, outputs, &results);
        Ok(taken.map(|slot| self.e.load(Type::I32, slot, 0, Access::UNALIGNED)))
    }

    /// The function that an operand in memory is, as clang passes the `f` of `__asm call f`.
    fn function_at(&self, operand: &Written) -> Option<GlobalId> {
        let Op::Symbol(id, 0) = self.e.f.op(operand.pointer?) else { return None };
        let kind = &self.cx.module[id].kind;
        let is_function = matches!(kind, GlobalKind::Function { .. } | GlobalKind::Alias { is_function: true, .. });
        (is_function && operand.constraint.memory && !operand.constraint.is_output).then_some(id)
    }

    pub fn add(&mut self, place: AsmPlace, input: Option<Value>, output: Option<Type>, is_early: bool) {
        self.plan.operands.push(AsmOperand { place, is_read: input.is_some(), is_written: output.is_some(), is_early });
        self.args.extend(input);
        self.result_types.extend(output);
    }

    /// Chooses among the places that an operand's constraint allows.
    fn place(&mut self, operand: &Written, is_crowded: bool) -> Result<(TemplateOperand, AsmOutput)> {
        let &Written { ref constraint, ty, input, pointer } = operand;
        if let Some(constant) =
            input.filter(|_| !constraint.is_output).and_then(|input| self.constant(constraint, input))
        {
            return Ok((constant, AsmOutput::Done));
        }
        let (index, bits) = (self.plan.operands.len(), bit_size(ty));
        let [fits_general, fits_xmm, fits_x87] = operand.fitting_registers();
        // A tied input comes as a value, so a register saves it a copy through memory.
        let is_tied = constraint.is_output && input.is_some();
        let likes_register = fits_general && (is_tied || ty.is_word() && !is_crowded && pointer.is_none())
            || fits_xmm && (is_tied || pointer.is_none())
            || fits_x87;
        let fits_register = fits_general || fits_xmm || fits_x87;
        if let Some(bank) = operand.bank().filter(|_| !fits_register && (is_tied || !constraint.memory)) {
            return self.in_bank(operand, bank);
        }
        if constraint.memory && !likes_register {
            if let (Some(pointer), Some(input)) = (pointer, input) {
                self.e.store(input, pointer, 0, Access::UNALIGNED);
            }
            let address = match (pointer, input) {
                (Some(pointer), _) => pointer,
                (_, Some(input)) if constraint.is_address && !constraint.is_output => {
                    self.require_register_size(input)?;
                    self.convert(input, Type::PTR)
                }
                _ => self.in_slot(ty, input),
            };
            self.add(AsmPlace::Memory, Some(address), None, false);
            return Ok((
                TemplateOperand::Operand(index, 0),
                if pointer.is_some() { AsmOutput::Done } else { AsmOutput::Load(address) },
            ));
        }

        let loaded = pointer
            .filter(|_| !constraint.is_output && bits <= 256)
            .map(|pointer| self.e.load(ty, pointer, 0, Access::UNALIGNED));
        let input = input.or(loaded);
        if let Some(input) = input {
            self.require_register_size(input)?;
        }
        let output = |ty| constraint.is_output.then_some(ty);
        let mut modifier = 0;
        match (constraint.flag, constraint.x87) {
            (Some(condition), _) if ty.is_int() && input.is_none() => {
                self.add(AsmPlace::Flag(condition as u8), None, output(Type::I32), false);
            }
            (_, Some(X87::At(depth))) if fits_x87 && input.is_none_or(|input| self.is_x87_value(input)) => {
                if !self.cx.has(Features::X87) {
                    return Err(self.fault("an operand on the x87 stack, which this processor lacks, is not supported"));
                }
                self.add(AsmPlace::X87(depth), input, output(ty), false);
            }
            (_, None) if fits_xmm && !(fits_general && ty.is_word()) => {
                let carrier = match bits {
                    ..=32 => Type::F32,
                    33..=64 => Type::F64,
                    _ => Type::I32.with_lanes(bits.max(128) / 32),
                };
                if !carrier.is_vector() && self.cx.float_unit(carrier) != FloatUnit::Sse {
                    return Err(self.fault("a float in an SSE register that this processor lacks is not supported"));
                }
                modifier = if bits == 256 { b't' } else { 0 };
                let input = input.map(|input| self.convert(input, carrier));
                self.add(AsmPlace::Register(constraint.xmm.0), input, output(carrier), constraint.is_early);
            }
            (_, None) if fits_general => {
                self.in_general_registers(constraint, input, bits > 32)?;
                modifier = match bits {
                    ..=8 => b'b',
                    9..=16 => b'w',
                    _ => b'k',
                };
            }
            _ if constraint.immediates.is_empty() => {
                return Err(self.fault("an operand's type does not suit its constraint"));
            }
            _ => return Err(self.fault("an operand must be a constant within the range of its constraint")),
        }
        let count = self.plan.operands.len() - index;
        Ok((
            TemplateOperand::Operand(index, modifier),
            if constraint.is_output { AsmOutput::Results(count) } else { AsmOutput::Done },
        ))
    }

    fn require_register_size(&self, input: Value) -> Result<()> {
        if bit_size(self.e.f.ty(input)) > 256 {
            return Err(self.fault("an operand is too large for a register"));
        }
        Ok(())
    }

    fn is_x87_value(&self, value: Value) -> bool {
        matches!(self.e.f.ty(value), Type::F32 | Type::F64 | Type::F80)
    }

    fn in_general_registers(&mut self, constraint: &AsmConstraint, input: Option<Value>, is_pair: bool) -> Result<()> {
        let (low, output) = (constraint.general, constraint.is_output.then_some(Type::I32));
        let input = input.map(|input| if is_pair { self.convert(input, Type::I64) } else { input });
        let word =
            input.map(|input| if self.e.f.ty(input) == Type::PTR { input } else { self.convert(input, Type::I32) });
        self.add(AsmPlace::Register(low.0), word, output, constraint.is_early);
        if is_pair {
            let high = match HIGH_WORDS.iter().find(|pair| low == RegSet::of(&[pair.0])) {
                Some(pair) => RegSet::of(&[pair.1]),
                None if low.len() > 1 => low,
                None => return Err(self.fault("a 64-bit operand cannot start in this register")),
            };
            let shifted = input.map(|input| self.e.binary_imm(BinaryOp::LShr, input, 32));
            let word = shifted.map(|shifted| self.convert(shifted, Type::I32));
            self.add(AsmPlace::Register(high.0), word, output, constraint.is_early);
        }
        Ok(())
    }

    /// An input that goes into the text.
    pub fn constant(&self, constraint: &AsmConstraint, value: Value) -> Option<TemplateOperand> {
        let (f, ty) = (&*self.e.f, self.e.f.ty(value));
        match f.op(value) {
            Op::Const(bits) if !ty.is_float() => {
                let signed = if ty == Type::I1 { bits.get() as i64 } else { ty.signed(bits.get()) };
                constraint.accepts(signed, bits.get()).map(TemplateOperand::Number)
            }
            Op::Symbol(global, offset) if constraint.accepts_symbols() => {
                // Before LLVM 15, the labels of a `callbr` are among its arguments.
                if matches!(self.cx.module[global].kind, GlobalKind::Label { .. })
                    && let Some(&(_, block)) = f.labels.iter().find(|label| label.0 == global)
                    && let Some(edge) = self.edges.iter().skip(1).position(|&target| target == block)
                {
                    return Some(TemplateOperand::Edge(edge + 1));
                }
                let is_absolute = crate::lower::symbol::is_absolute(self.cx, global);
                let has_no_choice = constraint.general == RegSet(0) && !constraint.memory;
                (is_absolute || has_no_choice).then_some(TemplateOperand::Symbol(global, offset))
            }
            _ => None,
        }
    }

    /// The address of a new stack slot, which holds `value` if there is one.
    pub fn in_slot(&mut self, ty: Type, value: Option<Value>) -> Value {
        let types = &self.cx.module.types;
        let size = types.size(ty).max(value.map_or(0, |value| types.size(self.e.f.ty(value)))) as u32;
        let slot = self.e.f.slots.push(StackSlot::new(size, Align::of(types.align(ty))));
        let address = self.e.f.add(Op::Slot(slot), Type::PTR, &[], self.e.pos);
        value.into_iter().for_each(|value| self.e.store(value, address, 0, Access::UNALIGNED));
        address
    }

    /// The same bits as another type, cut short or filled up with zeros.
    fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = self.e.f.ty(value);
        if from == to {
            return value;
        }
        let holds_pointers = |ty: Type| ty.lane() == Type::PTR;
        let integers = |ty: Type| if holds_pointers(ty) { ty.with_lane(Type::I32) } else { ty };
        let mut value = self.e.cast(CastOp::PtrToInt, value, integers(from));
        if from.total_bits() != to.total_bits() {
            value = self.e.cast(CastOp::Bitcast, value, Type::int(from.total_bits()));
            value = self.e.resize(value, Type::int(to.total_bits()), false);
        }
        value = self.e.cast(CastOp::Bitcast, value, integers(to));
        self.e.cast(CastOp::IntToPtr, value, to)
    }

    /// Writes the template's pieces, and gives the edges that it names.
    fn fill(
        &mut self,
        template: &mut AsmTemplate,
        tokens: &[Token],
        meanings: &[TemplateOperand],
    ) -> Result<Vec<usize>> {
        let mut edges = Vec::new();
        for token in tokens {
            match *token {
                Token::Text(text) => template.text(text),
                Token::Unique => template.pieces.push(TemplatePiece::Unique),
                Token::Reference(number, modifier) => match meanings.get(number) {
                    None => {
                        return Err(self.fault(format!("this template names operand {number}, which it does not have")));
                    }
                    Some(&TemplateOperand::Operand(index, natural)) => {
                        template.pieces.push(TemplatePiece::Operand(index, self.modifier(index, modifier, natural)?))
                    }
                    Some(&TemplateOperand::Named(register)) => register.print(modifier, template),
                    Some(&constant) => {
                        if let TemplateOperand::Edge(edge) = constant
                            && !template.is_in_comment()
                        {
                            edges.push(edge);
                        }
                        template.constant(constant, modifier);
                    }
                },
            }
        }
        edges.sort_unstable();
        edges.dedup();
        Ok(edges)
    }

    /// Checks a modifier, and keeps a register that is printed as a byte to those that have one.
    fn modifier(&mut self, index: usize, stated: u8, natural: u8) -> Result<u8> {
        let modifier = if stated == 0 { natural } else { stated };
        let is_valid = match &mut self.plan.operands[index].place {
            AsmPlace::Register(_) if matches!(natural, 0 | b't') => b"\0xtgV".contains(&modifier),
            AsmPlace::Register(set) if matches!(modifier, b'b' | b'h') => {
                *set &= RegSet::BYTES.0;
                *set != 0
            }
            AsmPlace::Register(_) => b"wkqaAVpP".contains(&modifier),
            AsmPlace::Memory => b"\0bhwkqaHpP".contains(&modifier),
            AsmPlace::X87(_) => modifier == 0,
            AsmPlace::Flag(_) => false,
        };
        if !is_valid {
            let how =
                if modifier == 0 { String::new() } else { format!(" with the modifier '{}'", modifier.escape_ascii()) };
            return Err(self.fault(format!("an operand of this template cannot be printed{how}")));
        }
        Ok(modifier)
    }

    /// Stores the indirect outputs, and makes the others the value of the old instruction.
    fn collect_outputs(&mut self, old: Value, operands: &[Written], outputs: Vec<AsmOutput>, mut results: &[Value]) {
        let mut members = Vec::new();
        for (operand, output) in operands.iter().zip(outputs).filter(|(operand, _)| operand.constraint.is_output) {
            let value = match output {
                AsmOutput::Done => continue,
                AsmOutput::Load(address) => self.e.load(operand.ty, address, 0, Access::UNALIGNED),
                AsmOutput::Results(count) => {
                    let whole = match *results.split_off(..count).expect("each output has its results") {
                        [low, high] => {
                            let (low, high) = (self.convert(low, Type::I64), self.convert(high, Type::I64));
                            let raised = self.e.binary_imm(BinaryOp::Shl, high, 32);
                            self.e.binary(BinaryOp::Or, low, raised)
                        }
                        ref only => only[0],
                    };
                    self.convert(whole, operand.ty)
                }
            };
            match operand.pointer {
                Some(pointer) => self.e.store(value, pointer, 0, Access::UNALIGNED),
                None => members.push(value),
            }
        }
        let ty = self.e.f.ty(old);
        let new = match members[..] {
            [] if ty == Type::VOID => return,
            [only] => only,
            _ => members.into_iter().zip(0..).fold(self.e.undef(ty), |whole, (member, index)| {
                self.e.emit(Op::InsertValue(index), ty, &[whole, member])
            }),
        };
        self.e.replace(old, new);
    }
}
