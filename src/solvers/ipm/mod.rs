//! `ipm`: a primal-dual interior point applied to the friction law itself, with Mehrotra's (1992)
//! predictor-corrector.
//!
//! On the scaled problem, and with S = diag(1, μ, μ), the impulse is y = Sx and the slack is
//! z = Sû. Both x and z lie in the cone ‖·_T‖ ≤ ·_n, whose axis is e. The central path is
//!
//!   z = S(ÑSx + r̃) + ‖z_T‖e,   x∘z = τe,   τ → 0,
//!
//! with the slip term ‖z_T‖e under Coulomb's law only, and ∘ the cone's Jordan product.
//!
//! Both equations are linearised as they stand, slip term included. Unlike a scaled direction, this
//! one keeps x and z aligned, so the natural residual falls as τ and not as its root. A block that
//! has lost its alignment takes Nesterov and Todd's scaling for that step.
//!
//! A bounded row has a slack and a multiplier for each bound, which `interval` describes.

mod cone;
mod interval;
mod linearised;
mod region;

use std::rc::Rc;

use linearised::{ConePoint, Convexification, LinearisedBlock};
use region::{BlockPair, Region};

use super::linear::{Coefficients, Factorization, PaddedVector, ScaledProblem};
use super::progress::ProgressWatch;
use super::{
    Advice, Cadence, Details, Method, Options, ProblemProperties, Progress, Solve, Solver, Started,
    Stop, Task,
};
use crate::common::{Result, ensure};
use crate::problems::{FrictionModel, Problem};

/// The first impulses, in loads. A pile's are far above its load, and shrinking is quicker than
/// growing.
pub(super) const FIRST_IMPULSE: f64 = 100.0;
/// Steps go this share of the way to the boundary of the cones.
const TO_BOUNDARY: f64 = 0.9;
/// Below this share of a full step, the linearisation was poor. Empirical.
const SHORT_STEP: f64 = 0.2;
/// Above this share of a full step, the linearisation was good. Empirical.
const LONG_STEP: f64 = 0.5;
/// Below this share of a full step, the path cannot be followed.
const SHORTEST_STEP: f64 = 1e-8;
/// The relative residual of the predictor's solve, which only guides the corrector.
const PREDICTOR_ACCURACY: f64 = 1e-2;
/// The relative residual of the corrector's solve, which is the step.
const CORRECTOR_ACCURACY: f64 = 1e-7;

/// The method has stalled after this many steps without progress. Under a mass ratio of 10¹² the
/// impulses creep for up to a hundred steps before the error falls again.
const STEPS_TO_STALL: u32 = 150;
/// The growth of ‖x‖ counts as progress up to this many loads, which such a mass ratio needs.
const LARGEST_IMPULSES: f64 = 1e12;
/// The path has ended when gap + `DEFECT_WEIGHT`·defect < `SMALLEST_GAP`, in units of the load.
/// Both are empirical.
const SMALLEST_GAP: f64 = 1e-24;
const DEFECT_WEIGHT: f64 = 1e-10;
/// It has also ended when the defect is this many times the gap, and the error has not halved in
/// `STEPS_AT_END` steps. Both are empirical.
const STUCK_DEFECT: f64 = 1e12;
const STEPS_AT_END: u32 = 3;

pub(super) fn method() -> Method {
    let summary = "Primal-dual interior point on the friction law itself";
    Method::new("ipm", summary, build)
        .without_device()
        .with_lineup(&["ipm:law=relaxed", "ipm"])
        .with_advice(advice)
        .with_advice_rank(7)
}

fn advice(problem: &ProblemProperties) -> Option<Advice> {
    let advice = Advice::suits("for cones; conditioning hardly slows it")
        .unless(
            problem.unfaceted_contacts > 0,
            "it takes no torsion or rolling friction",
        )
        .unless_indefinite(problem)
        .unless_too_large_to_factor(problem);
    Some(advice)
}

fn build(options: &mut Options) -> Result<Box<dyn Solver>> {
    let model = options.model(FrictionModel::COULOMB)?;
    ensure!(
        model.facets().is_none(),
        "it works on round cones only; use newton or lemke on a pyramid"
    );
    Ok(Box::new(Ipm))
}

/// Refuses the first block that the method cannot take.
pub(super) fn check_blocks(problem: &Problem) -> Result<(), Stop> {
    match problem
        .set_contacts()
        .find(|part| !region::is_supported(part))
    {
        Some(part) => Err(Stop::unsupported_block(&part, "ipm", "newton or socp")),
        None => Ok(()),
    }
}

struct Ipm;

impl Solver for Ipm {
    fn iteration(&self) -> &str {
        "interior-point step"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        check_blocks(task.problem)?;
        let scaled = Rc::new(ScaledProblem::new(task)?);
        let progress = ProgressWatch::of_method(task.settings, STEPS_TO_STALL);
        let mut solve = IpmSolve::new(scaled, FIRST_IMPULSE, progress);
        solve.has_ignored_guess = task.guess.is_some();
        Ok(Started::Stepwise(Box::new(solve)))
    }
}

/// A point (x, z), or a direction (Δx, Δz).
struct PrimalDual {
    x: PaddedVector,
    z: PaddedVector,
}

impl PrimalDual {
    fn zeros(blocks: usize) -> Self {
        Self {
            x: PaddedVector::zeros(blocks),
            z: PaddedVector::zeros(blocks),
        }
    }

    fn of_block(&self, block: usize) -> BlockPair {
        BlockPair {
            x: self.x[block],
            z: self.z[block],
        }
    }

    fn set_block(&mut self, block: usize, pair: BlockPair) {
        self.x[block] = pair.x;
        self.z[block] = pair.z;
    }

    fn moved(&self, length: f64, direction: &Self) -> Self {
        Self {
            x: self.x.plus_scaled(length, &direction.x),
            z: self.z.plus_scaled(length, &direction.z),
        }
    }

    fn is_finite(&self) -> bool {
        (self.x.norm() + self.z.norm()).is_finite()
    }
}

pub(super) struct IpmSolve<'a> {
    scaled: Rc<ScaledProblem<'a>>,
    regions: Vec<Region>,
    /// The diagonal of S.
    scaling: PaddedVector,
    /// Whether some contact obeys Coulomb's law.
    has_slip_term: bool,
    point: PrimalDual,
    convexification: Convexification,
    /// The linearisation at `point`, block by block, and its factors.
    linearised: Vec<LinearisedBlock>,
    pub jacobian: Factorization<'a>,
    /// Both watch the error: one for a stall, and one for the end of the path.
    progress: ProgressWatch,
    progress_at_end: ProgressWatch,
    has_ignored_guess: bool,
}

impl<'a> IpmSolve<'a> {
    /// Starts on the cones' axes, with impulses `first_impulse` times the load. The problem must
    /// pass [`check_blocks`].
    pub fn new(scaled: Rc<ScaledProblem<'a>>, first_impulse: f64, progress: ProgressWatch) -> Self {
        let blocks = scaled.blocks().len();
        let mut regions = Vec::with_capacity(blocks);
        let mut point = PrimalDual::zeros(blocks);
        for block in 0..blocks {
            let region = Region::of(scaled.law_of(block));
            let free_velocity = scaled.free_velocities()[block].x;
            point.set_block(block, region.start(free_velocity, first_impulse));
            regions.push(region);
        }
        Self {
            has_slip_term: (0..blocks).any(|block| scaled.law_of(block).is_coulomb()),
            jacobian: Factorization::new(&scaled),
            scaled,
            scaling: regions.iter().map(|region| region.scaling()).collect(),
            regions,
            point,
            convexification: Convexification::LEAST,
            linearised: Vec::new(),
            progress,
            progress_at_end: ProgressWatch::of_halving(STEPS_AT_END),
            has_ignored_guess: false,
        }
    }

    fn iterate(&mut self) -> Option<Stop> {
        self.linearise_and_factor();
        let gap = self.gap_at(&self.point);
        let defect = self.defect();

        let predictor = self.predictor();
        let corrector = self.corrector(&predictor, gap);
        let length = (TO_BOUNDARY * self.longest_step(&corrector)).min(1.0);
        if !corrector.is_finite() || length < SHORTEST_STEP {
            let reason = "the path cannot be followed further in double precision";
            return Some(Stop::finished(reason));
        }
        self.point = self.point.moved(length, &corrector);

        self.adapt_convexification(length, defect);
        self.check_progress(gap, defect)
    }

    /// A short step shows that the linearisation was poor, and a long one that it was good.
    fn adapt_convexification(&mut self, length: f64, defect: f64) {
        if length < SHORT_STEP && self.has_slip_term {
            self.convexification.increase(defect / self.size());
        } else if length > LONG_STEP {
            self.convexification.decrease();
        }
    }

    fn linearise_and_factor(&mut self) {
        let velocities = self.scaled.velocities(&self.impulses());
        let mut coefficients = Coefficients::unset(velocities.len());
        self.linearised.clear();
        for (block, &velocity) in velocities.iter().enumerate() {
            let z = self.point.z[block];
            let (linearised, row) = match self.regions[block] {
                Region::Free => LinearisedBlock::of_joint(velocity),
                Region::Fixed(_) => LinearisedBlock::of_fixed_row(),
                Region::Interval(interval) => {
                    let point = self.point.of_block(block);
                    LinearisedBlock::of_interval(interval, point, velocity.x, self.convexification)
                }
                Region::Cone(friction_scaling) => {
                    let slip = if self.has_slip_term {
                        z.yz().norm()
                    } else {
                        0.0
                    };
                    let point = ConePoint {
                        x: self.point.x[block],
                        z,
                        friction_scaling,
                        velocity,
                        slip,
                    };
                    LinearisedBlock::of_cone(&point, self.convexification)
                }
            };
            self.linearised.push(linearised);
            coefficients.set_group(block, row);
        }
        self.jacobian.factor(coefficients);
    }

    /// The direction that aims at τ = 0.
    fn predictor(&self) -> PrimalDual {
        self.direction(&PaddedVector::zeros(self.regions.len()), PREDICTOR_ACCURACY)
    }

    /// The direction that aims at τ = gap·(the share of the gap that the predictor would leave)²,
    /// and allows for the predictor's second-order term.
    fn corrector(&self, predictor: &PrimalDual, gap: f64) -> PrimalDual {
        let length = self.longest_step(predictor).min(1.0);
        let predicted_gap = self.gap_at(&self.point.moved(length, predictor));
        let tau = if gap > 0.0 {
            gap * (predicted_gap / gap).clamp(0.0, 1.0).powi(2)
        } else {
            0.0
        };
        // The second-order term of a predictor that was cut short would mislead.
        let weight = if length < LONG_STEP { length } else { 1.0 };
        let mut targets = PaddedVector::zeros(self.regions.len());
        for (block, linearised) in self.linearised.iter().enumerate() {
            targets[block] = linearised.target(tau, predictor.of_block(block), weight);
        }
        self.direction(&targets, CORRECTOR_ACCURACY)
    }

    /// The Δx and Δz that bring each block's product x∘z to its target.
    fn direction(&self, targets: &PaddedVector, accuracy: f64) -> PrimalDual {
        let blocks = self.linearised.iter().zip(targets.iter());
        let right_side = blocks
            .map(|(block, &target)| block.right_side(target))
            .collect();
        let solution = self.jacobian.solve_refined(&right_side, accuracy);

        let response = self.times_s(&self.scaled.response(&self.times_s(&solution)));
        let regularised = response.plus_scaled(self.convexification.regularisation, &solution);
        let mut direction = PrimalDual::zeros(solution.len());
        for (block, linearised) in self.linearised.iter().enumerate() {
            let change = linearised.change(solution[block], regularised[block], targets[block]);
            direction.set_block(block, change);
        }
        direction
    }

    /// How far the point can move along a direction before an x or a z leaves its region.
    fn longest_step(&self, direction: &PrimalDual) -> f64 {
        let mut longest = f64::INFINITY;
        for (block, region) in self.regions.iter().enumerate() {
            longest =
                longest.min(region.step_to_boundary(&self.point.x[block], &direction.x[block]));
            longest =
                longest.min(region.step_to_boundary(&self.point.z[block], &direction.z[block]));
        }
        longest
    }

    /// ‖x‖, without the slacks of bounded rows.
    fn size(&self) -> f64 {
        let blocks = self.regions.iter().zip(self.point.x.iter());
        let x: PaddedVector = blocks
            .map(|(region, &x)| region.without_slacks(x))
            .collect();
        x.norm()
    }

    /// Stops at the end of the path, or at a stall. The gap and defect are those before the step.
    fn check_progress(&mut self, gap: f64, defect: f64) -> Option<Stop> {
        // Under a wide mass ratio the impulses must first grow for many steps, which is progress
        // too.
        let size = self.size().clamp(1.0, LARGEST_IMPULSES);
        let error = (gap + defect) / size.powi(2);
        self.progress.observe(error);
        self.progress_at_end.observe(error);

        let has_vanished = gap + DEFECT_WEIGHT * defect < SMALLEST_GAP;
        let is_stuck = defect > STUCK_DEFECT * gap && self.progress_at_end.has_stalled();
        if has_vanished || is_stuck {
            let reason = "the path has ended, at the limit of double precision";
            return Some(Stop::finished(reason));
        }
        self.progress.stop("steps")
    }

    /// The mean of x·z over the cones and bounds, which is τ on the path.
    fn gap_at(&self, point: &PrimalDual) -> f64 {
        let degree: usize = self.regions.iter().map(|region| region.degree()).sum();
        point.x.dot(&point.z) / degree.max(1) as f64
    }

    /// The norm of the error in the path's first equation.
    fn defect(&self) -> f64 {
        let defects: PaddedVector = self.linearised.iter().map(|block| block.defect).collect();
        defects.norm()
    }

    /// y = Sx.
    fn impulses(&self) -> PaddedVector {
        self.times_s(&self.point.x)
    }

    fn times_s(&self, vector: &PaddedVector) -> PaddedVector {
        vector.component_mul(&self.scaling)
    }
}

impl Solve for IpmSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.iterate())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.scaled.unscale(&self.impulses(), impulses);
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        if self.has_ignored_guess {
            let note = "an interior point cannot use the guess";
            details.notes.push(note.to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::cone::arrow;
    use super::*;
    use crate::solvers::linear::test_problems::{
        SLIDING_IMPULSE, TestTask, sliding_contact, two_bodies,
    };

    fn started(task: &TestTask) -> IpmSolve<'_> {
        let progress = ProgressWatch::of_halving(STEPS_TO_STALL);
        IpmSolve::new(task.scaled(), FIRST_IMPULSE, progress)
    }

    #[test]
    fn the_path_ends_at_a_sliding_contacts_closed_form_under_each_law() {
        // With N = I, the relaxed answer is the projection of −r on the cone.
        let relaxed = [2.8, -0.84, -1.12];
        for (model, expected) in [
            (FrictionModel::COULOMB, SLIDING_IMPULSE),
            (FrictionModel::RELAXED, relaxed),
        ] {
            let task = TestTask::new(sliding_contact(), model);
            let distance = task.distance_after(&mut started(&task), 40, &expected);
            assert!(distance < 1e-11, "{model}: {distance}");
        }
    }

    #[test]
    fn every_iterate_lies_strictly_inside_the_cones() {
        let task = TestTask::new(two_bodies(), FrictionModel::COULOMB);
        let mut solve = started(&task);
        for _ in 0..8 {
            assert!(solve.iterate().is_none());
            for (index, block) in task.problem.blocks().iter().enumerate() {
                for vector in [solve.point.x[index], solve.point.z[index]] {
                    assert!(block.is_bilateral() || vector.yz().norm() < vector.x);
                }
            }
        }
    }

    #[test]
    fn the_predictor_is_newtons_direction_for_both_equations() {
        const LENGTH: f64 = 1e-6;
        let task = TestTask::new(two_bodies(), FrictionModel::COULOMB);
        let mut solve = started(&task);
        // One step leaves the axes, where the slip term has a kink.
        solve.iterate();
        solve.convexification = Convexification::LEAST;
        let mut step_and_linearise = |length: f64| {
            solve.linearise_and_factor();
            solve.point = solve.point.moved(length, &solve.predictor());
            solve.linearise_and_factor();
            let product = arrow(&solve.point.x[0]) * solve.point.z[0];
            [solve.defect(), product.x]
        };
        // Along Newton's direction, every error shrinks by the share that the step has.
        let before = step_and_linearise(0.0);
        let after = step_and_linearise(LENGTH);
        for (before, after) in before.into_iter().zip(after) {
            let rate = (1.0 - after / before) / LENGTH;
            assert!((rate - 1.0).abs() < 1e-3, "{rate}");
        }
    }
}
