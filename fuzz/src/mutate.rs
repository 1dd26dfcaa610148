//! Changes to IR text that often leave it well formed, so that the passes see odd input too.

use std::ops::Range;

/// Words that can stand in for each other.
const FAMILIES: &[&str] = &[
    "i1|i2|i7|i8|i16|i24|i32|i33|i64|i65|i128|i129|i4096|<1 x i1>|<3 x i1>|<16 x i1>|<1 x i64>|<2 x i8>|<4 x i32>|<5 x i7>\
     |<2 x i128>|<64 x i32>|<2048 x i8>",
    "half|bfloat|float|double|x86_fp80|fp128|<1 x float>|<3 x double>|<8 x half>|<2 x x86_fp80>|<4 x float>",
    "i32|i64|ptr|double|x86_fp80|fp128|half|i128|<2 x ptr>|<4 x i32>|<3 x i1>|{}|[0 x i8]|{ i8, double }|[3000 x i32]|void",
    "0|1|2|3|4|8|-1|31|32|64|255|4096|65536|2147483647|2147483648|-2147483648|4294967295|4294967296|9223372036854775807",
    "0|1|null|true|false|undef|poison|zeroinitializer",
    "add|sub|mul|udiv|sdiv|urem|srem|and|or|xor|shl|lshr|ashr",
    "fadd|fsub|fmul|fdiv|frem",
    "trunc|zext|sext|fptrunc|fpext|fptoui|fptosi|uitofp|sitofp|ptrtoint|inttoptr|bitcast",
    "call|tail call|musttail call|call fastcc|call x86_stdcallcc|call x86_fastcallcc|call x86_thiscallcc",
    "noundef|inreg|nest|signext|zeroext|byval(i8)|byval([70000 x i8])|sret(i32)",
    "internal|private|weak|common|linkonce_odr|available_externally|extern_weak|external|dso_local|hidden",
    "global|constant|thread_local global",
    "nounwind|naked|optnone|optsize|noreturn|returns_twice|sspreq|alignstack(64)|\"target-features\"=\"-sse2\"",
];

/// Makes one change, which `seed` picks. It may change nothing.
pub fn by_word(text: &str, mut seed: u64) -> String {
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (seed >> 33) as usize % bound.max(1)
    };
    let is_word = |c: char| c.is_ascii_alphanumeric() || "%@!#._-".contains(c);
    let place = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let span = |part: &str| place(part)..place(part) + part.len();
    let words: Vec<&str> = text.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let Some(&word) = words.get(below(words.len())) else { return text.into() };
    let line = lines[below(lines.len())];

    let family: Vec<&str> = FAMILIES[below(FAMILIES.len())].split('|').collect();
    let members: Vec<&str> = words.iter().copied().filter(|word| family.contains(word)).collect();
    let (old, new) = (members.get(below(members.len())).copied().unwrap_or(word), family[below(family.len())]);
    let (spans, new): (Vec<Range<usize>>, &str) = match below(8) {
        0..=2 => (words.iter().filter(|&&word| word == old).map(|word| span(word)).collect(), new),
        3 | 4 => (vec![span(old)], new),
        5 if word.starts_with(['%', '@']) => (vec![span(word)], ["undef", "poison", "zeroinitializer"][below(3)]),
        5 | 6 => {
            let alike: Vec<&str> = words.iter().copied().filter(|other| other[..1] == word[..1]).collect();
            (vec![span(word)], alike[below(alike.len())])
        }
        _ => (vec![span(line)], ["", lines[below(lines.len())]][below(2)]),
    };
    let mut changed = text.to_owned();
    spans.into_iter().rev().for_each(|span| changed.replace_range(span, new));
    changed
}
