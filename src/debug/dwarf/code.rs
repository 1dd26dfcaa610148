//! The entries of a function that has code, and its part of the line table.

use std::ops::Range as Marks;

use gimli::constants::*;
use gimli::write::{Address, AttributeValue, Expression, Location, LocationList, Range, RangeList, UnitEntryId};

use super::DebugTarget;
use super::unit::{Pending, UnitBuilder};
use crate::debug::FunctionInfo;
use crate::debug::expression::DwarfExpression;
use crate::debug::function::{Local, Whereabouts};
use crate::debug::scopes::{CodeScope, InlinedCall};
use crate::ir::metadata::{DiFlags, MdKey, MdKind, NodeId};
use crate::ir::{Fault, GlobalId, Result};

impl UnitBuilder<'_> {
    pub fn add_function(&mut self, function: FunctionInfo) -> Result<()> {
        if !self.shared.job.is_text {
            self.add_rows(&function)?;
        }
        let FunctionInfo { id, subprogram, scopes, locals, entities, .. } = function;
        let node = subprogram.id;
        if !self.with_code.insert(node) {
            return Err(Fault::at(node, "this subprogram is attached to more than one function"));
        }
        self.describe_scope_of(&subprogram)?;
        let (file, (entry, _)) = (subprogram.reference(MdKey::File), self.entry_of(subprogram.into_owned()));
        self.describe_pending()?;
        // gimli writes a line table only if an entry refers to it.
        self.set_file(entry, DW_AT_decl_file, file)?;
        let whole = scopes[0].ranges[0].clone();
        self.set_code(entry, id, std::slice::from_ref(&whole));
        let mut frame = Expression::new();
        frame.op(DW_OP_call_frame_cfa);
        self.set(entry, DW_AT_frame_base, AttributeValue::Exprloc(frame));
        let begin = self.address(id, whole.start);
        match self.shared.job.is_text {
            true => self.code.push(Range::StartEnd { begin, end: self.address(id, whole.end) }),
            false if whole.is_empty() => {}
            false => self.code.push(Range::StartLength { begin, length: whole.end.into() }),
        }

        let (mut entries, mut locals) = (Vec::with_capacity(scopes.len()), locals.into_iter().peekable());
        let mut is_inlined = Vec::with_capacity(scopes.len());
        for (scope, number) in scopes.iter().zip(0..) {
            let has_locals = locals.peek().is_some_and(|local| local.scope == number);
            let own = match entries.get(scope.parent as usize) {
                Some(&parent) => self.add_scope(parent, id, scope, has_locals)?,
                None => Some(entry),
            };
            entries.push(own.unwrap_or_else(|| entries[scope.parent as usize]));
            is_inlined.push(scope.call.is_some() || is_inlined.get(scope.parent as usize) == Some(&true));
            while let Some(local) = locals.next_if(|local| local.scope == number) {
                if let Some(own) = own {
                    self.add_local(own, id, local, is_inlined[number as usize])?;
                }
            }
            if number == 0 && self.variadic.remove(&entry) {
                self.unit.add(entry, DW_TAG_unspecified_parameters);
            }
        }
        for id in entities {
            // A static variable is in its unit's list too.
            let node = self.metadata.node(id)?;
            if node.kind != MdKind::GlobalVariableExpression {
                self.entry_of(node);
            }
        }
        self.describe_pending()
    }

    fn add_rows(&mut self, function: &FunctionInfo) -> Result<()> {
        self.unit.line_program.begin_sequence(Some(self.address(function.id, 0)));
        let mut latest = None;
        for row in &function.rows {
            if latest.replace(row.file) != Some(row.file) {
                self.unit.line_program.row().file = self.file(row.file)?.id;
            }
            let next = self.unit.line_program.row();
            next.address_offset = row.mark.into();
            next.line = row.line.into();
            next.column = row.column.into();
            next.prologue_end = row.ends_prologue;
            self.unit.line_program.generate_row();
        }
        self.unit.line_program.end_sequence(function.scopes[0].ranges[0].end.into());
        Ok(())
    }

    fn address(&self, function: GlobalId, mark: u32) -> Address {
        match self.shared.job.is_text {
            true => DebugTarget::Mark(function, mark).plus(0),
            false => DebugTarget::Code(function).plus(mark as i32),
        }
    }

    /// In text, the distance between two marks is not known, so every bound is an address.
    fn set_code(&mut self, entry: UnitEntryId, function: GlobalId, ranges: &[Marks<u32>]) {
        let (is_text, address) = (self.shared.job.is_text, |mark| self.address(function, mark));
        if let [only] = ranges {
            let (start, end) = (address(only.start), address(only.end));
            let end = if is_text { AttributeValue::Address(end) } else { AttributeValue::Udata(only.len() as u64) };
            self.set(entry, DW_AT_low_pc, AttributeValue::Address(start));
            return self.set(entry, DW_AT_high_pc, end);
        }
        let base = (!is_text).then(|| Range::BaseAddress { address: address(0) });
        let ranges = ranges.iter().filter(|range| !range.is_empty()).map(|range| match is_text {
            true => Range::StartEnd { begin: address(range.start), end: address(range.end) },
            false => Range::OffsetPair { begin: range.start.into(), end: range.end.into() },
        });
        let list = RangeList(base.into_iter().chain(ranges).collect());
        let list = self.unit.ranges.add(list);
        self.set(entry, DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    /// A block with no variables gets no entry, and neither does a scope with no code.
    fn add_scope(
        &mut self,
        parent: UnitEntryId,
        function: GlobalId,
        scope: &CodeScope,
        has_locals: bool,
    ) -> Result<Option<UnitEntryId>> {
        let entry = match scope.call {
            _ if scope.ranges.iter().all(Marks::is_empty) => return Ok(None),
            Some(call) => self.add_inlined_call(parent, call)?,
            None if has_locals => self.unit.add(parent, DW_TAG_lexical_block),
            None => return Ok(None),
        };
        self.set_code(entry, function, &scope.ranges);
        Ok(Some(entry))
    }

    fn add_inlined_call(&mut self, parent: UnitEntryId, call: InlinedCall) -> Result<UnitEntryId> {
        let (origin, entry) = (self.origin(call.subprogram)?, self.unit.add(parent, DW_TAG_inlined_subroutine));
        self.unit.get_mut(entry).reserve(6);
        self.set(entry, DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        self.set_file(entry, DW_AT_call_file, call.file)?;
        self.set_number(entry, DW_AT_call_line, call.line);
        self.set_number(entry, DW_AT_call_column, call.column);
        Ok(entry)
    }

    /// The name and type of an inlined function. Each copy lists its own variables.
    fn origin(&mut self, id: NodeId) -> Result<UnitEntryId> {
        if let Some(&known) = self.origins.get(&id) {
            return Ok(known);
        }
        let (node, entry) = (self.metadata.node(id)?, self.unit.reserve());
        self.describe_scope_of(&node)?;
        self.pending.push(Pending { entry, node, has_parent: false });
        self.describe_pending()?;
        self.set(entry, DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
        self.origins.insert(id, entry);
        Ok(entry)
    }

    fn add_local(&mut self, scope: UnitEntryId, function: GlobalId, local: Local, is_inlined: bool) -> Result<()> {
        let Local { declaration, whereabouts, .. } = local;
        let tag = match declaration.argument {
            _ if declaration.is_label => DW_TAG_label,
            Some(_) => DW_TAG_formal_parameter,
            None => DW_TAG_variable,
        };
        let entry = self.unit.add(scope, tag);
        self.unit.get_mut(entry).reserve(5);
        self.set_string(entry, DW_AT_name, declaration.name);
        self.set_source(entry, declaration.file, declaration.line)?;
        self.set_type(entry, DW_AT_type, declaration.ty)?;
        if declaration.flags.contains(DiFlags::Artificial) {
            self.set_flag(entry, DW_AT_artificial, true);
            if !is_inlined && declaration.argument.is_none() {
                self.lengths.insert(declaration.node, entry);
            }
        }
        if declaration.flags.contains(DiFlags::ObjectPointer) && !is_inlined {
            self.set(scope, DW_AT_object_pointer, AttributeValue::UnitRef(entry));
        }
        match whereabouts {
            Whereabouts::OptimisedOut => {}
            Whereabouts::Fixed(ops) => self.set_location(entry, &ops),
            Whereabouts::Moving(list) => self.set_location_list(entry, function, &list),
            Whereabouts::Code(mark) => {
                self.set(entry, DW_AT_low_pc, AttributeValue::Address(self.address(function, mark)))
            }
        }
        Ok(())
    }

    fn set_location_list(&mut self, entry: UnitEntryId, function: GlobalId, list: &[(Marks<u32>, DwarfExpression)]) {
        let (is_text, address) = (self.shared.job.is_text, |mark| self.address(function, mark));
        // gdb 13 ignores a base address in the lists of a `.dwo` file.
        let is_split = self.shared.job.split_file.is_some();
        let base = (!is_text && !is_split).then(|| Location::BaseAddress { address: address(0) });
        let locations = list.iter().filter(|(range, _)| !range.is_empty()).filter_map(|(range, ops)| {
            let data = self.expression(ops)?;
            Some(match is_text {
                true => Location::StartEnd { begin: address(range.start), end: address(range.end), data },
                false if is_split => {
                    Location::StartLength { begin: address(range.start), length: range.len() as u64, data }
                }
                false => Location::OffsetPair { begin: range.start.into(), end: range.end.into(), data },
            })
        });
        let list = LocationList(base.into_iter().chain(locations).collect());
        let list = self.unit.locations.add(list);
        self.set(entry, DW_AT_location, AttributeValue::LocationListRef(list));
    }
}
