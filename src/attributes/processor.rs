//! The attributes that choose a function's processor. [`crate::target`] has the names.

use crate::target::{FeatureEdits, FeatureProblem};

/// What `"target-cpu"` and `"target-features"` say, in either order.
#[derive(Clone, Copy, Default)]
pub struct Processor {
    cpu: FeatureEdits,
    features: FeatureEdits,
    pub soft_float: bool,
}

impl Processor {
    /// As in llc, an unknown name says nothing.
    pub fn set_cpu(&mut self, cpu: &[u8]) {
        self.cpu = FeatureEdits::of_processor(cpu).unwrap_or_default();
    }

    /// Returns a feature that cannot be honoured, if there is one.
    pub fn set_features<'a>(&mut self, features: &'a [u8]) -> Option<&'a [u8]> {
        let mut refused = None;
        self.features = FeatureEdits::of_list(features, |feature, problem| {
            if let FeatureProblem::Refused(_) = problem {
                refused = Some(feature);
            }
        });
        refused
    }

    pub fn merge(&mut self, later: Self) {
        (self.cpu, self.features) = (self.cpu.then(later.cpu), self.features.then(later.features));
        self.soft_float |= later.soft_float;
    }

    pub fn edits(self) -> FeatureEdits {
        let edits = self.cpu.then(self.features);
        if self.soft_float { edits.then(FeatureEdits::SOFT_FLOAT) } else { edits }
    }
}
