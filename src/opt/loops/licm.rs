//! Loop-invariant code motion: hoists each instruction out of the loops in which its result does not change.

use std::cell::OnceCell;

use super::preheaders::{self, preheader};
use crate::analysis::alias::{self, Aliases};
use crate::analysis::{Loops, purity};
use crate::ir::{AliasTag, Align, Block, Contents, Context, Function, Lists, Op, Result, Table, Value};

/// A load stays in a loop that has more instructions that write than this.
const WRITERS: usize = 96;
/// The most loops that a load leaves.
const LEVELS: usize = 3;

/// A loop that the walk is in.
struct OpenLoop {
    header: Block,
    preheader: Option<Block>,
    /// The furthest position that an edge from its blocks so far leads to; none once it may have been left.
    furthest: Option<usize>,
}

struct Hoister<'a> {
    loops: Loops<'a>,
    cx: &'a Context<'a>,
    /// Most loops have no load that needs it.
    aliases: OnceCell<Aliases<'a>>,
    /// The instructions in loops that write memory, each with the position of its block, in order.
    writers: Vec<(usize, Value)>,
    homes: Table<'a, Value, Block>,
    open: Vec<OpenLoop>,
    /// The loads that now run where they might not have, each with the alignment that holds there too.
    speculated: Vec<(Value, Align)>,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let loops = preheaders::insert(f, cx.arena);
    let in_loops = f.order.iter().enumerate().filter(|&(_, &block)| loops.depth(block) > 0);
    let writers = in_loops.flat_map(|(position, &block)| f.body(block).iter().map(move |&value| (position, value)));
    let writers = writers.filter(|&(_, value)| alias::writes_memory(f, value)).collect();
    let mut hoister = Hoister {
        cx,
        aliases: OnceCell::new(),
        homes: f.locate_values(cx.arena),
        open: Vec::new(),
        speculated: Vec::new(),
        writers,
        loops,
    };
    let mut hoisted = Vec::new();
    for position in 0..f.order.len() {
        hoister.visit(f, position, &mut hoisted);
    }
    for &(load, known) in &hoister.speculated {
        if let Op::Load(access) = &mut f[load].op {
            // Nor need the bytes have its type there.
            (access.align, access.tag) = (access.align.min(known), AliasTag::NONE);
        }
    }
    if !hoisted.is_empty() {
        f.contents |= Contents::REDUNDANCIES;
    }
    let hoisted = Lists::new(f.blocks.len(), hoisted.iter().copied(), cx.arena);
    for position in 0..f.order.len() {
        let block = f.order[position];
        f.blocks[block].insts = f.lists.retain(f.blocks[block].insts, |value| hoister.homes[value] == block);
        if !hoisted.of(block).is_empty() {
            let (own, jump) = f.body(block).split_at(f.body(block).len() - 1);
            f.blocks[block].insts = f.lists.add(&[own, hoisted.of(block), jump].concat());
            // The variables of an instruction's own line have no values yet.
            let pos = f[f.terminator(block)].pos;
            hoisted.of(block).iter().for_each(|&value| f[value].pos = pos);
            hoisted.of(block).iter().for_each(|_| cx.count(|| "licm: instructions".into()));
        }
    }
    Ok(())
}

impl Hoister<'_> {
    fn visit(&mut self, f: &Function, position: usize, hoisted: &mut Vec<(Block, Value)>) {
        let block = f.order[position];
        while self.open.pop_if(|open| !self.loops.contains(open.header, block)).is_some() {}
        if self.loops.is_header(block) {
            // An inner loop may never end.
            self.open.last_mut().into_iter().for_each(|outer| outer.furthest = None);
            self.open.push(OpenLoop {
                header: block,
                preheader: preheader(f, &self.loops, block),
                furthest: Some(position),
            });
        }
        let Some(&OpenLoop { header, mut furthest, .. }) = self.open.last() else { return };
        for &value in f.body(block) {
            if let Some(target) = self.target(f, value, furthest == Some(position)) {
                self.homes[value] = target;
                hoisted.push((target, value));
            } else if !purity::falls_through(f, value) && !f.op(value).is_terminator() {
                furthest = None;
            }
        }
        for edge in f.successors(block) {
            let goes_on = self.loops.contains(header, edge.target) && self.loops.position(edge.target) > position;
            furthest = furthest.filter(|_| goes_on).map(|furthest| furthest.max(self.loops.position(edge.target)));
        }
        self.open.last_mut().expect("it was there before").furthest = furthest;
    }

    /// The preheader that an instruction moves to. It `is_sure` to run whenever its innermost loop is entered.
    fn target(&mut self, f: &Function, value: Value, is_sure: bool) -> Option<Block> {
        let is_load = matches!(f.op(value), Op::Load(access) if access.is_plain());
        if !is_load && !purity::is_pure(f, value) {
            return None;
        }
        let latest = f.args(value).iter().map(|&operand| self.loops.position(self.homes[operand])).max()?;
        let mut left = &self.open[self.open.partition_point(|open| self.loops.position(open.header) <= latest)..];
        let aliases = || self.aliases.get_or_init(|| Aliases::new(f, self.cx));
        let place = (is_load && !left.is_empty()).then(|| aliases().accessed(f, value));
        let is_harmless = match &place {
            Some(place) => aliases().is_dereferenceable(f, place),
            None => purity::can_speculate(f, value),
        };
        if !is_harmless {
            left = &left[left.len().checked_sub(1).filter(|_| is_sure)?..];
        }
        if let Some(place) = place {
            let is_unwritten = |open: &&OpenLoop| {
                let range = self.loops.range(open.header);
                let [first, end] =
                    [range.start, range.end].map(|position| self.writers.partition_point(|writer| writer.0 < position));
                end - first <= WRITERS
                    && !self.writers[first..end].iter().any(|&(_, writer)| aliases().may_write(f, writer, &place))
            };
            left = &left[left.len() - left.iter().rev().take(LEVELS).take_while(is_unwritten).count()..];
        }
        let target = left.first()?.preheader?;
        if let Some(place) = place.filter(|_| !is_sure || left.len() > 1) {
            self.speculated.push((value, aliases().known_align(f, &place)));
        }
        Some(target)
    }
}
