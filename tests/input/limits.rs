//! Each limit of `docs/limits.md`: what reaches it compiles, and what passes it is refused.

use icefold::OptLevel;

use crate::{compile, function, options, refused, refused_in_body};

#[track_caller]
fn accepted(text: &str) {
    for level in [OptLevel::O0, OptLevel::O2] {
        assert!(compile(text, &options().opt_level(level)).unwrap().starts_with(b"\x7fELF"));
    }
}

fn nest(depth: usize, open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn integer_width() {
    accepted(&function("%a = load i4096, ptr %p\n%b = add i4096 %a, -1\nstore i4096 %b, ptr %p"));
    refused_in_body(&[
        ("%a = load ▶i4097, ptr %p", "limit of 4096 bits"),
        ("%a = load ▶i99999999999999999999999, ptr %p", "limit of 4096 bits"),
        ("%a = load ▶i0, ptr %p", "from 1"),
    ]);
}

#[test]
fn literal_length() {
    accepted(&format!("@g = global i4096 {}", "9".repeat(1233)));
    refused(&[(format!("@g = global i32 ▶{}", "9".repeat(1_000_000)), "limit of 1500 digits")]);
}

#[test]
fn vector_length() {
    accepted(&function("%a = load <4096 x i8>, ptr %p\nstore <4096 x i8> %a, ptr null"));
    refused_in_body(&[
        ("%a = load ▶<4097 x i8>, ptr %p", "limit of 4096 lanes"),
        ("%a = load ▶<0 x i8>, ptr %p", "from 1"),
        ("%a = load ▶<4096 x i4096>, ptr %p", "limit of 65536 bytes"),
    ]);
}

#[test]
fn size_of_a_value() {
    accepted(&function("%a = load [65536 x i8], ptr %p\nstore [65536 x i8] %a, ptr null"));
    refused_in_body(&[
        ("%a = load ▶[65537 x i8], ptr %p", "limit of 65536 bytes"),
        ("store ▶[1000000000 x i32] zeroinitializer, ptr %p", "limit of 65536 bytes"),
        ("%a = load ▶[1000000000000 x {}], ptr %p", "limit of 65536 bytes"),
    ]);
    refused(&[("@g = global i32 ptrtoint (▶[4000000000 x i8] undef to i32)", "limit")]);
}

#[test]
fn alignment() {
    accepted(&function("store i32 0, ptr null, align 4294967296"));
    accepted("@g = global i32 0, align 16777216");
    refused(&[("@g = global i32 0, align ▶33554432", "limit of 16777216")]);
}

#[test]
fn nesting_of_types() {
    let deepest = nest(1024, "{", "i32", "}");
    accepted(&function(&format!("%a = load {deepest}, ptr %p\nstore {deepest} %a, ptr null")));
    let too_deep = |open, close| {
        format!("@g = global {} undef", nest(1024, open, &format!("▶{}", nest(100_000, open, "i8", close)), close))
    };
    let link = |depth| format!("%t{depth} = type {}{{ %t{} }}\n", if depth == 1025 { "▶" } else { "" }, depth - 1);
    let by_name = (1..50_000).map(link).collect::<String>() + "%t0 = type i8";
    refused(&[too_deep("{", "}"), too_deep("[1 x ", "]"), by_name].map(|text| (text, "limit of 1024 levels")));
}

#[test]
fn nesting_of_constants() {
    const OPEN: &str = "getelementptr (i8, ptr ";
    let expression = |middle: &str| format!("@g = global ptr {}", nest(1024, OPEN, middle, ", i32 1)"));
    accepted(&expression("@g"));
    refused(&[(expression(&format!("▶{}", nest(100_000, OPEN, "@g", ", i32 1)"))), "limit of 1024 levels")]);

    let types: String = (1..=1024).map(|depth| format!("%t{depth} = type {{ %t{} }}\n", depth - 1)).collect();
    let value =
        (0..=1024).rev().map(|depth| format!("%t{depth} ")).collect::<Vec<_>>().join("{") + "1" + &"}".repeat(1024);
    accepted(&format!("%t0 = type i8\n{types}@g = global {value}\n{}", function(&format!("store {value}, ptr %p"))));
}

#[test]
fn metadata_may_nest_without_limit() {
    accepted(&format!("!0 = {}", nest(100_000, "!{", "", "}")));
}

#[test]
fn a_large_zeroinitializer_takes_no_room() {
    let object = compile("@g = global [4000000000 x i8] zeroinitializer", &options()).unwrap();
    assert!(object.len() < 2000);
}

#[test]
fn the_manual_states_each_limit() {
    let (code, manual) = (include_str!("../../src/ir/limits.rs"), include_str!("../../docs/limits.md"));
    for name in code.lines().filter_map(|line| line.strip_prefix("pub const ")?.split(':').next()) {
        assert!(manual.contains(&format!("`{name}`")), "docs/limits.md lacks {name}");
    }
}
