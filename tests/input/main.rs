//! How the text of a module is taken: wrong input, input at the limits, and files as people save them.

mod layout;
mod limits;
mod ordinary;
mod unsupported;
mod wrong;

use icefold::{Error, FileType, OptLevel, Options};

/// Stands, in a test's text, where the error must point.
const MARK: char = '▶';

fn options() -> Options {
    Options::new().opt_level(OptLevel::O0).file_type(FileType::Object).threads(1)
}

/// Compiles on a stack as small as the library promises to work on.
fn compile(text: impl AsRef<[u8]>, options: &Options) -> Result<Vec<u8>, Error> {
    let text = text.as_ref();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        thread.spawn_scoped(scope, || icefold::compile(text, options)).unwrap().join().unwrap()
    })
}

/// What is wrong with the error for a marked text, if anything.
fn complaint(marked: &str, cause: &str, options: &Options) -> Option<String> {
    let (before, after) = marked.split_once(MARK).expect("the text has a mark");
    let expected = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1);
    let outcome = match compile(format!("{before}{after}"), options) {
        Ok(_) => "it compiled".to_owned(),
        Err(error) => {
            let place = error.position().map(|position| (position.line, position.column));
            if place == Some(expected) && error.message().contains(cause) && !error.is_internal() {
                return None;
            }
            error.to_string()
        }
    };
    let text: String = marked.chars().take(300).collect();
    Some(format!("{text}\n  wanted {}:{}: {cause}\n  got    {outcome}", expected.0, expected.1))
}

/// Each case is a marked module, and a part of the message that it must get.
#[track_caller]
fn refused<T: AsRef<str>>(cases: &[(T, &str)]) {
    let complaints: Vec<_> =
        cases.iter().filter_map(|(text, cause)| complaint(text.as_ref(), cause, &options())).collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n\n"));
}

/// The same, for instructions that stand in the entry block of a function.
#[track_caller]
fn refused_in_body(cases: &[(&str, &str)]) {
    refused(&cases.iter().map(|&(body, cause)| (function(body), cause)).collect::<Vec<_>>());
}

fn function(body: &str) -> String {
    format!("define void @f(i32 %i, i64 %l, i1 %c, ptr %p, float %x, <4 x i32> %v) {{\nentry:\n{body}\nret void\n}}\n")
}
