//! Passes on natural loops.

pub mod idioms;
pub mod licm;
mod preheaders;
pub mod rotate;
pub mod unroll;
