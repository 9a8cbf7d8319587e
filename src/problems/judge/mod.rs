//! The judge: recomputes every answer's residual from the problem as it was given.

mod cross_check;
mod measure;
mod ray;

use std::sync::OnceLock;

pub(crate) use cross_check::CROSS_CHECK_SLACK;
use cross_check::CrossCheck;
pub(crate) use measure::MEASURE_VERSION;
pub use measure::Measure;
use measure::SiconosForm;
pub(crate) use ray::RayProof;
use serde::{Deserialize, Serialize};

use super::block::padded;
use super::friction::Friction;
pub(crate) use super::law::ContactState;
use super::real::{dot, inner, max_abs, norm, scale, sub, unit_scale};
use super::{Block, FrictionModel, Problem};
use crate::common::{Result, nullable};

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
    /// The second part of [`Measure::Scaled`], which may be a hundred tolerances; NaN under any other.
    #[serde(default = "nullable::unknown", deserialize_with = "nullable::or_nan")]
    pub cross_check: f64,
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

pub(crate) struct ByWeighting {
    pub plain: f64,
    pub weighted: f64,
}

/// Rounding in the sums of Nγ leaves an exact answer within this many floors.
const NEAR_FLOOR: f64 = 10.0;

/// A residual whose cross-check may still be to come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residual {
    /// The measure without the cross-check.
    pub first: f64,
    /// ε‖mγ‖/‖r̃‖, which `first` includes; 0 under a published measure.
    floor: f64,
    /// `None` if it has not been computed, or the measure has none.
    cross_check: Option<f64>,
}

impl Residual {
    const NOT_FINITE: Self = Self {
        first: f64::INFINITY,
        floor: 0.0,
        cross_check: None,
    };

    /// The residual, or a lower bound while the cross-check is to come.
    pub fn value(self) -> f64 {
        self.first
            .max(self.cross_check.unwrap_or(0.0) / CROSS_CHECK_SLACK)
    }

    /// Why the residual is above this tolerance, where ‖F‖ alone does not explain it.
    pub fn obstacle(self, tolerance: f64) -> Option<String> {
        if tolerance == 0.0 || self.value() <= tolerance {
            None
        } else if self.floor > tolerance {
            let has_other_errors = self.value() > NEAR_FLOOR * self.floor;
            let rest = if has_other_errors {
                ", and this answer's error is far above even that"
            } else {
                ""
            };
            Some(format!(
                "the rounding floor alone exceeds the tolerance: with impulses this large, the smallest tolerance \
                 that f64 can certify is {:.1e}{rest}",
                rounded_up(self.floor)
            ))
        } else if self.first <= tolerance {
            Some(format!(
                "the natural residual {:.1e} passes, but the cross-check {:.1e} is above {CROSS_CHECK_SLACK} tolerances",
                self.first, self.cross_check?
            ))
        } else {
            None
        }
    }
}

/// The next number of two significant digits.
fn rounded_up(value: f64) -> f64 {
    let last_digit = 10.0_f64.powf(value.log10().floor() - 1.0);
    ((value / last_digit).floor() + 1.0) * last_digit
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
    divisor: Divisor,
    /// 1 + ‖r‖ of the joints' rows, if the measure divides those apart from the others.
    joint_divisor: Option<f64>,
    /// Set up on first use, since most iterates fail the first measure.
    cross_check: OnceLock<CrossCheck>,
}

/// What ‖F‖ is divided by.
#[derive(Clone, Copy)]
enum Divisor {
    Fixed(f64),
    /// The largest of this, ‖γ‖ and ‖u‖.
    AtLeast(f64),
}

/// The published measures skip a division by ε or less.
fn published_divisor(size: f64) -> f64 {
    if size > f64::EPSILON { size } else { 1.0 }
}

impl Divisor {
    fn new(problem: &Problem, measure: Measure) -> Self {
        let whole = || norm(problem.free_velocities());
        match measure {
            Measure::Scaled | Measure::Natural => Self::Fixed(load(problem)),
            Measure::Faf => Self::Fixed(published_divisor(whole())),
            Measure::Fclib => {
                Self::Fixed(1.0 + norm_over(problem, |block, _| block != Block::Bilateral).sqrt())
            }
            Measure::FclibPooled => Self::Fixed(1.0 + whole().sqrt()),
            Measure::SiconosLocal => Self::AtLeast(whole()),
            Measure::Siconos => match SiconosForm::of(problem) {
                SiconosForm::Local | SiconosForm::Mixed => Self::AtLeast(whole()),
                // Siconos adds the error of Mv = Dγ + k, which is zero because v is computed from γ.
                SiconosForm::Global => Self::AtLeast(0.0),
                SiconosForm::Lcp => Self::Fixed(published_divisor(whole())),
            },
        }
    }
}

impl<'a> Judge<'a> {
    /// A judge for this problem, model and measure.
    pub fn new(problem: &'a Problem, model: FrictionModel, measure: Measure) -> Self {
        let joint_load = || norm_over(problem, |block, _| block == Block::Bilateral);
        Self {
            problem,
            friction: Friction::new(model),
            measure,
            divisor: Divisor::new(problem, measure),
            joint_divisor: (measure == Measure::Fclib).then(|| 1.0 + joint_load()),
            cross_check: OnceLock::new(),
        }
    }

    /// The residual of these impulses. It is ∞ if they are not finite, or if [`Self::assess`] refuses them.
    pub fn residual(&self, impulses: &[f64]) -> f64 {
        self.examine(impulses)
            .map_or(f64::INFINITY, Residual::value)
    }

    /// The residual and the physical errors of these impulses. It fails if they are not one for each row,
    /// or if the measure is not offered for this form of problem.
    pub fn assess(&self, impulses: &[f64]) -> Result<Assessment> {
        let residual = self.examine(impulses)?;
        Ok(self.assessment_with(impulses, &self.problem.velocities_at(impulses), residual))
    }

    /// The whole residual.
    pub(crate) fn examine(&self, impulses: &[f64]) -> Result<Residual> {
        self.measure.check(self.problem)?;
        Ok(self.screen(impulses, &self.problem.velocities(impulses)?, f64::MAX))
    }

    /// The residual, cross-checked only if the first measure is within `bound`. Either way its value
    /// lies on the same side of `bound` as the whole residual.
    pub(crate) fn screen(&self, impulses: &[f64], velocities: &[f64], bound: f64) -> Residual {
        let residual = self.first_measure(impulses, velocities);
        if residual.first <= bound {
            self.completed(residual, impulses, velocities)
        } else {
            residual
        }
    }

    /// A residual from [`Self::screen`], with its cross-check.
    pub(crate) fn completed(
        &self,
        residual: Residual,
        impulses: &[f64],
        velocities: &[f64],
    ) -> Residual {
        if residual.cross_check.is_some() || !residual.first.is_finite() {
            return residual;
        }
        let cross_check = self
            .cross_check()
            .map(|check| check.of(self.problem, &self.friction, impulses, velocities));
        Residual {
            cross_check,
            ..residual
        }
    }

    fn cross_check(&self) -> Option<&CrossCheck> {
        let load = self
            .fixed_divisor()
            .filter(|_| self.measure == Measure::Scaled)?;
        Some(
            self.cross_check
                .get_or_init(|| CrossCheck::new(self.problem, &self.friction, unit_scale(load))),
        )
    }

    /// What the cross-check divides by, for w_i = 1 and for w_i = 1/√m_i; `None` if the measure has none.
    pub(crate) fn cross_check_divisors(&self) -> Option<[f64; 2]> {
        self.cross_check().map(CrossCheck::divisors)
    }

    /// What ‖F‖ is divided by; `None` if that depends on the answer.
    pub(crate) fn fixed_divisor(&self) -> Option<f64> {
        match self.divisor {
            Divisor::Fixed(divisor) => Some(divisor),
            Divisor::AtLeast(_) => None,
        }
    }

    /// What the joints' rows are divided by, if the measure adds their error to that of the others.
    pub(crate) fn joint_divisor(&self) -> Option<f64> {
        self.joint_divisor
    }

    /// ‖r̃‖; `None` under a published measure.
    pub(crate) fn scaled_divisor(&self) -> Option<f64> {
        self.fixed_divisor().filter(|_| self.measure.is_scaled())
    }

    /// [`Self::assess`] for impulses whose velocities and residual are known.
    pub(crate) fn assessment_with(
        &self,
        impulses: &[f64],
        velocities: &[f64],
        residual: Residual,
    ) -> Assessment {
        let residual = self.completed(residual, impulses, velocities);
        let problem = self.problem;
        let mut found = Assessment {
            residual: residual.value(),
            natural: if self.measure.is_scaled() {
                residual.first
            } else {
                f64::NAN
            },
            cross_check: residual.cross_check.unwrap_or(f64::NAN),
            objective: 0.5
                * (inner(impulses, velocities) + inner(impulses, problem.free_velocities())),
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
            found.approach_speed = max_abs(&[
                found.approach_speed,
                if velocity[0] > 0.0 { 0.0 } else { velocity[0] },
            ]);
        }
        let mut counts = [0; 3];
        self.contact_states(impulses, velocities)
            .for_each(|state| counts[state] += 1);
        [found.open, found.sticking, found.sliding] = counts;
        found
    }

    /// The state of each contact.
    pub(crate) fn states(&self, impulses: &[f64], velocities: &[f64]) -> Vec<ContactState> {
        let state = |part: super::BlockPart| {
            self.friction
                .constraint(part.block)
                .state(part.of(impulses).times(part.scale), part.of(velocities))
        };
        self.problem.block_parts().filter_map(state).collect()
    }

    /// What the cross-check divides by; `None` if the measure has none.
    pub(crate) fn cross_check_divisor(&self) -> Option<ByWeighting> {
        let [plain, weighted] = self.cross_check()?.divisors();
        Some(ByWeighting { plain, weighted })
    }

    /// For each contact, 0 if it is open, 1 if it sticks and 2 if it slides.
    pub(crate) fn contact_states(
        &self,
        impulses: &[f64],
        velocities: &[f64],
    ) -> impl Iterator<Item = usize> {
        let contacts = self
            .problem
            .blocks()
            .iter()
            .enumerate()
            .filter(|(_, block)| block.rows() > 1);
        contacts.map(move |(index, &block)| {
            let rows = self.problem.block_rows(index);
            let impulse = scale(
                self.problem.block_scales()[index],
                padded(&impulses[rows.clone()]),
            );
            let (_, nearest) = self.friction.law_of(block).natural_map(
                impulse,
                padded(&velocities[rows]),
                block.friction(),
            );
            if nearest.point[0] > 0.0 {
                2 - usize::from(nearest.inside)
            } else {
                0
            }
        })
    }

    fn first_measure(&self, impulses: &[f64], velocities: &[f64]) -> Residual {
        let problem = self.problem;
        let scaled = self.measure.is_scaled();
        let divisor = match self.divisor {
            Divisor::Fixed(divisor) => divisor,
            Divisor::AtLeast(least) => {
                published_divisor(least.max(norm(impulses)).max(norm(velocities)))
            }
        };
        // F is homogeneous, so it can be computed in units where the divisor is about 1. A square
        // that then underflows belongs to an error far below any tolerance.
        let unit = unit_scale(divisor);
        let mut error_square = 0.0;
        let mut joint_square = 0.0;
        let mut impulse_square = 0.0;
        for (index, &block) in problem.blocks().iter().enumerate() {
            let rows = problem.block_rows(index);
            let mobility = if scaled {
                problem.block_scales()[index]
            } else {
                1.0
            };
            let impulse = scale(mobility, scale(unit, padded(&impulses[rows.clone()])));
            let velocity = scale(unit, padded(&velocities[rows]));
            let (error, _) =
                self.friction
                    .law_of(block)
                    .natural_map(impulse, velocity, block.friction());
            if self.joint_divisor.is_some() && block == Block::Bilateral {
                joint_square += dot(error, error);
            } else {
                error_square += dot(error, error);
            }
            impulse_square += dot(impulse, impulse);
        }
        let floor = if scaled {
            f64::EPSILON * impulse_square.sqrt() / (divisor * unit)
        } else {
            0.0
        };
        let joint_error = self
            .joint_divisor
            .map_or(0.0, |divisor| joint_square.sqrt() / (divisor * unit));
        let error = error_square.sqrt() / (divisor * unit) + joint_error;
        if [
            error,
            floor,
            divisor,
            max_abs(impulses),
            max_abs(velocities),
        ]
        .iter()
        .all(|value| value.is_finite())
        {
            Residual {
                first: error.max(floor),
                floor,
                cross_check: None,
            }
        } else {
            Residual::NOT_FINITE
        }
    }
}

/// ‖r̃‖: r without the contacts and unilateral rows that are at ease with no impulse, r_n ≥ μ‖r_T‖.
/// If that is 0 it is ‖r‖, and if that is 0, 1.
fn load(problem: &Problem) -> f64 {
    let is_loaded = |block: Block, free: &[f64]| {
        block == Block::Bilateral || free[0] < block.friction() * norm(&free[1..])
    };
    let loaded = norm_over(problem, is_loaded);
    if loaded > 0.0 {
        return loaded;
    }
    let whole = norm(problem.free_velocities());
    if whole > 0.0 { whole } else { 1.0 }
}

/// ‖r‖ over the blocks that `counts` picks, given each with its part of r.
fn norm_over(problem: &Problem, counts: impl Fn(Block, &[f64]) -> bool) -> f64 {
    let mut counted = problem.free_velocities().to_vec();
    for (index, &block) in problem.blocks().iter().enumerate() {
        let rows = &mut counted[problem.block_rows(index)];
        if !counts(block, rows) {
            rows.fill(0.0);
        }
    }
    norm(&counted)
}
