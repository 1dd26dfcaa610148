//! A whole module.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::attributes::{self, name_in, when, words};
use super::body::BodyPrinter;
use super::constants::{Labels, address, pointer};
use super::names::Names;
use super::spelling::{identifier, quoted};
use crate::ir::{ComdatKind, Data, Function, Global, GlobalId, GlobalKind, Linkage, Module, Op, Reference, Structor};

/// A module with the bodies of its definitions. Debug information is left out.
pub fn module(module: &Module, functions: &[Function]) -> String {
    let names: Vec<_> = functions.iter().map(|f| Names::new(module, f, false)).collect();
    let labels: Labels = functions.iter().zip(&names).flat_map(|(f, names)| names.labels(f)).collect();
    let mut out = preamble(module);
    let printers = functions.iter().zip(&names).map(|(f, names)| BodyPrinter { module, f, names, labels: &labels });
    let prototypes = prototypes(printers.clone());
    for (id, global) in module.globals.iter().filter(|(_, global)| !global.name.starts_with(b"llvm.")) {
        out.extend(declaration(module, &labels, global, prototypes.get(&id)).map(|line| line + "\n"));
    }
    for routine in runtime_routines(module, functions) {
        _ = writeln!(out, "declare void {}()", identifier('@', routine));
    }
    let pointer = |id| pointer(module, &labels, id);
    let structor = |entry: &Structor| {
        let (function, associated) = (pointer(Some(entry.function)), pointer(entry.associated));
        format!("{STRUCTOR} {{ i32 {}, {function}, {associated} }}", entry.priority)
    };
    let retained = module.globals.iter().filter(|(_, global)| global.retained).map(|(id, _)| pointer(Some(id)));
    out += &special_array("used", "ptr", retained.collect());
    out += &special_array("global_ctors", STRUCTOR, module.constructors.iter().map(structor).collect());
    out += &special_array("global_dtors", STRUCTOR, module.destructors.iter().map(structor).collect());
    out.extend(printers.map(|printer| format!("\n{}", printer.definition())));
    out + &module_flags(module)
}

const STRUCTOR: &str = "{ i32, ptr, ptr }";

fn preamble(module: &Module) -> String {
    let mut out = String::new();
    if !module.source_filename.is_empty() {
        _ = writeln!(out, "source_filename = {}", quoted(&module.source_filename));
    }
    let (layout, triple) = (module.types.layout.text(), module.system.triple);
    _ = writeln!(out, "target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n");
    for line in module.asm.iter().flat_map(|(_, lines)| lines.split_inclusive(|&byte| byte == b'\n')) {
        _ = writeln!(out, "module asm {}", quoted(line.strip_suffix(b"\n").unwrap_or(line)));
    }
    for comdat in module.comdats.values() {
        let kind = name_in(&ComdatKind::NAMES, comdat.kind);
        _ = writeln!(out, "{} = comdat {kind}", identifier('$', &comdat.name));
    }
    out
}

/// A module keeps no types for its declarations, so each is given those of the first call to it.
fn prototypes<'a>(printers: impl Iterator<Item = BodyPrinter<'a>>) -> FxHashMap<GlobalId, String> {
    let mut prototypes = FxHashMap::default();
    for printer @ BodyPrinter { f, .. } in printers {
        for &value in f.order.iter().flat_map(|&block| f.body(block)) {
            if let Op::Call(call) = f.op(value)
                && let Op::Symbol(callee, 0) = f.op(f.args(value)[0])
            {
                prototypes.entry(callee).or_insert_with(|| printer.prototype(value, &f.calls[call]));
            }
        }
    }
    prototypes
}

/// The line for anything but a definition or a label.
fn declaration(module: &Module, labels: &Labels, global: &Global, prototype: Option<&String>) -> Option<String> {
    let (name, linkage) = (identifier('@', &global.name), attributes::linkage(global));
    let mut external = "";
    let rest = match &global.kind {
        GlobalKind::Function { attrs, body: None } => {
            let prototype = prototype.cloned().unwrap_or(format!("void {name}()"));
            return Some(words(" ", ["declare", &linkage, &prototype, &attributes::of_function(*attrs)]));
        }
        GlobalKind::Function { .. } | GlobalKind::Label { .. } => return None,
        GlobalKind::Variable { constant, size, init } => {
            external = when(init.is_none() && global.linkage == Linkage::External, "external");
            let value = init.as_ref().map_or(format!("[{size} x i8]"), |data| initializer(module, labels, data, *size));
            let value = format!("{} {value}", if *constant { "constant" } else { "global" });
            words(", ", [value].into_iter().chain(attributes::placement(module, global, true)))
        }
        &GlobalKind::Alias { target, offset, size, is_function } => {
            let ty = if is_function { "void ()".to_owned() } else { format!("[{size} x i8]") };
            format!("alias {ty}, {}{}", when(offset == 0, "ptr "), address(module, labels, target, offset))
        }
        &GlobalKind::IFunc { resolver } => format!("ifunc void (), ptr {}", address(module, labels, resolver, 0)),
    };
    let unnamed = when(global.unnamed_addr, "unnamed_addr");
    Some(words(" ", [&name, "=", external, &linkage, &attributes::thread_local(global), unnamed, &rest]))
}

/// A type and a constant: bytes, with the references between them.
fn initializer(module: &Module, labels: &Labels, data: &Data, size: u32) -> String {
    let mut parts = Vec::new();
    let (mut runs, mut references) = (data.runs.iter().peekable(), data.references.iter().peekable());
    let (mut at, mut passed) = (0, 0);
    while at < size {
        while let Some((_, len)) = runs.next_if(|&&(start, len)| start + len <= at) {
            passed += len;
        }
        if let Some(reference) = references.next_if(|reference| reference.offset == at) {
            parts.push(linked_value(module, labels, reference));
            at += u32::from(reference.size);
            continue;
        }
        let limit = references.peek().map_or(size, |reference| reference.offset);
        let (end, value) = match runs.peek() {
            Some(&&(start, len)) if start <= at => {
                let end = limit.min(start + len);
                let bytes = &data.bytes[(passed + (at - start)) as usize..(passed + (end - start)) as usize];
                (end, format!("c{}", quoted(bytes)))
            }
            next => (next.map_or(limit, |(start, _)| limit.min(*start)), "zeroinitializer".to_owned()),
        };
        parts.push((format!("[{} x i8]", end - at), value));
        at = end;
    }
    let typed = words(", ", parts.iter().map(|(ty, value)| format!("{ty} {value}")));
    if parts.len() == 1 {
        typed
    } else {
        format!("<{{ {} }}> <{{ {typed} }}>", words(", ", parts.iter().map(|(ty, _)| ty)))
    }
}

fn linked_value(module: &Module, labels: &Labels, reference: &Reference) -> (String, String) {
    let mut value = address(module, labels, reference.target, reference.addend);
    if reference.size == 4 && reference.minus.is_none() {
        return ("ptr".to_owned(), value);
    }
    let ty = format!("i{}", 8 * reference.size);
    value = format!("ptrtoint (ptr {value} to {ty})");
    if let Some(minus) = reference.minus {
        value = format!("sub ({ty} {value}, {ty} ptrtoint (ptr {} to {ty}))", address(module, labels, minus, 0));
    }
    (ty, value)
}

/// The names of the routines that code calls and the module does not declare.
fn runtime_routines<'a>(module: &'a Module, functions: &[Function]) -> BTreeSet<&'a [u8]> {
    let routine = |op| match op {
        Op::Symbol(id, _) if !module.globals.is_valid(id) => Some(&*module[id].name),
        _ => None,
    };
    functions.iter().flat_map(|f| f.insts.values()).filter_map(|inst| routine(inst.op)).collect()
}

fn special_array(name: &str, ty: &str, members: Vec<String>) -> String {
    let section = when(name == "used", ", section \"llvm.metadata\"");
    let line =
        format!("@llvm.{name} = appending global [{} x {ty}] [{}]{section}\n", members.len(), members.join(", "));
    if members.is_empty() { String::new() } else { line }
}

fn module_flags(module: &Module) -> String {
    let flags = &module.flags;
    let settings = [
        ("PIE Level", 2 * u32::from(flags.pie)),
        ("NumRegisterParameters", flags.register_parameters),
        ("RtLibUseGOT", flags.no_plt.into()),
        ("cf-protection-branch", flags.cf_protection_branch.into()),
        ("cf-protection-return", flags.cf_protection_return.into()),
        ("override-stack-alignment", flags.stack_align.map_or(0, |align| align.bytes())),
    ];
    let (mut list, mut nodes) = (Vec::new(), String::new());
    for (name, value) in settings.into_iter().filter(|&(_, value)| value != 0) {
        _ = writeln!(nodes, "!{} = !{{i32 1, !\"{name}\", i32 {value}}}", list.len());
        list.push(format!("!{}", list.len()));
    }
    if list.is_empty() { nodes } else { format!("\n!llvm.module.flags = !{{{}}}\n{nodes}", list.join(", ")) }
}
