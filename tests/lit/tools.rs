//! Stand-ins for the LLVM utilities that `RUN:` lines use, so that the tests need only Rust.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use crate::filecheck;

pub type Outcome = Result<(), Box<dyn std::error::Error>>;
type Tool = fn(&[String]) -> Outcome;

const TOOLS: [(&str, Tool); 4] =
    [("FileCheck", filecheck::main), ("not", not), ("exits", exits), ("split-file", split_file)];

/// Links each tool's name to this program. `LIT_FILECHECK` gives the path of another FileCheck.
pub fn install(folder: &Path) {
    fs::create_dir_all(folder).expect("the target folder is writable");
    for (name, _) in TOOLS {
        let other = env::var_os("LIT_FILECHECK").filter(|_| name == "FileCheck");
        let program = other.map_or_else(|| env::current_exe().expect("this program has a path"), Into::into);
        // Another run of the suite may be using the link.
        let draft = folder.join(format!("{name}.{}", std::process::id()));
        symlink(program, &draft).and_then(|()| fs::rename(&draft, folder.join(name))).expect("links can be made");
    }
}

pub fn run_as_tool() -> Option<ExitCode> {
    let words: Vec<String> = env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let (name, tool) = TOOLS.into_iter().find(|(name, _)| Path::new(&words[0]).ends_with(name))?;
    let failed = tool(&words[1..]).inspect_err(|error| eprintln!("{name}: {error}")).is_err();
    Some(ExitCode::from(u8::from(failed)))
}

fn status_of(command: &[String]) -> Result<i32, Box<dyn std::error::Error>> {
    let (program, arguments) = command.split_first().ok_or("a command must follow")?;
    let status = Command::new(program).args(arguments).status().map_err(|error| format!("{program}: {error}"))?;
    Ok(status.code().ok_or(format!("{program} crashed: {status}"))?)
}

/// `not COMMAND` wants a failure, but no crash. `not --crash COMMAND` wants a crash.
fn not(words: &[String]) -> Outcome {
    match words {
        [flag, program, arguments @ ..] if flag == "--crash" => {
            let status = Command::new(program).args(arguments).status()?;
            status.code().map_or(Ok(()), |code| Err(format!("{program} exited with {code}").into()))
        }
        _ if status_of(words)? == 0 => Err("the command succeeded".into()),
        _ => Ok(()),
    }
}

/// `exits STATUS COMMAND`
fn exits(words: &[String]) -> Outcome {
    let (expected, command) = words.split_first().ok_or("a status must follow")?;
    let status = status_of(command)?;
    if status == expected.parse()? { Ok(()) } else { Err(format!("the status is {status}, not {expected}").into()) }
}

/// `split-file FILE FOLDER` writes what follows each `;--- NAME` line to a file of that name.
fn split_file(words: &[String]) -> Outcome {
    let (keep_line_numbers, file, folder) = match words {
        [file, folder] => (false, file, folder),
        [flag, file, folder] if flag == "--leading-lines" => (true, file, folder),
        _ => return Err("usage: split-file [--leading-lines] FILE FOLDER".into()),
    };
    let mut parts: Vec<(String, Vec<u8>)> = Vec::new();
    for (index, line) in fs::read(file)?.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let text = String::from_utf8_lossy(line);
        if let Some(name) = [";--- ", "//--- ", "#--- "].iter().find_map(|marker| text.strip_prefix(marker)) {
            parts.push((name.trim().into(), vec![b'\n'; if keep_line_numbers { index + 1 } else { 0 }]));
        } else if let Some((_, body)) = parts.last_mut() {
            body.extend(line);
        }
    }
    for (name, body) in parts {
        let path = Path::new(folder).join(name);
        fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        fs::write(path, body)?;
    }
    Ok(())
}
