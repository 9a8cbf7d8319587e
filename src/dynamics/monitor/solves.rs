//! Steps whose solve did not converge.

use super::warning::{LASTING_STEPS, Streak, Symptom, listed};
use crate::common::words::{counted, scientific};
use crate::dynamics::{Simulation, Step};
use crate::problems::Judge;
use crate::solvers::Status;

/// One step may end at a residual of up to this. The next ones make up for it.
const LARGEST_RESIDUAL: f64 = 0.2;

/// [`LASTING_STEPS`] steps in a row may end at up to this, if the run asks for a tolerance.
const LASTING_RESIDUAL: f64 = 1e-3;

/// A tolerance of 0 asks for a fixed number of iterations, as the papers do. Their piles stand
/// well at residuals of a few per cent, and bounce like springs above this.
const LASTING_RESIDUAL_OF_FIXED_WORK: f64 = 0.1;

/// A residual is relative to the load. It means nothing if the error of the velocities would move
/// the smallest body by less than this share of its size in a step.
const NEGLIGIBLE_SHARE: f64 = 1e-9;

pub(super) struct SolveWatch {
    streak: Streak,
    /// The run's length. One that is shorter than a streak is reported if every step is at fault.
    planned_steps: u64,
}

impl SolveWatch {
    pub fn new(planned_steps: u64) -> Self {
        Self {
            streak: Streak::default(),
            planned_steps,
        }
    }

    pub fn check(&mut self, simulation: &Simulation, step: &Step) -> Option<Symptom> {
        let number = step.statistics.step;
        let residual = step.statistics.residual;
        let lasting = if step.run.tolerance > 0.0 {
            LASTING_RESIDUAL
        } else {
            LASTING_RESIDUAL_OF_FIXED_WORK
        };
        let is_unsolved = step.run.status != Status::Solved;
        let mut first_step = self.streak.add(number, is_unsolved && residual > lasting);
        if self.streak.steps == self.planned_steps {
            first_step = Some(1);
        }
        if is_unsolved && residual > LARGEST_RESIDUAL {
            first_step = Some(number + 1 - self.streak.steps);
        }
        let first_step = first_step?;
        let bodies = worst_bodies(simulation, step)?;

        let mut account = format!(
            "the solve ends at a residual of {} after {}, with its largest error at {}",
            scientific(residual),
            counted(step.run.iterations as usize, "iteration"),
            listed(simulation, &bodies)
        );
        if self.streak.steps > 1 {
            let steps = self.streak.steps.min(LASTING_STEPS);
            account =
                format!("{steps} steps in a row stay above {lasting}, and in the last {account}");
        }
        Some(Symptom {
            step: first_step,
            bodies,
            account,
            remedy: "raise max_iter, or use a stronger solver such as ansgs or auto".to_owned(),
        })
    }
}

/// The free bodies of the block with the largest error. `None` if that error is negligible.
fn worst_bodies(simulation: &Simulation, step: &Step) -> Option<Vec<usize>> {
    let world = &simulation.world;
    let judge = Judge::new(&step.problem, step.run.model, step.run.measure);
    let errors = judge.block_errors(&step.impulses, &step.problem.velocities_at(&step.impulses));
    let worst = (0..errors.len()).max_by(|&one, &other| errors[one].total_cmp(&errors[other]))?;

    let sizes = world
        .free_bodies()
        .map(|(_, inertial)| inertial.gyration_radius());
    let size = sizes.fold(f64::INFINITY, f64::min);
    if errors[worst] * simulation.step_size() < NEGLIGIBLE_SHARE * size {
        return None;
    }
    let all = 0..world.bodies.len();
    let free: Vec<usize> = all
        .filter(|&index| world.is_free(&world.bodies[index]))
        .collect();
    Some(
        step.problem
            .bodies_of(worst)
            .iter()
            .map(|&body| free[body])
            .collect(),
    )
}
