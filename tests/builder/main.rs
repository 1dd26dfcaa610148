//! The builder API: what it makes runs and prints, and misuse is an error.

mod classes;
mod debugger;
#[path = "../lit/features.rs"]
mod features;
mod linkage;
mod misuse;
mod programs;
#[path = "../../examples/tiny.rs"]
#[expect(dead_code, reason = "the example's main is not called")]
mod tiny;

use libtest_mimic::{Arguments, Trial};

/// A name, what the test requires, and the test.
type Test = (&'static str, &'static [&'static str], fn());

const TESTS: &[Test] = &[
    ("every_operation_computes_its_value", &["native"], programs::every_operation_computes_its_value),
    ("the_example_language_runs", &["native"], programs::the_example_language_runs),
    ("printed_modules_mean_the_same", &[], programs::printed_modules_mean_the_same),
    ("llc_accepts_printed_modules", &["llc-22"], programs::llc_accepts_printed_modules),
    ("a_language_with_classes_runs", &["libstdc++", "readelf"], classes::a_language_with_classes_runs),
    (
        "llc_agrees_on_the_language_with_classes",
        &["libstdc++", "llc-22"],
        classes::llc_agrees_on_the_language_with_classes,
    ),
    ("gdb_follows_the_example_language", &["native", "gdb"], debugger::gdb_follows_the_example_language),
    ("gdb_shows_memory_and_data", &["native", "gdb"], debugger::gdb_shows_memory_and_data),
    ("the_last_linkage_holds", &[], linkage::the_last_linkage_holds),
    ("each_misuse_is_named", &[], misuse::each_misuse_is_named),
    ("random_calls_never_panic", &[], misuse::random_calls_never_panic),
];

fn main() {
    let trial = |&(name, requires, test): &Test| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(features::is_ignored(requires))
    };
    libtest_mimic::run(&Arguments::from_args(), TESTS.iter().map(trial).collect()).exit()
}
