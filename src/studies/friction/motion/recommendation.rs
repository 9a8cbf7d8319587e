//! Which models follow a motion well enough.

use super::findings::{ModelOnMotion, MotionErrors, Recommendation};
use crate::common::grouping::grouped;
use crate::problems::{Fit, Law};
use crate::studies::friction::facets_needed::{FacetsNeeded, PyramidStanding, TargetStanding};

/// With sliding in fewer steps than this, a small error may be luck.
const FEWEST_SLIDING_STEPS: usize = 5;
/// Errors within the target can still add up, as when a block creeps down a slope on which the cone
/// holds it. A drift may be this many times the target, as a share of the body's path: friction is
/// only a part of the impulse that the error is relative to, but decides all of a slide.
const DRIFT_PER_ERROR: f64 = 10.0;
/// A nudge shows chaos if it takes a body this many times as far as coasting would.
const CHAOTIC_GROWTH: f64 = 3.0;
/// That body's drift is then put down to chaos, unless it is this many times the nudge's.
const CHAOS_MARGIN: f64 = 10.0;
/// The search over the turns may find an error that is this share below the true peak.
pub(super) const TURN_SEARCH_SHORTFALL: f64 = 0.02;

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
        let may_peak_above = model.turns.len() > 1
            && model.worst.error > Some((1.0 - TURN_SEARCH_SHORTFALL) * target);
        if is_whole && !may_peak_above {
            TargetStanding::Meets
        } else {
            TargetStanding::Open
        }
    }

    /// Whether a model's free run leaves the cone's by more than the target and chaos explain.
    pub(super) fn drifts_away(&self, model: &ModelOnMotion, target: f64) -> bool {
        for drift in model.drifts() {
            for (body, of_body) in drift.by_body.iter().enumerate() {
                let is_like_chaos = of_body.distance <= CHAOS_MARGIN * self.chaotic_drift(body);
                if is_large(of_body.share_of_path, target) && !is_like_chaos {
                    return true;
                }
            }
        }
        false
    }

    /// The farthest that a nudge's growth takes this moving body, in metres; 0 if none grows.
    fn chaotic_drift(&self, body: usize) -> f64 {
        let mut farthest: f64 = 0.0;
        for nudge in &self.nudges {
            let distance = nudge.drift.by_body[body].distance;
            if distance > CHAOTIC_GROWTH * nudge.coasting_distance {
                farthest = farthest.max(distance);
            }
        }
        farthest
    }
}

/// Whether a drift is more than errors within the target should give.
pub(super) fn is_large(share_of_path: f64, target: f64) -> bool {
    share_of_path > DRIFT_PER_ERROR * target
}
