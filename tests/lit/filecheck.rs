//! The part of LLVM's FileCheck that our tests use. CI also runs them under the real one.

use std::io::Read;
use std::ops::Range;
use std::{fs, io};

use regex_lite::{Regex, escape};

use crate::pattern::{Pattern, Variables};
use crate::tools::Outcome;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

#[derive(Clone)]
struct Check {
    kind: Kind,
    /// The directive as it is written, without its colon.
    name: String,
    pattern: String,
    line: usize,
}

#[derive(Default)]
struct Checker {
    file: String,
    input: String,
    prefixes: Vec<String>,
    always_forbidden: Vec<Check>,
    variables: Variables,
    allow_empty: bool,
    allow_unused_prefixes: bool,
    full_lines: bool,
    strict_whitespace: bool,
}

pub fn main(words: &[String]) -> Outcome {
    let (mut checker, mut input_file, mut words) = (Checker::default(), None, words.iter());
    while let Some(word) = words.next() {
        let flag = word.trim_start_matches('-');
        let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let mut value = || attached.or_else(|| words.next().map(String::as_str)).ok_or("a value must follow");
        match name {
            _ if !word.starts_with('-') => checker.file.clone_from(word),
            "check-prefix" | "check-prefixes" => checker.prefixes.extend(value()?.split(',').map(String::from)),
            "implicit-check-not" => {
                let check = Check { kind: Kind::Not, name: word.clone(), pattern: value()?.into(), line: 0 };
                checker.always_forbidden.push(check);
            }
            "input-file" => input_file = Some(value()?),
            "allow-empty" => checker.allow_empty = true,
            "allow-unused-prefixes" => checker.allow_unused_prefixes = true,
            "match-full-lines" => checker.full_lines = true,
            "strict-whitespace" => checker.strict_whitespace = true,
            _ if name.starts_with('D') => drop(checker.variables.insert(name[1..].into(), value()?.into())),
            _ => return Err(format!("unknown flag '{word}'").into()),
        }
    }
    if checker.prefixes.is_empty() {
        checker.prefixes.push("CHECK".into());
    }
    let mut input = Vec::new();
    match input_file {
        Some(path) => input = fs::read(path)?,
        None => drop(io::stdin().read_to_end(&mut input)?),
    }
    if input.is_empty() && !checker.allow_empty {
        return Err("the input is empty".into());
    }
    checker.input = checker.canonical(&input);
    let checks = checker.read_checks()?;
    Ok(checker.check_all(&checks)?)
}

impl Checker {
    /// Makes each run of blanks one space.
    fn canonical(&self, bytes: &[u8]) -> String {
        let mut bytes = bytes.to_vec();
        if !self.strict_whitespace {
            bytes.iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
            bytes.dedup_by(|a, b| *a == b' ' && *b == b' ');
        }
        String::from_utf8_lossy(&bytes).replace("\r\n", "\n")
    }

    fn read_checks(&self) -> Result<Vec<Check>, String> {
        let text = self.canonical(&fs::read(&self.file).map_err(|error| format!("{}: {error}", self.file))?);
        let prefixes: Vec<_> = self.prefixes.iter().map(|prefix| escape(prefix)).collect();
        let suffix = "-(NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-([0-9]+))";
        let directive = format!(r"(?:^|[^\w-])((RUN|COM|{})(?:{suffix})?):(.*)", prefixes.join("|"));
        let directive = Regex::new(&directive).expect("the prefixes are escaped");
        let (mut checks, mut unused) = (Vec::new(), self.prefixes.clone());
        for (index, line) in text.lines().enumerate() {
            let Some(found) = directive.captures(line).filter(|found| !matches!(&found[2], "RUN" | "COM")) else {
                continue;
            };
            let kind = match found.get(3).map(|suffix| suffix.as_str()) {
                Some("NEXT") => Kind::Next,
                Some("SAME") => Kind::Same,
                Some("EMPTY") => Kind::Empty,
                Some("NOT") => Kind::Not,
                Some("DAG") => Kind::Dag,
                Some("LABEL") => Kind::Label,
                _ => Kind::Plain,
            };
            let check = Check { kind, name: found[1].into(), pattern: found[5].trim().into(), line: index + 1 };
            let follows_nothing = checks.iter().all(|earlier: &Check| matches!(earlier.kind, Kind::Not | Kind::Dag));
            if check.pattern.is_empty() != (kind == Kind::Empty) {
                return Err(self.complain(&check, "only -EMPTY has no pattern", 0));
            } else if follows_nothing && matches!(kind, Kind::Next | Kind::Same | Kind::Empty) {
                return Err(self.complain(&check, "no check comes before it", 0));
            }
            let count = found.get(4).and_then(|count| count.as_str().parse().ok()).unwrap_or(1);
            checks.extend(std::iter::repeat_n(check, count));
            unused.retain(|prefix| *prefix != found[2]);
        }
        let only_forbids = !self.always_forbidden.is_empty() && self.prefixes == ["CHECK"];
        match unused.first() {
            Some(prefix) if !only_forbids && (checks.is_empty() || !self.allow_unused_prefixes) => {
                Err(format!("no check has the prefix '{prefix}'"))
            }
            _ => Ok(checks),
        }
    }

    /// Labels cut the input into regions, and every other check stays within its own.
    fn check_all(&mut self, checks: &[Check]) -> Result<(), String> {
        let mut start = 0;
        for group in checks.split_inclusive(|check| check.kind == Kind::Label) {
            let label = group.last().filter(|check| check.kind == Kind::Label);
            let rest = start..self.input.len();
            let end = label.map_or(Ok(rest.end), |label| self.expect(label, rest).map(|found| found.end))?;
            self.check_region(group, start..end)?;
            start = end;
        }
        self.forbid(&mut Vec::new(), start..self.input.len())
    }

    fn check_region(&mut self, checks: &[Check], Range { start: mut at, end }: Range<usize>) -> Result<(), String> {
        let mut forbidden = Vec::new();
        for group in checks.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let check = &group[0];
            let found = match check.kind {
                Kind::Not => {
                    forbidden.push(check.clone());
                    continue;
                }
                Kind::Dag => self.match_in_any_order(group, at..end)?,
                Kind::Empty => match self.input[at..end].split_once('\n') {
                    Some((rest, next)) if next.is_empty() || next.starts_with('\n') => {
                        at + rest.len() + 1..at + rest.len() + 1
                    }
                    _ => return Err(self.complain(check, "the next line is not empty", at)),
                },
                _ => self.expect(check, at..end)?,
            };
            match (check.kind, self.input[at..found.start].matches('\n').count()) {
                (Kind::Next, 0 | 2..) => return Err(self.complain(check, "the match is not on the next line", at)),
                (Kind::Same, 1..) => return Err(self.complain(check, "the match is not on the same line", at)),
                _ => self.forbid(&mut forbidden, at..found.start)?,
            }
            at = found.end;
        }
        self.forbid(&mut forbidden, at..end)
    }

    /// Gives the range that covers all the matches, no two of which overlap.
    fn match_in_any_order(&mut self, group: &[Check], within: Range<usize>) -> Result<Range<usize>, String> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for check in group {
            let mut found = self.expect(check, within.clone())?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.expect(check, other.end..within.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).expect("a group is not empty"))
    }

    fn forbid(&mut self, checks: &mut Vec<Check>, within: Range<usize>) -> Result<(), String> {
        for check in checks.drain(..).chain(self.always_forbidden.clone()) {
            if let Some(found) = self.find(&check, within.clone())? {
                return Err(self.complain(&check, "it is in the input", found.start));
            }
        }
        Ok(())
    }

    fn expect(&mut self, check: &Check, within: Range<usize>) -> Result<Range<usize>, String> {
        self.find(check, within.clone())?.ok_or_else(|| self.complain(check, "no match", within.start))
    }

    fn find(&mut self, check: &Check, within: Range<usize>) -> Result<Option<Range<usize>>, String> {
        Pattern::new(&check.pattern, check.line, &self.variables)
            .map(|pattern| if self.full_lines && check.kind != Kind::Not { pattern.whole_line() } else { pattern })
            .and_then(|pattern| pattern.find(&self.input, within.clone(), &mut self.variables))
            .map_err(|cause| self.complain(check, &cause, within.start))
    }

    fn complain(&self, check: &Check, cause: &str, at: usize) -> String {
        let line = self.input[..at].matches('\n').count();
        let mut text =
            format!("{}:{}: {}: {}\n{cause}; the input:\n", self.file, check.line, check.name, check.pattern);
        for (index, content) in self.input.lines().enumerate().skip(line.saturating_sub(5)).take(40) {
            text += &format!("{}{:5} | {content}\n", if index == line { '>' } else { ' ' }, index + 1);
        }
        text
    }
}
