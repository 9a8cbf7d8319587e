//! Joints, motors and free rotation against closed forms.

use std::f64::consts::{PI, TAU};

use super::support::{GRAVITY, assert_near, body, run, run_watched};
use crate::dynamics::Vector;
use crate::dynamics::body::Body;

const PENDULUM_BOB: &str = "
    step = 0.001
    duration = 5
    tolerance = 1e-12
    max_iter = 5000
    [[body]]
    name = 'bob'
    mass = 2
    shape = { kind = 'sphere', radius = 0.25 }";

/// The time between the first two instants at which the bob passes x = 0 leftwards.
fn period(scene: &str) -> f64 {
    let mut crossings = Vec::new();
    let mut before = 1.0;
    run_watched(scene, &[], "lemke", |simulation, _| {
        let x = body(simulation, "bob").centre().x;
        if before > 0.0 && x <= 0.0 {
            crossings.push(simulation.time() - simulation.step_size() * x / (x - before));
        }
        before = x;
    });
    crossings[1] - crossings[0]
}

#[test]
fn a_pendulum_has_its_period_in_space_and_in_the_plane() {
    let spatial = format!(
        "{PENDULUM_BOB}
         position = ['sin(0.02)', 0, '-cos(0.02)']
         [[joint]]
         kind = 'ball'
         bodies = ['ground', 'bob']
         anchor = [0, 0, 0]"
    );
    let planar = format!(
        "planar = true
         {PENDULUM_BOB}
         position = ['sin(0.02)', '-cos(0.02)']
         [[joint]]
         kind = 'revolute'
         bodies = ['bob', 'ground']
         anchor = [0, 0]"
    );
    // The bob's own moment is 2/5 mr² for a ball, and 1/2 mr² for a disk.
    for (scene, moment_factor) in [(spatial, 0.4), (planar, 0.5)] {
        let expected = TAU * ((1.0 + moment_factor * 0.0625) / GRAVITY).sqrt();
        assert_near(period(&scene), expected, 2e-4);
    }
}

#[test]
fn a_free_body_keeps_its_energy_and_precesses_at_eulers_rate() {
    let scene = "
        gravity = [0, 0, 0]
        step = 0.001
        [[body]]
        name = 'top'
        mass = 1
        inertia = [1, 1, 2]
        spin = [0.3, 0, 'pi']";
    let energy = 0.5 * (0.09 + 2.0 * PI * PI);
    let end = run_watched(scene, &[], "pgs", |_, step| {
        assert_near(step.statistics.kinetic_energy, energy, 1e-9);
    });
    // In the body, ω turns about the axis at (I₃ − I₁)ω₃/I₁: half a turn in a second.
    let top = body(&end, "top");
    let spin_in_body = top.pose.rotation.inverse() * top.spin;
    assert!((spin_in_body - Vector::new(-0.3, 0.0, PI)).norm() < 1e-5);
    let momentum = top.pose.rotation * spin_in_body.component_mul(&Vector::new(1.0, 1.0, 2.0));
    assert!((momentum - Vector::new(0.3, 0.0, TAU)).norm() < 1e-11);
}

/// A body of mass 3 and moment 2, after a second on a joint along y with this motor.
fn after_motor(kind: &str, motor: &str) -> Body {
    let scene = format!(
        "tolerance = 1e-12
         [[body]]
         name = 'a'
         mass = 3
         inertia = 2
         [[joint]]
         kind = '{kind}'
         bodies = ['ground', 'a']
         anchor = [0, 0, 0]
         axis = [0, 1, 0]
         {motor}"
    );
    body(&run(&scene, &[], "lemke"), "a")
}

#[test]
fn motors_follow_their_formulas() {
    let moved = after_motor("prismatic", "position = 't^2 / 2'");
    assert_near(moved.centre().y, 0.5, 1e-10);
    let pushed = after_motor("prismatic", "effort = 6");
    assert_near(pushed.velocity.y, 2.0, 1e-10);
    for motor in ["speed = '2 * t'", "position = '(4 * pi + 1) * t'"] {
        let turned = after_motor("revolute", motor);
        assert_near(turned.pose.rotation.scaled_axis().y, 1.0, 1e-10);
    }
    let twisted = after_motor("revolute", "effort = 6");
    assert_near(twisted.spin.y, 3.0, 1e-10);
}

#[test]
fn moreaus_scheme_keeps_a_swinging_joint_and_its_energy() {
    let scene = "
        scheme = 'moreau'
        duration = 10
        [[body]]
        name = 'bob'
        mass = 1
        inertia = 0.01
        position = [1, 0, 0]
        [[joint]]
        kind = 'revolute'
        bodies = ['ground', 'bob']
        anchor = [0, 0, 0]
        axis = [0, 1, 0]";
    for kind in ["split", "none", "scaled", "full", "post"] {
        let stabilization = format!("stabilization={kind}");
        run_watched(scene, &[&stabilization], "lemke", |_, step| {
            let found = step.statistics;
            let energy = found.kinetic_energy + found.potential_energy;
            assert!(found.joint_error < 2e-3, "{kind}: {found:?}");
            assert!(energy.abs() < 0.1, "{kind}: {found:?}");
        });
    }
}
