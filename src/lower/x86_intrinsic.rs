//! The `llvm.x86.*` intrinsics that are one instruction, placed as the constraints of their rows say.

use iced_x86::EncodingKind;
use smallvec::SmallVec;

use super::Lowerer;
use super::vector::vector_width;
use crate::ir::{Result, Value, X86Intrinsic};
use crate::target::IntrinsicMeaning;
use crate::x86::{Address, Cc, Code, Constraint, Form, PReg, RegSet, Register, Source, Test, Timing, VReg, Width};

#[derive(Clone, Copy)]
enum Placed {
    Use(VReg, Width),
    Def(VReg, Width),
    Tied { new: VReg, old: VReg, width: Width },
    FixedUse(VReg, PReg),
    FixedDef(VReg, PReg),
    Named(Register),
    Memory(Address),
    Immediate(i32),
}

/// What an instruction is given, and what is fetched after it.
#[derive(Default)]
struct Placement {
    operands: SmallVec<[Placed; 6]>,
    clobbers: RegSet,
    flag: Option<(Test, VReg)>,
    /// The words of a result in an MMX register.
    mmx_result: Option<(Register, [VReg; 2])>,
}

fn fixed_register(place: &str) -> Option<PReg> {
    let names = [("a", PReg::EAX), ("b", PReg::EBX), ("c", PReg::ECX), ("d", PReg::EDX), ("Yz", PReg::xmm(0))];
    names.into_iter().find(|known| known.0 == place).map(|known| known.1)
}

fn flag_test(name: &str) -> Test {
    Test::Is(match name {
        "oeq" => return Test::OrderedEqual,
        "une" => return Test::UnorderedOrUnequal,
        "a" => Cc::A,
        "ae" => Cc::Ae,
        "c" => Cc::B,
        "o" => Cc::O,
        "s" => Cc::S,
        "z" => Cc::E,
        "nz" => Cc::Ne,
        _ => unreachable!("no row tests the flag '{name}'"),
    })
}

impl<'a> Lowerer<'a> {
    pub(super) fn x86_intrinsic(&mut self, value: Value, intrinsic: X86Intrinsic) -> Result<()> {
        match intrinsic.meaning() {
            IntrinsicMeaning::Is(code, constraints) | IntrinsicMeaning::Does(code, constraints) => {
                let encoded = intrinsic.encoding(code, self.cx.config.features);
                let encoded = encoded.map_err(|missing| intrinsic.lacks(self.f[value].pos, missing))?;
                let keeps_input = code.encoding() == EncodingKind::Legacy && encoded.encoding() == EncodingKind::VEX;
                let placement = self.place_intrinsic(value, intrinsic, constraints)?;
                self.emit_placed(encoded, keeps_input, placement);
            }
            IntrinsicMeaning::Carries(code) => self.add_with_carry(value, code),
            IntrinsicMeaning::ReadsFlags => {
                let result = self.result(value);
                self.form(Form::Push, Code::Pushfd);
                self.form(Form::Pop, Code::Pop_r32).def(result);
            }
            IntrinsicMeaning::WritesFlags => {
                let flags = self.reg(self.f.args(value)[0]);
                self.form(Form::Push, Code::Push_r32).reg(flags);
                self.form(Form::Pop, Code::Popfd);
            }
            other => unreachable!("{other:?} is not legal"),
        }
        Ok(())
    }

    /// The registers' worth that each argument has been split into.
    fn split_arguments(&self, value: Value, intrinsic: X86Intrinsic) -> SmallVec<[&'a [Value]; 6]> {
        let mut rest = self.f.args(value);
        let take = |&param| {
            let size = intrinsic.resolve(param).store_size();
            rest.split_off(..if matches!(size, 8 | 64) { 2 } else { 1 }).expect("the signature was checked")
        };
        intrinsic.params().iter().map(take).collect()
    }

    fn place_intrinsic(&mut self, value: Value, intrinsic: X86Intrinsic, constraints: &str) -> Result<Placement> {
        let (arguments, mut results) = (self.split_arguments(value, intrinsic), self.f.results(value));
        let (mut placement, mut next_argument, mut next_mmx) = (Placement::default(), 0, Register::MM0);
        for item in constraints.split_terminator(',') {
            let (sign, rest) = item.split_at(usize::from(item.starts_with(['=', '+', '~', '#'])));
            let place = rest.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let input = matches!(sign, "" | "+").then(|| {
                next_argument = rest[place.len()..].parse().unwrap_or(next_argument) + 1;
                arguments[next_argument - 1]
            });
            let output = matches!(sign, "=" | "+").then(|| results.next().expect("the row has that result"));
            let ty = self.f.ty(output.or(input.map(|parts| parts[0])).unwrap_or(value));
            let width = if ty.is_word() { Width::of(ty) } else { vector_width(ty) };
            let placed = match (place, fixed_register(place), input, output) {
                (_, register, None, None) if sign == "~" => {
                    placement.clobbers = placement.clobbers.union(register.map_or(RegSet::XMM, |it| RegSet::of(&[it])));
                    continue;
                }
                (_, Some(register), None, None) => Placed::FixedUse(self.constant_reg(0), register),
                (_, Some(register), Some(input), _) => Placed::FixedUse(self.reg(input[0]), register),
                (_, Some(register), _, Some(output)) => Placed::FixedDef(self.result(output), register),
                ("m", _, Some(input), _) => Placed::Memory(self.address(input[0])),
                ("i", _, Some(input), _) => match self.f.bits_of(input[0]) {
                    Some(bits) => Placed::Immediate((bits as u8).into()),
                    None => return Err(intrinsic.fault(self.f[value].pos, "needs a constant for its immediate")),
                },
                ("y", ..) => {
                    let register = next_mmx;
                    next_mmx += 1u32;
                    input.into_iter().for_each(|words| self.fill_mmx(register, words));
                    if let Some(low) = output {
                        let high = results.next().expect("it has two words");
                        placement.mmx_result = Some((register, [low, high].map(|word| self.result(word))));
                    }
                    Placed::Named(register)
                }
                (_, _, _, Some(output)) if let Some(flag) = place.strip_prefix("@cc") => {
                    placement.flag = Some((flag_test(flag), self.result(output)));
                    continue;
                }
                (_, _, Some(input), Some(output)) => {
                    Placed::Tied { new: self.result(output), old: self.reg(input[0]), width }
                }
                (_, _, Some(input), None) => Placed::Use(self.reg(input[0]), width),
                (_, _, None, Some(output)) => Placed::Def(self.result(output), width),
                _ => unreachable!("no row has the constraint '{item}'"),
            };
            placement.operands.push(placed);
        }
        Ok(placement)
    }

    fn emit_placed(&mut self, code: Code, keeps_input: bool, placement: Placement) {
        let mut inst = self.inst(code);
        inst.clobbers(placement.clobbers);
        for placed in placement.operands {
            match placed {
                Placed::Use(vreg, width) => inst.part(vreg, width),
                Placed::Def(vreg, width) => inst.explicit(vreg, Timing::Def, Constraint::Reg, width),
                Placed::Tied { new, old, width } if keeps_input => {
                    inst.explicit(new, Timing::Def, Constraint::Reg, width).part(old, width)
                }
                Placed::Tied { new, old, width } => inst.update_part(new, old, width),
                Placed::FixedUse(vreg, register) => inst.fixed_use(vreg, register),
                Placed::FixedDef(vreg, register) => inst.fixed_def(vreg, register),
                Placed::Named(register) => inst.named(register),
                Placed::Memory(address) => inst.mem(address),
                Placed::Immediate(number) => inst.imm(number),
            };
        }
        if let Some((test, result)) = placement.flag {
            self.set(result, test, Form::SetAndExtend);
        }
        if let Some((register, [low, high])) = placement.mmx_result {
            self.inst(Code::Movd_rm32_mm).def(low).named(register);
            self.inst(Code::Psrlq_mm_imm8).named(register).imm(32);
            self.inst(Code::Movd_rm32_mm).def(high).named(register);
        }
    }

    /// Nothing stays in an MMX register from one intrinsic to the next, so they need no allocation.
    fn fill_mmx(&mut self, register: Register, words: &[Value]) {
        for (&word, register) in words.iter().zip([register, Register::MM7]) {
            let source = self.rm(word);
            self.inst(Code::Movd_mm_rm32).named(register).source(source);
        }
        if words.len() == 2 {
            self.inst(Code::Punpckldq_mm_mmm32).named(register).named(Register::MM7);
        }
    }

    /// ```text
    /// neg carry       ; sets CF unless it is zero
    /// adc b, a
    /// setc
    /// ```
    fn add_with_carry(&mut self, value: Value, mut code: Code) {
        let ([carry_out, result], [carry, a, b]) = (self.two_results(value), self.f.operands(value));
        let (a, b): (VReg, Source) = (self.reg(a), self.rm(b));
        if self.f.bits_of(carry) == Some(0) {
            code = if code == Code::Adc_r32_rm32 { Code::Add_r32_rm32 } else { Code::Sub_r32_rm32 };
        } else {
            let (carry, negated) = (self.extended_reg(carry, false), self.temp());
            self.inst(Code::Neg_rm32).update(negated, carry);
        }
        self.inst(code).update(result, a).source(b);
        self.set(carry_out, Test::Is(Cc::B), Form::SetAndExtend);
    }
}
