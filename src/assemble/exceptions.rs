//! A function's table in `.gcc_except_table`, which its personality routine reads.
//!
//! ```text
//! header | call sites | actions | type infos, last first | filters
//! ```

use gimli::leb128::write::uleb128_size;
use rustc_hash::FxHashMap;

use super::text::Lines;
use super::unwind::{PointerEncoding, signed, unsigned};
use super::{Part, Symbol};
use crate::ir::{Clause, GlobalId, LandingPad, Module};
use crate::x86::Code;
use crate::x86::listing::{Item, Label, Listing};

/// The personality routines that are known to do nothing in a function without landing pads.
const IDLE_PERSONALITIES: [&str; 6] = [
    "__gcc_personality_v0",
    "__gnat_eh_personality",
    "__gxx_personality_v0",
    "__objc_personality_v0",
    "__CxxFrameHandler3",
    "rust_eh_personality",
];

/// The routine that the unwinder must call for this function, if any.
pub(super) fn personality(listing: &Listing, module: &Module) -> Option<GlobalId> {
    let is_idle = |routine: GlobalId| IDLE_PERSONALITIES.iter().any(|it| module[routine].name.ends_with(it.as_bytes()));
    let has_table = module.system.exceptions == crate::target::ExceptionModel::Dwarf;
    listing.personality.filter(|&routine| has_table && (!listing.call_sites.is_empty() || !is_idle(routine)))
}

/// A range of code that exceptions may pass through.
struct ExceptionSite {
    /// `None` is the start of the function.
    start: Option<Label>,
    /// `None` is its end.
    end: Option<Label>,
    landing: Option<Label>,
    /// The offset of its first action plus one, or zero if it only cleans up.
    action: u32,
}

pub struct ExceptionTable<'a> {
    sites: Vec<ExceptionSite>,
    actions: Vec<u8>,
    type_infos: &'a [Option<GlobalId>],
    filters: Vec<u8>,
}

impl<'a> ExceptionTable<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        let mut table =
            Self { sites: Vec::new(), actions: Vec::new(), type_infos: &listing.type_infos, filters: Vec::new() };
        let actions = table.add_actions(&listing.pads);
        table.add_sites(listing, &actions);
        table
    }

    /// Writes a chain of actions for each pad, sharing equal tails, and gives each pad's first.
    fn add_actions(&mut self, pads: &[LandingPad]) -> Vec<u32> {
        let selectors: FxHashMap<_, _> = self.type_infos.iter().zip(1..).collect();
        let mut filters = FxHashMap::default();
        let mut records = FxHashMap::default();
        let mut first_actions = Vec::with_capacity(pads.len());
        for pad in pads {
            // A pad that is never reached has type infos that nobody numbered.
            let selector = |info| selectors.get(info).copied().unwrap_or(0);
            let clauses = pad.clauses.iter().rev().map(|clause| match clause {
                Clause::Catch(info) => selector(info),
                Clause::Filter(allowed) => *filters.entry(allowed).or_insert_with(|| {
                    let offset = self.filters.len() as i32;
                    allowed.iter().for_each(|info| unsigned(selector(info) as u32, &mut self.filters));
                    self.filters.push(0);
                    -1 - offset
                }),
            });
            let cleanup = (pad.cleanup && !pad.clauses.is_empty()).then_some(0);
            first_actions.push(cleanup.into_iter().chain(clauses).fold(0, |next: u32, selector| {
                *records.entry((selector, next)).or_insert_with(|| {
                    let action = self.actions.len() as u32 + 1;
                    signed(selector, &mut self.actions);
                    let distance = if next == 0 { 0 } else { next as i32 - 1 - self.actions.len() as i32 };
                    signed(distance, &mut self.actions);
                    action
                })
            }));
        }
        first_actions
    }

    /// A call that no site covers ends the program, so plain calls get sites with no landing.
    fn add_sites(&mut self, listing: &Listing, actions: &[u32]) {
        let mut coming = listing.call_sites.iter().peekable();
        let (mut covered_to, mut inside, mut uncovered_call) = (None, false, false);
        for item in &listing.items {
            match *item {
                Item::Inst(inst) => {
                    uncovered_call |= !inside && matches!(inst.code, Code::Call_rel32_32 | Code::Call_rm32)
                }
                Item::Asm(_) => uncovered_call |= !inside,
                Item::Bind(label) => {
                    inside &= covered_to != Some(label);
                    let Some(call) = coming.next_if(|call| call.start == label) else { continue };
                    if std::mem::take(&mut uncovered_call) {
                        self.sites.push(ExceptionSite {
                            start: covered_to,
                            end: Some(label),
                            landing: None,
                            action: 0,
                        });
                    }
                    (covered_to, inside) = (Some(call.end), call.end != label);
                    let (landing, action) = (Some(call.landing), actions[call.pad.as_u32() as usize]);
                    match self.sites.last_mut() {
                        Some(last) if (last.landing, last.action) == (landing, action) => last.end = covered_to,
                        _ => self.sites.push(ExceptionSite { start: Some(label), end: covered_to, landing, action }),
                    }
                }
                _ => {}
            }
        }
        assert!(coming.peek().is_none(), "call sites are in code order");
        if uncovered_call {
            self.sites.push(ExceptionSite { start: covered_to, end: None, landing: None, action: 0 });
        }
    }

    fn has_types(&self) -> bool {
        !self.actions.is_empty()
    }

    /// The encodings of landing pads' base address, which is the function's, and of type infos.
    fn header(&self, pic: bool) -> [u8; 2] {
        let omitted = gimli::DW_EH_PE_omit.0;
        [omitted, if self.has_types() { PointerEncoding::to_global(pic).encoding() } else { omitted }]
    }

    pub fn bytes(&self, pic: bool, code_size: u32, offset: impl Fn(Label) -> u32) -> Part {
        let mut sites = Vec::with_capacity(6 * self.sites.len());
        for site in &self.sites {
            let start = site.start.map_or(0, &offset);
            let fields =
                [start, site.end.map_or(code_size, &offset) - start, site.landing.map_or(0, &offset), site.action];
            fields.into_iter().for_each(|field| unsigned(field, &mut sites));
        }

        let mut out = Part::default();
        out.bytes.extend(self.header(pic));
        if self.has_types() {
            let site_table = 1 + uleb128_size(sites.len() as u64) + sites.len();
            unsigned((site_table + self.actions.len() + 4 * self.type_infos.len()) as u32, &mut out.bytes);
        }
        out.bytes.push(gimli::DW_EH_PE_uleb128.0);
        unsigned(sites.len() as u32, &mut out.bytes);
        out.bytes.extend(sites);
        out.bytes.extend(&self.actions);
        let pointer = PointerEncoding::to_global(pic);
        for info in self.type_infos.iter().rev() {
            match *info {
                Some(info) => pointer.write(pointer.symbol(info), &mut out),
                None => out.bytes.extend([0; 4]),
            }
        }
        out.bytes.extend(&self.filters);
        out
    }

    /// The same table, with the distances left to the assembler.
    pub fn text(&self, pic: bool, out: &mut Lines) {
        out.data(&self.header(pic));
        if self.has_types() {
            out.line(format_args!(".uleb128\t3f-1f\n1:"));
        }
        out.data(&[gimli::DW_EH_PE_uleb128.0]);
        out.line(format_args!(".uleb128\t2f-1f\n1:"));
        let (entry, exit) = (out.name(Symbol::Start(out.function)), out.name(Symbol::End(out.function)));
        for site in &self.sites {
            let name = |label: Option<Label>, absent: &String| label.map_or_else(|| absent.clone(), |at| out.label(at));
            let (start, end, landing) = (name(site.start, &entry), name(site.end, &exit), name(site.landing, &entry));
            out.line(format_args!(".uleb128\t{start}-{entry}, {end}-{start}, {landing}-{entry}, {}", site.action));
        }
        out.raw(b"2:\n");
        out.data(&self.actions);
        let pointer = PointerEncoding::to_global(pic);
        for info in self.type_infos.iter().rev() {
            match *info {
                Some(info) => out.with_symbol(".long\t", pointer.symbol(info), if pic { "-." } else { "" }),
                None => out.line(format_args!(".long\t0")),
            }
        }
        out.raw(b"3:\n");
        out.data(&self.filters);
    }
}
