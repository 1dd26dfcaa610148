//! Fills in the entries of types, namespaces and declarations.

use gimli::constants::*;
use gimli::write::{AttributeValue, Expression, UnitEntryId};

use super::unit::{Pending, UnitBuilder};
use crate::ir::Result;
use crate::ir::metadata::{DiFlags, MdKey, MdKind, MdNode, MdValue, NodeId, SpFlags};

/// The flags that are attributes with no value.
const FLAGS: [(DiFlags, DwAt); 10] = [
    (DiFlags::FwdDecl, DW_AT_declaration),
    (DiFlags::Artificial, DW_AT_artificial),
    (DiFlags::Explicit, DW_AT_explicit),
    (DiFlags::Prototyped, DW_AT_prototyped),
    (DiFlags::Vector, DW_AT_GNU_vector),
    (DiFlags::LValueReference, DW_AT_reference),
    (DiFlags::RValueReference, DW_AT_rvalue_reference),
    (DiFlags::ExportSymbols, DW_AT_export_symbols),
    (DiFlags::NoReturn, DW_AT_noreturn),
    (DiFlags::EnumClass, DW_AT_enum_class),
];

/// Those that are one value of an attribute.
const CHOICES: [(DiFlags, DwAt, u8); 4] = [
    (DiFlags::TypePassByValue, DW_AT_calling_convention, DW_CC_pass_by_value.0),
    (DiFlags::TypePassByReference, DW_AT_calling_convention, DW_CC_pass_by_reference.0),
    (DiFlags::BigEndian, DW_AT_endianity, DW_END_big.0),
    (DiFlags::LittleEndian, DW_AT_endianity, DW_END_little.0),
];

/// What an entry says about the parameters of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameters {
    Types,
    /// They are its variables.
    Omitted,
}

/// Few entries have more, so their lists need not grow.
const ATTRIBUTES: usize = 6;

impl<'a> UnitBuilder<'a> {
    pub fn describe_pending(&mut self) -> Result<()> {
        while let Some(Pending { entry, node, has_parent }) = self.pending.pop() {
            if !has_parent {
                // The definition of a member stands outside its class.
                let is_outside = node.reference(MdKey::Declaration).is_some();
                let parent = self.context(node.reference(MdKey::Scope).filter(|_| !is_outside))?;
                self.unit.add_reserved(entry, parent, tag(&node)?);
            }
            self.describe(entry, &node)?;
        }
        Ok(())
    }

    pub fn describe(&mut self, entry: UnitEntryId, node: &MdNode<'a>) -> Result<()> {
        if node.fields.len() > 4 {
            self.unit.get_mut(entry).reserve(ATTRIBUTES + 2 * usize::from(node.kind == MdKind::Subprogram));
        }
        let declaration = node.reference(MdKey::Declaration);
        match declaration {
            Some(declaration) => self.set_reference(entry, DW_AT_specification, declaration)?,
            None => self.set_string(entry, DW_AT_name, node.string(MdKey::Name)),
        }
        self.set_string(entry, DW_AT_linkage_name, node.string(MdKey::LinkageName));
        self.set_source(entry, node.reference(MdKey::File), node.number(MdKey::Line) as u32)?;
        if node.kind != MdKind::Subprogram {
            self.set_type(entry, DW_AT_type, node.reference(MdKey::BaseType).or(node.reference(MdKey::Type)))?;
        }
        self.set_flags(entry, node);
        let (encoding, align_bytes) = (node.number(MdKey::Encoding), node.number(MdKey::Align) / 8);
        for (name, number) in [(DW_AT_encoding, encoding), (DW_AT_alignment, align_bytes)] {
            if number != 0 {
                self.set_number(entry, name, number);
            }
        }
        self.set_type(entry, DW_AT_containing_type, node.reference(MdKey::ContainingType))?;
        self.add_template_parameters(entry, node.reference(MdKey::TemplateParams), false)?;
        match node.kind {
            MdKind::Subprogram => self.describe_subprogram(entry, node),
            MdKind::SubroutineType => self.add_signature(entry, node, Parameters::Types),
            MdKind::DerivedType => self.describe_derived(entry, node),
            MdKind::Subrange | MdKind::GenericSubrange | MdKind::SubrangeType => self.set_bounds(entry, node),
            MdKind::CompositeType => {
                self.set_size(entry, node);
                self.add_elements(entry, node)
            }
            MdKind::ImportedEntity => {
                self.set_reference(entry, DW_AT_import, node.required(MdKey::Entity, "an entity")?)
            }
            MdKind::GlobalVariable if declaration.is_none() => {
                self.set_flag(entry, DW_AT_external, node.number(MdKey::IsLocal) == 0);
                self.set_flag(entry, DW_AT_declaration, *node.get(MdKey::IsDefinition) == MdValue::Int(0));
                Ok(())
            }
            _ => {
                self.set_flag(entry, DW_AT_export_symbols, node.number(MdKey::ExportSymbols) != 0);
                self.set_size(entry, node);
                Ok(())
            }
        }
    }

    fn set_reference(&mut self, entry: UnitEntryId, name: DwAt, node: NodeId) -> Result<()> {
        let (target, _) = self.entry(node)?;
        self.set(entry, name, AttributeValue::UnitRef(target));
        Ok(())
    }

    fn set_flags(&mut self, entry: UnitEntryId, node: &MdNode) {
        let mut flags = DiFlags::of(node);
        if flags.is_empty() {
            return;
        }
        // On a base class, this bit is part of another flag.
        if node.kind == MdKind::DerivedType {
            flags -= DiFlags::FwdDecl;
        }
        FLAGS.iter().for_each(|&(flag, name)| self.set_flag(entry, name, flags.contains(flag)));
        for &(_, name, value) in CHOICES.iter().filter(|row| flags.contains(row.0)) {
            self.set_number(entry, name, value);
        }
        let access = match flags & DiFlags::Public {
            DiFlags::Public => DW_ACCESS_public,
            DiFlags::Protected => DW_ACCESS_protected,
            DiFlags::Private => DW_ACCESS_private,
            _ => return,
        };
        self.set_number(entry, DW_AT_accessibility, access.0);
    }

    fn set_size(&mut self, entry: UnitEntryId, node: &MdNode) {
        let (bits, flags) = (node.number(MdKey::Size), DiFlags::of(node));
        let has_size = match self.unit.get(entry).tag() {
            DW_TAG_structure_type | DW_TAG_class_type | DW_TAG_union_type => !flags.contains(DiFlags::FwdDecl),
            DW_TAG_base_type => true,
            DW_TAG_array_type => flags.contains(DiFlags::Vector),
            DW_TAG_variant_part => false,
            _ => bits != 0,
        };
        if has_size {
            self.set_number(entry, DW_AT_byte_size, bits.div_ceil(8));
        }
    }

    fn describe_subprogram(&mut self, entry: UnitEntryId, node: &MdNode<'a>) -> Result<()> {
        let flags = SpFlags::of(node);
        let is_definition = flags.contains(SpFlags::Definition);
        if let Some(signature) = node.reference(MdKey::Type) {
            let signature = self.metadata.node(signature)?;
            signature.expect(MdKind::SubroutineType, "the type of a function")?;
            self.add_signature(entry, &signature, if is_definition { Parameters::Omitted } else { Parameters::Types })?;
        }
        self.set_flag(entry, DW_AT_declaration, !is_definition);
        self.set_flag(entry, DW_AT_external, !flags.contains(SpFlags::LocalToUnit));
        self.set_flag(entry, DW_AT_main_subprogram, flags.contains(SpFlags::MainSubprogram));
        self.set_flag(entry, DW_AT_deleted, flags.contains(SpFlags::Deleted));
        let virtuality = (flags & (SpFlags::Virtual | SpFlags::PureVirtual)).bits();
        if virtuality != 0 {
            let mut place = Expression::new();
            place.op(DW_OP_constu);
            // gimli would write a small index as a literal, which gdb does not look for.
            let index = gimli::leb128::write::Leb128::unsigned(node.number(MdKey::VirtualIndex));
            index.bytes().iter().for_each(|&byte| place.op(DwOp(byte)));
            self.set_number(entry, DW_AT_virtuality, virtuality);
            self.set(entry, DW_AT_vtable_elem_location, AttributeValue::Exprloc(place));
        }
        Ok(())
    }

    /// The first of a signature's types is the result. A null after it stands for `...`.
    fn add_signature(&mut self, entry: UnitEntryId, signature: &MdNode, parameters: Parameters) -> Result<()> {
        let convention = signature.number(MdKey::CallingConvention);
        if convention > DW_CC_normal.0.into() {
            self.set_number(entry, DW_AT_calling_convention, convention);
        }
        let Some(types) = signature.reference(MdKey::Types) else { return Ok(()) };
        let types = self.metadata.node(types)?;
        types.expect(MdKind::Tuple, "a list")?;
        let mut types = types.operands().map(MdValue::node);
        self.set_type(entry, DW_AT_type, types.next().flatten())?;
        for (index, ty) in types.enumerate() {
            match (ty, parameters) {
                (None, Parameters::Types) => _ = self.unit.add(entry, DW_TAG_unspecified_parameters),
                (None, Parameters::Omitted) => _ = self.variadic.insert(entry),
                (Some(_), Parameters::Omitted) => {}
                (Some(id), Parameters::Types) => {
                    let parameter = self.unit.add(entry, DW_TAG_formal_parameter);
                    self.set_type(parameter, DW_AT_type, ty)?;
                    let is_this = index == 0 && self.artificial.contains(&id);
                    self.set_flag(parameter, DW_AT_artificial, is_this);
                }
            }
        }
        Ok(())
    }
}

pub fn tag(node: &MdNode) -> Result<DwTag> {
    let stated = u16::try_from(node.number(MdKey::Tag)).ok().filter(|&tag| tag != 0).map(DwTag);
    let usual = match node.kind {
        MdKind::BasicType => DW_TAG_base_type,
        MdKind::StringType => DW_TAG_string_type,
        MdKind::TemplateValueParameter => DW_TAG_template_value_parameter,
        MdKind::DerivedType | MdKind::CompositeType | MdKind::ImportedEntity => {
            return stated.ok_or_else(|| node.lacks("a tag"));
        }
        kind => {
            return Ok(match kind {
                MdKind::Namespace => DW_TAG_namespace,
                MdKind::Module => DW_TAG_module,
                MdKind::CommonBlock => DW_TAG_common_block,
                MdKind::Subprogram => DW_TAG_subprogram,
                MdKind::SubroutineType => DW_TAG_subroutine_type,
                MdKind::Subrange | MdKind::SubrangeType => DW_TAG_subrange_type,
                MdKind::GenericSubrange => DW_TAG_generic_subrange,
                MdKind::Enumerator => DW_TAG_enumerator,
                MdKind::TemplateTypeParameter => DW_TAG_template_type_parameter,
                MdKind::GlobalVariable => DW_TAG_variable,
                _ => return Err(node.is_not("a type or a declaration")),
            });
        }
    };
    Ok(stated.unwrap_or(usual))
}
