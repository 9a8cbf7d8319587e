//! Coulomb's law as a sequence of relaxed problems: r is replaced by r + μ·slip(u)e_n, with u from the
//! problem before (Cadoux 2009). At a fixed point, that u is Coulomb's.

use std::time::Instant;

use super::engine::{Engine, MOST_STEPS};
use crate::problems::block::padded;
use crate::problems::friction::Friction;
use crate::problems::real::{difference, norm};
use crate::solvers::{Cadence, Details, Progress, Solve, Status, Stop, Task};

/// The iteration has stalled when its change has turned round, or stood still, this many times since its last
/// new low. A steady rise is no stall: it can lead for hundreds of programs from one fixed point to another.
const PATIENCE: u32 = 50;
/// The same once the change is below [`CLARABELS_NOISE`] of ‖r‖, where Clarabel's own error moves it.
const PATIENCE_IN_NOISE: u32 = 20;
const CLARABELS_NOISE: f64 = 1e-5;

pub(super) struct FixedPoint<'a> {
    task: Task<'a>,
    engine: Engine,
    friction: Friction,
    impulses: Vec<f64>,
    /// r with the slip term.
    shifted: Vec<f64>,
    least_change: f64,
    last_change: f64,
    last_rise: f64,
    /// Since `least_change`.
    turns: u32,
    steps: u64,
}

impl<'a> FixedPoint<'a> {
    pub fn new(task: &Task<'a>, engine: Engine) -> Self {
        let mut this = Self {
            task: *task,
            engine,
            friction: Friction::new(task.model),
            impulses: task
                .guess
                .map_or_else(|| vec![0.0; task.problem.rows()], <[f64]>::to_vec),
            shifted: task.problem.free_velocities().to_vec(),
            least_change: f64::INFINITY,
            last_change: f64::INFINITY,
            last_rise: 0.0,
            turns: 0,
            steps: 0,
        };
        if task.guess.is_some() {
            this.shift();
        }
        this
    }

    /// Takes the slip term from the current impulses, and returns how much it changed.
    fn shift(&mut self) -> f64 {
        let problem = self.task.problem;
        let (velocities, mut shifted) = (
            problem.velocities_at(&self.impulses),
            problem.free_velocities().to_vec(),
        );
        for (index, &block) in problem.blocks().iter().enumerate() {
            let rows = problem.block_rows(index);
            shifted[rows.start] += block.friction()
                * self
                    .friction
                    .law_of(block)
                    .slip_speed(padded(&velocities[rows.clone()]));
        }
        norm(&difference(
            &std::mem::replace(&mut self.shifted, shifted),
            &self.shifted,
        ))
    }

    fn iterate(&mut self) -> Option<Stop> {
        if let Err(stop) = self.engine.set_free_velocities(&self.shifted) {
            return Some(stop);
        }
        let attempt = match self
            .engine
            .checked_attempt(&self.task, MOST_STEPS, Instant::now())
        {
            Ok(attempt) => attempt,
            Err(stop) => return Some(stop),
        };
        self.steps += attempt.steps();
        if attempt.was_cut_short() {
            return Some(Stop::time_limit(self.task.settings));
        }
        self.impulses = attempt.impulses;
        let change = self.shift();
        if change == 0.0 {
            return Some(Stop::finished(
                "the slip term is at its fixed point, to Clarabel's accuracy",
            ));
        }
        let rise = change - self.last_change;
        if change < self.least_change {
            self.least_change = change;
            self.turns = 0;
        } else if rise * self.last_rise <= 0.0 {
            self.turns += 1;
        }
        self.last_change = change;
        self.last_rise = rise;
        let is_noise =
            self.least_change < CLARABELS_NOISE * norm(self.task.problem.free_velocities());
        let patience = if is_noise {
            PATIENCE_IN_NOISE
        } else {
            PATIENCE
        };
        (self.turns >= patience && self.task.settings.tolerance > 0.0).then(|| {
            let reason = format!(
                "the slip term has swung {patience} times, and is no nearer to a fixed point"
            );
            Stop::new(Status::Stalled, reason)
        })
    }
}

impl Solve for FixedPoint<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        match Progress::of_each(iterations, || self.iterate()) {
            // A program that was cut short, or has no solution, left the impulses as they were.
            Progress::Ended { iterations, stop }
                if matches!(stop.status, Status::TimeLimit | Status::Ray) =>
            {
                Progress::Ended {
                    iterations: iterations - 1,
                    stop,
                }
            }
            progress => progress,
        }
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        details.notes.extend(self.engine.notes());
        details.notes.push(format!(
            "the programs took {} interior-point steps in all",
            self.steps
        ));
    }
}
