//! Many short lists in one reused vector.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// A list in a [`Pool`]. A list never grows: add a new one, and forget the old.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Span<T> {
    start: u32,
    len: u32,
    of: PhantomData<T>,
}

impl<T> Span<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, of: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        debug_assert!(range.end <= self.len());
        Self { start: self.start + range.start as u32, len: range.len() as u32, of: PhantomData }
    }

    /// Indices into the pool, for walking a list while the pool changes.
    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl<T> Clone for Span<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Span<T> {}

impl<T> Default for Span<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Pool<T> {
    #[inline(always)]
    pub fn add(&mut self, items: &[T]) -> Span<T> {
        let start = self.mark();
        // Most lists are too short to be worth a call of `memcpy`.
        match *items {
            [] => {}
            [a] => self.0.push(a),
            [a, b] => self.0.extend([a, b]),
            _ => self.0.extend_from_slice(items),
        }
        self.since(start)
    }

    #[inline]
    pub fn collect(&mut self, items: impl IntoIterator<Item = T>) -> Span<T> {
        let start = self.mark();
        self.0.extend(items);
        self.since(start)
    }

    pub fn duplicate(&mut self, span: Span<T>) -> Span<T> {
        let start = self.mark();
        self.0.extend_from_within(span.indices());
        self.since(start)
    }

    /// Starts a list that is built with [`Self::push`] and ended by [`Self::since`].
    #[inline]
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.0.push(item);
    }

    #[inline]
    pub fn since(&self, mark: usize) -> Span<T> {
        Span { start: mark as u32, len: (self.0.len() - mark) as u32, of: PhantomData }
    }

    /// The items of every list, forgotten ones too.
    #[inline]
    pub fn all(&self) -> &[T] {
        &self.0
    }

    /// Shortens a list in place.
    pub fn retain(&mut self, span: Span<T>, mut keep: impl FnMut(T) -> bool) -> Span<T> {
        let items = &mut self[span];
        let mut kept = 0;
        for index in 0..items.len() {
            if keep(items[index]) {
                items[kept] = items[index];
                kept += 1;
            }
        }
        span.slice(0..kept)
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T> Index<Span<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, span: Span<T>) -> &[T] {
        &self.0[span.indices()]
    }
}

impl<T> IndexMut<Span<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, span: Span<T>) -> &mut [T] {
        &mut self.0[span.indices()]
    }
}

impl<T> Index<usize> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T> IndexMut<usize> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index]
    }
}
