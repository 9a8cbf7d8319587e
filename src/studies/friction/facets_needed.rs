//! The number of facets that follows from each pyramid's standing against the target.

use std::fmt;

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
    /// Hardly a contact slides, so an error within the target proves nothing.
    TooLittleSliding,
}

impl fmt::Display for FacetsNeeded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(facets) => write!(formatter, "{facets}"),
            Self::AtMost(facets) => write!(formatter, "at most {facets}"),
            Self::Over(facets) => write!(formatter, "over {facets}"),
            Self::Unknown => write!(formatter, "unknown"),
            Self::TooLittleSliding => write!(formatter, "cannot tell"),
        }
    }
}

/// What is known of a model's error against the target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetStanding {
    Meets,
    Misses,
    /// It is within the target wherever it was measured, and that was not everywhere.
    Open,
}

/// One pyramid of a law and fit.
pub(super) struct PyramidStanding {
    pub facets: u32,
    pub standing: TargetStanding,
}

impl FacetsNeeded {
    /// From the pyramids of one law and fit, in rising order of their facets.
    pub(super) fn of(pyramids: &[PyramidStanding], slides_enough: bool) -> Self {
        let misses = |pyramid: &PyramidStanding| pyramid.standing == TargetStanding::Misses;
        if !slides_enough && !pyramids.iter().any(misses) {
            return Self::TooLittleSliding;
        }
        for (index, pyramid) in pyramids.iter().enumerate() {
            if pyramid.standing == TargetStanding::Meets {
                return if pyramids[..index].iter().all(misses) {
                    Self::Exactly(pyramid.facets)
                } else {
                    Self::AtMost(pyramid.facets)
                };
            }
        }
        match pyramids.last() {
            Some(finest) if pyramids.iter().all(misses) => Self::Over(finest.facets),
            _ => Self::Unknown,
        }
    }

    /// The count that is known to be enough, if there is one.
    pub fn enough(self) -> Option<u32> {
        match self {
            Self::Exactly(facets) | Self::AtMost(facets) => Some(facets),
            Self::Over(_) | Self::Unknown | Self::TooLittleSliding => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TargetStanding::{Meets, Misses, Open};
    use super::*;

    fn needed(standings: [TargetStanding; 2], slides_enough: bool) -> FacetsNeeded {
        let [square, octagon] = standings;
        let pyramids = [
            PyramidStanding {
                facets: 4,
                standing: square,
            },
            PyramidStanding {
                facets: 8,
                standing: octagon,
            },
        ];
        FacetsNeeded::of(&pyramids, slides_enough)
    }

    #[test]
    fn a_doubt_about_a_smaller_count_shows_in_the_answer() {
        assert_eq!(needed([Meets, Misses], true), FacetsNeeded::Exactly(4));
        assert_eq!(needed([Misses, Meets], true), FacetsNeeded::Exactly(8));
        assert_eq!(needed([Open, Meets], true), FacetsNeeded::AtMost(8));
        assert_eq!(needed([Misses, Misses], true), FacetsNeeded::Over(8));
        assert_eq!(needed([Misses, Open], true), FacetsNeeded::Unknown);
    }

    #[test]
    fn without_sliding_only_a_pyramid_that_misses_tells_anything() {
        assert_eq!(
            needed([Meets, Meets], false),
            FacetsNeeded::TooLittleSliding
        );
        assert_eq!(needed([Misses, Meets], false), FacetsNeeded::Exactly(8));
    }
}
