//! The flags that describe the machine.

use super::arguments::{Arguments, suggestion};
use crate::target::{FeatureEdits, FeatureProblem, Features, System};

/// Whether a word is in a list of words with spaces between them.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn architecture(args: &mut Arguments, name: &str) -> Result<(), String> {
    args.settings.target.architecture = true;
    match name {
        "x86" => Ok(()),
        _ => Err(format!("icefold generates code for x86 only, not for '{name}'")),
    }
}

pub fn triple(args: &mut Arguments, triple: &str) -> Result<(), String> {
    read_triple(triple).map(|system| args.settings.target.system = Some(system))
}

pub fn read_triple(triple: &str) -> Result<&'static System, String> {
    System::of_triple(triple).ok_or_else(|| {
        format!("icefold generates 32-bit x86 ELF or COFF only, as for i686-linux-gnu, not code for '{triple}'")
    })
}

pub fn processor(args: &mut Arguments, name: &str) -> Result<(), String> {
    args.settings.config.processor = read_processor(name)?;
    Ok(())
}

pub fn read_processor(name: &str) -> Result<FeatureEdits, String> {
    FeatureEdits::of_processor(name.as_bytes()).ok_or_else(|| format!("no processor is called '{name}'"))
}

pub fn features(args: &mut Arguments, list: &str) -> Result<(), String> {
    let mut complaint = None;
    let edits = FeatureEdits::of_list(list.as_bytes(), |feature, problem| {
        let feature = String::from_utf8_lossy(feature);
        complaint.get_or_insert(match problem {
            FeatureProblem::NoSign => {
                format!("'{feature}' needs a sign{}", suggestion(&feature, [format!("+{feature}")]))
            }
            FeatureProblem::Unknown => {
                format!(
                    "no feature is called '{}'{}",
                    &feature[1..],
                    suggestion(&feature[1..], Features::all().names())
                )
            }
            FeatureProblem::Refused(reason) => format!("icefold cannot honour '{feature}': {reason}"),
        });
    });
    let config = &mut args.settings.config;
    config.feature_edits = config.feature_edits.then(edits);
    complaint.map_or(Ok(()), Err)
}
