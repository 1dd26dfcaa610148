//! Checks that need the system's linker and libraries.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use icefold::FileType;

use crate::checks::{Build, Finding, interpret, run};
use crate::generator::{self, Program};

pub const LLC: &str = "llc-22";
pub const OPT: &str = "opt-22";
const TARGET: [&str; 2] = ["-mtriple=i686-linux-gnu", "-mcpu=pentium4"];

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, contents).expect("the folder is writable");
    path
}

fn link_and_run(inputs: &[PathBuf], folder: &Path) -> Result<(), String> {
    let program = folder.join("program");
    run(Command::new("gcc").args(["-m32", "-no-pie"]).args(inputs).args(["-lm", "-o"]).arg(&program))?;
    run(&mut Command::new(program))
}

/// Linked with libm and libgcc, a program computes what the interpreter does.
pub fn with_libraries(program: &Program, builds: &[Build], folder: &Path) -> Result<(), Finding> {
    check_linked(&program.with_main(Some(interpret(&program.with_main(None))?)), builds, folder)
}

/// The same after LLVM's optimiser, which gives the program the shapes that clang's output has.
pub fn after_optimiser(program: &Program, builds: &[Build], folder: &Path) -> Result<(), Finding> {
    let text = program.with_main(Some(interpret(&program.with_main(None))?));
    let path = write(folder, "optimised.ll", &text);
    let passes = ["-passes=forceattrs,default<O2>", "-force-attribute=noinline"];
    run(Command::new(OPT).args(TARGET).args(passes).arg(&path).args(["-S", "-o"]).arg(&path))
        .map_err(|what| Finding { inconclusive: true, ..Finding::new(&text, OPT, what) })?;
    let text = std::fs::read_to_string(path).expect("it was just written");
    // Where llc's code gets a wrong checksum too, the optimiser has changed what the program means.
    let fails_with_llc = || llc(&text, "theirs.ll", folder).is_ok_and(|it| link_and_run(&[it], folder).is_err());
    check_linked(&text, builds, folder).map_err(|finding| Finding { inconclusive: fails_with_llc(), ..finding })
}

/// Two builds as objects, and one as assembly text.
fn check_linked(text: &str, builds: &[Build], folder: &Path) -> Result<(), Finding> {
    let forms = [(FileType::Object, "program.o"), (FileType::Object, "program.o"), (FileType::Assembly, "program.s")];
    for (build, (file_type, name)) in builds.iter().zip(forms) {
        let input = write(folder, name, build.compile(text, file_type)?);
        link_and_run(&[input], folder).map_err(|what| Finding::new(text, format_args!("{build} -o {name}"), what))?;
    }
    Ok(())
}

fn llc(text: &str, name: &str, folder: &Path) -> Result<PathBuf, String> {
    let source = write(folder, name, text);
    let flags = ["-O1", "-relocation-model=pic", "-filetype=obj"];
    run(Command::new(LLC).args(TARGET).args(flags).arg(&source).stderr(Stdio::null()))
        .map(|()| source.with_extension("o"))
}

/// Every other function comes from llc, both ways round, so the two must agree on every convention.
pub fn mixed_with_llc(program: &Program, builds: &[Build], folder: &Path) -> Result<(), Finding> {
    let main = generator::main(Some(interpret(&program.with_main(None))?));
    let halves = [program.part(|index| index % 2 == 0) + &main, program.part(|index| index % 2 == 1)];
    let whole = program.part(|_| true) + &main;
    let theirs = [llc(&halves[0], "even.ll", folder), llc(&halves[1], "odd.ll", folder)];
    let theirs = theirs
        .into_iter()
        .collect::<Result<Vec<_>, _>>()
        .and_then(|theirs| link_and_run(&theirs, folder).map(|()| theirs));
    // llc miscompiles or refuses a few rare signatures, such as stdcall with a hidden result pointer.
    let theirs = theirs.map_err(|what| Finding { inconclusive: true, ..Finding::new(&whole, LLC, what) })?;
    for (ours, (build, half)) in builds.iter().zip(&halves).enumerate() {
        let inputs = [write(folder, "ours.o", build.compile(half, FileType::Object)?), theirs[1 - ours].clone()];
        let flags = format!("{build} for the {} functions", ["even", "odd"][ours]);
        link_and_run(&inputs, folder).map_err(|what| Finding::new(&whole, flags, what))?;
    }
    Ok(())
}
