//! The syntax of each instruction. What it means is in [`crate::construct`].

use smallvec::SmallVec;

use super::Parser;
use super::lexer::Lexer;
use super::locals::LocalName;
use super::types::is_byte_type;
use crate::construct::{FAST_MATH, IN_SEGMENT, PhiValue, binary_flags, cast_flags, float_predicate};
use crate::ir::{
    BinaryOp, CastOp, Clause, Edge, Fault, Flags, FloatPredicate, FuncletPad, IntPredicate, LandingPad, Op, Pos,
    Result, Span, Type, Value,
};
use crate::print;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opcode {
    Binary(BinaryOp),
    Cast(CastOp),
    FNeg,
    Icmp,
    Fcmp,
    Select,
    Freeze,
    Phi,
    Alloca,
    Load,
    Store,
    GetElementPtr,
    AtomicRmw,
    CmpXchg,
    Fence,
    ExtractValue,
    InsertValue,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    Call,
    Tail,
    MustTail,
    NoTail,
    VaArg,
    LandingPad,
    Pad(FuncletPad),
    // The terminators.
    Br,
    Switch,
    IndirectBr,
    Invoke,
    CallBr,
    Ret,
    Resume,
    CatchRet,
    CleanupRet,
    Unreachable,
}

impl Opcode {
    #[inline(always)]
    pub fn ends_block(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Br | Switch
                | IndirectBr
                | Invoke
                | CallBr
                | Ret
                | Resume
                | Unreachable
                | Pad(FuncletPad::Switch)
                | CatchRet
                | CleanupRet
        )
    }
}

pub fn is_opcode(word: &[u8]) -> bool {
    opcode(word).is_some()
}

/// Reads an opcode, unless the word is a label.
#[inline(always)]
pub fn read_opcode(text: &mut Lexer) -> Option<Opcode> {
    opcode(text.word()).filter(|_| text.peek() != b':')
}

#[inline]
pub fn opcode(word: &[u8]) -> Option<Opcode> {
    use {BinaryOp::*, CastOp::*, Opcode::*};
    Some(match word {
        b"add" => Binary(Add),
        b"sub" => Binary(Sub),
        b"mul" => Binary(Mul),
        b"udiv" => Binary(UDiv),
        b"sdiv" => Binary(SDiv),
        b"urem" => Binary(URem),
        b"srem" => Binary(SRem),
        b"and" => Binary(And),
        b"or" => Binary(Or),
        b"xor" => Binary(Xor),
        b"shl" => Binary(Shl),
        b"lshr" => Binary(LShr),
        b"ashr" => Binary(AShr),
        b"fadd" => Binary(FAdd),
        b"fsub" => Binary(FSub),
        b"fmul" => Binary(FMul),
        b"fdiv" => Binary(FDiv),
        b"frem" => Binary(FRem),
        b"trunc" => Cast(Trunc),
        b"zext" => Cast(ZExt),
        b"sext" => Cast(SExt),
        b"fptrunc" => Cast(FpTrunc),
        b"fpext" => Cast(FpExt),
        b"fptoui" => Cast(FpToUi),
        b"fptosi" => Cast(FpToSi),
        b"uitofp" => Cast(UiToFp),
        b"sitofp" => Cast(SiToFp),
        b"ptrtoint" | b"ptrtoaddr" => Cast(PtrToInt),
        b"inttoptr" => Cast(IntToPtr),
        b"bitcast" | b"addrspacecast" => Cast(Bitcast),
        b"fneg" => FNeg,
        b"icmp" => Icmp,
        b"fcmp" => Fcmp,
        b"select" => Select,
        b"freeze" => Freeze,
        b"phi" => Phi,
        b"alloca" => Alloca,
        b"load" => Load,
        b"store" => Store,
        b"getelementptr" => GetElementPtr,
        b"atomicrmw" => AtomicRmw,
        b"cmpxchg" => CmpXchg,
        b"fence" => Fence,
        b"extractvalue" => ExtractValue,
        b"insertvalue" => InsertValue,
        b"extractelement" => ExtractElement,
        b"insertelement" => InsertElement,
        b"shufflevector" => ShuffleVector,
        b"call" => Call,
        b"tail" => Tail,
        b"musttail" => MustTail,
        b"notail" => NoTail,
        b"va_arg" => VaArg,
        b"landingpad" => LandingPad,
        b"br" => Br,
        b"switch" => Switch,
        b"indirectbr" => IndirectBr,
        b"invoke" => Invoke,
        b"callbr" => CallBr,
        b"ret" => Ret,
        b"resume" => Resume,
        b"catchswitch" => Pad(FuncletPad::Switch),
        b"catchpad" => Pad(FuncletPad::Catch),
        b"cleanuppad" => Pad(FuncletPad::Cleanup),
        b"catchret" => CatchRet,
        b"cleanupret" => CleanupRet,
        b"unreachable" => Unreachable,

        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    /// Reads what follows the opcode. The value, if there is one, is new, and was the last to be made.
    #[inline(always)]
    pub(super) fn instruction(&mut self, opcode: Opcode) -> Result<Option<Value>> {
        let value = match opcode {
            Opcode::Load => self.load(),
            Opcode::Store => self.store(),
            Opcode::GetElementPtr => self.get_element_ptr(),
            Opcode::Alloca => self.alloca(),
            Opcode::Br => self.branch(),
            Opcode::Binary(op) => self.binary(op),
            Opcode::Cast(op) => self.cast(op),
            Opcode::Icmp => {
                let (flags, predicate) = (self.flags(Flags::SAMESIGN), self.int_predicate()?);
                let (_, operands) = self.operand_pair()?;
                self.b.compare(Op::Icmp(predicate), operands, flags)
            }
            Opcode::Call | Opcode::Tail | Opcode::MustTail | Opcode::NoTail | Opcode::Invoke | Opcode::CallBr => {
                return self.call(opcode);
            }
            _ => self.rare_instruction(opcode),
        };
        value.map(Some)
    }

    fn rare_instruction(&mut self, opcode: Opcode) -> Result<Value> {
        match opcode {
            Opcode::Ret => self.ret(),
            Opcode::Switch => self.switch(),
            Opcode::IndirectBr => {
                let address = self.operand()?;
                self.text.expect(b',')?;
                let mark = self.b.f.edges.mark();
                self.edge_list()?;
                self.b.emit(Op::IndirectBranch(self.b.f.edges.since(mark)), Type::VOID, &[address])
            }
            Opcode::Unreachable => self.b.emit(Op::Unreachable, Type::VOID, &[]),
            Opcode::Resume => self.operands().and_then(|[pair]| self.b.emit(Op::Resume, Type::VOID, &[pair])),
            Opcode::Fcmp => {
                let (flags, predicate) = (self.flags(FAST_MATH), self.float_predicate()?);
                let (_, operands) = self.operand_pair()?;
                self.b.compare(Op::Fcmp(predicate), operands, flags)
            }
            Opcode::FNeg => {
                let (flags, operand) = (self.flags(FAST_MATH), self.operand()?);
                self.b.emit_flagged(Op::FNeg, self.b.f.ty(operand), &[operand], flags)
            }
            Opcode::Select => {
                let (flags, operands) = (self.flags(FAST_MATH), self.operands::<3>()?);
                self.b.emit_flagged(Op::Select, self.b.f.ty(operands[1]), &operands, flags)
            }
            Opcode::Freeze => self.operands().and_then(|[value]| self.b.emit(Op::Freeze, self.b.f.ty(value), &[value])),
            Opcode::AtomicRmw => self.atomic_rmw(),
            Opcode::CmpXchg => self.compare_exchange(),
            Opcode::Fence => self.fence(),
            Opcode::ExtractValue => self.extract_value(),
            Opcode::InsertValue => self.insert_value(),
            Opcode::ExtractElement => self.operands().and_then(|operands| self.b.extract_lane(operands)),
            Opcode::InsertElement => {
                let operands = self.operands::<3>()?;
                self.b.emit(Op::InsertLane, self.b.f.ty(operands[0]), &operands)
            }
            Opcode::ShuffleVector => self.operands().and_then(|operands| self.b.shuffle(operands)),
            Opcode::VaArg => {
                let (list, None) = self.pointer()? else {
                    return Err(Fault::at(self.b.origin, IN_SEGMENT));
                };
                self.text.expect(b',')?;
                self.value_type().and_then(|ty| self.b.emit(Op::VaArg, ty, &[list]))
            }
            Opcode::LandingPad => self.landing_pad(),
            Opcode::Pad(kind) => self.funclet_pad(kind),
            Opcode::CatchRet => self.catch_return(),
            Opcode::CleanupRet => self.cleanup_return(),
            _ => unreachable!("the commoner instructions are read elsewhere"),
        }
    }

    /// A local or a constant, of a type that has been read.
    #[inline(always)]
    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.text.peek() == b'%' { self.local_value(ty) } else { self.constant(ty) }
    }

    /// A type and a value.
    #[inline]
    pub(super) fn operand(&mut self) -> Result<Value> {
        let ty = self.value_type()?;
        self.value(ty)
    }

    #[inline(always)]
    pub(super) fn operands<const N: usize>(&mut self) -> Result<[Value; N]> {
        let mut operands = [self.operand()?; N];
        for operand in &mut operands[1..] {
            self.text.expect(b',')?;
            *operand = self.operand()?;
        }
        Ok(operands)
    }

    /// One type, and two values of it.
    fn operand_pair(&mut self) -> Result<(Type, [Value; 2])> {
        let ty = self.value_type()?;
        let a = self.value(ty)?;
        self.text.expect(b',')?;
        Ok((ty, [a, self.value(ty)?]))
    }

    /// Reads the flags that stand next, as far as `allowed` has them.
    #[inline(always)]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        // No flag begins as the common types do.
        if matches!(self.text.peek(), b'i' | b'p' | b'v' | b'<') { Flags::empty() } else { self.flag_words(allowed) }
    }

    fn flag_words(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        loop {
            let word = self.text.peek_word();
            let flag = match word {
                b"nsw" => Flags::NSW,
                b"nuw" => Flags::NUW,
                b"exact" => Flags::EXACT,
                b"disjoint" => Flags::DISJOINT,
                b"nneg" => Flags::NNEG,
                b"samesign" => Flags::SAMESIGN,
                b"nnan" => Flags::NNAN,
                b"ninf" => Flags::NINF,
                b"nsz" => Flags::NSZ,
                b"reassoc" => Flags::REASSOC,
                b"fast" => FAST_MATH,
                b"arcp" | b"contract" | b"afn" if allowed.contains(FAST_MATH) => Flags::empty(),
                _ => return flags,
            };
            if !allowed.contains(flag) {
                return flags;
            }
            flags |= flag;
            self.text.advance(word.len());
        }
    }

    pub(super) fn int_predicate(&mut self) -> Result<IntPredicate> {
        let before = self.text;
        int_predicate(self.text.word()).ok_or_else(|| before.expected("an integer predicate, such as 'eq' or 'slt'"))
    }

    pub(super) fn float_predicate(&mut self) -> Result<FloatPredicate> {
        let before = self.text;
        float_predicate(self.text.word()).ok_or_else(|| before.expected("a float predicate, such as 'oeq' or 'ult'"))
    }

    fn binary(&mut self, op: BinaryOp) -> Result<Value> {
        let flags = self.flags(binary_flags(op));
        let (ty, operands) = self.operand_pair()?;
        self.b.emit_flagged(Op::Binary(op), ty, &operands, flags)
    }

    fn cast(&mut self, op: CastOp) -> Result<Value> {
        let flags = self.flags(cast_flags(op));
        let (source, operand) = (self.text, self.operand()?);
        self.text.expect_word("to")?;
        let (target, to) = (self.text, self.value_type()?);
        if op == CastOp::Bitcast && (is_byte_type(source) || is_byte_type(target)) {
            return self.b.byte_cast(operand, to);
        }
        self.b.cast(op, operand, to, flags)
    }

    /// Reads `label %name`, and adds an edge to it from the current block.
    #[inline]
    pub(super) fn edge(&mut self) -> Result<()> {
        self.text.expect_word("label")?;
        let (pos, target) = (self.text.pos(), self.local_block()?);
        self.b.add_edge(target, pos)
    }

    pub(super) fn phi(&mut self, name: Option<LocalName<'a>>) -> Result<()> {
        let mark = self.b.begin_phi()?;
        self.flags(Flags::all());
        let ty = self.value_type()?;
        let mut more = self.text.peek() == b'[';
        while more {
            self.fast_incoming(ty).unwrap_or_else(|| self.incoming(ty))?;
            more = self.text.eat_operand_comma();
        }
        self.b.end_phi(mark, ty, self.locals.defined_entry(name, self.b.origin)?)
    }

    fn incoming(&mut self, ty: Type) -> Result<()> {
        self.text.expect(b'[')?;
        let value = if self.text.peek() == b'%' {
            let (pos, name) = (self.text.pos(), LocalName::read(&mut self.text)?);
            self.b.incoming(self.locals.entry(name), ty, pos)?
        } else {
            PhiValue::constant(self.constant(ty)?)
        };
        self.text.expect(b',')?;
        let (pos, from) = (self.text.pos(), self.local_block()?);
        self.text.expect(b']')?;
        self.b.add_incoming(value, from, pos);
        Ok(())
    }

    fn branch(&mut self) -> Result<Value> {
        let mark = self.b.f.edges.mark();
        if self.text.peek() == b'l' {
            self.edge()?;
            return self.b.emit(Op::Jump(self.b.f.edges.since(mark)), Type::VOID, &[]);
        }
        let condition = self.operand()?;
        for _ in 0..2 {
            self.text.expect(b',')?;
            self.edge()?;
        }
        self.b.emit(Op::Branch(self.b.f.edges.since(mark)), Type::VOID, &[condition])
    }

    fn switch(&mut self) -> Result<Value> {
        let mark = self.b.f.edges.mark();
        let mut operands = SmallVec::<[Value; 16]>::from_slice(&[self.operand()?]);
        self.text.expect(b',')?;
        self.edge()?;
        self.text.expect(b'[')?;
        while !self.text.eat(b']') {
            let (pos, ty) = (self.text.pos(), self.value_type()?);
            let case = self.constant(ty)?;
            self.b.f[case].pos = pos;
            operands.push(case);
            self.text.expect(b',')?;
            self.edge()?;
        }
        self.b.emit(Op::Switch(self.b.f.edges.since(mark)), Type::VOID, &operands)
    }

    /// Reads `[label %a, label %b]`.
    pub(super) fn edge_list(&mut self) -> Result<()> {
        self.text.expect(b'[')?;
        let mark = self.b.f.edges.mark();
        while self.text.next_item(self.b.f.edges.mark() == mark, b']')? {
            self.edge()?;
        }
        Ok(())
    }

    /// Reads where an `invoke` or a `callbr` goes on, and ends the block.
    pub(super) fn call_edges(&mut self, opcode: Opcode) -> Result<()> {
        let mark = self.b.f.edges.mark();
        self.text.expect_word("to")?;
        self.edge()?;
        let op: fn(Span<Edge>) -> Op = if opcode == Opcode::Invoke {
            self.text.expect_word("unwind")?;
            self.edge()?;
            Op::Invoked
        } else {
            self.edge_list()?;
            Op::AsmJumped
        };
        self.b.emit(op(self.b.f.edges.since(mark)), Type::VOID, &[]).map(drop)
    }

    fn ret(&mut self) -> Result<Value> {
        let (pos, ty) = (self.text.pos(), self.ty()?);
        if ty != self.b.f.return_type {
            let [found, expected] = [ty, self.b.f.return_type].map(|ty| print::type_name(self.types, ty));
            return Err(Fault::at(pos, format!("this returns {found}, but the function's result type is {expected}")));
        }
        let value = if ty == Type::VOID { None } else { Some(self.value(ty)?) };
        self.b.emit(Op::Return, Type::VOID, value.as_slice())
    }

    /// Reads `, index` once or more, and gives each with where it stands.
    fn member_path(&mut self) -> Result<SmallVec<[(u64, Pos); 4]>> {
        let mut path = SmallVec::new();
        while self.text.eat_operand_comma() {
            let pos = self.text.pos();
            path.push((self.text.number()?, pos));
        }
        if path.is_empty() { Err(self.text.expected("',' and an index")) } else { Ok(path) }
    }

    fn extract_value(&mut self) -> Result<Value> {
        let (whole, path) = (self.operand()?, self.member_path()?);
        self.b.extract_value(whole, &path)
    }

    fn insert_value(&mut self) -> Result<Value> {
        let ([whole, member], path) = (self.operands()?, self.member_path()?);
        self.b.insert_value(whole, member, &path)
    }

    fn landing_pad(&mut self) -> Result<Value> {
        let ty = self.value_type()?;
        let mut pad = LandingPad { cleanup: self.text.eat_word("cleanup"), ..LandingPad::default() };
        while self.text.ahead(self.text.peek_word().len()) != b':' {
            if self.text.eat_word("catch") {
                pad.clauses.push(Clause::Catch(self.symbol_operand()?));
            } else if self.text.eat_word("filter") {
                let (pos, list) = (self.text.pos(), self.operand()?);
                pad.clauses.push(self.b.filter(list, pos)?);
            } else {
                break;
            }
        }
        self.b.landing_pad(pad, ty)
    }
}

#[inline(always)]
pub fn int_predicate(word: &[u8]) -> Option<IntPredicate> {
    Some(match word {
        b"eq" => IntPredicate::Eq,
        b"ne" => IntPredicate::Ne,
        b"ult" => IntPredicate::Ult,
        b"ule" => IntPredicate::Ule,
        b"ugt" => IntPredicate::Ugt,
        b"uge" => IntPredicate::Uge,
        b"slt" => IntPredicate::Slt,
        b"sle" => IntPredicate::Sle,
        b"sgt" => IntPredicate::Sgt,
        b"sge" => IntPredicate::Sge,
        _ => return None,
    })
}
