//! The keywords that stand on a parameter, an argument or a result.

use super::table::{
    AttributeArgument, AttributeRow, OTHER_TARGET, PROMISE, Rows, coded, elsewhere, harmless, honoured, refusal,
    refused, store,
};
use crate::ir::{Align, Fault, ParamAttrs, ParamFlags as P, Pos, Result, limits};

pub static PARAMETER_KEYWORDS: Rows<ParamAttrs> = Rows::new(&[
    // How it is passed.
    coded(1, honoured("align", alignment)),
    coded(25, honoured("alignstack", stack_alignment)),
    coded(3, honoured("byval", by_value)),
    coded(77, elsewhere("elementtype", "the reader of a call to inline assembly")),
    coded(38, honoured("inalloca", |p, ty| store(&mut p.size, ty.number as u32) && set(p, P::BYVAL | P::INALLOCA))),
    coded(5, honoured("inreg", |p, _| set(p, P::INREG))),
    coded(8, honoured("nest", |p, _| set(p, P::NEST))),
    coded(24, honoured("signext", |p, _| set(p, P::SIGNEXT))),
    coded(29, honoured("sret", |p, _| set(p, P::SRET))),
    coded(34, honoured("zeroext", |p, _| set(p, P::ZEROEXT))),
    // Promises that the optimiser uses.
    coded(102, honoured("captures", |p, parts| parts.number != 0 || set(p, P::NO_CAPTURE))),
    coded(41, honoured("dereferenceable", |p, bytes| store(&mut p.dereferenceable, bytes.number.min(255) as u8))),
    coded(9, honoured("noalias", |p, _| set(p, P::NO_ALIAS))),
    coded(11, honoured("nocapture", |p, _| set(p, P::NO_CAPTURE))),
    coded(39, honoured("nonnull", |p, _| set(p, P::NON_NULL))),
    coded(20, honoured("readnone", |p, _| set(p, P::READ_ONLY))),
    coded(21, honoured("readonly", |p, _| set(p, P::READ_ONLY))),
    // Nothing to do.
    coded(80, harmless("allocalign", PROMISE)),
    coded(81, harmless("allocptr", PROMISE)),
    coded(69, harmless("byref", PROMISE)),
    coded(103, harmless("dead_on_return", PROMISE)),
    coded(91, harmless("dead_on_unwind", PROMISE)),
    coded(42, harmless("dereferenceable_or_null", PROMISE)),
    coded(60, harmless("immarg", PROMISE)),
    coded(94, harmless("initializes", PROMISE)),
    coded(87, harmless("nofpclass", PROMISE)),
    coded(62, harmless("nofree", PROMISE)),
    coded(68, harmless("noundef", PROMISE)),
    coded(92, harmless("range", PROMISE)),
    coded(22, harmless("returned", PROMISE)),
    coded(89, harmless("writable", PROMISE)),
    coded(52, harmless("writeonly", PROMISE)),
    coded(99, harmless("noext", OTHER_TARGET)),
    // Not implemented.
    coded(65, refused("preallocated")),
    coded(75, refused("swiftasync")),
    coded(47, refused("swifterror")),
    coded(46, refused("swiftself")),
]);

/// Adds a row of [`PARAMETER_KEYWORDS`].
#[inline]
pub fn parameter_keyword(
    attrs: &mut ParamAttrs,
    row: &AttributeRow<ParamAttrs>,
    argument: AttributeArgument,
    pos: Pos,
) -> Result<()> {
    if row.apply(attrs, argument) { Ok(()) } else { Err(refusal(pos, "the attribute", row.name.as_bytes())) }
}

/// Settles what depends on several rows, once all have been added.
#[inline]
pub fn finish_parameter(mut attrs: ParamAttrs, pos: Pos) -> Result<ParamAttrs> {
    attrs.flags -= P::STACK_ALIGNED;
    if attrs.flags & (P::BYVAL | P::INALLOCA) != P::BYVAL || attrs.align.bytes() <= 4 {
        attrs.align = Align::default();
    }
    if attrs.flags.contains(P::ZEROEXT | P::SIGNEXT) {
        return Err(Fault::at(pos, "a parameter cannot be both zeroext and signext"));
    }
    Ok(attrs)
}

/// Every argument starts on a word. So one that states less can be told from one that states nothing.
#[inline(always)]
pub fn stated_alignment(bytes: u32) -> Align {
    Align::of(bytes.max(4))
}

fn set(attrs: &mut ParamAttrs, flags: P) -> bool {
    attrs.flags |= flags;
    true
}

fn alignment(attrs: &mut ParamAttrs, bytes: AttributeArgument) -> bool {
    let known = bytes.number.min(limits::ALIGN_BYTES.into()) as u32;
    known.is_power_of_two()
        && (attrs.flags.contains(P::STACK_ALIGNED) || store(&mut attrs.align, stated_alignment(known)))
}

fn stack_alignment(attrs: &mut ParamAttrs, bytes: AttributeArgument) -> bool {
    alignment(attrs, bytes) && set(attrs, P::STACK_ALIGNED)
}

/// The reader has checked that the type fits in a frame.
fn by_value(attrs: &mut ParamAttrs, ty: AttributeArgument) -> bool {
    attrs.size = ty.number as u32;
    if attrs.align == Align::default() && ty.align >= 16 {
        attrs.align = Align::of(16);
    }
    set(attrs, P::BYVAL)
}
