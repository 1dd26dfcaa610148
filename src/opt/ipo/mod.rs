//! What the optimiser knows of a module as a whole.

pub mod call_graph;
pub mod conventions;
mod routines;
pub mod summary;

use crate::ir::{Contents, Context, Function, GlobalId};
use summary::Summary;

/// A function as its callers see it.
#[derive(Clone)]
pub struct Callee {
    pub body: Function,
    pub summary: Summary,
}

impl Callee {
    pub fn new(f: &mut Function, depth: u32, is_final: bool, cx: &Context) -> Self {
        let mut body = super::copy::compacted(f, cx.arena);
        let mut summary = Summary::new(&body, depth, cx);
        if is_final {
            summary.infer_effects(&body, cx);
        }
        body.contents.set(Contents::LOOPS, !summary.headers.is_empty());
        Self { body, summary }
    }
}

/// The other functions, as they are when one is optimised. The answers never depend on timing.
pub trait Callees {
    /// A function that has been optimised, or else, in a cycle of calls, as it was before anything was inlined into it.
    fn get(&self, id: GlobalId) -> Option<&Callee>;
    /// Whether it is dropped once its one call has been inlined.
    fn has_one_use(&self, id: GlobalId) -> bool;
}
