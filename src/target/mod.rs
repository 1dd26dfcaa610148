//! The machine that code is made for.

mod cpuid;
mod feature_names;
mod features;
mod intrinsics;
mod layout;
mod processors;
mod sse;
mod systems;
mod triple;
pub mod vex;

pub use feature_names::Features;
pub use features::{FeatureEdits, FeatureProblem};
pub use intrinsics::{IntrinsicMeaning, IntrinsicType, X86Intrinsic};
pub use layout::DataLayout;
pub use sse::{Sse, SseForm};
pub use systems::{ExceptionModel, GuardFailure, ObjectFormat, StackGuard, System, Toolchain};
pub use triple::TargetOverride;
