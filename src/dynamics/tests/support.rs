//! Runs scenes for the tests.

use std::ops::ControlFlow;

use crate::dynamics::body::Body;
use crate::dynamics::scene::Recipe;
use crate::dynamics::{RunMonitor, Scene, Simulation, SimulationEnd, SimulationWarning, Step};
use crate::solvers::Registry;

pub const GRAVITY: f64 = 9.81;
pub const DEFAULT_SOLVER: &str = "pgs:order=colored";
/// Settings under which each step of a small scene is solved, with exact friction.
pub const EXACT: &str = "law = 'coulomb'\nmax_iter = 5000\ntolerance = 1e-11\n";
pub const SCHEMES: [&str; 2] = ["scheme=plastic", "scheme=moreau"];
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

/// Runs a scene to its end as `simulate` does, showing `watch` each step.
pub fn run_monitored(
    name_or_text: &str,
    changes: &[&str],
    solver: &str,
    mut watch: impl FnMut(&Simulation, &Step),
) -> (Simulation, Vec<SimulationWarning>) {
    let scene = scene(name_or_text, changes);
    let mut contender = Registry::standard()
        .contender_with(solver, scene.model())
        .unwrap();
    let settings = scene.settings(&contender);
    let steps = scene.steps;
    let mut simulation = Simulation::new(scene);
    let mut observer = |simulation: &Simulation, step: &Step| {
        assert_eq!(step.failure, None);
        watch(simulation, step);
        Ok(ControlFlow::Continue(()))
    };
    let mut monitor = RunMonitor::new(steps);
    let end = simulation.run_to(
        steps,
        &mut contender,
        &settings,
        &mut [&mut observer, &mut monitor],
    );
    assert!(matches!(end, Ok(SimulationEnd::Completed { .. })));
    (simulation, monitor.into_warnings())
}

pub fn run_watched(
    name_or_text: &str,
    changes: &[&str],
    solver: &str,
    watch: impl FnMut(&Simulation, &Step),
) -> Simulation {
    run_monitored(name_or_text, changes, solver, watch).0
}

/// Runs a scene with the default solver, which must raise no warning.
#[track_caller]
pub fn watch_soundly(
    name_or_text: &str,
    changes: &[&str],
    watch: impl FnMut(&Simulation, &Step),
) -> Simulation {
    let (end, warnings) = run_monitored(name_or_text, changes, DEFAULT_SOLVER, watch);
    assert!(
        warnings.is_empty(),
        "{name_or_text} {changes:?}: {warnings:?}"
    );
    end
}

#[track_caller]
pub fn run_soundly(name_or_text: &str, changes: &[&str]) -> Simulation {
    watch_soundly(name_or_text, changes, |_, _| {})
}

pub fn run(name_or_text: &str, changes: &[&str], solver: &str) -> Simulation {
    run_watched(name_or_text, changes, solver, |_, _| {})
}

/// Ten links of 1 kg and 0.2 m that start level, of which the last has this mass.
pub fn chain(end_mass: f64) -> String {
    let mut text = String::from("max_iter = 2000\n");
    for link in 0..10 {
        let mass = if link == 9 { end_mass } else { 1.0 };
        let before = if link == 0 {
            "ground".to_owned()
        } else {
            format!("link{}", link - 1)
        };
        text += &format!(
            "[[body]]\nname = 'link{link}'\ngroup = 'chain'\nmass = {mass}
            position = ['0.2 * {link} + 0.1', 0, 0]
            shape = {{ kind = 'box', size = [0.2, 0.04, 0.04] }}
            [[joint]]\nkind = 'ball'\nbodies = ['{before}', 'link{link}']
            anchor = ['0.2 * {link}', 0, 0]\n"
        );
    }
    text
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
