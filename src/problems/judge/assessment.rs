//! What a mechanician reads beside the residual: the objective, the violations and the states.

use serde::{Deserialize, Serialize};

use super::measure::Measure;
use super::residual::Residual;
use crate::common::nullable;
use crate::problems::slices::{inner, max_abs};
use crate::problems::{Block, BlockPart, BlockPoint, ContactState, Laws, Problem};

/// What the judge finds in an answer. Numbers that are not finite are `null` in JSON.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The residual in the chosen measure; ∞ if anything is not finite.
    #[serde(deserialize_with = "nullable::or_infinity")]
    pub residual: f64,
    /// The residual in [`Measure::Natural`]; NaN under a published measure.
    #[serde(default = "nullable::unknown", deserialize_with = "nullable::or_nan")]
    pub natural: f64,
    /// The second part of [`Measure::Scaled`], which may be a hundred tolerances; NaN under any
    /// other.
    #[serde(default = "nullable::unknown", deserialize_with = "nullable::or_nan")]
    pub cross_check: f64,
    /// ½γᵀNγ + rᵀγ, which the relaxed law minimises when N is symmetric.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub objective: f64,
    /// The largest −u_n over contacts and unilateral rows, or 0: a velocity.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub approach_speed: f64,
    /// The largest distance from an impulse to its friction set or its bounds: an impulse.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub cone_violation: f64,
    /// The largest |u| over bilateral rows, and |F| over bounded ones: a velocity.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub joint_violation: f64,
    /// Contacts where Π_K(mγ − û) is zero.
    pub open: usize,
    /// Contacts where mγ − û lies in K and is not zero.
    pub sticking: usize,
    /// The other contacts.
    pub sliding: usize,
}

impl Assessment {
    /// An assessment that holds only the residual so far.
    pub(super) fn of_residual(residual: Residual, measure: Measure) -> Self {
        let natural = if measure.is_scaled() {
            residual.first
        } else {
            f64::NAN
        };
        Self {
            residual: residual.value(),
            natural,
            cross_check: residual.cross_check.unwrap_or(f64::NAN),
            objective: 0.0,
            approach_speed: 0.0,
            cone_violation: 0.0,
            joint_violation: 0.0,
            open: 0,
            sticking: 0,
            sliding: 0,
        }
    }

    /// Fills in the objective, the violations and the counts of the contacts' states.
    pub(super) fn add_mechanics(
        &mut self,
        problem: &Problem,
        laws: &Laws,
        impulses: &[f64],
        velocities: &[f64],
    ) {
        // ½γᵀNγ + rᵀγ = ½γᵀ(u + r).
        let free_velocities = problem.free_velocities();
        self.objective = 0.5 * (inner(impulses, velocities) + inner(impulses, free_velocities));

        for part in problem.block_parts() {
            let point = judged_point(&part, impulses, velocities);
            let constraint = laws.constraint(&part);
            match part.block {
                Block::Contact(_)
                | Block::PlanarContact(_)
                | Block::SetContact { .. }
                | Block::Unilateral => {
                    raise(&mut self.cone_violation, constraint.distance(point.impulse));
                    let separates = point.velocity[0] > 0.0;
                    if !separates {
                        raise(&mut self.approach_speed, point.velocity[0]);
                    }
                }
                Block::Bilateral => raise(&mut self.joint_violation, point.velocity[0]),
                Block::Bounded => {
                    raise(&mut self.cone_violation, constraint.distance(point.impulse));
                    let error = constraint.natural_map(point).square.sqrt();
                    raise(&mut self.joint_violation, error);
                }
            }
        }

        for state in contact_states(problem, laws, impulses, velocities) {
            match state {
                ContactState::Open => self.open += 1,
                ContactState::Sticking => self.sticking += 1,
                ContactState::Sliding => self.sliding += 1,
            }
        }
    }
}

/// Raises `largest` to |value|. Once it has met a NaN it stays NaN.
fn raise(largest: &mut f64, value: f64) {
    *largest = max_abs(&[*largest, value]);
}

/// The state of each contact, in the order of the blocks.
pub(super) fn contact_states(
    problem: &Problem,
    laws: &Laws,
    impulses: &[f64],
    velocities: &[f64],
) -> impl Iterator<Item = ContactState> {
    problem.block_parts().filter_map(|part| {
        let point = judged_point(&part, impulses, velocities);
        laws.constraint(&part).state(point)
    })
}

/// A block's m_iγ_i and u_i, in the problem's own units.
pub(super) fn judged_point<'v>(
    part: &BlockPart<'_>,
    impulses: &'v [f64],
    velocities: &'v [f64],
) -> BlockPoint<'v> {
    BlockPoint {
        impulse: part.of(impulses),
        velocity: part.of(velocities),
        scale: part.scale,
        unit: 1.0,
    }
}
