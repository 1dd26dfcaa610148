//! The `llvm.x86.*` intrinsics that are one instruction, placed as the constraints of their rows say.

use iced_x86::EncodingKind;
use smallvec::SmallVec;

use super::Lowerer;
use super::vector::vector_width;
use crate::ir::{Result, Type, Value, X86Intrinsic};
use crate::target::{Features, IntrinsicMeaning};
use crate::x86::evex::{self, Decorations};
use crate::x86::{
    Address, Base, Cc, Code, Constraint, Form, PReg, RegSet, Register, Source, Test, Timing, VReg, Width,
};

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
struct IntrinsicOperands {
    operands: SmallVec<[Placed; 6]>,
    clobbers: RegSet,
    flag: Option<(Test, VReg)>,
    /// A result in an MMX or a mask register, and where its words go.
    named_result: Option<(Register, SmallVec<[VReg; 2]>)>,
    decorations: Decorations,
    /// How many registers it has named, of those that allocation does not know.
    named: u32,
}

impl IntrinsicOperands {
    fn zmm_inputs(&self) -> u32 {
        let is_input = |placed: &&Placed| matches!(placed, Placed::Named(it) if it.is_zmm() && *it != Register::ZMM0);
        self.operands.iter().filter(is_input).count() as u32
    }

    /// An immediate, or a rounding mode as `_MM_FROUND_*` spells it.
    fn add_constant(&mut self, place: &str, number: u64) -> Option<()> {
        const CURRENT_MODE: u64 = 4;
        match (place, number) {
            ("i", _) => self.operands.push(Placed::Immediate((number as u8).into())),
            (_, CURRENT_MODE) => {}
            ("e", 8..12) => self.decorations |= Decorations::ROUNDS | Decorations::from_bits_retain(number as u8 & 3),
            ("s", 8..=12) => self.decorations |= Decorations::NO_EXCEPTIONS,
            _ => return None,
        }
        Some(())
    }
}

/// How many registers' worth legalisation has made of a type.
fn part_count(ty: Type) -> usize {
    if ty != Type::F64 && matches!(ty.store_size(), 8 | 64) { 2 } else { 1 }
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
        let take = |&param| rest.split_off(..part_count(intrinsic.resolve(param))).expect("the signature was checked");
        intrinsic.params().iter().map(take).collect()
    }

    fn place_intrinsic(
        &mut self,
        value: Value,
        intrinsic: X86Intrinsic,
        constraints: &str,
    ) -> Result<IntrinsicOperands> {
        let (arguments, mut results) = (self.split_arguments(value, intrinsic), self.f.results(value));
        let (mut placement, mut next_argument) = (IntrinsicOperands::default(), 0);
        for item in constraints.split_terminator(',') {
            let (sign, rest) = item.split_at(usize::from(item.starts_with(['=', '+', '~', '#'])));
            let place = rest.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let (mut input, mut output): (&[Value], SmallVec<[Value; 2]>) = (&[], SmallVec::new());
            if let "" | "+" = sign {
                next_argument = rest[place.len()..].parse().unwrap_or(next_argument) + 1;
                // Only the widest form has a rounding mode.
                let Some(&parts) = arguments.get(next_argument - 1) else { continue };
                input = parts;
            }
            if let "=" | "+" = sign {
                output.extend(results.by_ref().take(if matches!(place, "x" | "y" | "K") { 2 } else { 1 }));
            }
            match (sign, fixed_register(place)) {
                ("~", register) => {
                    placement.clobbers = placement.clobbers.union(register.map_or(RegSet::XMM, |it| RegSet::of(&[it])));
                }
                ("#", Some(register)) => placement.operands.push(Placed::FixedUse(self.constant_reg(0), register)),
                ("=", Some(register)) => placement.operands.push(Placed::FixedDef(self.result(output[0]), register)),
                (_, Some(register)) => placement.operands.push(Placed::FixedUse(self.reg(input[0]), register)),
                _ if matches!(place, "i" | "e" | "s") => {
                    let fault = |problem| intrinsic.fault(self.f[value].pos, problem);
                    let number = self.f.bits_of(input[0]).ok_or_else(|| fault("needs a constant for its immediate"))?;
                    placement.add_constant(place, number).ok_or_else(|| fault("does not have this rounding mode"))?;
                }
                _ => self.place_operand(&mut placement, intrinsic, place, input, &output),
            }
        }
        Ok(placement)
    }

    fn place_operand(
        &mut self,
        placement: &mut IntrinsicOperands,
        intrinsic: X86Intrinsic,
        place: &str,
        input: &[Value],
        output: &[Value],
    ) {
        let ty = self.f.ty(*output.iter().chain(input).next().expect("an operand is read or written"));
        let width = if ty.is_word() { Width::of(ty) } else { vector_width(ty) };
        let results: SmallVec<[VReg; 2]> = output.iter().map(|&part| self.result(part)).collect();
        let placed = match (place, input, &results[..]) {
            // EVEX scales a short displacement, so it gets none.
            ("m", &[pointer], _)
                if intrinsic.instruction().is_some_and(|code| code.encoding() == EncodingKind::EVEX) =>
            {
                Placed::Memory(Address::at(Base::Reg(self.reg(pointer)), 0))
            }
            ("m", &[pointer], _) => Placed::Memory(self.address(pointer)),
            ("k" | "z", ..) => {
                if input.iter().any(|&word| self.f.int_of(word) != Some(-1)) {
                    self.fill_mask(Decorations::MASK, input);
                    placement.decorations |= Decorations::MASKED;
                    placement.decorations.set(Decorations::ZEROING, place == "z");
                }
                return;
            }
            ("y" | "K", ..) => {
                let register = if place == "y" { Register::MM0 } else { Register::K2 } + placement.named;
                if place == "y" {
                    self.fill_mmx(register, input)
                } else {
                    self.fill_mask(register, input)
                }
                placement.named += 1;
                if !results.is_empty() {
                    placement.named_result = Some((register, results.clone()));
                }
                Placed::Named(register)
            }
            (_, _, &[result]) if let Some(flag) = place.strip_prefix("@cc") => {
                return placement.flag = Some((flag_test(flag), result));
            }
            (_, [_, _], _) | (_, _, [_, _]) => {
                // The result has zmm0 to itself.
                let register = Register::ZMM0 + if results.is_empty() { placement.zmm_inputs() + 1 } else { 0 };
                for (&half, place) in input.iter().zip(evex::pair(register)) {
                    placement.operands.push(Placed::FixedUse(self.reg(half), place));
                }
                placement
                    .operands
                    .extend(results.iter().zip(evex::pair(register)).map(|(&half, it)| Placed::FixedDef(half, it)));
                Placed::Named(register)
            }
            ("x", &[word], []) if ty.is_word() => {
                let (word, lane) = (self.reg(word), self.xmm_temp());
                self.inst(Code::Movd_xmm_rm32).def(lane).reg(word);
                Placed::Use(lane, Width::Full)
            }
            (_, &[old], &[new]) => Placed::Tied { new, old: self.reg(old), width },
            (_, &[input], []) => Placed::Use(self.reg(input), width),
            (_, [], &[result]) => Placed::Def(result, width),
            _ => unreachable!("no row has the constraint '{place}'"),
        };
        placement.operands.push(placed);
    }

    fn emit_placed(&mut self, code: Code, keeps_input: bool, placement: IntrinsicOperands) {
        let mut inst = self.inst(code);
        inst.clobbers(placement.clobbers).decorations(placement.decorations);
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
        let Some((register, words)) = placement.named_result else { return };
        for (index, word) in words.into_iter().enumerate() {
            match (index, register.is_mm()) {
                (0, _) => {}
                (_, true) => _ = self.inst(Code::Psrlq_mm_imm8).named(register).imm(32),
                (_, false) => _ = self.inst(Code::VEX_Kshiftrq_kr_kr_imm8).named(register).named(register).imm(32),
            }
            let of_mask = if self.cx.has(Features::AVX512BW) { Code::VEX_Kmovd_r32_kr } else { Code::VEX_Kmovw_r32_kr };
            self.inst(if register.is_mm() { Code::Movd_rm32_mm } else { of_mask }).def(word).named(register);
        }
    }

    /// As [`Self::fill_mmx`].
    fn fill_mask(&mut self, register: Register, words: &[Value]) {
        for (&word, register) in words.iter().zip([register, Register::K7]) {
            let code = if self.f.ty(word).bits() > 16 { Code::VEX_Kmovd_kr_r32 } else { Code::VEX_Kmovw_kr_r32 };
            let word = self.reg(word);
            self.inst(code).named(register).reg(word);
        }
        if words.len() == 2 {
            self.inst(Code::VEX_Kunpckdq_kr_kr_kr).named(register).named(Register::K7).named(register);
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
