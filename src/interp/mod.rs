//! The reference interpreter: what a module means, as a judge of what the back end makes of it.
//!
//! It needs verified functions, as parsed. It shares no code with any pass, and favours the obvious
//! over the fast: arithmetic is done on unbounded numbers, and then made to fit.

mod calls;
mod evaluate;
mod float;
mod integer;
mod intrinsics;
mod libc;
mod machine;
mod memory;
mod printf;
mod value;

use std::io::Write;

use crate::ir::{Fault, Function, Module, Result, Structor, sort_by_rank};
use machine::Machine;
use value::Datum;

/// Runs the constructors, `main` and the destructors, and gives `main`'s result or `exit`'s argument.
/// `functions` holds every definition; `arguments` starts with the program's name.
pub fn run(module: &Module, functions: &[Function], arguments: &[&[u8]], output: &mut dyn Write) -> Result<i32> {
    let main = module.by_name.get(&b"main"[..]).copied().filter(|&main| module[main].is_defined());
    let main = main.ok_or_else(|| Fault::unlocated("there is nothing to run: the module does not define `@main`"))?;
    let in_order = |structors: &[Structor]| {
        let mut structors = structors.to_vec();
        sort_by_rank(&mut structors, |structor| structor.priority);
        structors.into_iter().map(|structor| structor.function)
    };

    let mut machine = Machine::new(module, functions, output)?;
    let mut status = 0;
    for function in in_order(&module.constructors).chain([main]) {
        match machine.run(function, arguments)? {
            Ending::Returned(result) => status = result.word().unwrap_or(0) as i32,
            Ending::Exited(code) => {
                status = code;
                break;
            }
            Ending::Halted(code) => return Ok(code),
        }
    }
    for function in in_order(&module.destructors).rev() {
        if let Ending::Exited(code) | Ending::Halted(code) = machine.run(function, arguments)? {
            return Ok(code);
        }
    }
    Ok(status)
}

enum Ending {
    Returned(Datum),
    Exited(i32),
    /// No destructor runs.
    Halted(i32),
}

/// Why the program goes no further. The machine adds the position.
enum Stop {
    Exit(i32),
    Halt(i32),
    Error(String),
}

type Stepped<T> = std::result::Result<T, Stop>;

fn undefined<T>(what: impl std::fmt::Display) -> Stepped<T> {
    Err(Stop::Error(format!("undefined behaviour: {what}")))
}

fn unsupported<T>(what: impl std::fmt::Display) -> Stepped<T> {
    Err(Stop::Error(format!("the interpreter cannot run {what}")))
}
