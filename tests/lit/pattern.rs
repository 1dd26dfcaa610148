//! One FileCheck pattern: plain text with `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[@LINE+N]]`.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::{Regex, escape};

pub type Variables = HashMap<String, String>;

#[derive(Default)]
pub struct Pattern {
    regex: String,
    /// The variable that each named group stands for, and its regex. A repeated one must match alike.
    groups: Vec<(String, String)>,
}

impl Pattern {
    pub fn new(mut text: &str, line: usize, variables: &Variables) -> Result<Self, String> {
        let mut pattern = Self::default();
        while let Some(start) = ["{{", "[["].iter().filter_map(|open| text.find(open)).min() {
            // In `[[[X]]]` the outer brackets are text.
            let start = start + text[start..].bytes().take_while(|&byte| byte == b'[').count().saturating_sub(2);
            pattern.regex += &escape(&text[..start]);
            let (open, rest) = text[start..].split_at(2);
            let end = if open == "{{" { rest.find("}}") } else { closing_brackets(rest) };
            let end = end.ok_or(format!("'{open}' is never closed"))?;
            match open {
                "{{" => pattern.regex += &format!("(?:{})", &rest[..end]),
                _ => pattern.add_variable(&rest[..end], line, variables)?,
            }
            text = &rest[end + 2..];
        }
        pattern.regex += &escape(text);
        Ok(pattern)
    }

    fn add_variable(&mut self, text: &str, line: usize, variables: &Variables) -> Result<(), String> {
        if let Some(offset) = text.trim_start_matches('#').strip_prefix("@LINE") {
            let offset = if offset.is_empty() { Ok(0) } else { offset.replace(' ', "").parse::<isize>() };
            self.regex += &(line as isize + offset.map_err(|_| format!("bad line offset in '{text}'"))?).to_string();
            return Ok(());
        }
        let defined_here = self.groups.iter().find(|(name, _)| name == text).cloned();
        let group = match text.split_once(':') {
            Some((name, "")) if name.starts_with('#') => Some((name.into(), "[0-9]+".into())),
            Some((name, regex)) => Some((name.into(), regex.into())),
            None => defined_here,
        };
        match group {
            Some((name, regex)) => {
                self.regex += &format!("(?P<g{}>{regex})", self.groups.len());
                self.groups.push((name, regex));
            }
            None if text == "#" => self.regex += "[0-9]+",
            None => self.regex += &escape(variables.get(text).ok_or(format!("'{text}' is not defined"))?),
        }
        Ok(())
    }

    pub fn whole_line(self) -> Self {
        Self { regex: format!("^ *{} *$", self.regex), ..self }
    }

    /// The first match within a range of the input. It defines the pattern's variables.
    pub fn find(
        &self,
        input: &str,
        within: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        // As in POSIX, a negated class stays within its line.
        let regex = Regex::new(&format!(
            "(?m){}",
            self.regex.replace("[^]", r"[^\]").replace("[^", r"[^\n").replace(r"\n-", r"\n\-")
        ));
        let (regex, input) = (regex.map_err(|error| error.to_string())?, &input[within.clone()]);
        let mut from = 0;
        while let Some(found) = input.get(from..).and_then(|_| regex.captures_at(input, from)) {
            let mut defined = Variables::new();
            let consistent = self.groups.iter().enumerate().all(|(index, (name, _))| {
                let value = &found[format!("g{index}").as_str()];
                defined.entry(name.clone()).or_insert_with(|| value.into()) == value
            });
            let range = found.get(0).expect("group 0 is the match").range();
            if consistent {
                variables.extend(defined);
                return Ok(Some(within.start + range.start..within.start + range.end));
            }
            from = range.start + input[range.start..].chars().next().map_or(1, char::len_utf8);
        }
        Ok(None)
    }
}

/// Finds the `]]` that is outside every character class.
fn closing_brackets(text: &str) -> Option<usize> {
    let (mut depth, mut bytes) = (0, text.bytes().enumerate());
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 => return text[index..].starts_with("]]").then_some(index),
            b']' => depth -= 1,
            b'[' => depth += 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    None
}
