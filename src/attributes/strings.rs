//! Attributes of the form `"key"="value"`.

use super::Attributes;
use super::table::{
    AttributeArgument, AttributeRow, HINT, LICENCE, MIDDLE_END, OTHER_TARGET, PROMISE, Rows, harmless, honoured, kept,
    refused, store, unknown,
};
use crate::config::FramePointer;
use crate::ir::{CallFlags as C, FunctionFlags as F, Module, Pos};

pub(super) static STRINGS: Rows<Attributes> = Rows::new(&[
    // The processor.
    honoured("target-cpu", processor),
    honoured("target-features", features),
    honoured("use-soft-float", |a, v| v.text != b"true" || store(&mut a.processor.soft_float, true)),
    // Frames and calls.
    honoured("disable-tail-calls", |a, v| a.set_if(v, F::NO_TAIL_CALLS)),
    honoured("frame-pointer", frame_pointer),
    honoured("no-frame-pointer-elim", |a, v| v.text != b"true" || store(&mut a.frame_pointer, Some(FramePointer::All))),
    honoured("no-frame-pointer-elim-non-leaf", |a, _| {
        a.frame_pointer.is_some() || store(&mut a.frame_pointer, Some(FramePointer::NonLeaf))
    }),
    honoured("no-jump-tables", |a, v| a.set_if(v, F::NO_JUMP_TABLES)),
    honoured("probe-stack", |a, v| !v.text.is_empty() && a.keep("probe-stack", v) && a.set(F::PROBE_STACK)),
    honoured("stack-probe-size", |_, v| v.text == b"4096"),
    honoured("stackrealign", |a, _| a.set(F::REALIGN_STACK)),
    // How to optimise.
    honoured("no-builtins", |a, _| a.set_both(F::NO_BUILTIN, C::NO_BUILTIN)),
    honoured("null-pointer-is-valid", |a, v| a.set_if(v, F::NULL_IS_VALID)),
    // Diagnostics.
    kept("dontcall-error", "`verify::requested`"),
    kept("dontcall-warn", "`verify::requested`"),
    kept("warn-stack-size", "`verify::requested`"),
    // Instrumentation and hardening.
    honoured("function-instrument", |_, v| v.text == b"xray-never"),
    honoured("instrument-function-entry-inlined", |a, v| v.text == b"mcount" && store(&mut a.profiled, true)),
    honoured("fentry-call", |a, v| a.set(F::HOOKED) && a.keep("fentry-call", v)),
    honoured("no_caller_saved_registers", |a, _| a.set(F::SAVES_REGISTERS)),
    honoured("patchable-function", |a, v| {
        v.text == b"prologue-short-redirect" && a.set(F::HOOKED) && a.keep("patchable-function", v)
    }),
    honoured("patchable-function-entry", |a, v| nops(a, "patchable-function-entry", v)),
    honoured("patchable-function-prefix", |a, v| nops(a, "patchable-function-prefix", v)),
    kept("patchable-function-entry-section", "the list of patchable entries"),
    honoured("zero-call-used-regs", zeroed_registers),
    // Sections, and Windows.
    kept("bss-section", "the choice of a section"),
    kept("data-section", "the choice of a section"),
    kept("implicit-section-name", "the choice of a section"),
    kept("no-stack-arg-probe", "the frame, on Windows"),
    kept("safeseh", "the table of exception handlers"),
    kept("relro-section", "the choice of a section"),
    kept("rodata-section", "the choice of a section"),
    // Nothing to do.
    harmless("approx-func-fp-math", LICENCE),
    harmless("less-precise-fpmad", LICENCE),
    harmless("no-infs-fp-math", LICENCE),
    harmless("no-nans-fp-math", LICENCE),
    harmless("no-signed-zeros-fp-math", LICENCE),
    harmless("no-trapping-math", LICENCE),
    harmless("reciprocal-estimates", LICENCE),
    harmless("unsafe-fp-math", LICENCE),
    harmless("correctly-rounded-divide-sqrt-fp-math", LICENCE),
    harmless("denormal-fp-math", "tells which mode the program has set; results with subnormals are right in all"),
    harmless("denormal-fp-math-f32", "tells which mode the program has set; results with subnormals are right in all"),
    harmless("alloc-family", PROMISE),
    harmless("alloc-variant-zeroed", PROMISE),
    harmless("modular-format", PROMISE),
    harmless("llvm.assume", PROMISE),
    harmless("min-legal-vector-width", HINT),
    harmless("prefer-vector-width", HINT),
    harmless("tune-cpu", HINT),
    harmless("call-inline-cost", HINT),
    harmless("call-threshold-bonus", HINT),
    harmless("function-inline-cost", HINT),
    harmless("function-inline-cost-multiplier", HINT),
    harmless("function-inline-threshold", HINT),
    harmless("inline-max-stacksize", HINT),
    harmless("inline-remark", HINT),
    harmless("memprof", HINT),
    harmless("stack-protector-buffer-size", "`ssp` guards every array, as `sspstrong` does"),
    harmless("no-realign-stack", "allows locals to lie less aligned than they ask; they get what they ask"),
    harmless("indirect-tls-seg-refs", "only Xen is slow to reach thread-locals through gs"),
    harmless("no-inline-line-tables", "asks for less debug information"),
    harmless("instrument-function-entry", MIDDLE_END),
    harmless("instrument-function-exit", MIDDLE_END),
    harmless("profile-sample-accurate", MIDDLE_END),
    harmless("use-sample-profile", MIDDLE_END),
    harmless("sample-profile-suffix-elision-policy", MIDDLE_END),
    harmless("vector-function-abi-variant", MIDDLE_END),
    harmless("coroutine.presplit", MIDDLE_END),
    harmless("cfi-canonical-jump-table", MIDDLE_END),
    harmless("sanitize_thread_no_checking_at_run_time", MIDDLE_END),
    harmless("no_sanitize_thread", MIDDLE_END),
    harmless("thinlto-internalize", MIDDLE_END),
    harmless("gc-leaf-function", MIDDLE_END),
    harmless("statepoint-id", MIDDLE_END),
    harmless("statepoint-num-patch-bytes", MIDDLE_END),
    harmless("deopt-lowering", MIDDLE_END),
    harmless("kernel", MIDDLE_END),
    harmless("uniform-work-group-size", MIDDLE_END),
    harmless("omp_target_num_teams", MIDDLE_END),
    harmless("omp_target_thread_limit", MIDDLE_END),
    harmless("thunk", MIDDLE_END),
    harmless("objc_arc_inert", MIDDLE_END),
    harmless("xray-ignore-loops", "refines instrumentation that is itself refused"),
    harmless("xray-log-args", "refines instrumentation that is itself refused"),
    harmless("xray-skip-entry", "refines instrumentation that is itself refused"),
    harmless("xray-skip-exit", "refines instrumentation that is itself refused"),
    harmless("allow_direct_access_in_hot_patch_function", OTHER_TARGET),
    harmless("marked_for_windows_hot_patching", OTHER_TARGET),
    harmless("loader-replaceable", OTHER_TARGET),
    harmless("guard_nocf", OTHER_TARGET),
    harmless("backchain", OTHER_TARGET),
    harmless("packed-stack", OTHER_TARGET),
    harmless("branch-target-enforcement", OTHER_TARGET),
    harmless("branch-protection-pauth-lr", OTHER_TARGET),
    harmless("guarded-control-stack", OTHER_TARGET),
    harmless("sign-return-address", OTHER_TARGET),
    harmless("sign-return-address-key", OTHER_TARGET),
    // Not implemented.
    refused("instrument-function-exit-inlined"),
    refused("split-stack"),
    refused("xray-instruction-threshold"),
    // These two are refused at a call too.
    honoured("no_callee_saved_registers", |a, _| !a.set_calls(C::SAVES_NOTHING)),
    honoured("trap-func-name", |a, _| a.set_calls(C::NAMES_TRAP_FUNCTION)),
]);

/// The row of every key that begins so.
static NO_BUILTIN: AttributeRow<Attributes> = kept("no-builtin-", "whatever treats a call as the library's");

pub(super) fn string_row(key: &[u8]) -> Option<&'static AttributeRow<Attributes>> {
    STRINGS.named(key).or_else(|| key.starts_with(NO_BUILTIN.name.as_bytes()).then_some(&NO_BUILTIN))
}

/// Notes a string attribute on a parameter or a result, where none changes the code.
pub fn other_string(module: &Module, key: &[u8], pos: Pos) {
    if string_row(key).is_none() {
        module.warnings.add(unknown(pos, "the attribute", key));
    }
}

fn frame_pointer(attributes: &mut Attributes, value: AttributeArgument) -> bool {
    let named = FramePointer::NAMES.iter().find(|(_, name)| name.as_bytes() == value.text);
    let kept = named.map_or(FramePointer::NonLeaf, |&(kept, _)| kept);
    store(&mut attributes.frame_pointer, Some(kept))
}

fn nops(attributes: &mut Attributes, key: &str, count: AttributeArgument) -> bool {
    let is_count = str::from_utf8(count.text).is_ok_and(|digits| digits.parse::<u16>().is_ok());
    is_count && attributes.set(F::HOOKED) && attributes.keep(key, count)
}

fn zeroed_registers(attributes: &mut Attributes, mode: AttributeArgument) -> bool {
    let kinds = mode.text.strip_prefix(b"used").or(mode.text.strip_prefix(b"all"));
    mode.text == b"skip"
        || matches!(kinds, Some(b"" | b"-gpr" | b"-arg" | b"-gpr-arg"))
            && attributes.set(F::HOOKED)
            && attributes.keep("zero-call-used-regs", mode)
}

fn processor(attributes: &mut Attributes, name: AttributeArgument) -> bool {
    attributes.processor.set_cpu(name.text);
    true
}

fn features(attributes: &mut Attributes, list: AttributeArgument) -> bool {
    attributes.culprit = attributes.processor.set_features(list.text).map(Box::from);
    attributes.culprit.is_none()
}
