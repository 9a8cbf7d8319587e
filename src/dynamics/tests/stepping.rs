//! The stepping loop: how it ends, and how it resumes.

use std::ops::ControlFlow;

use super::support::{run, scene};
use crate::common::{Error, Result};
use crate::dynamics::{Simulation, SimulationEnd, Step, StepObserver};
use crate::solvers::{Registry, Settings};

fn run_with_pgs(
    simulation: &mut Simulation,
    settings: &Settings,
    observer: &mut dyn StepObserver,
) -> Result<SimulationEnd> {
    let mut contender = Registry::standard().contender("pgs").unwrap();
    simulation.run_to(20, &mut contender, settings, &mut [observer])
}

#[test]
fn an_observer_can_end_the_run() {
    let mut simulation = Simulation::new(scene("sliding-ball", &[]));
    let mut stops_at_three = |_: &Simulation, step: &Step| match step.statistics.step {
        3 => Ok(ControlFlow::Break(())),
        _ => Ok(ControlFlow::Continue(())),
    };
    let end = run_with_pgs(&mut simulation, &Settings::default(), &mut stops_at_three);
    assert!(matches!(end, Ok(SimulationEnd::Stopped)));
    assert_eq!(simulation.steps_done, 3);
}

#[test]
fn a_cancellation_is_an_error_and_no_failure_of_a_step() {
    let mut simulation = Simulation::new(scene("sliding-ball", &[]));
    let settings = Settings::default();
    let mut cancels = |_: &Simulation, _: &Step| {
        settings.cancellation.cancel();
        Ok(ControlFlow::Continue(()))
    };
    let end = run_with_pgs(&mut simulation, &settings, &mut cancels);
    assert!(matches!(end, Err(Error::Cancelled)));
    assert_eq!(simulation.steps_done, 1);
}

#[test]
fn a_formula_without_a_value_ends_the_run_at_its_step() {
    let kite = "[[body]]\nmass = 1\ninertia = 1\nforce = ['sqrt(0.045 - t)', 0, 0]";
    let mut simulation = Simulation::new(scene(kite, &[]));
    let mut goes_on = |_: &Simulation, _: &Step| Ok(ControlFlow::Continue(()));
    let end = run_with_pgs(&mut simulation, &Settings::default(), &mut goes_on);
    assert!(matches!(
        end,
        Ok(SimulationEnd::CannotStep { number: 5, .. })
    ));
    assert_eq!(simulation.steps_done, 4);
}

#[test]
fn a_restored_simulation_goes_on_to_the_bit() {
    const SOLVER: &str = "pgs:order=colored";
    for (name, size) in [
        ("pebble-bed", "bodies=300"),
        ("forklift", "trucks=1"),
        ("masonry", "bodies=9"),
        ("brazil-nut-2d", "bodies=20"),
    ] {
        let interrupted = run(name, &[size, "max_iter=30", "steps=100"], SOLVER);
        let whole = run(name, &[size, "max_iter=30", "steps=120"], SOLVER);

        let scene = scene(name, &[size, "max_iter=30"]);
        let mut contender = Registry::standard()
            .contender_with(SOLVER, scene.model())
            .unwrap();
        let settings = scene.settings(&contender);
        let mut resumed = Simulation::new(scene);
        assert!(!resumed.restore(&[1.0]));
        assert!(resumed.restore(&interrupted.state()));
        let end = resumed.run_to(120, &mut contender, &settings, &mut []);
        assert!(matches!(end, Ok(SimulationEnd::Completed { .. })));
        assert!(resumed.state() == whole.state(), "{name}");
    }
}
