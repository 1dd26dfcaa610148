//! Makes the value of a constant, anew for each use as the text reader does, or lays it out as an initialiser.

use smallvec::SmallVec;

use super::constants::{ConstantForm, Constants, EncodedConstant, element_type};
use super::{Decoder, damaged};
use crate::ir::{Data, Fault, GlobalId, Op, Result, Type, Value};
use crate::verify;

/// Constants share their parts, so a few bytes could stand for more values than memory holds. A body or an
/// initialiser may make this many from compound constants, and this many more for each of its bytes.
pub const SPARE_VALUES: usize = 1 << 22;
pub const VALUES_PER_BYTE: usize = 64;

impl Decoder<'_, '_> {
    /// The module's constants, or the function's.
    #[inline(always)]
    pub(super) fn table_of(&self, id: u32) -> &Constants {
        if id < self.constants.first { &self.index.constants } else { &self.constants }
    }

    /// The constant of this number, and the table that holds its parts.
    #[inline(always)]
    pub(super) fn look_up(&self, id: u32) -> Result<(EncodedConstant, &Constants)> {
        let table = self.table_of(id);
        match table.get(id) {
            Some(&constant) => Ok((constant, table)),
            None => Err(damaged(self.b.origin, format!("value {id} is no constant"))),
        }
    }

    #[inline]
    pub(super) fn constant(&mut self, id: u32) -> Result<Value> {
        match self.look_up(id)?.0 {
            EncodedConstant { ty, form: ConstantForm::Leaf(op), .. } if !ty.is_aggregate() && ty.bits() != 0 => {
                Ok(self.b.leaf(op, ty))
            }
            _ => self.compound_constant(id),
        }
    }

    /// A symbol, or null.
    pub(super) fn symbol(&mut self, id: u32) -> Result<Option<GlobalId>> {
        let value = self.constant(id)?;
        self.b.symbol_or_null(value, self.b.origin)
    }

    #[inline(never)]
    fn compound_constant(&mut self, id: u32) -> Result<Value> {
        // Each open constant, and where its operands start among those of all.
        let mut open = SmallVec::<[(u32, usize); 4]>::from_slice(&[(id, 0)]);
        let mut operands = SmallVec::<[Value; 16]>::new();
        while let Some(&(id, base)) = open.last() {
            let (constant, table) = self.look_up(id)?;
            let parts = match &constant.form {
                ConstantForm::Members(parts) | ConstantForm::Operation(_, parts) => &table.words[*parts],
                ConstantForm::Address { operands, .. } => &table.words[*operands],
                ConstantForm::Same(other) => std::slice::from_ref(other),
                _ => &[],
            };
            if let Some(&part) = parts.get(operands.len() - base) {
                verify::nesting(open.len(), self.b.origin)?;
                open.push((part, operands.len()));
                continue;
            }
            let before = self.b.f.insts.len();
            let value = self.close_constant(id, &operands[base..])?;
            self.spare_values = (self.spare_values.checked_sub(1 + self.b.f.insts.len() - before))
                .ok_or_else(|| Fault::at(self.b.origin, "these constants are too large once they are written out"))?;
            operands.truncate(base);
            operands.push(value);
            open.pop();
        }
        Ok(operands[0])
    }

    fn close_constant(&mut self, id: u32, operands: &[Value]) -> Result<Value> {
        let table = if id < self.constants.first { &self.index.constants } else { &self.constants };
        let (EncodedConstant { ty, type_id, form }, b) = (self.look_up(id)?.0, &mut self.b);
        let pos = b.origin;
        if let ConstantForm::Refused = form {
            self.index.types.any(type_id.into(), pos)?;
        }
        verify::value_type(b.types, ty, pos)?;
        let value = match form {
            ConstantForm::Leaf(op) => return Ok(b.leaf(op, ty)),
            ConstantForm::Wide(words) => return Ok(b.f.wide_constant(ty, &table.words[words])),
            ConstantForm::Splat(words) => {
                let lane = b.f.wide_constant(ty.lane(), &table.words[words]);
                return b.splat(lane, ty.lanes());
            }
            ConstantForm::Packed(bytes) => {
                let element = element_type(ty, b.types).expect("a packed constant has elements");
                let numbers = table.bytes[bytes].chunks(element.store_size() as usize).map(little_endian);
                let members: SmallVec<[Value; 16]> = numbers.map(|bits| b.f.constant(element, bits)).collect();
                return b.compose(ty, &members);
            }
            ConstantForm::Members(_) => {
                for (index, &member) in operands.iter().enumerate() {
                    let expected = b.types.member(ty, index as u64).map_or_else(|| ty.lane(), |(member, _)| member);
                    b.expect_type(b.f.ty(member), expected, pos)?;
                }
                return b.compose(ty, operands);
            }
            ConstantForm::Same(_) => operands[0],
            ConstantForm::Label { function, block } => {
                let label = self.index.labels.get(&(function, block));
                b.leaf(
                    Op::Symbol(*label.ok_or_else(|| damaged(pos, "a blockaddress cannot stand here"))?, 0),
                    Type::PTR,
                )
            }
            ConstantForm::Address { source, .. } => b.address(source, operands).map(|it| b.fold_constant(it))?,
            ConstantForm::Operation(op, _) => b.emit(op, ty, operands).map(|it| b.fold_constant(it))?,
            ConstantForm::Intrinsic(_) => return Err(Fault::at(pos, "an intrinsic has no address")),
            ConstantForm::Refused => unreachable!("its type is a fault"),
            ConstantForm::Asm(_) => return Err(Fault::at(pos, "inline assembly can only be called")),
        };
        b.expect_type(b.f.ty(value), ty, pos).map(|()| value)
    }

    /// Lays out a constant of the module.
    pub(super) fn initializer(&mut self, id: u32, ty: Type) -> Result<Data> {
        let (table, pos) = (&self.index.constants, self.b.origin);
        let mut data = self.b.begin_data(ty);
        // Each open aggregate: its members, its type, its offset, and how many members have been placed.
        let mut open = SmallVec::<[(&[u32], Type, u32, u64); 4]>::new();
        let mut next = Some((id, ty, 0));
        loop {
            if let Some((id, ty, offset)) = next {
                let constant = self.look_up(id)?.0;
                self.b.expect_type(constant.ty, ty, pos)?;
                match constant.form {
                    _ if self.b.types.size(ty) == 0 => {}
                    ConstantForm::Leaf(Op::Zero | Op::Undef | Op::Poison) => {}
                    ConstantForm::Members(members) if ty.is_aggregate() => {
                        open.push((&table.words[members], ty, offset, 0))
                    }
                    ConstantForm::Packed(bytes) if ty.is_aggregate() => {
                        let size = element_type(ty, self.b.types).map_or(1, Type::store_size);
                        write_elements(&mut data, offset, &table.bytes[bytes], size);
                    }
                    _ => {
                        self.b.forget_constants();
                        self.spare_values = SPARE_VALUES;
                        let value = self.constant(id)?;
                        self.b.write_constant(value, offset, &mut data, pos)?;
                    }
                }
            }
            let Some((members, ty, base, placed)) = open.last_mut() else { return Ok(data) };
            let member = members.get(*placed as usize).zip(self.b.types.member(*ty, *placed));
            next = member.map(|(&id, (ty, offset))| (id, ty, *base + offset as u32));
            *placed += 1;
            if next.is_none() {
                open.pop();
            }
        }
    }
}

/// A string is written whole. Wider elements are written one by one, so that their zeros take no room.
fn write_elements(data: &mut Data, offset: u32, bytes: &[u8], size: u32) {
    if size == 1 {
        return data.write(offset, bytes);
    }
    for (index, element) in bytes.chunks(size as usize).enumerate() {
        data.write(offset + index as u32 * size, element);
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
