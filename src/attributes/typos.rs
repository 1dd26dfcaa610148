//! Tells a misspelt keyword from one that a later LLVM has added.

use super::table::{quoted, unknown};
use super::{FUNCTION_KEYWORDS, PARAMETER_KEYWORDS};
use crate::ir::{Fault, Pos, Result};

/// What may stand beside attributes.
const NEIGHBOURS: &str = "private internal available_externally linkonce linkonce_odr weak weak_odr common external \
    extern_weak dso_local dso_preemptable hidden protected dllimport dllexport unnamed_addr \
    local_unnamed_addr addrspace section partition comdat personality prefix prologue ccc fastcc coldcc tailcc \
    x86_stdcallcc x86_fastcallcc x86_thiscallcc x86_vectorcallcc x86_intrcc preserve_mostcc preserve_allcc \
    void float double null true false undef poison zeroinitializer";

/// The warning for a word that is no attribute here, or an error if it is nearly a keyword.
#[cold]
pub fn unknown_keyword(word: &[u8], pos: Pos) -> Result<Fault> {
    let wrong = String::from_utf8_lossy(&word[..word.len().min(64)]);
    let attributes = FUNCTION_KEYWORDS.names().chain(PARAMETER_KEYWORDS.names());
    let scored = NEIGHBOURS
        .split_whitespace()
        .chain(attributes)
        .map(|right| (strsim::osa_distance(&wrong.to_lowercase(), right), right));
    match scored.min_by_key(|&(distance, _)| distance) {
        Some((_, right)) if right == wrong => {
            Ok(Fault::at(pos, format!("{} does not belong here, and is ignored", quoted(word))))
        }
        Some((distance, right)) if distance <= 1 + word.len() / 8 => {
            Err(Fault::at(pos, format!("unknown keyword {}; did you mean '{right}'?", quoted(word))))
        }
        _ => Ok(unknown(pos, "the attribute", word)),
    }
}
