//! Constants. An expression that is no symbol plus an offset becomes ordinary instructions.

use smallvec::SmallVec;

use super::Parser;
use super::index::{block_address, symbol};
use super::instruction::{Opcode, opcode};
use super::lexer::unsupported;
use crate::construct;
use crate::ir::{Bits, CastOp, Fault, Flags, GlobalId, Name, Op, Pos, Result, Shape, Type, Value};
use crate::{print, verify};

pub fn starts_constant(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null" | b"undef" | b"poison" | b"zeroinitializer" | b"none" | b"c" | b"splat")
        || matches!(word, b"blockaddress" | b"dso_local_equivalent" | b"no_cfi" | [b'u' | b's' | b'f', b'0', b'x', ..])
        || opcode(word).is_some()
}

/// A walk through the members of a struct, array or vector constant.
#[derive(Clone, Copy)]
pub struct MemberWalk {
    ty: Type,
    pub count: u64,
    pub next: u64,
    close: u8,
    packed: bool,
}

/// A constant whose operands are being read.
struct OpenConstant {
    kind: Unfinished,
    /// What its place calls for.
    ty: Type,
    pos: Pos,
    /// Where its operands start, among those of all frames.
    base: usize,
}

enum Unfinished {
    Members(MemberWalk),
    Splat,
    Address { source: Type },
    Cast(CastOp),
    Operation(Op),
}

impl Parser<'_, '_> {
    pub(super) fn constant(&mut self, ty: Type) -> Result<Value> {
        match self.simple_constant(ty)? {
            Some(value) => Ok(value),
            None => self.nested_constant(ty),
        }
    }

    /// Reads a constant that has no others inside it, if one stands next.
    #[inline(always)]
    fn simple_constant(&mut self, ty: Type) -> Result<Option<Value>> {
        let before = self.text;
        let (op, fits) = match self.text.peek() {
            b'0'..=b'9' | b'-' | b'+' => return self.number_literal(ty).map(Some),
            b'@' => (Op::Symbol(self.addressable_symbol()?, 0), ty == Type::PTR),
            _ => match self.text.word() {
                b"null" => (Op::Const(Bits::new(0)), ty == Type::PTR),
                b"true" => (Op::Const(Bits::new(1)), ty == Type::I1),
                b"false" => (Op::Const(Bits::new(0)), ty == Type::I1),
                b"undef" => (Op::Undef, true),
                b"poison" => (Op::Poison, true),
                b"zeroinitializer" if ty.is_aggregate() || ty.is_vector() => (Op::Zero, true),
                b"zeroinitializer" => return Ok(Some(self.b.f.constant(ty, 0))),
                b"dso_local_equivalent" => {
                    let id = self.addressable_symbol()?;
                    self.local_equivalents.insert(id);
                    (Op::Symbol(id, 0), ty == Type::PTR)
                }
                b"no_cfi" => (Op::Symbol(self.addressable_symbol()?, 0), ty == Type::PTR),
                word => {
                    self.text = before;
                    match word {
                        b"blockaddress" => (self.label_address()?, ty == Type::PTR),
                        [b'u' | b's' | b'f', b'0', b'x', ..] => return self.number_literal(ty).map(Some),
                        b"c" => return self.string_value(ty).map(Some),
                        _ => return Ok(None),
                    }
                }
            },
        };
        if !fits {
            return Err(self.not_of_type(before.pos(), ty));
        }
        Ok(Some(self.b.leaf(op, ty)))
    }

    fn addressable_symbol(&mut self) -> Result<GlobalId> {
        if self.text.rest().strip_prefix(b"@").is_some_and(construct::has_no_address) {
            return Err(self.text.fault(format!("'{}' has no address", self.text.token())));
        }
        symbol(&mut self.text, self.symbols)
    }

    fn label_address(&mut self) -> Result<Op> {
        let (function, name, pos) = block_address(&mut self.text, self.symbols)?;
        let label = self.index.labels.get(&(function, name));
        label.map(|&id| Op::Symbol(id, 0)).ok_or_else(|| Fault::at(pos, "a blockaddress cannot stand here"))
    }

    #[cold]
    fn not_of_type(&self, pos: Pos, ty: Type) -> Fault {
        let (token, ty) = (self.text.at(pos).token(), print::type_name(self.types, ty));
        Fault::at(pos, format!("'{token}' does not begin a constant of type {ty}"))
    }

    /// Reads `c"..."`.
    pub(super) fn string_bytes(&mut self, ty: Type) -> Result<Name<'_>> {
        let pos = self.text.pos();
        self.text.advance(1);
        let bytes = self.text.string()?;
        let shape = Shape::Array { element: Type::I8, len: bytes.len() as u64 };
        if self.types.aggregate(ty).is_none_or(|aggregate| aggregate.shape != shape) {
            let ty = print::type_name(self.types, ty);
            return Err(Fault::at(pos, format!("this string has type [{} x i8], but {ty} is expected", bytes.len())));
        }
        Ok(bytes)
    }

    fn string_value(&mut self, ty: Type) -> Result<Value> {
        let bytes = self.string_bytes(ty)?.into_owned();
        self.b.string_constant(ty, &bytes)
    }

    fn nested_constant(&mut self, ty: Type) -> Result<Value> {
        let mut frames = SmallVec::<[OpenConstant; 4]>::new();
        let mut operands = SmallVec::<[Value; 16]>::new();
        frames.push(self.open_constant(ty, 0)?);
        while let Some(frame) = frames.last_mut() {
            let Some(ty) = self.next_operand(frame, operands.len() == frame.base)? else {
                let value = self.close_constant(frame, &operands[frame.base..])?;
                operands.truncate(frame.base);
                operands.push(value);
                frames.pop();
                continue;
            };
            match self.simple_constant(ty)? {
                Some(value) => operands.push(value),
                None => {
                    verify::nesting(frames.len() + 1, self.text.pos())?;
                    frames.push(self.open_constant(ty, operands.len())?);
                }
            }
        }
        Ok(operands[0])
    }

    fn open_constant(&mut self, ty: Type, base: usize) -> Result<OpenConstant> {
        let before = self.text;
        let pos = before.pos();
        if let Some(members) = self.open_members(ty)? {
            return Ok(OpenConstant { kind: Unfinished::Members(members), ty, pos, base });
        }
        let word = self.text.word();
        let mut kind = match opcode(word) {
            None if word == b"splat" && ty.is_vector() => Unfinished::Splat,
            Some(Opcode::GetElementPtr) => Unfinished::Address { source: Type::VOID },
            Some(Opcode::Cast(op)) => Unfinished::Cast(op),
            Some(Opcode::Binary(op)) => Unfinished::Operation(Op::Binary(op)),
            Some(Opcode::FNeg) => Unfinished::Operation(Op::FNeg),
            Some(Opcode::Select) => Unfinished::Operation(Op::Select),
            Some(Opcode::ExtractElement) => Unfinished::Operation(Op::ExtractLane),
            Some(Opcode::InsertElement) => Unfinished::Operation(Op::InsertLane),
            Some(Opcode::Icmp) => Unfinished::Operation(Op::Icmp(self.int_predicate()?)),
            Some(Opcode::Fcmp) => Unfinished::Operation(Op::Fcmp(self.float_predicate()?)),
            Some(_) if self.text.peek() == b'(' => {
                return Err(unsupported(pos, format!("'{}' in a constant", before.token())));
            }
            _ => return Err(before.expected("a value")),
        };
        if matches!(kind, Unfinished::Address { .. }) {
            self.address_flags()?;
        }
        self.flags(Flags::all());
        if !self.text.eat(b'(') {
            return Err(before.expected("a value"));
        }
        if let Unfinished::Address { source } = &mut kind {
            *source = self.sized_type()?;
            self.text.expect(b',')?;
        }
        Ok(OpenConstant { kind, ty, pos, base })
    }

    /// Moves to the frame's next operand and gives its type, if there is one.
    fn next_operand(&mut self, frame: &mut OpenConstant, first: bool) -> Result<Option<Type>> {
        if let Unfinished::Members(members) = &mut frame.kind {
            return Ok(self.next_member(members)?.map(|(ty, _)| ty));
        }
        if !first && (matches!(frame.kind, Unfinished::Cast(_) | Unfinished::Splat) || !self.text.eat(b',')) {
            return Ok(None);
        }
        self.text.eat_word("inrange");
        self.value_type().map(Some)
    }

    fn close_constant(&mut self, frame: &OpenConstant, operands: &[Value]) -> Result<Value> {
        let value = match frame.kind {
            Unfinished::Members(_) => return self.b.compose(frame.ty, operands),
            Unfinished::Splat => {
                self.b.expect_type(self.b.f.ty(operands[0]), frame.ty.lane(), frame.pos)?;
                self.b.splat(operands[0], frame.ty.lanes())?
            }
            Unfinished::Address { source } => self.b.address(source, operands)?,
            Unfinished::Cast(op) => {
                self.text.expect_word("to")?;
                let to = self.value_type()?;
                self.b.emit(Op::Cast(op), to, operands)?
            }
            Unfinished::Operation(op) => self.b.emit(op, frame.ty, operands)?,
        };
        self.text.expect(b')')?;
        self.b.expect_type(self.b.f.ty(value), frame.ty, frame.pos)?;
        Ok(self.b.fold_constant(value))
    }

    /// Passes the opening bracket of a struct, array or vector, if one stands next.
    pub(super) fn open_members(&mut self, ty: Type) -> Result<Option<MemberWalk>> {
        let before = self.text;
        if !matches!(before.peek(), b'[' | b'{' | b'<') {
            return Ok(None);
        }
        let (count, open, packed) = match self.types.aggregate(ty).map(|aggregate| &aggregate.shape) {
            Some(&Shape::Array { len, .. }) => (len, b'[', false),
            Some(Shape::Struct { fields, packed }) => (fields.len() as u64, b'{', *packed),
            None => (ty.lanes().into(), b'<', false),
        };
        let has_members = ty.is_aggregate() || ty.is_vector();
        if !has_members || packed && !self.text.eat(b'<') || !self.text.eat(open) {
            return Err(self.not_of_type(before.pos(), ty));
        }
        Ok(Some(MemberWalk { ty, count, next: 0, close: open + 2, packed }))
    }

    /// Moves past the type of the next member, and gives it with its offset; or passes the closing bracket.
    pub(super) fn next_member(&mut self, members: &mut MemberWalk) -> Result<Option<(Type, u64)>> {
        let MemberWalk { ty, count, next, close, packed } = *members;
        let pos = self.text.pos();
        if self.text.next_item(next == 0, close)? != (next < count) {
            let (ty, found) = (print::type_name(self.types, ty), if next < count { "fewer" } else { "more" });
            return Err(Fault::at(pos, format!("{ty} has {count} members, and this constant has {found}")));
        }
        if next == count {
            return if packed { self.text.expect(b'>').map(|()| None) } else { Ok(None) };
        }
        members.next += 1;
        let (expected, offset) = self.types.member(ty, next).unwrap_or_else(|| (ty.lane(), 0));
        let (pos, written) = (self.text.pos(), self.ty()?);
        self.b.expect_type(written, expected, pos)?;
        Ok(Some((expected, offset)))
    }
}
