//! A function as machine code, with its tables.

use super::encoder::Encoder;
use super::inline::Snippet;
use super::relax::{CodePlace, Filler, Gap, Relaxation};
use super::shape::plain;
use super::unwind::UnwindRule;
use super::{Compiled, Fixup, FixupKind, Job, Part, Symbol, exceptions, names, unwind};
use crate::ir::{GlobalId, GlobalKind};
use crate::target::Features;
use crate::x86::listing::{Arg, Cfi, Item, ListedInst, Listing, Mem, Reloc, Target, Word};
use crate::x86::{Code, Register};

pub const LOOP_ALIGN: u32 = 16;

/// A field of an instruction that names something.
struct Use {
    place: CodePlace,
    kind: FixupKind,
    referent: Referent,
}

#[derive(Clone, Copy)]
enum Referent {
    Target(Target),
    Symbol(Symbol),
}

#[derive(Default)]
pub struct Writer {
    encoder: Encoder,
    /// All instructions but jumps.
    fixed: Vec<u8>,
    layout: Relaxation,
    uses: Vec<Use>,
    rules: Vec<(CodePlace, UnwindRule)>,
    /// The place of each item, in a function with debug information.
    marks: Vec<CodePlace>,
    labels: Vec<(Symbol, CodePlace)>,
    /// The offset of each jump table from the first.
    table_offsets: Vec<u32>,
}

impl Writer {
    pub fn function(&mut self, job: &Job, listing: &Listing, snippets: &[Snippet], out: &mut Compiled) {
        self.fixed.clear();
        self.uses.clear();
        self.rules.clear();
        self.marks.clear();
        self.layout.reset(listing.label_count);
        (self.encoder.is_16_bit, self.layout.is_16_bit) = (job.module.system.is_16_bit, job.module.system.is_16_bit);
        let stride = if out.debug.is_some() { 1 } else { usize::MAX };
        for items in listing.items.chunks(stride) {
            self.marks.push(self.layout.place(self.fixed.len()));
            items.iter().for_each(|item| self.item(item, snippets));
        }
        self.marks.push(self.layout.place(self.fixed.len()));
        self.layout.relax();
        self.fill_gaps(job, out.id, &mut out.code.bytes);
        self.write_tables(listing, job.config.pic, out);
        self.resolve_uses(out.id, &mut out.code);
        if job.module.system.is_coff() || job.config.pic && !job.module.flags.pie {
            out.code.fixups.iter_mut().for_each(|fixup| redirect(fixup, job));
        }
        self.place_symbols(listing, out);
        out.align = snippets.iter().map(|snippet| snippet.align).fold(1, u32::max);

        let (layout, pic, size) = (&self.layout, job.config.pic, out.code.bytes.len() as u32);
        if let Some(table) = &listing.funclet_table {
            super::funclets::bytes(table, |label| layout.label(label), out);
        } else if out.personality.is_some() {
            out.exceptions = exceptions::ExceptionTable::new(listing).bytes(pic, size, |label| layout.label(label));
        }
        if unwind::is_wanted(out.id, listing, job.module) {
            let rules = self.rules.iter().map(|(place, rule)| (layout.offset(*place), rule));
            out.frame = unwind::function_entry(out, pic, rules);
        }
        if let Some(debug) = &mut out.debug {
            let to_offset = |mark: &mut u32| *mark = layout.offset(self.marks[*mark as usize]);
            debug.rows.iter_mut().for_each(|row| to_offset(&mut row.mark));
            debug.for_each_mark(to_offset);
        }
    }

    fn place_symbols(&mut self, listing: &Listing, out: &mut Compiled) {
        let layout = &self.layout;
        out.labels.extend(listing.block_addresses.iter().map(|&(id, label)| (Symbol::Global(id), layout.label(label))));
        out.labels.extend(self.labels.drain(..).map(|(symbol, place)| (symbol, layout.offset(place))));
    }

    #[inline(always)]
    fn item(&mut self, item: &Item, snippets: &[Snippet]) {
        match *item {
            Item::Inst(ref inst) => self.inst(inst),
            Item::Jump(condition, target) => self.gap(Filler::Jump { condition, target, short: true }),
            Item::Bind(label) => self.layout.bind(label, self.fixed.len()),
            Item::AlignLoop => self.gap(Filler::Align(LOOP_ALIGN)),
            Item::LoadGot(register, frame_offset) => self.load_got(register, frame_offset),
            Item::Cfi(rule) => self.rule(rule),
            Item::Asm(index) => snippets.get(index as usize).into_iter().for_each(|snippet| self.splice(snippet)),
            Item::Line(_) | Item::PrologueEnd => {}
        }
    }

    fn splice(&mut self, snippet: &Snippet) {
        if snippet.align > 1 {
            self.gap(Filler::Align(snippet.align));
        }
        let start = self.fixed.len();
        self.fixed.extend(&snippet.code.bytes);
        self.labels.extend(snippet.start.map(|symbol| (symbol, self.layout.place(start))));
        for &Fixup { offset, kind, symbol } in &snippet.code.fixups {
            let place = self.layout.place(start + offset as usize);
            self.uses.push(Use { place, kind, referent: Referent::Symbol(symbol) });
        }
        if !snippet.rules.is_empty() {
            let rule = UnwindRule::Encoded { rules: snippet.rules.clone(), advance: snippet.code.bytes.len() as u32 };
            self.rules.push((self.layout.place(start), rule));
        }
    }

    fn gap(&mut self, filler: Filler) {
        self.layout.gaps.push(Gap { at: self.fixed.len() as u32, filler });
    }

    fn rule(&mut self, rule: Cfi) {
        self.rules.push((self.layout.place(self.fixed.len()), UnwindRule::Own(rule)));
    }

    #[inline(always)]
    fn inst(&mut self, inst: &ListedInst) {
        let start = self.fixed.len();
        let template = self.encoder.encode(inst, &mut self.fixed);
        if !inst.mem.displacement.is_number() {
            self.word(start + usize::from(template.displacement_at), inst.code, &inst.mem.displacement, false);
        }
        if !inst.imm.is_number() {
            self.word(start + usize::from(template.immediate_at), inst.code, &inst.imm, template.branches);
        }
    }

    fn word(&mut self, at: usize, code: Code, word: &Word, branches: bool) {
        if branches {
            // The processor counts from the end of the field, and the linker from its start.
            self.fixed[at..].copy_from_slice(&word.number.wrapping_sub(4).to_le_bytes());
        }
        let kind = relocation(word.reloc(), code, branches);
        self.uses.push(Use { place: self.layout.place(at), kind, referent: Referent::Target(word.target()) });
    }

    fn load_got(&mut self, register: Register, frame_offset: Option<i32>) {
        self.inst(&plain(Code::Call_rel32_32, &[Arg::Imm], 0));
        let return_address = self.fixed.len();
        if let Some(offset) = frame_offset {
            self.rule(Cfi::CfaOffset(offset + 4));
        }
        self.inst(&plain(Code::Pop_r32, &[Arg::Reg(register)], 0));
        if let Some(offset) = frame_offset {
            self.rule(Cfi::CfaOffset(offset));
        }
        self.inst(&plain(Code::Add_rm32_imm32, &[Arg::Reg(register), Arg::Imm], 0));
        let field = self.fixed.len() - 4;
        self.fixed[field] = (field - return_address) as u8;
        let referent = Referent::Symbol(Symbol::GlobalOffsetTable);
        self.uses.push(Use { place: self.layout.place(field), kind: FixupKind::GotDistance, referent });
    }

    fn fill_gaps(&mut self, job: &Job, function: GlobalId, code: &mut Vec<u8>) {
        // The encoder writes past the end of an instruction before it cuts it to size.
        code.reserve_exact(self.layout.offset(self.layout.place(self.fixed.len())) as usize + Encoder::SLACK);
        let mut copied = 0;
        for (index, gap) in self.layout.gaps.iter().enumerate() {
            code.extend_from_slice(&self.fixed[copied..gap.at as usize]);
            copied = gap.at as usize;
            let end = self.layout.end_of_gap(index);
            match gap.filler {
                Filler::Jump { condition, target, short } => {
                    let jump = match (condition, short) {
                        (None, true) if self.layout.is_16_bit => Code::Jmp_rel8_16,
                        (Some(condition), true) if self.layout.is_16_bit => condition.short_jump_in_16_bits(),
                        (None, true) => Code::Jmp_rel8_32,
                        (None, false) => Code::Jmp_rel32_32,
                        (Some(condition), true) => condition.short_jump(),
                        (Some(condition), false) => condition.near_jump(),
                    };
                    let distance = self.layout.label(target).wrapping_sub(end) as i32;
                    self.encoder.encode(&plain(jump, &[Arg::Imm], distance), code);
                }
                Filler::Align(_) => {
                    let GlobalKind::Function { attrs, .. } = &job.module[function].kind else { unreachable!() };
                    let has_long_nop = job.module.features(job.config, attrs).contains(Features::NOPL);
                    while code.len() < end as usize {
                        let no_op = match end as usize - code.len() {
                            _ if self.layout.is_16_bit => plain(Code::Nopw, &[], 0),
                            3.. if !has_long_nop => idle_lea(),
                            room => no_op(room),
                        };
                        self.encoder.encode(&no_op, code);
                    }
                }
            }
        }
        code.extend_from_slice(&self.fixed[copied..]);
    }

    fn write_tables(&mut self, listing: &Listing, pic: bool, out: &mut Compiled) {
        let kind = if pic { FixupKind::GotOff } else { FixupKind::Absolute };
        self.table_offsets.clear();
        for table in &listing.tables {
            self.table_offsets.push(out.tables.bytes.len() as u32);
            for &label in table {
                out.tables.refer(kind, Symbol::Start(out.id), self.layout.label(label));
            }
        }
    }

    fn resolve_uses(&self, function: GlobalId, code: &mut Part) {
        code.fixups.reserve_exact(self.uses.len());
        for &Use { place, kind, referent } in &self.uses {
            let offset = self.layout.offset(place);
            let (symbol, addend) = match referent {
                Referent::Symbol(symbol) => (symbol, 0),
                Referent::Target(Target::Label(label)) => (Symbol::Start(function), self.layout.label(label)),
                Referent::Target(Target::Table(index)) => {
                    (Symbol::Tables(function), self.table_offsets[index as usize])
                }
                Referent::Target(target) => (Symbol::of(target, function).expect("a use names something"), 0),
            };
            if addend != 0 {
                code.add(offset, addend);
            }
            code.fixups.push(Fixup { offset, kind, symbol });
        }
    }
}

/// Names a global's local alias, or its entry in the import table, where the code means that.
fn redirect(fixup: &mut Fixup, job: &Job) {
    let Symbol::Global(id) = fixup.symbol else { return };
    match fixup.kind {
        FixupKind::Got | FixupKind::RelaxableGot if job.module.system.is_coff() => {
            (fixup.kind, fixup.symbol) = (FixupKind::Absolute, Symbol::Import(id));
        }
        FixupKind::Relative | FixupKind::GotOff if job.config.pic && names::has_local_alias(job.module, true, id) => {
            fixup.symbol = Symbol::LocalAlias(id);
        }
        _ => {}
    }
}

fn relocation(reloc: Reloc, code: Code, branches: bool) -> FixupKind {
    match reloc {
        Reloc::Direct if branches => FixupKind::Relative,
        Reloc::Direct => FixupKind::Absolute,
        Reloc::Plt => FixupKind::Plt,
        // The linker may turn these into direct references.
        Reloc::Got if matches!(code, Code::Mov_r32_rm32 | Code::Call_rm32 | Code::Jmp_rm32) => FixupKind::RelaxableGot,
        Reloc::Got => FixupKind::Got,
        Reloc::GotOff => FixupKind::GotOff,
        Reloc::TlsGd => FixupKind::TlsGd,
        Reloc::TlsLdm => FixupKind::TlsLdm,
        Reloc::DtpOff => FixupKind::DtpOff,
        Reloc::GotNtpOff => FixupKind::GotNtpOff,
        Reloc::IndNtpOff => FixupKind::IndNtpOff,
        Reloc::NtpOff => FixupKind::NtpOff,
    }
}

/// The longest instruction that does nothing in at most `room` bytes.
fn no_op(room: usize) -> ListedInst {
    let (index, displacement) = match room {
        1 => return plain(Code::Nopd, &[], 0),
        2 => return plain(Code::Nopw, &[], 0),
        3 => (Register::None, 0),
        4 => (Register::None, 1),
        5 | 6 => (Register::EAX, 1),
        7 => (Register::None, 256),
        _ => (Register::EAX, 256),
    };
    let code = if matches!(room, 6 | 9..) { Code::Nop_rm16 } else { Code::Nop_rm32 };
    let mem = Mem { base: Register::EAX, index, displacement: displacement.into(), ..Mem::default() };
    ListedInst { mem, ..plain(code, &[Arg::Mem], 0) }
}

/// What stands in for a long `nop` before the Pentium Pro: `lea (%esp), %esp`, of three bytes.
fn idle_lea() -> ListedInst {
    let mem = Mem { base: Register::ESP, ..Mem::default() };
    ListedInst { mem, ..plain(Code::Lea_r32_m, &[Arg::Reg(Register::ESP), Arg::Mem], 0) }
}
