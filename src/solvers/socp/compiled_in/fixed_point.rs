//! Coulomb's law as a sequence of relaxed problems (Cadoux 2009). Each has
//!
//!   r + μ‖u_T‖e_n
//!
//! in place of r, with u from the problem before. At a fixed point, that u is Coulomb's.

use std::time::Instant;

use super::engine::{ClarabelEngine, MOST_STEPS};
use crate::problems::Laws;
use crate::problems::slices::{difference, norm};
use crate::solvers::{Cadence, Details, Progress, Solve, Status, Stop, Task};

/// The iteration has stalled when its change has turned round, or stood still, this many times
/// since its last new low. A steady rise is no stall: it can lead for hundreds of programs from one
/// fixed point to another.
const SWINGS_TO_STALL: u32 = 50;
/// The same, once the change is within Clarabel's noise.
const SWINGS_TO_STALL_IN_NOISE: u32 = 20;
/// Below this share of ‖r‖, the change is moved by Clarabel's own error.
const CLARABELS_NOISE: f64 = 1e-5;

pub(super) struct SlipFixedPoint<'a> {
    task: Task<'a>,
    engine: ClarabelEngine<'a>,
    laws: Laws,
    impulses: Vec<f64>,
    /// r with the slip term.
    shifted_velocities: Vec<f64>,
    swings: SwingCounter,
    /// Of all the programs.
    interior_point_steps: u64,
}

impl<'a> SlipFixedPoint<'a> {
    pub fn new(task: &Task<'a>, engine: ClarabelEngine<'a>) -> Self {
        let mut solve = Self {
            task: *task,
            engine,
            laws: Laws::new(task.model),
            impulses: task.initial_impulses(),
            shifted_velocities: task.problem.free_velocities().to_vec(),
            swings: SwingCounter::new(),
            interior_point_steps: 0,
        };
        if task.guess.is_some() {
            solve.update_slip_term();
        }
        solve
    }

    /// A program that is cut short, or has no solution, leaves the impulses as they were.
    fn solve_relaxed_problem(&mut self) -> Result<(), Stop> {
        self.engine.set_free_velocities(&self.shifted_velocities)?;
        let run = self.engine.solve(MOST_STEPS, Instant::now())?;
        self.interior_point_steps += run.steps();
        if run.was_cut_short() {
            return Err(Stop::time_limit(self.task.settings));
        }
        self.impulses = run.impulses;
        Ok(())
    }

    /// Takes the slip term from the current impulses, and returns the norm of its change.
    fn update_slip_term(&mut self) -> f64 {
        let problem = self.task.problem;
        let velocities = problem.velocities_at(&self.impulses);
        let mut shifted = problem.free_velocities().to_vec();
        for part in problem.block_parts() {
            let constraint = self.laws.constraint(&part);
            shifted[part.rows.start] += constraint.slip_term(part.of(&velocities));
        }
        let change = norm(&difference(&self.shifted_velocities, &shifted));
        self.shifted_velocities = shifted;
        change
    }

    /// Stops at a fixed point, or at a stall.
    fn check_progress(&mut self, change: f64) -> Option<Stop> {
        if change == 0.0 {
            let reason = "the slip term is at its fixed point, to Clarabel's accuracy";
            return Some(Stop::finished(reason));
        }
        self.swings.observe(change);
        let noise = CLARABELS_NOISE * norm(self.task.problem.free_velocities());
        let limit = if self.swings.least_change < noise {
            SWINGS_TO_STALL_IN_NOISE
        } else {
            SWINGS_TO_STALL
        };
        let detects_stalls = self.task.settings.tolerance > 0.0;
        if detects_stalls && self.swings.count >= limit {
            let reason =
                format!("the slip term has swung {limit} times, and is no nearer to a fixed point");
            return Some(Stop::new(Status::Stalled, reason));
        }
        None
    }
}

impl Solve for SlipFixedPoint<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for done in 0..iterations {
            if let Err(stop) = self.solve_relaxed_problem() {
                return Progress::Ended {
                    iterations: done,
                    stop,
                };
            }
            let change = self.update_slip_term();
            if let Some(stop) = self.check_progress(change) {
                return Progress::Ended {
                    iterations: done + 1,
                    stop,
                };
            }
        }
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        self.engine.describe(details);
        let steps = self.interior_point_steps;
        let note = format!("the programs took {steps} interior-point steps in all");
        details.notes.push(note);
    }
}

/// Counts how often the slip term's change has turned round, or stood still, since its last new
/// low.
struct SwingCounter {
    count: u32,
    least_change: f64,
    last_change: f64,
    /// `last_change` less the one before.
    last_rise: f64,
}

impl SwingCounter {
    fn new() -> Self {
        Self {
            count: 0,
            least_change: f64::INFINITY,
            last_change: f64::INFINITY,
            last_rise: 0.0,
        }
    }

    fn observe(&mut self, change: f64) {
        let rise = change - self.last_change;
        if change < self.least_change {
            self.least_change = change;
            self.count = 0;
        } else if rise * self.last_rise <= 0.0 {
            self.count += 1;
        }
        self.last_change = change;
        self.last_rise = rise;
    }
}

#[cfg(test)]
mod tests {
    use super::SwingCounter;

    fn swings(changes: &[f64]) -> u32 {
        let mut counter = SwingCounter::new();
        for &change in changes {
            counter.observe(change);
        }
        counter.count
    }

    #[test]
    fn a_steady_rise_is_one_swing_and_a_new_low_clears_the_count() {
        assert_eq!(swings(&[1.0, 2.0, 3.0, 4.0, 5.0]), 1);
        assert_eq!(swings(&[1.0, 3.0, 2.0, 3.0, 3.0]), 4);
        assert_eq!(swings(&[1.0, 3.0, 2.0, 3.0, 0.5]), 0);
    }
}
