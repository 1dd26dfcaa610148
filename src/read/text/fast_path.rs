//! The fast path: a short cut for the commonest instructions, on scalars, exactly as LLVM prints them.
//!
//! Each reader gives `None` for anything else, valid or not, and has then added nothing to the
//! function: the general grammar reads the statement again. It only recognises: both
//! paths make their instructions with the same builder. `--disable=fast-path` switches it off.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::constant::MemberWalk;
use super::instruction::{Opcode, int_predicate, opcode};
use super::lexer::{Lexer, is_trivia};
use super::line::Line;
use super::locals::LocalName;
use super::metadata::NodeStarts;
use super::{Index, Parser, scan};
use crate::attributes::stated_alignment;
use crate::construct::{binary_flags, cast_flags};
use crate::ir::metadata::{NodeId, SourceLocation};
use crate::ir::{Access, Bits, CastOp, Function, Op, ParamAttrs, ParamFlags, Pos, Result, Shape, Type, Value};

/// A constant becomes a value only once its whole instruction has been recognised.
#[derive(Clone, Copy)]
enum FastOperand {
    Local(Value),
    Constant(u64),
}

/// The types lately met before a comma, by their text with that comma.
pub struct RecentTypes([(Vec<u8>, Type); 128]);

impl Default for RecentTypes {
    fn default() -> Self {
        Self([const { (Vec::new(), Type::VOID) }; _])
    }
}

impl<'a> Parser<'a, '_> {
    /// The line that starts at the cursor, unless the fast path is switched off.
    #[inline(always)]
    fn line(&self) -> Option<Line<'a>> {
        Line::at(&self.text).filter(|_| self.index.has_fast_path)
    }

    /// Reads an instruction up to its attachments, and says whether it ends its block.
    #[inline(always)]
    pub(super) fn fast_instruction(&mut self) -> Option<Result<bool>> {
        let mut line = self.line()?;
        if line.peek() != b'%' {
            return match line.after(b"store ") {
                Some(line) => Some(self.fast_store(line)?.map(|_| false)),
                None => Some(self.fast_branch(line.after(b"br ")?)?.map(|_| true)),
            };
        }
        line.expect(b"%")?;
        let name = line.local_name()?;
        let value = if let Some(line) = line.after(b" = load ") {
            self.fast_load(line)?
        } else if let Some(line) = line.after(b" = getelementptr ") {
            self.fast_address(line)?
        } else if let Some(line) = line.after(b" = alloca ") {
            self.fast_alloca(line)?
        } else {
            self.fast_operation(line.after(b" = ")?)?
        };
        Some(value.and_then(|value| self.define_value(Some(name), value)).map(|_| false))
    }

    #[inline(always)]
    fn fast_load(&mut self, mut line: Line<'a>) -> Option<Result<Value>> {
        let ty = line.scalar_type()?;
        let (address, access) = self.fast_access(line)?;
        Some(self.b.emit(Op::Load(access), ty, &[address]))
    }

    #[inline(always)]
    fn fast_store(&mut self, mut line: Line<'a>) -> Option<Result<Value>> {
        let ty = line.scalar_type()?;
        let stored = self.fast_operand(&mut line, ty)?;
        let (address, access) = self.fast_access(line)?;
        let stored = self.value_of(stored, ty);
        Some(self.b.emit(Op::Store(access), Type::VOID, &[stored, address]))
    }

    /// Reads the end of a load or a store.
    #[inline(always)]
    fn fast_access(&mut self, mut line: Line<'a>) -> Option<(Value, Access)> {
        line.expect(b", ptr %")?;
        let address = self.defined_value(line.local_name()?, Type::PTR)?;
        let align = line.alignment()?;
        self.text.step(line.end()?);
        Some((address, Access::plain(align)))
    }

    #[inline(always)]
    fn fast_alloca(&mut self, line: Line<'a>) -> Option<Result<Value>> {
        let (ty, skipped, mut line) = self.fast_type(line)?;
        let align = line.alignment().filter(|_| self.b.block() == Function::ENTRY)?;
        self.text.step(skipped + line.end()?);
        Some(self.b.slot(ty, 1, align))
    }

    #[inline(always)]
    fn fast_address(&mut self, mut line: Line<'a>) -> Option<Result<Value>> {
        line.eat(b"inbounds ");
        line.eat(b"nuw ");
        let (mut ty, skipped, mut line) = self.fast_type(line)?;
        line.expect(b", ptr %")?;
        let base = self.defined_value(line.local_name()?, Type::PTR)?;
        if line.eat(b", i32 0, i32") {
            let aggregate = self.types.aggregate(ty)?;
            let Shape::Array { element, .. } = aggregate.shape else {
                line.expect(b" ")?;
                let offset = *aggregate.offsets.get(line.few_digits()? as usize)? as i32;
                self.text.step(skipped + line.end()?);
                return Some(self.b.emit(Op::Gep { scale: 0, offset }, Type::PTR, &[base]));
            };
            ty = element;
        } else {
            line.expect(b", i32")?;
        }
        let (index, scale) = (self.fast_operand(&mut line, Type::I32)?, self.types.size(ty) as u32);
        let (op, operands) = match index {
            FastOperand::Local(index) => (Op::Gep { scale, offset: 0 }, &[base, index][..]),
            FastOperand::Constant(index) => {
                (Op::Gep { scale: 0, offset: scale.wrapping_mul(index as u32) as i32 }, &[base][..])
            }
        };
        self.text.step(skipped + line.end()?);
        Some(self.b.emit(op, Type::PTR, operands))
    }

    /// Reads a cast, an `icmp` or a binary operation.
    #[inline(always)]
    fn fast_operation(&mut self, mut line: Line<'a>) -> Option<Result<Value>> {
        if let Some(mut line) = line.after(b"icmp ") {
            let predicate = int_predicate(line.word())?;
            let (_, operands) = self.fast_pair(line)?;
            return Some(self.b.emit(Op::Icmp(predicate), Type::I1, &operands));
        }
        if line.next() == b"call" {
            return None;
        }
        match opcode(line.word())? {
            Opcode::Binary(op) => {
                let flags = line.flags(binary_flags(op))?;
                let (ty, operands) = self.fast_pair(line)?;
                Some(self.b.emit_flagged(Op::Binary(op), ty, &operands, flags))
            }
            Opcode::Cast(op) if op != CastOp::Bitcast => {
                let flags = line.flags(cast_flags(op))?;
                line.expect(b" ")?;
                let from = line.scalar_type()?;
                line.expect(b" %")?;
                let operand = self.defined_value(line.local_name()?, from)?;
                line.expect(b" to ")?;
                let to = line.scalar_type()?;
                self.text.step(line.end()?);
                Some(self.b.emit_flagged(Op::Cast(op), to, &[operand], flags))
            }
            _ => None,
        }
    }

    /// Reads ` type a, b`, which ends an instruction.
    #[inline(always)]
    fn fast_pair(&mut self, mut line: Line<'a>) -> Option<(Type, [Value; 2])> {
        line.expect(b" ")?;
        let ty = line.scalar_type()?;
        let a = self.fast_operand(&mut line, ty)?;
        line.expect(b",")?;
        let b = self.fast_operand(&mut line, ty)?;
        self.text.step(line.end()?);
        Some((ty, [self.value_of(a, ty), self.value_of(b, ty)]))
    }

    #[inline(always)]
    fn fast_branch(&mut self, mut line: Line<'a>) -> Option<Result<Value>> {
        let mark = self.b.f.edges.mark();
        if let Some(mut line) = line.after(b"label ") {
            let target = self.fast_label(&mut line)?;
            self.text.advance(line.len()?);
            let edge = self.edge_to(target);
            return Some(edge.and_then(|()| self.b.emit(Op::Jump(self.b.f.edges.since(mark)), Type::VOID, &[])));
        }
        line.expect(b"i1 %")?;
        let condition = self.defined_value(line.local_name()?, Type::I1)?;
        line.expect(b", label ")?;
        let yes = self.fast_label(&mut line)?;
        line.expect(b", label ")?;
        let no = self.fast_label(&mut line)?;
        self.text.advance(line.len()?);
        let edges = self.edge_to(yes).and_then(|()| self.edge_to(no));
        Some(edges.and_then(|()| self.b.emit(Op::Branch(self.b.f.edges.since(mark)), Type::VOID, &[condition])))
    }

    #[inline(always)]
    fn fast_label(&self, line: &mut Line<'a>) -> Option<(LocalName<'a>, Pos)> {
        let pos = self.b.origin + line.len()? as Pos;
        line.expect(b"%")?;
        line.local_name().filter(|_| line.is_between_tokens()).map(|name| (name, pos))
    }

    /// Reads `[ %value, %block ]` of a phi. Either may be defined later.
    #[inline(always)]
    pub(super) fn fast_incoming(&mut self, ty: Type) -> Option<Result<()>> {
        let (start, mut line) = (self.text.pos(), self.line()?);
        line.expect(b"[ %")?;
        let (value_pos, name) = (start + 2, line.local_name()?);
        line.expect(b", %")?;
        let (from_pos, from) = (start + line.len()? as Pos - 1, line.local_name()?);
        line.expect(b" ]")?;
        self.text.advance(line.len()?);
        Some(self.b.incoming(self.locals.entry(name), ty, value_pos).and_then(|value| {
            let from = self.block_named(from, from_pos)?;
            self.b.add_incoming(value, from, from_pos);
            Ok(())
        }))
    }

    #[inline(always)]
    fn edge_to(&mut self, (name, pos): (LocalName<'a>, Pos)) -> Result<()> {
        let target = self.block_named(name, pos)?;
        self.b.add_edge(target, pos)
    }

    /// Reads `, !dbg !1` or `, !tbaa !1`, if it is the only attachment.
    #[inline(always)]
    pub(super) fn fast_attachment(&mut self) -> Option<()> {
        let mut line = self.line()?;
        let is_location = line.eat(b", !dbg !");
        if !is_location {
            line.expect(b", !tbaa !").filter(|()| !self.b.config().optimizer)?;
        }
        let node = line.digits().filter(|_| line.peek() == b'\n').and_then(|node| self.index.metadata.start(node))?;
        self.text.step(line.end()?);
        if is_location {
            self.b.set_location(node);
        }
        Some(())
    }

    /// Reads a further member that is an integer as LLVM prints it, and gives its offset, bits and size.
    #[inline(always)]
    pub(super) fn fast_element(&mut self, members: &mut MemberWalk, element: Type) -> Option<(u32, u64, usize)> {
        let mut line = self.line().filter(|_| (1..members.count).contains(&members.next))?;
        line.expect(b", ")?;
        line.scalar_type().filter(|&ty| ty == element)?;
        line.expect(b" ")?;
        let bits = line.integer().filter(|_| line.peek() == b',')?;
        self.text.step(line.len()?);
        let (index, size) = (members.next as u32, element.store_size());
        members.next += 1;
        Some((index.wrapping_mul(size), bits & element.mask(), size as usize))
    }

    /// Reads a space, and then a value that is already defined, an integer or `null`.
    #[inline(always)]
    fn fast_operand(&mut self, line: &mut Line<'a>, ty: Type) -> Option<FastOperand> {
        if line.eat(b" %") {
            return self.defined_value(line.local_name()?, ty).map(FastOperand::Local);
        }
        if ty == Type::PTR {
            return line.expect(b" null").map(|()| FastOperand::Constant(0));
        }
        line.expect(b" ").filter(|()| ty.is_int())?;
        Some(FastOperand::Constant(line.integer()? & ty.mask()))
    }

    #[inline(always)]
    fn value_of(&mut self, operand: FastOperand, ty: Type) -> Value {
        match operand {
            FastOperand::Local(value) => value,
            FastOperand::Constant(bits) => self.b.leaf(Op::Const(Bits::new(bits)), ty),
        }
    }

    /// Reads a type in memory. It may be long, so this gives a line to go on with, and how far on that starts.
    #[inline(always)]
    fn fast_type(&mut self, mut line: Line<'a>) -> Option<(Type, usize, Line<'a>)> {
        if let Some(ty) = line.scalar_type() {
            return Some((ty, 0, line));
        }
        let (ty, len) = self.recent_type(line.len()?)?;
        let mut after = self.text;
        after.step(len);
        Some((ty, len, Line::at(&after)?))
    }

    /// The aggregate that stands `offset` bytes on and before a comma, and how far on that comma is.
    fn recent_type(&mut self, offset: usize) -> Option<(Type, usize)> {
        let (before, rest) = (self.text, self.text.rest());
        let written = rest.get(offset..).filter(|written| matches!(written.first(), Some(b'%' | b'[' | b'{')))?;
        // The names of types differ most at their ends.
        let comma = offset + scan::comma_or_line_end(written, 0);
        let tail = u64::from_le_bytes(*rest[..comma].last_chunk()?);
        let slot = FxBuildHasher.hash_one(tail) as usize % self.recent_types.0.len();
        let (ref known, ty) = self.recent_types.0[slot];
        if !known.is_empty() && written.starts_with(known) {
            return Some((ty, offset + known.len() - 1));
        }
        self.text.step(offset);
        let ty = self.sized_type();
        let len = (std::mem::replace(&mut self.text, before).pos() - before.pos()) as usize;
        let ty = ty.ok().filter(|_| rest.get(len) == Some(&b','))?;
        self.recent_types.0[slot] = (rest[offset..=len].to_vec(), ty);
        Some((ty, len))
    }
}

/// Parts of a statement that the general grammar is reading.
impl Parser<'_, '_> {
    /// Nine types in ten are one of a few words, with nothing after it that would make a longer type.
    #[inline(always)]
    pub(super) fn fast_common_type(&mut self) -> Option<Type> {
        let next = self.text.window::<8>().filter(|_| self.index.has_fast_path)?;
        let (ty, len) = match next {
            [b'p', b't', b'r', ..] => (Type::PTR, 3),
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'i', b'8', ..] => (Type::I8, 2),
            [b'i', b'6', b'4', ..] => (Type::I64, 3),
            [b'i', b'1', b'6', ..] => (Type::I16, 3),
            [b'i', b'1', ..] => (Type::I1, 2),
            _ => return None,
        };
        match next[len..] {
            [b' ', b'*' | b'(', ..] | [b' ', b'a', b'd', ..] => return None,
            [b' ', after, ..] if !is_trivia(after) => self.text.step(len + 1),
            [b',' | b')' | b']' | b'>', ..] => self.text.step(len),
            _ => return None,
        }
        Some(ty)
    }

    #[inline(always)]
    pub(super) fn fast_noundef(&mut self) {
        if self.index.has_fast_path {
            self.text.eat_printed(b"noundef ");
        }
    }

    /// Passes what LLVM prints for nearly every reference: `nonnull align 4 dereferenceable(8)`.
    #[inline(always)]
    pub(super) fn fast_promises(&mut self, attrs: &mut ParamAttrs) {
        if !self.index.has_fast_path {
            return;
        }
        attrs.flags.set(ParamFlags::NON_NULL, self.text.eat_printed(b"nonnull "));
        if let Some([start @ .., digit @ (b'1' | b'2' | b'4' | b'8'), b' ']) = self.text.window::<8>()
            && start == b"align "
        {
            attrs.align = stated_alignment((digit - b'0').into());
            self.text.advance(start.len() + 1);
        }
        if let Some(mut line) = Line::at(&self.text)
            && line.eat(b"dereferenceable(")
            && let Some(bytes) = line.digits()
            && line.eat(b")")
            && let Some(len) = line.len()
        {
            attrs.dereferenceable = bytes.min(255) as u8;
            self.text.advance(len);
        }
    }
}

impl NodeStarts<'_> {
    /// A location as LLVM nearly always prints it.
    #[inline]
    pub(super) fn fast_source_location(&self, id: NodeId) -> Option<SourceLocation> {
        #[inline]
        fn after<const N: usize>(text: &mut Lexer, printed: &[u8; N]) -> Option<u32> {
            let (number, end) = text.window().filter(|&found| found == printed).and_then(|_| text.digits_at(N))?;
            text.step(end);
            number.try_into().ok()
        }
        let mut text = self.has_fast_path.then(|| Lexer::new(self.source, id))?;
        text.eat_printed(b"distinct ");
        let line = after(&mut text, b"!DILocation(line: ")?;
        let column = after(&mut text, b", column: ").unwrap_or(0);
        let scope = self.start(after(&mut text, b", scope: !")?)?;
        let inlined_at = match after(&mut text, b", inlinedAt: !") {
            Some(number) => Some(self.start(number)?),
            None => None,
        };
        (text.peek() == b')').then_some(SourceLocation { line, column, scope, inlined_at })
    }
}

impl Index<'_> {
    /// Enters `!7 = !DILocation(...)`. With debug information, most items are these.
    #[inline(always)]
    pub(super) fn fast_location(&mut self, text: &mut Lexer) -> Option<()> {
        let mut line = Line::at(text).filter(|_| self.has_fast_path)?.after(b"!")?;
        let number = line.digits()?;
        let node = line.after(b" = ")?;
        let end = scan::flat_group_end(text.rest(), node.after(b"!DILocation(")?.len()?)?;
        let start = text.pos() + node.len()? as Pos;
        self.metadata.start(number).is_none().then(|| {
            self.metadata.define(number, start);
            text.advance(end);
        })
    }
}
