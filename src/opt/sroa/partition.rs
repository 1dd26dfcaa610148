//! Cuts a slot into pieces, each of which becomes a variable or stays in memory.

use smallvec::SmallVec;

use super::survey::Field;
use crate::ir::{Kind, Type, sort_by_rank};

/// Longer stretches that are only ever copied are better left to `memcpy`.
const LONGEST_COPY: u32 = 24;

#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    pub end: u32,
    /// None if it stays in memory.
    pub ty: Option<Type>,
}

pub type Pieces = SmallVec<[Piece; 2]>;

/// The pieces are in order, and cover every field.
pub fn partition(fields: &mut [Field]) -> Pieces {
    sort_by_rank(fields, |field| field.start);
    let (typed, copied): (SmallVec<[Field; 4]>, SmallVec<[Field; 4]>) =
        fields.iter().copied().partition(|field| field.ty.is_some());
    let (mut pieces, mut done, mut rest) = (Pieces::new(), 0, &typed[..]);
    while let [first, ..] = *rest {
        let mut end = first.start + 1;
        let overlapping =
            rest.iter().take_while(|field| (field.start < end).then(|| end = end.max(field.end)).is_some()).count();
        cut_copied(&mut pieces, &copied, done, first.start);
        cut_cluster(&mut pieces, rest.split_off(..overlapping).expect("they were counted"), first.start, end);
        done = end;
    }
    cut_copied(&mut pieces, &copied, done, u32::MAX);
    // A copy carries all the bits of a byte, also those that an `i1` has no use for.
    for piece in pieces.iter_mut().filter(|piece| !copied.is_empty() && piece.ty.is_some_and(Type::is_int)) {
        piece.ty = Some(Type::int(8 * (piece.end - piece.start)));
    }
    pieces
}

/// Cuts fields that overlap.
fn cut_cluster(pieces: &mut Pieces, cluster: &[Field], start: u32, end: u32) {
    let types = |start, end| {
        cluster.iter().filter(move |field| (field.start, field.end) == (start, end)).filter_map(|field| field.ty)
    };
    // Floats and pointers are often copied as integers, and never the other way round.
    let best =
        |start, end| types(start, end).max_by_key(|ty| (ty.kind() != Kind::Int || ty.is_vector(), ty.total_bits()));
    let is_wordy = |field: &Field| field.ty.is_some_and(|ty| !ty.is_vector() && (ty.bits() <= 64 || ty == Type::I128));
    if types(start, end).count() == cluster.len() {
        return pieces.push(Piece { start, end, ty: best(start, end) });
    }
    let fits = |vector: Type, field: &Field| {
        let size = field.end - field.start;
        size == end - start || lane_at(vector, field.start - start, size).is_some()
    };
    if let Some(vector) = types(start, end).find(|&ty| cluster.iter().all(|field| fits(ty, field))) {
        return pieces.push(Piece { start, end, ty: Some(vector) });
    }
    if !cluster.iter().all(is_wordy) {
        return in_memory(pieces, start, end);
    }
    // A load of part of a variable is a shift, but a store to part of one hides the value from later passes.
    let stored = cluster.iter().filter(|field| field.is_stored);
    for (start, end) in spans(stored, start, end).flat_map(|(start, end)| words(start, end)) {
        let whole = best(start, end).filter(|ty| ty.bits() == 8 * (end - start));
        pieces.push(Piece { start, end, ty: whole.or(Some(Type::int(8 * (end - start)))) });
    }
}

/// The lane of a vector that some of its bytes are. Narrower lanes cost too much to move one by one.
pub fn lane_at(vector: Type, offset: u32, size: u32) -> Option<u32> {
    (vector.is_vector() && size >= 4 && vector.bits() == 8 * size && offset.is_multiple_of(size)).then(|| offset / size)
}

/// Cuts what is copied of the bytes between two clusters.
fn cut_copied(pieces: &mut Pieces, copied: &[Field], start: u32, end: u32) {
    for (start, end) in spans(copied.iter(), start, end) {
        match copied.iter().any(|field| field.start <= start && end <= field.end) {
            true if end - start > LONGEST_COPY => in_memory(pieces, start, end),
            true => pieces.extend(words(start, end).map(|(start, end)| Piece {
                start,
                end,
                ty: Some(Type::int(8 * (end - start))),
            })),
            false => {}
        }
    }
}

fn in_memory(pieces: &mut Pieces, start: u32, end: u32) {
    match pieces.last_mut() {
        Some(last) if last.ty.is_none() && last.end == start => last.end = end,
        _ => pieces.push(Piece { start, end, ty: None }),
    }
}

/// A range, cut where any of the fields starts or ends.
fn spans<'a>(fields: impl Iterator<Item = &'a Field>, start: u32, end: u32) -> impl Iterator<Item = (u32, u32)> {
    let inside = fields.flat_map(|field| [field.start, field.end]).filter(|cut| (start..end).contains(cut));
    let mut cuts: SmallVec<[u32; 8]> = inside.chain([start, end]).collect();
    sort_by_rank(&mut cuts, |&cut| cut);
    cuts.dedup();
    (1..cuts.len()).map(move |at| (cuts[at - 1], cuts[at]))
}

/// A range, cut into aligned parts of at most a word.
pub fn words(mut start: u32, end: u32) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let size = [4, 2, 1].into_iter().find(|&size| start.is_multiple_of(size) && size <= end - start)?;
        start += size;
        Some((start - size, start))
    })
}
