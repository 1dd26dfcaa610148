//! Chooses the size of each jump and of each run of padding.
//!
//! Instructions of fixed size are encoded first, end to end. What must go between them is a [`Gap`].

use crate::x86::Cc;
use crate::x86::listing::Label;

/// A place in the code, before the gaps have their sizes.
#[derive(Clone, Copy, Default)]
pub struct CodePlace {
    pub fixed_bytes: u32,
    /// How many gaps come before it.
    pub gaps: u32,
}

#[derive(Clone, Copy)]
pub enum Filler {
    Jump {
        condition: Option<Cc>,
        target: Label,
        short: bool,
    },
    /// No-ops, up to a multiple of this power of two.
    Align(u32),
}

#[derive(Clone, Copy)]
pub struct Gap {
    /// The fixed bytes before it.
    pub at: u32,
    pub filler: Filler,
}

/// Jumps start short and grow, which can push others out of reach. Real code settles in a few
/// rounds; a chain that takes more is cut short, so that time stays linear.
const ROUNDS: usize = 8;

const SHORT_JUMP: u32 = 2;

#[derive(Default)]
pub struct Relaxation {
    pub gaps: Vec<Gap>,
    /// In 16-bit code a long jump has a prefix.
    pub is_16_bit: bool,
    labels: Vec<CodePlace>,
    /// For each number of gaps, the bytes that they take.
    inserted: Vec<u32>,
}

impl Relaxation {
    pub fn reset(&mut self, label_count: u32) {
        self.gaps.clear();
        self.labels.clear();
        self.labels.resize(label_count as usize, CodePlace::default());
    }

    /// The place that follows `fixed_bytes` and all gaps so far.
    pub fn place(&self, fixed_bytes: usize) -> CodePlace {
        CodePlace { fixed_bytes: fixed_bytes as u32, gaps: self.gaps.len() as u32 }
    }

    pub fn bind(&mut self, label: Label, fixed_bytes: usize) {
        self.labels[label.as_u32() as usize] = self.place(fixed_bytes);
    }

    pub fn offset(&self, place: CodePlace) -> u32 {
        place.fixed_bytes + self.inserted[place.gaps as usize]
    }

    pub fn label(&self, label: Label) -> u32 {
        self.offset(self.labels[label.as_u32() as usize])
    }

    /// The offset just after a gap.
    pub fn end_of_gap(&self, index: usize) -> u32 {
        self.gaps[index].at + self.inserted[index + 1]
    }

    pub fn relax(&mut self) {
        for _ in 0..ROUNDS {
            self.measure(Filler::size_at);
            if !self.grow_jumps() {
                return;
            }
        }
        // What reaches when every gap is at its largest reaches whatever the others do.
        self.measure(|filler, _, is_16_bit| filler.largest_size(is_16_bit));
        self.grow_jumps();
        self.measure(Filler::size_at);
    }

    fn measure(&mut self, size_at: impl Fn(Filler, u32, bool) -> u32) {
        let mut total = 0;
        self.inserted.clear();
        self.inserted.push(0);
        self.inserted.extend(self.gaps.iter().map(|gap| {
            total += size_at(gap.filler, gap.at + total, self.is_16_bit);
            total
        }));
    }

    /// Lengthens each short jump that does not reach, and tells whether there was one.
    fn grow_jumps(&mut self) -> bool {
        let mut grown = false;
        for index in 0..self.gaps.len() {
            if let Filler::Jump { condition, target, short: true } = self.gaps[index].filler
                && i8::try_from(self.label(target).wrapping_sub(self.end_of_gap(index)) as i32).is_err()
            {
                self.gaps[index].filler = Filler::Jump { condition, target, short: false };
                grown = true;
            }
        }
        grown
    }
}

impl Filler {
    fn size_at(self, offset: u32, is_16_bit: bool) -> u32 {
        match self {
            Self::Jump { short: true, .. } => SHORT_JUMP,
            Self::Jump { .. } => self.largest_size(is_16_bit),
            Self::Align(to) => offset.wrapping_neg() & (to - 1),
        }
    }

    fn largest_size(self, is_16_bit: bool) -> u32 {
        match self {
            Self::Jump { condition: None, .. } => 5 + u32::from(is_16_bit),
            Self::Jump { .. } => 6 + u32::from(is_16_bit),
            Self::Align(to) => to - 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each jump reaches only while the next is short, and the last does not reach.
    fn chain(length: u32) -> Relaxation {
        let mut layout = Relaxation::default();
        layout.reset(length);
        for index in 0..length {
            let filler = Filler::Jump { condition: None, target: Label::from_u32(index), short: true };
            layout.gaps.push(Gap { at: 125 * index, filler });
            if index > 0 {
                layout.bind(Label::from_u32(index - 1), 125 * index as usize);
            }
        }
        layout.bind(Label::from_u32(length - 1), 125 * length as usize + 3);
        layout
    }

    #[test]
    fn growth_spreads_along_a_chain_of_any_length() {
        for length in [1, 3, ROUNDS as u32, 100_000] {
            let mut layout = chain(length);
            layout.relax();
            assert!(layout.gaps.iter().all(|gap| matches!(gap.filler, Filler::Jump { short: false, .. })));
            assert_eq!(layout.label(Label::from_u32(length - 1)), 130 * length + 3);
        }
    }

    #[test]
    fn a_jump_that_just_reaches_stays_short() {
        let mut layout = chain(100);
        layout.bind(Label::from_u32(99), 125 * 100 + 2);
        layout.relax();
        assert!(layout.gaps.iter().all(|gap| matches!(gap.filler, Filler::Jump { short: true, .. })));
    }
}
