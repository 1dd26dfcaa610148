//! A list for each key, all in one array of the scratch arena.

use bumpalo::Bump;
use cranelift_entity::EntityRef;

use super::Table;

pub struct Lists<'a, K, T> {
    ranges: Table<'a, K, (u32, u32)>,
    items: &'a [T],
}

impl<'a, K: EntityRef, T: Copy> Lists<'a, K, T> {
    /// Sorts by counting, and so keeps the order of each key's items.
    #[inline]
    pub fn new(keys: usize, pairs: impl Iterator<Item = (K, T)> + Clone, arena: &'a Bump) -> Self {
        let mut ranges = Table::new(arena, keys, (0, 0));
        let Some((_, any)) = pairs.clone().next() else { return Self { ranges, items: &[] } };
        pairs.clone().for_each(|(key, _)| ranges[key].1 += 1);
        let mut total = 0;
        for key in (0..keys).map(K::new) {
            total += std::mem::replace(&mut ranges[key], (total, total)).1;
        }
        let items = arena.alloc_slice_fill_copy(total as usize, any);
        pairs.for_each(|(key, item)| {
            items[ranges[key].1 as usize] = item;
            ranges[key].1 += 1;
        });
        Self { ranges, items }
    }

    #[inline]
    pub fn of(&self, key: K) -> &'a [T] {
        let (start, end) = self.ranges[key];
        &self.items[start as usize..end as usize]
    }
}
