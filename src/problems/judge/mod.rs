//! The judge: recomputes every answer's residual from the problem as it was given.
//!
//! With m_i the mean diagonal entry of N_ii, the default measure is
//!
//!   F_i = m_iγ_i − Π_K(m_iγ_i − û_i)
//!   natural = max(‖F‖, ε‖mγ‖) / ‖r̃‖
//!   residual = max(natural, cross_check / 100).
//!
//! `natural` has F and its norm, `divisor` has ‖r̃‖ and the published measures' divisors,
//! `cross_check` has the second measure, and `residual` joins the two.

mod assessment;
mod by_block;
mod caveat;
mod cross_check;
mod divisor;
mod measure;
mod natural;
mod ray;
mod residual;
mod versions;

use std::sync::OnceLock;

pub use assessment::Assessment;
pub use by_block::BlockState;
use cross_check::{ByWeighting, CrossCheck};
use divisor::Divisor;
pub use measure::Measure;
use natural::NaturalMeasure;
pub(crate) use ray::RayProof;
pub(crate) use residual::{CROSS_CHECK_SLACK, Residual};
pub(crate) use versions::MEASURE_VERSION;

use super::{ContactState, FrictionModel, Laws, Problem};
use crate::common::Result;

/// Judges answers to one problem under one friction model.
///
/// ```
/// use conebench::{Block, FrictionModel, Judge, Measure, Problem, SparseMatrix};
///
/// let delassus = SparseMatrix::from_rows(&[[2.0]])?;
/// let problem = Problem::assembled(vec![Block::Unilateral], delassus, vec![-1.0])?;
/// let judge = Judge::new(&problem, FrictionModel::COULOMB, Measure::Scaled);
/// assert!(judge.residual(&[0.5]) < 1e-15);
/// assert_eq!(judge.residual(&[0.0]), 1.0);
/// # Ok::<(), conebench::Error>(())
/// ```
pub struct Judge<'a> {
    problem: &'a Problem,
    laws: Laws,
    measure: Measure,
    divisor: Divisor,
    /// Set up on first use, since most iterates fail the first measure.
    cross_check: OnceLock<CrossCheck>,
}

impl<'a> Judge<'a> {
    /// A judge for this problem, model and measure.
    pub fn new(problem: &'a Problem, model: FrictionModel, measure: Measure) -> Self {
        Self {
            problem,
            laws: Laws::new(model),
            measure,
            divisor: Divisor::new(problem, measure),
            cross_check: OnceLock::new(),
        }
    }

    /// The residual of these impulses. It is ∞ if they are not finite, or if [`Self::assess`]
    /// refuses them.
    pub fn residual(&self, impulses: &[f64]) -> f64 {
        match self.examine(impulses) {
            Ok(residual) => residual.value(),
            Err(_) => f64::INFINITY,
        }
    }

    /// The residual and the physical errors of these impulses. It fails if they are not one for
    /// each row, or if the measure is not offered for this form of problem.
    pub fn assess(&self, impulses: &[f64]) -> Result<Assessment> {
        let residual = self.examine(impulses)?;
        let velocities = self.problem.velocities_at(impulses);
        Ok(self.assessment_with(impulses, &velocities, residual))
    }

    /// The whole residual.
    pub(crate) fn examine(&self, impulses: &[f64]) -> Result<Residual> {
        self.measure.check(self.problem)?;
        let velocities = self.problem.velocities(impulses)?;
        let residual = self.first_measure(impulses, &velocities);
        Ok(self.completed(residual, impulses, &velocities))
    }

    /// The residual, cross-checked only if the first measure is within `bound`. Either way its
    /// value lies on the same side of `bound` as the whole residual.
    pub(crate) fn screen(&self, impulses: &[f64], velocities: &[f64], bound: f64) -> Residual {
        let residual = self.first_measure(impulses, velocities);
        if residual.first <= bound {
            self.completed(residual, impulses, velocities)
        } else {
            residual
        }
    }

    /// The value of [`Self::screen`], for impulses whose velocities are not known.
    pub(crate) fn screened_residual(&self, impulses: &[f64], bound: f64) -> f64 {
        let velocities = self.problem.velocities_at(impulses);
        self.screen(impulses, &velocities, bound).value()
    }

    /// A residual from [`Self::screen`], with its cross-check.
    pub(crate) fn completed(
        &self,
        mut residual: Residual,
        impulses: &[f64],
        velocities: &[f64],
    ) -> Residual {
        if residual.cross_check.is_some() || !residual.first.is_finite() {
            return residual;
        }
        if let Some(check) = self.cross_check() {
            residual.cross_check = Some(check.of(self.problem, &self.laws, impulses, velocities));
        }
        residual
    }

    /// [`Self::assess`] for impulses whose velocities and residual are known.
    pub(crate) fn assessment_with(
        &self,
        impulses: &[f64],
        velocities: &[f64],
        residual: Residual,
    ) -> Assessment {
        let residual = self.completed(residual, impulses, velocities);
        let mut assessment = Assessment::of_residual(residual, self.measure);
        assessment.add_mechanics(self.problem, &self.laws, impulses, velocities);
        assessment
    }

    /// The state of each contact.
    pub(crate) fn states(&self, impulses: &[f64], velocities: &[f64]) -> Vec<ContactState> {
        assessment::contact_states(self.problem, &self.laws, impulses, velocities).collect()
    }

    /// The state of each block.
    pub(crate) fn block_states(&self, impulses: &[f64], velocities: &[f64]) -> Vec<BlockState> {
        by_block::block_states(self.problem, &self.laws, impulses, velocities)
    }

    /// ‖F_i‖ of each block, in the problem's units. It is ∞ where F_i is not finite.
    pub(crate) fn block_errors(&self, impulses: &[f64], velocities: &[f64]) -> Vec<f64> {
        self.natural_measure().block_errors(impulses, velocities)
    }

    /// What this direction proves once it is moved into the friction sets.
    pub(crate) fn ray_proof(&self, direction: &[f64]) -> RayProof {
        ray::proof(self.problem, &self.laws, direction)
    }

    /// What ‖F‖ is divided by; `None` if that depends on the answer.
    pub(crate) fn fixed_divisor(&self) -> Option<f64> {
        self.divisor.fixed()
    }

    /// What the joints' rows are divided by, if the measure adds their error to that of the others.
    pub(crate) fn joint_divisor(&self) -> Option<f64> {
        self.divisor.of_joints()
    }

    /// ‖r̃‖; `None` under a published measure.
    pub(crate) fn scaled_divisor(&self) -> Option<f64> {
        self.fixed_divisor().filter(|_| self.measure.is_scaled())
    }

    /// What the cross-check divides by; `None` if the measure has none.
    pub(crate) fn cross_check_divisor(&self) -> Option<ByWeighting> {
        self.cross_check().map(CrossCheck::divisor)
    }

    /// The measure without its cross-check.
    fn first_measure(&self, impulses: &[f64], velocities: &[f64]) -> Residual {
        self.natural_measure().of(impulses, velocities)
    }

    fn natural_measure(&self) -> NaturalMeasure<'_> {
        NaturalMeasure {
            problem: self.problem,
            laws: &self.laws,
            is_scaled: self.measure.is_scaled(),
            divisor: self.divisor,
        }
    }

    /// `None` if the measure has none.
    fn cross_check(&self) -> Option<&CrossCheck> {
        if self.measure != Measure::Scaled {
            return None;
        }
        let load = self.fixed_divisor()?;
        let set_up = || CrossCheck::new(self.problem, &self.laws, load);
        Some(self.cross_check.get_or_init(set_up))
    }
}

#[cfg(test)]
mod tests;
