//! Debug information: from metadata and debug records to DWARF. `docs/debugging.md` has the design.
//!
//! ```text
//! records, history     after parsing: what each variable is at each point, in SSA values
//! rewrite, inline      the few passes that have to say what they did
//! locations/           after emission: where those values are at each instruction
//! scopes, function     on a worker: one function's lines, scopes and variables
//! dwarf/               in source order: entries for those, and for every node that they lead to
//! ```

mod dwarf;
mod expression;
mod function;
mod history;
mod inline;
mod locations;
mod records;
mod rewrite;
mod scopes;

pub use dwarf::{DebugSection, DebugTarget, DwarfBuilder};
pub use function::{Describer, FunctionInfo, LineRow};
pub use inline::InlinedCopy;
pub use records::apply_records;
pub use rewrite::promote_variables;
