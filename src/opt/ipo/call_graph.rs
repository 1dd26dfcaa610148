//! Which globals refer to which, what is reachable, and an order that puts callees first.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::routines;
use crate::ir::{CallFlags, Clause, Function, GlobalId, GlobalKind, Module, Op, Signature, sort_by_rank};

#[derive(Clone, Copy)]
pub struct GlobalMention {
    pub id: GlobalId,
    /// How it is called; none if its address is taken.
    pub call: Option<Signature>,
}

/// Each mention of a global in a function.
pub fn mentions(f: &Function) -> Vec<GlobalMention> {
    let mut all = Vec::new();
    let mut pending = Vec::new();
    let taken = |id| GlobalMention { id, call: None };
    for &value in f.order.iter().flat_map(|&block| f.body(block)) {
        let mut call = match f.op(value) {
            Op::Call(call) => Some(f.calls[call]),
            Op::LandingPad(pad) => {
                for clause in &f.pads[pad].clauses {
                    let types = match clause {
                        Clause::Catch(one) => std::slice::from_ref(one),
                        Clause::Filter(several) => several,
                    };
                    all.extend(types.iter().flatten().copied().map(taken));
                }
                None
            }
            _ => None,
        };
        f.for_each_use(value, |used| {
            let call = call.take();
            let mut next = Some(used);
            while let Some(part) = next {
                match f.op(part) {
                    Op::Symbol(id, offset) => all.push(GlobalMention { id, call: call.filter(|_| offset == 0) }),
                    Op::Compose => pending.extend(f.args(part)),
                    _ => {}
                }
                next = pending.pop();
            }
        });
    }
    all.extend(f.personality.map(taken));
    all
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_reachable: bool,
    /// Whether anything but a plain call from this module can reach it.
    pub is_exposed: bool,
    pub calls: u32,
    /// What any of the calls says.
    pub call_flags: CallFlags,
    /// The longest chain of globals that it leads to, where a cycle counts once.
    height: u32,
}

pub struct CallGraph {
    pub usage: SecondaryMap<GlobalId, Usage>,
    /// The reachable globals, each after those that it refers to, as far as cycles allow.
    pub bottom_up: Vec<GlobalId>,
}

impl CallGraph {
    /// Unless it `drops_unused` globals, every definition counts as needed.
    pub fn new<'a>(module: &Module, drops_unused: bool, mentions_in: impl Fn(GlobalId) -> &'a [GlobalMention]) -> Self {
        let mut comdats: SecondaryMap<_, Vec<GlobalId>> = SecondaryMap::new();
        for (id, global) in module.globals.iter() {
            global.comdat.into_iter().for_each(|comdat| comdats[comdat].push(id));
        }
        let mut graph = Self { usage: SecondaryMap::with_capacity(module.globals.len()), bottom_up: Vec::new() };
        let mut roots: Vec<GlobalId> = module
            .globals
            .keys()
            .filter(|&id| module[id].is_defined() && !(drops_unused && module[id].is_discardable()))
            .collect();
        for structor in module.constructors.iter().chain(&module.destructors) {
            roots.extend([structor.function].into_iter().chain(structor.associated));
        }
        // `@"\01foo"` is another name for `@foo`, and nothing tells a use of one from a use of the other.
        for (id, name) in
            module.globals.iter().filter_map(|(id, global)| Some((id, global.name.strip_prefix(b"\x01")?)))
        {
            let name = if module.system.is_coff() { name.strip_prefix(b"_").unwrap_or(name) } else { name };
            roots.extend(module.by_name.get(name).into_iter().flat_map(|&namesake| [id, namesake]));
        }
        roots.extend(routines::local_definitions(module));
        roots.iter().for_each(|&id| graph.usage[id].is_exposed = true);

        // A depth-first walk: each global is entered, and left once all that it mentions has been.
        let mut pending: Vec<(GlobalId, Option<Vec<GlobalId>>)> = roots.iter().rev().map(|&id| (id, None)).collect();
        while let Some((id, successors)) = pending.pop() {
            if let Some(successors) = successors {
                graph.usage[id].height =
                    1 + successors.iter().map(|&other| graph.usage[other].height).max().unwrap_or(0);
                graph.bottom_up.push(id);
            } else if id.index() < module.globals.len() && !std::mem::replace(&mut graph.usage[id].is_reachable, true) {
                let in_data = data_mentions(module, id).into_iter().map(|id| GlobalMention { id, call: None });
                let mut successors: Vec<GlobalId> =
                    mentions_in(id).iter().copied().chain(in_data).map(|mention| graph.note(mention)).collect();
                // The linker keeps or drops a comdat whole.
                successors
                    .extend(module[id].comdat.into_iter().flat_map(|comdat| std::mem::take(&mut comdats[comdat])));
                let first = pending.len();
                pending.extend(
                    successors
                        .iter()
                        .rev()
                        .filter(|&&other| !graph.usage[other].is_reachable)
                        .map(|&other| (other, None)),
                );
                pending.insert(first, (id, Some(successors)));
            }
        }
        // Neighbours then seldom depend on each other, so threads seldom wait.
        sort_by_rank(&mut graph.bottom_up, |&id| graph.usage[id].height);
        graph
    }

    fn note(&mut self, GlobalMention { id, call }: GlobalMention) -> GlobalId {
        let usage = &mut self.usage[id];
        usage.is_exposed |= call.is_none();
        usage.calls += u32::from(call.is_some());
        usage.call_flags |= call.map_or(CallFlags::empty(), |call| call.flags);
        id
    }
}

/// The globals that one needs, outside any body.
fn data_mentions(module: &Module, id: GlobalId) -> Vec<GlobalId> {
    let global = &module[id];
    let mut all: Vec<GlobalId> = match global.kind {
        GlobalKind::Variable { init: Some(ref data), .. } => {
            data.references.iter().flat_map(|it| [it.target].into_iter().chain(it.minus)).collect()
        }
        GlobalKind::Alias { target: other, .. }
        | GlobalKind::IFunc { resolver: other }
        | GlobalKind::Label { function: other } => vec![other],
        _ => Vec::new(),
    };
    all.extend(global.annotations.as_ref().and_then(|annotations| annotations.associated));
    all
}
