//! The problem that `scene:NAME` stands for.

use super::convergence::{Convergence, as_note};
use crate::common::{Result, invalid};
use crate::dynamics::scene::Recipe;
use crate::dynamics::{Scene, Simulation, SimulationEnd};
use crate::harness::bench::Bench;
use crate::harness::changes::ProblemChange;
use crate::problems::{ModelFields, ProblemFile};
use crate::solvers::{Contender, Registry};

/// The solver of a simulation that names none.
pub(crate) const DEFAULT_SOLVER: &str = "pgs:order=colored";

/// The change to a scene's problem that names the solver which steps it.
const SOLVER_KEY: &str = "solver";

/// The solver of this spec for a scene. Its law is the first that the spec, `model`, the method or
/// the scene names.
pub(crate) fn stepping_solver(
    registry: &Registry,
    spec: &str,
    model: ModelFields,
    scene: &Scene,
) -> Result<Contender> {
    let of_method = ModelFields {
        law: registry.stated_law(&spec.parse()?),
        ..ModelFields::default()
    };
    registry.contender_with(spec, model.or(of_method).or(scene.model()))
}

/// The problem of a scene's last step. Its description says if the steps before it did not
/// converge.
pub(crate) fn last_step_problem(
    name: &str,
    changes: &[ProblemChange],
    bench: &Bench,
) -> Result<ProblemFile> {
    let recipe = Recipe::find(name)?;
    let has_own_key = recipe
        .parameters()
        .iter()
        .any(|node| node.key == SOLVER_KEY);
    let mut spec = DEFAULT_SOLVER;
    let mut scene_changes = Vec::new();
    for change in changes {
        if change.key == SOLVER_KEY && !has_own_key {
            spec = &change.value;
        } else {
            scene_changes.push(change.to_string());
        }
    }
    let scene = recipe.scene(&scene_changes)?;
    let mut contender = stepping_solver(bench.registry(), spec, ModelFields::default(), &scene)?;
    let settings = bench.cancellable(&scene.settings(&contender));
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
