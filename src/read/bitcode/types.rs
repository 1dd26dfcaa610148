//! The table of types. One that is not supported is a fault only where it is used.

use super::codes::{block, ty};
use super::damaged;
use super::fields::{Fields, entry};
use super::outline::FileOutline;
use crate::construct::{self, UNSIZED};
use crate::ir::{Fault, Pos, Result, Segment, Shape, Type, Types};
use crate::verify;

#[derive(Clone)]
pub struct EncodedSignature {
    pub result: Type,
    /// Those of type `metadata` are [`Type::MARKER`].
    pub parameters: Box<[Type]>,
    pub variadic: bool,
}

#[derive(Clone)]
enum TypeEntry {
    /// An instruction may take or give it.
    Value(Type),
    Other(Type),
    Function(EncodedSignature),
    Refused(Fault),
}

#[derive(Default)]
pub struct TypeTable {
    entries: Vec<TypeEntry>,
    /// The code and the numbers of each record.
    records: Vec<(u64, Pos, Vec<u64>)>,
}

impl TypeTable {
    pub fn read(outline: &FileOutline, types: &Types) -> Result<Self> {
        let mut records = Vec::new();
        outline.each_record(block::TYPES, |code, fields| {
            if !matches!(code, ty::COUNT | ty::STRUCT_NAME) {
                records.push((code, fields.pos, fields.rest.to_vec()));
            }
            Ok(())
        })?;
        // With typed pointers, a struct may come before one that it holds. A cycle leaves this entry in use.
        let holds_itself = TypeEntry::Refused(Fault::unlocated("a type that holds itself is not valid"));
        let (mut table, mut is_seen) =
            (Self { entries: vec![holds_itself; records.len()], records: Vec::new() }, vec![false; records.len()]);
        let mut pending: Vec<_> = (0..records.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, is_ready)) = pending.pop() {
            let (code, pos, ref numbers) = records[index];
            if is_ready {
                let made = table.make(code, Fields { rest: numbers, pos }, types);
                table.entries[index] = made.unwrap_or_else(TypeEntry::Refused);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                pending.push((index, true));
                let unseen = members(code, numbers).iter().filter(|&&member| entry(&is_seen, member) == Some(&false));
                pending.extend(unseen.map(|&member| (member as usize, false)));
            }
        }
        Ok(Self { records, ..table })
    }

    pub fn has_segments(&self) -> bool {
        (0..self.records.len() as u64).any(|id| self.segment(id).is_some())
    }

    /// The segment that a pointer type points into.
    pub fn segment(&self, id: u64) -> Option<Segment> {
        let (code, pos, numbers) = entry(&self.records, id)?;
        construct::segment_of(address_space(*code, numbers), *pos).ok()?
    }

    /// The fields of a struct, the element of an array or vector, or the result and parameters of a function.
    pub fn parts(&self, id: u64) -> &[u64] {
        entry(&self.records, id).map_or(&[], |(code, _, numbers)| members(*code, numbers))
    }

    fn make(&self, code: u64, mut fields: Fields, types: &Types) -> Result<TypeEntry> {
        let pos = fields.pos;
        let refused = |what: &str| Err(Fault::at(pos, format!("{what} is not supported")));
        let members: Result<Vec<Type>> = members(code, fields.rest).iter().map(|&id| self.any(id, pos)).collect();
        let members = members?;
        if members.iter().skip((code == ty::FUNCTION).into()).any(|&member| member == Type::VOID) {
            return Err(Fault::at(pos, "only the result of a function can be void"));
        }
        let first = || members.first().copied().ok_or_else(|| damaged(pos, "this type lacks a part"));
        let ty = match code {
            ty::VOID => Type::VOID,
            ty::HALF => Type::HALF,
            ty::BFLOAT => Type::BFLOAT,
            ty::FLOAT => Type::F32,
            ty::DOUBLE => Type::F64,
            ty::X86_FP80 => Type::F80,
            ty::FP128 => Type::F128,
            ty::LABEL | ty::METADATA | ty::TOKEN | ty::OPAQUE => Type::MARKER,
            ty::INTEGER | ty::BYTE => verify::integer_type(fields.next()?, pos)?,
            ty::POINTER | ty::TYPED_POINTER => {
                construct::segment_of(address_space(code, fields.rest), pos).map(|_| Type::PTR)?
            }
            ty::FUNCTION => {
                let (result, variadic) = (first()?, fields.next()? != 0);
                return Ok(TypeEntry::Function(EncodedSignature { result, parameters: members[1..].into(), variadic }));
            }
            ty::VECTOR if fields.rest.get(2).is_some_and(|&scalable| scalable != 0) => {
                return refused("a scalable vector");
            }
            ty::VECTOR => construct::vector_type(types, first()?, verify::lane_count(fields.next()?, pos)?, pos)?,
            ty::ARRAY | ty::STRUCT | ty::NAMED_STRUCT if members.contains(&UNSIZED) => UNSIZED,
            ty::ARRAY => types.intern(Shape::Array { element: first()?, len: fields.next()? }),
            ty::STRUCT | ty::NAMED_STRUCT => {
                types.intern(Shape::Struct { fields: members.into(), packed: fields.next()? != 0 })
            }
            ty::PPC_FP128 => return refused("the type 'ppc_fp128'"),
            ty::X86_MMX => Type::I64.with_lanes(1),
            ty::X86_AMX => return refused("the type 'x86_amx'"),
            ty::TARGET => return refused("the type 'target'"),
            _ => return Err(fields.unknown("type", code)),
        };
        verify::nesting(types.aggregate(ty).map_or(0, |aggregate| aggregate.depth), pos)?;
        Ok(if verify::value_type(types, ty, pos).is_ok() { TypeEntry::Value(ty) } else { TypeEntry::Other(ty) })
    }

    /// Any type, also `void` and those with no size. It is used at `pos`.
    pub fn any(&self, id: u64, pos: Pos) -> Result<Type> {
        match entry(&self.entries, id) {
            Some(&(TypeEntry::Value(ty) | TypeEntry::Other(ty))) => Ok(ty),
            Some(TypeEntry::Function(_)) => Ok(UNSIZED),
            Some(TypeEntry::Refused(fault)) => Err(Fault::at(pos, fault.message())),
            None => Err(damaged(pos, format!("there is no type {id}"))),
        }
    }

    /// The type of something that an instruction can take or give.
    #[inline(always)]
    pub fn of_value(&self, id: u64, types: &Types, pos: Pos) -> Result<Type> {
        match entry(&self.entries, id) {
            Some(&TypeEntry::Value(ty)) => Ok(ty),
            _ => self.any(id, pos).and_then(|ty| verify::value_type(types, ty, pos).map(|()| ty)),
        }
    }

    /// The type of something in memory.
    #[inline(always)]
    pub fn sized(&self, id: u64, pos: Pos) -> Result<Type> {
        if let Some(&TypeEntry::Value(ty)) = entry(&self.entries, id) {
            return Ok(ty);
        }
        let ty = self.any(id, pos)?;
        construct::sized_type(ty, pos)
    }

    #[inline]
    pub fn function(&self, id: u64, pos: Pos) -> Result<&EncodedSignature> {
        match entry(&self.entries, id) {
            Some(TypeEntry::Function(function)) => Ok(function),
            _ => self.any(id, pos).and_then(|_| Err(damaged(pos, "a function type should stand here"))),
        }
    }
}

/// The types that one is made of. What a pointer points to is none of them.
fn members(code: u64, numbers: &[u64]) -> &[u64] {
    match code {
        ty::ARRAY | ty::VECTOR => numbers.get(1..2),
        ty::STRUCT | ty::NAMED_STRUCT | ty::FUNCTION => numbers.get(1..),
        _ => None,
    }
    .unwrap_or_default()
}

/// Zero for any type but a pointer.
fn address_space(code: u64, numbers: &[u64]) -> u64 {
    let is_pointer = matches!(code, ty::POINTER | ty::TYPED_POINTER);
    numbers.get(usize::from(code == ty::TYPED_POINTER)).filter(|_| is_pointer).copied().unwrap_or(0)
}
