//! A stage of `auto` at work: the size of its batches, and when it ends. These are rules 3 and 4.
//!
//! The numbers here are empirical.

use super::cycle::AutoStage;
use crate::problems::Problem;
use crate::solvers::progress::ResidualTrend;
use crate::solvers::{Cadence, Progress, Solve};

/// A batch of cheap steps is the stage's steps so far divided by this.
const STEPS_DONE_PER_BATCH_STEP: u64 = 4;
/// It is this many steps at least, so that judging is a small part of a round.
const SMALLEST_BATCH: u64 = 8;
/// It is this many steps at most, since the driver applies its limits only between rounds.
const LARGEST_BATCH: u64 = 2000;
/// For the same reason, its steps times the problem's rows are at most this.
const MOST_ROW_STEPS_PER_BATCH: u64 = 20_000_000;
/// With fewer blocks than this, one sweep may solve the problem, so the first batch is one step.
const FEWEST_BLOCKS_FOR_FULL_FIRST_BATCH: usize = 4;

/// Up to this many sweeps the probe goes on whatever its forecast, which says little so early.
const PROBE_SWEEPS_WITHOUT_FORECAST: u64 = 16;
/// The probe ends at this many budgets, however good its forecast.
const LONGEST_PROBE_IN_BUDGETS: f64 = 3.0;
/// Another stage may overrun its budget while its forecast is under this many budgets.
const FORECAST_FOR_OVERRUN_IN_BUDGETS: f64 = 2.0;
/// It ends at this many budgets, however good its forecast.
const LONGEST_STAGE_IN_BUDGETS: f64 = 4.0;

/// A stage that has begun.
pub(super) struct StageAttempt<'a> {
    stage: AutoStage,
    solve: Box<dyn Solve + 'a>,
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
    pub fn new(
        stage: AutoStage,
        solve: Box<dyn Solve + 'a>,
        budget: f64,
        best_residual: f64,
    ) -> Self {
        Self {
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

    pub fn advance_one_batch(&mut self, problem: &Problem) {
        let batch = self.next_batch(problem);
        self.last_batch = match self.solve.advance(batch) {
            Progress::Continuing => batch,
            Progress::Ended { iterations, .. } => {
                self.has_method_ended = true;
                iterations
            }
        };
        self.steps += self.last_batch;
    }

    fn next_batch(&self, problem: &Problem) -> u64 {
        if self.solve.cadence() == Cadence::EveryIteration {
            return 1;
        }
        if self.steps == 0 && problem.blocks().len() < FEWEST_BLOCKS_FOR_FULL_FIRST_BATCH {
            return 1;
        }
        let largest = LARGEST_BATCH.min(MOST_ROW_STEPS_PER_BATCH / problem.rows() as u64);
        let batch = self.steps / STEPS_DONE_PER_BATCH_STEP;
        batch.min(largest).max(SMALLEST_BATCH)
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
        if self.stage == AutoStage::Probe {
            let is_promising =
                self.forecast < self.budget && steps < LONGEST_PROBE_IN_BUDGETS * self.budget;
            return self.steps <= PROBE_SWEEPS_WITHOUT_FORECAST || is_promising;
        }
        let may_overrun = self.forecast < FORECAST_FOR_OVERRUN_IN_BUDGETS * self.budget
            && steps < LONGEST_STAGE_IN_BUDGETS * self.budget;
        steps < self.budget || may_overrun
    }

    /// The method and its steps, such as "nsgs 24".
    pub fn summary(&self) -> String {
        format!("{} {}", self.stage.method_name(), self.steps)
    }
}
