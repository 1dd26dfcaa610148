//! Control flow. One statement opens a region, and later ones close its arms one by one.

use super::body::{Block, BlockId};
use super::memory::{INDICES, Storage, constant_pointer};
use super::types::{I1, I8, I32, I64, Type, Value};
use super::{Features, Generator, list};

const DEEPEST: usize = 5;
const MOST_REPEATS: u32 = 40;

pub struct Region {
    kind: Kind,
    /// The arms that are still to be written, last first.
    arms: Vec<BlockId>,
    exit: BlockId,
    /// How many values and how much storage were in scope on entry to every arm.
    pub marks: (usize, usize),
}

#[derive(Clone)]
enum Kind {
    /// A branch or a switch.
    Choice,
    Loop(Box<Loop>),
    /// Blocks that jump to each other in any way, until the fuel in their first phi runs out.
    Maze {
        rooms: Vec<BlockId>,
        fuel: Value,
    },
}

#[derive(Clone)]
struct Loop {
    /// Its first phi is the counter.
    header: BlockId,
    /// Where `continue` goes.
    latch: BlockId,
    trips: u32,
    step: i32,
    /// What the counter is compared with, and how, to go round again.
    bound: Value,
    predicate: &'static str,
    tests_first: bool,
}

const MAZE_FUEL: u32 = 5;

impl Region {
    pub fn repeats(&self) -> u32 {
        match &self.kind {
            Kind::Choice => 1,
            Kind::Loop(counted) => counted.trips.max(1),
            Kind::Maze { .. } => MAZE_FUEL,
        }
    }
}

impl Generator {
    pub fn new_block(&mut self, types: &[Type]) -> BlockId {
        let phis = types.iter().map(|ty| self.fresh(ty)).collect();
        self.body.blocks.push(Block { phis, ..Block::default() });
        self.body.blocks.len() - 1
    }

    /// Types for phis, with twins among them, so that values can go round in cycles.
    fn phi_types(&mut self) -> Vec<Type> {
        let mut types: Vec<Type> = Vec::new();
        for _ in 0..self.choices.pick(&[0, 1, 1, 2, 2, 3, 4, 9]) {
            let known = self.body.scope.iter().rev().take(6).map(|known| known.value.ty.clone()).collect::<Vec<_>>();
            types.push(match (self.choices.below(4), types.last()) {
                (0 | 1, Some(twin)) => twin.clone(),
                (..=2, _) if !known.is_empty() => self.choices.pick(&known),
                _ => self.new_type(),
            });
        }
        types
    }

    /// Continues in `block`. One that nothing jumps to loses its phis.
    pub fn place_block(&mut self, block: BlockId) {
        self.body.placed.push(block);
        if self.body.blocks[block].incoming.is_empty() {
            self.body.blocks[block].phis.clear();
        }
        self.body.blocks[block].phis.clone().into_iter().for_each(|phi| self.define(phi));
    }

    /// Inputs for the phis of `target`, after the given `first` ones.
    fn inputs(&mut self, target: BlockId, first: &[Value]) -> Vec<Value> {
        let phis = self.body.blocks[target].phis.clone();
        let input = |this: &mut Self, phi: &Value| match this.choices.one_in(6) {
            true => this.constant(&phi.ty),
            false => this.variable(&phi.ty),
        };
        first.iter().cloned().chain(phis[first.len()..].iter().map(|phi| input(self, phi))).collect()
    }

    /// Records an edge from the current block, and gives its operand.
    fn edge(&mut self, target: BlockId, inputs: Vec<Value>) -> String {
        let from = self.body.current();
        let incoming = &mut self.body.blocks[target].incoming;
        let inputs = incoming.iter().find(|(source, _)| *source == from).map_or(inputs, |(_, earlier)| earlier.clone());
        incoming.push((from, inputs));
        format!("label %b{target}")
    }

    fn edge_to(&mut self, target: BlockId) -> String {
        let inputs = self.inputs(target, &[]);
        self.edge(target, inputs)
    }

    fn branch(&mut self, condition: &Value, taken: &str, otherwise: &str) {
        let weights = self.choices.pick(&[None, None, None, None, Some((1, 2000)), Some((2000, 1))]);
        let profile = weights.map_or(String::new(), |(taken, otherwise)| {
            self.declarations.insert(format!("!{taken} = !{{!\"branch_weights\", i32 {taken}, i32 {otherwise}}}"));
            format!(", !prof !{taken}")
        });
        self.line(format_args!("br {condition}, {taken}, {otherwise}{profile}"));
    }

    /// Branches to `target` on `condition`, or else on its opposite.
    fn branch_either_way(&mut self, condition: &Value, target: BlockId, other: BlockId) {
        let mut edges = [self.edge_to(target), self.edge_to(other)];
        if self.choices.one_in(2) {
            edges.reverse();
        }
        self.branch(condition, &edges[0], &edges[1]);
    }

    fn open(&mut self, kind: Kind, mut arms: Vec<BlockId>, exit: BlockId) {
        arms.reverse();
        let first = arms.pop().expect("a region has an arm");
        let marks = (self.body.scope.len(), self.body.storage.len());
        self.body.regions.push(Region { kind, arms, exit, marks });
        self.place_block(first);
    }

    fn may_open(&self, repeats: u32) -> bool {
        self.body.regions.len() < DEEPEST && self.body.repeats() * repeats <= MOST_REPEATS
    }

    fn new_exit(&mut self) -> BlockId {
        let types = self.phi_types();
        self.new_block(&types)
    }

    pub fn open_branch(&mut self) {
        if self.may_open(1) {
            let condition = if self.choices.one_in(3) { self.short_circuit() } else { self.operand(&I1) };
            let exit = self.new_exit();
            let arms: Vec<_> = (0..self.choices.between(1, 2)).map(|_| self.new_block(&[])).collect();
            self.branch_either_way(&condition, arms[0], arms.get(1).copied().unwrap_or(exit));
            self.open(Kind::Choice, arms, exit);
        }
    }

    /// A condition as front ends compute `a && b` or `a ? 1 : b`: through phis that nothing else uses.
    fn short_circuit(&mut self) -> Value {
        let ty = self.choices.pick(&[I1, I32, I8]);
        let joins: Vec<_> =
            (0..self.choices.between(1, 2)).map(|_| self.new_block(std::slice::from_ref(&ty))).collect();
        for &join in &joins {
            let (condition, rest, known) = (self.variable(&I1), self.new_block(&[]), ty.int(self.choices.below(2)));
            let edges = [self.edge(join, vec![known]), self.edge_to(rest)];
            self.branch(&condition, &edges[0], &edges[1]);
            self.place_block(rest);
        }
        let mut flag = self.operand(&ty);
        for &join in joins.iter().rev() {
            let edge = self.edge(join, vec![flag]);
            self.line(format_args!("br {edge}"));
            self.body.placed.push(join);
            flag = self.body.blocks[join].phis[0].clone();
        }
        if ty == I1 && self.choices.one_in(2) { flag } else { self.widened_test(&flag) }
    }

    /// Compares with a constant, after widening as C does.
    fn widened_test(&mut self, value: &Value) -> Value {
        let extension = self.choices.pick(&["zext", "sext"]);
        let mut wide = self.cast(extension, value, if value.ty == I32 { &I64 } else { &I32 });
        let limits = [0, 1, -1, 127, 128, 255, 256, -128, -129, 1 << 31, (1_i64 << 32) - 1];
        if self.choices.one_in(4) {
            let mask = wide.ty.int(self.choices.pick(&limits));
            wide = self.binary("and", &wide, &mask);
        }
        let predicate = self.choices.pick(&["ne", "eq", "slt", "ult", "sge", "ugt", "sle", "uge"]);
        let limit = if self.choices.one_in(2) { 0 } else { self.choices.pick(&limits) };
        self.binary(&format!("icmp {predicate}"), &wide, &wide.ty.int(limit))
    }

    /// A branch whose arms hold at most one cheap or unsafe thing, to tempt a conversion to `cmov`.
    pub fn small_branch(&mut self) {
        let depth = self.body.regions.len();
        self.open_branch();
        while self.body.regions.len() > depth {
            self.choices.pick::<fn(&mut Self)>(&[|_| {}, Self::arithmetic, Self::arithmetic, Self::load, Self::divide])(
                self,
            );
            self.end_arm(false);
        }
    }

    /// Jumps to one of `targets`, each of which has at least one edge.
    fn dispatch(&mut self, targets: &[BlockId], first_inputs: &[Value]) {
        let inputs: Vec<_> = targets.iter().map(|&target| self.inputs(target, first_inputs)).collect();
        if self.choices.one_in(6) {
            let name = self.body.callee.name.clone();
            let label = |target: &BlockId| Type::Ptr.named(format_args!("blockaddress({name}, %b{target})"));
            let mut address = label(&targets[0]);
            for target in &targets[1..] {
                let condition = self.variable(&I1);
                address = self.choose(&condition, &label(target), &address);
            }
            let edges: Vec<_> = targets.iter().zip(inputs).map(|(&target, inputs)| self.edge(target, inputs)).collect();
            return self.line(format_args!("indirectbr {address}, [{}]", list(edges)));
        }

        // The key is near the cases, unless it is left as it comes.
        let mut key = self.small_index(16);
        let (ty, spread) = (key.ty.clone(), self.choices.pick(&[1, 1, 1, 3, 7, 0x0101_0101_0001_i64]));
        let first = if self.choices.one_in(2) { self.number(ty.bits()) } else { 0.into() };
        if self.choices.one_in(5) {
            key = self.variable(&ty);
        } else if spread != 1 || first != 0.into() {
            let scaled = self.binary("mul", &key, &ty.int(spread));
            key = self.binary("add", &scaled, &ty.int(first.clone()));
        }
        let default = self.edge(targets[0], inputs[0].clone());
        let mut cases = String::new();
        let (mut position, mut target) = (0, 0);
        for case in 1..targets.len() + self.choices.pick(&[0, 1, 3, 8, 14]) {
            target = match case < targets.len() {
                true => case,
                false if self.choices.one_in(2) => target,
                false => self.choices.below(targets.len() as u32) as usize,
            };
            let edge = self.edge(targets[target], inputs[target].clone());
            cases += &format!("\n    {}, {edge}", ty.int(&first + i128::from(spread) * position));
            position += self.choices.pick(&[1, 1, 1, 2]);
        }
        self.line(format_args!("switch {key}, {default} [{cases}\n  ]"));
    }

    pub fn open_switch(&mut self) {
        if self.may_open(1) {
            let exit = self.new_exit();
            let arms: Vec<_> = (0..self.choices.between(1, 4)).map(|_| self.new_exit()).collect();
            let mut targets = arms.clone();
            if !self.choices.one_in(3) {
                targets.insert(self.choices.below(2) as usize, exit);
            }
            self.dispatch(&targets, &[]);
            self.open(Kind::Choice, arms, exit);
        }
    }

    pub fn open_maze(&mut self) {
        if self.may_open(MAZE_FUEL) {
            let exit = self.new_exit();
            let types = [vec![I32], self.phi_types()].concat();
            let rooms: Vec<_> = (0..self.choices.between(2, 3)).map(|_| self.new_block(&types)).collect();
            self.dispatch(&rooms, &[I32.int(MAZE_FUEL - 1)]);
            let fuel = self.body.blocks[rooms[0]].phis[0].clone();
            self.open(Kind::Maze { rooms: rooms.clone(), fuel }, rooms, exit);
        }
    }

    pub fn open_loop(&mut self) {
        let (most, tests_first) = (self.choices.between(2, 6), self.choices.one_in(3));
        if !self.may_open(most as u32) {
            return;
        }
        let wide = self.weight(Features::I64, 2);
        let ty =
            self.choices.weighted(&[(6, &I32), (2, &Type::Ptr), (1, &I8), (1, &Type::Int(16)), (wide, &I64)]).clone();
        let step =
            if ty == Type::Ptr { self.choices.pick(&[4, 1, 8]) } else { self.choices.pick(&[1, 1, -1, 2, -2, 3]) };
        let start = if ty == Type::Ptr { 0 } else { self.choices.pick(&[0, 0, 1, -4, -step * most, 6]) };
        let start = start.clamp(*INDICES.start(), *INDICES.end());
        let (at, end) =
            (|at: i32| if ty == Type::Ptr { constant_pointer(at as u32) } else { ty.int(at) }, start + step * most);

        let bound = if self.choices.one_in(2) {
            let fewer = self.small_index(2);
            let fewer = self.resized("zext", &fewer, if ty == Type::Ptr { &I32 } else { &ty });
            let distance = self.binary("mul", &fewer, &fewer.ty.int(-step));
            self.advanced(&at(end), &distance)
        } else {
            at(end)
        };
        let ordered = match (step > 0, ty != Type::Ptr && (start.min(end) < 0 || self.choices.one_in(2))) {
            (true, true) => "slt",
            (true, false) => "ult",
            (false, true) => "sgt",
            (false, false) => "ugt",
        };
        let predicate = self.choices.pick(&["ne", ordered]);

        let types = [vec![ty.clone()], self.phi_types()].concat();
        let (header, latch, exit) = (self.new_block(&types), self.new_block(&types[1..]), self.new_exit());
        let inputs = self.inputs(header, &[at(start)]);
        let edge = self.edge(header, inputs);
        self.line(format_args!("br {edge}"));
        let counted = Loop { header, latch, trips: most as u32, step, bound, predicate, tests_first };
        self.place_block(header);
        let counter = self.body.blocks[header].phis[0].clone();
        if self.choices.one_in(2) {
            let index = self.body.scope.len() - types.len();
            self.body.scope[index].pending = false;
        }

        let body = self.new_block(&[]);
        let onward = self.edge_to(body);
        if tests_first {
            self.test_counter(&counted, &counter, &onward, exit);
        } else {
            self.line(format_args!("br {onward}"));
        }
        self.open(Kind::Loop(Box::new(counted)), vec![body], exit);
        if ty != Type::Ptr {
            self.body.storage.push(Storage::Index(counter));
        }
    }

    fn advanced(&mut self, counter: &Value, distance: &Value) -> Value {
        if counter.ty == Type::Ptr {
            return self.emit(&Type::Ptr, format_args!("getelementptr inbounds i8, {counter}, {distance}"));
        }
        let op = self.choices.pick(&["add nsw", "add"]);
        self.binary(op, counter, distance)
    }

    fn test_counter(&mut self, counted: &Loop, counter: &Value, onward: &str, exit: BlockId) {
        let out = self.edge_to(exit);
        if counted.predicate == "ne" && !self.choices.one_in(3) {
            let done = self.binary("icmp eq", counter, &counted.bound);
            return self.branch(&done, &out, onward);
        }
        let more = self.binary(&format!("icmp {}", counted.predicate), counter, &counted.bound);
        self.branch(&more, onward, &out);
    }

    /// `break`, `continue` or `return`, on a condition.
    pub fn escape(&mut self) {
        let mut targets = Vec::new();
        for region in self.body.regions.iter().rev() {
            targets.push(Some(region.exit));
            if let Kind::Loop(counted) = &region.kind {
                targets.push(Some(counted.latch));
            }
        }
        targets.push(None);
        let (target, condition, rest) = (self.choices.pick(&targets), self.variable(&I1), self.new_block(&[]));
        let leaving = target.unwrap_or_else(|| self.new_block(&[]));
        self.branch_either_way(&condition, leaving, rest);
        if target.is_none() {
            let pending: Vec<_> = self.body.scope.iter().map(|known| known.pending).collect();
            self.place_block(leaving);
            self.write_return();
            self.body.scope.iter_mut().zip(pending).for_each(|(known, pending)| known.pending = pending);
        }
        self.place_block(rest);
    }

    /// A branch that is never taken, to a block that goes nowhere.
    pub fn dead_end(&mut self) {
        let (small, never, rest) = (self.small_index(8), self.new_block(&[]), self.new_block(&[]));
        let large = self.binary("icmp ugt", &small, &small.ty.int(7));
        let edges = [self.edge_to(never), self.edge_to(rest)];
        self.branch(&large, &edges[0], &edges[1]);
        self.place_block(never);
        if self.choices.one_in(2) {
            self.intrinsic("trap", &[], None, &[]);
        }
        self.line("unreachable");
        self.place_block(rest);
    }

    /// Ends the block with `invoke`, whose callee never unwinds. The landing pad rejoins the normal path.
    pub fn invoke(&mut self, write: impl FnOnce(&mut Self, &str) -> Option<Value>) -> Option<Value> {
        let (normal, pad) = (self.new_block(&[]), self.new_exit());
        let edges = format!(" to {} unwind {}", self.edge_to(normal), self.edge_to(pad));
        let result = write(self, &edges);
        let types: Vec<_> = result.iter().map(|result| result.ty.clone()).collect();
        let (join, mark) = (self.new_block(&types), self.body.scope.len());

        self.place_block(pad);
        self.emit(&I32, "landingpad { ptr, i32 } catch ptr null");
        let edge = self.edge_to(join);
        self.observe_pending(mark);
        self.line(format_args!("br {edge}"));
        self.body.scope.truncate(mark);
        self.place_block(normal);
        let edge = self.edge(join, result.into_iter().collect());
        self.line(format_args!("br {edge}"));
        self.body.placed.push(join);
        self.body.unwinds = true;
        self.body.blocks[join].phis.first().cloned()
    }

    pub fn close_arm(&mut self) {
        self.end_arm(true);
    }

    fn end_arm(&mut self, observes: bool) {
        let Some(Region { kind, arms, exit, marks }) = self.body.regions.last() else { return };
        let (kind, next, exit, marks) = (kind.clone(), arms.last().copied(), *exit, *marks);
        match &kind {
            Kind::Choice => {
                let target = next.filter(|_| observes && self.choices.one_in(5)).unwrap_or(exit);
                let edge = self.edge_to(target);
                if observes {
                    self.observe_since(marks);
                }
                self.line(format_args!("br {edge}"));
            }
            Kind::Loop(counted) => self.end_loop(counted, exit, marks),
            Kind::Maze { rooms, fuel } => {
                self.observe_since(marks);
                let (empty, onward) = (self.binary("icmp eq", fuel, &I32.int(0)), self.new_block(&[]));
                let edges = [self.edge_to(exit), self.edge_to(onward)];
                self.branch(&empty, &edges[0], &edges[1]);
                self.place_block(onward);
                let (less, skipped) = (self.binary("sub", fuel, &I32.int(1)), self.choices.below(2) as usize);
                self.dispatch(&rooms[skipped..], &[less]);
            }
        }

        let region = self.body.regions.last_mut().expect("it is still open");
        if let (Kind::Maze { fuel, .. }, Some(room)) = (&mut region.kind, next) {
            *fuel = self.body.blocks[room].phis[0].clone();
        }
        if region.arms.pop().is_none() {
            self.body.regions.pop();
        }
        // What an arm defines stays in scope if there is no way past it.
        let current = self.body.current();
        let dominates = next.is_none() && self.body.blocks[exit].incoming.iter().all(|&(from, _)| from == current);
        if !dominates {
            self.body.scope.truncate(marks.0);
            self.body.storage.truncate(marks.1);
        }
        self.place_block(next.unwrap_or(exit));
    }

    pub fn observe_since(&mut self, marks: (usize, usize)) {
        self.observe_pending(marks.0);
        self.observe_storage(marks.1);
    }

    fn end_loop(&mut self, counted: &Loop, exit: BlockId, marks: (usize, usize)) {
        let mut carried = self.inputs(counted.latch, &[]);
        self.observe_since(marks);
        if !self.body.blocks[counted.latch].incoming.is_empty() {
            let edge = self.edge(counted.latch, carried);
            self.line(format_args!("br {edge}"));
            self.body.scope.truncate(marks.0);
            self.body.storage.truncate(marks.1);
            self.place_block(counted.latch);
            carried = self.body.blocks[counted.latch].phis.clone();
        }
        let counter = self.body.blocks[counted.header].phis[0].clone();
        let step = if counter.ty == Type::Ptr { I32.int(counted.step) } else { counter.ty.int(counted.step) };
        let next = self.advanced(&counter, &step);
        let back = self.edge(counted.header, [vec![next.clone()], carried].concat());
        if counted.tests_first {
            return self.line(format_args!("br {back}"));
        }
        if self.choices.one_in(3) {
            self.define(next.clone());
        }
        self.test_counter(counted, &next, &back, exit);
    }
}
