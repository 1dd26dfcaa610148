//! Makes a program in LLVM IR from a stream of choices. Every stream gives a well-formed program that
//! ends soon, has no undefined behaviour, and computes one checksum whoever compiles it.
//!
//! The fuzz targets include this folder too.

mod aliasing;
mod body;
mod calls;
mod choices;
mod composites;
mod floats;
mod flow;
mod integers;
mod memory;
mod types;

use std::collections::BTreeSet;
use std::fmt::Display;

use body::Body;
use calls::Callee;
use choices::Choices;
pub use choices::Record;

bitflags::bitflags! {
    /// What a program may hold besides words and pointers. Each function takes a few of these, since
    /// faults hide in dense mixtures of few things.
    #[derive(Clone, Copy, Default)]
    pub struct Features: u16 {
        const I64 = 1 << 0;
        const ODD = 1 << 1;
        const WIDE = 1 << 2;
        const FLOATS = 1 << 3;
        const X87 = 1 << 4;
        const RARE_FLOATS = 1 << 5;
        const VECTORS = 1 << 6;
        const AGGREGATES = 1 << 7;
        const INTRINSICS = 1 << 8;
        const ATOMICS = 1 << 9;
        /// Operations that call libm or libgcc, so that the program needs a linker.
        const LIBRARIES = 1 << 10;
        /// `bfloat`, conversions between floats and wide integers, and the `preserve_` conventions: llc cannot
        /// compile these, or its code does not link.
        const BEYOND_LIBGCC = 1 << 11;
    }
}

type Statement = fn(&mut Generator);

/// Each kind of statement, with its weight and what it needs.
const STATEMENTS: &[(u32, Features, Statement)] = &[
    (22, Features::empty(), Generator::arithmetic),
    (16, Features::empty(), Generator::compare),
    (10, Features::empty(), Generator::select),
    (7, Features::empty(), Generator::extend_condition),
    (7, Features::empty(), Generator::combine_conditions),
    (4, Features::empty(), Generator::test_bits),
    (10, Features::empty(), Generator::resize),
    (8, Features::empty(), Generator::shift),
    (6, Features::empty(), Generator::divide),
    (4, Features::empty(), Generator::promise),
    (5, Features::INTRINSICS, Generator::checked_arithmetic),
    (10, Features::INTRINSICS, Generator::integer_intrinsic),
    (12, Features::FLOATS, Generator::float_arithmetic),
    (10, Features::FLOATS, Generator::float_compare),
    (10, Features::FLOATS, Generator::float_conversion),
    (8, Features::FLOATS.union(Features::INTRINSICS), Generator::float_intrinsic),
    (10, Features::VECTORS, Generator::shuffle),
    (5, Features::VECTORS.union(Features::INTRINSICS), Generator::reduce),
    (6, Features::VECTORS, Generator::access_member),
    (10, Features::AGGREGATES, Generator::access_member),
    (3, Features::empty(), Generator::bitcast),
    (12, Features::empty(), Generator::load),
    (10, Features::empty(), Generator::store),
    (4, Features::empty(), Generator::update),
    (5, Features::empty(), Generator::access_fields),
    (3, Features::empty(), Generator::make_pointer),
    (10, Features::empty(), Generator::use_variable),
    (2, Features::empty(), Generator::declare_buffer),
    (3, Features::empty(), Generator::end_buffer),
    (2, Features::empty(), Generator::freeze_poison),
    (5, Features::empty(), Generator::copy_to_buffer),
    (3, Features::empty(), Generator::rename_buffer),
    (3, Features::empty(), Generator::assemble_bytes),
    (4, Features::empty(), Generator::lend_memory),
    (3, Features::INTRINSICS, Generator::copy_or_fill),
    (6, Features::ATOMICS, Generator::atomic),
    (3, Features::empty(), Generator::observe_any),
    (2, Features::empty(), Generator::raise_pressure),
    (7, Features::empty(), Generator::call_any),
    (8, Features::empty(), Generator::open_branch),
    (4, Features::empty(), Generator::small_branch),
    (6, Features::empty(), Generator::open_loop),
    (2, Features::empty(), Generator::open_switch),
    (1, Features::empty(), Generator::open_maze),
    (4, Features::empty(), Generator::escape),
    (1, Features::empty(), Generator::dead_end),
    (28, Features::empty(), Generator::close_arm),
    (6, Features::empty(), Generator::next_function),
];

#[derive(Default)]
struct Generator {
    choices: Choices,
    allowed: Features,
    declarations: BTreeSet<String>,
    /// Those that are finished. Only they are called, so nothing recurses.
    callees: Vec<Callee>,
    definitions: Vec<String>,
    /// The function that is being written.
    body: Body,
}

/// A module without its `main`. `i32 @checksum()` runs all of it.
pub struct Program {
    declarations: String,
    /// Each function's declaration and its definition.
    functions: Vec<(String, String)>,
}

impl Program {
    pub fn new(records: &[Record], allowed: Features) -> Self {
        let (first, rest) = records.split_first().unwrap_or((&[0; _], &[]));
        let mut generator = Generator { choices: Choices::new(*first), allowed, ..Generator::default() };
        generator.open_function();
        for &record in rest {
            generator.choices = Choices::new(record);
            let weigh = |&(weight, needs, statement)| (generator.weight(needs, weight), statement);
            let statements: Vec<_> = STATEMENTS.iter().map(weigh).collect();
            generator.choices.weighted(&statements)(&mut generator);
        }
        generator.close_function();
        generator.write_checksum();

        let declarations = generator.declarations.into_iter().map(|line| line + "\n").collect();
        let functions = generator.callees.iter().map(Callee::declaration).zip(generator.definitions).collect();
        Self { declarations, functions }
    }

    /// A module that declares the functions for which `defines` is false, and defines the others.
    pub fn part(&self, defines: impl Fn(usize) -> bool) -> String {
        let mut text = self.declarations.clone();
        for (index, (declaration, definition)) in self.functions.iter().enumerate() {
            text += if defines(index) { definition } else { declaration };
        }
        text + &memory::globals() + aliasing::ROUTINES
    }

    /// The whole module, whose `main` returns how the checksum differs from `expected`: 0 or 1. With
    /// nothing to expect, it returns the checksum.
    pub fn with_main(&self, expected: Option<i32>) -> String {
        self.part(|_| true) + &main(expected)
    }
}

pub fn main(expected: Option<i32>) -> String {
    let ending = expected.map_or("ret i32 %sum".into(), |expected| {
        format!("%differs = icmp ne i32 %sum, {expected}\n  %status = zext i1 %differs to i32\n  ret i32 %status")
    });
    format!("\ndefine i32 @main() {{\n  %sum = call i32 @checksum()\n  {ending}\n}}\n")
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
