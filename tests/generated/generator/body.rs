//! The function that is being written: its blocks, the values in scope, and how they reach the checksum.

use std::fmt::{Display, Write};

use super::calls::Callee;
use super::flow::Region;
use super::memory::Storage;
use super::types::{I32, Type, Value};
use super::{Features, Generator, list};

pub type BlockId = usize;

#[derive(Default)]
pub struct Block {
    pub phis: Vec<Value>,
    /// For each edge that comes here, its source and a value for each phi.
    pub incoming: Vec<(BlockId, Vec<Value>)>,
    pub text: String,
}

pub struct Definition {
    pub value: Value,
    /// Nothing has used it, or it is meant to stay alive to the end of its scope.
    pub pending: bool,
    pub pinned: bool,
}

#[derive(Default)]
pub struct Body {
    pub callee: Callee,
    pub features: Features,
    pub blocks: Vec<Block>,
    /// In the order of the text.
    pub placed: Vec<BlockId>,
    pub allocas: String,
    names: u32,
    /// The values and the storage whose definitions dominate the next instruction.
    pub scope: Vec<Definition>,
    pub storage: Vec<Storage>,
    pub regions: Vec<Region>,
    /// Where observed values are summed: `@hash`, or a variable that is added to it on return.
    pub hash: String,
    /// It has a landing pad.
    pub unwinds: bool,
}

impl Body {
    pub fn current(&self) -> BlockId {
        *self.placed.last().expect("the entry is placed first")
    }

    /// The most times that the next instruction runs in one call.
    pub fn repeats(&self) -> u32 {
        self.regions.iter().map(Region::repeats).product()
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for &id in &self.placed {
            let block = &self.blocks[id];
            _ = writeln!(text, "b{id}:");
            for (index, Value { ty, name }) in block.phis.iter().enumerate() {
                let inputs = block.incoming.iter().map(|(from, args)| format!("[ {}, %b{from} ]", args[index].name));
                _ = writeln!(text, "  {name} = phi {ty} {}", list(inputs));
            }
            text.extend([if id == 0 { &self.allocas } else { "" }, &block.text]);
        }
        text
    }
}

impl Generator {
    pub fn has(&self, features: Features) -> bool {
        self.body.features.contains(features)
    }

    pub fn fresh(&mut self, ty: &Type) -> Value {
        self.body.names += 1;
        ty.named(format_args!("%v{}", self.body.names))
    }

    pub fn line(&mut self, instruction: impl Display) {
        let current = self.body.current();
        self.body.callee.cost += self.body.repeats();
        _ = writeln!(self.body.blocks[current].text, "  {instruction}");
    }

    /// The result is a step on the way: other statements see it only once it is [`Self::define`]d.
    pub fn emit(&mut self, ty: &Type, instruction: impl Display) -> Value {
        let value = self.fresh(ty);
        self.line(format_args!("{} = {instruction}", value.name));
        value
    }

    pub fn define(&mut self, value: Value) {
        self.body.scope.push(Definition { value, pending: true, pinned: false });
    }

    pub fn binary(&mut self, op: &str, a: &Value, b: &Value) -> Value {
        let compares = op.starts_with("icmp") || op.starts_with("fcmp");
        let ty = if compares { a.ty.with_lane(&Type::Int(1)) } else { a.ty.clone() };
        self.emit(&ty, format_args!("{op} {a}, {}", b.name))
    }

    pub fn cast(&mut self, op: &str, a: &Value, to: &Type) -> Value {
        if a.ty == *to { a.clone() } else { self.emit(to, format_args!("{op} {a} to {to}")) }
    }

    /// Truncates, or extends with `extension`.
    pub fn resized(&mut self, extension: &str, a: &Value, to: &Type) -> Value {
        self.cast(if to.bits() < a.ty.bits() { "trunc" } else { extension }, a, to)
    }

    pub fn choose(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.emit(&a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    /// Calls `llvm.NAME`, overloaded on `overloads`. With no result type it gives a nameless value.
    pub fn intrinsic(&mut self, name: &str, overloads: &[&Type], result: Option<&Type>, args: &[Value]) -> Value {
        let name = overloads.iter().fold(format!("@llvm.{name}"), |name, ty| format!("{name}.{}", ty.suffix()));
        let returns = result.map_or("void".into(), Type::to_string);
        self.declarations.insert(format!("declare {returns} {name}({})", list(args.iter().map(|arg| &arg.ty))));
        let call = format!("call {returns} {name}({})", list(args));
        if let Some(ty) = result {
            return self.emit(ty, call);
        }
        self.line(call);
        I32.named("")
    }

    /// A value in scope, and more often than not the newest that nothing has used.
    pub fn existing(&mut self, wanted: impl Fn(&Type) -> bool) -> Option<Value> {
        let mut found: Vec<_> = self.body.scope.iter_mut().rev().filter(|known| wanted(&known.value.ty)).collect();
        if !self.choices.one_in(3) && found.iter().any(|known| known.pending && !known.pinned) {
            found.retain(|known| known.pending && !known.pinned);
        }
        let index = self.choices.below(found.len() as u32).min(self.choices.below(found.len() as u32));
        let known = found.get_mut(index as usize)?;
        known.pending = known.pinned;
        Some(known.value.clone())
    }

    /// A value of some wanted type: most often one in scope, or else one of the type that `new` gives.
    pub fn subject(&mut self, wanted: impl Fn(&Type) -> bool, new: impl FnOnce(&mut Self) -> Type) -> Value {
        let known = if self.choices.one_in(6) { None } else { self.existing(wanted) };
        known.unwrap_or_else(|| {
            let ty = new(self);
            self.operand(&ty)
        })
    }

    pub fn any_value(&mut self) -> Value {
        self.subject(|ty| *ty != Type::Int(1), Self::new_type)
    }

    pub fn operand(&mut self, ty: &Type) -> Value {
        if self.choices.one_in(12) { self.constant(ty) } else { self.variable(ty) }
    }

    /// A second operand, which is a constant more often than a first is.
    pub fn partner(&mut self, a: &Value) -> Value {
        if self.choices.one_in(3) {
            return self.constant(&a.ty);
        }
        let b = self.variable(&a.ty);
        if b.name == a.name && !self.choices.one_in(4) { self.derive(&a.ty) } else { b }
    }

    /// A value that the compiler is unlikely to know.
    pub fn variable(&mut self, ty: &Type) -> Value {
        self.existing(|known| known == ty).unwrap_or_else(|| self.derive(ty))
    }

    fn derive(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Int(1) => self.comparison(),
            _ if ty.is_plain() && self.choices.one_in(2) => self.loaded(ty),
            Type::Ptr => self.computed_pointer(),
            Type::Int(_) | Type::Float(_) => {
                let source = self.existing(|known| matches!(known, Type::Int(2..=64)));
                let source = source.unwrap_or_else(|| self.loaded(&I32));
                if ty.has_ints() { self.resized("sext", &source, ty) } else { self.cast("sitofp", &source, ty) }
            }
            _ => self.assembled(ty),
        }
    }

    /// Makes the checksum depend on every bit of a value that is the same on every run.
    pub fn observe(&mut self, value: &Value) {
        match value.ty {
            Type::Int(..=32) => {
                let extension = self.choices.pick(&["zext", "sext"]);
                let word = self.cast(extension, value, &I32);
                self.add_to_hash(&word);
            }
            Type::Int(bits) => {
                for shift in (0..bits).step_by(32) {
                    let shifted =
                        if shift == 0 { value.clone() } else { self.binary("lshr", value, &value.ty.int(shift)) };
                    let word = self.cast("trunc", &shifted, &I32);
                    self.add_to_hash(&word);
                }
            }
            Type::Ptr => {
                let address = self.cast("ptrtoint", value, &I32);
                let offset = self.binary("sub", &address, &I32.named("ptrtoint (ptr @memory to i32)"));
                self.add_to_hash(&offset);
            }
            _ if value.ty.format().is_some() => {
                let number = self.without_nan(value);
                let bits = self.cast("bitcast", &number, &value.ty.with_lane(&Type::Int(value.ty.bits())));
                self.observe(&bits);
            }
            Type::Vector(lanes, _) if value.ty.has_ints() && (lanes > 4 || self.choices.one_in(2)) => {
                let bits = self.cast("bitcast", value, &Type::Int(value.ty.total_bits()));
                self.observe(&bits);
            }
            _ => (0..value.ty.members().len() as u32).for_each(|index| {
                let member = self.extract(value, index);
                self.observe(&member);
            }),
        }
    }

    /// Each step is a bijection, and the shift brings high bits down, so differences do not cancel.
    pub fn add_to_hash(&mut self, word: &Value) {
        let hash = self.body.hash.clone();
        let old = self.emit(&I32, format_args!("load i32, ptr {hash}"));
        let product = self.binary("mul", &old, &I32.int(16_777_619));
        let high = self.binary("lshr", &product, &I32.int(15));
        let mixed = self.binary("xor", &product, &high);
        let sum = self.binary("add", &mixed, word);
        self.line(format_args!("store {sum}, ptr {hash}"));
    }

    /// Observes what would otherwise be lost of the values from `mark` on. A few stay dead.
    pub fn observe_pending(&mut self, mark: usize) {
        for index in mark..self.body.scope.len() {
            let known = &mut self.body.scope[index];
            if std::mem::take(&mut known.pending) && !self.choices.one_in(12) {
                let value = known.value.clone();
                self.observe(&value);
            }
        }
    }

    pub fn observe_any(&mut self) {
        if let Some(value) = self.existing(|_| true) {
            self.observe(&value);
        }
    }

    /// Keeps more values alive than there are registers.
    pub fn raise_pressure(&mut self) {
        let ty = self.subject(|ty| !ty.is_aggregate() && ty.total_bits() <= 128, |_| I32).ty;
        for _ in 0..self.choices.between(3, 9) {
            let value = self.derive(&ty);
            self.body.scope.push(Definition { value, pending: true, pinned: true });
        }
    }
}
