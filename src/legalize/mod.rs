//! Rewrites a function until only the types and operations that lowering knows are left.

mod runtime;
mod split;
