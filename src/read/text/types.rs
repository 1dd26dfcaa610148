//! Types. A typed pointer is `ptr`, a byte type is the integer of its width, and a named struct is its fields.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::{Lexer, unsupported};
use super::outline::expect_item_end;
use crate::construct::{self, UNSIZED};
use crate::ir::{Fault, FirstFault, Pos, Result, Segment, Shape, Type};
use crate::verify;

/// Longer types are not remembered, which bounds the search for their end.
const LONGEST_KNOWN: usize = 512;

pub struct NamedType {
    name: Pos,
    definition: Pos,
    /// With its segment, if it names a pointer type.
    resolved: OnceLock<Result<(Type, Option<Segment>)>>,
}

impl NamedType {
    pub fn new(name: Pos, definition: Pos) -> Self {
        Self { name, definition, resolved: OnceLock::new() }
    }
}

/// A function type, whose parameters are in [`TypeReader::parameters`].
#[derive(Clone, Copy)]
pub struct FunctionType {
    pub result: Type,
    pub variadic: bool,
}

/// A type whose members are being read.
#[derive(Clone, Copy)]
enum Enclosing {
    Array { len: u64 },
    Vector { lanes: u32 },
    Struct { packed: bool },
    Function { result: Type },
}

struct OpenType {
    open: Enclosing,
    pos: Pos,
    /// The lengths of the reader's lists when it was opened.
    members: usize,
    missing: usize,
}

#[derive(Default)]
pub struct TypeReader {
    frames: Vec<OpenType>,
    members: Vec<Type>,
    /// The named types, not yet resolved, that the type holds by value.
    missing: Vec<usize>,
    /// Set if the last type that gave [`UNSIZED`] was a function type.
    function: Option<FunctionType>,
    pub parameters: Vec<Type>,
    /// Of the last pointer type that had a suffix or a name.
    segment: Option<Segment>,
    /// By its text. This spares reading a type again, and the lock on the module's table.
    known: FxHashMap<Box<[u8]>, Type>,
}

pub fn starts_type(word: &[u8]) -> bool {
    match word {
        [b'i' | b'b', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => true,
        b"ppc_fp128" | b"x86_amx" | b"target" => true,
        _ => simple_type(word).is_some(),
    }
}

/// Whether the type that stands next, which has been read before, is `b8` or the like, or a vector of such.
pub fn is_byte_type(mut text: Lexer) -> bool {
    if text.eat(b'<') {
        text.word();
        text.word();
    }
    text.peek() == b'b' && text.digits_at(1).is_some()
}

fn simple_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"ptr" => Type::PTR,
        b"void" => Type::VOID,
        b"float" => Type::F32,
        b"double" => Type::F64,
        b"x86_fp80" => Type::F80,
        b"fp128" => Type::F128,
        b"half" => Type::HALF,
        b"bfloat" => Type::BFLOAT,
        // As LLVM has read it since version 20.
        b"x86_mmx" => Type::I64.with_lanes(1),
        b"metadata" | b"label" | b"token" => Type::MARKER,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    /// Any type, also `void` and those with no size.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        match self.fast_common_type() {
            Some(ty) => Ok(ty),
            None => self.general_type(),
        }
    }

    /// The type of something that an instruction can take or give.
    #[inline(always)]
    pub(super) fn value_type(&mut self) -> Result<Type> {
        if let Some(ty) = self.fast_common_type() {
            return Ok(ty);
        }
        let (pos, ty) = (self.text.pos(), self.general_type()?);
        verify::value_type(self.types, ty, pos).map(|()| ty)
    }

    /// The type of something in memory.
    #[inline(always)]
    pub(super) fn sized_type(&mut self) -> Result<Type> {
        let (pos, ty) = (self.text.pos(), self.ty()?);
        construct::sized_type(ty, pos)
    }

    /// A type, and the rest of it if it is a function type.
    #[inline(always)]
    pub(super) fn type_or_function(&mut self) -> Result<(Type, Option<FunctionType>)> {
        let ty = self.ty()?;
        Ok((ty, self.type_reader.function.filter(|_| ty == UNSIZED)))
    }

    fn general_type(&mut self) -> Result<Type> {
        self.type_reader.missing.clear();
        self.type_reader.function = None;
        let before = self.text;
        let (ty, written) = match before.peek() {
            b'%' => (Some(self.named_type()?), None),
            b'{' | b'[' | b'<' => {
                let written = self.text.group_within(LONGEST_KNOWN);
                (written.and_then(|written| self.type_reader.known.get(written).copied()), written)
            }
            _ => (Some(self.word_type()?), None),
        };
        let is_whole = !matches!(self.text.peek(), b'*' | b'(') && !self.text.is_word("addrspace");
        if let Some(ty) = ty.filter(|_| is_whole) {
            return Ok(ty);
        }
        self.text = before;
        let ty = self.compound_type()?;
        self.type_reader
            .known
            .extend(written.filter(|_| is_whole && ty != UNSIZED).map(|written| (written.into(), ty)));
        Ok(ty)
    }

    fn compound_type(&mut self) -> Result<Type> {
        let reader = &mut self.type_reader;
        reader.frames.clear();
        reader.members.clear();
        reader.missing.clear();
        loop {
            let (mut pos, mut missing) = (self.text.pos(), self.type_reader.missing.len());
            self.type_reader.function = None;
            let mut member = self.open_type()?;
            let mut first = member.is_none();
            // Each turn finishes one type, and hands it to the frame that waits for it.
            loop {
                if let Some(ty) = member {
                    let ty = self.pointer_suffixes(ty, missing)?;
                    if self.text.eat(b'(') {
                        self.push_frame(Enclosing::Function { result: ty }, pos, missing)?;
                        first = true;
                    } else if self.type_reader.frames.is_empty() {
                        return Ok(ty);
                    } else if ty == Type::VOID {
                        return Err(Fault::at(pos, "only the result of a function can be void"));
                    } else {
                        self.type_reader.members.push(ty);
                    }
                }
                let Some((ty, frame)) = self.close_type(std::mem::take(&mut first))? else { break };
                (member, pos, missing) = (Some(ty), frame.pos, frame.missing);
            }
        }
    }

    /// Reads a type with no members, or opens a frame.
    fn open_type(&mut self) -> Result<Option<Type>> {
        let before = self.text;
        let open = match self.text.peek() {
            b'%' => return self.named_type().map(Some),
            b'{' | b'[' | b'<' => {
                self.text.advance(1);
                match before.peek() {
                    b'{' => Enclosing::Struct { packed: false },
                    b'[' => Enclosing::Array { len: self.element_count()? },
                    _ if self.text.eat(b'{') => Enclosing::Struct { packed: true },
                    _ if self.text.is_word("vscale") => return Err(unsupported(before.pos(), "a scalable vector")),
                    _ => Enclosing::Vector { lanes: verify::lane_count(self.element_count()?, before.pos())? },
                }
            }
            _ => return self.word_type().map(Some),
        };
        self.push_frame(open, before.pos(), self.type_reader.missing.len())?;
        Ok(None)
    }

    fn element_count(&mut self) -> Result<u64> {
        let count = self.text.number()?;
        self.text.expect_word("x")?;
        Ok(count)
    }

    fn word_type(&mut self) -> Result<Type> {
        let before = self.text;
        let word = self.text.word();
        match simple_type(word) {
            Some(ty) => Ok(ty),
            None if !starts_type(word) => Err(before.expected("a type")),
            None if matches!(word[0], b'i' | b'b') => {
                verify::integer_type(before.digits_at(1).map_or(u64::MAX, |(bits, _)| bits), before.pos())
            }
            None => Err(unsupported(before.pos(), format!("the type '{}'", before.token()))),
        }
    }

    fn named_type(&mut self) -> Result<Type> {
        let before = self.text;
        let Some(&number) = self.index.type_names.get(&*self.text.name()?) else {
            return Err(before.fault(format!("expected a type, and no type is named '{}'", before.token())));
        };
        match self.index.named_types[number].resolved.get() {
            Some(&Ok((ty, segment))) => {
                self.type_reader.segment = segment;
                Ok(ty)
            }
            Some(Err(fault)) => Err(fault.clone()),
            None => {
                self.type_reader.missing.push(number);
                Ok(UNSIZED)
            }
        }
    }

    fn push_frame(&mut self, open: Enclosing, pos: Pos, missing: usize) -> Result<()> {
        let reader = &mut self.type_reader;
        verify::nesting(reader.frames.len() + 1, pos)?;
        reader.frames.push(OpenType { open, pos, members: reader.members.len(), missing });
        Ok(())
    }

    fn pointer_suffixes(&mut self, mut ty: Type, missing: usize) -> Result<Type> {
        loop {
            let segment = self.address_space()?;
            let is_typed = self.text.eat(b'*');
            if is_typed || segment.is_some() {
                self.type_reader.segment = segment;
            }
            if !is_typed {
                return Ok(ty);
            }
            ty = Type::PTR;
            self.type_reader.missing.truncate(missing);
        }
    }

    pub(super) fn address_space(&mut self) -> Result<Option<Segment>> {
        let pos = self.text.pos();
        if !self.text.eat_word("addrspace") {
            return Ok(None);
        }
        self.text.expect(b'(')?;
        let space = self.text.number()?;
        self.text.expect(b')')?;
        construct::segment_of(space, pos)
    }

    /// [`Self::value_type`], and the segment that it points into.
    #[inline(always)]
    pub(super) fn type_and_segment(&mut self) -> Result<(Type, Option<Segment>)> {
        self.type_reader.segment = None;
        let ty = self.value_type()?;
        Ok((ty, self.type_reader.segment.filter(|_| ty == Type::PTR)))
    }

    /// Ends the innermost frame, unless another member follows.
    fn close_type(&mut self, first: bool) -> Result<Option<(Type, OpenType)>> {
        let (text, reader) = (&mut self.text, &mut self.type_reader);
        let open = reader.frames.last().expect("a type is open").open;
        let mut variadic = false;
        let more = match open {
            Enclosing::Array { .. } | Enclosing::Vector { .. } => first,
            Enclosing::Struct { .. } => text.next_item(first, b'}')?,
            Enclosing::Function { .. } => {
                let more = text.next_item(first, b')')?;
                variadic = more && text.eat_word("...");
                more && !variadic
            }
        };
        if more {
            return Ok(None);
        }
        match open {
            Enclosing::Array { .. } => text.expect(b']')?,
            Enclosing::Vector { .. } | Enclosing::Struct { packed: true } => text.expect(b'>')?,
            _ if variadic => text.expect(b')')?,
            _ => {}
        }
        let frame = reader.frames.pop().expect("a type is open");
        let members = &reader.members[frame.members..];
        reader.function = None;
        let ty = match open {
            Enclosing::Function { result } => {
                reader.function = Some(FunctionType { result, variadic });
                members.clone_into(&mut reader.parameters);
                UNSIZED
            }
            Enclosing::Vector { .. } if reader.missing.len() > frame.missing => UNSIZED,
            Enclosing::Vector { lanes } => construct::vector_type(self.types, members[0], lanes, frame.pos)?,
            _ if members.contains(&UNSIZED) => UNSIZED,
            Enclosing::Array { len } => self.types.intern(Shape::Array { element: members[0], len }),
            Enclosing::Struct { packed } => self.types.intern(Shape::Struct { fields: members.into(), packed }),
        };
        verify::nesting(self.types.aggregate(ty).map_or(0, |aggregate| aggregate.depth), frame.pos)?;
        reader.members.truncate(frame.members);
        Ok(Some((ty, frame)))
    }

    /// Resolves each named type after those that it holds. No definition is read more than twice.
    pub(super) fn resolve_named_types(&mut self, faults: &mut FirstFault) {
        let named = &self.index.named_types;
        let mut waiting = vec![false; named.len()];
        let mut stack: Vec<usize> = (0..named.len()).rev().collect();
        while let Some(number) = stack.pop() {
            let NamedType { name, definition, resolved } = &named[number];
            if resolved.get().is_some() {
                continue;
            }
            let mut result = self.type_definition(*definition);
            if result.is_ok() && !self.type_reader.missing.is_empty() {
                waiting[number] = true;
                let Some(&held) = self.type_reader.missing.iter().find(|&&held| waiting[held]) else {
                    stack.push(number);
                    stack.extend(&self.type_reader.missing);
                    continue;
                };
                let name = self.text.at(named[held].name.min(*name));
                result = Err(name.fault(format!("the type '{}' holds itself", name.token())));
            }
            faults.note(resolved.get_or_init(|| result).clone().map(drop));
        }
    }

    fn type_definition(&mut self, pos: Pos) -> Result<(Type, Option<Segment>)> {
        self.text.seek(pos);
        self.type_reader.segment = None;
        self.type_reader.missing.clear();
        let ty = if self.text.eat_word("opaque") { UNSIZED } else { self.ty()? };
        expect_item_end(self.text)?;
        Ok((ty, self.type_reader.segment.filter(|_| ty == Type::PTR)))
    }
}
