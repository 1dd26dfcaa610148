//! Every way of reading a module gives the same code, and damaged bitcode gives an error.

mod corpus;
mod damaged;
#[path = "../lit/features.rs"]
mod features;

use corpus::Case;
use icefold::{OptLevel, Options, compile, testing};
use libtest_mimic::{Arguments, Failed, Trial};

/// Debian 12 has no LLVM 23, so not even CI requires it.
fn llvm_versions() -> impl Iterator<Item = u32> {
    [14, 19, 22].into_iter().chain(features::present("llvm-as-23").then_some(23))
}

fn main() {
    let mut trials = Vec::new();
    let mut add = |name: String, requires: &[String], test: Box<dyn FnOnce() -> Result<(), Failed> + Send>| {
        trials.push(Trial::test(name, test).with_ignored_flag(features::is_ignored(requires)));
    };
    for case in corpus::cases() {
        let requires = case.compiler(22).into_iter().collect::<Vec<_>>();
        let own = case.clone();
        add(format!("fast-path/{}", case.name), &requires, Box::new(move || fast_path_agrees(&own)));
        for version in llvm_versions() {
            let tools = ["llvm-as", "llvm-dis"].map(|tool| format!("{tool}-{version}"));
            let (requires, own) = (tools.into_iter().chain(case.compiler(version)).collect::<Vec<_>>(), case.clone());
            add(format!("bitcode-{version}/{}", case.name), &requires, Box::new(move || bitcode_agrees(&own, version)));
        }
    }
    let assembler = ["llvm-as-22".to_owned()];
    add("damaged/cut".into(), &assembler, Box::new(damaged::a_cut_file_is_refused));
    add("damaged/flipped".into(), &assembler, Box::new(damaged::a_flipped_bit_is_no_internal_error));
    add("damaged/wrapper".into(), &assembler, Box::new(damaged::a_wrapper_and_padding_are_no_damage));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

/// Also where the module is wrong: both paths must then give one error.
fn fast_path_agrees(case: &Case) -> Result<(), Failed> {
    assert!(testing::optimizations().any(|name| name == "fast-path"));
    for mut text in case.texts(22) {
        // The fast path leaves the end of a text alone.
        text.extend([b'\n'; 300]);
        let with = |disabled: &[String]| {
            let options = testing::verifying(Options::new().opt_level(OptLevel::O0), disabled);
            compile(&text, &options).map_err(|error| error.to_string())
        };
        match (with(&[]), with(&["fast-path".into()])) {
            (fast, plain) if fast == plain => {}
            (fast, plain) => return Err(format!("they differ: {:?} and {:?}", fast.err(), plain.err()).into()),
        }
    }
    Ok(())
}

/// The text is printed from the bitcode, since LLVM changes a little of what it reads.
fn bitcode_agrees(case: &Case, version: u32) -> Result<(), Failed> {
    for bitcode in
        case.texts(version).iter().filter_map(|text| corpus::filter(&format!("llvm-as-{version}"), &[], text))
    {
        let text = corpus::filter(&format!("llvm-dis-{version}"), &[], &bitcode).ok_or("llvm-dis has failed")?;
        let optimizer = Options::new().optimize(true);
        for options in [Options::new().opt_level(OptLevel::O0), Options::new(), optimizer] {
            match (compile(&text, &options), compile(&bitcode, &options)) {
                (Ok(from_text), Ok(from_bitcode)) if from_text == from_bitcode => {}
                (Err(text), Err(bitcode)) if !text.is_internal() && !bitcode.is_internal() => {}
                (text, bitcode) => {
                    return Err(
                        format!("they differ with {options:?}: {:?} and {:?}", text.err(), bitcode.err()).into()
                    );
                }
            }
        }
    }
    Ok(())
}
