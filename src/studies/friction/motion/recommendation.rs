//! Which models follow a motion well enough.

use super::findings::{Drift, ModelOnMotion, MotionErrors, Recommendation};
use crate::common::grouping::grouped;
use crate::problems::{Fit, Law};
use crate::studies::friction::facets_needed::{FacetsNeeded, PyramidStanding, TargetStanding};

/// With sliding in fewer steps than this, a small error may be luck.
const FEWEST_SLIDING_STEPS: usize = 5;
/// Errors within the target can still add up, as when a block creeps down a slope on which the cone
/// holds it. A drift may be this many times the target, as a share of the body's path: friction is
/// only a part of the impulse that the error is relative to, but decides all of a slide.
const DRIFT_PER_ERROR: f64 = 10.0;
/// A drift is put down to chaos unless it is this many times that of a nudge.
const CHAOS_MARGIN: f64 = 10.0;

impl MotionErrors {
    /// The fewest facets of this law and fit that follow the motion to within the study's target.
    pub fn facets_needed(&self, law: Law, fit: Fit) -> FacetsNeeded {
        let mut recommendations = self.recommendations.iter();
        let found = recommendations.find(|found| found.law == law && found.fit == fit);
        found.map_or(FacetsNeeded::Unknown, |found| found.facets_needed)
    }

    pub(super) fn recommend(&self, target: f64) -> Vec<Recommendation> {
        let mut recommendations = Vec::new();
        for family in grouped(&self.models, |found| (found.model.law(), found.model.fit())) {
            let Some(fit) = family[0].model.fit() else {
                continue;
            };
            let mut pyramids = Vec::new();
            for pyramid in &family {
                pyramids.push(PyramidStanding {
                    facets: pyramid.model.facets().unwrap_or(0),
                    standing: self.standing(pyramid, target),
                });
            }
            // What was not measured may slide.
            let is_partial = self.measured_steps < self.steps;
            let facets_needed = if self.sliding_steps == 0 && !is_partial {
                FacetsNeeded::TooLittleSliding
            } else {
                FacetsNeeded::of(&pyramids, self.slides_enough() || is_partial)
            };
            recommendations.push(Recommendation {
                law: family[0].model.law(),
                fit,
                facets_needed,
                facets: facets_needed.enough(),
            });
        }
        recommendations
    }

    pub(super) fn slides_enough(&self) -> bool {
        self.sliding_steps >= FEWEST_SLIDING_STEPS
    }

    pub(super) fn standing(&self, model: &ModelOnMotion, target: f64) -> TargetStanding {
        if model.worst.error > Some(target) || self.drifts_away(model, target) {
            return TargetStanding::Misses;
        }
        let is_whole = self.has_coulomb_states
            && self.measured_steps == self.steps
            && model.turns.iter().all(|turn| turn.missing_steps == 0)
            && model.drifts().all(|drift| drift.is_complete);
        if is_whole {
            TargetStanding::Meets
        } else {
            TargetStanding::Open
        }
    }

    /// Whether a model's free run leaves the cone's by more than the target and chaos explain.
    pub(super) fn drifts_away(&self, model: &ModelOnMotion, target: f64) -> bool {
        model
            .drifts()
            .any(|drift| is_large(drift, target) && !self.is_like_chaos(drift))
    }

    /// Whether a nudge takes the bodies about as far.
    pub(super) fn is_like_chaos(&self, drift: &Drift) -> bool {
        let mut nudges = self.nudges.iter();
        nudges.any(|nudge| drift.share_of_path <= CHAOS_MARGIN * nudge.drift.share_of_path)
    }
}

/// Whether a drift is more than errors within the target should give.
pub(super) fn is_large(drift: &Drift, target: f64) -> bool {
    drift.share_of_path > DRIFT_PER_ERROR * target
}
