//! Debug information: from metadata and debug records to DWARF. `docs/debugging.md` has the design.
//!
//! ```text
//! records, history     after parsing: what each variable is at each point, in SSA values
//! rewrite              the passes that take a variable out of memory, or leave its memory stale
//! copy, duplicate      the passes that copy code
//! locations/           after emission: where those values are at each instruction
//! scopes, function     on a worker: one function's lines, scopes and variables
//! dwarf/               in source order: entries for those, and for every node that they lead to
//! ```

mod copy;
mod duplicate;
mod dwarf;
mod expression;
mod function;
mod history;
mod locations;
mod records;
mod rewrite;
mod scopes;

pub use copy::{InlinedCopy, Renumbering};
pub use duplicate::{Duplicates, resolve_formulas};
pub use dwarf::{DebugSection, DebugTarget, DwarfBuilder, DwarfJob};
pub use function::{Describer, FunctionInfo, LineRow};
pub use records::apply_records;
pub use rewrite::{move_slots, note_dead_stores, promote_variables, split_variables};
