//! Disjoint sets, each named by one of its members.

use bumpalo::Bump;
use cranelift_entity::EntityRef;

use super::Table;

pub struct Sets<'a, K>(Table<'a, K, Option<K>>);

impl<'a, K: EntityRef> Sets<'a, K> {
    /// At first each is alone.
    pub fn new(arena: &'a Bump, len: usize) -> Self {
        Self(Table::new(arena, len, None))
    }

    #[inline]
    pub fn leader(&mut self, mut member: K) -> K {
        while let Some(above) = self.0[member] {
            // Halving the path keeps later walks short.
            self.0[member] = self.0[above].or(Some(above));
            member = above;
        }
        member
    }

    /// Adds one member's set to another's, whose leader stays.
    #[inline]
    pub fn join(&mut self, member: K, into: K) {
        let (member, into) = (self.leader(member), self.leader(into));
        if member != into {
            self.0[member] = Some(into);
        }
    }
}
