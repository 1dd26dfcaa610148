//! The `RUN:` and `REQUIRES:` lines of a test.

use std::fs;
use std::path::Path;

use crate::{ROOT, features};

pub struct Script {
    /// Each command, after the number of its first line.
    runs: Vec<(usize, String)>,
    pub requires: Vec<String>,
}

impl Script {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = fs::read(path).map_err(|error| error.to_string())?;
        let mut script = Self { runs: Vec::new(), requires: Vec::new() };
        for (index, line) in String::from_utf8_lossy(&bytes).lines().enumerate() {
            let comment = line.trim_start_matches([';', '/', '#', ' ', '\t']);
            if let Some(command) = comment.strip_prefix("RUN:") {
                match script.runs.last_mut() {
                    Some((_, start)) if start.ends_with('\\') => {
                        start.pop();
                        start.push_str(command.trim());
                    }
                    _ => script.runs.push((index + 1, command.trim().to_owned())),
                }
            } else if let Some(names) = comment.strip_prefix("REQUIRES:") {
                script.requires.extend(names.split(',').map(|name| name.trim().to_owned()));
            }
        }
        if script.runs.is_empty() {
            return Err("the test has no RUN: line".into());
        }
        // Self-contained executables need no more than a kernel that runs them, so tests need not say so.
        if script.runs.iter().any(|(_, command)| command.contains("filetype=exe")) {
            script.requires.push(features::NATIVE.into());
        }
        Ok(script)
    }

    /// The commands, with their `%` names filled in.
    pub fn commands(&self, test: &Path, scratch: &Path) -> Vec<(usize, String)> {
        let quoted = |path: &Path| {
            let text = path.display().to_string();
            let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
            if plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
        };
        let names = [
            ("%s", quoted(test)),
            ("%S", quoted(test.parent().expect("a test is in a folder"))),
            ("%t", quoted(&scratch.join("t"))),
            ("%root", quoted(Path::new(ROOT))),
            ("%cc", "gcc -m32".into()),
            ("%cxx", "g++ -m32".into()),
        ];
        let fill = |text: &str| names.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value));
        let expand = |command: &str| command.split("%%").map(fill).collect::<Vec<_>>().join("%");
        self.runs.iter().map(|(line, command)| (*line, expand(command))).collect()
    }
}
