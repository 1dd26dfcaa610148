//! The attributes of a function or a call, as they are gathered.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::processor::Processor;
use super::strings::string_row;
use super::table::{AttributeArgument, AttributeRow, Treatment, refusal, unknown};
use crate::config::FramePointer;
use crate::ir::{Align, CallFlags, Fault, FunctionAttrs, FunctionFlags, Global, GlobalKind, Module, Pos};

/// The attributes of a function or a call, or one numbered group of them.
#[derive(Clone, Default)]
pub struct Attributes {
    pub(super) flags: FunctionFlags,
    pub(super) calls: CallFlags,
    pub(super) frame_pointer: Option<FramePointer>,
    pub(super) stack_align: Align,
    pub(super) processor: Processor,
    /// A feature that a row objects to, which a refusal names in place of the row.
    pub(super) culprit: Option<Box<[u8]>>,
    kept: crate::ir::StringAttributes,
    /// `-pg`: call `mcount` on entry.
    pub profiled: bool,
    /// Why a function with these attributes cannot be defined. It can still be declared and called.
    pub refusal: Option<Fault>,
    /// About names that no row has, until [`Self::report`] hands them to the module.
    pub warnings: Vec<Fault>,
}

impl Attributes {
    /// Adds a row of [`super::FUNCTION_KEYWORDS`].
    pub fn add(&mut self, row: &AttributeRow<Self>, argument: AttributeArgument, pos: Pos) {
        if !row.apply(self, argument) {
            let name = self.culprit.take().unwrap_or(row.name.as_bytes().into());
            self.refusal.get_or_insert_with(|| refusal(pos, "the attribute", &name));
        }
    }

    /// Adds `"key"="value"`.
    pub fn add_string(&mut self, key: &[u8], value: &[u8], pos: Pos) {
        match string_row(key) {
            Some(AttributeRow { treatment: Treatment::Kept(_), .. }) => self.kept.push((key.into(), value.into())),
            Some(row) => self.add(row, AttributeArgument { text: value, ..AttributeArgument::default() }, pos),
            None => self.warnings.push(unknown(pos, "the attribute", key)),
        }
    }

    /// For a row that describes the function's own code.
    pub(super) fn set(&mut self, flags: FunctionFlags) -> bool {
        self.flags |= flags;
        true
    }

    /// For a row whose text is needed too, as [`Global::string_attribute`].
    pub(super) fn keep(&mut self, key: &str, argument: AttributeArgument) -> bool {
        self.kept.push((key.as_bytes().into(), argument.text.into()));
        true
    }

    /// For a row whose value is `"true"` or `"false"`.
    pub(super) fn set_if(&mut self, argument: AttributeArgument, flags: FunctionFlags) -> bool {
        argument.text != b"true" || self.set(flags)
    }

    /// For a row that describes each call.
    pub(super) fn set_calls(&mut self, flags: CallFlags) -> bool {
        self.calls |= flags;
        true
    }

    /// For a row that does both.
    pub(super) fn set_both(&mut self, flags: FunctionFlags, calls: CallFlags) -> bool {
        self.set(flags) && self.set_calls(calls)
    }

    pub fn merge(&mut self, later: &Self) {
        self.flags |= later.flags;
        self.calls |= later.calls;
        self.frame_pointer = later.frame_pointer.or(self.frame_pointer);
        self.stack_align = self.stack_align.max(later.stack_align);
        self.processor.merge(later.processor);
        self.kept.extend_from_slice(&later.kept);
        self.profiled |= later.profiled;
        self.refusal = self.refusal.take().or_else(|| later.refusal.clone());
    }

    pub fn of_function(&self) -> FunctionAttrs {
        FunctionAttrs {
            flags: self.flags,
            features: self.processor.edits(),
            calls: self.calls,
            frame_pointer: if self.profiled { FramePointer::All } else { self.frame_pointer.unwrap_or_default() },
            stack_align: self.stack_align,
            ..FunctionAttrs::default()
        }
    }

    #[inline]
    pub fn of_call(&self) -> CallFlags {
        self.calls
    }

    /// Hands the warnings to the module.
    pub fn report(&mut self, module: &Module) {
        self.warnings.drain(..).for_each(|warning| module.warnings.add(warning));
    }

    /// Gives a function, or a variable, all that was gathered for it.
    pub fn describe(&mut self, global: &mut Global, module: &Module) {
        if let GlobalKind::Function { attrs, .. } = &mut global.kind {
            *attrs = self.of_function();
        }
        if !self.kept.is_empty() {
            module.forbids_calls.fetch_or(self.kept.iter().any(|(key, _)| key.starts_with(b"dontcall-")), Relaxed);
            global.strings = Some(Arc::new(std::mem::take(&mut self.kept)));
        }
        self.report(module);
    }
}
