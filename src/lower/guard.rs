//! The stack protector: a copy of a secret lies above the locals, and is checked before the function is left.

use super::Lowerer;
use super::call::Fixed;
use crate::ir::{GlobalId, Type};
use crate::target::{GuardFailure, StackGuard};
use crate::x86::listing::{Constant, Target};
use crate::x86::{Address, Base, Code, Form, PReg, Source, VReg, alu};

impl Lowerer<'_> {
    /// The system's choice, unless the module's flags make another.
    fn guard_home(&self) -> StackGuard {
        let (module, flags) = (self.cx.module, &self.cx.module.flags.guard);
        match (flags.in_variable, module.system.guard) {
            (Some(true), StackGuard::Thread(_)) => StackGuard::VARIABLE,
            (Some(false), StackGuard::Variable(_) | StackGuard::HiddenVariable(_)) => StackGuard::THREAD,
            (_, usual) => usual,
        }
    }

    fn secret_address(&mut self) -> Address {
        let (module, flags) = (self.cx.module, &self.cx.module.flags.guard);
        let base = if flags.in_fs { Base::Fs } else { Base::Thread };
        match (self.guard_home(), flags.symbol.as_deref()) {
            (StackGuard::Thread(usual), None) => Address::at(base, flags.offset.unwrap_or(usual)),
            (StackGuard::Thread(_), Some(name)) => match self.symbol_address(module.runtime_symbol(name)) {
                Address { base: Base::None, displacement, .. } => Address::at(base, displacement),
                offset => Address { index: Some(self.address_reg(offset)), ..Address::at(base, 0) },
            },
            (StackGuard::Variable(usual), name) => self.symbol_address(module.runtime_symbol(name.unwrap_or(usual))),
            (StackGuard::HiddenVariable(name), _) => self.near_address(Target::Global(module.runtime_symbol(name))),
        }
    }

    /// Asks for the GOT in time, since the entry defines it before it copies the secret.
    pub(super) fn prepare_guard(&mut self) {
        let is_in_thread = matches!(self.guard_home(), StackGuard::Thread(_));
        if self.cx.config.pic && (!is_in_thread || self.cx.module.flags.guard.symbol.is_some()) {
            self.reserve_got();
        }
    }

    /// Microsoft's copy also depends on where it lies, so that one frame's is of no use in another.
    fn mixed_with_place(&mut self, word: Source, place: Address) -> VReg {
        let (address, mixed) = (self.address_reg(place), self.temp());
        self.alu(&alu::XOR, mixed, address, word);
        mixed
    }

    pub(super) fn set_guard(&mut self) {
        let Some(guard) = self.entry.guard else { return };
        let (place, mut secret) = (Address::at(Base::Frame(guard), 0), Source::Mem(self.secret_address()));
        if self.cx.module.system.guard_failure == GuardFailure::Microsoft {
            secret = Source::Reg(self.mixed_with_place(secret, place));
        }
        self.update_memory(&alu::MOV, Type::I32, place, secret);
    }

    pub(super) fn check_guard(&mut self) {
        let Some(guard) = self.entry.guard else { return };
        let (place, secret) = (Address::at(Base::Frame(guard), 0), self.secret_address());
        let (routine, mut uses) = self.guard_failure();
        if self.cx.module.system.guard_failure == GuardFailure::Microsoft {
            let copy = self.mixed_with_place(Source::Mem(place), place);
            self.inst(Code::Cmp_r32_rm32).reg(copy).mem(secret);
            uses.push((copy, PReg::ECX));
        } else {
            let secret = self.load_temp(Type::I32, secret);
            self.inst(Code::Cmp_r32_rm32).reg(secret).mem(place);
        }
        let mut inst = self.pseudo(Form::FailUnlessEqual(routine));
        uses.into_iter().for_each(|(vreg, register)| _ = inst.fixed_use(vreg, register));
        self.out.rules.makes_calls = true;
    }

    /// The routine to call, and the registers that it needs.
    fn guard_failure(&mut self) -> (GlobalId, Fixed) {
        let (module, pic, mut uses) = (self.cx.module, self.cx.config.pic, Fixed::new());
        let name = match module.system.guard_failure {
            GuardFailure::GnuLocal if pic => return (module.runtime_symbol("__stack_chk_fail_local"), uses),
            GuardFailure::GnuLocal | GuardFailure::Gnu => "__stack_chk_fail",
            GuardFailure::Microsoft => "\x01@__security_check_cookie@4",
            GuardFailure::OpenBsd => {
                // It logs the function's name, whose start fits in a pooled constant.
                let start = module[self.f.id].name.iter().take(15).rev();
                let name = self.pool(Constant::new(start.fold(0, |bits, &byte| bits << 8 | u128::from(byte)), 16));
                uses.push((self.address_reg(name), PReg::EAX));
                "__stack_smash_handler"
            }
        };
        if pic {
            uses.push((self.got(), PReg::EBX));
        }
        (module.runtime_symbol(name), uses)
    }
}
