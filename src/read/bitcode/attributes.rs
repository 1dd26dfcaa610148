//! Attributes come in groups, each for a function, a result or one parameter. A list has groups for all of them.

use rustc_hash::FxHashMap;

use super::codes::block;
use super::damaged;
use super::fields::{Fields, entry};
use super::outline::FileOutline;
use super::types::TypeTable;
use crate::attributes::{self, AttributeArgument, Attributes, FUNCTION_KEYWORDS, PARAMETER_KEYWORDS};
use crate::ir::{CallFlags, Fault, Module, ParamAttrs, ParamFlags, Pos, Result, Type};
use crate::verify;

#[derive(Clone, Copy, Default)]
pub struct ParameterGroup {
    pub attrs: ParamAttrs,
    /// `elementtype`
    pub element: Option<Type>,
}

#[derive(Clone, Default)]
pub struct AttributeList {
    /// Its index among the groups for functions.
    function: Option<usize>,
    pub call: CallFlags,
    pub result: ParamFlags,
    /// With the index of each parameter that has any, in order.
    parameters: Vec<(u64, ParameterGroup)>,
}

impl AttributeList {
    /// Those of each parameter in turn, without end.
    #[inline(always)]
    pub fn parameters(&self) -> impl Iterator<Item = ParameterGroup> {
        let mut rest = &self.parameters[..];
        (0..).map(move |index| match rest {
            [(own, group), later @ ..] if *own == index => {
                rest = later;
                *group
            }
            _ => ParameterGroup::default(),
        })
    }
}

enum AttributeGroup {
    Function(usize),
    /// Zero is the result.
    Parameter(u64, Result<ParameterGroup>),
}

#[derive(Default)]
pub struct AttributeTable {
    functions: Vec<Attributes>,
    /// The first is empty. One that is refused is a fault only where it is used.
    lists: Vec<Result<AttributeList>>,
}

/// One attribute as it is written.
enum EncodedAttribute {
    Number(u64, u64),
    Type(u64, u64),
    String(Vec<u8>, Vec<u8>),
}

impl AttributeTable {
    pub fn read(outline: &FileOutline, types: &TypeTable, module: &Module) -> Result<Self> {
        const FUNCTION: u64 = u32::MAX as u64;
        let mut table = Self { functions: Vec::new(), lists: vec![Ok(AttributeList::default())] };
        let mut groups = FxHashMap::default();
        outline.each_record(block::ATTRIBUTE_GROUPS, |_, mut fields| {
            let [id, place] = fields.take()?;
            let group = if place == FUNCTION {
                table.functions.push(function_group(fields, module)?);
                AttributeGroup::Function(table.functions.len() - 1)
            } else {
                AttributeGroup::Parameter(place, parameter_group(fields, types, module))
            };
            groups.insert(id, group);
            Ok(())
        })?;
        outline.each_record(block::ATTRIBUTE_LISTS, |_, fields| {
            table.lists.push(table.list_of(fields, &groups));
            Ok(())
        })?;
        Ok(table)
    }

    fn list_of(&self, fields: Fields, groups: &FxHashMap<u64, AttributeGroup>) -> Result<AttributeList> {
        let mut list = AttributeList::default();
        for id in fields.rest {
            match groups.get(id).ok_or_else(|| damaged(fields.pos, format!("there is no attribute group {id}")))? {
                &AttributeGroup::Function(index) => {
                    (list.function, list.call) = (Some(index), self.functions[index].of_call())
                }
                AttributeGroup::Parameter(0, group) => list.result = group.clone()?.attrs.flags,
                AttributeGroup::Parameter(place, group) => list.parameters.push((place - 1, group.clone()?)),
            }
        }
        crate::ir::sort_by_rank(&mut list.parameters, |&(index, _)| super::constants::id(index));
        if list.parameters.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(damaged(fields.pos, "a parameter has two groups of attributes"));
        }
        Ok(list)
    }

    /// The list that is used at `pos`.
    #[inline(always)]
    pub fn list(&self, id: u64, pos: Pos) -> Result<&AttributeList> {
        match entry(&self.lists, id) {
            Some(Ok(list)) => Ok(list),
            Some(Err(fault)) => Err(Fault::at(pos, fault.message())),
            None => Err(damaged(pos, format!("there is no attribute list {id}"))),
        }
    }

    pub fn of_function(&self, list: &AttributeList) -> Attributes {
        list.function.map(|index| self.functions[index].clone()).unwrap_or_default()
    }
}

fn next_attribute(fields: &mut Fields) -> Result<Option<EncodedAttribute>> {
    if fields.rest.is_empty() {
        return Ok(None);
    }
    Ok(Some(match fields.next()? {
        0 | 5 => EncodedAttribute::Number(fields.next()?, 0),
        1 => EncodedAttribute::Number(fields.next()?, fields.next()?),
        3 => EncodedAttribute::String(fields.terminated_string()?, Vec::new()),
        4 => EncodedAttribute::String(fields.terminated_string()?, fields.terminated_string()?),
        6 => EncodedAttribute::Type(fields.next()?, fields.next()?),
        7 => {
            let [code, bits] = fields.take()?;
            fields.pass_range(bits)?;
            EncodedAttribute::Number(code, 0)
        }
        8 => {
            let [code, count, bits] = fields.take()?;
            (0..count).try_for_each(|_| fields.pass_range(bits))?;
            EncodedAttribute::Number(code, 0)
        }
        form => return Err(fields.unknown("attribute form", form)),
    }))
}

fn function_group(mut fields: Fields, module: &Module) -> Result<Attributes> {
    let mut group = Attributes::default();
    while let Some(written) = next_attribute(&mut fields)? {
        let (code, number) = match written {
            EncodedAttribute::Number(code, number) => (code, number),
            EncodedAttribute::Type(code, _) => (code, 0),
            EncodedAttribute::String(key, value) => {
                group.add_string(&key, &value, fields.pos);
                continue;
            }
        };
        let row = FUNCTION_KEYWORDS.coded(code).ok_or_else(|| fields.unknown("function attribute", code))?;
        group.add(row, AttributeArgument::number(number), fields.pos);
    }
    group.report(module);
    Ok(group)
}

fn parameter_group(mut fields: Fields, types: &TypeTable, module: &Module) -> Result<ParameterGroup> {
    let (mut group, pos) = (ParameterGroup::default(), fields.pos);
    while let Some(written) = next_attribute(&mut fields)? {
        let (EncodedAttribute::Number(code, _) | EncodedAttribute::Type(code, _)) = written else {
            if let EncodedAttribute::String(key, _) = written {
                attributes::other_string(module, &key, pos);
            }
            continue;
        };
        let row = PARAMETER_KEYWORDS.coded(code).ok_or_else(|| fields.unknown("parameter attribute", code))?;
        let mut argument = AttributeArgument::default();
        match (written, row.name) {
            (EncodedAttribute::Number(_, number), _) => argument.number = number,
            (EncodedAttribute::Type(_, id), "elementtype") => group.element = Some(types.any(id, pos)?),
            (EncodedAttribute::Type(_, id), "byval" | "inalloca") => {
                let ty = types.sized(id, pos)?;
                argument.number = verify::frame_size(module.types.size(ty), pos)?.into();
                argument.align = module.types.align(ty);
            }
            _ => {}
        }
        attributes::parameter_keyword(&mut group.attrs, row, argument, pos)?;
    }
    group.attrs = attributes::finish_parameter(group.attrs, pos)?;
    Ok(group)
}
