//! What lies inside a type: members, base classes, variants, enumerators, bounds and template parameters.

use gimli::constants::*;
use gimli::write::{AttributeValue, Expression, UnitEntryId};

use super::entries::tag;
use super::unit::{Pending, UnitBuilder};
use crate::debug::expression::{DwarfExpression, SourceExpression, translate};
use crate::ir::metadata::{DiFlags, MdKey, MdKind, MdNode, MdValue, NodeId};
use crate::ir::{Fault, Result};

/// How many typedefs and qualifiers are looked through for the sign of a constant.
const RENAMINGS: usize = 32;

impl<'a> UnitBuilder<'a> {
    /// A node that nothing else refers to. Many types may share it, so each gets an entry of its own.
    fn add_part(&mut self, parent: UnitEntryId, node: &MdNode<'a>) -> Result<UnitEntryId> {
        // Only a type has such lists, which keeps this from recursing.
        if node.reference(MdKey::TemplateParams).is_some() {
            return Err(Fault::at(node.id, "this metadata node cannot have template parameters"));
        }
        let entry = self.unit.add(parent, tag(node)?);
        self.describe(entry, node)?;
        Ok(entry)
    }

    pub fn add_elements(&mut self, entry: UnitEntryId, owner: &MdNode<'a>) -> Result<()> {
        let Some(list) = owner.reference(MdKey::Elements) else { return Ok(()) };
        if self.unit.get(entry).tag() == DW_TAG_variant_part {
            return self.add_variants(entry, owner, list);
        }
        for id in self.metadata.list(list)? {
            let node = self.metadata.node(id)?;
            match node.kind {
                MdKind::Subrange | MdKind::GenericSubrange | MdKind::SubrangeType => _ = self.add_part(entry, &node)?,
                MdKind::Enumerator => {
                    let (enumerator, value) = (self.add_part(entry, &node)?, node.get(MdKey::Value).int());
                    let value = constant(value.unwrap_or(0), node.number(MdKey::IsUnsigned) != 0);
                    self.set(enumerator, DW_AT_const_value, value);
                }
                MdKind::DerivedType if is_stored_inside(&node) => _ = self.add_part(entry, &node)?,
                MdKind::CompositeType if tag(&node)? == DW_TAG_variant_part => {
                    let part = self.unit.add(entry, DW_TAG_variant_part);
                    self.add_elements(part, &node)?;
                }
                // An Objective-C property means nothing here.
                MdKind::Other => {}
                kind if node.reference(MdKey::Scope) == Some(owner.id) && !self.entries.contains_key(&id) => {
                    let member = self.unit.add(entry, tag(&node)?);
                    self.entries.insert(id, (member, kind));
                    self.pending.push(Pending { entry: member, node, has_parent: true });
                }
                _ => _ = self.entry_of(node),
            }
        }
        Ok(())
    }

    /// Each member of a variant part is one variant, and its extra data is the discriminant's value for it.
    fn add_variants(&mut self, entry: UnitEntryId, part: &MdNode<'a>, list: NodeId) -> Result<()> {
        let mut tag_type = None;
        if let Some(id) = part.reference(MdKey::Discriminator) {
            let node = self.member(id)?;
            let discriminant = self.add_part(entry, &node)?;
            self.set(entry, DW_AT_discr, AttributeValue::UnitRef(discriminant));
            tag_type = node.reference(MdKey::BaseType);
        }
        for id in self.metadata.list(list)? {
            let (node, variant) = (self.member(id)?, self.unit.add(entry, DW_TAG_variant));
            if let Some(value) = node.get(MdKey::ExtraData).int().filter(|_| tag_type.is_some()) {
                self.set_constant(variant, DW_AT_discr_value, value, tag_type)?;
            }
            self.add_part(variant, &node)?;
        }
        Ok(())
    }

    fn member(&self, id: NodeId) -> Result<MdNode<'a>> {
        let node = self.metadata.node(id)?;
        if node.kind == MdKind::DerivedType && is_stored_inside(&node) {
            Ok(node)
        } else {
            Err(node.is_not("a member"))
        }
    }

    pub fn describe_derived(&mut self, entry: UnitEntryId, node: &MdNode<'a>) -> Result<()> {
        let (flags, offset, extra) = (DiFlags::of(node), node.number(MdKey::Offset), node.get(MdKey::ExtraData));
        match self.unit.get(entry).tag() {
            DW_TAG_member | DW_TAG_variable if flags.contains(DiFlags::StaticMember) => {
                self.set_flag(entry, DW_AT_external, true);
                self.set_flag(entry, DW_AT_declaration, true);
                if let Some(value) = extra.int() {
                    self.set_constant(entry, DW_AT_const_value, value, node.reference(MdKey::BaseType))?;
                }
            }
            DW_TAG_inheritance if flags.contains(DiFlags::Virtual) => {
                // The base's offset stands this many bytes before where the object's table pointer points.
                let mut place = Expression::new();
                [DW_OP_dup, DW_OP_deref].into_iter().for_each(|op| place.op(op));
                place.op_constu(offset);
                [DW_OP_minus, DW_OP_deref, DW_OP_plus].into_iter().for_each(|op| place.op(op));
                self.set(entry, DW_AT_data_member_location, AttributeValue::Exprloc(place));
                self.set_number(entry, DW_AT_virtuality, DW_VIRTUALITY_virtual.0);
            }
            DW_TAG_member if flags.contains(DiFlags::BitField) => {
                self.set_number(entry, DW_AT_bit_size, node.number(MdKey::Size));
                self.set_number(entry, DW_AT_data_bit_offset, offset);
            }
            DW_TAG_member | DW_TAG_inheritance => self.set_number(entry, DW_AT_data_member_location, offset / 8),
            DW_TAG_ptr_to_member_type => self.set_type(entry, DW_AT_containing_type, extra.node())?,
            DW_TAG_template_alias => self.add_template_parameters(entry, extra.node(), false)?,
            _ => {}
        }
        Ok(())
    }

    pub fn set_bounds(&mut self, entry: UnitEntryId, node: &MdNode) -> Result<()> {
        let keys = [MdKey::LowerBound, MdKey::UpperBound, MdKey::Count, MdKey::Stride];
        for (key, name) in keys.into_iter().zip([DW_AT_lower_bound, DW_AT_upper_bound, DW_AT_count, DW_AT_byte_stride])
        {
            let value = match *node.get(key) {
                // The length is unknown.
                MdValue::Int(-1) if key == MdKey::Count => None,
                MdValue::Int(number) => Some(constant(number, key == MdKey::Count)),
                MdValue::Node(id) => self.computed_bound(id)?,
                _ => None,
            };
            value.into_iter().for_each(|value| self.set(entry, name, value));
        }
        Ok(())
    }

    fn computed_bound(&mut self, id: NodeId) -> Result<Option<AttributeValue>> {
        let node = self.metadata.node(id)?;
        Ok(match node.kind {
            MdKind::GlobalVariable => Some(AttributeValue::UnitRef(self.entry_of(node).0)),
            MdKind::Expression => {
                let (source, mut ops) = (SourceExpression::read(self.metadata, Some(id))?, DwarfExpression::new());
                let is_known = source.ops.iter().all(|&op| translate(op, &mut ops).is_some());
                self.expression(&ops).filter(|_| is_known).map(AttributeValue::Exprloc)
            }
            _ => self.lengths.get(&id).copied().map(AttributeValue::UnitRef),
        })
    }

    pub fn add_template_parameters(&mut self, entry: UnitEntryId, list: Option<NodeId>, in_pack: bool) -> Result<()> {
        let Some(list) = list else { return Ok(()) };
        for id in self.metadata.list(list)? {
            let node = self.metadata.node(id)?;
            if node.kind != MdKind::TemplateTypeParameter {
                node.expect(MdKind::TemplateValueParameter, "a template parameter")?;
            }
            let parameter = self.add_part(entry, &node)?;
            self.set_flag(parameter, DW_AT_default_value, node.number(MdKey::Defaulted) != 0);
            match *node.get(MdKey::Value) {
                MdValue::Null | MdValue::Global(_) => {}
                MdValue::Int(value) => {
                    self.set_constant(parameter, DW_AT_const_value, value, node.reference(MdKey::Type))?
                }
                MdValue::String(ref name) => self.set_string(parameter, DW_AT_GNU_template_name, &**name),
                MdValue::Node(_) if in_pack => return Err(Fault::at(id, "a parameter pack cannot hold another")),
                MdValue::Node(pack) => self.add_template_parameters(parameter, Some(pack), true)?,
            }
        }
        Ok(())
    }

    /// Metadata does not say whether a constant has a sign, but its type does.
    pub fn set_constant(&mut self, entry: UnitEntryId, name: DwAt, value: i128, mut ty: Option<NodeId>) -> Result<()> {
        let (mut encoding, mut bits) = (DW_ATE_signed, 64);
        // So small a number reads the same in every type.
        ty = ty.filter(|_| !(0..128).contains(&value));
        for _ in 0..RENAMINGS {
            let Some(id) = ty else { break };
            let node = self.metadata.node(id)?;
            // What a pointer leads to says nothing of its own bits.
            if matches!(DwTag(node.number(MdKey::Tag) as u16), DW_TAG_pointer_type | DW_TAG_ptr_to_member_type) {
                break;
            }
            if node.kind == MdKind::BasicType {
                (encoding, bits) = (DwAte(node.number(MdKey::Encoding) as u8), node.number(MdKey::Size).clamp(8, 128));
            }
            ty = node.reference(MdKey::BaseType);
        }
        let value = match encoding {
            DW_ATE_float => AttributeValue::Block(value.to_le_bytes()[..bits as usize / 8].to_vec()),
            DW_ATE_signed | DW_ATE_signed_char => constant(value << (128 - bits) >> (128 - bits), false),
            _ => constant(value & (u128::MAX >> (128 - bits)) as i128, true),
        };
        self.set(entry, name, value);
        Ok(())
    }
}

/// A base class or a member that is not static.
fn is_stored_inside(node: &MdNode) -> bool {
    let tag = DwTag(node.number(MdKey::Tag) as u16);
    matches!(tag, DW_TAG_member | DW_TAG_inheritance) && !DiFlags::of(node).contains(DiFlags::StaticMember)
}

fn constant(value: i128, is_unsigned: bool) -> AttributeValue {
    match (u64::try_from(value), i64::try_from(value)) {
        (Ok(value), _) => AttributeValue::Udata(value),
        (_, Ok(value)) if !is_unsigned => AttributeValue::Sdata(value),
        _ => AttributeValue::Block(value.to_le_bytes().to_vec()),
    }
}
