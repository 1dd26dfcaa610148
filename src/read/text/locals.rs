//! The names of a function's values and blocks, which may be used before they are defined.

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::Lexer;
use crate::ir::{Block, BlockData, Fault, Function, Op, Pos, Result, Type, Value};
use crate::print;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LocalName<'a> {
    Number(u32),
    /// Without its quotes, but with its escapes.
    Text(&'a [u8]),
}

impl<'a> LocalName<'a> {
    /// Reads `%name`.
    #[inline(always)]
    pub fn read(text: &mut Lexer<'a>) -> Result<Self> {
        match text.numbered(b'%') {
            Some(number) => Ok(Self::Number(number)),
            None if text.peek() == b'%' => text.raw_name().map(Self::Text),
            None => Err(text.expected("a name that begins with '%'")),
        }
    }

    /// Reads `name:`, if that stands next.
    pub fn read_label(text: &mut Lexer<'a>) -> Option<Self> {
        let mut after = *text;
        let name = match text.digits_at(0) {
            Some((number, len)) if text.ahead(len) == b':' => {
                let name = Self::Number(number.try_into().ok()?);
                text.advance(len + 1);
                return Some(name);
            }
            Some((number, len)) => {
                after.advance(len);
                Self::Number(number.try_into().ok()?)
            }
            None if text.peek() == b'"' => Self::Text(after.raw_string().ok()?),
            None => Self::Text(Some(after.word()).filter(|word| !word.is_empty())?),
        };
        after.eat(b':').then(|| {
            *text = after;
            name
        })
    }
}

#[derive(Clone, Copy, Default)]
enum Local {
    #[default]
    Unseen,
    Value(Value, Type, Block),
    Block(Block),
    /// A stand-in, which the definition will overwrite.
    AwaitedValue(Value),
    /// With where it was first named.
    AwaitedBlock(Block, Pos),
}

#[derive(Default)]
pub struct Locals<'a> {
    numbered: Vec<Local>,
    /// Also the numbers from `number_limit` up, which would make the table longer than the text.
    named: FxHashMap<LocalName<'a>, Local>,
    number_limit: u32,
    next_number: u32,
    awaited: usize,
}

impl<'a> Locals<'a> {
    pub fn reset(&mut self, text_len: u32) {
        self.numbered.clear();
        // Clearing costs as much as the map is large, so one huge function must not burden all others.
        if self.named.capacity() > text_len as usize {
            self.named = FxHashMap::default();
        }
        self.named.clear();
        (self.number_limit, self.next_number, self.awaited) = (text_len, 0, 0);
    }

    #[inline(always)]
    fn entry(&mut self, name: LocalName<'a>) -> &mut Local {
        match name {
            LocalName::Number(number) if number < self.number_limit => {
                if number as usize >= self.numbered.len() {
                    self.numbered.resize((number as usize + 16) * 5 / 4, Local::Unseen);
                }
                &mut self.numbered[number as usize]
            }
            name => self.named_entry(name),
        }
    }

    #[inline(never)]
    fn named_entry(&mut self, name: LocalName<'a>) -> &mut Local {
        self.named.entry(name).or_default()
    }

    #[inline(never)]
    fn named_local(&self, name: LocalName<'a>) -> Option<&Local> {
        self.named.get(&name)
    }

    /// The entry for a definition. One with no name takes the next number.
    #[inline(always)]
    fn defined_entry(&mut self, name: Option<LocalName<'a>>, pos: Pos) -> Result<&mut Local> {
        let name = name.unwrap_or(self.next_name());
        if let LocalName::Number(number) = name {
            if number < self.next_number {
                return Err(self.out_of_order(number, pos));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(self.entry(name))
    }

    /// The block that defines a value.
    pub fn home_of(&mut self, name: LocalName<'a>) -> Option<&mut Block> {
        if let Local::Value(_, _, home) = self.entry(name) { Some(home) } else { None }
    }

    /// What a definition with no name is called.
    pub fn next_name(&self) -> LocalName<'a> {
        LocalName::Number(self.next_number)
    }

    #[cold]
    fn excuse(&mut self, name: LocalName<'a>) {
        // The next number may be defined without being written.
        let next = if let LocalName::Number(number) = name { number.checked_add(1) } else { None };
        for name in next.map(LocalName::Number).into_iter().chain([name]) {
            *self.entry(name) = Local::Unseen;
        }
    }

    #[cold]
    fn out_of_order(&mut self, number: u32, pos: Pos) -> Fault {
        let next = self.next_number;
        match self.entry(LocalName::Number(number)) {
            Local::Value(..) | Local::Block(_) => {
                Fault::at(pos, format!("'%{number}' is defined twice; the next free number is %{next}"))
            }
            _ => Fault::at(pos, format!("numbers must rise: expected %{next} or above, found %{number}")),
        }
    }
}

impl<'a> Parser<'a, '_> {
    /// Reads the use of a value.
    #[inline(always)]
    pub(super) fn local_value(&mut self, ty: Type) -> Result<Value> {
        let (pos, name) = (self.text.pos(), LocalName::read(&mut self.text)?);
        self.value_named(name, ty, pos)
    }

    #[inline(always)]
    pub(super) fn value_named(&mut self, name: LocalName<'a>, ty: Type, pos: Pos) -> Result<Value> {
        self.defined_value(name, ty).map_or_else(|| self.other_value(name, ty, pos), Ok)
    }

    /// Uses a value, if it has been defined and has this type.
    #[inline(always)]
    pub(super) fn defined_value(&mut self, name: LocalName<'a>, ty: Type) -> Option<Value> {
        let local = match name {
            LocalName::Number(number) => self.locals.numbered.get(number as usize),
            LocalName::Text(_) => self.locals.named_local(name),
        };
        let Local::Value(value, own_type, home) = *local? else { return None };
        (own_type == ty).then(|| self.use_from(home, value))
    }

    #[inline(always)]
    fn use_from(&mut self, home: Block, value: Value) -> Value {
        if (home != self.block) & (home != Function::ENTRY) {
            self.crossings.pairs.push((home, self.block));
        }
        value
    }

    #[inline(never)]
    fn other_value(&mut self, name: LocalName<'a>, ty: Type, pos: Pos) -> Result<Value> {
        let entry = self.locals.entry(name);
        self.crossings.is_in_doubt |= !matches!(entry, Local::Value(..));
        let value = match *entry {
            Local::Value(value, _, home) => self.use_from(home, value),
            Local::AwaitedValue(value) => value,
            Local::Unseen => {
                let value = self.f.add(Op::Alias, ty, &[], pos);
                *entry = Local::AwaitedValue(value);
                self.locals.awaited += 1;
                value
            }
            Local::Block(_) | Local::AwaitedBlock(..) => return Err(self.name_fault(pos, "is a block, not a value")),
        };
        if self.f.ty(value) != ty {
            return Err(self.wrong_use(pos, self.f.ty(value), ty));
        }
        Ok(value)
    }

    /// Reads the use of a block.
    #[inline]
    pub(super) fn local_block(&mut self) -> Result<Block> {
        let (pos, name) = (self.text.pos(), LocalName::read(&mut self.text)?);
        self.block_named(name, pos)
    }

    #[inline(always)]
    pub(super) fn block_named(&mut self, name: LocalName<'a>, pos: Pos) -> Result<Block> {
        let entry = self.locals.entry(name);
        match *entry {
            Local::Block(block) | Local::AwaitedBlock(block, _) => Ok(block),
            Local::Unseen => {
                let block = self.f.blocks.push(BlockData::default());
                *entry = Local::AwaitedBlock(block, pos);
                self.locals.awaited += 1;
                Ok(block)
            }
            Local::Value(..) | Local::AwaitedValue(_) => Err(self.name_fault(pos, "is a value, not a block")),
        }
    }

    /// Names a new value, and gives the one that stands for it from now on.
    #[inline(always)]
    pub(super) fn define_value(&mut self, name: Option<LocalName<'a>>, value: Value) -> Result<Value> {
        if let Some(LocalName::Number(number)) = name
            && number >= self.locals.next_number
            && number < self.locals.number_limit
            && let Some(entry @ Local::Unseen) = self.locals.numbered.get_mut(number as usize)
        {
            (*entry, self.locals.next_number) = (Local::Value(value, self.f.ty(value), self.block), number + 1);
            return Ok(value);
        }
        self.define_any_value(name, value)
    }

    #[inline(never)]
    fn define_any_value(&mut self, name: Option<LocalName<'a>>, value: Value) -> Result<Value> {
        let entry = self.locals.defined_entry(name, self.start)?;
        match *entry {
            Local::Unseen => {
                *entry = Local::Value(value, self.f.ty(value), self.block);
                Ok(value)
            }
            Local::AwaitedValue(awaited) => {
                *entry = Local::Value(awaited, self.f.ty(awaited), self.block);
                self.fulfil(awaited, value)
            }
            Local::AwaitedBlock(_, pos) => Err(self.name_fault(pos, "is a value, not a block")),
            Local::Value(..) | Local::Block(_) => Err(self.name_fault(self.start, "is defined twice")),
        }
    }

    /// Moves a definition into the value that its earlier uses were given.
    fn fulfil(&mut self, awaited: Value, value: Value) -> Result<Value> {
        let (used, defined) = (self.f[awaited], self.f[value]);
        if used.ty != defined.ty {
            return Err(self.wrong_use(used.pos, defined.ty, used.ty));
        }
        if matches!(defined.op, Op::Slot(_)) {
            return Err(self.name_fault(used.pos, "is used before its definition, which must dominate it"));
        }
        self.locals.awaited -= 1;
        self.f[awaited] = defined;
        self.f.redefine(value, Op::Poison, &[]);
        if let Some(last) = self.list.last_mut().filter(|last| **last == value) {
            *last = awaited;
        }
        Ok(awaited)
    }

    pub(super) fn define_block(&mut self, name: Option<LocalName<'a>>, pos: Pos) -> Result<Block> {
        let entry = self.locals.defined_entry(name, pos)?;
        let block = match *entry {
            Local::Unseen => self.f.blocks.push(BlockData::default()),
            Local::AwaitedBlock(block, _) => {
                *entry = Local::Block(block);
                self.locals.awaited -= 1;
                return Ok(block);
            }
            Local::AwaitedValue(value) => return Err(self.name_fault(self.f[value].pos, "is a block, not a value")),
            Local::Value(..) | Local::Block(_) => return Err(self.name_fault(pos, "is defined twice")),
        };
        *entry = Local::Block(block);
        Ok(block)
    }

    /// Reports the first name that is used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        if self.locals.awaited == 0 {
            return Ok(());
        }
        let awaited = self.locals.numbered.iter().chain(self.locals.named.values()).filter_map(|local| match *local {
            Local::AwaitedValue(value) => Some((self.f[value].pos, "value")),
            Local::AwaitedBlock(_, pos) => Some((pos, "label")),
            _ => None,
        });
        awaited.min().map_or(Ok(()), |(pos, what)| {
            Err(Fault::at(pos, format!("use of undefined {what} '{}'", self.text.at(pos).token())))
        })
    }

    /// After a fault, forgets the awaited names that the text from `from` to `to` may yet define.
    #[cold]
    pub(super) fn excuse_later_definitions(&mut self, from: Pos, to: Pos) {
        self.locals.excuse(self.locals.next_name());
        let mut text = self.text.at(from);
        while text.pos() < to {
            let defined = match text.peek() {
                b'%' => LocalName::read(&mut text).ok().map(|name| (text.peek() == b'=').then_some(name)),
                _ => LocalName::read_label(&mut text).map(Some),
            };
            match defined {
                Some(Some(name)) => self.locals.excuse(name),
                Some(None) => {}
                None if text.skip_token().is_ok() => {}
                None => self.locals.awaited = 0,
            }
            if self.locals.awaited == 0 {
                return;
            }
        }
    }

    #[cold]
    fn name_fault(&self, pos: Pos, complaint: &str) -> Fault {
        Fault::at(pos, format!("'{}' {complaint}", self.text.at(pos).token()))
    }

    #[cold]
    fn wrong_use(&self, pos: Pos, defined: Type, used: Type) -> Fault {
        let [defined, used] = [defined, used].map(|ty| print::type_name(self.types, ty));
        self.name_fault(pos, &format!("has type {defined}, but is used as {used}"))
    }
}
