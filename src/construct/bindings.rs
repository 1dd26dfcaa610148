//! Values and blocks may be used before they are defined. A reader keeps a [`Binding`] for each of its
//! names or numbers, and shows it to the builder at every use and at the definition.

use super::BodyBuilder;
use crate::ir::{Block, BlockData, Fault, Function, Op, Pos, Result, Type, Value};
use crate::print;

#[derive(Clone, Copy, Default)]
pub enum Binding {
    #[default]
    Unseen,
    /// With the block that defines it.
    Value(Value, Type, Block),
    Block(Block),
    /// A placeholder, which the definition will overwrite.
    AwaitedValue(Value),
    /// With where it was first named.
    AwaitedBlock(Block, Pos),
}

#[derive(Default)]
pub struct ForwardReferences {
    /// How many values and blocks are awaited.
    open: usize,
    /// Each placeholder, in rising order, and the block that turned out to define it.
    homes: Vec<(Value, Block)>,
}

impl ForwardReferences {
    pub fn reset(&mut self) {
        self.open = 0;
        self.homes.clear();
    }

    pub fn home_of(&mut self, placeholder: Value) -> Option<&mut Block> {
        let index = self.homes.binary_search_by_key(&placeholder, |&(value, _)| value).ok()?;
        Some(&mut self.homes[index].1)
    }
}

impl BodyBuilder<'_> {
    /// Uses a value, if it has been defined and has this type.
    #[inline(always)]
    pub fn use_defined(&mut self, binding: Binding, ty: Type) -> Option<Value> {
        let Binding::Value(value, own_type, home) = binding else { return None };
        (own_type == ty).then(|| self.use_from(home, value))
    }

    /// Uses a value that `home` defines.
    #[inline(always)]
    pub fn use_from(&mut self, home: Block, value: Value) -> Value {
        if (home != self.block) & (home != Function::ENTRY) {
            self.uses.pairs.push((home, self.block));
        }
        value
    }

    /// Uses any value, which is named at `pos`.
    pub fn use_value(&mut self, binding: &mut Binding, ty: Type, pos: Pos) -> Result<Value> {
        let (value, home) = self.look_up(binding, ty, pos)?;
        self.uses.is_in_doubt |= home.is_none();
        Ok(home.map_or(value, |home| self.use_from(home, value)))
    }

    /// The value, and its block if it has been defined.
    #[inline]
    pub(super) fn look_up(&mut self, binding: &mut Binding, ty: Type, pos: Pos) -> Result<(Value, Option<Block>)> {
        let (value, own_type, home) = match *binding {
            Binding::Value(value, own_type, home) => (value, own_type, Some(home)),
            Binding::AwaitedValue(value) => (value, self.f.ty(value), None),
            Binding::Unseen => {
                let value = self.f.add(Op::Alias, ty, &[], pos);
                *binding = Binding::AwaitedValue(value);
                self.forward.open += 1;
                self.forward.homes.push((value, Function::ENTRY));
                (value, ty, None)
            }
            Binding::Block(_) | Binding::AwaitedBlock(..) => return Err(self.about(pos, "is a block, not a value")),
        };
        if own_type == ty { Ok((value, home)) } else { Err(self.wrong_use(pos, own_type, ty)) }
    }

    #[inline(always)]
    pub fn use_block(&mut self, binding: &mut Binding, pos: Pos) -> Result<Block> {
        match *binding {
            Binding::Block(block) | Binding::AwaitedBlock(block, _) => Ok(block),
            Binding::Unseen => {
                let block = self.f.blocks.push(BlockData::default());
                *binding = Binding::AwaitedBlock(block, pos);
                self.forward.open += 1;
                Ok(block)
            }
            Binding::Value(..) | Binding::AwaitedValue(_) => Err(self.about(pos, "is a value, not a block")),
        }
    }

    /// The binding of a new value that nothing has awaited.
    #[inline(always)]
    pub fn bind(&self, value: Value) -> Binding {
        Binding::Value(value, self.f.ty(value), self.block)
    }

    /// Binds the value that was made last, and gives the one that stands for it from now on.
    #[inline]
    pub fn define_value(&mut self, binding: &mut Binding, value: Value) -> Result<Value> {
        let value = match *binding {
            Binding::Unseen => value,
            Binding::AwaitedValue(placeholder) => {
                *binding = self.bind(placeholder);
                self.fulfil(placeholder, value)?
            }
            Binding::AwaitedBlock(_, pos) => return Err(self.about(pos, "is a value, not a block")),
            Binding::Value(..) | Binding::Block(_) => return Err(self.about(self.origin, "is defined twice")),
        };
        *binding = self.bind(value);
        Ok(value)
    }

    /// Moves a definition into the value that its earlier uses were given.
    fn fulfil(&mut self, placeholder: Value, value: Value) -> Result<Value> {
        let (used, defined) = (self.f[placeholder], self.f[value]);
        if used.ty != defined.ty {
            return Err(self.wrong_use(used.pos, defined.ty, used.ty));
        }
        if matches!(defined.op, Op::Slot(_)) {
            return Err(self.about(used.pos, "is used before its definition, which must dominate it"));
        }
        self.forward.open -= 1;
        *self.forward.home_of(placeholder).expect("each placeholder is listed") = self.block;
        self.f[placeholder] = defined;
        self.f.redefine(value, Op::Poison, &[]);
        if let Some(last) = self.list.last_mut().filter(|last| **last == value) {
            *last = placeholder;
        }
        Ok(placeholder)
    }

    /// The result of an `invoke` counts as defined in the block that it returns to.
    pub fn define_in_continuation(&mut self, binding: &mut Binding, continuation: Block) {
        if let Binding::Value(value, _, home) = binding {
            *home = continuation;
            if let Some(home) = self.forward.home_of(*value) {
                *home = continuation;
            }
            self.uses.continuations.push(continuation);
        }
    }

    #[inline]
    pub fn define_block(&mut self, binding: &mut Binding, pos: Pos) -> Result<Block> {
        let block = match *binding {
            Binding::Unseen => self.f.blocks.push(BlockData::default()),
            Binding::AwaitedBlock(block, _) => {
                self.forward.open -= 1;
                block
            }
            Binding::AwaitedValue(value) => return Err(self.about(self.f[value].pos, "is a block, not a value")),
            Binding::Value(..) | Binding::Block(_) => return Err(self.about(pos, "is defined twice")),
        };
        *binding = Binding::Block(block);
        Ok(block)
    }

    pub fn awaits_definitions(&self) -> bool {
        self.forward.open != 0
    }

    /// Reports the first of these that is used and never defined.
    pub fn check_defined<'b>(&self, bindings: impl Iterator<Item = &'b Binding>) -> Result<()> {
        if !self.awaits_definitions() {
            return Ok(());
        }
        let awaited = bindings.filter_map(|binding| match *binding {
            Binding::AwaitedValue(value) => Some((self.f[value].pos, "value")),
            Binding::AwaitedBlock(_, pos) => Some((pos, "label")),
            _ => None,
        });
        let Some((pos, what)) = awaited.min() else { return Ok(()) };
        let name = (self.name_at)(self.module, pos).map(|name| format!(" '{name}'")).unwrap_or_default();
        Err(Fault::at(pos, format!("use of undefined {what}{name}")))
    }

    /// A fault about the value or block that is named at `pos`.
    #[cold]
    pub(super) fn about(&self, pos: Pos, complaint: &str) -> Fault {
        match (self.name_at)(self.module, pos) {
            Some(name) => Fault::at(pos, format!("'{name}' {complaint}")),
            None => Fault::at(pos, format!("an operand {complaint}")),
        }
    }

    #[cold]
    fn wrong_use(&self, pos: Pos, defined: Type, used: Type) -> Fault {
        let [defined, used] = [defined, used].map(|ty| print::type_name(self.types, ty));
        self.about(pos, &format!("has type {defined}, but is used as {used}"))
    }
}
