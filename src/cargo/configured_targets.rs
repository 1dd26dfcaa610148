//! Cargo's setting `build.target`, which a stable cargo has no command to print.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs};

use super::{is_supported, variable};

/// `settings` are the values of `--config`. A target in a file may be meant for plain cargo alone, so there
/// only those count that icefold makes code for.
pub fn configured_targets(settings: &[OsString]) -> Vec<OsString> {
    let text = |setting: &OsString| fs::read_to_string(setting).unwrap_or(setting.to_string_lossy().into());
    let given = settings.iter().rev().find_map(|setting| targets_in(&text(setting)));
    given.or_else(|| Some(vec![variable("CARGO_BUILD_TARGET")?])).or_else(from_nearest_file).unwrap_or_default()
}

fn from_nearest_file() -> Option<Vec<OsString>> {
    let here = env::current_dir().ok()?;
    let home = variable("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let mut targets = here.ancestors().map(|folder| folder.join(".cargo")).chain(home).find_map(|folder| {
        targets_in(&["config", "config.toml"].iter().find_map(|name| fs::read_to_string(folder.join(name)).ok())?)
    })?;
    targets.retain(|target| target.to_str().is_some_and(is_supported));
    Some(targets)
}

/// Knows the key under `[build]` and with a dot, and a string or an array as its value.
fn targets_in(toml: &str) -> Option<Vec<OsString>> {
    let mut lines = toml.lines().map(|line| line.split('#').next().unwrap_or(line).replace([' ', '\t'], ""));
    let mut table = String::new();
    let mut value = lines.find_map(|line| {
        if line.starts_with('[') {
            table.clone_from(&line);
        }
        match (&*table, line.split_once('=')?) {
            ("", ("build.target", value)) | ("[build]", ("target", value)) => Some(value.to_owned()),
            _ => None,
        }
    })?;
    while value.starts_with('[') && !value.ends_with(']') {
        value += &lines.next()?;
    }
    Some(value.split(['"', '\'']).skip(1).step_by(2).map(OsString::from).collect())
}
