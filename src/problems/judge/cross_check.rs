//! The second measure, whose blind spots are not those of the natural residual:
//!
//!   cross_check = max over w_i ∈ {1, 1/√m_i} of ‖wG(γ)‖ / max(‖wG(0)‖, 1e-6·‖wr‖ over blocks with G_i(0) ≠ 0).
//!
//! G is Alart and Curnier's function for a contact under Coulomb's law, and the natural map otherwise. It
//! keeps the normal row apart from the slip, so neither a huge μ nor a fast slide can hide an approach. The
//! weights 1/√m_i make each block's part the root of an energy, which does not depend on its rows' units.

use crate::problems::Problem;
use crate::problems::block::padded;
use crate::problems::friction::{BlockLaw, Friction};
use crate::problems::real::{dot, scale, sub};

/// The cross-check may be this many times the tolerance. On ordinary answers the two measures are
/// within this factor of each other, so the cross-check decides only where the first one is fooled.
pub(crate) const CROSS_CHECK_SLACK: f64 = 100.0;
/// G(0) counts as at least this share of the loaded blocks' r, so that a contact which slides and approaches
/// by a rounding error does not demand more digits than there are.
const LEAST_SHARE_OF_LOAD: f64 = 1e-6;

/// A sum of squares under each of the two weightings.
#[derive(Clone, Copy, Default)]
struct Squares {
    plain: f64,
    weighted: f64,
}

impl Squares {
    #[inline]
    fn add(&mut self, square: f64, block_scale: f64) {
        self.plain += square;
        self.weighted += square / block_scale;
    }

    fn norms(self) -> [f64; 2] {
        [self.plain.sqrt(), self.weighted.sqrt()]
    }
}

/// The cross-check of one problem under one friction model.
pub(super) struct CrossCheck {
    /// Velocities are multiplied by this power of two, so that their squares stay in range.
    unit: f64,
    /// For w_i = 1 and for w_i = 1/√m_i, in that unit. They are 0 if no impulse is needed.
    divisors: [f64; 2],
}

impl CrossCheck {
    pub fn new(problem: &Problem, friction: &Friction, unit: f64) -> Self {
        let mut errors = Squares::default();
        let mut loads = Squares::default();
        for (index, &block) in problem.blocks().iter().enumerate() {
            let free_velocity = scale(
                unit,
                padded(&problem.free_velocities()[problem.block_rows(index)]),
            );
            let error = error_map(
                friction.law_of(block),
                [0.0; 3],
                free_velocity,
                block.friction(),
            );
            if error != [0.0; 3] {
                errors.add(dot(error, error), problem.block_scales()[index]);
                loads.add(
                    dot(free_velocity, free_velocity),
                    problem.block_scales()[index],
                );
            }
        }
        let divisor = |weighting: usize| {
            errors.norms()[weighting].max(LEAST_SHARE_OF_LOAD * loads.norms()[weighting])
        };
        Self {
            unit,
            divisors: [divisor(0), divisor(1)],
        }
    }

    /// What ‖wG‖ is divided by, in the problem's units, for w_i = 1 and for w_i = 1/√m_i.
    pub fn divisors(&self) -> [f64; 2] {
        self.divisors.map(|divisor| divisor / self.unit)
    }

    pub fn of(
        &self,
        problem: &Problem,
        friction: &Friction,
        impulses: &[f64],
        velocities: &[f64],
    ) -> f64 {
        let mut errors = Squares::default();
        for (index, &block) in problem.blocks().iter().enumerate() {
            let rows = problem.block_rows(index);
            let block_scale = problem.block_scales()[index];
            let impulse = scale(
                block_scale,
                scale(self.unit, padded(&impulses[rows.clone()])),
            );
            let velocity = scale(self.unit, padded(&velocities[rows]));
            let error = error_map(friction.law_of(block), impulse, velocity, block.friction());
            errors.add(dot(error, error), block_scale);
        }
        let mut largest = 0.0_f64;
        for (error, divisor) in errors.norms().into_iter().zip(self.divisors) {
            if !error.is_finite() {
                return f64::INFINITY;
            }
            if divisor > 0.0 {
                largest = largest.max(error / divisor);
            }
        }
        largest
    }
}

/// G for an impulse x that is scaled to a velocity. Under Coulomb's law, with p = max(0, x_n − u_n),
///
///   G_n = min(x_n, u_n),   G_T = x_T − Π(x_T − u_T) on the disc or polygon of size μp.
///
/// Where the projection does nothing G_T is u_T itself, however large x is.
#[inline(always)]
fn error_map(law: BlockLaw<'_>, impulse: [f64; 3], velocity: [f64; 3], mu: f64) -> [f64; 3] {
    if !law.coulomb {
        return law.natural_map(impulse, velocity, mu).0;
    }
    let trial = sub(impulse, velocity);
    let tangent = [trial[1], trial[2]];
    let size = mu * trial[0].max(0.0);
    let nearest = match law.pyramid {
        Some(pyramid) => pyramid.project_on_section(tangent, size),
        None => project_on_disc(tangent, size),
    };
    let normal_error = impulse[0].min(velocity[0]);
    if nearest == tangent {
        [normal_error, velocity[1], velocity[2]]
    } else {
        [
            normal_error,
            impulse[1] - nearest[0],
            impulse[2] - nearest[1],
        ]
    }
}

#[inline(always)]
fn project_on_disc(tangent: [f64; 2], radius: f64) -> [f64; 2] {
    let length = (tangent[0] * tangent[0] + tangent[1] * tangent[1]).sqrt();
    if length <= radius {
        return tangent;
    }
    let shrink = radius / length;
    [shrink * tangent[0], shrink * tangent[1]]
}
