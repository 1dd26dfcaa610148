//! How a function's pads nest, and in which funclet each instruction runs.

use rustc_hash::FxHashMap;

use crate::analysis::cfg;
use crate::ir::{
    Block, CallFlags, Context, Fault, FuncletOp, FuncletPad, Function, Op, ParamFlags, Personality, Result, Span,
    Table, Value,
};

/// How many edges [`keeps_allocations`] may follow for each instruction. Nested calls search the same blocks again.
const SEARCH_STEPS: usize = 64;

/// An index into [`FuncletSurvey::pads`].
pub type PadIndex = usize;

pub struct Pad {
    pub kind: FuncletPad,
    pub block: Block,
    pub token: Value,
    /// The pad that it is within.
    pub parent: Option<PadIndex>,
    /// Where an exception goes from here, unless that is the caller.
    pub next: Option<PadIndex>,
    /// Of a switch, in order.
    pub handlers: Vec<PadIndex>,
    /// Whether anything must run here. A switch needs that only if it passes values on.
    pub has_code: bool,
}

pub struct FuncletSurvey<'a> {
    pub personality: Personality,
    pub pads: Vec<Pad>,
    by_token: FxHashMap<Value, PadIndex>,
    by_block: FxHashMap<Block, PadIndex>,
    bodies: Table<'a, Value, Span<Value>>,
    /// For each instruction, the catch or cleanup that it runs in. A switch's own code counts as a cleanup.
    pub funclets: Table<'a, Value, Option<PadIndex>>,
}

impl<'a> FuncletSurvey<'a> {
    pub fn new(f: &Function, cx: &Context<'a>) -> Result<Self> {
        let funclets = Table::new(cx.arena, f.insts.len(), None);
        let (bodies, by_token, by_block) =
            (Table::new(cx.arena, f.insts.len(), Span::EMPTY), FxHashMap::default(), FxHashMap::default());
        let mut this = Self { personality: Personality::Cxx, pads: Vec::new(), by_token, by_block, bodies, funclets };
        this.find_pads(f)?;
        if let Some(first) = this.pads.first() {
            let message = "a personality other than __CxxFrameHandler3 and _except_handler3 is not supported";
            let unknown = || Fault::at(f[first.token].pos, format!("{message} with funclets"));
            this.personality = Personality::of(f, cx.module).ok_or_else(unknown)?;
        }
        this.link_pads(f)?;
        this.colour(f, cx)?;
        Ok(this)
    }

    /// The pad that opens a block which an unwinding edge leads to.
    pub fn pad_at(&self, block: Block) -> PadIndex {
        self.by_block[&block]
    }

    /// The instructions that were in one block with this one, before any was rewritten.
    pub fn body_of<'f>(&self, f: &'f Function, value: Value) -> &'f [Value] {
        &f.lists[self.bodies[value]]
    }

    /// The pad that an instruction's first operand names.
    fn named_by(&self, f: &Function, user: Value, kinds: &[FuncletPad]) -> Result<PadIndex> {
        let pad = self.by_token.get(&f.args(user)[0]).filter(|&&pad| kinds.contains(&self.pads[pad].kind));
        pad.copied().ok_or_else(|| Fault::at(f[user].pos, "this token is not from the right kind of pad"))
    }

    fn find_pads(&mut self, f: &Function) -> Result<()> {
        for &block in &f.order {
            let token = f.body(block)[0];
            let Op::LandingPad(id) = f.op(token) else { continue };
            let mixed = || Fault::at(f[token].pos, "a function cannot have both a landingpad and funclets");
            let kind = f.pads[id].funclet.ok_or_else(mixed)?;
            let passes_values = !f.params(block).is_empty() || f.successors(block).iter().any(|it| !it.args.is_empty());
            let has_code = kind != FuncletPad::Switch || passes_values || f.body(block).len() > 2;
            self.by_token.insert(token, self.pads.len());
            self.by_block.insert(block, self.pads.len());
            self.pads.push(Pad { kind, block, token, parent: None, next: None, handlers: Vec::new(), has_code });
        }
        Ok(())
    }

    fn link_pads(&mut self, f: &Function) -> Result<()> {
        use FuncletPad::*;
        for index in 0..self.pads.len() {
            let Pad { kind, token, .. } = self.pads[index];
            if kind == Catch || f.bits_of(f.args(token)[0]) != Some(0) {
                let kinds: &[_] = if kind == Catch { &[Switch] } else { &[Catch, Cleanup] };
                self.pads[index].parent = Some(self.named_by(f, token, kinds)?);
            }
        }
        for terminator in f.order.iter().map(|&block| f.terminator(block)) {
            let (edges, from) = match f.op(terminator) {
                Op::Unwind(edges) => (&f.edges[edges], Some(self.named_by(f, terminator, &[Switch, Cleanup])?)),
                Op::Invoked(edges) => (&f.edges[edges][1..], None),
                _ => continue,
            };
            for (position, edge) in edges.iter().enumerate() {
                let to = self.pad_at(edge.target);
                match (self.pads[to].kind, from) {
                    (Catch, Some(from)) if self.pads[to].parent == Some(from) => self.pads[from].handlers.push(to),
                    (Switch | Cleanup, Some(from)) if position + 1 == edges.len() => self.pads[from].next = Some(to),
                    (Switch | Cleanup, None) => {}
                    _ => return Err(Fault::at(f[terminator].pos, "a catchswitch alone leads to its catchpads")),
                }
            }
        }
        Ok(())
    }

    /// The funclet that goes on after a handler.
    pub fn outside(&self, handler: PadIndex) -> Option<PadIndex> {
        self.pads[handler]
            .parent
            .and_then(|switch| self.pads[switch].parent)
            .filter(|_| self.personality == Personality::Cxx)
    }

    /// Spreads each funclet from its pad, along the edges that do not unwind.
    fn colour(&mut self, f: &Function, cx: &Context) -> Result<()> {
        let mut at_start = Table::new(cx.arena, f.blocks.len(), None);
        at_start[Function::ENTRY] = Some(None);
        for (index, pad) in self.pads.iter().enumerate() {
            let is_except = pad.kind == FuncletPad::Catch && self.personality == Personality::Seh;
            at_start[pad.block] = Some(Some(index).filter(|_| !is_except));
        }
        for &block in &f.order {
            let mut funclet = at_start[block].expect("a block follows one of its predecessors");
            for &value in f.body(block) {
                (self.funclets[value], self.bodies[value]) = (funclet, f.blocks[block].insts);
                let is_misplaced = match f.op(value) {
                    Op::Funclet(FuncletOp::CatchReturn) => {
                        let handler = self.named_by(f, value, &[FuncletPad::Catch])?;
                        let left = std::mem::replace(&mut funclet, self.outside(handler));
                        self.personality == Personality::Cxx && left != Some(handler)
                    }
                    Op::Unwind(_) => funclet != self.by_token.get(&f.args(value)[0]).copied(),
                    op => op == Op::Return && funclet.is_some(),
                };
                if is_misplaced {
                    return Err(Fault::at(f[value].pos, "this does not leave the funclet that it is in"));
                }
            }
            for edge in f.successors(block).iter().filter(|edge| !self.by_block.contains_key(&edge.target)) {
                let is_shared = *at_start[edge.target].get_or_insert(funclet) != funclet;
                if is_shared && !is_dead_end(f, edge.target) {
                    let message = "a block that belongs to two funclets is not supported";
                    return Err(Fault::at(f[f.terminator(block)].pos, message));
                }
            }
        }
        Ok(())
    }
}

/// Whether it makes no difference in which funclet a block runs.
fn is_dead_end(f: &Function, block: Block) -> bool {
    let may_throw = |&value| matches!(f.op(value), Op::Call(id) if !f.calls[id].flags.contains(CallFlags::NO_UNWIND));
    f.op(f.terminator(block)) == Op::Unreachable && !f.body(block).iter().any(may_throw)
}

/// Whether memory from a dynamic `alloca` may be in use after a catch. The `inalloca` arguments of a call that
/// throws are not, and they must then be freed. Where the search is too long the answer is yes, which only costs stack.
pub fn keeps_allocations(f: &Function, cx: &Context) -> bool {
    let (predecessors, homes) = (cfg::predecessors(f, cx.arena), f.locate_values(cx.arena));
    let mut is_area = Table::new(cx.arena, f.insts.len(), false);
    let mut searched_for = Table::new(cx.arena, f.blocks.len(), None);
    let mut steps_left = SEARCH_STEPS * f.insts.len();
    let instructions = || f.order.iter().flat_map(|&block| f.body(block));
    for &call in instructions() {
        let (Op::Call(id), Some(&area)) = (f.op(call), f.args(call).last()) else { continue };
        let attrs = f.param_attrs[f.calls[id].params].last();
        if !attrs.is_some_and(|it| it.flags.contains(ParamFlags::INALLOCA)) || !matches!(f.op(area), Op::Alloca(_)) {
            continue;
        }
        is_area[area] = true;
        let mut waiting = vec![homes[call]];
        while let Some(block) = waiting.pop() {
            if steps_left == 0 {
                return true;
            }
            steps_left -= 1;
            if block != homes[area] && searched_for[block].replace(area) != Some(area) {
                if matches!(f.op(f.body(block)[0]), Op::LandingPad(_)) {
                    return true;
                }
                waiting.extend(predecessors.of(block).iter().map(|incoming| incoming.from));
            }
        }
    }
    instructions().any(|&value| matches!(f.op(value), Op::Alloca(_)) && !is_area[value])
}
