//! `socp`: the relaxed problem as a conic program, through Clarabel's interior point, and Coulomb's
//! as a sequence of them.

mod engine;
mod fixed_point;
mod program;
mod unloaded;

use std::time::Instant;

use engine::{Attempt, Engine, MOST_STEPS};
use fixed_point::FixedPoint;
use program::Program;
use unloaded::Unloaded;

use super::{Details, Mark, Method, Recording, Solver, Started, Stop, Task};
use crate::problems::{FrictionModel, Law};

pub(super) fn method() -> Method {
    Method::new(
        "socp",
        "Clarabel's interior point on the conic program (Negrut, Serban & Tasora 2017)",
        |options| Ok(Box::new(Socp(options.model(FrictionModel::RELAXED)?.law()))),
    )
}

struct Socp(Law);

impl Solver for Socp {
    fn iteration(&self) -> &str {
        if self.0 == Law::Relaxed {
            "interior-point step"
        } else {
            "conic program"
        }
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let begun = Instant::now();
        if let Some(unloaded) = Unloaded::of(task) {
            return Ok(Started::Stepwise(Box::new(unloaded)));
        }
        let mut engine = Engine::new(
            Program::new(task.problem, task.model),
            task.problem.free_velocities(),
        )?;
        if self.0 == Law::Coulomb {
            return Ok(Started::Stepwise(Box::new(FixedPoint::new(task, engine))));
        }
        let attempt =
            engine.checked_attempt(task, task.settings.max_iterations.min(MOST_STEPS), begun)?;
        Ok(Started::Recorded(Box::new(Reruns {
            task: *task,
            engine,
            attempt,
        })))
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
        let rerun = self.engine.attempt(steps, Instant::now(), None);
        (rerun.steps() == steps).then_some(rerun.impulses)
    }

    fn stop(&self) -> Stop {
        self.attempt.stop(self.task.settings)
    }

    fn describe(&self, details: &mut Details) {
        details.notes.extend(self.engine.notes());
        if self.task.guess.is_some() {
            details
                .notes
                .push("an interior point cannot use the guess".to_owned());
        }
    }
}
