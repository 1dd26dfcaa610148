//! The settings that shape generated code, as every stage reads them.

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// `-O1` and above.
    pub optimize: bool,
    pub pic: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub intel_syntax: bool,
    /// Overrides each function's own `frame-pointer` attribute.
    pub frame_pointer: Option<FramePointer>,
    /// What `-mcpu`, `-mattr` and `-mtriple` say about SSE2, if anything.
    pub sse2: Option<bool>,
    pub verify_each: bool,
    pub disabled: Optimizations,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    None,
    NonLeaf,
    All,
}

bitflags::bitflags! {
    /// Everything that can be switched off. A user spells each in lower case, with dashes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Optimizations: u32 {
        const FOLD = 1 << 0;
        const PROMOTE = 1 << 1;
        const SIMPLIFY = 1 << 2;
        const SINK = 1 << 3;
        const DIVIDE_BY_CONSTANT = 1 << 4;
        const SHORT_DIVISION = 1 << 5;
        const INLINE_MEMORY = 1 << 6;
        const FOLD_LOGIC = 1 << 7;
        const FOLD_LOADS = 1 << 8;
        const MODIFY_IN_PLACE = 1 << 9;
        const ADDRESS_MODES = 1 << 10;
        const JUMP_TABLES = 1 << 11;
        const BIT_TESTS = 1 << 12;
        const SIBLING_CALLS = 1 << 13;
        const LAYOUT = 1 << 14;
        const ALIGN_LOOPS = 1 << 15;
        const COPY_DISPATCH = 1 << 16;
        const DEAD_CODE = 1 << 17;
        const FREQUENCIES = 1 << 18;
        const SPILL = 1 << 19;
        const HOIST_VECTORS = 1 << 20;
        const VECTOR_IDIOMS = 1 << 21;
        const INLINE_SQRT = 1 << 22;
        const MERGE_BLOCKS = 1 << 23;
        const REMATERIALIZE = 1 << 24;
        const THREAD_JUMPS = 1 << 25;
        const ARGUMENTS_IN_PLACE = 1 << 26;
        const JOIN_BLOCKS = 1 << 27;
        const REUSE = 1 << 28;
        const PACKETS = 1 << 29;
    }
}

impl Optimizations {
    /// Each one, after the user's name for it.
    pub fn named() -> impl Iterator<Item = (String, Self)> {
        Self::all().iter_names().map(|(name, flag)| (name.to_lowercase().replace('_', "-"), flag))
    }
}

impl Config {
    pub fn allows(&self, optimization: Optimizations) -> bool {
        !self.disabled.intersects(optimization)
    }

    /// Whether an optimisation that belongs to `-O1` and above runs.
    pub fn optimizes(&self, optimization: Optimizations) -> bool {
        self.optimize && self.allows(optimization)
    }
}
