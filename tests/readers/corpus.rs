//! The modules in the lit tests, and those that clang makes of the tests in C and C++.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Clone)]
pub struct Case {
    pub name: String,
    path: PathBuf,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("lit-tests")
}

pub fn cases() -> Vec<Case> {
    let (mut pending, mut cases) = (vec![root()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| ["ll", "test", "c", "cpp"].iter().any(|it| extension == *it))
        {
            cases.push(Case { name: path.strip_prefix(root()).unwrap().display().to_string(), path });
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases.retain(|case| case.compiler(0).is_some() || !case.texts(0).is_empty());
    cases
}

impl Case {
    /// The program that makes IR of it, if it needs one.
    pub fn compiler(&self, version: u32) -> Option<String> {
        self.path.extension().is_some_and(|it| it == "c" || it == "cpp").then(|| format!("clang-{version}"))
    }

    pub fn texts(&self, version: u32) -> Vec<Vec<u8>> {
        let source = fs::read(&self.path).unwrap();
        let Some(clang) = self.compiler(version) else {
            let text = String::from_utf8_lossy(&source);
            let parts = text.split("\n;--- ").map(|part| part.split_once('\n').map_or("", |(_, rest)| rest));
            return parts.filter(|part| part.contains("define ") || part.contains("global ")).map(Vec::from).collect();
        };
        let language = if self.name.ends_with(".c") { "-xc" } else { "-xc++" };
        let flags = |level| ["-m32", "-msse2", "-w", "-g", level, "-S", "-emit-llvm", language, "-", "-o", "-"];
        ["-O0", "-O2"].into_iter().filter_map(|level| filter(&clang, &flags(level), &source)).collect()
    }
}

/// What a program makes of its standard input, if it accepts that.
pub fn filter(program: &str, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).and_then(|()| file.rewind()).unwrap();
    let output = Command::new(program).args(arguments).stdin(file).stderr(Stdio::null()).output().unwrap();
    output.status.success().then_some(output.stdout)
}
