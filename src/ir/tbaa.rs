//! Type-based alias analysis: what the `!tbaa` tags of two accesses say about each other.
//!
//! Types and tags are interned by structure, so those of several inputs agree. All workers share the table;
//! the numbering depends on their timing, so it must never reach the output.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

/// How deep types may nest. An access to a deeper one has no tag.
const DEEPEST: u32 = 64;

/// An access of some type, at some offset in a struct.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct AliasTag(u32);

impl AliasTag {
    /// It may alias anything.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct AliasType(u32);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
struct TypeNode {
    name: Box<[u8]>,
    /// With their offsets, in order. A scalar has one, its more general type; a root has none.
    members: Box<[(AliasType, u64)]>,
    depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
struct TagNode {
    base: AliasType,
    access: AliasType,
    offset: u64,
}

#[derive(Default, Debug)]
pub struct AliasTags {
    types: boxcar::Vec<TypeNode>,
    tags: boxcar::Vec<TagNode>,
    known_types: Mutex<FxHashMap<TypeNode, AliasType>>,
    known_tags: Mutex<FxHashMap<TagNode, AliasTag>>,
}

impl AliasTags {
    /// `None` if it nests too deeply, or its members are out of order.
    pub fn intern_type(&self, name: &[u8], members: &[(AliasType, u64)]) -> Option<AliasType> {
        let depth = members.iter().map(|&(member, _)| self.node(member).depth + 1).max().unwrap_or(0);
        if depth > DEEPEST || !members.is_sorted_by_key(|&(_, offset)| offset) {
            return None;
        }
        let mut known = self.known_types.lock().expect("interning does not panic");
        let entry = known.entry(TypeNode { name: name.into(), members: members.into(), depth });
        Some(*entry.or_insert_with_key(|node| AliasType(self.types.push(node.clone()) as u32)))
    }

    pub fn intern(&self, base: AliasType, access: AliasType, offset: u64) -> AliasTag {
        let mut known = self.known_tags.lock().expect("interning does not panic");
        let entry = known.entry(TagNode { base, access, offset });
        *entry.or_insert_with_key(|&node| AliasTag(self.tags.push(node) as u32 + 1))
    }

    /// False only if the language promises that two such accesses never overlap.
    pub fn may_alias(&self, a: AliasTag, b: AliasTag) -> bool {
        if a == b || a == AliasTag::NONE || b == AliasTag::NONE {
            return true;
        }
        let [a, b] = [a, b].map(|tag| self.tags[tag.0 as usize - 1]);
        // Types with different roots belong to different languages.
        let Some(common) = self.common_ancestor(a.access, b.access) else { return true };
        self.reaches(a, b, common).or_else(|| self.reaches(b, a, common)).unwrap_or(false)
    }

    /// If the object that `inner` accesses may be a part of `outer`'s, whether they may touch the same member.
    fn reaches(&self, outer: TagNode, inner: TagNode, common: AliasType) -> Option<bool> {
        if outer.base == outer.access && outer.access == common {
            return Some(true);
        }
        let (mut ty, mut offset) = (outer.base, outer.offset);
        while ty != inner.base {
            let members = &self.node(ty).members;
            let (member, start) = members[members.partition_point(|&(_, start)| start <= offset).checked_sub(1)?];
            (ty, offset) = (member, offset - start);
        }
        Some(offset == inner.offset || ty == outer.access || inner.base == inner.access)
    }

    fn common_ancestor(&self, mut a: AliasType, mut b: AliasType) -> Option<AliasType> {
        while a != b {
            let deeper = if self.node(a).depth >= self.node(b).depth { &mut a } else { &mut b };
            *deeper = self.node(*deeper).members.first()?.0;
        }
        Some(a)
    }

    fn node(&self, ty: AliasType) -> &TypeNode {
        &self.types[ty.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_rules_of_c() {
        let tags = AliasTags::default();
        let ty = |name: &str, members: &[_]| tags.intern_type(name.as_bytes(), members).unwrap();
        let char = ty("char", &[(ty("C", &[]), 0)]);
        let (int, float) = (ty("int", &[(char, 0)]), ty("float", &[(char, 0)]));
        let (point, size) = (ty("point", &[(int, 0), (int, 4)]), ty("size", &[(int, 0), (int, 4)]));
        let shape = ty("shape", &[(float, 0), (point, 4)]);
        let foreign = ty("int", &[(ty("Fortran", &[]), 0)]);
        let scalar = |ty| tags.intern(ty, ty, 0);
        let (x, y) = (tags.intern(point, int, 0), tags.intern(point, int, 4));
        let cases = [
            (scalar(int), scalar(float), false),
            (scalar(char), scalar(float), true),
            (scalar(char), y, true),
            (scalar(int), y, true),
            (scalar(float), y, false),
            (x, y, false),
            (x, tags.intern(size, int, 0), false),
            (tags.intern(shape, int, 8), y, true),
            (tags.intern(shape, int, 8), x, false),
            (scalar(foreign), scalar(float), true),
            (AliasTag::NONE, x, true),
        ];
        for (index, (a, b, expected)) in cases.into_iter().enumerate() {
            assert_eq!([tags.may_alias(a, b), tags.may_alias(b, a)], [expected; 2], "case {index}");
        }
    }
}
