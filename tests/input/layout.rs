//! The parser has short cuts for text that is laid out as LLVM prints it. They must change nothing.

use icefold::{OptLevel, Options, compile};

const MODULE: &str = "\
%pair = type { i8, [4 x i16] }
@table = global [4 x i64] [i64 1, i64 -123456789012, i64 12345678, i64 4]
declare void @use(ptr)
define i32 @f(ptr %0, i32 %n) {
  %2 = alloca %pair, align 4
  %3 = alloca i32, align 4
  store i32 -7, ptr %3, align 4, !dbg !1
    #dbg_declare(ptr %3, !1, !DIExpression(), !1)
  %4 = getelementptr inbounds nuw %pair, ptr %2, i32 0, i32 1
  %5 = getelementptr inbounds [4 x i16], ptr %4, i32 0, i32 %n
  %6 = getelementptr i8, ptr %5, i32 -2
  %7 = icmp ne ptr %0, null
  br i1 %7, label %8, label %end

8:                    ; preds = %1
  %9 = load i16, ptr %6, align 2, !tbaa !2
; a comment
  %12345 = sext i16 %9 to i32
  %wide = zext nneg i16 %9 to i32
  %half = lshr exact i32 %wide, 1
  %odd = or disjoint i32 %half, %12345
  %sum = add nuw nsw i32 %odd, 100000000
  call void @use(ptr nonnull align 4 dereferenceable(4) %3)
  br label %end

end:
  %r = phi i32 [ %sum, %8 ], [ 0, %1 ]
  ret i32 %r
}
!1 = !DILocation(line: 1, scope: !2)
!2 = !{}
";

/// Tabs for spaces keep every position, and rule out the short cuts. Those need text to look ahead in.
fn both_ways(text: &str) -> [Result<Vec<u8>, String>; 2] {
    let text = format!("{text}; {}\n", "-".repeat(400));
    let options = Options::new().opt_level(OptLevel::O0);
    [text.replace(' ', "\t"), text].map(|text| {
        compile(&text, &options).map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())
    })
}

#[test]
fn printed_text_gives_the_same_object() {
    let [general, printed] = both_ways(MODULE);
    assert_eq!(general.unwrap(), printed.unwrap());
}

#[test]
fn a_slip_in_printed_text_has_the_same_outcome() {
    for at in 0..MODULE.len() {
        for slip in ["", "3", "x", "*"] {
            let text = [&MODULE[..at], slip, &MODULE[at + 1..]].concat();
            let [general, printed] = both_ways(&text);
            assert_eq!(general, printed, "{text}");
        }
    }
}
