//! What the library promises its callers, whatever the size of the module or the number of threads.

use std::fmt::Write;

use icefold::{FileType, OptLevel, Options, compile};

const LEVELS: [OptLevel; 2] = [OptLevel::O0, OptLevel::O2];

/// Enough text for several threads. Functions differ in size, and each takes `LINES` lines.
fn many_functions(faulty: &[usize]) -> String {
    let mut text = String::new();
    for number in 0..FUNCTIONS {
        let operand = if faulty.contains(&number) { "%undefined" } else { "%x" };
        let routine = ["sdiv", "udiv", "srem", "urem"][number * 7 % 4];
        let padding = "call void @sink(i64 %q) ".repeat(if number % 100 == 99 { 2000 } else { number % 30 });
        writeln!(text, "define double @f{number}(i64 %x, i64 %y) {{\n  %q = {routine} i64 {operand}, %y").unwrap();
        writeln!(text, "  {padding} %d = sitofp i64 %q to double %r = fadd double %d, {number}.5 ret double %r }}")
            .unwrap();
    }
    text + "declare void @sink(i64)\n"
}

const FUNCTIONS: usize = 400;
const LINES: usize = 3;

#[test]
fn the_output_is_the_same_for_any_number_of_threads() {
    let text = many_functions(&[]);
    for (level, file_type) in LEVELS.into_iter().zip([FileType::Assembly, FileType::Object]) {
        let with = |threads| compile(&text, &Options::new().opt_level(level).file_type(file_type).threads(threads));
        let alone = with(1).unwrap();
        assert!([2, 5].into_iter().all(|threads| with(threads).unwrap() == alone));
    }
}

#[test]
fn the_first_error_in_the_file_is_reported_for_any_number_of_threads() {
    let text = many_functions(&[150, 199, 399]);
    for threads in [1, 2, 5] {
        let error = compile(&text, &Options::new().opt_level(OptLevel::O0).threads(threads)).unwrap_err();
        assert_eq!(error.position().map(|position| position.line), Some(150 * LINES + 2));
        assert!(!error.is_internal());
    }
}

/// Shapes that would take a recursive algorithm as deep as they are long.
fn deep_modules() -> Vec<(&'static str, String)> {
    const LENGTH: usize = 5000;
    const NESTING: usize = 1000;
    let repeat = |line: &dyn Fn(usize, usize) -> String| (0..LENGTH).map(|i| line(i, i + 1)).collect::<String>();
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(NESTING), close.repeat(NESTING));
    let function = |body: String| format!("define i64 @f(i64 %v0, i1 %c, ptr %p0) {{ {body} }}");
    let nested_type = nest("{", "i32", "}");
    vec![
        ("values", function(repeat(&|i, j| format!("%v{j} = add i64 %v{i}, %v0\n")) + &format!("ret i64 %v{LENGTH}"))),
        (
            "addresses",
            function(
                repeat(&|i, j| format!("%p{j} = getelementptr i8, ptr %p{i}, i32 1\n"))
                    + &format!("%r = load i64, ptr %p{LENGTH} ret i64 %r"),
            ),
        ),
        (
            "conditions",
            function(format!(
                "%c0 = icmp eq i64 %v0, 0 {} br i1 %c{LENGTH}, label %a, label %b a: ret i64 1 b: ret i64 2",
                repeat(&|i, j| format!("%c{j} = {} i1 %c{i}, %c\n", ["and", "or"][i % 2])),
            )),
        ),
        (
            "blocks",
            function(format!(
                "br label %b0 {} b{LENGTH}: ret i64 0",
                repeat(&|i, j| format!("b{i}: store i32 {i}, ptr %p0 br i1 %c, label %b{j}, label %b{}\n", i / 2)),
            )),
        ),
        ("aliases", repeat(&|i, j| format!("@a{i} = alias i8, ptr @a{j}\n")) + &format!("@a{LENGTH} = global i8 1")),
        ("types", function(format!("%a = load {nested_type}, ptr %p0 store {nested_type} %a, ptr %p0 ret i64 0"))),
        ("constants", format!("@g = global ptr {}", nest("getelementptr (i8, ptr ", "@g", ", i32 1)"))),
        ("metadata", format!("!0 = {}", nest("!{", "", "}"))),
    ]
}

#[test]
fn a_stack_of_256_kib_is_enough() {
    for (shape, text) in deep_modules() {
        let builds = [Options::new().opt_level(OptLevel::O0), Options::new(), Options::new().optimize(true)];
        let compile_each = move || builds.map(|options| compile(&text, &options.threads(1)).err());
        let thread = std::thread::Builder::new().name(shape.into()).stack_size(256 << 10).spawn(compile_each);
        let errors = thread.unwrap().join().unwrap();
        assert!(errors.iter().all(Option::is_none), "{shape}: {errors:?}");
    }
}
