//! The inputs of one compilation, end to end, so that one position names a place in any of them.

use std::borrow::Cow;

use bumpalo::Bump;

use crate::ir::Pos;

pub struct Sources<'a> {
    bytes: Cow<'a, [u8]>,
    /// Where each input starts. There is at least one.
    starts: Vec<usize>,
    /// Copies of the globals' names. In the text they lie far apart, and would keep all its pages in use.
    pub(super) names: Bump,
}

impl<'a> Sources<'a> {
    /// One input is not copied.
    pub fn new(inputs: impl IntoIterator<Item = Cow<'a, [u8]>>) -> Self {
        let mut inputs = inputs.into_iter();
        let (mut bytes, mut starts) = (inputs.next().unwrap_or_default(), vec![0]);
        for input in inputs {
            // The end of an input is a place too, and must not be the start of the next.
            bytes.to_mut().push(b'\n');
            starts.push(bytes.len());
            bytes.to_mut().extend_from_slice(&input);
        }
        Self { bytes, starts, names: Bump::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// Where an input lies among the bytes.
    pub fn range(&self, input: usize) -> std::ops::Range<usize> {
        self.starts[input]..self.starts.get(input + 1).map_or(self.bytes.len(), |next| next - 1)
    }

    /// The number of the input that holds this place.
    pub fn input_at(&self, pos: Pos) -> usize {
        self.starts.partition_point(|&start| start <= pos as usize) - 1
    }
}

impl<'a> From<&'a [u8]> for Sources<'a> {
    fn from(input: &'a [u8]) -> Self {
        Self::new([input.into()])
    }
}
