//! A stage of another method than the sweeps: how it starts, the size of its batches, and when it
//! ends. This is part of rule 4.
//!
//! The numbers here are empirical.

use std::sync::Arc;

use super::cycle::{AutoStage, Cycle, StageRecord};
use crate::solvers::admm::{AdmmOptions, AdmmSolve};
use crate::solvers::ipm::{FIRST_IMPULSE, IpmSolve};
use crate::solvers::lemke::LemkeSolve;
use crate::solvers::linear::ScaledProblem;
use crate::solvers::newton::{FIRST_SIGMA, NewtonSolve, STEPS_TO_STALL};
use crate::solvers::progress::{ProgressWatch, ResidualTrend};
use crate::solvers::split::SendSolve;
use crate::solvers::{Cadence, Progress, Task};

/// The interior point ends after this many steps that do not halve its error.
const INTERIOR_POINT_STEPS_TO_STALL: u32 = 15;
/// The same for a polish.
const POLISH_STEPS_TO_STALL: u32 = 50;
/// The interior point takes no guess, so each cycle would repeat the same path. It starts from its
/// default impulses times each of these in turn.
const INTERIOR_POINT_START_FACTORS: [f64; 7] = [1.0, 1e2, 1e-2, 1e4, 10.0, 1e3, 0.1];
/// A polish's proximal weight σ is the best residual, but at least this.
const SMALLEST_POLISH_SIGMA: f64 = 1e-9;
/// And it is at most this.
const LARGEST_POLISH_SIGMA: f64 = 1e-2;

/// A batch of cheap steps is the stage's steps so far divided by this.
const STEPS_DONE_PER_BATCH_STEP: u64 = 4;
/// It is this many steps at least, so that judging is a small part of a round.
const SMALLEST_BATCH: u64 = 8;
/// A stage may overrun its budget while its forecast is under this many budgets.
const FORECAST_FOR_OVERRUN_IN_BUDGETS: f64 = 2.0;
/// It ends at this many budgets, however good its forecast.
const LONGEST_STAGE_IN_BUDGETS: f64 = 4.0;

/// A stage that has begun.
pub(super) struct StageAttempt<'a> {
    task: Task<'a>,
    stage: AutoStage,
    solve: SendSolve<'a>,
    /// In steps of the stage's method.
    budget: f64,
    /// The steps that the method has done.
    steps: u64,
    /// Those of the last batch.
    last_batch: u64,
    has_method_ended: bool,
    /// After the last batch, and before the first the best of the search.
    residual: f64,
    /// The further steps that would reach the goal at the last batch's rate.
    forecast: f64,
}

impl<'a> StageAttempt<'a> {
    /// Sets a stage's method up. `None` if it does not suit the problem.
    pub fn start(
        stage: AutoStage,
        task: &Task<'a>,
        cycle: Cycle,
        scaled: Arc<ScaledProblem<'a>>,
        guess: Option<&[f64]>,
        best_residual: f64,
    ) -> Option<Self> {
        let solve: SendSolve<'a> = match stage {
            AutoStage::FirstSweeps | AutoStage::Sweeps => return None,
            AutoStage::InteriorPoint => {
                let turn = (cycle.number as usize - 1) % INTERIOR_POINT_START_FACTORS.len();
                let first_impulse = FIRST_IMPULSE * INTERIOR_POINT_START_FACTORS[turn];
                let watch = ProgressWatch::of_halving(INTERIOR_POINT_STEPS_TO_STALL);
                Box::new(IpmSolve::new(scaled, first_impulse, watch))
            }
            AutoStage::Polish => {
                let sigma = best_residual.clamp(SMALLEST_POLISH_SIGMA, LARGEST_POLISH_SIGMA);
                let watch = ProgressWatch::of_halving(POLISH_STEPS_TO_STALL);
                Box::new(NewtonSolve::new(scaled, guess, sigma, watch))
            }
            AutoStage::Newton => {
                let watch = ProgressWatch::of_any_progress(STEPS_TO_STALL);
                Box::new(NewtonSolve::new(scaled, guess, FIRST_SIGMA, watch))
            }
            AutoStage::AdmmTrial | AutoStage::Admm => {
                Box::new(AdmmSolve::new(scaled, guess, AdmmOptions::DEFAULT).ok()?)
            }
            AutoStage::Pivoting => Box::new(LemkeSolve::if_small(task)?),
        };
        let budget = cycle.budget(stage, task.problem);
        Some(Self::new(task, stage, solve, budget, best_residual))
    }

    pub fn new(
        task: &Task<'a>,
        stage: AutoStage,
        solve: SendSolve<'a>,
        budget: f64,
        best_residual: f64,
    ) -> Self {
        Self {
            task: *task,
            stage,
            solve,
            budget,
            steps: 0,
            last_batch: 0,
            has_method_ended: false,
            residual: best_residual,
            forecast: f64::INFINITY,
        }
    }

    /// Whether it is Newton's method with more to give.
    pub fn can_be_resumed(&self) -> bool {
        self.stage == AutoStage::Newton && !self.has_method_ended && self.residual.is_finite()
    }

    /// Gives it a new budget.
    pub fn resume(&mut self, budget: f64) {
        self.budget = budget;
        self.steps = 0;
    }

    pub fn advance_one_batch(&mut self) {
        let batch = if self.solve.cadence() == Cadence::EveryIteration {
            1
        } else {
            SMALLEST_BATCH.max(self.steps / STEPS_DONE_PER_BATCH_STEP)
        };
        self.last_batch = 0;
        while self.last_batch < batch && !self.has_method_ended {
            let (done, has_ended) = match self.solve.advance(1) {
                Progress::Continuing => (1, false),
                Progress::Paused { iterations } => (iterations, false),
                Progress::Ended { iterations, .. } => (iterations, true),
            };
            self.last_batch += done;
            self.has_method_ended = has_ended || self.task.interruption().is_due();
        }
        self.steps += self.last_batch;
    }

    pub fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.solve.copy_impulses(impulses);
    }

    /// Takes the residual after the last batch, and forecasts the steps to the residual `goal`.
    pub fn observe(&mut self, residual: f64, goal: f64) {
        let trend = ResidualTrend {
            earlier: self.residual,
            latest: residual,
            steps_between: self.last_batch,
        };
        self.forecast = trend.steps_to_reach(goal);
        self.residual = residual;
    }

    /// Whether the stage gets another batch.
    pub fn goes_on(&self) -> bool {
        if self.has_method_ended || !self.residual.is_finite() {
            return false;
        }
        let steps = self.steps as f64;
        let may_overrun = self.forecast < FORECAST_FOR_OVERRUN_IN_BUDGETS * self.budget
            && steps < LONGEST_STAGE_IN_BUDGETS * self.budget;
        steps < self.budget || may_overrun
    }

    pub fn record(&self) -> StageRecord {
        StageRecord {
            method: self.stage.method_name(),
            steps: self.steps,
        }
    }
}
