//! The keywords that stand on a function or a call.

use super::Attributes;
use super::table::{
    AttributeArgument, HINT, MIDDLE_END, OTHER_TARGET, PROMISE, Rows, coded, harmless, honoured, refused, store,
};
use crate::ir::{Align, CallFlags as C, FunctionFlags as F, limits};

pub static FUNCTION_KEYWORDS: Rows<Attributes> = Rows::new(&[
    // Frames and calls.
    coded(25, honoured("alignstack", stack_alignment)),
    coded(84, honoured("fn_ret_thunk_extern", |a, _| a.set(F::RETURN_THUNK))),
    coded(7, honoured("naked", |a, _| a.set(F::NAKED))),
    coded(56, honoured("nocf_check", |a, _| a.set_both(F::NO_CF_CHECK, C::NO_CF_CHECK))),
    coded(13, honoured("noimplicitfloat", |a, _| a.set(F::NO_IMPLICIT_FLOAT))),
    coded(15, honoured("nonlazybind", |a, _| a.set(F::NO_PLT))),
    coded(17, honoured("noreturn", |a, _| a.set_both(F::NO_RETURN, C::NO_RETURN))),
    coded(18, honoured("nounwind", |a, _| a.set_both(F::NO_UNWIND, C::NO_UNWIND))),
    coded(23, honoured("returns_twice", |a, _| a.set_both(F::RETURNS_TWICE, C::RETURNS_TWICE))),
    coded(26, honoured("ssp", |a, _| a.set(F::STACK_PROTECTOR))),
    coded(28, honoured("sspstrong", |a, _| a.set(F::STACK_PROTECTOR))),
    coded(27, honoured("sspreq", |a, _| a.set(F::STACK_PROTECTOR | F::ALWAYS_PROTECT))),
    coded(54, honoured("strictfp", |a, _| a.set_both(F::STRICT_FP, C::STRICT_FP))),
    coded(33, honoured("uwtable", |a, _| a.set(F::UNWIND_TABLE))),
    // How to optimise.
    coded(2, honoured("alwaysinline", |a, _| a.set_both(F::ALWAYS_INLINE, C::ALWAYS_INLINE))),
    coded(36, honoured("cold", |a, _| a.set_both(F::COLD, C::COLD))),
    coded(43, honoured("convergent", |a, _| a.set_both(F::NO_DUPLICATE, C::NO_DUPLICATE))),
    coded(12, honoured("noduplicate", |a, _| a.set_both(F::NO_DUPLICATE, C::NO_DUPLICATE))),
    coded(4, honoured("inlinehint", |a, _| a.set(F::INLINE_HINT))),
    coded(6, honoured("minsize", |a, _| a.set(F::OPT_SIZE | F::MIN_SIZE))),
    coded(10, honoured("nobuiltin", |a, _| a.set_both(F::NO_BUILTIN, C::NO_BUILTIN))),
    coded(14, honoured("noinline", |a, _| a.set_both(F::NO_INLINE, C::NO_INLINE))),
    coded(109, honoured("noipa", |a, _| a.set(F::NO_IPA))),
    coded(66, honoured("nomerge", |a, _| a.set_calls(C::NO_MERGE))),
    coded(67, honoured("null_pointer_is_valid", |a, _| a.set(F::NULL_IS_VALID))),
    coded(37, honoured("optnone", |a, _| a.set(F::OPT_NONE))),
    coded(19, honoured("optsize", |a, _| a.set(F::OPT_SIZE))),
    coded(61, honoured("willreturn", |a, _| a.set_both(F::WILL_RETURN, C::WILL_RETURN))),
    // Effects on memory. LLVM 16 replaced the others with the first.
    coded(86, honoured("memory", memory_effects)),
    coded(45, honoured("argmemonly", |a, _| a.set_calls(C::NO_HIDDEN_ACCESS | C::NO_OTHER_ACCESS))),
    coded(50, honoured("inaccessiblemem_or_argmemonly", |a, _| a.set_calls(C::NO_OTHER_ACCESS))),
    coded(49, honoured("inaccessiblememonly", |a, _| a.set_calls(C::NO_ARGUMENT_ACCESS | C::NO_OTHER_ACCESS))),
    coded(20, honoured("readnone", |a, _| a.set_calls(C::NO_READ | C::NO_WRITE))),
    coded(21, honoured("readonly", |a, _| a.set_calls(C::NO_WRITE))),
    coded(52, honoured("writeonly", |a, _| a.set_calls(C::NO_READ))),
    // Nothing to do.
    coded(82, harmless("allockind", PROMISE)),
    coded(51, harmless("allocsize", PROMISE)),
    coded(70, harmless("mustprogress", PROMISE)),
    coded(71, harmless("nocallback", PROMISE)),
    coded(105, harmless("nocreateundeforpoison", PROMISE)),
    coded(62, harmless("nofree", PROMISE)),
    coded(48, harmless("norecurse", PROMISE)),
    coded(63, harmless("nosync", PROMISE)),
    coded(53, harmless("speculatable", PROMISE)),
    coded(35, harmless("builtin", "lets a call be treated as the library's, which it need not be")),
    coded(
        106,
        harmless("denormal_fpenv", "tells which mode the program has set; results with subnormals are right in all"),
    ),
    coded(108, harmless("flatten", HINT)),
    coded(72, harmless("hot", HINT)),
    coded(88, harmless("optdebug", HINT)),
    coded(57, harmless("optforfuzzing", HINT)),
    harmless("prefalign", HINT),
    coded(40, harmless("jumptable", "asks for a table that LLVM itself no longer makes")),
    coded(107, harmless("nooutline", "no code is outlined")),
    coded(16, harmless("noredzone", "32-bit x86 has no red zone")),
    coded(95, harmless("hybrid_patchable", OTHER_TARGET)),
    coded(100, harmless("nodivergencesource", OTHER_TARGET)),
    coded(74, harmless("vscale_range", OTHER_TARGET)),
    coded(98, harmless("coro_elide_safe", MIDDLE_END)),
    coded(90, harmless("coro_only_destroy_when_complete", MIDDLE_END)),
    coded(78, harmless("disable_sanitizer_instrumentation", MIDDLE_END)),
    coded(73, harmless("noprofile", MIDDLE_END)),
    coded(79, harmless("nosanitize_bounds", MIDDLE_END)),
    coded(76, harmless("nosanitize_coverage", MIDDLE_END)),
    coded(30, harmless("sanitize_address", MIDDLE_END)),
    coded(104, harmless("sanitize_alloc_token", MIDDLE_END)),
    coded(55, harmless("sanitize_hwaddress", MIDDLE_END)),
    coded(32, harmless("sanitize_memory", MIDDLE_END)),
    coded(64, harmless("sanitize_memtag", MIDDLE_END)),
    coded(93, harmless("sanitize_numerical_stability", MIDDLE_END)),
    coded(96, harmless("sanitize_realtime", MIDDLE_END)),
    coded(97, harmless("sanitize_realtime_blocking", MIDDLE_END)),
    coded(31, harmless("sanitize_thread", MIDDLE_END)),
    coded(101, harmless("sanitize_type", MIDDLE_END)),
    coded(85, harmless("skipprofile", MIDDLE_END)),
    // Not implemented.
    coded(65, refused("preallocated")),
    coded(83, refused("presplitcoroutine")),
    coded(44, refused("safestack")),
    coded(58, refused("shadowcallstack")),
    coded(59, refused("speculative_load_hardening")),
]);

fn stack_alignment(attributes: &mut Attributes, bytes: AttributeArgument) -> bool {
    let fits = bytes.number.is_power_of_two() && bytes.number <= limits::ALIGN_BYTES.into();
    fits && store(&mut attributes.stack_align, Align::of(bytes.number as u32))
}

/// Each place has a bit for reading and one for writing: first the arguments' memory, then what no IR
/// can reach, and then the rest, which newer versions divide further. The top byte is a version.
fn memory_effects(attributes: &mut Attributes, effects: AttributeArgument) -> bool {
    const READS_OTHER: u64 = 0x0055_5555_5555_5550;
    let bits = [
        (1, C::NO_ARGUMENT_READ),
        (2, C::NO_ARGUMENT_WRITE),
        (4, C::NO_HIDDEN_READ),
        (8, C::NO_HIDDEN_WRITE),
        (READS_OTHER, C::NO_OTHER_READ),
        (READS_OTHER << 1, C::NO_OTHER_WRITE),
    ];
    attributes.set_calls(bits.iter().filter(|(mask, _)| effects.number & mask == 0).map(|&(_, flag)| flag).collect())
}
