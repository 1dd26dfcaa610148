//! Passes from IR to IR. Two give lowering the control flow that it needs; the rest optimise.

pub mod indirect;
pub mod switch;
