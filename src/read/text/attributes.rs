//! Attributes of functions, calls and parameters. Those that leave the code's meaning alone are
//! skipped, unknown ones too; those that change it are honoured or refused.

use super::Parser;
use super::constant::starts_constant;
use super::instruction::is_opcode;
use super::lexer::{Lexer, shown, unsupported};
use super::line::Line;
use super::outline::starts_item;
use super::target::Processor;
use super::types::starts_type;
use crate::config::FramePointer;
use crate::ir::limits;
use crate::ir::{Align, CallConv, CallFlags, Fault, FunctionAttrs, FunctionFlags, ParamAttrs, ParamFlags, Result};
use crate::verify;

/// The attributes of a function or a call, or one numbered group of them.
#[derive(Clone, Default)]
pub struct Attributes {
    flags: FunctionFlags,
    frame_pointer: Option<FramePointer>,
    stack_align: Align,
    processor: Processor,
    /// `-pg`: call `mcount` on entry.
    pub profiled: bool,
    /// Why a function with these attributes cannot be defined. It can still be declared and called.
    pub refusal: Option<Fault>,
}

impl Attributes {
    pub fn read_group(text: &mut Lexer) -> Result<Self> {
        let mut group = Self::default();
        text.expect(b'{')?;
        while !text.eat(b'}') {
            if starts_item(*text) || text.peek() != b'"' && text.peek_word().is_empty() {
                return Err(text.expected("an attribute or '}'"));
            }
            group.read_one(text)?;
        }
        Ok(group)
    }

    pub fn read_one(&mut self, text: &mut Lexer) -> Result<()> {
        if text.peek() == b'"' {
            return self.read_string(text);
        }
        let before = *text;
        let flags = match text.word() {
            b"optnone" => FunctionFlags::OPT_NONE,
            b"optsize" | b"minsize" => FunctionFlags::OPT_SIZE,
            b"cold" => FunctionFlags::COLD,
            b"noreturn" => FunctionFlags::NO_RETURN,
            b"nounwind" => FunctionFlags::NO_UNWIND,
            b"uwtable" => FunctionFlags::UNWIND_TABLE,
            b"returns_twice" => FunctionFlags::RETURNS_TWICE,
            b"naked" => FunctionFlags::NAKED,
            b"nobuiltin" => FunctionFlags::NO_BUILTIN,
            b"ssp" | b"sspstrong" => FunctionFlags::STACK_PROTECTOR,
            b"sspreq" => FunctionFlags::STACK_PROTECTOR | FunctionFlags::ALWAYS_PROTECT,
            b"nocf_check" => FunctionFlags::NO_CF_CHECK,
            b"nonlazybind" => FunctionFlags::NO_PLT,
            b"noimplicitfloat" => FunctionFlags::NO_IMPLICIT_FLOAT,
            b"strictfp" => FunctionFlags::STRICT_FP,
            b"alignstack" => {
                text.eat(b'=');
                self.stack_align = placed_alignment(text)?;
                return Ok(());
            }
            b"safestack"
            | b"shadowcallstack"
            | b"speculative_load_hardening"
            | b"fn_ret_thunk_extern"
            | b"presplitcoroutine" => {
                self.refuse(before, before.peek_word());
                FunctionFlags::empty()
            }
            _ => FunctionFlags::empty(),
        };
        self.flags |= flags;
        if text.eat(b'=') || text.peek() == b'(' { text.skip() } else { Ok(()) }
    }

    fn read_string(&mut self, text: &mut Lexer) -> Result<()> {
        let before = *text;
        let key = text.raw_string()?;
        let value = if text.eat(b'=') { text.raw_string()? } else { b"" };
        match (key, value) {
            (b"frame-pointer", b"all") => self.frame_pointer = Some(FramePointer::All),
            (b"frame-pointer", b"none") => self.frame_pointer = Some(FramePointer::None),
            (b"frame-pointer", _) => self.frame_pointer = Some(FramePointer::NonLeaf),
            (b"target-cpu", cpu) => self.processor.set_cpu(cpu),
            (b"target-features", features) => {
                if let Some(feature) = self.processor.set_features(features) {
                    self.refuse(before, feature);
                }
            }
            (b"use-soft-float", b"true") => self.processor.soft_float = true,
            (b"probe-stack", b"inline-asm") => self.flags |= FunctionFlags::PROBE_STACK,
            (b"stackrealign", _) => self.flags |= FunctionFlags::REALIGN_STACK,
            (b"no-jump-tables", b"true") => self.flags |= FunctionFlags::NO_JUMP_TABLES,
            (b"disable-tail-calls", b"true") => self.flags |= FunctionFlags::NO_TAIL_CALLS,
            (b"no-builtins", _) => self.flags |= FunctionFlags::NO_BUILTIN,
            (b"instrument-function-entry-inlined", b"mcount") => self.profiled = true,
            (b"zero-call-used-regs", b"skip")
            | (b"patchable-function-entry" | b"patchable-function-prefix", b"0")
            | (b"function-instrument", b"xray-never")
            | (b"stack-probe-size", b"4096") => {}
            (b"zero-call-used-regs" | b"split-stack" | b"probe-stack" | b"stack-probe-size" | b"fentry-call", _)
            | (b"patchable-function-entry" | b"patchable-function-prefix" | b"patchable-function", _)
            | (b"instrument-function-entry-inlined" | b"instrument-function-exit-inlined", _)
            | (b"function-instrument" | b"xray-instruction-threshold", _)
            | (b"no_caller_saved_registers" | b"no_callee_saved_registers", _) => self.refuse(before, key),
            _ => {}
        }
        Ok(())
    }

    fn refuse(&mut self, at: Lexer, name: &[u8]) {
        self.refusal.get_or_insert_with(|| unsupported(at.pos(), format!("the attribute '{}'", shown(name))));
    }

    pub fn merge(&mut self, later: &Self) {
        self.flags |= later.flags;
        self.frame_pointer = later.frame_pointer.or(self.frame_pointer);
        self.stack_align = self.stack_align.max(later.stack_align);
        self.processor.merge(later.processor);
        self.profiled |= later.profiled;
        self.refusal = self.refusal.take().or_else(|| later.refusal.clone());
    }

    pub fn of_function(&self) -> FunctionAttrs {
        let frame_pointer = if self.profiled { FramePointer::All } else { self.frame_pointer.unwrap_or_default() };
        FunctionAttrs {
            flags: self.flags,
            features: self.processor.edits(),
            frame_pointer,
            stack_align: self.stack_align,
        }
    }

    pub fn of_call(&self) -> CallFlags {
        const SHARED: [(FunctionFlags, CallFlags); 5] = [
            (FunctionFlags::NO_RETURN, CallFlags::NO_RETURN),
            (FunctionFlags::COLD, CallFlags::COLD),
            (FunctionFlags::RETURNS_TWICE, CallFlags::RETURNS_TWICE),
            (FunctionFlags::NO_BUILTIN, CallFlags::NO_BUILTIN),
            (FunctionFlags::NO_CF_CHECK, CallFlags::NO_CF_CHECK),
        ];
        SHARED.iter().filter(|(own, _)| self.flags.contains(*own)).map(|&(_, flag)| flag).collect()
    }
}

/// The number after `align`, with or without parentheses.
#[inline(always)]
fn alignment_bytes(text: &mut Lexer) -> Result<u64> {
    let parenthesised = text.eat(b'(');
    let (pos, bytes) = (text.pos(), text.number()?);
    if parenthesised {
        text.expect(b')')?;
    }
    if bytes.is_power_of_two() && bytes <= 1 << 32 {
        return Ok(bytes);
    }
    Err(Fault::at(pos, "an alignment must be a power of two, and at most 2^32"))
}

/// An alignment that the input promises; we may assume less.
#[inline(always)]
pub fn known_alignment(text: &mut Lexer) -> Result<Align> {
    Ok(Align::of(alignment_bytes(text)?.min(limits::ALIGN_BYTES.into()) as u32))
}

/// An alignment that the input asks for.
pub fn placed_alignment(text: &mut Lexer) -> Result<Align> {
    let pos = text.pos();
    verify::alignment(alignment_bytes(text)?, pos)
}

impl Parser<'_, '_> {
    /// Reads what stands before the result type of a function or call: a convention, and attributes.
    pub(super) fn result_attributes(&mut self) -> Result<(CallConv, ParamFlags)> {
        let (mut conv, mut attrs) = (CallConv::C, ParamAttrs::default());
        self.text.eat_printed(b"noundef ");
        while !matches!(self.text.window(), Some(b"i32 " | b"ptr " | b"void")) && self.may_be_attribute() {
            let (before, word) = (self.text, self.text.peek_word());
            if starts_type(word) {
                break;
            }
            match self.calling_convention(word)? {
                Some(named) => conv = named,
                None if self.text.is_word("addrspace") => self.address_space()?,
                None if self.parameter_attribute(word, &mut attrs)? => {}
                None => return Err(before.expected("a type")),
            }
            if self.text.peek() == b'@' {
                return Err(before.expected("a type"));
            }
        }
        Ok((conv, attrs.flags))
    }

    fn calling_convention(&mut self, word: &[u8]) -> Result<Option<CallConv>> {
        const FOREIGN: [&[u8]; 5] = [b"amdgpu_", b"ptx_", b"spir_", b"aarch64_", b"riscv_"];
        let pos = self.text.pos();
        let number = match word {
            b"ccc" => 0,
            b"fastcc" => 8,
            b"coldcc" => 9,
            b"x86_stdcallcc" => 64,
            b"x86_fastcallcc" => 65,
            b"x86_thiscallcc" => 70,
            [b'c', b'c', _, ..] if let Some((number, _)) = self.text.digits_at(2) => number,
            b"cc" => {
                self.text.word();
                self.text.digits_at(0).map_or(u64::MAX, |(number, _)| number)
            }
            _ if word.ends_with(b"cc") || FOREIGN.iter().any(|prefix| word.starts_with(prefix)) => u64::MAX,
            _ => return Ok(None),
        };
        self.text.word();
        Ok(Some(match number {
            0 | 9 => CallConv::C,
            8 => CallConv::Fast,
            64 => CallConv::StdCall,
            65 => CallConv::FastCall,
            70 => CallConv::ThisCall,
            _ => return Err(unsupported(pos, format!("the calling convention '{}'", shown(word)))),
        }))
    }

    /// Reads what stands between a parameter's type and its name or value.
    #[inline(always)]
    pub(super) fn parameter_attributes(&mut self) -> Result<ParamAttrs> {
        self.text.eat_printed(b"noundef ");
        if self.may_be_attribute() { self.more_attributes() } else { Ok(ParamAttrs::default()) }
    }

    #[inline(always)]
    fn may_be_attribute(&self) -> bool {
        matches!(self.text.peek(), b'a'..=b'z' | b'"')
    }

    fn more_attributes(&mut self) -> Result<ParamAttrs> {
        let (pos, mut attrs) = (self.text.pos(), ParamAttrs::default());
        self.pointer_promises(&mut attrs);
        while self.may_be_attribute() && self.parameter_attribute(self.text.peek_word(), &mut attrs)? {}
        if !attrs.flags.contains(ParamFlags::BYVAL) || attrs.align.bytes() <= 4 {
            attrs.align = Align::default();
        }
        if attrs.flags.contains(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT) {
            return Err(Fault::at(pos, "a parameter cannot be both zeroext and signext"));
        }
        Ok(attrs)
    }

    /// Passes what LLVM prints for nearly every reference: `nonnull align 4 dereferenceable(8)`.
    #[inline(always)]
    fn pointer_promises(&mut self, attrs: &mut ParamAttrs) {
        self.text.eat_printed(b"nonnull ");
        if let Some([start @ .., digit @ (b'1' | b'2' | b'4' | b'8'), b' ']) = self.text.window::<8>()
            && start == b"align "
        {
            attrs.align = Align::of((digit - b'0').into());
            self.text.advance(start.len() + 1);
        }
        if let Some(mut line) = Line::at(&self.text)
            && line.eat(b"dereferenceable(")
            && line.digits().is_some()
            && line.eat(b")")
            && let Some(len) = line.len()
        {
            self.text.advance(len);
        }
    }

    /// Reads the attribute that begins with `word`, unless that begins a constant.
    fn parameter_attribute(&mut self, word: &[u8], attrs: &mut ParamAttrs) -> Result<bool> {
        attrs.flags |= match word {
            b"zeroext" => ParamFlags::ZEROEXT,
            b"signext" => ParamFlags::SIGNEXT,
            b"inreg" => ParamFlags::INREG,
            b"sret" => ParamFlags::SRET,
            b"nest" => ParamFlags::NEST,
            b"align" | b"byval" | b"nonnull" | b"noundef" | b"dereferenceable" => ParamFlags::empty(),
            b"inalloca" | b"preallocated" | b"swiftself" | b"swifterror" | b"swiftasync" => {
                return Err(unsupported(self.text.pos(), format!("the attribute '{}'", shown(word))));
            }
            [] => return Attributes::default().read_string(&mut self.text).map(|()| true),
            _ if starts_constant(word) => return Ok(false),
            _ if starts_type(word) => return Err(self.text.expected("',' before this type")),
            _ => ParamFlags::empty(),
        };
        self.text.advance(word.len());
        match word {
            b"align" => attrs.align = known_alignment(&mut self.text)?,
            b"byval" => self.by_value(attrs)?,
            _ if self.text.peek() == b'(' => self.text.skip_group()?,
            _ => {}
        }
        Ok(true)
    }

    fn by_value(&mut self, attrs: &mut ParamAttrs) -> Result<()> {
        self.text.expect(b'(')?;
        let (pos, ty) = (self.text.pos(), self.sized_type()?);
        attrs.flags |= ParamFlags::BYVAL;
        attrs.size = verify::frame_size(self.types.size(ty), pos)?;
        if attrs.align == Align::default() && self.types.align(ty) >= 16 {
            attrs.align = Align::of(16);
        }
        self.text.expect(b')')
    }

    /// Reads the attributes after the arguments of a call.
    #[inline]
    pub(super) fn call_attributes(&mut self) -> Result<CallFlags> {
        let mut flags = CallFlags::empty();
        loop {
            match self.text.peek() {
                b'#' if let Some(number) = self.text.numbered(b'#') => {
                    flags |= self.index.groups.get(&number).map_or(CallFlags::empty(), Attributes::of_call);
                }
                b'a'..=b'z' | b'"' if self.is_call_attribute() => {
                    let mut own = Attributes::default();
                    own.read_one(&mut self.text)?;
                    flags |= own.of_call();
                }
                _ => return Ok(flags),
            }
        }
    }

    /// Tells an attribute, which may be unknown, from the next instruction or label.
    fn is_call_attribute(&self) -> bool {
        let mut after = self.text;
        if after.starts_line() || after.is_word("to") || is_opcode(after.peek_word()) {
            return false;
        }
        after.skip_token().is_ok() && after.peek() != b':'
    }
}
