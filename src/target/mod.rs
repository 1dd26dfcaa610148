//! The machine that code is made for.

mod feature_names;
mod features;
mod processors;

pub use feature_names::Features;
pub use features::{FeatureEdits, FeatureProblem};
