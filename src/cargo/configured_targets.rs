//! Cargo's setting `build.target`, which a stable cargo has no command to print.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs, slice};

use toml::de::DeTable;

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

/// A file that is not TOML is cargo's to complain of.
fn targets_in(toml: &str) -> Option<Vec<OsString>> {
    let settings = DeTable::parse(toml).ok()?;
    let target = settings.get_ref().get("build")?.get_ref().get("target")?;
    let targets = target.get_ref().as_array().map_or(slice::from_ref(target), |targets| targets);
    targets.iter().map(|target| target.get_ref().as_str().map(OsString::from)).collect()
}
