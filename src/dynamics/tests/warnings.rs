//! Each warning is raised by a run that deserves it, and none by a sound one.

use super::support::{DEFAULT_SOLVER, EXACT, FLOOR, SCHEMES, chain, run_monitored, run_soundly};
use crate::dynamics::scene::Recipe;
use crate::dynamics::{SimulationWarning, WarningKind};

#[track_caller]
fn warning(kind: WarningKind, scene: &str, changes: &[&str]) -> SimulationWarning {
    let (_, warnings) = run_monitored(scene, changes, DEFAULT_SOLVER, |_, _| {});
    let found = warnings.iter().find(|warning| warning.kind == kind);
    found
        .unwrap_or_else(|| panic!("no {kind} in {warnings:?}"))
        .clone()
}

#[test]
fn the_built_in_scenes_raise_no_warning() {
    for recipe in Recipe::all_built_in().unwrap() {
        let changes: &[&str] = match recipe.name.as_str() {
            "hourglass" | "pebble-bed" => &["bodies=400", "steps=250"],
            "brazil-nut" | "brazil-nut-2d" => &["bodies=80", "steps=400"],
            "masonry" => &["bodies=25"],
            _ => &[],
        };
        run_soundly(&recipe.name, changes);
    }
}

#[test]
fn a_body_that_an_overlap_launches_has_energy_from_nowhere() {
    let text = format!(
        "stabilization = 'full'\n{FLOOR}[[body]]\nname = 'idle'\nposition = [9, 0, 1]
        shape = {{ kind = 'sphere', radius = 1 }}
        [[body]]\nname = 'cork'\nposition = [0, 0, 0.9]\nshape = {{ kind = 'sphere', radius = 1 }}"
    );
    let found = warning(WarningKind::Energy, &text, &[]);
    assert_eq!(
        (found.step, &found.bodies[..]),
        (1, &["cork".to_owned()][..])
    );
    assert!(found.message.contains("stabilization = \"split\""));
}

#[test]
fn a_chain_that_explodes_says_so() {
    let changes = ["max_iter=300", "stabilization=full"];
    let [unconverged, energy, joint] = [
        WarningKind::Unconverged,
        WarningKind::Energy,
        WarningKind::JointError,
    ]
    .map(|kind| warning(kind, &chain(1000.0), &changes));
    assert!(unconverged.message.contains("max_iter"));
    // It is still falling freely after 0.05 s, and has not reached the bottom after 0.6 s.
    assert!((5..60).contains(&energy.step) && (5..60).contains(&joint.step));
    assert_eq!(joint.bodies.len(), 2);
}

#[test]
fn a_body_without_room_is_a_lasting_penetration() {
    let text = format!(
        "max_iter = 20\n{FLOOR}[[body]]\nname = 'press'
        displacement = [0, 0, '-0.06 * ramp(t / 0.3)']
        position = [0, 0, 0.22]\nshape = {{ kind = 'plane', normal = [0, 0, -1] }}
        [[body]]\nname = 'nut'\nposition = [0, 0, 0.1]\nshape = {{ kind = 'sphere', radius = 0.1 }}"
    );
    let found = warning(WarningKind::Penetration, &text, &[]);
    // The press touches the nut at step 10, and has closed in by 0.02 m more at step 20.
    assert!(
        (10..=21).contains(&found.step) && found.bodies[0] == "nut",
        "{found:?}"
    );
}

const WALL: &str = "gravity = [0, 0, 0]\nsteps = 5\n[[body]]\nname = 'wall'\nfixed = true
    shape = { kind = 'box', size = [0.01, 2, 2] }\n";

#[test]
fn a_bullet_without_look_ahead_tunnels() {
    let text = format!(
        "{WALL}[[body]]\nname = 'bullet'\nposition = [-2.5, 0, 0]\nvelocity = [100, 0, 0]
        shape = {{ kind = 'sphere', radius = 0.01 }}"
    );
    let found = warning(WarningKind::Tunnelling, &text, &["lookahead=false"]);
    assert_eq!((found.step, found.body_numbers), (3, vec![2, 1]));
    run_soundly(&text, &[]);
    run_soundly(
        &text.replace("[-2.5, 0, 0]", "[-2.5, 1.02, 0]"),
        &["lookahead=false"],
    );
}

#[test]
fn a_ball_that_is_struck_through_a_wall_tunnels() {
    let text = format!(
        "{WALL}[[body]]\nname = 'ball'\nposition = [-0.3, 0, 0]\nforce = ['1e4 * (t < 0.015)', 0, 0]
        mass = 1\nshape = {{ kind = 'sphere', radius = 0.02 }}"
    );
    let found = warning(WarningKind::Tunnelling, &text, &[]);
    assert_eq!(
        (found.step, found.bodies),
        (1, vec!["ball".to_owned(), "wall".to_owned()])
    );
}

#[test]
fn a_fast_turn_matters_for_a_box_on_a_floor_and_not_for_a_wheel() {
    let on_floor = |shape: &str| {
        format!(
            "{EXACT}steps = 20\nfriction = 0.1\n{FLOOR}[[body]]\nname = 'spinner'
            position = [0, 0, 0.1]\nspin = [0, 0, 200]\nshape = {{ {shape} }}"
        )
    };
    let found = warning(
        WarningKind::Rotation,
        &on_floor("kind = 'box', size = [0.3, 0.2, 0.2]"),
        &[],
    );
    assert_eq!((found.step, found.bodies), (1, vec!["spinner".to_owned()]));
    run_soundly(
        &on_floor("kind = 'cylinder', radius = 0.1, length = 0.2"),
        &[],
    );
}

#[test]
fn a_pile_with_too_few_iterations_is_unconverged() {
    let found = warning(
        WarningKind::Unconverged,
        "sphere-stack",
        &["max_iter=3", "steps=300"],
    );
    assert!(found.bodies.iter().all(|name| name == "grain"));
    // The paper's hundred sweeps leave a few per cent, which is a fault only if more was asked for.
    let found = warning(
        WarningKind::Unconverged,
        "sphere-stack",
        &["tolerance=1e-8"],
    );
    assert!(found.message.contains("for 20 steps"));
}

#[test]
fn a_ball_that_goes_straight_through_a_soft_wall_tunnels() {
    let text = format!(
        "stiffness = 10\n{WALL}[[body]]\nposition = [-0.45, 0, 0]\nvelocity = [30, 0, 0]
        shape = {{ kind = 'sphere', radius = 0.05 }}"
    );
    assert_eq!(warning(WarningKind::Tunnelling, &text, &[]).step, 2);
}

#[test]
fn lifting_a_body_out_of_its_impact_is_no_energy_from_nowhere() {
    let text = format!(
        "{EXACT}scheme = 'moreau'\n{FLOOR}[[body]]\nposition = [0, 0, 0.13]\nrotation = [0, 0.5, 0]
        shape = {{ kind = 'ellipse', size = [0.3, 0.2, 0.1] }}"
    );
    run_soundly(&text, &[]);
}

#[test]
fn energy_that_builds_up_slowly_is_reported_under_both_schemes() {
    let text = format!(
        "{EXACT}friction = 1\nduration = 30\n{FLOOR}[[body]]\nposition = [0, 0, 0.115]
        rotation = [0, 0.2, 0]\nshape = {{ kind = 'ellipse', size = [0.6, 0.2, 0.2] }}"
    );
    for scheme in SCHEMES {
        let mut energies = Vec::new();
        let (_, warnings) = run_monitored(&text, &[scheme], DEFAULT_SOLVER, |_, step| {
            energies.push(step.statistics.kinetic_energy + step.statistics.potential_energy);
        });
        // It rocks with about 2 J.
        let has_gained = energies.iter().any(|energy| energy - energies[0] > 0.5);
        let is_reported = warnings
            .iter()
            .any(|warning| warning.kind == WarningKind::Energy);
        assert!(is_reported || !has_gained, "{scheme}");
    }
}
