//! Marks the names in a snapshot's text, so that the page can light them.

use std::collections::HashSet;

use super::{escape, key_attribute};
use crate::driver::Snapshot;

pub fn mark_up(snapshot: &Snapshot) -> String {
    let blocks: HashSet<&str> = snapshot.flow.iter().map(|(name, _)| name.as_str()).collect();
    let (mut html, mut seen) = (String::new(), HashSet::new());
    for line in snapshot.text.lines() {
        let (mut marked, mut rest) = (String::new(), line);
        while !rest.is_empty() {
            let (word, after) = rest.split_at(word_length(rest));
            // In IR, a label lacks the sigil that its uses have.
            let name = if rest.len() == line.len() && after == ":" { &format!("%{word}") } else { word };
            let is_register = matches!(word.as_bytes(), [b'%', b'r' | b'x', b'0'..=b'9', ..]);
            rest = after;
            if !(snapshot.keys.contains_key(name) || blocks.contains(name) || is_register) {
                marked += &escape(word);
                continue;
            }
            // Machine code comes after its operands' definitions, but a phi need not.
            let defines = match is_register && snapshot.keys.is_empty() {
                true => seen.insert(word),
                false => after.starts_with(" =") || !line.starts_with(' '),
            };
            let class = if defines { " class=\"definition\"" } else { "" };
            marked += &format!("<span {}{class}>{}", key_attribute(snapshot, name), escape(word));
            if let Some(place) = after.strip_prefix(':').filter(|_| is_register) {
                let register;
                (register, rest) = place.split_at(word_length(place));
                marked += &format!("<span class=\"register\">:{}</span>", escape(register));
            }
            marked += "</span>";
        }
        html += &match marked.trim_start().strip_suffix(" ; dead") {
            Some(producer) => format!("  <del>{producer}</del>\n"),
            None => marked + "\n",
        };
    }
    html
}

/// The length of the name, perhaps quoted, that `text` starts with; or else of its first character.
fn word_length(text: &str) -> usize {
    let sigil = usize::from(text.starts_with(['%', '@']));
    let length = match text[sigil..].strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|end| sigil + end + 2),
        None => text[sigil..].find(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c)).map(|end| sigil + end),
    };
    length.unwrap_or(text.len()).max(text.chars().next().map_or(0, char::len_utf8))
}
