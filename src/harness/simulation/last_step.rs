//! The problem that `scene:NAME` stands for.

use super::convergence::{Convergence, as_note};
use crate::common::{Cancellation, Result, invalid};
use crate::dynamics::scene::Recipe;
use crate::dynamics::{Simulation, SimulationEnd};
use crate::problems::ProblemFile;
use crate::solvers::{Registry, Settings};

/// The solver of a simulation that names none.
pub(crate) const DEFAULT_SOLVER: &str = "pgs:order=colored";

/// The problem of a scene's last step, with the default solver. Its description says if the steps
/// before it did not converge.
pub(crate) fn last_step_problem(
    name: &str,
    changes: &[String],
    cancellation: &Cancellation,
) -> Result<ProblemFile> {
    let scene = Recipe::find(name)?.scene(changes)?;
    let mut contender = Registry::standard().contender_with(DEFAULT_SOLVER, scene.model())?;
    let settings = Settings {
        cancellation: cancellation.clone(),
        ..scene.settings(&contender)
    };
    // A scene of no steps still has a first problem.
    let steps = scene.steps.max(1);

    let mut convergence = Convergence::new(&settings);
    let mut simulation = Simulation::new(scene);
    let end = simulation.run_to(steps, &mut contender, &settings, &mut [&mut convergence])?;
    match end {
        SimulationEnd::Completed {
            last_step: Some(step),
        } => {
            let mut file = ProblemFile::from(step.problem);
            if let Some(warning) = convergence.warning() {
                file.description = as_note(&warning);
            }
            Ok(file)
        }
        SimulationEnd::SolverFailed { step, reason } => {
            let number = step.statistics.step;
            Err(invalid!(
                "the scene {name} stopped at step {number}: {reason}"
            ))
        }
        SimulationEnd::CannotStep { error, .. } => Err(error),
        SimulationEnd::Completed { last_step: None } | SimulationEnd::Stopped => {
            unreachable!("there is a step to take, and no observer that stops the run")
        }
    }
}
