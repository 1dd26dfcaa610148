//! The stream of choices that a program is made from.
//!
//! It is cut into records, and each record makes one statement. So to delete or change a record
//! leaves the others' meaning nearly alone, which is what shrinking and mutation need. A zero is
//! always the simplest choice.

pub type Record = [u8; 16];

#[derive(Default)]
pub struct Choices {
    record: Record,
    used: usize,
    /// Gives further choices once the record is used up; only zeros, if the record ends in zeros.
    noise: u64,
}

impl Choices {
    pub fn new(record: Record) -> Self {
        Self { record, used: 0, noise: (u128::from_le_bytes(record) >> 64) as u64 }
    }

    pub fn byte(&mut self) -> u8 {
        self.used += 1;
        self.record.get(self.used - 1).copied().unwrap_or_else(|| {
            self.noise = (self.noise ^ self.noise >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (self.noise >> 56) as u8
        })
    }

    pub fn bytes(&mut self, count: u32) -> Vec<u8> {
        (0..count).map(|_| self.byte()).collect()
    }

    /// It grows with the byte that it is made from, so that a search for the smallest converges.
    pub fn below(&mut self, bound: u32) -> u32 {
        let fine = if bound > 256 { self.byte() } else { 0 };
        (u32::from(u16::from_le_bytes([fine, self.byte()])) * bound) >> 16
    }

    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low + 1) as u32) as i32
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize].clone()
    }

    pub fn weighted<T: Copy>(&mut self, items: &[(u32, T)]) -> T {
        let mut ticket = self.below(items.iter().map(|&(weight, _)| weight).sum());
        let winner = items.iter().find(|&&(weight, _)| ticket.checked_sub(weight).map(|rest| ticket = rest).is_none());
        winner.expect("the ticket is below the sum").1
    }

    /// `word` and a space, once in `odds`.
    pub fn maybe(&mut self, odds: u32, word: &str) -> String {
        if self.one_in(odds) { format!("{word} ") } else { String::new() }
    }
}
