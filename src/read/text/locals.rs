//! The names of a function's values and blocks, which may be used before they are defined.

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::Lexer;
use crate::construct::Binding;
use crate::ir::{Block, Fault, Pos, Result, Type, Value};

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

#[derive(Default)]
pub struct Locals<'a> {
    numbered: Vec<Binding>,
    /// Also the numbers from `number_limit` up, which would make the table longer than the text.
    named: FxHashMap<LocalName<'a>, Binding>,
    number_limit: u32,
    next_number: u32,
}

impl<'a> Locals<'a> {
    pub fn reset(&mut self, text_len: u32) {
        self.numbered.clear();
        // Clearing costs as much as the map is large, so one huge function must not burden all others.
        if self.named.capacity() > text_len as usize {
            self.named = FxHashMap::default();
        }
        self.named.clear();
        self.number_limit = text_len;
        self.next_number = 0;
    }

    #[inline(always)]
    pub fn entry(&mut self, name: LocalName<'a>) -> &mut Binding {
        match name {
            LocalName::Number(number) if number < self.number_limit => {
                if number as usize >= self.numbered.len() {
                    self.numbered.resize((number as usize + 16) * 5 / 4, Binding::Unseen);
                }
                &mut self.numbered[number as usize]
            }
            name => self.named_entry(name),
        }
    }

    #[inline(never)]
    fn named_entry(&mut self, name: LocalName<'a>) -> &mut Binding {
        self.named.entry(name).or_default()
    }

    #[inline(never)]
    fn named_local(&self, name: LocalName<'a>) -> Option<&Binding> {
        self.named.get(&name)
    }

    /// The entry for a definition. One with no name takes the next number.
    #[inline(always)]
    pub fn defined_entry(&mut self, name: Option<LocalName<'a>>, pos: Pos) -> Result<&mut Binding> {
        let name = name.unwrap_or(self.next_name());
        if let LocalName::Number(number) = name {
            if number < self.next_number {
                return Err(self.out_of_order(number, pos));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(self.entry(name))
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
            *self.entry(name) = Binding::Unseen;
        }
    }

    #[cold]
    fn out_of_order(&mut self, number: u32, pos: Pos) -> Fault {
        let next = self.next_number;
        match self.entry(LocalName::Number(number)) {
            Binding::Value(..) | Binding::Block(_) => {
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
        self.b.use_defined(*local?, ty)
    }

    #[inline(never)]
    fn other_value(&mut self, name: LocalName<'a>, ty: Type, pos: Pos) -> Result<Value> {
        self.b.use_value(self.locals.entry(name), ty, pos)
    }

    /// Reads the use of a block.
    #[inline]
    pub(super) fn local_block(&mut self) -> Result<Block> {
        let (pos, name) = (self.text.pos(), LocalName::read(&mut self.text)?);
        self.block_named(name, pos)
    }

    #[inline(always)]
    pub(super) fn block_named(&mut self, name: LocalName<'a>, pos: Pos) -> Result<Block> {
        self.b.use_block(self.locals.entry(name), pos)
    }

    /// Names a new value, and gives the one that stands for it from now on.
    #[inline(always)]
    pub(super) fn define_value(&mut self, name: Option<LocalName<'a>>, value: Value) -> Result<Value> {
        if let Some(LocalName::Number(number)) = name
            && number >= self.locals.next_number
            && number < self.locals.number_limit
            && let Some(entry @ Binding::Unseen) = self.locals.numbered.get_mut(number as usize)
        {
            *entry = self.b.bind(value);
            self.locals.next_number = number + 1;
            return Ok(value);
        }
        self.define_any_value(name, value)
    }

    #[inline(never)]
    fn define_any_value(&mut self, name: Option<LocalName<'a>>, value: Value) -> Result<Value> {
        self.b.define_value(self.locals.defined_entry(name, self.b.origin)?, value)
    }

    /// Reports the first name that is used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        self.b.check_defined(self.locals.numbered.iter().chain(self.locals.named.values()))
    }

    /// After a fault, forgets the awaited names that the text from `from` to `to` may yet define.
    #[cold]
    pub(super) fn excuse_later_definitions(&mut self, from: Pos, to: Pos) {
        self.locals.excuse(self.locals.next_name());
        let mut text = self.text.at(from);
        while text.pos() < to && self.b.awaits_definitions() {
            let defined = match text.peek() {
                b'%' => LocalName::read(&mut text).ok().map(|name| (text.peek() == b'=').then_some(name)),
                _ => LocalName::read_label(&mut text).map(Some),
            };
            match defined {
                Some(Some(name)) => self.locals.excuse(name),
                Some(None) => {}
                None if text.skip_token().is_ok() => {}
                None => return self.locals.reset(0),
            }
        }
    }
}
