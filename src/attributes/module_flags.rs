//! The entries of `!llvm.module.flags`.

use super::table::{
    AttributeArgument, HINT, MIDDLE_END, OTHER_TARGET, PROMISE, Rows, elsewhere, harmless, honoured, refusal, refused,
    store, unknown,
};
use crate::ir::{Align, Module, ModuleFlags, Pos, Result, limits};

pub(super) static MODULE_FLAGS: Rows<ModuleFlags> = Rows::new(&[
    honoured("NumRegisterParameters", |m, v| store(&mut m.register_parameters, v.number.min(3) as u32)),
    honoured("PIC Level", |m, v| store(&mut m.pic, v.number != 0)),
    honoured("CodeView", |m, v| store(&mut m.codeview, v.number != 0)),
    honoured("PIE Level", |m, v| store(&mut m.pie, v.number != 0)),
    honoured("RtLibUseGOT", |m, v| store(&mut m.no_plt, v.number != 0)),
    honoured("SemanticInterposition", |m, v| store(&mut m.semantic_interposition, v.number != 0)),
    honoured("cf-protection-branch", |m, v| store(&mut m.cf_protection_branch, v.number != 0)),
    honoured("cf-protection-return", |m, v| store(&mut m.cf_protection_return, v.number != 0)),
    honoured("override-stack-alignment", stack_alignment),
    honoured("stack-protector-guard", |m, v| {
        matches!(v.text, b"tls" | b"global") && store(&mut m.guard.in_variable, Some(v.text == b"global"))
    }),
    honoured("stack-protector-guard-offset", |m, v| store(&mut m.guard.offset, Some(v.number as i32))),
    honoured("stack-protector-guard-reg", |m, v| {
        matches!(v.text, b"fs" | b"gs") && store(&mut m.guard.in_fs, v.text == b"fs")
    }),
    honoured("stack-protector-guard-symbol", |m, v| {
        store(&mut m.guard.symbol, Some(String::from_utf8_lossy(v.text).into()))
    }),
    elsewhere("Debug Info Version", "the debug information"),
    elsewhere("Dwarf Version", "the debug information"),
    // Nothing to do.
    harmless("direct-access-external-data", "each symbol's `dso_local` says the same"),
    harmless("frame-pointer", "the default for functions that LLVM's passes add; each function has its own"),
    harmless("probe-stack", "the default for functions that LLVM's passes add; each function has its own"),
    harmless("stack-probe-size", "the default for functions that LLVM's passes add; each function has its own"),
    harmless("uwtable", "the default for functions that LLVM's passes add; each function has its own"),
    harmless("function_return_thunk_extern", "tells LLVM which attribute to give the functions that it makes"),
    harmless("wchar_size", "lets a linker of IR tell modules that do not fit together"),
    harmless("min_enum_size", "lets a linker of IR tell modules that do not fit together"),
    harmless("target-abi", "lets a linker of IR tell modules that do not fit together"),
    harmless("long-double-type", "lets a linker of IR tell modules that do not fit together"),
    harmless("Code Model", "32-bit x86 has one code model"),
    harmless("Large Data Threshold", "32-bit x86 has one code model"),
    harmless("debug-info-assignment-tracking", "chooses a form of debug information; 32-bit DWARF is written"),
    harmless("DWARF64", "chooses a form of debug information; 32-bit DWARF is written"),
    harmless("CodeViewGHash", "hashes of CodeView's types, of which none is written"),
    harmless("CG Profile", HINT),
    harmless("ProfileSummary", HINT),
    harmless("CSProfileSummary", HINT),
    harmless("MaxTLSAlign", PROMISE),
    harmless("Virtual Function Elim", PROMISE),
    harmless("EnableSplitLTOUnit", MIDDLE_END),
    harmless("EnableValueProfiling", MIDDLE_END),
    harmless("StrictVTablePointers", MIDDLE_END),
    harmless("StrictVTablePointersRequirement", MIDDLE_END),
    harmless("ThinLTO", MIDDLE_END),
    harmless("UnifiedLTO", MIDDLE_END),
    harmless("LTOPostLink", MIDDLE_END),
    harmless("Cross-DSO CFI", MIDDLE_END),
    harmless("CFI Canonical Jump Tables", MIDDLE_END),
    harmless("cfi-normalize-integers", MIDDLE_END),
    harmless("MemProfProfileFilename", MIDDLE_END),
    harmless("nosanitize_address", MIDDLE_END),
    harmless("nosanitize_hwaddress", MIDDLE_END),
    harmless("nosanitize_memory", MIDDLE_END),
    harmless("nosanitize_thread", MIDDLE_END),
    harmless("nosanitize_type", MIDDLE_END),
    harmless("openmp", MIDDLE_END),
    harmless("openmp-device", MIDDLE_END),
    harmless("alloc-token-mode", MIDDLE_END),
    harmless("alloc-token-max", MIDDLE_END),
    harmless("alloc-token-fast-abi", MIDDLE_END),
    harmless("alloc-token-extended", MIDDLE_END),
    harmless("kcfi-offset", "refines hardening that is itself refused"),
    harmless("kcfi-arity", "refines hardening that is itself refused"),
    harmless("kcfi-hash", "refines hardening that is itself refused"),
    harmless("indirect_branch_cs_prefix", "concerns only thunks for 64-bit registers"),
    harmless("cf-branch-label-scheme", "refines hardening that is itself refused"),
    harmless("SkipRaxSetup", OTHER_TARGET),
    harmless("SmallDataLimit", OTHER_TARGET),
    harmless("branch-target-enforcement", OTHER_TARGET),
    harmless("branch-protection-pauth-lr", OTHER_TARGET),
    harmless("guarded-control-stack", OTHER_TARGET),
    harmless("sign-return-address", OTHER_TARGET),
    harmless("sign-return-address-all", OTHER_TARGET),
    harmless("sign-return-address-with-bkey", OTHER_TARGET),
    harmless("SDK Version", OTHER_TARGET),
    harmless("cfguard-mechanism", OTHER_TARGET),
    harmless("import-call-optimization", OTHER_TARGET),
    harmless("ms-hotpatch", "each function has its own attribute for it"),
    harmless("ms-kernel", OTHER_TARGET),
    harmless("winx64-eh-unwindv2", OTHER_TARGET),
    harmless("tls-dialect", OTHER_TARGET),
    harmless("EnableTLSDESC", OTHER_TARGET),
    // Not implemented.
    honoured("cfguard", |_, v| v.number == 0),
    honoured("ehcontguard", |_, v| v.number == 0),
    honoured("eh-asynch", |_, v| v.number == 0),
    refused("kcfi"),
]);

/// Takes one flag, whose value is a number or a string. A node is given as neither.
pub fn module_flag(module: &mut Module, name: &[u8], value: AttributeArgument, pos: Pos) -> Result<()> {
    match MODULE_FLAGS.named(name) {
        Some(row) if row.apply(&mut module.flags, value) => {}
        Some(_) => return Err(refusal(pos, "this setting of the module flag", name)),
        None => module.warnings.add(unknown(pos, "the module flag", name)),
    }
    Ok(())
}

fn stack_alignment(flags: &mut ModuleFlags, bytes: AttributeArgument) -> bool {
    let fits = bytes.number.is_power_of_two() && bytes.number <= limits::ALIGN_BYTES.into();
    bytes.number == 0 || fits && store(&mut flags.stack_align, Some(Align::of(bytes.number as u32)))
}
