//! A problem's errors grouped by model, and the number of facets that follows from them.

use super::facets_needed::{FacetsNeeded, PyramidStanding, TargetStanding};
use super::findings::{FacetingError, ProblemErrors};
use super::race::BestSolver;
use crate::common::grouping::grouped;
use crate::problems::{Fit, FrictionModel, Law};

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
        self.greatest(|point| point.error)
    }

    /// The same for the error against the Coulomb cone.
    pub fn worst_total(&self) -> Option<f64> {
        self.greatest(|point| point.total_error)
    }

    fn greatest(&self, error: fn(&FacetingError) -> Option<f64>) -> Option<f64> {
        let mut greatest: f64 = 0.0;
        for point in &self.points {
            greatest = greatest.max(error(point)?);
        }
        Some(greatest)
    }

    /// The fastest solver in the file's own frames.
    pub fn best(&self) -> Option<&BestSolver> {
        self.points[0].best.as_ref()
    }

    fn standing(&self, target: f64) -> TargetStanding {
        if self.points.iter().any(|point| point.error > Some(target)) {
            TargetStanding::Misses
        } else if self.worst().is_some() {
            TargetStanding::Meets
        } else {
            TargetStanding::Open
        }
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
        let mut pyramids = self.pyramids.iter();
        let first_enough =
            pyramids.find(|pyramid| pyramid.standing(target) == TargetStanding::Meets);
        first_enough.unwrap_or(&self.pyramids[self.pyramids.len() - 1])
    }

    fn facets_needed(&self, target: f64, slides: bool) -> FacetsNeeded {
        let mut standings = Vec::new();
        for pyramid in &self.pyramids {
            standings.push(PyramidStanding {
                facets: pyramid.model.facets().unwrap_or(0),
                standing: pyramid.standing(target),
            });
        }
        FacetsNeeded::of(&standings, slides)
    }
}

impl ProblemErrors {
    /// The fewest facets that keep the error of this law and fit within `target_error`.
    pub fn facets_needed(&self, law: Law, fit: Fit, target_error: f64) -> FacetsNeeded {
        for family in self.families() {
            if family.law == law && family.fit == fit {
                return family.facets_needed(target_error, self.sliding_contacts != Some(0));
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

    /// The fastest solver on a law's cone.
    pub(super) fn best_on_cone(&self, law: Law) -> Option<&BestSolver> {
        let cone = FrictionModel::cone(law);
        self.points
            .iter()
            .find(|point| point.model == cone)?
            .best
            .as_ref()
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
                    total_error: None,
                    changed_contacts: None,
                    seconds: None,
                    best: None,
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
        family.facets_needed(0.1, true)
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
