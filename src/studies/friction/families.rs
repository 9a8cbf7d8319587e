//! A problem's errors grouped by model, and the number of facets that follows from them.

use std::fmt;

use super::findings::{FacetingError, ProblemErrors};
use crate::common::grouping::grouped;
use crate::problems::{Fit, FrictionModel, Law};

/// The fewest of the tried facet counts whose error meets a target in the worst set of frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FacetsNeeded {
    /// This count meets the target, and each smaller one misses it.
    Exactly(u32),
    /// This count meets the target. Whether a smaller one does is unknown, as points are missing.
    AtMost(u32),
    /// Every count misses the target, up to this one.
    Over(u32),
    /// No count is known to meet the target, and not all are known to miss it.
    Unknown,
}

impl fmt::Display for FacetsNeeded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(facets) => write!(formatter, "{facets}"),
            Self::AtMost(facets) => write!(formatter, "at most {facets}"),
            Self::Over(facets) => write!(formatter, "over {facets}"),
            Self::Unknown => write!(formatter, "unknown"),
        }
    }
}

/// One model in all its sets of frames.
pub(super) struct ModelErrors<'a> {
    pub model: FrictionModel,
    /// The file's own frames come first.
    pub points: Vec<&'a FacetingError>,
}

impl ModelErrors<'_> {
    /// The least error; `None` if any of the points is missing.
    pub fn least(&self) -> Option<f64> {
        let mut least = f64::INFINITY;
        for point in &self.points {
            least = least.min(point.error?);
        }
        Some(least)
    }

    /// The greatest error; `None` if any of the points is missing.
    pub fn worst(&self) -> Option<f64> {
        let mut worst: f64 = 0.0;
        for point in &self.points {
            worst = worst.max(point.error?);
        }
        Some(worst)
    }

    /// The time of a solve in the file's own frames.
    pub fn seconds(&self) -> Option<f64> {
        self.points[0].seconds
    }

    /// Whether the error is known to be within the target in every set of frames.
    fn meets(&self, target: f64) -> bool {
        self.worst().is_some_and(|worst| worst <= target)
    }

    /// Whether the error is known to be above the target in some set of frames.
    fn misses(&self, target: f64) -> bool {
        let mut errors = self.points.iter().filter_map(|point| point.error);
        errors.any(|error| error > target)
    }
}

/// The pyramids of one law and fit.
pub(super) struct PyramidFamily<'a> {
    pub law: Law,
    pub fit: Fit,
    /// In rising order of their facets.
    pub pyramids: Vec<ModelErrors<'a>>,
}

impl PyramidFamily<'_> {
    /// The first pyramid that meets the target, or else the one with the most facets.
    pub fn best_for(&self, target: f64) -> &ModelErrors<'_> {
        let first_enough = self.pyramids.iter().find(|pyramid| pyramid.meets(target));
        first_enough.unwrap_or(&self.pyramids[self.pyramids.len() - 1])
    }

    pub fn facets_needed(&self, target: f64) -> FacetsNeeded {
        let mut all_smaller_miss = true;
        let mut facets = 0;
        for pyramid in &self.pyramids {
            facets = pyramid.model.facets().unwrap_or(0);
            if pyramid.meets(target) {
                return if all_smaller_miss {
                    FacetsNeeded::Exactly(facets)
                } else {
                    FacetsNeeded::AtMost(facets)
                };
            }
            all_smaller_miss &= pyramid.misses(target);
        }
        if all_smaller_miss {
            FacetsNeeded::Over(facets)
        } else {
            FacetsNeeded::Unknown
        }
    }
}

impl ProblemErrors {
    /// The fewest facets that keep the error of this law and fit within `target_error`.
    pub fn facets_needed(&self, law: Law, fit: Fit, target_error: f64) -> FacetsNeeded {
        for family in self.families() {
            if family.law == law && family.fit == fit {
                return family.facets_needed(target_error);
            }
        }
        FacetsNeeded::Unknown
    }

    /// The points of each model, in the order in which they were measured.
    pub(super) fn by_model(&self) -> Vec<ModelErrors<'_>> {
        let mut models = Vec::new();
        for points in grouped(&self.points, |point| point.model) {
            let model = points[0].model;
            models.push(ModelErrors { model, points });
        }
        models
    }

    /// The pyramids of each law and fit.
    pub(super) fn families(&self) -> Vec<PyramidFamily<'_>> {
        let law_and_fit = |errors: &ModelErrors<'_>| (errors.model.law(), errors.model.fit());
        let mut families = Vec::new();
        for pyramids in grouped(self.by_model(), law_and_fit) {
            // A cone has no fit.
            if let (law, Some(fit)) = law_and_fit(&pyramids[0]) {
                families.push(PyramidFamily { law, fit, pyramids });
            }
        }
        families
    }

    /// The time of a solve on a law's cone.
    pub(super) fn cone_seconds(&self, law: Law) -> Option<f64> {
        let cone = FrictionModel::cone(law);
        self.points
            .iter()
            .find(|point| point.model == cone)?
            .seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For the errors of 4 and 8 facets, each in two sets of frames, and a target of 0.1.
    fn facets_needed(errors: [[Option<f64>; 2]; 2]) -> FacetsNeeded {
        let mut points = Vec::new();
        for (facets, errors) in [4, 8].into_iter().zip(errors) {
            for (frames, error) in (0..).zip(errors) {
                points.push(FacetingError {
                    model: FrictionModel::pyramid(Law::Coulomb, facets, Fit::Inner).unwrap(),
                    frames,
                    error,
                    solver_error: None,
                    changed_contacts: None,
                    seconds: None,
                });
            }
        }
        let pyramids = points.chunks(2).map(|points| ModelErrors {
            model: points[0].model,
            points: points.iter().collect(),
        });
        let family = PyramidFamily {
            law: Law::Coulomb,
            fit: Fit::Inner,
            pyramids: pyramids.collect(),
        };
        family.facets_needed(0.1)
    }

    #[test]
    fn the_worst_frames_decide_and_a_missing_point_leaves_doubt() {
        let meets = [Some(0.05), Some(0.1)];
        let misses = [Some(0.05), Some(0.2)];
        let misses_anyway = [None, Some(0.2)];
        let doubtful = [Some(0.05), None];
        assert_eq!(facets_needed([meets, misses]), FacetsNeeded::Exactly(4));
        assert_eq!(
            facets_needed([misses_anyway, meets]),
            FacetsNeeded::Exactly(8)
        );
        assert_eq!(facets_needed([doubtful, meets]), FacetsNeeded::AtMost(8));
        assert_eq!(facets_needed([misses, misses]), FacetsNeeded::Over(8));
        assert_eq!(facets_needed([misses, doubtful]), FacetsNeeded::Unknown);
    }
}
