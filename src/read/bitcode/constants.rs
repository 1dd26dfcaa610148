//! A block of constants, decoded. They may refer forward, so each becomes a value only where it is used.

use super::bitstream::{Cursor, Record, Stream};
use super::codes::constant;
use super::damaged;
use super::fields::{Fields, entry, signed};
use super::types::TypeTable;
use crate::ir::{Bits, Fault, GlobalId, InlineAsm, Op, Pool, Pos, Result, Shape, Span, Type, Types};
use crate::print;

#[derive(Clone, Copy)]
pub struct EncodedConstant {
    pub ty: Type,
    /// Its entry in the table of types. A global has none.
    pub type_id: u32,
    pub form: ConstantForm,
}

#[derive(Clone, Copy)]
pub enum ConstantForm {
    Leaf(Op),
    /// A function whose name begins with `llvm.`, which can only be called.
    Intrinsic(GlobalId),
    /// A scalar of more than 64 bits, by its lowest words.
    Wide(Span<u32>),
    /// An array or vector of numbers, each in as many bytes as it takes.
    Packed(Span<u8>),
    /// A vector with one number in every lane, by its lowest words.
    Splat(Span<u32>),
    /// The rest hold the numbers of other constants.
    Members(Span<u32>),
    Address {
        source: Type,
        operands: Span<u32>,
    },
    Operation(Op, Span<u32>),
    /// `dso_local_equivalent` or `no_cfi`.
    Same(u32),
    Label {
        function: u32,
        block: u32,
    },
    Asm(u32),
    /// Its type is a fault where it is used.
    Refused,
}

/// The constants of the module, which begin with its globals, or those of one function.
#[derive(Default)]
pub struct Constants {
    /// The number of the first.
    pub first: u32,
    pub list: Vec<EncodedConstant>,
    pub words: Pool<u32>,
    pub bytes: Pool<u8>,
    pub asms: Vec<InlineAsm>,
    /// The globals that `dso_local_equivalent` names.
    pub local_equivalents: Vec<u32>,
}

impl Constants {
    pub fn reset(&mut self, first: u32) {
        self.first = first;
        self.list.clear();
        self.words.clear();
        self.bytes.clear();
        self.asms.clear();
        self.local_equivalents.clear();
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&EncodedConstant> {
        entry(&self.list, id.wrapping_sub(self.first).into())
    }

    pub fn read(
        &mut self,
        mut cursor: Cursor,
        record: &mut Record,
        stream: Stream,
        table: &TypeTable,
        types: &Types,
    ) -> Result<()> {
        let (mut ty, mut type_id, mut is_refused) = (Type::I32, u32::MAX, false);
        while let Some(code) = cursor.next_record(record)? {
            let mut fields = Fields { rest: &record.numbers, pos: stream.pos_of(record.bit) };
            let form = match code {
                constant::SET_TYPE => {
                    type_id = id(fields.next()?);
                    (ty, is_refused) =
                        table.any(type_id.into(), fields.pos).map_or((Type::VOID, true), |ty| (ty, false));
                    continue;
                }
                _ if is_refused => ConstantForm::Refused,
                constant::INTEGER if ty.is_int() && ty.bits() <= 64 => scalar(signed(fields.next()?) as u64, ty),
                _ => self.form(code, ty, fields, table, types)?,
            };
            self.list.push(EncodedConstant { ty, type_id, form });
        }
        Ok(())
    }

    fn form(
        &mut self,
        code: u64,
        ty: Type,
        mut fields: Fields,
        table: &TypeTable,
        types: &Types,
    ) -> Result<ConstantForm> {
        use ConstantForm::*;
        let is_number = !ty.is_aggregate() && (ty.lane().is_int() || ty.lane().is_float());
        Ok(match code {
            constant::NULL if ty.is_aggregate() || ty.is_vector() => Leaf(Op::Zero),
            constant::NULL if ty.bits() > 64 => Wide(Span::EMPTY),
            constant::NULL => scalar(0, ty),
            constant::UNDEF => Leaf(Op::Undef),
            constant::POISON => Leaf(Op::Poison),
            constant::INTEGER | constant::BYTE if is_number => {
                let number = signed(fields.next()?);
                let sign = std::iter::repeat_n((number >> 63) as u64, ty.bits() as usize / 64);
                self.number(ty, [number as u64].into_iter().chain(sign))
            }
            constant::WIDE_INTEGER | constant::WIDE_BYTE if is_number => {
                self.number(ty, fields.rest.iter().map(|&word| signed(word) as u64))
            }
            // The exponent and most of the significand come first.
            constant::FLOAT if is_number && ty.lane() == Type::F80 => {
                let [high, low] = fields.take()?;
                self.number(ty, [high << 16 | low & 0xffff, high >> 48].into_iter())
            }
            constant::FLOAT if is_number => self.number(ty, fields.rest.iter().copied()),
            constant::AGGREGATE if member_count(ty, types) == Some(fields.rest.len() as u64) => {
                Members(self.ids(fields.rest.iter().copied()))
            }
            constant::STRING | constant::C_STRING | constant::DATA => self.packed(code, ty, fields, types)?,
            constant::BINARY => {
                let [op, a, b] = fields.take()?;
                Operation(Op::Binary(Fields { rest: &[op], ..fields }.binary_op(ty)?.0), self.ids([a, b]))
            }
            constant::CAST => Operation(Op::Cast(fields.cast_op()?), self.ids([fields.take::<2>()?[1]])),
            constant::UNARY => Operation(Op::FNeg, self.ids([fields.take::<2>()?[1]])),
            constant::SELECT => Operation(Op::Select, self.ids(fields.take::<3>()?)),
            constant::EXTRACT_ELEMENT => {
                let [_, vector, _, index] = fields.take()?;
                Operation(Op::ExtractLane, self.ids([vector, index]))
            }
            constant::INSERT_ELEMENT => {
                let [vector, lane, _, index] = fields.take()?;
                Operation(Op::InsertLane, self.ids([vector, lane, index]))
            }
            constant::COMPARE => {
                let [_, a, b] = fields.take()?;
                Operation(fields.comparison()?.0, self.ids([a, b]))
            }
            constant::GEP
            | constant::GEP_OLD
            | constant::INBOUNDS_GEP_OLD
            | constant::INRANGE_GEP
            | constant::INRANGE_GEP_OLD => self.address(code, fields, table)?,
            constant::DSO_LOCAL_EQUIVALENT | constant::NO_CFI => {
                let global = id(fields.take::<2>()?[1]);
                self.local_equivalents.extend((code == constant::DSO_LOCAL_EQUIVALENT).then_some(global));
                Same(global)
            }
            constant::BLOCK_ADDRESS => {
                let [_, function, block] = fields.take()?.map(id);
                Label { function, block }
            }
            constant::INLINE_ASM => self.asm(fields)?,
            constant::AGGREGATE | constant::INTEGER | constant::WIDE_INTEGER | constant::FLOAT => {
                return Err(misfit(ty, types, fields.pos));
            }
            _ => return Err(Fault::at(fields.pos, format!("the kind of constant number {code} is not supported"))),
        })
    }

    fn ids(&mut self, numbers: impl IntoIterator<Item = u64>) -> Span<u32> {
        self.words.collect(numbers.into_iter().map(id))
    }

    /// From its lowest 64-bit words.
    fn number(&mut self, ty: Type, mut words: impl Iterator<Item = u64>) -> ConstantForm {
        if ty.bits() <= 64 && !ty.is_vector() {
            return scalar(words.next().unwrap_or(0), ty);
        }
        let words = self.words.collect(words.flat_map(|word| [word as u32, (word >> 32) as u32]));
        if ty.is_vector() { ConstantForm::Splat(words) } else { ConstantForm::Wide(words) }
    }

    fn packed(&mut self, code: u64, ty: Type, fields: Fields, types: &Types) -> Result<ConstantForm> {
        let terminator = (code == constant::C_STRING).then_some(0);
        let count = (fields.rest.len() + terminator.iter().len()) as u64;
        let element = element_type(ty, types)
            .filter(|&element| (element.is_int() || element.is_float()) && matches!(element.bits(), 8 | 16 | 32 | 64));
        let Some(element) = element.filter(|_| member_count(ty, types) == Some(count)) else {
            return Err(misfit(ty, types, fields.pos));
        };
        let numbers = fields.rest.iter().copied().chain(terminator);
        Ok(ConstantForm::Packed(match element.store_size() as usize {
            1 => self.bytes.collect(numbers.map(|number| number as u8)),
            size => self.bytes.collect(numbers.flat_map(|number| number.to_le_bytes().into_iter().take(size))),
        }))
    }

    fn address(&mut self, code: u64, mut fields: Fields, table: &TypeTable) -> Result<ConstantForm> {
        let source = table.sized(fields.next()?, fields.pos)?;
        if !matches!(code, constant::GEP_OLD | constant::INBOUNDS_GEP_OLD) {
            fields.next()?;
        }
        if code == constant::INRANGE_GEP {
            let bits = fields.next()?;
            fields.pass_range(bits)?;
        }
        // Each operand follows its type.
        let operands = self.ids(fields.rest.iter().copied().skip(1).step_by(2));
        fields.take::<2>().map(|_| ConstantForm::Address { source, operands })
    }

    fn asm(&mut self, mut fields: Fields) -> Result<ConstantForm> {
        let [_, flags] = fields.take()?;
        self.asms.push(InlineAsm {
            template: fields.counted_string()?,
            constraints: String::from_utf8_lossy(&fields.counted_string()?).into_owned(),
            side_effects: flags & 1 != 0,
            align_stack: flags & 2 != 0,
            intel_dialect: flags & 4 != 0,
            may_unwind: flags & 8 != 0,
            operand_types: Vec::new(),
            plan: Default::default(),
        });
        Ok(ConstantForm::Asm(self.asms.len() as u32 - 1))
    }
}

/// A number that is too large for a value stays too large.
#[inline(always)]
pub fn id(number: u64) -> u32 {
    number.min(u32::MAX.into()) as u32
}

#[inline(always)]
fn scalar(bits: u64, ty: Type) -> ConstantForm {
    ConstantForm::Leaf(Op::Const(Bits::new(bits & ty.mask())))
}

/// Of an array or a vector.
pub fn element_type(ty: Type, types: &Types) -> Option<Type> {
    match types.aggregate(ty).map(|aggregate| &aggregate.shape) {
        Some(&Shape::Array { element, .. }) => Some(element),
        Some(Shape::Struct { .. }) => None,
        None => ty.is_vector().then(|| ty.lane()),
    }
}

fn member_count(ty: Type, types: &Types) -> Option<u64> {
    match types.aggregate(ty).map(|aggregate| &aggregate.shape) {
        Some(&Shape::Array { len, .. }) => Some(len),
        Some(Shape::Struct { fields, .. }) => Some(fields.len() as u64),
        None => ty.is_vector().then(|| ty.lanes().into()),
    }
}

#[cold]
fn misfit(ty: Type, types: &Types, pos: Pos) -> Fault {
    damaged(pos, format!("this constant does not fit its type, {}", print::type_name(types, ty)))
}
