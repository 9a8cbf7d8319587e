//! The stages of `auto`: their order, their budgets and how each starts. This is rule 2.
//!
//! The numbers here are empirical.

use std::rc::Rc;

use crate::problems::Law;
use crate::solvers::admm::{AdmmOptions, AdmmSolve};
use crate::solvers::apgd::ApgdSolve;
use crate::solvers::ipm::{FIRST_IMPULSE, IpmSolve};
use crate::solvers::lemke::LemkeSolve;
use crate::solvers::linear::ScaledProblem;
use crate::solvers::newton::{FIRST_SIGMA, NewtonSolve};
use crate::solvers::momentum::{MomentumKind, MomentumSolve};
use crate::solvers::projected::SeededOrder;
use crate::solvers::progress::ProgressWatch;
use crate::solvers::{Solve, Task};

/// Each cycle's effort is this many times that of the one before.
const EFFORT_GROWTH: f64 = 2.0;

/// The probe's sweeps go on while they promise the tolerance within this many more.
const PROBE_SWEEPS: f64 = 400.0;
/// The budget of `nsgs` in cycle 1, in sweeps for each sweep that a factorisation costs.
const NSGS_BUDGET_IN_FACTORIZATIONS: f64 = 60.0;
/// The same for `apgd`, whose sweeps are cheaper.
const APGD_BUDGET_IN_FACTORIZATIONS: f64 = 200.0;
/// The budget of the interior point in every cycle, in steps.
const INTERIOR_POINT_STEPS: f64 = 120.0;
/// The budget of a polish and of Newton in cycle 1, in steps.
const NEWTON_STEPS: f64 = 200.0;
/// The budget of ADMM in cycle 1, in steps.
const ADMM_STEPS: f64 = 500.0;
/// The budget of Lemke's method, in pivots for each row of the problem.
const PIVOTS_PER_ROW: f64 = 20.0;

/// The interior point ends after this many steps that do not halve its error.
const INTERIOR_POINT_STEPS_TO_STALL: u32 = 15;
/// The same for a polish.
const POLISH_STEPS_TO_STALL: u32 = 50;
/// The same for Newton in cycle 1. It grows with the effort.
const NEWTON_STEPS_TO_STALL: f64 = 60.0;

/// The interior point takes no guess, so each cycle would repeat the same path. It starts from its
/// default impulses times each of these in turn.
const INTERIOR_POINT_START_FACTORS: [f64; 7] = [1.0, 1e2, 1e-2, 1e4, 10.0, 1e3, 0.1];
/// A polish's proximal weight σ is the best residual, but at least this.
const SMALLEST_POLISH_SIGMA: f64 = 1e-9;
/// And it is at most this.
const LARGEST_POLISH_SIGMA: f64 = 1e-2;

/// A sweep spends about as long on one block as a factorisation does on this many operations.
const FLOPS_PER_BLOCK_SWEPT: f64 = 1000.0;
/// A step with a factorisation costs this many sweeps besides the factorisation's operations.
const FACTORIZATION_OVERHEAD_IN_SWEEPS: f64 = 20.0;
/// Stands in for a factorisation's cost, in sweeps, where none can be made.
const NOMINAL_FACTORIZATION_IN_SWEEPS: f64 = 100.0;
/// Where a factorisation costs more than this many sweeps, a first-order stage comes before it.
const COSTLY_FACTORIZATION_IN_SWEEPS: f64 = 250.0;

/// On a pyramid, Lemke's method comes after this many stages of cycle 1.
const STAGES_BEFORE_PIVOTING: usize = 2;

/// One use of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AutoStage {
    /// Sweeps, for as long as they look cheaper than a factorisation.
    Probe,
    /// The first-order stage under Coulomb's law.
    Sweeps,
    /// The first-order stage under the relaxed law.
    AcceleratedGradient,
    InteriorPoint,
    /// Newton's method from a good answer, with a small proximal weight.
    Polish,
    /// Newton's method from a poor answer, with a large proximal weight.
    Newton,
    Admm,
    Pivoting,
}

impl AutoStage {
    pub fn method_name(self) -> &'static str {
        match self {
            Self::Probe | Self::Sweeps => "nsgs",
            Self::AcceleratedGradient => "apgd",
            Self::InteriorPoint => "ipm",
            Self::Polish | Self::Newton => "newton",
            Self::Admm => "admm",
            Self::Pivoting => "lemke",
        }
    }
}

/// One pass through the stages.
pub(super) struct Cycle<'a> {
    task: Task<'a>,
    /// From 1; the probe has 0.
    number: u32,
    /// What the methods that factor share. `None` if a factorisation is too large, and during the
    /// probe, which often makes the analysis needless.
    scaled: Option<Rc<ScaledProblem<'a>>>,
}

impl<'a> Cycle<'a> {
    pub fn of_probe(task: &Task<'a>) -> Self {
        Self {
            task: *task,
            number: 0,
            scaled: None,
        }
    }

    /// Becomes the next cycle.
    pub fn advance(&mut self) {
        if self.number == 0 {
            self.analyse();
        }
        self.number += 1;
    }

    fn analyse(&mut self) {
        self.scaled = ScaledProblem::new(&self.task).ok().map(Rc::new);
    }

    /// Whether the search, which has met its tolerance, ends with a step of polish. This is rule 6.
    pub fn prepare_last_step(&mut self) -> bool {
        if !self.task.problem.is_compliant_in_every_row() {
            return false;
        }
        if self.number == 0 {
            self.analyse();
        }
        let factorization = self.factorization_in_sweeps();
        factorization.is_some_and(|sweeps| sweeps <= COSTLY_FACTORIZATION_IN_SWEEPS)
    }

    /// The stages of this cycle, in their order.
    pub fn stages(&self) -> Vec<AutoStage> {
        if self.number == 0 {
            return vec![AutoStage::Probe];
        }
        let mut stages = stages_of_cycle(self.task.model.law(), self.factorization_in_sweeps());
        let is_pyramid = self.task.model.facets().is_some();
        if is_pyramid && self.number == 1 {
            stages.insert(STAGES_BEFORE_PIVOTING, AutoStage::Pivoting);
        }
        let interior_point = stages
            .iter()
            .position(|&stage| stage == AutoStage::InteriorPoint);
        if let Some(place) = interior_point
            && self.number == 1
            && self.task.problem.is_compliant_in_every_row()
        {
            stages.insert(place, AutoStage::Newton);
        }
        stages
    }

    /// The steps that a stage is given. Rule 4 says when it may overrun them.
    pub fn budget(&self, stage: AutoStage) -> f64 {
        let effort = self.effort();
        let factorization = self
            .factorization_in_sweeps()
            .unwrap_or(NOMINAL_FACTORIZATION_IN_SWEEPS);
        match stage {
            AutoStage::Probe => PROBE_SWEEPS,
            AutoStage::Sweeps => NSGS_BUDGET_IN_FACTORIZATIONS * factorization * effort,
            AutoStage::AcceleratedGradient => {
                APGD_BUDGET_IN_FACTORIZATIONS * factorization * effort
            }
            AutoStage::InteriorPoint => INTERIOR_POINT_STEPS,
            AutoStage::Polish | AutoStage::Newton => NEWTON_STEPS * effort,
            AutoStage::Admm => ADMM_STEPS * effort,
            AutoStage::Pivoting => PIVOTS_PER_ROW * self.task.problem.rows() as f64,
        }
    }

    /// Sets a stage's method up, from the best answer. `None` if it does not suit the problem.
    pub fn start(
        &self,
        stage: AutoStage,
        best_impulses: &[f64],
        best_residual: f64,
    ) -> Option<Box<dyn Solve + 'a>> {
        let task = &self.task;
        let guess = Some(best_impulses);
        let scaled = self.scaled.clone();
        let solve: Box<dyn Solve + 'a> = match stage {
            AutoStage::Probe => Box::new(MomentumSolve::new(task, task.guess, MomentumKind::Nesterov, SeededOrder{order: crate::kernels::SweepOrder::File, seed:0})),
            AutoStage::Sweeps => Box::new(MomentumSolve::new(task, guess, MomentumKind::Nesterov, SeededOrder{order: crate::kernels::SweepOrder::File, seed:0})),
            AutoStage::AcceleratedGradient => Box::new(ApgdSolve::new(task, guess)),
            AutoStage::InteriorPoint => {
                let first_impulse = FIRST_IMPULSE * self.interior_point_start_factor();
                let watch = ProgressWatch::of_halving(INTERIOR_POINT_STEPS_TO_STALL);
                Box::new(IpmSolve::new(scaled?, first_impulse, watch))
            }
            AutoStage::Polish => {
                let sigma = best_residual.clamp(SMALLEST_POLISH_SIGMA, LARGEST_POLISH_SIGMA);
                let watch = ProgressWatch::of_halving(POLISH_STEPS_TO_STALL);
                Box::new(NewtonSolve::new(scaled?, guess, sigma, watch))
            }
            AutoStage::Newton => {
                let steps_to_stall = (NEWTON_STEPS_TO_STALL * self.effort()) as u32;
                let watch = ProgressWatch::of_halving(steps_to_stall);
                Box::new(NewtonSolve::new(scaled?, guess, FIRST_SIGMA, watch))
            }
            AutoStage::Admm => Box::new(AdmmSolve::new(scaled?, guess, AdmmOptions::DEFAULT)),
            AutoStage::Pivoting => Box::new(LemkeSolve::if_small(task)?),
        };
        Some(solve)
    }

    /// 1 in cycle 1.
    fn effort(&self) -> f64 {
        EFFORT_GROWTH.powi(self.number as i32 - 1)
    }

    fn interior_point_start_factor(&self) -> f64 {
        let cycles_before = self.number as usize - 1;
        INTERIOR_POINT_START_FACTORS[cycles_before % INTERIOR_POINT_START_FACTORS.len()]
    }

    /// The cost of a factorisation; `None` if none can be made.
    fn factorization_in_sweeps(&self) -> Option<f64> {
        let flops = self.scaled.as_ref()?.flops_per_factorization();
        let flops_per_sweep = FLOPS_PER_BLOCK_SWEPT * self.task.problem.blocks().len() as f64;
        Some(FACTORIZATION_OVERHEAD_IN_SWEEPS + flops / flops_per_sweep)
    }
}

/// The stages of a cycle, apart from Lemke's method. There are two at least.
pub(super) fn stages_of_cycle(law: Law, factorization_in_sweeps: Option<f64>) -> Vec<AutoStage> {
    let first_order = match law {
        Law::Relaxed => AutoStage::AcceleratedGradient,
        Law::Coulomb => AutoStage::Sweeps,
    };
    let Some(factorization) = factorization_in_sweeps else {
        return vec![first_order, AutoStage::Sweeps];
    };
    let mut stages = vec![
        AutoStage::InteriorPoint,
        AutoStage::Polish,
        first_order,
        AutoStage::Polish,
        AutoStage::Admm,
        AutoStage::Newton,
    ];
    if factorization > COSTLY_FACTORIZATION_IN_SWEEPS {
        stages.insert(0, first_order);
    }
    stages
}
