//! Every limit on the input. `docs/limits.md` has the same table.

pub const INTEGER_BITS: u32 = 4096;
pub const VECTOR_LANES: u32 = 4096;
/// The size of a vector or aggregate that is used as a value. Memory of any size is fine.
pub const VALUE_BYTES: u32 = 64 << 10;
/// How deep types and constants may nest.
pub const NESTING: usize = 1024;
pub const FRAME_BYTES: u32 = i32::MAX as u32;
/// Of a global or a stack object.
pub const ALIGN_BYTES: u32 = 1 << 24;
/// Enough for the widest integer.
pub const LITERAL_DIGITS: usize = 1500;
pub const SOURCE_BYTES: usize = i32::MAX as usize;
