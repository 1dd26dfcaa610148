//! Looking at many bytes at once. Most of the gain is in branches that are not mispredicted.

use super::lexer::comment_end;

const CHUNK: usize = 16;

/// The first and the last of a range of bytes.
type ByteClass = (u8, u8);

pub const NAME_BYTES: [ByteClass; 6] = [(b'a', b'z'), (b'A', b'Z'), (b'0', b'9'), (b'-', b'.'), one(b'_'), one(b'$')];

const fn one(byte: u8) -> ByteClass {
    (byte, byte)
}

/// Just past the partner of the bracket at `start`. Brackets in strings and comments do not count.
pub fn group_end(source: &[u8], start: usize) -> Option<usize> {
    match source[start] {
        b'(' => group_end_of::<b'(', b')'>(source, start),
        b'[' => group_end_of::<b'[', b']'>(source, start),
        b'<' => group_end_of::<b'<', b'>'>(source, start),
        _ => group_end_of::<b'{', b'}'>(source, start),
    }
}

fn group_end_of<const OPEN: u8, const CLOSE: u8>(source: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start + 1, 1usize);
    loop {
        at = find(source, at, true, [one(OPEN), one(CLOSE), one(b'"'), one(b';'), one(b'/')]);
        at = match *source.get(at)? {
            b'"' => quote(source, at + 1) + 1,
            b';' => line_end(source, at + 1),
            b'/' => slash_end(source, at)?,
            bracket => {
                depth = if bracket == OPEN { depth + 1 } else { depth - 1 };
                if depth == 0 {
                    return Some(at + 1);
                }
                at + 1
            }
        };
    }
}

/// [`group_end`] for braces that hold many comments. It looks back for a semicolon only where one would matter.
pub fn body_end(source: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start + 1, 1usize);
    loop {
        let found = find_far(source, at, *b"{}\"/");
        let byte = *source.get(found)?;
        let last = memchr::memrchr3(b';', b'\n', b'\r', &source[at..found]);
        at = match byte {
            _ if last.is_some_and(|last| source[at + last] == b';') => line_end(source, found),
            b'"' => quote(source, found + 1) + 1,
            b'/' => slash_end(source, found)?,
            brace => {
                depth = if brace == b'{' { depth + 1 } else { depth - 1 };
                if depth == 0 {
                    return Some(found + 1);
                }
                found + 1
            }
        };
    }
}

/// Just past a slash, or past the comment that it opens, if that is closed.
#[cold]
fn slash_end(source: &[u8], at: usize) -> Option<usize> {
    if source.get(at + 1) == Some(&b'*') { comment_end(source, at) } else { Some(at + 1) }
}

/// [`find`] for bytes that are rare.
#[inline(always)]
fn find_far<const N: usize>(source: &[u8], at: usize, wanted: [u8; N]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { find_with_avx2(source, at, wanted) };
    }
    find(source, at, true, wanted.map(one))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn find_with_avx2<const N: usize>(source: &[u8], mut at: usize, wanted: [u8; N]) -> usize {
    use std::arch::x86_64::*;
    for chunk in source.get(at..).unwrap_or_default().as_chunks::<32>().0 {
        prefetch(source, at);
        // SAFETY: the load reads the 32 bytes of `chunk`.
        let bytes = unsafe { _mm256_loadu_si256(chunk.as_ptr().cast()) };
        let mut found = _mm256_setzero_si256();
        for byte in wanted {
            found = _mm256_or_si256(found, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8)));
        }
        match _mm256_movemask_epi8(found) {
            0 => at += chunk.len(),
            found => return at + found.trailing_zeros() as usize,
        }
    }
    find_in_tail(source, at, true, &wanted.map(one))
}

/// Asks for text that will be read soon. The processor's own guess stops at the end of each page.
#[inline(always)]
pub fn prefetch(source: &[u8], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, which is only a hint and accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(source.as_ptr().wrapping_add(at + 2048).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (source, at);
}

/// Just past the parenthesis that closes an open one, if no other, no string and no comment comes first.
#[inline(always)]
pub fn flat_group_end(source: &[u8], at: usize) -> Option<usize> {
    let found = find(source, at, true, [(b'"', b')'), one(b';'), one(b'/')]);
    (source.get(found) == Some(&b')')).then_some(found + 1)
}

#[inline(always)]
pub fn comma_or_line_end(source: &[u8], at: usize) -> usize {
    find(source, at, true, [one(b','), one(b'\n')])
}

#[inline(always)]
fn quote(source: &[u8], at: usize) -> usize {
    find(source, at, true, [one(b'"')])
}

#[inline(always)]
pub fn line_end(source: &[u8], at: usize) -> usize {
    find(source, at, true, [one(b'\n'), one(b'\r')])
}

#[inline(always)]
pub fn spaces_end(source: &[u8], at: usize) -> usize {
    find(source, at, false, [one(b' '), (b'\t', b'\n'), one(b'\r')])
}

#[inline(always)]
pub fn name_end(source: &[u8], at: usize) -> usize {
    find(source, at, false, NAME_BYTES)
}

/// The number that the leading digits of eight bytes spell, and how many of them there are.
#[inline(always)]
pub fn leading_digits(bytes: [u8; 8]) -> (u32, usize) {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(bytes) ^ (EACH * b'0' as u64);
    let others = (digits | digits.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
    let count = others.trailing_zeros() / 8;
    // Each step joins neighbours: digits to pairs, pairs to fours, and fours to the whole.
    let digits = digits.wrapping_shl(64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    ((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, count as usize)
}

/// The same for four bytes, in fewer steps.
#[inline(always)]
pub fn few_leading_digits(bytes: [u8; 4]) -> (u32, usize) {
    const EACH: u32 = u32::from_le_bytes([1; 4]);
    let digits = u32::from_le_bytes(bytes) ^ (EACH * b'0' as u32);
    let others = (digits | digits.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
    let count = others.trailing_zeros() / 8;
    let pairs = (digits.wrapping_shl(32 - 8 * count).wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF;
    (pairs.wrapping_mul(100 << 16 | 1) >> 16, count as usize)
}

/// The first byte from `at` on that is `inside` the classes, or is not; else the end of the text.
/// `memchr` knows no classes, and takes longer to start than most of these searches take in all.
#[inline(always)]
fn find<const N: usize>(source: &[u8], mut at: usize, inside: bool, classes: [ByteClass; N]) -> usize {
    while let Some(chunk) = chunk_at::<CHUNK>(source, at) {
        let found = if inside { members(chunk, classes) } else { members(chunk, classes) ^ 0xFFFF };
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += CHUNK;
    }
    find_in_tail(source, at, inside, &classes)
}

#[inline(always)]
pub fn chunk_at<const N: usize>(source: &[u8], at: usize) -> Option<&[u8; N]> {
    // Positions fit 32 bits. Saying so leaves one comparison, where there would be two.
    let at = at as u32 as usize;
    source.get(at..at + N)?.first_chunk()
}

#[cold]
fn find_in_tail(source: &[u8], at: usize, inside: bool, classes: &[ByteClass]) -> usize {
    (at..source.len()).find(|&at| is_member(source[at], classes) == inside).unwrap_or(source.len())
}

pub const fn is_member(byte: u8, mut classes: &[ByteClass]) -> bool {
    while let [(first, last), rest @ ..] = classes {
        if *first <= byte && byte <= *last {
            return true;
        }
        classes = rest;
    }
    false
}

/// One bit for each byte that is in one of the classes.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn members<const N: usize>(chunk: &[u8; CHUNK], classes: [ByteClass; N]) -> u32 {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 processor has SSE2, and the load reads the sixteen bytes of `chunk`.
    unsafe {
        let bytes = _mm_loadu_si128(chunk.as_ptr().cast());
        let mut found = _mm_setzero_si128();
        for (first, last) in classes {
            let member = if first == last {
                _mm_cmpeq_epi8(bytes, _mm_set1_epi8(first as i8))
            } else {
                // This moves the range to the top of the signed bytes.
                let moved = _mm_add_epi8(bytes, _mm_set1_epi8(i8::MAX - last as i8));
                _mm_cmpgt_epi8(moved, _mm_set1_epi8(i8::MAX - 1 - (last - first) as i8))
            };
            found = _mm_or_si128(found, member);
        }
        _mm_movemask_epi8(found) as u32
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn members<const N: usize>(chunk: &[u8; CHUNK], classes: [ByteClass; N]) -> u32 {
    chunk.iter().rev().fold(0, |found, &byte| found << 1 | u32::from(is_member(byte, &classes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_at_the_first_other_byte() {
        for byte in 0..=255u8 {
            let continues = byte.is_ascii_alphanumeric() || b"-._$".contains(&byte);
            for before in [0, 5, 16, 35] {
                let mut text = vec![b'n'; 40];
                text[before] = byte;
                assert_eq!(name_end(&text, 0), if continues { 40 } else { before });
            }
        }
    }

    #[test]
    fn a_body_ends_where_its_group_does() {
        let pieces = ["{", "}", "\"", ";", "\n", "/*", "*/", "/", "a stretch that fills more than a chunk"];
        for mut choice in 0..pieces.len().pow(5) {
            let mut text = String::from("{");
            for _ in 0..5 {
                text += pieces[choice % pieces.len()];
                choice /= pieces.len();
            }
            text += "}\n}";
            assert_eq!(body_end(text.as_bytes(), 0), group_end(text.as_bytes(), 0), "{text}");
        }
    }

    #[test]
    fn digits_end_at_the_first_other_byte() {
        for byte in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
            for count in 1..8 {
                let mut text = *b"90817263";
                text[count] = byte;
                assert_eq!(leading_digits(text), (90_817_263 / 10u32.pow(8 - count as u32), count));
                let few = few_leading_digits(*text.first_chunk().unwrap());
                assert_eq!(few, (9081 / 10u32.pow(4 - count.min(4) as u32), count.min(4)));
            }
        }
    }
}
