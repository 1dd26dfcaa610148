//! The names and types that a debugger shows for variables.

use super::handles::Handle;
use super::lines::DebugInfo;
use super::{FunctionBuilder, Global, ModuleBuilder, Value, Variable};
use crate::ir::debug::{DebugOperand, DebugRecord, RecordKind};
use crate::ir::metadata::{DiFlags, MdKey, MdKind, MdValue, NodeId};
use crate::ir::{self, Fault, GlobalKind, Result};

/// A type of the source language, in the [`ModuleBuilder`] that made it. Only debuggers see it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SourceType(Handle<NodeId>);

/// How a debugger reads the bytes of a basic type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Encoding {
    /// An integer in two's complement.
    Signed,
    /// An integer with no sign.
    Unsigned,
    /// An IEEE float.
    Float,
    /// False if it is zero.
    Boolean,
    /// A byte or a code point of text.
    Character,
}

type MdField = (MdKey, MdValue<'static>);

fn name(name: &str) -> MdField {
    (MdKey::Name, MdValue::String(name.as_bytes().to_vec().into()))
}

fn tag(tag: gimli::DwTag) -> MdField {
    (MdKey::Tag, MdValue::Int(tag.0.into()))
}

fn bytes(key: MdKey, count: u32) -> MdField {
    (key, MdValue::Int(8 * i128::from(count)))
}

impl DebugInfo {
    /// Adds to the list in a field of a node.
    fn append(&mut self, owner: NodeId, key: MdKey, member: NodeId) {
        let list = self.metadata.nodes[owner as usize].reference(key).unwrap_or_else(|| {
            let list = self.add(MdKind::Tuple, []);
            self.metadata.nodes[owner as usize].fields.push((key, MdValue::Node(list)));
            list
        });
        self.metadata.nodes[list as usize].fields.push((MdKey::Operand, MdValue::Node(member)));
    }
}

impl ModuleBuilder {
    /// A number or a character of `size` bytes.
    pub fn basic_source_type(&mut self, type_name: &str, size: u32, encoding: Encoding) -> SourceType {
        let encoding = match encoding {
            Encoding::Signed => gimli::DW_ATE_signed,
            Encoding::Unsigned => gimli::DW_ATE_unsigned,
            Encoding::Float => gimli::DW_ATE_float,
            Encoding::Boolean => gimli::DW_ATE_boolean,
            Encoding::Character if size == 1 => gimli::DW_ATE_unsigned_char,
            Encoding::Character => gimli::DW_ATE_UTF,
        };
        let fields = [name(type_name), bytes(MdKey::Size, size), (MdKey::Encoding, MdValue::Int(encoding.0.into()))];
        self.source_type(|this| Ok(this.module.debug.add(MdKind::BasicType, fields)))
    }

    /// The address of something of another type.
    pub fn pointer_source_type(&mut self, target: SourceType) -> SourceType {
        self.source_type(|this| {
            let fields = [tag(gimli::DW_TAG_pointer_type), (MdKey::BaseType, this.source_node(target)?)];
            Ok(this.module.debug.add(MdKind::DerivedType, fields))
        })
    }

    /// `length` elements, one after another.
    pub fn array_source_type(&mut self, element: SourceType, length: u32) -> SourceType {
        self.source_type(|this| {
            let fields = [tag(gimli::DW_TAG_array_type), (MdKey::BaseType, this.source_node(element)?)];
            let debug = &mut this.module.debug;
            let array = debug.add(MdKind::CompositeType, fields);
            let range = debug.add(MdKind::Subrange, [(MdKey::Count, MdValue::Int(length.into()))]);
            debug.append(array, MdKey::Elements, range);
            Ok(array)
        })
    }

    /// A struct of `size` bytes. Its members are [added](Self::add_source_member) later, so they can point to it.
    pub fn struct_source_type(&mut self, type_name: &str, size: u32) -> SourceType {
        let fields = [tag(gimli::DW_TAG_structure_type), name(type_name), bytes(MdKey::Size, size)];
        self.source_type(|this| Ok(this.module.debug.add(MdKind::CompositeType, fields)))
    }

    /// Gives a struct a member that starts `offset` bytes into it.
    pub fn add_source_member(&mut self, owner: SourceType, member_name: &str, offset: u32, ty: SourceType) {
        self.attempt(None, |this| {
            let (owner, ty) = (this.owner.open(owner.0, "source type")?, this.source_node(ty)?);
            let debug = &mut this.module.debug;
            if *debug.metadata.nodes[owner as usize].get(MdKey::Tag) != tag(gimli::DW_TAG_structure_type).1 {
                return Err(Fault::unlocated(format!("the member '{member_name}' needs a struct to be in")));
            }
            let fields =
                [tag(gimli::DW_TAG_member), name(member_name), bytes(MdKey::Offset, offset), (MdKey::BaseType, ty)];
            let member = debug.add(MdKind::DerivedType, fields);
            debug.append(owner, MdKey::Elements, member);
            Ok(())
        });
    }

    /// Shows data to debuggers as a global variable, which is declared at a line of a source file.
    pub fn name_data(&mut self, data: Global, variable_name: &str, ty: SourceType, path: &str, line: u32) {
        self.attempt(None, |this| {
            let (global, ty) = (this.owner.open(data.0, "global")?, this.source_node(ty)?);
            if !matches!(this.module.ir[global].kind, GlobalKind::Variable { .. }) {
                return Err(Fault::unlocated(format!("the variable '{variable_name}' needs data, not a function")));
            }
            let debug = &mut this.module.debug;
            let file = debug.file(path);
            let place = [(MdKey::File, MdValue::Node(file)), (MdKey::Line, MdValue::Int(line.into()))];
            let variable =
                debug.add(MdKind::GlobalVariable, [name(variable_name), (MdKey::Type, ty)].into_iter().chain(place));
            let attached = debug.add(MdKind::GlobalVariableExpression, [(MdKey::Var, MdValue::Node(variable))]);
            let unit = debug.unit(file);
            debug.append(unit, MdKey::Globals, attached);
            this.module.ir.debug_variables.push((global, attached));
            Ok(())
        });
    }

    fn source_type(&mut self, make: impl FnOnce(&mut Self) -> Result<NodeId>) -> SourceType {
        let node = self.attempt(None, make);
        SourceType(self.owner.wrap(node))
    }

    fn source_node(&self, ty: SourceType) -> Result<MdValue<'static>> {
        self.owner.open(ty.0, "source type").map(MdValue::Node)
    }
}

/// Each of these must follow a [`source_position`](Self::source_position), which says where the thing is declared.
impl FunctionBuilder<'_> {
    /// Gives the function another name for debuggers than its symbol's, and the type of its result.
    pub fn name_function(&mut self, function_name: &str, result: Option<SourceType>) {
        let body = &mut self.body;
        self.builder.attempt(Some(self.function), |builder| {
            let subprogram = body.draft.f.subprogram.ok_or_else(|| needs_position(function_name))?;
            let result = result.map_or(Ok(MdValue::Null), |ty| builder.source_node(ty))?;
            let debug = &mut builder.module.debug;
            let types = debug.add(MdKind::Tuple, [(MdKey::Operand, result)]);
            let signature = debug.add(MdKind::SubroutineType, [(MdKey::Types, MdValue::Node(types))]);
            let flags = (MdKey::Flags, MdValue::Int(DiFlags::Prototyped.bits().into()));
            let fields = [name(function_name), (MdKey::Type, MdValue::Node(signature)), flags];
            debug.metadata.nodes[subprogram as usize].fields.insert_many(0, fields);
            Ok(())
        });
    }

    /// Shows a variable to debuggers, wherever the code still has its value. The code stays the same.
    pub fn name_variable(&mut self, variable: Variable, variable_name: &str, ty: SourceType) {
        self.declare(|body| Ok(body.variable(variable)?.0), None, variable_name, ty);
    }

    /// As [`Self::name_variable`], for the variable that holds the parameter at `index`, counted from 0.
    pub fn name_parameter(&mut self, index: u16, variable: Variable, parameter_name: &str, ty: SourceType) {
        self.declare(|body| Ok(body.variable(variable)?.0), Some(index), parameter_name, ty);
    }

    /// Shows the memory at an address, such as that of a [`stack_slot`](Self::stack_slot), as a variable.
    pub fn name_memory(&mut self, address: Value, variable_name: &str, ty: SourceType) {
        self.declare(|body| body.value(address), None, variable_name, ty);
    }

    fn declare(
        &mut self,
        address: impl FnOnce(&mut super::body::Body) -> Result<ir::Value>,
        parameter: Option<u16>,
        variable_name: &str,
        ty: SourceType,
    ) {
        let body = &mut self.body;
        self.builder.attempt(Some(self.function), |builder| {
            let (address, ty) = (address(body)?, builder.source_node(ty)?);
            let &(pos, location) = body.draft.f.locations.last().ok_or_else(|| needs_position(variable_name))?;
            let debug = &mut builder.module.debug;
            let place = &debug.metadata.nodes[location as usize];
            let (scope, line) = (place.required(MdKey::Scope, "a scope")?, place.get(MdKey::Line).clone());
            let fields = [
                name(variable_name),
                (MdKey::Type, ty),
                (MdKey::Scope, MdValue::Node(scope)),
                (MdKey::File, debug.metadata.nodes[scope as usize].get(MdKey::File).clone()),
                (MdKey::Line, line),
                (MdKey::Arg, MdValue::Int(parameter.map_or(0, |index| i128::from(index) + 1))),
            ];
            body.draft.f.debug.records.push(DebugRecord {
                pos,
                block: body.draft.block,
                kind: RecordKind::Declare,
                operands: [DebugOperand::Value(address)].into(),
                variable: debug.add(MdKind::LocalVariable, fields),
                expression: None,
                location,
            });
            Ok(())
        });
    }
}

fn needs_position(name: &str) -> Fault {
    Fault::unlocated(format!("'{name}' is named before any source position is given"))
}
