//! `icefold-cc` and `icefold-cxx`: clang's front end, icefold's back end, and clang again to link.
//!
//! A source that would reach LLVM's code generator is always taken out of clang's command line.
//! What is left (assembly, headers, objects, questions about the compiler) is clang's as it stands.

mod back_end;
mod clang;
mod front_end;
mod invocation;
mod lto;
pub(crate) mod optimizer;
pub(crate) mod response_files;
mod unsupported;

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use crate::cli::diagnostic::{self, Diagnostic};
use crate::cli::run::{exit_code, scratch_folder};
use crate::cli::{self, files, interrupt};
use clang::Clang;
pub use clang::Language;
use invocation::{CommandWord, Goal, InputFile, Invocation};

/// The body of both commands.
pub fn main(language: Language) -> ExitCode {
    let command = if language == Language::C { "icefold-cc" } else { "icefold-cxx" };
    diagnostic::conclude(command, || {
        let words: Vec<OsString> = std::env::args_os().skip(1).collect();
        let invocation = Invocation::parse(response_files::expand(&words)?)?;
        let clang = Clang::find(language, &words, &invocation)?;
        if invocation.goal != Goal::NoCode {
            unsupported::check(&invocation)?;
        }
        let is_ours = |input: &InputFile| input.is_source() || invocation.mentions_lto;
        if invocation.goal == Goal::NoCode || !invocation.inputs().any(is_ours) {
            return Err(clang.take_over(&words).into());
        }
        interrupt::watch();
        let build = if invocation.goal == Goal::Link { compile_and_link } else { compile_each };
        let status = build(&clang, &invocation);
        // A signal that has ended clang may be ours too, and then decides how we end.
        drop(interrupt::postponed());
        status.map(exit_code)
    })
}

fn compile_each(clang: &Clang, invocation: &Invocation) -> Result<ExitStatus, Diagnostic> {
    if invocation.output.is_some() && invocation.inputs().filter(|input| !input.is_for_linker()).count() > 1 {
        return Err("cannot use -o when each of several inputs has an output of its own".to_owned().into());
    }
    if let Some(unused) = invocation.inputs().find(|input| input.is_for_linker() && !input.path.exists()) {
        return Err(format!("no such file or directory: '{}'", unused.path.display()).into());
    }
    let (mode, extension) = if invocation.goal == Goal::Assembly { ("-S", "s") } else { ("-c", "o") };
    let mut worst = ExitStatus::default();
    for input in invocation.inputs().filter(|input| !input.is_for_linker()) {
        let status = if input.is_source() {
            let output = invocation.output.clone().unwrap_or_else(|| input.local_name(extension));
            compile(clang, invocation, input, &output)?
        } else {
            let mut command = clang.part_of_job();
            command.args(invocation.flags()).arg(mode).args(input.words()).args(invocation.output_words());
            clang.run(&mut command)?.status
        };
        worst = if status.success() { worst } else { status };
    }
    Ok(worst)
}

fn compile_and_link(clang: &Clang, invocation: &Invocation) -> Result<ExitStatus, Diagnostic> {
    let folder = scratch_folder()?;
    // For each word, the file that the linker gets.
    let mut objects = Vec::new();
    for (index, word) in invocation.words.iter().enumerate() {
        objects.push(match word {
            CommandWord::Input(source) if source.is_source() => {
                // The linker's complaints name the object, so it is named after its source.
                let object = folder.path().join(format!("{index}-{}", source.local_name("o").display()));
                let status = compile(clang, invocation, source, &object)?;
                if !status.success() {
                    return Ok(status);
                }
                Some(object)
            }
            CommandWord::Input(input) if input.is_for_linker() => Some(input.operand()),
            _ => None,
        });
    }
    if invocation.lto {
        lto::merge(invocation, &mut objects, &folder.path().join("lto.o"))?;
    }
    let mut link = Vec::new();
    for (word, object) in invocation.words.iter().zip(objects) {
        match (word, object) {
            (CommandWord::Flag(words), _) => link.extend_from_slice(words),
            (_, Some(object)) => link.extend(["-x".into(), "none".into(), object.into()]),
            (CommandWord::Input(input), None) if input.is_source() || input.is_for_linker() => {}
            (CommandWord::Input(input), None) => link.extend(input.words()),
        }
    }
    let link = response_files::shorten(link, &folder.path().join("link.rsp"))?;
    let status = clang.run(clang.part_of_job().args(link).args(invocation.output_words()))?.status;
    if status.code().is_some_and(|code| code != 0)
        && let Some(library) = lto::library_of_bitcode(invocation)
    {
        let advice = "icefold compiles no member of a library, so build it with icefold-cc or without -flto";
        return Err(format!("the link failed, and '{}' holds bitcode with no code; {advice}", library.display()).into());
    }
    Ok(status)
}

/// Gives clang's status; the output is written only if that is a success.
fn compile(
    clang: &Clang,
    invocation: &Invocation,
    source: &InputFile,
    output: &Path,
) -> Result<ExitStatus, Diagnostic> {
    let translation = match front_end::translate(clang, invocation, source, output)? {
        Ok(translation) => translation,
        Err(status) => return Ok(status),
    };
    let name = files::input_name(&source.path);
    let mut args = back_end::arguments(invocation, &translation.optimizer, &name)?;
    let is_lasting = invocation.goal != Goal::Link && (output.is_file() || !output.exists()) && output != "-";
    let beside = |extension| if is_lasting { output.with_extension(extension) } else { source.local_name(extension) };
    args.stack_usage = invocation.is_on("-fstack-usage").then(|| beside("su"));
    match invocation.last(|name| name.starts_with("-gsplit-dwarf") || name == "-gno-split-dwarf").as_deref() {
        None | Some("-gno-split-dwarf") => {}
        Some("-gsplit-dwarf=single") if is_lasting => args.settings.split_dwarf.name = Some(output.into()),
        Some(_) => args.settings.split_dwarf.output = Some(beside("dwo")),
    }
    // The process is about to end, if this is its only source.
    args.settings.skip_freeing = invocation.inputs().count() == 1 && !invocation.lto;
    let image = cli::compile(&args, &(name + diagnostic::AS_IR), &translation.ir)?;
    let write = |file: &mut File| match invocation.goal {
        Goal::Assembly => image.write_to(file),
        _ => image.write_to(file).and_then(|()| lto::append(invocation, &translation, file)),
    };
    files::write_with(output, &write, false)?;
    Ok(ExitStatus::default())
}
