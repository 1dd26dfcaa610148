//! The bytes of a section or a file, in which long runs of zeros take no memory.

use std::io::{self, Read, Write};

/// Anything shorter is cheaper to copy or to store than to keep apart.
const LONG_RUN: u64 = 4096;

#[derive(Default)]
pub struct Image {
    /// Each with its offset, in order. Zeros lie between them and after the last.
    runs: Vec<(u64, Vec<u8>)>,
    len: u64,
    /// The file that holds its split debug information.
    pub dwo: Option<Box<Image>>,
}

impl From<Vec<u8>> for Image {
    fn from(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len() as u64, runs: vec![(0, bytes)], dwo: None }
    }
}

impl Image {
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut written = 0;
        let end = (self.len, Vec::new());
        for (offset, bytes) in self.runs.iter().chain([&end]) {
            if *offset > written {
                io::copy(&mut io::repeat(0).take(offset - written), out)?;
            }
            out.write_all(bytes)?;
            written = offset + bytes.len() as u64;
        }
        Ok(())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut all = vec![0; self.len as usize];
        for (offset, bytes) in self.runs {
            all[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        }
        all
    }

    pub(super) fn with_dwo(self, dwo: Option<Self>) -> Self {
        Self { dwo: dwo.map(Box::new), ..self }
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some((offset, run)) if self.len - (*offset + run.len() as u64) < LONG_RUN => {
                run.resize((self.len - *offset) as usize, 0);
                run.extend_from_slice(bytes);
            }
            _ => self.runs.push((self.len, bytes.to_vec())),
        }
        self.len += bytes.len() as u64;
    }

    pub(super) fn push_zeros(&mut self, count: u64) {
        self.len += count;
    }

    pub(super) fn align(&mut self, to: u32) {
        self.len = self.len.next_multiple_of(to.into());
    }

    pub(super) fn append(&mut self, other: Self) {
        let start = self.len;
        for (offset, bytes) in other.runs {
            self.len = start + offset;
            if bytes.len() as u64 >= LONG_RUN {
                // The empty run takes what follows, so that the long one is never moved to grow.
                let end = self.len + bytes.len() as u64;
                self.runs.extend([(self.len, bytes), (end, Vec::new())]);
            } else {
                self.push(&bytes);
            }
        }
        self.len = start + other.len;
    }

    /// Adds to a little-endian number that was pushed in one piece, and gives the sum.
    pub(super) fn add(&mut self, offset: u32, size: usize, amount: u32) -> u32 {
        let index = self.runs.partition_point(|run| run.0 <= offset.into()) - 1;
        let (start, run) = &mut self.runs[index];
        let field = &mut run[(u64::from(offset) - *start) as usize..][..size];
        let old = field.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
        let sum = old.wrapping_add(amount);
        field.iter_mut().zip(sum.to_le_bytes()).for_each(|(byte, new)| *byte = new);
        sum
    }
}
