//! Where each kind of metadata record has its fields, and the node that one record stands for.

use super::bitstream::Record;
use super::codes::metadata::TUPLE;
use super::fields::{Fields, signed};
use super::metadata::MetadataScope;
use crate::ir::Result;
use crate::ir::metadata::{MdKey, MdKind, MdNode, MdValue, NodeId};

/// One number of a record, after the first, which holds flags about the record itself.
#[derive(Clone, Copy)]
enum NodeField {
    Number(MdKey),
    /// The number of other metadata, plus one.
    Link(MdKey),
    /// A link if the first number has this bit, as from LLVM 21 on; else a number.
    Extent(MdKey, u64),
    /// Nothing that we use.
    Gap,
}

const DISTINCT_TUPLE: u64 = 5;
const LOCATION: u64 = 7;
const ENUMERATOR: u64 = 14;
const COMPILE_UNIT: u64 = 20;
const NAMESPACE: u64 = 24;
const GLOBAL_VARIABLE: u64 = 27;
const EXPRESSION: u64 = 29;

#[rustfmt::skip]
fn layout(code: u64) -> (MdKind, &'static [NodeField]) {
    use NodeField::{Extent as E, Gap as G, Link as L, Number as N};
    use MdKey::*;
    match code {
        LOCATION => (MdKind::Location, &[N(Line), N(Column), G, L(InlinedAt)]),
        13 => (MdKind::Subrange, &[L(Count), L(LowerBound), L(UpperBound), L(Stride)]),
        45 => (MdKind::GenericSubrange, &[L(Count), L(LowerBound), L(UpperBound), L(Stride)]),
        ENUMERATOR => (MdKind::Enumerator, &[G, L(Name)]),
        15 | 49 => (MdKind::BasicType, &[N(Tag), L(Name), E(Size, 2), N(Align), N(Encoding), N(Flags)]),
        16 => (MdKind::File, &[L(Filename), L(Directory)]),
        17 => (MdKind::DerivedType, &[
            N(Tag), L(Name), L(File), N(Line), L(Scope), L(BaseType), E(Size, 2), N(Align), E(Offset, 2), N(Flags),
            L(ExtraData),
        ]),
        18 => (MdKind::CompositeType, &[
            N(Tag), L(Name), L(File), N(Line), L(Scope), L(BaseType), E(Size, 4), N(Align), E(Offset, 4), N(Flags),
            L(Elements), G, L(ContainingType), L(TemplateParams), G, L(Discriminator),
        ]),
        19 => (MdKind::SubroutineType, &[N(Flags), L(Types), N(CallingConvention)]),
        COMPILE_UNIT => (MdKind::CompileUnit, &[
            G, L(File), L(Producer), G, G, G, G, N(EmissionKind), L(Enums), L(RetainedTypes), G, L(Globals), L(Imports),
        ]),
        21 => (MdKind::Subprogram, &[
            L(Scope), L(Name), L(LinkageName), L(File), N(Line), L(Type), N(ScopeLine), L(ContainingType), N(SpFlags),
            N(VirtualIndex), N(Flags), L(Unit), L(TemplateParams), L(Declaration), L(RetainedNodes),
        ]),
        22 => (MdKind::LexicalBlock, &[L(Scope), L(File), N(Line), N(Column)]),
        23 => (MdKind::LexicalBlockFile, &[L(Scope), L(File), N(Discriminator)]),
        NAMESPACE => (MdKind::Namespace, &[L(Scope), L(Name)]),
        25 => (MdKind::TemplateTypeParameter, &[L(Name), L(Type), N(Defaulted)]),
        26 => (MdKind::TemplateValueParameter, &[N(Tag), L(Name), L(Type), N(Defaulted), L(Value)]),
        GLOBAL_VARIABLE => (MdKind::GlobalVariable, &[
            L(Scope), L(Name), L(LinkageName), L(File), N(Line), L(Type), N(IsLocal), N(IsDefinition), L(Declaration),
            L(TemplateParams), N(Align),
        ]),
        28 => (MdKind::LocalVariable, &[L(Scope), L(Name), L(File), N(Line), L(Type), N(Arg), N(Flags), N(Align)]),
        EXPRESSION => (MdKind::Expression, &[]),
        31 => (MdKind::ImportedEntity, &[N(Tag), L(Scope), L(Entity), N(Line), L(Name), L(File), L(Elements)]),
        32 => (MdKind::Module, &[L(File), L(Scope), L(Name), G, G, G, N(Line)]),
        37 => (MdKind::GlobalVariableExpression, &[L(Var), L(Expr)]),
        40 => (MdKind::Label, &[L(Scope), L(Name), L(File), N(Line), N(Column)]),
        41 => (MdKind::StringType, &[N(Tag), L(Name), G, G, G, E(Size, 2), N(Align), N(Encoding)]),
        44 => (MdKind::CommonBlock, &[L(Scope), L(Declaration), L(Name), L(File), N(Line)]),
        48 => (MdKind::SubrangeType, &[
            L(Name), L(File), N(Line), L(Scope), E(Size, 2), N(Align), N(Flags), L(BaseType), L(LowerBound),
            L(UpperBound), L(Stride),
        ]),
        TUPLE | DISTINCT_TUPLE => (MdKind::Tuple, &[]),
        _ => (MdKind::Other, &[]),
    }
}

impl<'a> MetadataScope<'a, '_> {
    pub fn node(&self, id: NodeId, code: u64, record: &Record) -> Result<MdNode<'a>> {
        let (kind, layout) = layout(code);
        let (mut node, mut fields) = (MdNode::new(id, kind), Fields { rest: &record.numbers, pos: id });
        if kind == MdKind::Tuple {
            for &link in fields.rest {
                node.fields.push((MdKey::Operand, self.link(link, id)?));
            }
            return Ok(node);
        }
        let header = fields.optional();
        for (&field, &number) in layout.iter().zip(fields.rest).filter(|&(_, &number)| number != 0) {
            node.fields.push(match field {
                NodeField::Link(key) => (key, self.link(number, id)?),
                NodeField::Extent(key, bit) if header & bit != 0 => (key, self.link(number, id)?),
                NodeField::Number(key) | NodeField::Extent(key, _) => (key, MdValue::Int(number.into())),
                NodeField::Gap => continue,
            });
        }
        let mut add = |key, number: i128| node.fields.push((key, MdValue::Int(number)));
        match code {
            EXPRESSION => fields.rest.iter().for_each(|&operand| add(MdKey::Operand, operand.into())),
            NAMESPACE => add(MdKey::ExportSymbols, (header >> 1 & 1).into()),
            // Unlike the other fields, `isDefinition` is true when it is absent.
            GLOBAL_VARIABLE if fields.rest.get(7) == Some(&0) => add(MdKey::IsDefinition, 0),
            // From LLVM 22 on, the top bit marks a name of DWARF 6.
            COMPILE_UNIT => match fields.next()? {
                language if language >> 63 == 0 => add(MdKey::Language, language.into()),
                name => add(MdKey::SourceLanguageName, (name as u16).into()),
            },
            ENUMERATOR => {
                let is_unsigned = header & 2 != 0;
                add(MdKey::IsUnsigned, is_unsigned.into());
                add(MdKey::Value, enumerator_value(header, fields, is_unsigned)?);
            }
            // It cannot be absent, so it is not counted from one.
            LOCATION => node.fields.push((MdKey::Scope, MdValue::Node(self.id(fields.take::<3>()?[2], id)?))),
            _ => {}
        }
        Ok(node)
    }
}

fn enumerator_value(header: u64, mut fields: Fields, is_unsigned: bool) -> Result<i128> {
    const HAS_WIDTH: u64 = 4;
    let [first, _name] = fields.take()?;
    let (bits, words) =
        if header & HAS_WIDTH != 0 { (first, [fields.optional(), fields.optional()]) } else { (64, [first, 0]) };
    let [low, high] = words.map(|word| u128::from(signed(word) as u64));
    let spare = 128 - bits.clamp(1, 128);
    let shifted = (high << 64 | low) << spare;
    Ok(if is_unsigned { (shifted >> spare) as i128 } else { shifted as i128 >> spare })
}
