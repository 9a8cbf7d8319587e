//! The sweeps of `auto`: one solve of `ansgs`, which each of its stages takes up where the last
//! left it. This is rule 2.
//!
//! The numbers here are empirical.

use crate::kernels::SweepOrder;
use crate::solvers::momentum::{MomentumKind, MomentumSolve};
use crate::solvers::progress::ResidualTrend;
use crate::solvers::projected::SeededOrder;
use crate::solvers::{Solve, Task};

/// The sweeps look at their own estimate of the error after this many, or after a sixteenth of
/// those so far if that is more. So they stop no later than that.
const FEWEST_SWEEPS_PER_LOOK: u64 = 4;
const SWEEPS_DONE_PER_LOOK_SWEEP: u64 = 16;
/// With fewer blocks than this, one sweep may solve the problem, so the first round is one sweep.
const FEWEST_BLOCKS_FOR_FULL_FIRST_ROUND: usize = 4;
/// A round has at least this many sweeps, so that judging is a small part of it.
const SHORTEST_ROUND: u64 = 8;
/// The same on SIMD lanes, where sweeps are quicker and judging is not.
const SHORTEST_ROUND_ON_LANES: u64 = 64;
/// The limits are looked at when the sweeps times the rows reach this: some milliseconds.
const ROW_SWEEPS_BETWEEN_LIMITS: u64 = 20_000;
/// From this many blocks on, sweeps go colour by colour, which fills lanes and threads.
const FEWEST_BLOCKS_FOR_COLORS: usize = 100;

/// Up to this many sweeps they go on whatever their forecast, which says little so early.
const SWEEPS_WITHOUT_FORECAST: u64 = 16;

/// How long a stage of sweeps goes on. Both count all sweeps so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct SweepBudget {
    /// It reaches this many whatever its forecast.
    pub granted: f64,
    /// What the other methods would cost. It goes on while its sweeps and its forecast are less.
    pub rival: f64,
}

/// The least estimate after some sweeps.
#[derive(Clone, Copy)]
struct EstimateLook {
    sweeps: u64,
    least_estimate: f64,
}

pub(super) struct AutoSweeps<'a> {
    task: Task<'a>,
    pub solve: MomentumSolve<'a>,
    pub sweeps: u64,
    looks: Vec<EstimateLook>,
    /// The residual over the estimate, when the judge last looked; NaN before that.
    residual_per_estimate: f64,
    /// The residual that the forecast aims at.
    goal: f64,
}

impl<'a> AutoSweeps<'a> {
    pub fn new(task: &Task<'a>, guess: Option<&[f64]>, goal: f64) -> Self {
        let problem = task.problem;
        let is_colored =
            problem.rigid_system().is_some() && problem.blocks().len() >= FEWEST_BLOCKS_FOR_COLORS;
        let order = SeededOrder {
            order: if is_colored {
                SweepOrder::Colored
            } else {
                SweepOrder::File
            },
            seed: 0,
        };
        Self {
            task: *task,
            solve: MomentumSolve::new(task, guess, MomentumKind::Nesterov, order),
            sweeps: 0,
            looks: Vec::new(),
            residual_per_estimate: f64::NAN,
            goal,
        }
    }

    /// Sweeps until their number has doubled, their estimate meets the goal, or their stage is
    /// over.
    pub fn advance_one_round(&mut self, budget: SweepBudget) {
        let shortest = if self.solve.is_on_lanes() {
            SHORTEST_ROUND_ON_LANES
        } else {
            SHORTEST_ROUND
        };
        let mut end = self.sweeps + self.sweeps.max(shortest);
        if self.sweeps == 0 {
            let is_tiny = self.task.problem.blocks().len() < FEWEST_BLOCKS_FOR_FULL_FIRST_ROUND;
            end = if is_tiny { 1 } else { SHORTEST_ROUND };
        }
        loop {
            let batch = FEWEST_SWEEPS_PER_LOOK.max(self.sweeps / SWEEPS_DONE_PER_LOOK_SWEEP);
            let is_interrupted = !self.sweep(batch.min(end - self.sweeps));
            let estimate = self.look();
            let may_pass = estimate * self.residual_per_estimate <= self.goal;
            if is_interrupted || may_pass || self.sweeps >= end || !self.goes_on(budget) {
                return;
            }
        }
    }

    /// Returns false if it was interrupted.
    fn sweep(&mut self, count: u64) -> bool {
        let mut left = count;
        while left > 0 {
            let batch =
                left.min(ROW_SWEEPS_BETWEEN_LIMITS.div_ceil(self.task.problem.rows() as u64));
            self.solve.advance(batch);
            self.sweeps += batch;
            left -= batch;
            if self.task.interruption().is_due() {
                return false;
            }
        }
        true
    }

    fn look(&mut self) -> f64 {
        let estimate = self.solve.estimate_error();
        let least_before = self
            .looks
            .last()
            .map_or(f64::INFINITY, |look| look.least_estimate);
        self.looks.push(EstimateLook {
            sweeps: self.sweeps,
            least_estimate: least_before.min(estimate),
        });
        estimate
    }

    /// Takes the residual after the last round.
    pub fn observe(&mut self, residual: f64) {
        self.residual_per_estimate = residual / self.solve.estimate_error();
    }

    /// The further sweeps that reach the goal at the rate of the second half of those so far.
    fn forecast(&self) -> f64 {
        let halfway = self
            .looks
            .partition_point(|look| 2 * look.sweeps <= self.sweeps);
        let (Some(earlier), Some(latest)) =
            (self.looks.get(halfway.saturating_sub(1)), self.looks.last())
        else {
            return f64::INFINITY;
        };
        let trend = ResidualTrend {
            earlier: earlier.least_estimate,
            latest: latest.least_estimate,
            steps_between: latest.sweeps - earlier.sweeps,
        };
        trend.steps_to_reach(self.goal / self.residual_per_estimate)
    }

    /// Whether the stage gets more.
    pub fn goes_on(&self, budget: SweepBudget) -> bool {
        let done = self.sweeps as f64;
        let is_promising = || done + self.forecast() < budget.rival;
        self.sweeps < SWEEPS_WITHOUT_FORECAST || done < budget.granted || is_promising()
    }
}
