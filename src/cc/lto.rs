//! `-flto`. An object holds ordinary code, so that `ar`, `nm` and any link accept it, and then its bitcode.
//! A link with `-flto` compiles the bitcode of all its objects again, as one module.
//!
//! The bitcode follows the object's last byte, where no other tool looks. One that rewrites the object, as
//! `objcopy` does, thereby drops it, and its changes stand.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;

use super::invocation::Invocation;
use super::optimizer::Optimizer;
use super::{back_end, front_end::Translation};
use crate::cli::diagnostic::{self, Diagnostic, Severity, WarningPolicy};
use crate::cli::{self, files};
use crate::read::is_bitcode;

/// The last bytes of such an object. Before them stands the length of the bitcode.
const MARK: &[u8; 8] = b"\0ice-lto";

/// These change how one object's symbols find another's, which they could not do within one module.
const REDIRECTING: [&str; 4] = ["-wrap", "-defsym", "-allow-multiple-definition", "muldefs"];

/// Follows an object with its bitcode, unless that would not compile in the same way at the link.
pub fn append(invocation: &Invocation, translation: &Translation, object: &mut dyn Write) -> io::Result<()> {
    let stands_alone = translation.optimizer == Optimizer::Neither || invocation.has(&["-Wa,", "-Xassembler", "-m16"]);
    if !invocation.lto || stands_alone || !is_bitcode(&translation.ir) {
        return Ok(());
    }
    [&translation.ir[..], &(translation.ir.len() as u64).to_le_bytes(), MARK]
        .iter()
        .try_for_each(|part| object.write_all(part))
}

/// The bitcode in one of our objects, or in one from `clang -flto`, which has nothing else.
fn bitcode_in(object: &[u8]) -> Option<&[u8]> {
    if is_bitcode(object) {
        return Some(object);
    }
    let (rest, length) = object.strip_suffix(MARK)?.split_last_chunk()?;
    rest.get(rest.len().checked_sub(usize::try_from(u64::from_le_bytes(*length)).ok()?)?..)
}

/// A static library of the link with a member that is only bitcode, which most linkers cannot read.
pub fn library_of_bitcode(invocation: &Invocation) -> Option<PathBuf> {
    let find = |name: OsString| {
        let name = name.to_string_lossy();
        let file = name.strip_prefix(':').map_or(format!("lib{name}.a"), String::from);
        invocation.values("-L").map(|folder| Path::new(&folder).join(&file)).find(|path| path.is_file())
    };
    let named = invocation.inputs().filter(|input| input.is_for_linker()).map(|input| input.path.clone());
    let mut files = named.chain(invocation.values("-l").filter_map(find));
    files.find(|path| files::peek(path).is_some_and(|file| holds_bitcode(&file)))
}

fn holds_bitcode(file: &[u8]) -> bool {
    let mut members = ArchiveFile::parse(file).into_iter().flat_map(|archive| archive.members()).flatten();
    members.any(|member| member.data(file).is_ok_and(is_bitcode))
}

/// Makes one object of the inputs that have bitcode. It takes the place of the first; the rest become `None`.
pub fn merge(invocation: &Invocation, inputs: &mut [Option<PathBuf>], merged: &Path) -> Result<(), Diagnostic> {
    let contents: Vec<_> = inputs.iter().map(|input| files::peek(input.as_ref()?)).collect();
    let names: Vec<_> =
        inputs.iter().map(|input| input.as_deref().map(files::input_name).unwrap_or_default()).collect();
    let has_bitcode = |index: usize| Some((index, (&*names[index], bitcode_in(contents[index].as_ref()?)?)));
    let (members, modules): (Vec<usize>, Vec<_>) = (0..inputs.len()).filter_map(has_bitcode).unzip();
    let have_code = !contents.iter().flatten().any(|object| is_bitcode(object));
    let redirects = |flag: &OsString| REDIRECTING.iter().any(|name| flag.to_string_lossy().contains(name));
    if have_code && (members.len() < 2 || invocation.flags().any(redirects)) {
        return Ok(());
    }
    let mut args = back_end::arguments(invocation, &Optimizer::Icefold, &format!("{} modules as one", members.len()))?;
    // Its warnings were shown when each object was made.
    args.warnings = WarningPolicy { usual: Severity::Ignored, groups: Vec::new() };
    if invocation.flags().any(|flag| flag.to_string_lossy().contains("-gc-sections")) {
        (args.settings.config.function_sections, args.settings.config.data_sections) = (true, true);
    }
    match cli::compile_together(&args, &modules) {
        Ok(image) => files::write_with(merged, &|file| image.write_to(file), false)?,
        // The linker may still accept the objects, and if not, it has the better words for why.
        Err(Diagnostic::Input(name, error)) if have_code && !error.is_internal() => {
            diagnostic::note(&format!("{name}: warning: linking without -flto: {}\n", error.message()));
            return Ok(());
        }
        Err(other) => return Err(other),
    }
    members.iter().for_each(|&index| inputs[index] = None);
    inputs[members[0]] = Some(merged.into());
    Ok(())
}
