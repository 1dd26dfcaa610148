//! However an editor or a shell has saved a module, the object is the same.

use crate::{compile, options};

const CLEAN: &str = r#"%pair = type { i32, i32 }
@text = constant [8 x i8] c"} ; /* {"
define i32 @"first}"(ptr %p) #0 {
entry:
  %field = getelementptr %pair, ptr %p, i32 0, i32 1
  %value = load i32, ptr %field, align 4, !note !0
  store [2 x i8] c"}}", ptr %p
  call void @tell(ptr @text) nounwind
  br label %"done{"
"done{":
  ret i32 %value
}
declare void @tell(ptr)
attributes #0 = { nounwind "key"="}" }
!0 = !{!"}"}
"#;

#[track_caller]
fn same_as_clean(text: impl AsRef<[u8]>) {
    assert_eq!(compile(text, &options()).unwrap(), compile(CLEAN, &options()).unwrap());
}

#[test]
fn line_ends() {
    same_as_clean(CLEAN.replace('\n', "\r\n"));
    same_as_clean(CLEAN.replace('\n', " ; comment\r"));
}

#[test]
fn a_byte_order_mark() {
    same_as_clean(format!("\u{feff}{CLEAN}"));
}

#[test]
fn utf16() {
    let text = format!("\u{feff}; caf\u{e9} \u{1f9ca}\n{CLEAN}").replace('\n', "\r\n");
    same_as_clean(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    same_as_clean(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn latin1_in_comments() {
    same_as_clean(CLEAN.lines().flat_map(|line| [line.as_bytes(), b" ; caf\xE9\n"]).collect::<Vec<_>>().concat());
}

#[test]
fn tabs_and_spaces() {
    same_as_clean(CLEAN.replace("  ", "\t").replace(", ", "\t,\t").replace(" = ", "\t=\t"));
    same_as_clean(CLEAN.replace(", ", ",").replace(" = ", "="));
    same_as_clean(CLEAN.replace(", ", ",\n").replace(" = ", " =\n"));
}

#[test]
fn no_last_newline() {
    same_as_clean(CLEAN.trim_end());
    same_as_clean(format!("{CLEAN}; the end"));
}

#[test]
fn everything_on_one_line() {
    same_as_clean(CLEAN.replace('\n', " "));
}

#[test]
fn braces_and_quotes_in_comments() {
    same_as_clean(CLEAN.replace('\n', " ; } \" { { blockaddress(@tell, %nowhere)\n"));
    same_as_clean(CLEAN.replace('\n', " /* } \" ;\n { { */\n"));
}

#[test]
fn items_in_any_order() {
    let (first_line, rest) = CLEAN.split_once('\n').unwrap();
    let (middle, tail) = rest.split_at(rest.find("attributes").unwrap());
    same_as_clean(format!("{tail}{middle}{first_line}"));
}
