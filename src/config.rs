//! The settings that shape generated code, as every stage reads them.

use crate::target::{FeatureEdits, Features};

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// `-O1` and above.
    pub optimize: bool,
    /// `--optimize`: run the optimiser first, in place of `opt -O2`.
    pub optimizer: bool,
    pub pic: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub intel_syntax: bool,
    /// Overrides each function's own `frame-pointer` attribute.
    pub frame_pointer: Option<FramePointer>,
    /// `-tailcallopt`: `fastcc` is `tailcc`.
    pub tail_call_opt: bool,
    /// `-mcpu`, for the functions that name no processor of their own.
    pub processor: FeatureEdits,
    /// `-mattr`, which has the last word.
    pub feature_edits: FeatureEdits,
    /// Those of the function that is being compiled.
    pub features: Features,
    pub verify_each: bool,
    pub disabled: Optimizations,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    None,
    /// No function keeps one, and none changes ebp.
    Reserved,
    /// A leaf may use ebp like any register.
    NonLeafNoReserve,
    /// A leaf leaves ebp alone.
    NonLeaf,
    All,
}

impl FramePointer {
    /// As the flag and the attribute spell them.
    pub const NAMES: [(Self, &str); 5] = [
        (Self::All, "all"),
        (Self::NonLeaf, "non-leaf"),
        (Self::NonLeafNoReserve, "non-leaf-no-reserve"),
        (Self::Reserved, "reserved"),
        (Self::None, "none"),
    ];
}

bitflags::bitflags! {
    /// Everything that can be switched off. A user spells each in lower case, with dashes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Optimizations: u64 {
        const FOLD = 1 << 0;
        const MEM2REG = 1 << 1;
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
        const DCE = 1 << 17;
        const BLOCK_FREQUENCY = 1 << 18;
        const SPILL = 1 << 19;
        const HOIST_VECTORS = 1 << 20;
        const VECTOR_IDIOMS = 1 << 21;
        const INLINE_SQRT = 1 << 22;
        const TAIL_MERGING = 1 << 23;
        const REMATERIALIZE = 1 << 24;
        const JUMP_THREADING = 1 << 25;
        const ARGUMENTS_IN_PLACE = 1 << 26;
        const BLOCK_MERGING = 1 << 27;
        const CSE = 1 << 28;
        const PACKETS = 1 << 29;
        const STACK_COLORING = 1 << 30;
        /// The text reader's.
        const FAST_PATH = 1 << 31;

        // Those of `--optimize`.
        const SPLIT_AGGREGATES = 1 << 40;
        const SROA = 1 << 41;
        const GVN = 1 << 42;
        const INSTCOMBINE = 1 << 43;
        const LOAD_FORWARDING = 1 << 44;
        const CORRELATED_VALUES = 1 << 45;
        const LIBRARY_CALLS = 1 << 46;
        const SIMPLIFYCFG = 1 << 47;
        const TAIL_DUPLICATION = 1 << 48;
        const IF_CONVERSION = 1 << 49;
        const INLINE = 1 << 50;
        const FUNCTION_ATTRS = 1 << 51;
        const GLOBALDCE = 1 << 52;
        const FASTCC = 1 << 53;
        const LOOP_ROTATION = 1 << 54;
        const LOOP_UNROLLING = 1 << 55;
        const LICM = 1 << 56;
        const DSE = 1 << 57;
        const TAIL_CALLS = 1 << 58;
        const LOOP_IDIOMS = 1 << 59;
        const LOAD_COMBINING = 1 << 60;
        const MEMCPYOPT = 1 << 61;
    }
}

impl Optimizations {
    /// Each one, after the user's name for it.
    pub fn named() -> impl Iterator<Item = (String, Self)> {
        Self::all().iter_names().map(|(name, flag)| (name.to_lowercase().replace('_', "-"), flag))
    }

    /// The one that has or had this name.
    pub fn called(name: &str) -> Option<Self> {
        Self::named().find(|(own, _)| own == current_name(name)).map(|(_, flag)| flag)
    }
}

/// What a pass or an optimisation is called today. The names of earlier releases stay accepted.
pub fn current_name(name: &str) -> &str {
    match name {
        "promote" => "mem2reg",
        "thread" | "thread-jumps" => "jump-threading",
        "join" | "join-blocks" => "block-merging",
        "reuse" => "cse",
        "divide" => "divide-by-constant",
        "indirect" => "indirectbr",
        "untangle" => "fold-logic",
        "dead" | "dead-code" => "dce",
        "frequency" | "frequencies" => "block-frequency",
        "hoist" => "hoist-vectors",
        "merge-blocks" => "tail-merging",
        _ => name,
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

#[cfg(test)]
mod tests {
    use bitflags::Flags;

    use super::*;

    #[test]
    fn each_optimization_has_a_bit_of_its_own() {
        assert_eq!(Optimizations::all().bits().count_ones() as usize, Optimizations::FLAGS.len());
    }
}
