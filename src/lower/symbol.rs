//! Reaching symbols and pooled constants: directly, through the GOT or the import table, or in thread-local storage.

use super::Lowerer;
use crate::ir::{Context, GlobalId, GlobalKind, Linkage, TlsModel};
use crate::x86::alu::ADD;
use crate::x86::listing::{Constant, Reloc, Target, Word};
use crate::x86::{Address, Base, Code, Constraint, Form, PReg, RegSet, Register, Role, Source, Timing, VReg};

/// Where a Windows thread has the address of an array, which leads to its variables of each module.
const TLS_ARRAY: i32 = 0x2c;

pub(super) fn global_word(global: GlobalId, reloc: Reloc) -> Word {
    Word::address(Target::Global(global), reloc)
}

/// Whether a global's address can be an immediate.
#[inline]
pub(super) fn is_absolute(cx: &Context, id: GlobalId) -> bool {
    let global = &cx.module[id];
    match cx.config.pic {
        true => global.annotations.as_ref().is_some_and(|annotations| annotations.absolute),
        false => global.tls.is_none() && !cx.module.is_imported(id),
    }
}

impl Lowerer<'_> {
    /// The address of the GOT. It is an ordinary value, which the entry defines if anything asks.
    /// Unless optimising, it is kept in the frame like any other variable.
    pub(super) fn got(&mut self) -> VReg {
        if !self.cx.config.optimize {
            let slot = *self.got_slot.get_or_insert_with(|| self.out.new_spill_slot(crate::x86::Class::Int));
            return self.source_reg(Source::Mem(Address::at(Base::Frame(slot), 0)));
        }
        *self.got.get_or_insert_with(|| self.out.new_vreg(crate::x86::Class::Int))
    }

    /// Makes the entry define it, for a use that is lowered later.
    pub(super) fn reserve_got(&mut self) {
        if self.cx.config.optimize {
            self.got();
        } else {
            self.got_slot.get_or_insert_with(|| self.out.new_spill_slot(crate::x86::Class::Int));
        }
    }

    pub(super) fn absolute_symbol(&self, global: GlobalId, offset: i32) -> Option<Word> {
        is_absolute(self.cx, global).then(|| global_word(global, Reloc::Direct).plus(offset))
    }

    /// Whether the static linker settles the symbol's distance from this code.
    pub(super) fn is_near(&self, id: GlobalId) -> bool {
        if !self.cx.config.pic {
            return !self.cx.module.is_imported(id);
        }
        let global = &self.cx.module[id];
        let is_label = matches!(global.kind, GlobalKind::Label { .. });
        let may_be_elsewhere = global.linkage == Linkage::ExternWeak || matches!(global.kind, GlobalKind::IFunc { .. });
        is_label || global.dso_local && !may_be_elsewhere
    }

    /// The address of something in this executable or library.
    pub(super) fn near_address(&mut self, target: Target) -> Address {
        if self.cx.config.pic {
            Address::at(Base::Reg(self.got()), Word::address(target, Reloc::GotOff))
        } else {
            Address::at(Base::None, Word::address(target, Reloc::Direct))
        }
    }

    /// The word that holds a global's address: in the GOT, or on Windows in the import table.
    pub(super) fn got_entry(&mut self, global: GlobalId) -> Address {
        let base = if self.cx.config.pic { Base::Reg(self.got()) } else { Base::None };
        Address::at(base, global_word(global, Reloc::Got))
    }

    pub(super) fn symbol_address(&mut self, global: GlobalId) -> Address {
        if let Some(model) = self.cx.module[global].tls {
            return self.thread_local_address(global, model);
        }
        if let Some(word) = self.absolute_symbol(global, 0) {
            return Address::at(Base::None, word);
        }
        if self.is_near(global) {
            return self.near_address(Target::Global(global));
        }
        let entry = self.got_entry(global);
        Address::at(Base::Reg(self.source_reg(Source::Mem(entry))), 0)
    }

    pub(super) fn pool(&mut self, constant: Constant) -> Address {
        let index = *self.constants.entry(constant).or_insert_with(|| {
            self.out.constants.push(constant);
            self.out.constants.len() as u32 - 1
        });
        self.near_address(Target::Constant(index))
    }

    pub(super) fn thread_pointer(&mut self) -> VReg {
        self.source_reg(Source::Mem(Address::at(Base::Thread, 0)))
    }

    fn thread_local_address(&mut self, global: GlobalId, declared: TlsModel) -> Address {
        let (module, pic) = (self.cx.module, self.cx.config.pic);
        if module.system.is_coff() {
            let index = Address::at(Base::None, global_word(module.runtime_symbol("_tls_index"), Reloc::Direct));
            let [index, array] = [index, Address::at(Base::Fs, TLS_ARRAY)].map(|at| self.source_reg(Source::Mem(at)));
            let entry = Address { index: Some(index), shift: 2, ..Address::at(Base::Reg(array), 0) };
            return Address::at(Base::Reg(self.source_reg(Source::Mem(entry))), global_word(global, Reloc::DtpOff));
        }
        let is_own = module[global].dso_local || !pic && module[global].is_defined();
        let model = match (pic && !module.flags.pie, is_own) {
            (true, false) => TlsModel::GeneralDynamic,
            (true, true) => TlsModel::LocalDynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        let (base, displacement) = match model.max(declared) {
            TlsModel::GeneralDynamic => (self.resolve_tls(global_word(global, Reloc::TlsGd)), Word::default()),
            TlsModel::LocalDynamic => {
                (self.resolve_tls(global_word(global, Reloc::TlsLdm)), global_word(global, Reloc::DtpOff))
            }
            TlsModel::InitialExec => {
                let offset = match pic {
                    true => Address::at(Base::Reg(self.got()), global_word(global, Reloc::GotNtpOff)),
                    false => Address::at(Base::None, global_word(global, Reloc::IndNtpOff)),
                };
                let (thread, sum) = (self.thread_pointer(), self.temp());
                self.alu(&ADD, sum, thread, Source::Mem(offset));
                (sum, Word::default())
            }
            TlsModel::LocalExec => (self.thread_pointer(), global_word(global, Reloc::NtpOff)),
        };
        Address::at(Base::Reg(base), displacement)
    }

    /// ```text
    /// lea x@tlsgd(,%ebx,1), %eax      or      lea x@tlsldm(%ebx), %eax
    /// call ___tls_get_addr@PLT
    /// ```
    fn resolve_tls(&mut self, argument: Word) -> VReg {
        let (got, result) = (self.got(), self.temp());
        let resolver = self.cx.module.runtime_symbol("___tls_get_addr");
        let role = if argument.reloc() == Reloc::TlsGd { Role::Index } else { Role::Base };
        self.out.rules.makes_calls = true;
        self.form(Form::TlsCall(resolver), Code::Lea_r32_m)
            .named(Register::EAX)
            .mem(Address::at(Base::None, argument))
            .operand(got, Timing::Use, Constraint::Fixed(PReg::EBX), role)
            .clobbers(RegSet::CALLER_SAVED)
            .fixed_def(result, PReg::EAX);
        result
    }
}
