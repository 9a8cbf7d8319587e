//! `socp`: the relaxed problem as a conic program, through Clarabel's interior point.

mod engine;
mod program;

use std::time::Instant;

use engine::{Attempt, Engine, MOST_STEPS};
use program::Program;

use super::{Details, Mark, Method, Recording, Solver, Started, Stop, Task};
use crate::problems::{FrictionModel, Law, ensure};

pub(super) fn method() -> Method {
    Method::new("socp", "Clarabel's interior point on the conic program (Negrut, Serban & Tasora 2017)", |options| {
        let law = options.model(FrictionModel::RELAXED)?.law();
        ensure!(law == Law::Relaxed, "it solves the relaxed law only; use nsgs for Coulomb's");
        Ok(Box::new(Socp))
    })
}

struct Socp;

impl Solver for Socp {
    fn iteration(&self) -> &str {
        "interior-point step"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let begun = Instant::now();
        let mut engine = Engine::new(Program::new(task.problem, task.model), task.problem.free_velocities())?;
        let attempt = engine.attempt(task.settings.max_iterations.min(MOST_STEPS), begun, task.deadline);
        if attempt.found_ray() {
            return Err(attempt.stop(task.settings));
        }
        Ok(Started::Recorded(Box::new(Reruns { task: *task, engine, attempt })))
    }
}

/// Clarabel shows no iterate while it runs, so an earlier one comes from a rerun that stops there.
struct Reruns<'a> {
    task: Task<'a>,
    engine: Engine,
    attempt: Attempt,
}

impl Recording for Reruns<'_> {
    fn marks(&self) -> &[Mark] {
        &self.attempt.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        if mark + 1 == self.attempt.marks.len() {
            return Some(self.attempt.impulses.clone());
        }
        let steps = self.attempt.marks[mark].iteration;
        let rerun = self.engine.attempt(steps, Instant::now(), self.task.deadline);
        (rerun.steps() == steps).then_some(rerun.impulses)
    }

    fn stop(&self) -> Stop {
        self.attempt.stop(self.task.settings)
    }

    fn describe(&self, details: &mut Details) {
        self.engine.describe(details);
        if self.task.guess.is_some() {
            details.notes.push("an interior point cannot use the guess".to_owned());
        }
    }
}
