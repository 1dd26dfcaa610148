//! Checks the optimiser against the interpreter, one changed function at a time.

use super::failure::{Failure, guarded};
use super::parsed::parse_all;
use super::{Input, Inspection, Report, Settings, optimizer_passes};
use crate::config::Optimizations;
use crate::interp;
use crate::ir::{Fault, Function, Module, Result};
use crate::read::Program;

/// Fails at the first pass after which `main` gives another result, or has undefined behaviour.
pub fn check_optimizer(source: &[u8], settings: &Settings) -> std::result::Result<(), Failure> {
    check_with(source, settings, |_, _| {})
}

/// `tamper` is shown what each pass made.
fn check_with(
    source: &[u8],
    settings: &Settings,
    tamper: impl Fn(&str, &mut Function),
) -> std::result::Result<(), Failure> {
    let sources = source.into();
    let program = guarded("index", None, || Program::read(&sources, settings.target, &Default::default()))?;
    let mut functions = parse_all(&program)?;
    let expected = guarded("interpret", None, || answer(&program.module, &functions))?;

    let mut settings = settings.clone();
    // A convention changes in all functions at once.
    settings.config.disabled |= Optimizations::FASTCC;
    let passes = optimizer_passes::ALL.into_iter().flatten().map(|pass| pass.name).collect();
    let mut report = Report::default();
    super::compile_input(
        Input::Read(&program),
        &settings,
        &Inspection { passes, keeps_ir: true, ..Inspection::default() },
        &mut report,
    )?;
    for alike in report.snapshots.chunk_by_mut(|a, b| a.text == b.text) {
        let (pass, Some(mut f)) = (alike[0].pass, alike[0].ir.take()) else { continue };
        tamper(pass, &mut f);
        let (id, place) = (f.id, functions.iter().position(|other| other.id == f.id).expect("it is a definition"));
        functions[place] = f;
        let check = || match answer(&program.module, &functions) {
            Ok(found) if found == expected => Ok(()),
            Ok(found) => Err(Fault::unlocated(format!("after {pass}, the result is {found} and not {expected}"))),
            Err(fault) => Err(Fault::unlocated(format!("after {pass}: {}", fault.message()))),
        };
        guarded(pass, Some(&program.module[id]), check)?;
    }
    Ok(())
}

fn answer(module: &Module, functions: &[Function]) -> Result<i32> {
    interp::run(module, functions, &[], &mut std::io::sink())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::ir::{BinaryOp, Flags, IntPredicate, Op};

    const PROGRAM: &str = "
@total = global i32 2147483600
@limit = global i32 40
define internal void @add(ptr %to, i32 %n) {
  %old = load i32, ptr %to
  %new = add i32 %old, %n
  store i32 %new, ptr %to
  ret void
}
define i32 @main() {
entry:
  %i = alloca i32
  store i32 0, ptr %i
  br label %test
test:
  %n = load i32, ptr %i
  %limit = load i32, ptr @limit
  %more = icmp slt i32 %n, %limit
  br i1 %more, label %body, label %done
body:
  call void @add(ptr @total, i32 %n)
  call void @add(ptr %i, i32 1)
  br label %test
done:
  %result = load i32, ptr @total
  ret i32 %result
}";

    /// Plants a fault in what one pass makes, and expects that pass to be blamed.
    fn finds(pass: &str, plant: impl Fn(&mut Function)) {
        let config = Config { optimize: true, optimizer: true, ..Config::default() };
        let settings = Settings { config, ..Settings::default() };
        assert!(check_optimizer(PROGRAM.as_bytes(), &settings).is_ok());
        let outcome = check_with(PROGRAM.as_bytes(), &settings, |name, f| {
            if name == pass {
                plant(f)
            }
        });
        let failure = outcome.expect_err("the fault is found");
        assert!(failure.fault.message().contains(&format!("after {pass}")), "{}", failure.fault.message());
    }

    #[test]
    fn a_piece_that_stays_in_memory_is_one_object() {
        let program = "
define i32 @main() {
  %whole = alloca [4 x i32]
  store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %whole
  %first = load i32, ptr %whole
  %rest = getelementptr i8, ptr %whole, i32 4
  %odd = load <5 x i8>, ptr %rest, align 4
  %lane = extractelement <5 x i8> %odd, i32 4
  %wide = zext i8 %lane to i32
  %sum = add i32 %first, %wide
  ret i32 %sum
}";
        let config = Config { optimize: true, optimizer: true, ..Config::default() };
        assert!(check_optimizer(program.as_bytes(), &Settings { config, ..Settings::default() }).is_ok());
    }

    #[test]
    fn a_lost_store_is_found() {
        finds("inline", |f| {
            let is_lost =
                |value| matches!(f.op(value), Op::Store(_)) && matches!(f.op(f.args(value)[1]), Op::Symbol(..));
            let lost: Vec<_> = f.insts.keys().filter(|&value| is_lost(value)).collect();
            lost.into_iter().for_each(|store| f.redefine(store, Op::Fence(crate::ir::Ordering::Monotonic), &[]));
        });
    }

    #[test]
    fn one_trip_too_many_is_found() {
        let is_test = |op| op == Op::Icmp(IntPredicate::Slt);
        finds("loop-rotation", |f| {
            f.insts.values_mut().filter(|inst| is_test(inst.op)).for_each(|inst| inst.op = Op::Icmp(IntPredicate::Sle))
        });
    }

    #[test]
    fn a_promise_that_was_never_made_is_found() {
        let is_sum = |op| op == Op::Binary(BinaryOp::Add);
        finds("sroa", |f| {
            f.insts.values_mut().filter(|inst| is_sum(inst.op)).for_each(|inst| inst.flags |= Flags::NSW)
        });
    }
}
