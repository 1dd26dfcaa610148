//! Keywords that qualify a symbol, a call or a parameter. Each list is joined by [`words`].

use super::spelling::{identifier, quoted};
use crate::config::FramePointer;
use crate::ir::{
    Align, CallConv, CallFlags, FunctionAttrs, FunctionFlags, Global, Linkage, Module, ParamAttrs, ParamFlags,
    TlsModel, Visibility,
};

/// Joins those that are not empty.
pub fn words<T: AsRef<str>>(separator: &str, words: impl IntoIterator<Item = T>) -> String {
    let words: Vec<T> = words.into_iter().collect();
    words.iter().map(T::as_ref).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(separator)
}

pub fn when(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

/// The names, from a table, of the flags that are set.
pub fn flag_names<F: bitflags::Flags + Copy>(flags: F, table: &[(F, &str)]) -> String {
    words(" ", table.iter().map(|&(flag, name)| when(flags.contains(flag), name)))
}

pub fn name_in<T: PartialEq>(table: &[(T, &'static str)], item: T) -> &'static str {
    table.iter().find(|(own, _)| *own == item).map_or("", |(_, name)| name)
}

pub fn convention(conv: CallConv) -> &'static str {
    when(conv != CallConv::C, conv.name())
}

pub fn of_result(flags: ParamFlags) -> String {
    let table = [
        (ParamFlags::ZEROEXT, "zeroext"),
        (ParamFlags::SIGNEXT, "signext"),
        (ParamFlags::INREG, "inreg"),
        (ParamFlags::SRET, "sret(i8)"),
        (ParamFlags::NEST, "nest"),
        (ParamFlags::NO_ALIAS, "noalias"),
        (ParamFlags::NO_CAPTURE, "nocapture"),
        (ParamFlags::READ_ONLY, "readonly"),
        (ParamFlags::NON_NULL, "nonnull"),
    ];
    flag_names(flags, &table)
}

pub fn of_parameter(attrs: ParamAttrs) -> String {
    let by_value = format!(
        "{}([{} x i8]) align {}",
        if attrs.flags.contains(ParamFlags::INALLOCA) { "inalloca" } else { "byval" },
        attrs.size,
        attrs.align.bytes().max(4)
    );
    words(" ", [&of_result(attrs.flags), when(attrs.flags.contains(ParamFlags::BYVAL), &by_value)])
}

pub fn of_call(flags: CallFlags) -> String {
    let table = [
        (CallFlags::NO_RETURN, "noreturn"),
        (CallFlags::COLD, "cold"),
        (CallFlags::RETURNS_TWICE, "returns_twice"),
        (CallFlags::NO_BUILTIN, "nobuiltin"),
        (CallFlags::NO_CF_CHECK, "nocf_check"),
    ];
    flag_names(flags, &table)
}

pub fn of_function(attrs: FunctionAttrs) -> String {
    let (flags, always_protects) = (attrs.flags, attrs.flags.contains(FunctionFlags::ALWAYS_PROTECT));
    let table = [
        (FunctionFlags::OPT_NONE, "noinline optnone"),
        (FunctionFlags::NO_INLINE, when(!flags.contains(FunctionFlags::OPT_NONE), "noinline")),
        (FunctionFlags::ALWAYS_INLINE, "alwaysinline"),
        (FunctionFlags::INLINE_HINT, "inlinehint"),
        (FunctionFlags::MIN_SIZE, "minsize"),
        (FunctionFlags::NO_DUPLICATE, "noduplicate"),
        (FunctionFlags::NULL_IS_VALID, "null_pointer_is_valid"),
        (FunctionFlags::OPT_SIZE, "optsize"),
        (FunctionFlags::COLD, "cold"),
        (FunctionFlags::NO_RETURN, "noreturn"),
        (FunctionFlags::NO_UNWIND, "nounwind"),
        (FunctionFlags::UNWIND_TABLE, "uwtable"),
        (FunctionFlags::RETURNS_TWICE, "returns_twice"),
        (FunctionFlags::NAKED, "naked"),
        (FunctionFlags::NO_BUILTIN, "nobuiltin"),
        (FunctionFlags::STACK_PROTECTOR, if always_protects { "sspreq" } else { "sspstrong" }),
        (FunctionFlags::NO_CF_CHECK, "nocf_check"),
        (FunctionFlags::NO_PLT, "nonlazybind"),
        (FunctionFlags::NO_IMPLICIT_FLOAT, "noimplicitfloat"),
        (FunctionFlags::STRICT_FP, "strictfp"),
        (FunctionFlags::PROBE_STACK, r#""probe-stack"="inline-asm""#),
        (FunctionFlags::REALIGN_STACK, r#""stackrealign""#),
        (FunctionFlags::NO_JUMP_TABLES, r#""no-jump-tables"="true""#),
        (FunctionFlags::NO_TAIL_CALLS, r#""disable-tail-calls"="true""#),
    ];
    let policy = name_in(&FramePointer::NAMES, attrs.frame_pointer);
    let frame_pointer = format!(r#""frame-pointer"="{policy}""#);
    let stack_align = format!("alignstack({})", attrs.stack_align.bytes());
    let features = format!(r#""target-features"="{}""#, attrs.features.list());
    words(
        " ",
        [
            &flag_names(flags, &table),
            when(attrs.stack_align != Align::default(), &stack_align),
            when(attrs.frame_pointer != FramePointer::None, &frame_pointer),
            when(attrs.features != Default::default(), &features),
        ],
    )
}

pub fn linkage(global: &Global) -> String {
    let linkage = match global.linkage {
        Linkage::External => "",
        Linkage::Private => return "private".to_owned(),
        Linkage::Internal => return "internal".to_owned(),
        Linkage::AvailableExternally => "available_externally",
        Linkage::Weak => match (global.linkonce, global.odr) {
            (false, false) => "weak",
            (false, true) => "weak_odr",
            (true, false) => "linkonce",
            (true, true) => "linkonce_odr",
        },
        Linkage::Common => "common",
        Linkage::ExternWeak => "extern_weak",
    };
    let visibility =
        name_in(&[(Visibility::Hidden, "hidden"), (Visibility::Protected, "protected")], global.visibility);
    words(" ", [linkage, when(global.dso_local, "dso_local"), visibility])
}

pub fn thread_local(global: &Global) -> String {
    match global.tls {
        None => String::new(),
        Some(TlsModel::GeneralDynamic) => "thread_local".to_owned(),
        Some(model) => format!("thread_local({})", name_in(&TlsModel::NAMES, model)),
    }
}

pub fn placement(module: &Module, global: &Global, states_alignment: bool) -> [String; 3] {
    [
        global.section.as_ref().map(|name| format!("section {}", quoted(name))),
        global.comdat.map(|comdat| format!("comdat({})", identifier('$', &module.comdats[comdat].name))),
        states_alignment.then(|| format!("align {}", global.align.bytes())),
    ]
    .map(Option::unwrap_or_default)
}
