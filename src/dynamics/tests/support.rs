//! Runs scenes for the tests.

use std::ops::ControlFlow;

use crate::dynamics::body::Body;
use crate::dynamics::scene::Recipe;
use crate::dynamics::{Scene, Simulation, SimulationEnd, Step};
use crate::solvers::Registry;

pub const GRAVITY: f64 = 9.81;
pub const FLOOR: &str = "[[body]]\nfixed = true\nshape = { kind = 'plane' }\n";

/// A built-in scene, or a scene's text, with these changes.
pub fn scene(name_or_text: &str, changes: &[&str]) -> Scene {
    let recipe = if name_or_text.contains('\n') {
        Recipe::parse("test", name_or_text.to_owned())
    } else {
        Recipe::find(name_or_text)
    };
    recipe.unwrap().scene(changes).unwrap()
}

/// Runs a scene to its end, showing `watch` each step.
pub fn run_watched(
    name_or_text: &str,
    changes: &[&str],
    solver: &str,
    mut watch: impl FnMut(&Simulation, &Step),
) -> Simulation {
    let scene = scene(name_or_text, changes);
    let mut contender = Registry::standard().contender(solver).unwrap();
    let settings = scene.settings(&contender);
    let steps = scene.steps;
    let mut simulation = Simulation::new(scene);
    let mut observer = |simulation: &Simulation, step: &Step| {
        assert_eq!(step.failure, None);
        watch(simulation, step);
        Ok(ControlFlow::Continue(()))
    };
    let end = simulation.run_to(steps, &mut contender, &settings, &mut [&mut observer]);
    assert!(matches!(end, Ok(SimulationEnd::Completed { .. })));
    simulation
}

pub fn run(name_or_text: &str, changes: &[&str], solver: &str) -> Simulation {
    run_watched(name_or_text, changes, solver, |_, _| {})
}

pub fn body(simulation: &Simulation, name: &str) -> Body {
    *simulation.world.bodies_named(name).next().unwrap()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
