//! CSE: uses an earlier result in place of the same arithmetic, or of a load from the same place.
//!
//! Only IR that had variables to promote is searched: an optimiser has done this to any other. Nothing is
//! reused across a call or round a loop, where keeping it would cost more than computing it again.

use bumpalo::collections::Vec as BumpVec;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::identity::Identity;
use crate::analysis::{Dominators, cfg};
use crate::ir::{Block, Context, Editor, Flags, Function, Op, Result, Table, Type, Value};

/// How many stores a load looks back past.
const STORES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CsePlace {
    base: Identity,
    offset: i32,
    ty: Type,
}

impl CsePlace {
    fn of(f: &Function, address: Value, ty: Type) -> Self {
        match (f.op(address), f.args(address)) {
            (Op::Gep { offset, .. }, &[base]) => Self { base: Identity::of(f, base), offset, ty },
            _ => Self { base: Identity::of(f, address), offset: 0, ty },
        }
    }

    fn is_apart_from(self, other: Self) -> bool {
        let ends_before = |a: Self, b: Self| b.offset.wrapping_sub(a.offset) as u32 >= a.ty.store_size();
        self.base == other.base && ends_before(self, other) && ends_before(other, self)
    }
}

/// What may have happened so far, as indices into the history of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CseState {
    /// The latest event after which nothing is known.
    era: u32,
    memory: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Arithmetic { op: Op, ty: Type, flags: Flags, operands: [Identity; 2], era: u32 },
    Contents { place: CsePlace, memory: u32 },
}

struct Search<'a> {
    dominators: Dominators<'a>,
    known: FxHashMap<Key, (Value, Block)>,
    /// For each state of memory that a store made: the state before, and the place.
    history: BumpVec<'a, Option<(u32, CsePlace)>>,
    state: CseState,
}

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let predecessors = cfg::predecessors(f, cx.arena);
    let mut exits: Table<Block, Option<CseState>> = Table::new(cx.arena, f.blocks.len(), None);
    let mut search = Search {
        dominators: Dominators::new(f, &predecessors, cx.arena),
        known: FxHashMap::with_capacity_and_hasher(f.insts.len() / 4, FxBuildHasher),
        history: bumpalo::vec![in cx.arena; None],
        state: CseState { era: 0, memory: 0 },
    };
    let mut current = Function::ENTRY;
    Editor::new(f, cx.arena).edit(|ed, value| {
        if current != ed.block() {
            (exits[current], current) = (Some(search.state), ed.block());
            search.enter(predecessors.of(current).iter().map(|incoming| exits[incoming.from]));
        }
        match search.visit(ed.f, value, current) {
            Some(earlier) => {
                cx.count(|| "cse: instructions".into());
                ed.replace(value, earlier);
            }
            None => ed.keep(value),
        }
    });
    Ok(())
}

impl Search<'_> {
    fn change_memory(&mut self, store: Option<CsePlace>) {
        self.history.push(store.map(|place| (self.state.memory, place)));
        self.state.memory = self.history.len() as u32 - 1;
    }

    fn forget_all(&mut self) {
        self.change_memory(None);
        self.state.era = self.state.memory;
    }

    /// Keeps what all edges into a block agree on. A back edge has no state yet.
    fn enter(&mut self, arriving: impl Iterator<Item = Option<CseState>> + Clone) {
        let first = arriving.clone().flatten().next().expect("a block comes after one of its predecessors");
        self.state = first;
        if !arriving.clone().all(|other| other.is_some_and(|other| other.era == first.era)) {
            self.forget_all();
        } else if !arriving.flatten().all(|other| other == first) {
            self.change_memory(None);
        }
    }

    fn recall(&self, key: Key, block: Block) -> Option<Value> {
        self.known.get(&key).filter(|&&(_, home)| self.dominators.dominates(home, block)).map(|&(value, _)| value)
    }

    fn recall_contents(&self, place: CsePlace, block: Block) -> Option<Value> {
        let before =
            |&memory: &u32| Some(self.history[memory as usize].filter(|store| store.1.is_apart_from(place))?.0);
        let mut states = std::iter::successors(Some(self.state.memory), before).take(STORES);
        states.find_map(|memory| self.recall(Key::Contents { place, memory }, block))
    }

    /// Gives an earlier value that equals this one, or else notes this one.
    fn visit(&mut self, f: &Function, value: Value, block: Block) -> Option<Value> {
        let (op, ty, args) = (f.op(value), f.ty(value), f.args(value));
        let (key, known) = match op {
            Op::Load(access) if access.is_plain() => {
                let place = CsePlace::of(f, args[0], ty);
                if let earlier @ Some(_) = self.recall_contents(place, block) {
                    return earlier;
                }
                (Key::Contents { place, memory: self.state.memory }, value)
            }
            Op::Store(access) if access.is_plain() => {
                let place = CsePlace::of(f, args[1], f.ty(args[0]));
                self.change_memory(Some(place));
                (Key::Contents { place, memory: self.state.memory }, args[0])
            }
            // A condition is best left beside its consumer.
            Op::Binary(_) | Op::Cast(_) | Op::Gep { .. } if ty != Type::I1 && f.ty(args[0]) != Type::I1 => {
                let operands = [args[0], args[args.len() - 1]].map(|operand| Identity::of(f, operand));
                let key = Key::Arithmetic { op, ty, flags: f[value].flags, operands, era: self.state.era };
                if let earlier @ Some(_) = self.recall(key, block) {
                    return earlier;
                }
                (key, value)
            }
            _ => {
                if op.has_effect() && !matches!(op, Op::Jump(_) | Op::Branch(_) | Op::Switch(_)) {
                    self.forget_all();
                }
                return None;
            }
        };
        self.known.insert(key, (known, block));
        None
    }
}
