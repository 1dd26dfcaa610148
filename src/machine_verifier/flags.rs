//! Nothing comes between the instruction that sets the flags and those that read them.
//!
//! Flags are no operands, so two rules stand in for that. Each flag that is read was computed, in the
//! same block, by an instruction that is there for its arithmetic. And each integer compare is read.

use iced_x86::{Instruction, Mnemonic, RflagsBits};

use super::{Verdict, at_exit, each_inst, require};
use crate::x86::x87::X87Op;
use crate::x86::{Cc, Class, Code, Exit, Form, InstId, MachFunction, Register};

const STATUS: u32 = RflagsBits::OF | RflagsBits::SF | RflagsBits::ZF | RflagsBits::CF | RflagsBits::PF;

#[derive(Clone, Copy, Default)]
struct Effect {
    read: u32,
    changed: u32,
    /// Those of the changed flags that tell something of the operands.
    computed: u32,
    is_compare: bool,
}

impl Effect {
    const DESTROYS: Self = Self { read: 0, changed: STATUS, computed: 0, is_compare: false };

    fn of_code(code: Code) -> Self {
        // iced knows that a shift by zero, or a `sub` of a register from itself, computes nothing.
        let mut instruction = Instruction::default();
        instruction.set_code(code);
        instruction.set_op1_register(Register::ECX);
        instruction.set_immediate8(1);
        Self {
            read: instruction.rflags_read() & STATUS,
            changed: instruction.rflags_modified() & STATUS,
            computed: instruction.rflags_written() & STATUS,
            is_compare: matches!(code.mnemonic(), Mnemonic::Cmp | Mnemonic::Test | Mnemonic::Bt),
        }
    }

    fn of_condition(cc: Cc) -> Self {
        Self::of_code(cc.set())
    }

    fn of(m: &MachFunction, id: InstId) -> Self {
        let code = m.insts[id].template.code;
        match m.insts[id].form {
            // Their intrinsics take the flags as they happen to be.
            _ if matches!(code, Code::Pushfd | Code::Saveprevssp) => Self::default(),
            // Emission may shorten it to an `add`.
            Form::Plain if code == Code::Lea_r32_m => Self::DESTROYS,
            Form::Plain | Form::Argument | Form::Push | Form::Pop | Form::SetAndExtend => Self::of_code(code),
            Form::Nop | Form::Undefined | Form::Move | Form::Rejoin => Self::default(),
            Form::Zero if m.operands_of(id)[0].vreg.class() == Class::Xmm => Self::default(),
            Form::MoveIf(cc) | Form::SkipIf(cc) | Form::AsideIf(cc) => Self::of_condition(cc),
            Form::X87(id) => match m.x87.insts[id].op {
                X87Op::Compare { .. } => Self::of_code(Code::Fucomi_st0_sti),
                X87Op::CopyIf(cc) => Self::of_condition(cc),
                X87Op::Copy | X87Op::Push | X87Op::Pop => Self::default(),
                _ => Self::DESTROYS,
            },
            Form::FailUnlessEqual(_) => Self { read: RflagsBits::ZF, ..Self::DESTROYS },
            Form::Asm(_) => Self { computed: STATUS, ..Self::DESTROYS },
            Form::Zero
            | Form::StackTo(_)
            | Form::Call(_)
            | Form::Leave(_)
            | Form::IndirectJump
            | Form::LoadGot
            | Form::TlsCall(_)
            | Form::ProbeTo
            | Form::UnwindTo
            | Form::SetJump
            | Form::LongJump => Self::DESTROYS,
        }
    }
}

#[derive(Default)]
struct FlagsState {
    computed: u32,
    is_compare_unread: bool,
}

impl FlagsState {
    fn apply(&mut self, effect: Effect) -> Result<(), String> {
        require!(effect.read & !self.computed == 0, "reads a flag that nothing has computed");
        self.is_compare_unread &= effect.read == 0;
        if effect.changed != 0 {
            require!(!self.is_compare_unread, "changes the flags of a compare before they are read");
            *self = Self { computed: effect.computed, is_compare_unread: effect.is_compare };
        }
        Ok(())
    }
}

pub fn verify(m: &MachFunction) -> Verdict {
    for &block in &m.order {
        let mut state = FlagsState::default();
        each_inst(m, block, |inst| state.apply(Effect::of(m, inst)))?;
        if let Exit::Branch(test) = m.blocks[block].exit {
            let mut jumps = test.any_of().0.map(Effect::of_condition);
            jumps
                .try_for_each(|jump| state.apply(jump))
                .map_err(|rule| at_exit(m, block, format!("ends a branch that {rule}")))?;
        }
    }
    Ok(())
}
