//! One sort for all callers that are not hot. Each of the standard library's own adds ten kilobytes to the binary.

/// Puts the lowest rank first, and keeps the order of equals.
pub fn sort_by_rank<T, R: Into<i64>>(items: &mut [T], mut rank: impl FnMut(&T) -> R) {
    items.sort_by_cached_key(|item| rank(item).into());
}
