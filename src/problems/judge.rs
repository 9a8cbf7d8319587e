//! The judge: recomputes every answer's residual from the problem as it was given.

use serde::{Deserialize, Serialize};

use super::block::padded;
use super::friction::Friction;
use super::real::{dot, inner, max_abs, norm, scale, sub, unit_scale};
use super::{Block, FrictionModel, Problem, Result, named_enum, nullable};

named_enum! {
    /// How the natural map F is turned into one number.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Measure {
        /// max(‖F‖, ε‖mγ‖) / ‖r̃‖ with F_i = m_iγ_i − Π_K(m_iγ_i − û_i). It has no unit, and
        /// neither a huge impulse nor a wide open gap can hide an error from it.
        #[default]
        Scaled = "scaled",
        /// ‖F‖ / ‖r‖ with m_i = 1.
        Faf = "faf",
        /// ‖F‖ / max(‖r‖, ‖γ‖, ‖u‖) with m_i = 1. A huge impulse fools it.
        Siconos = "siconos",
        /// ‖F‖ / (1 + √‖r‖) with m_i = 1.
        Fclib = "fclib",
    }
}

/// What the judge finds in an answer. Numbers that are not finite are `null` in JSON.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The residual in the chosen measure; ∞ if anything is not finite.
    #[serde(deserialize_with = "nullable::or_infinity")]
    pub residual: f64,
    /// ½γᵀNγ + rᵀγ, which the relaxed law minimises when N is symmetric.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub objective: f64,
    /// The largest −u_n over contacts and unilateral rows, or 0: a velocity.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub approach_speed: f64,
    /// The largest distance from an impulse to its friction set: an impulse.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub cone_violation: f64,
    /// The largest |u| over bilateral rows: a velocity.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub joint_violation: f64,
    /// Contacts where Π_K(mγ − û) is zero.
    pub open: usize,
    /// Contacts where mγ − û lies in K and is not zero.
    pub sticking: usize,
    /// The other contacts.
    pub sliding: usize,
}

/// Judges answers to one problem under one friction model.
///
/// ```
/// use conebench::{Block, FrictionModel, Judge, Measure, Problem, SparseMatrix};
///
/// let problem = Problem::assembled(vec![Block::Unilateral], SparseMatrix::from_rows(&[[2.0]])?, vec![-1.0])?;
/// let judge = Judge::new(&problem, FrictionModel::COULOMB, Measure::Scaled);
/// assert!(judge.residual(&[0.5]) < 1e-15);
/// assert_eq!(judge.residual(&[0.0]), 1.0);
/// # Ok::<(), conebench::Error>(())
/// ```
pub struct Judge<'a> {
    problem: &'a Problem,
    friction: Friction,
    measure: Measure,
    /// ‖r̃‖ for the scaled measure, else ‖r‖.
    load: f64,
}

impl<'a> Judge<'a> {
    /// A judge for this problem, model and measure.
    pub fn new(problem: &'a Problem, model: FrictionModel, measure: Measure) -> Self {
        let whole = || norm(problem.free_velocities());
        let load = if measure == Measure::Scaled {
            Some(loaded_norm(problem)).filter(|&load| load > 0.0).unwrap_or_else(whole)
        } else {
            whole()
        };
        Self { problem, friction: Friction::new(model), measure, load }
    }

    /// The residual of these impulses. It is ∞ if they are not finite or not one for each row.
    pub fn residual(&self, impulses: &[f64]) -> f64 {
        if impulses.len() != self.problem.rows() {
            return f64::INFINITY;
        }
        self.residual_with(impulses, &self.problem.velocities_at(impulses))
    }

    /// What ‖F‖ is divided by; `None` unless the measure is the scaled one.
    pub(crate) fn scaled_divisor(&self) -> Option<f64> {
        (self.measure == Measure::Scaled).then_some(if self.load > 0.0 { self.load } else { 1.0 })
    }

    /// The residual and the physical errors of these impulses.
    pub fn assess(&self, impulses: &[f64]) -> Result<Assessment> {
        self.problem.check_impulses(impulses)?;
        let velocities = self.problem.velocities_at(impulses);
        Ok(self.assessment_with(impulses, &velocities, self.residual_with(impulses, &velocities)))
    }

    /// [`Self::assess`] for impulses whose velocities and residual are known.
    pub(crate) fn assessment_with(&self, impulses: &[f64], velocities: &[f64], residual: f64) -> Assessment {
        let problem = self.problem;
        let mut found = Assessment {
            residual,
            objective: 0.5 * (inner(impulses, velocities) + inner(impulses, problem.free_velocities())),
            approach_speed: 0.0,
            cone_violation: 0.0,
            joint_violation: 0.0,
            open: 0,
            sticking: 0,
            sliding: 0,
        };
        for (index, &block) in problem.blocks().iter().enumerate() {
            let rows = problem.block_rows(index);
            let (impulse, velocity) = (padded(&impulses[rows.clone()]), padded(&velocities[rows]));
            if block == Block::Bilateral {
                found.joint_violation = max_abs(&[found.joint_violation, velocity[0]]);
                continue;
            }
            let (law, mu) = (self.friction.law_of(block), block.friction());
            let excess = sub(impulse, law.project(impulse, mu).point);
            found.cone_violation = max_abs(&[found.cone_violation, dot(excess, excess).sqrt()]);
            found.approach_speed = max_abs(&[found.approach_speed, if velocity[0] > 0.0 { 0.0 } else { velocity[0] }]);
        }
        let mut counts = [0; 3];
        self.contact_states(impulses, velocities).for_each(|state| counts[state] += 1);
        [found.open, found.sticking, found.sliding] = counts;
        found
    }

    /// For each contact, 0 if it is open, 1 if it sticks and 2 if it slides.
    pub(crate) fn contact_states(&self, impulses: &[f64], velocities: &[f64]) -> impl Iterator<Item = usize> {
        let contacts = self.problem.blocks().iter().enumerate().filter(|(_, block)| block.rows() > 1);
        contacts.map(move |(index, &block)| {
            let rows = self.problem.block_rows(index);
            let impulse = scale(self.problem.block_scales()[index], padded(&impulses[rows.clone()]));
            let (_, nearest) =
                self.friction.law_of(block).natural_map(impulse, padded(&velocities[rows]), block.friction());
            if nearest.point[0] > 0.0 { 2 - usize::from(nearest.inside) } else { 0 }
        })
    }

    pub(crate) fn residual_with(&self, impulses: &[f64], velocities: &[f64]) -> f64 {
        let problem = self.problem;
        let scaled = self.measure == Measure::Scaled;
        let divisor = match self.measure {
            Measure::Scaled | Measure::Faf => self.load,
            Measure::Siconos => self.load.max(norm(impulses)).max(norm(velocities)),
            Measure::Fclib => 1.0 + self.load.sqrt(),
        };
        let divisor = if divisor > if scaled { 0.0 } else { f64::EPSILON } { divisor } else { 1.0 };
        // F is homogeneous, so it can be computed in units where the divisor is about 1. A square
        // that then underflows belongs to an error far below any tolerance.
        let unit = unit_scale(divisor);
        let (mut error_square, mut impulse_square) = (0.0, 0.0);
        for (index, &block) in problem.blocks().iter().enumerate() {
            let rows = problem.block_rows(index);
            let mobility = if scaled { problem.block_scales()[index] } else { 1.0 };
            let impulse = scale(mobility, scale(unit, padded(&impulses[rows.clone()])));
            let velocity = scale(unit, padded(&velocities[rows]));
            let (error, _) = self.friction.law_of(block).natural_map(impulse, velocity, block.friction());
            error_square += dot(error, error);
            impulse_square += dot(impulse, impulse);
        }
        let floor = if scaled { f64::EPSILON * impulse_square.sqrt() } else { 0.0 };
        if [error_square, floor, divisor, max_abs(impulses), max_abs(velocities)].iter().all(|value| value.is_finite())
        {
            error_square.sqrt().max(floor) / (divisor * unit)
        } else {
            f64::INFINITY
        }
    }
}

/// ‖r̃‖: r without the contacts and unilateral rows that are at ease with no impulse, r_n ≥ μ‖r_T‖.
fn loaded_norm(problem: &Problem) -> f64 {
    let mut loaded = problem.free_velocities().to_vec();
    for (index, &block) in problem.blocks().iter().enumerate() {
        let rows = &mut loaded[problem.block_rows(index)];
        if block != Block::Bilateral && rows[0] >= block.friction() * norm(&rows[1..]) {
            rows.fill(0.0);
        }
    }
    norm(&loaded)
}
