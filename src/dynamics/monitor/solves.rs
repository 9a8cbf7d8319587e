//! Steps whose solve did not converge.

use std::collections::VecDeque;

use super::warning::{LASTING_STEPS, Symptom, listed};
use crate::common::words::{counted, scientific};
use crate::dynamics::{Simulation, Step};
use crate::problems::Judge;
use crate::solvers::Status;

/// One step may end at a residual of up to this. The next ones make up for it.
const LARGEST_RESIDUAL: f64 = 0.25;

/// If the run asks for a tolerance, [`LASTING_STEPS`] steps in a row must not miss it and this.
/// A tower of boxes stands still at half of it.
const LASTING_RESIDUAL: f64 = 1e-2;

/// A tolerance of 0 asks for a fixed number of iterations, as the papers do. Their piles stand
/// well at residuals of a few per cent, and bounce like springs if the mean over [`LASTING_STEPS`]
/// steps is above this.
const LARGEST_MEAN_RESIDUAL: f64 = 0.15;

/// A residual is relative to the load. It means nothing if the error of the velocities would move
/// the smallest body by less than this share of its size in a step.
const NEGLIGIBLE_SHARE: f64 = 1e-9;

pub(super) struct SolveWatch {
    /// The residuals of the latest steps; 0 for one that was solved.
    latest: VecDeque<f64>,
    /// How many are kept: [`LASTING_STEPS`], or all of a shorter run.
    window: usize,
}

impl SolveWatch {
    pub fn new(planned_steps: u64) -> Self {
        Self {
            latest: VecDeque::new(),
            window: LASTING_STEPS.min(planned_steps) as usize,
        }
    }

    pub fn check(&mut self, simulation: &Simulation, step: &Step) -> Option<Symptom> {
        let is_solved = step.run.status == Status::Solved;
        let residual = if is_solved {
            0.0
        } else {
            step.statistics.residual
        };
        if self.latest.len() == self.window {
            self.latest.pop_front();
        }
        self.latest.push_back(residual);

        let mean = self.latest.iter().sum::<f64>() / self.window as f64;
        let is_lasting = if step.run.tolerance > 0.0 {
            self.latest
                .iter()
                .all(|&residual| residual > LASTING_RESIDUAL)
        } else {
            mean > LARGEST_MEAN_RESIDUAL
        };
        let mut first_step = step.statistics.step;
        let finding = if residual > LARGEST_RESIDUAL {
            format!("the solve ends at a residual of {}", scientific(residual))
        } else if is_lasting && self.latest.len() == self.window {
            first_step -= self.window as u64 - 1;
            format!(
                "for {} the solves end at a mean residual of {}",
                counted(self.window, "step"),
                scientific(mean)
            )
        } else {
            return None;
        };
        let bodies = worst_bodies(simulation, step)?;
        Some(Symptom {
            step: first_step,
            account: format!(
                "{finding} after {}, with the largest error at {}",
                counted(step.run.iterations as usize, "iteration"),
                listed(simulation, &bodies)
            ),
            bodies,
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
