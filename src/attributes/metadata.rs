//! The kinds of metadata that are attached to instructions and globals.

use super::table::{
    AttributeArgument, HINT, LICENCE, MIDDLE_END, OTHER_TARGET, PROMISE, Rows, elsewhere, harmless, refusal, refused,
    unknown,
};
use crate::ir::{Module, Pos, Result};

pub(super) static METADATA_KINDS: Rows<()> = Rows::new(&[
    elsewhere("dbg", "the debug information"),
    elsewhere("DIAssignID", "the debug information"),
    elsewhere("prof", "the reader, for the weights of branches"),
    elsewhere("tbaa", "the reader, for alias analysis"),
    elsewhere("associated", "the choice of a section"),
    elsewhere("absolute_symbol", "the way that code reaches a symbol"),
    elsewhere("func_sanitize", "the words before a function"),
    elsewhere("exclude", "the choice of a section"),
    // Nothing to do.
    harmless("alias.scope", PROMISE),
    harmless("align", PROMISE),
    harmless("call_target", PROMISE),
    harmless("callback", PROMISE),
    harmless("callee_type", PROMISE),
    harmless("callees", PROMISE),
    harmless("captures", PROMISE),
    harmless("dereferenceable", PROMISE),
    harmless("dereferenceable_or_null", PROMISE),
    harmless("invariant.group", PROMISE),
    harmless("invariant.load", PROMISE),
    harmless("llvm.access.group", PROMISE),
    harmless("llvm.mem.parallel_loop_access", PROMISE),
    harmless("noalias", PROMISE),
    harmless("noalias.addrspace", PROMISE),
    harmless("nofpclass", PROMISE),
    harmless("nofree", PROMISE),
    harmless("nonnull", PROMISE),
    harmless("noundef", PROMISE),
    harmless("range", PROMISE),
    harmless("tbaa.struct", PROMISE),
    harmless("inline_history", HINT),
    harmless("irr_loop", HINT),
    harmless("llvm.loop", HINT),
    harmless("make.implicit", HINT),
    harmless("mem.cache_hint", HINT),
    harmless("nontemporal", HINT),
    harmless("section_prefix", HINT),
    harmless("unpredictable", HINT),
    harmless("fpmath", LICENCE),
    harmless("mmra", LICENCE),
    harmless("annotation", "only describes the source"),
    harmless("heapallocsite", "only describes the source"),
    harmless("srcloc", "only describes the source"),
    harmless("inlined.from", "only describes the source"),
    harmless("alloc_token", MIDDLE_END),
    harmless("callgraph", "names the types of callees for a section that only a flag of llc asks for"),
    harmless("callsite", MIDDLE_END),
    harmless("coro.outside.frame", MIDDLE_END),
    harmless("memprof", MIDDLE_END),
    harmless("nosanitize", MIDDLE_END),
    harmless("type", MIDDLE_END),
    harmless("vcall_visibility", MIDDLE_END),
    harmless("PGOFuncName", MIDDLE_END),
    harmless("PGOName", MIDDLE_END),
    harmless("guid", MIDDLE_END),
    harmless("thinlto_src_file", MIDDLE_END),
    harmless("thinlto_src_module", MIDDLE_END),
    harmless("llvm.ptrauth", MIDDLE_END),
    harmless("clang.arc.no_objc_arc_exceptions", MIDDLE_END),
    harmless("clang.imprecise_release", MIDDLE_END),
    harmless("block.uniformity.profile", OTHER_TARGET),
    harmless("implicit.ref", OTHER_TARGET),
    harmless("llvm.preserve.access.index", OTHER_TARGET),
    harmless("rename", OTHER_TARGET),
    // Not implemented.
    refused("elf_section_properties"),
    refused("kcfi_type"),
    refused("pcsections"),
]);

/// Accounts for one attachment.
pub fn metadata_kind(module: &Module, name: &[u8], pos: Pos) -> Result<()> {
    match METADATA_KINDS.named(name) {
        Some(row) if row.apply(&mut (), AttributeArgument::default()) => {}
        Some(_) => return Err(refusal(pos, "the metadata", name)),
        None => module.warnings.add(unknown(pos, "the metadata", name)),
    }
    Ok(())
}
