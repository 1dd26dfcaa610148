//! Side tables that live in a worker's scratch arena.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use bumpalo::Bump;
use cranelift_entity::EntityRef;

/// One `V` for each entity that existed when the table was made.
pub struct Table<'a, K, V>(&'a mut [V], PhantomData<K>);

impl<'a, K: EntityRef, V: Copy> Table<'a, K, V> {
    pub fn new(arena: &'a Bump, len: usize, fill: V) -> Self {
        Self(arena.alloc_slice_fill_copy(len, fill), PhantomData)
    }

    #[inline]
    pub fn from_fn(arena: &'a Bump, len: usize, fill: impl Fn(K) -> V) -> Self {
        Self(arena.alloc_slice_fill_with(len, |index| fill(K::new(index))), PhantomData)
    }

    /// `None` for an entity that is younger than the table.
    #[inline]
    pub fn get(&self, key: K) -> Option<V> {
        self.0.get(key.index()).copied()
    }
}

impl<K: EntityRef, V> Index<K> for Table<'_, K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.0[key.index()]
    }
}

impl<K: EntityRef, V> IndexMut<K> for Table<'_, K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.0[key.index()]
    }
}
