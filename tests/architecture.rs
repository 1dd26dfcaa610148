//! The rules of `docs/architecture.md` that a machine can check.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each Rust file under `src/`, without the tests at its end.
fn sources() -> Vec<(PathBuf, String)> {
    let source = Path::new(ROOT).join("src");
    let (mut files, mut pending) = (Vec::new(), vec![source.clone()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            files.push((path.strip_prefix(&source).unwrap().to_owned(), code.collect::<Vec<_>>().join("\n")));
        }
    }
    files
}

/// The first column of the manual's table of folders, from the top.
fn folders() -> Vec<String> {
    let manual = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    Regex::new(r"(?m)^\| `src/(\w+)").unwrap().captures_iter(&manual).map(|row| row[1].to_owned()).collect()
}

#[test]
fn a_folder_imports_only_from_those_above_it_in_the_manual() {
    let (folders, import) = (folders(), Regex::new(r"\bcrate::(\{[^;]*\};|\w+)").unwrap());
    let first_name = Regex::new(r"(?:^|[{,]\s*)([a-z]\w*)").unwrap();
    let rank = |name: &str| folders.iter().position(|folder| folder == name);
    let mut faults = Vec::new();
    for (path, code) in sources().into_iter().filter(|(path, _)| path != Path::new("lib.rs")) {
        let own = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        assert!(rank(own).is_some(), "the manual does not list src/{own}");
        for list in import.captures_iter(&code) {
            let upward = first_name.captures_iter(&list[1]).filter(|name| rank(&name[1]) > rank(own));
            faults.extend(upward.map(|name| format!("{} imports {}", path.display(), &name[1])));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_two_types_share_a_name() {
    let definition = Regex::new(r"(?m)^(?:\s*(?:pub\S* )?(?:struct|enum|trait)|(?:pub\S* )?type) ([A-Z]\w*)").unwrap();
    let mut homes: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    // The public names were released, and some are those of the IR that they stand for.
    for (path, code) in sources().into_iter().filter(|(path, _)| !path.starts_with("api")) {
        definition
            .captures_iter(&code)
            .for_each(|found| homes.entry(found[1].to_owned()).or_default().push(path.clone()));
    }
    // One file may define a type once for each host.
    homes.retain(|_, paths| paths.iter().any(|path| *path != paths[0]));
    assert!(homes.is_empty(), "{homes:#?}");
}
