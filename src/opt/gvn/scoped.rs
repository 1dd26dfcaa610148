//! A map whose entries last while the walk is below the block that made them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::ir::Block;

pub struct Scoped<K, V> {
    map: FxHashMap<K, V>,
    /// Each change, with its block and what it replaced.
    log: Vec<(Block, K, Option<V>)>,
}

impl<K: Copy + Eq + Hash, V: Copy> Scoped<K, V> {
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    pub fn with_capacity(entries: usize) -> Self {
        Self { map: FxHashMap::with_capacity_and_hasher(entries, Default::default()), log: Vec::with_capacity(entries) }
    }

    pub fn get(&self, key: K) -> Option<V> {
        self.map.get(&key).copied()
    }

    pub fn insert(&mut self, block: Block, key: K, value: V) {
        self.log.push((block, key, self.map.insert(key, value)));
    }

    /// Undoes the latest changes, back to one whose block is still `in_scope`.
    pub fn rewind(&mut self, in_scope: impl Fn(Block) -> bool) {
        while let Some((_, key, old)) = self.log.pop_if(|change| !in_scope(change.0)) {
            match old {
                Some(old) => self.map.insert(key, old),
                None => self.map.remove(&key),
            };
        }
    }
}
