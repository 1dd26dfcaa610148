//! The table of `icefold`'s flags: llc's spellings, and a few of our own.

use std::ffi::OsStr;

use super::arguments::{Action, Arguments, choose};
use super::diagnostic::Severity;
use super::target;
use crate::config::{FramePointer, Optimizations};
use crate::driver::{self, Output};

pub struct Flag {
    pub name: &'static str,
    pub kind: FlagKind,
    pub help: &'static str,
}

pub enum FlagKind {
    /// Stands alone, or takes `=true` or `=false`.
    Switch(fn(&mut Arguments, bool)),
    /// Takes text, which the help calls by this name.
    Text(&'static str, fn(&mut Arguments, &str) -> Result<(), String>),
    File(fn(&mut Arguments, &OsStr)),
}

use FlagKind::{File, Switch, Text};

const fn flag(name: &'static str, help: &'static str, kind: FlagKind) -> Flag {
    Flag { name, kind, help }
}

#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Flag])] = &[
    ("Output", &[
        flag("o", "where to write; - is standard output (default: named after the input)",
            File(|args, path| args.output = Some(path.into()))),
        flag("filetype", "asm (default), obj, exe (static, with no libc) or null", Text("TYPE", file_type)),
        flag("split-dwarf-file", "split the debug information, and tell debuggers to find it in this file",
            File(|args, path| args.settings.split_dwarf.name = Some(path.into()))),
        flag("split-dwarf-output", "write the split part there (default: into the object)",
            File(|args, path| args.settings.split_dwarf.output = Some(path.into()))),
        flag("x86-asm-syntax", "att (default) or intel", Text("SYNTAX", syntax)),
        flag("run", "compile, link and run; what follows the input goes to the program",
            Switch(|args, on| args.act(Action::Run, on))),
        flag("interpret", "run main in the reference interpreter",
            Switch(|args, on| args.act(Action::Interpret, on))),
    ]),
    ("Code", &[
        flag("O", "-O0 compiles fastest; -O1, -O2 (default) and -O3 optimise alike", Text("LEVEL", level)),
        flag("optimize", "run icefold's own optimiser first, in place of opt -O2",
            Switch(|args, on| args.settings.config.optimizer = on)),
        flag("relocation-model", "static (default) or pic", Text("MODEL", relocation_model)),
        flag("function-sections", "give each function its own section",
            Switch(|args, on| args.settings.config.function_sections = on)),
        flag("data-sections", "give each variable its own section",
            Switch(|args, on| args.settings.config.data_sections = on)),
        flag("frame-pointer", "all, non-leaf, reserved or none (default: as each function says)", Text("WHEN", frame_pointer)),
        flag("tailcallopt", "guarantee tail calls between fastcc functions, as with tailcc",
            Switch(|args, on| args.settings.config.tail_call_opt = on)),
        flag("mtriple", "a 32-bit x86 target, such as i686-linux-gnu, i686-windows-gnu or i386-none-elf",
            Text("TRIPLE", target::triple)),
        flag("march", "x86", Text("ARCH", target::architecture)),
        flag("mcpu", "i386 or any later processor", Text("CPU", target::processor)),
        flag("mattr", "features to add or remove, such as +sse2 or -sse", Text("+A,-B", target::features)),
        flag("I", "a folder for .include and .incbin in inline assembly",
            File(|args, folder| args.settings.assembler_flags.extend(["-I".into(), folder.into()]))),
        flag("assembler-flag", "give this to the assembler that reads inline assembly", Text("FLAG", assembler_flag)),
        flag("threads", "use at most N threads (default: one for each core)", Text("N", threads)),
    ]),
    ("Warnings", &[
        flag("no-warn", "show no warnings", Switch(|args, on| args.warnings.make_all(Severity::Ignored, on))),
        flag("fatal-warnings", "treat warnings as errors",
            Switch(|args, on| args.warnings.make_all(Severity::Error, on))),
    ]),
    ("Looking inside", &[
        flag("print-after", "print functions to standard error after these passes", Text("PASS,..", print_after)),
        flag("print-after-all", "print functions after every pass",
            Switch(|args, on| args.print_after.extend(driver::pass_names().filter(|_| on).map(|it| (it, it.into()))))),
        flag("filter-print-funcs", "print or dump only these functions", Text("NAME,..", filter)),
        flag("dump-html", "write a page that shows the passes side by side",
            File(|args, path| args.html = Some(path.into()))),
        flag("verify-each", "check the function after every pass, and the register allocation",
            Switch(|args, on| args.settings.config.verify_each = on)),
        flag("verify-machineinstrs", "llc's name for --verify-each",
            Switch(|args, on| args.settings.config.verify_each = on)),
        flag("stack-usage-file", "write how much stack each function takes",
            File(|args, path| args.stack_usage = Some(path.into()))),
        flag("time-passes", "print the time that each pass took", Switch(|args, on| args.inspection.times = on)),
        flag("stats", "count folds, missed folds and other events", Switch(|args, on| args.inspection.stats = on)),
        flag("no-fold", "turn the fold prepass off",
            Switch(|args, on| args.settings.config.disabled.set(Optimizations::FOLD, on))),
        flag("disable", "turn these optimisations off", Text("NAME,..", disable)),
    ]),
    ("About", &[
        flag("help", "print this text", Switch(|args, on| args.act(Action::Help, on))),
        flag("version", "print the version", Switch(|args, on| args.act(Action::Version, on))),
    ]),
];

pub fn all() -> impl Iterator<Item = &'static Flag> {
    GROUPS.iter().flat_map(|(_, flags)| *flags)
}

impl Flag {
    pub fn spelling(&self) -> String {
        format!("{}{}", if self.name.len() == 1 { "-" } else { "--" }, self.name)
    }
}

pub fn help() -> String {
    let mut text = String::from(
        "Compiles LLVM IR, as text or bitcode, to x86-32 code. Several files become one module.\n\n\
         Usage: icefold [FLAGS] [FILE..]\n       icefold [FLAGS] --run FILE [ARGUMENTS]\n\n\
         With no file, or with -, it reads standard input. A flag takes one dash or two,\n\
         and its value follows = or a space.\n",
    );
    for (title, flags) in GROUPS {
        text += &format!("\n{title}:\n");
        for flag in *flags {
            let usage = match flag.kind {
                Switch(_) => flag.spelling(),
                Text(value, _) => format!("{} {value}", flag.spelling()),
                File(_) => format!("{} PATH", flag.spelling()),
            };
            text += &format!("  {usage:29}{}\n", flag.help);
        }
    }
    let passes: Vec<_> = driver::pass_names().collect();
    let optimizations: Vec<_> = Optimizations::named().map(|(name, _)| name).collect();
    text + &format!("\nPasses: {}\nOptimisations: {}\n", passes.join(", "), optimizations.join(", "))
}

fn file_type(args: &mut Arguments, value: &str) -> Result<(), String> {
    let types =
        [("asm", Output::Assembly), ("obj", Output::Object), ("exe", Output::Executable), ("null", Output::Object)];
    args.settings.output = choose(value, &types)?;
    args.discard_output = value == "null";
    Ok(())
}

fn syntax(args: &mut Arguments, value: &str) -> Result<(), String> {
    choose(value, &[("att", false), ("intel", true)]).map(|intel| args.settings.config.intel_syntax = intel)
}

fn level(args: &mut Arguments, value: &str) -> Result<(), String> {
    choose(value, &[("0", false), ("1", true), ("2", true), ("3", true)]).map(|on| args.settings.config.optimize = on)
}

fn relocation_model(args: &mut Arguments, value: &str) -> Result<(), String> {
    let models = [("static", false), ("pic", true), ("dynamic-no-pic", false)];
    choose(value, &models).map(|pic| args.settings.config.pic = pic)
}

fn frame_pointer(args: &mut Arguments, value: &str) -> Result<(), String> {
    let choices = FramePointer::NAMES.map(|(when, name)| (name, when));
    choose(value, &choices).map(|when| args.settings.config.frame_pointer = Some(when))
}

fn assembler_flag(args: &mut Arguments, flag: &str) -> Result<(), String> {
    args.settings.assembler_flags.push(flag.into());
    Ok(())
}

fn threads(args: &mut Arguments, value: &str) -> Result<(), String> {
    args.settings.threads = value.parse().map_err(|_| format!("'{value}' is not a number of threads"))?;
    Ok(())
}

fn print_after(args: &mut Arguments, value: &str) -> Result<(), String> {
    let passes: Vec<_> = driver::pass_names().map(|name| (name, name)).collect();
    for name in value.split(',') {
        let pass = driver::pass_named(name).map_or_else(|| choose(name, &passes), Ok)?;
        args.print_after.push((pass, name.into()));
    }
    Ok(())
}

fn filter(args: &mut Arguments, value: &str) -> Result<(), String> {
    args.inspection.functions.extend(value.split(',').map(|name| name.strip_prefix('@').unwrap_or(name).to_owned()));
    Ok(())
}

fn disable(args: &mut Arguments, value: &str) -> Result<(), String> {
    let known: Vec<_> = Optimizations::named().collect();
    for name in value.split(',') {
        args.settings.config.disabled |= Optimizations::called(name).map_or_else(|| choose(name, &known), Ok)?;
    }
    Ok(())
}
