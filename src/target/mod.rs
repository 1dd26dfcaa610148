//! The machine that code is made for.

mod feature_names;
mod features;
mod layout;
mod processors;
mod systems;
mod triple;

pub use feature_names::Features;
pub use features::{FeatureEdits, FeatureProblem};
pub use layout::DataLayout;
pub use systems::{ExceptionModel, ObjectFormat, System, Toolchain};
pub use triple::TargetOverride;
