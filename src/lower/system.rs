//! The intrinsics that reach lowering, most of which speak to the stack or the processor itself.

use super::Lowerer;
use crate::ir::{Align, Intrinsic, Op, Result, Type, Value};
use crate::target::Features;
use crate::x86::x87::X87Op;
use crate::x86::{Address, Base, Code, Form, PReg, RegSet, Register, Source, VReg, alu};

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) -> Result<()> {
        use Intrinsic::*;
        let args = self.f.args(value);
        match intrinsic {
            _ if self.count_or_rotate(value, intrinsic) => {}
            Fshl | Fshr => self.funnel_shift(value, intrinsic == Fshl),
            Ctlz | Cttz => self.count_zeros(value, intrinsic),
            Bswap => self.swap_bytes(value),
            Lrint | Llrint => self.x87_to_integer(value, X87Op::RoundToInteger),
            Sqrt => self.square_root(value),
            Fabs => self.change_sign(value, Code::Andps_xmm_xmmm128),

            VaStart => {
                let first = self.incoming_address(self.entry.stack_bytes as i32);
                let (first, list) = (self.address_reg(first), self.address(args[0]));
                self.store_reg(Type::PTR, list, first);
            }
            StackSave => {
                self.call_follows = false;
                self.define_address(value, Address::at(Base::Reserved(Register::ESP), 0));
            }
            StackRestore => {
                let saved = self.reg(args[0]);
                self.set_stack_pointer(saved);
            }
            FrameAddress | ReturnAddress => self.walk_frames(value, intrinsic)?,
            AddressOfReturnAddress => {
                let address = self.incoming_address(-4);
                self.define_address(value, address);
            }
            ThreadLocalAddress => {
                let address = self.address(args[0]);
                self.define_address(value, address);
            }
            ThreadPointer => {
                let thread = self.thread_pointer();
                self.define_address(value, Address::at(Base::Reg(thread), 0));
            }
            EhTypeIdFor => {
                let type_info =
                    if let Op::Symbol(global, _) = self.f.op(self.origin(args[0])) { Some(global) } else { None };
                let selector = self.selector(type_info);
                self.define_address(value, Address::at(Base::None, selector));
            }

            EhUnwindInit | EhReturn | EhDwarfCfa => self.serve_unwinder(value, intrinsic),
            SjljSetjmp | SjljLongjmp => self.builtin_jump(value, intrinsic)?,

            Trap => _ = self.inst(Code::Ud2),
            // A handler reads from the displacement which check has failed.
            UbsanTrap => {
                let kind = Address::at(Base::Reserved(Register::EAX), self.f.bits_of(args[0]).unwrap_or(0) as i32);
                self.inst(Code::Ud1_r32_rm32).named(Register::EAX).mem(kind);
            }
            DebugTrap => _ = self.inst(Code::Int3),
            Pause => _ = self.inst(Code::Pause),
            Lfence => _ = self.inst(Code::Lfence),
            Mfence => _ = self.inst(Code::Mfence),
            Sfence => _ = self.inst(Code::Sfence),
            Clflush => self.touch(Code::Clflush_m8, args[0]),
            Ldmxcsr => self.touch(Code::Ldmxcsr_m32, args[0]),
            Fldcw => self.touch(Code::Fldcw_m2byte, args[0]),
            Fnstcw => self.touch(Code::Fnstcw_m2byte, args[0]),
            Stmxcsr => self.touch(Code::Stmxcsr_m32, args[0]),
            // A hint may be dropped, and the instructions came with SSE.
            Prefetch if !self.cx.has(Features::SSE) => {}
            Prefetch => {
                let by_locality = [Code::Prefetchnta_m8, Code::Prefetcht2_m8, Code::Prefetcht1_m8, Code::Prefetcht0_m8];
                self.touch(by_locality[self.f.bits_of(args[2]).unwrap_or(3) as usize & 3], args[0]);
            }
            Rdtsc | Xgetbv => {
                let ([low, high], register) = (self.two_results(value), args.first().map(|&number| self.reg(number)));
                let mut inst = self.inst(if intrinsic == Xgetbv { Code::Xgetbv } else { Code::Rdtsc });
                if let Some(register) = register {
                    inst.fixed_use(register, PReg::ECX);
                }
                inst.fixed_def(low, PReg::EAX).fixed_def(high, PReg::EDX);
            }
            _ => return Err(self.unsupported(value, &format!("`llvm.{}`", intrinsic.name()))),
        }
        Ok(())
    }

    /// What libgcc's unwinder is written with. It edits the registers that its own frame has saved.
    fn serve_unwinder(&mut self, value: Value, intrinsic: Intrinsic) {
        if intrinsic != Intrinsic::EhDwarfCfa {
            let all = RegSet::CALLEE_SAVED.intersection(self.out.allocatable());
            self.pseudo(Form::Nop).clobbers(all);
        }
        let Some(&offset) = self.f.args(value).first() else { return };
        let place = Address { index: Some(self.reg(offset)), ..self.incoming_address(0) };
        if intrinsic == Intrinsic::EhDwarfCfa {
            return self.define_address(value, place);
        }
        let (handler, top) = (self.reg(self.f.args(value)[1]), self.address_reg(place.plus(-4)));
        self.store_reg(Type::PTR, Address::at(Base::Reg(top), 0), handler);
        self.pseudo(Form::UnwindTo).fixed_use(top, PReg::ECX);
        (self.out.rules.unwinds, self.call_follows) = (true, false);
    }

    /// `__builtin_setjmp` and `__builtin_longjmp`. Only ebp and esp survive the way back.
    fn builtin_jump(&mut self, value: Value, intrinsic: Intrinsic) -> Result<()> {
        let flags = &self.cx.module.flags;
        if flags.cf_protection_branch || flags.cf_protection_return {
            return Err(self.unsupported(value, &format!("`llvm.{}` with `cf-protection`", intrinsic.name())));
        }
        let buffer = self.reg(self.f.args(value)[0]);
        self.call_follows = false;
        if intrinsic == Intrinsic::SjljLongjmp {
            self.pseudo(Form::LongJump).fixed_use(buffer, PReg::ECX);
        } else {
            let (result, all) = (self.result(value), self.out.allocatable());
            self.pseudo(Form::SetJump).fixed_use(buffer, PReg::ECX).clobbers(all).fixed_def(result, PReg::EAX);
            self.out.returns_twice = true;
        }
        Ok(())
    }

    fn define_address(&mut self, value: Value, address: Address) {
        let result = self.result(value);
        self.address_into(result, address);
    }

    fn touch(&mut self, code: Code, pointer: Value) {
        let address = self.address(pointer);
        self.inst(code).mem(address);
    }

    /// Follows the chain of saved frame pointers.
    fn walk_frames(&mut self, value: Value, intrinsic: Intrinsic) -> Result<()> {
        let Some(depth @ ..1024) = self.f.bits_of(self.f.args(value)[0]) else {
            return Err(self.unsupported(value, "a frame depth that is not a constant below 1,024"));
        };
        let mut frame = Address::at(Base::Reserved(Register::EBP), 0);
        for _ in 0..depth {
            frame = Address::at(Base::Reg(self.load_temp(Type::PTR, frame)), 0);
        }
        if intrinsic == Intrinsic::ReturnAddress {
            // Room for tail calls may lie between our own return address and ebp.
            let place = if depth == 0 { self.incoming_address(-4) } else { frame.plus(4) };
            frame = Address::at(Base::Reg(self.load_temp(Type::PTR, place)), 0);
        }
        self.define_address(value, frame);
        Ok(())
    }

    fn set_stack_pointer(&mut self, to: VReg) {
        self.call_follows = false;
        self.inst(Code::Mov_r32_rm32).named(Register::ESP).reg(to);
    }

    pub(super) fn dynamic_alloca(&mut self, value: Value, align: Align) {
        let align = align.max(self.out.rules.realign.unwrap_or(self.out.rules.stack_align));
        let size = self.source(self.f.args(value)[0]);
        let (top, lowered, result) = (self.temp(), self.temp(), self.result(value));
        self.inst(Code::Mov_r32_rm32).def(top).named(Register::ESP);
        self.alu(&alu::SUB, lowered, top, size);
        self.alu(&alu::AND, result, lowered, Source::Imm((align.bytes().wrapping_neg() as i32).into()));
        if self.out.rules.probe {
            self.pseudo(Form::ProbeTo).reg(result);
        }
        self.set_stack_pointer(result);
    }
}
