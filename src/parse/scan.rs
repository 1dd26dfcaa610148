//! Skipping text sixteen bytes at a time.

use super::lexer::{comment_end, is_name_byte};

const CHUNK: usize = 16;

/// Just past the partner of the bracket at `start`. Brackets in strings and comments do not count.
pub fn group_end(source: &[u8], start: usize) -> Option<usize> {
    let open = source[start];
    let close = if open == b'(' { b')' } else { open + 2 };
    let (mut at, mut depth) = (start + 1, 1usize);
    loop {
        at = find(source, at, [open, close, b'"', b';', b'/'])?;
        at = match source[at] {
            b'"' => find(source, at + 1, [b'"'])? + 1,
            b';' => find(source, at + 1, [b'\n', b'\r'])?,
            b'/' => comment_end(source, at).unwrap_or(at + 1),
            bracket => {
                depth = if bracket == open { depth + 1 } else { depth - 1 };
                if depth == 0 {
                    return Some(at + 1);
                }
                at + 1
            }
        };
    }
}

/// How many bytes at the start of `text` can be part of a bare name.
#[inline]
pub fn name_len(text: &[u8]) -> usize {
    text.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(text.len())
}

/// The first of `wanted` from `at` on. `memchr` takes at most three, and is slow to start.
#[inline(always)]
fn find<const N: usize>(source: &[u8], mut at: usize, wanted: [u8; N]) -> Option<usize> {
    while let Some(chunk) = source.get(at..)?.first_chunk() {
        let found = matches(chunk, wanted);
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
        at += CHUNK;
    }
    source[at..].iter().position(|byte| wanted.contains(byte)).map(|offset| at + offset)
}

/// One bit for each byte that is among `wanted`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn matches<const N: usize>(chunk: &[u8; CHUNK], wanted: [u8; N]) -> u32 {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 processor has SSE2, and the load reads the sixteen bytes of `chunk`.
    unsafe {
        let bytes = _mm_loadu_si128(chunk.as_ptr().cast());
        let mut found = _mm_setzero_si128();
        for byte in wanted {
            found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8)));
        }
        _mm_movemask_epi8(found) as u32
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn matches<const N: usize>(chunk: &[u8; CHUNK], wanted: [u8; N]) -> u32 {
    chunk.iter().rev().fold(0, |found, byte| found << 1 | u32::from(wanted.contains(byte)))
}
