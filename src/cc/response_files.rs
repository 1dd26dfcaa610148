//! `@file` arguments, split into words by GCC's rules.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::cli::{files, host};
use crate::driver::decode;

const MAX_DEPTH: usize = 32;
/// Every system takes a command line of this many bytes.
const LONGEST_COMMAND: usize = 30_000;

/// A word whose file cannot be read stays as it is, as in clang.
pub fn expand(words: &[OsString]) -> Result<Vec<OsString>, String> {
    let mut pending: Vec<(OsString, usize)> = words.iter().rev().map(|word| (word.clone(), 0)).collect();
    let mut expanded = Vec::new();
    while let Some((word, depth)) = pending.pop() {
        match word.as_encoded_bytes().strip_prefix(b"@").and_then(|name| fs::read(host::os_string(name)).ok()) {
            Some(_) if depth == MAX_DEPTH => return Err(format!("response file '{}' includes itself", word.display())),
            Some(text) => pending.extend(split(&decode(&text)).into_iter().rev().map(|word| (word, depth + 1))),
            None => expanded.push(word),
        }
    }
    Ok(expanded)
}

/// Words that may be too long for a command line go into `file`, and one that names it takes their place.
pub fn shorten(words: Vec<OsString>, file: &Path) -> Result<Vec<OsString>, String> {
    if words.iter().map(|word| word.len() + 1).sum::<usize>() <= LONGEST_COMMAND {
        return Ok(words);
    }
    files::write(file, &join(&words), false)?;
    let mut word = OsString::from("@");
    word.push(file);
    Ok(vec![word])
}

fn join(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_encoded_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}

fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => (quote, word) = (Some(byte), Some(word.unwrap_or_default())),
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(host::os_string).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_and_backslashes_join_words() {
        let words = super::split(b" -DA=\"x y\"z\r\n'it''s' a\\ b '' \"\\\"\" #c");
        assert_eq!(words, ["-DA=x yz", "its", "a b", "", "\"", "#c"]);
        assert_eq!(super::split(&super::join(&words)), words);
    }
}
