//! What the integration must keep: energy, angular momentum, joints and the place of what sticks.

use super::support::{
    EXACT, FLOOR, GRAVITY, SCHEMES, assert_near, body, chain, run_monitored, run_soundly,
    watch_soundly,
};
use crate::dynamics::{Simulation, Step, Vector};

fn energy(step: &Step) -> f64 {
    step.statistics.kinetic_energy + step.statistics.potential_energy
}

#[test]
fn a_fast_free_body_keeps_its_energy_and_its_angular_momentum() {
    let text = "gravity = [0, 0, 0]\nduration = 3
        [[body]]\nname = 'a'\nmass = 1\ninertia = [1, 4, 4.5]\nspin = [120, 480, -90]";
    let moments = Vector::new(1.0, 4.0, 4.5);
    let spin = Vector::new(120.0, 480.0, -90.0);
    let momentum = moments.component_mul(&spin);
    for scheme in SCHEMES {
        watch_soundly(text, &[scheme], |simulation, step| {
            let now = body(simulation, "a");
            let own_spin = now.pose.rotation.inverse() * now.spin;
            let found = now.pose.rotation * moments.component_mul(&own_spin);
            assert!((found - momentum).norm() < 1e-10 * momentum.norm());
            assert_near(energy(step) / (0.5 * spin.dot(&momentum)), 1.0, 1e-10);
        });
    }
}

/// A disk of radius 0.1 m, 0.04 m up a stem that leans by 0.3 rad.
fn top(spin: f64, foot: &str) -> String {
    format!(
        "{EXACT}duration = 2\n[[body]]\nname = 'top'\nrotation = [0.3, 0, 0]
        spin = [0, '-{spin} * sin(0.3)', '{spin} * cos(0.3)']
        shape = [
            {{ kind = 'cylinder', radius = 0.1, length = 0.01, position = [0, 0, 0.04] }},
            {{ kind = 'sphere', radius = 0.001 }},
        ]\n{foot}"
    )
}

#[test]
fn a_fast_top_stays_up_and_precesses_at_its_torque_over_its_momentum() {
    let pivot = "[[joint]]\nkind = 'ball'\nbodies = ['ground', 'top']\nanchor = [0, 0, 0]";
    let floor = format!("{FLOOR}position = [0, 0, -0.001]");
    for spin in [80.0, 150.0, 400.0, 1000.0] {
        for (foot, scheme) in [
            (pivot, SCHEMES[0]),
            (pivot, SCHEMES[1]),
            (&floor, SCHEMES[0]),
        ] {
            let (end, _) = run_monitored(&top(spin, foot), &[scheme], "nsgs", |_, _| {});
            let axis = body(&end, "top").pose.rotation * Vector::z();
            assert_near(axis.z.acos(), 0.3, 0.04);
            // Ω = mgl/Iω, with I = mr²/2.
            let precession = 2.0 * GRAVITY * 0.04 / (0.005 * spin);
            assert_near(f64::atan2(axis.x, -axis.y) / precession, 1.0, 0.1);
        }
    }
}

#[test]
fn a_swinging_chain_gains_no_energy_and_stays_closed() {
    for scheme in SCHEMES {
        watch_soundly(&chain(1.0), &["duration=5", scheme], |_, step| {
            // Its swing is 98 J.
            assert!(energy(step) < 0.1, "{scheme}: {:?}", step.statistics);
            assert!(step.statistics.joint_error < 1e-3);
        });
    }
}

#[test]
fn a_chain_swings_a_tonne_if_its_steps_are_solved() {
    for scheme in SCHEMES {
        let mut highest_return = f64::NEG_INFINITY;
        let changes = ["duration=2", scheme];
        let (_, warnings) = run_monitored(&chain(1000.0), &changes, "lemke", |simulation, step| {
            // Its swing is 18,700 J.
            let found = &step.statistics;
            assert!(
                energy(step) < 200.0 && found.joint_error < 1e-4,
                "{scheme}: {found:?}"
            );
            let end = body(simulation, "link9").centre();
            if end.x < 0.0 {
                highest_return = highest_return.max(end.z);
            }
        });
        assert!(
            warnings.is_empty() && highest_return > -0.1,
            "{highest_return} {warnings:?}"
        );
    }
}

#[test]
fn a_pendulum_keeps_its_swing_and_its_joint() {
    let text = format!(
        "{EXACT}duration = 10\n[[body]]\nname = 'bob'\nmass = 1\ninertia = 0.001
        position = [1, 0, 0]
        [[joint]]\nkind = 'ball'\nbodies = ['ground', 'bob']\nanchor = [0, 0, 0]"
    );
    for scheme in SCHEMES {
        let mut highest = f64::NEG_INFINITY;
        watch_soundly(&text, &[scheme], |simulation, step| {
            assert!(step.statistics.joint_error <= 1e-4);
            if simulation.time() > 8.0 {
                highest = highest.max(body(simulation, "bob").centre().z);
            }
        });
        assert_near(highest, 0.0, 0.005);
    }
}

const RIDERS: [&str; 3] = [
    "{ kind = 'box', size = [0.2, 0.15, 0.1] }",
    "{ kind = 'cylinder', radius = 0.1, length = 0.1 }",
    "[{ kind = 'capsule', radius = 0.05, length = 0.2, axis = [0, 1, 0], position = [0.1, 0, 0] },
      { kind = 'sphere', radius = 0.05, position = [-0.1, 0, 0] }]",
];

/// Where a rider is on its table at the end.
fn place_on_table(end: &Simulation) -> Vector {
    let table = body(end, "table").pose;
    table
        .inverse_transform_point(&body(end, "rider").centre().into())
        .coords
}

#[test]
fn a_body_that_sticks_keeps_its_place_on_a_moving_support() {
    let spinning = "turn = [0, 0, '5 * smooth(t / 3)']";
    let rocking = "turn = ['0.3 * smooth(t) - 0.4 * smooth(t - 1.5)', '0.2 * smooth(t / 2)', 0]
        displacement = ['0.4 * smooth(t / 2)', 0, '0.3 * smooth(t - 1)']";
    let hinged = "mass = 100\n[[joint]]\nkind = 'revolute'\nbodies = ['ground', 'table']
        anchor = [0, 0, 0]\naxis = [0, 0, 1]\nposition = '5 * smooth(t / 3)'";
    for rider in RIDERS {
        for motion in [spinning, rocking, hinged] {
            let text = format!(
                "{EXACT}friction = 0.8\nduration = 3.5\n[[body]]\nname = 'rider'
                position = [0.5, 0, 0.05]\nshape = {rider}\n[[body]]\nname = 'table'
                shape = {{ kind = 'box', size = [2, 2, 0.1], position = [0, 0, -0.05] }}\n{motion}"
            );
            let start = place_on_table(&run_soundly(&text, &["steps=0"]));
            for (scheme, allowed) in SCHEMES.into_iter().zip([1e-6, 3e-4]) {
                let end = run_soundly(&text, &[scheme, "tolerance=1e-9", "max_iter=500"]);
                let crept = (place_on_table(&end) - start).norm();
                assert!(crept < allowed, "{rider} {motion} {scheme}: {crept}");
            }
        }
    }
}

#[test]
fn a_toppling_block_pivots_on_its_edge_without_creeping() {
    let text = format!(
        "{EXACT}friction = 2\nduration = 0.6\n{FLOOR}[[body]]\nname = 'block'
        rotation = [0, 0.3, 0]
        shape = {{ kind = 'box', size = [0.2, 0.5, 1], position = [-0.1, 0, 0.5] }}"
    );
    let block = body(&run_soundly(&text, &[]), "block");
    let edge = block.centre() + block.pose.rotation * Vector::new(0.1, 0.0, -0.5);
    assert!(
        block.pose.rotation.angle() > 0.6 && edge.norm() < 2e-4,
        "{edge}"
    );
}

#[test]
fn bodies_that_start_buried_come_out_at_rest() {
    for shape in [
        "kind = 'box', size = [1, 1, 1]",
        "kind = 'sphere', radius = 0.5",
    ] {
        let text = format!(
            "{EXACT}{FLOOR}[[body]]\nname = 'buried'\ncount = 2
            position = [0, 0, '0.25 + 0.8 * i']\nshape = {{ {shape} }}"
        );
        for scheme in SCHEMES {
            let (end, warnings) = run_monitored(&text, &[scheme], "nsgs", |_, step| {
                assert!(step.statistics.kinetic_energy < 1e-9);
            });
            assert_near(body(&end, "buried").centre().z, 0.5, 1e-6);
            assert!(matches!(&warnings[..], [only] if only.message.contains("at the start")));
        }
    }
}

#[test]
fn under_moreaus_scheme_a_fast_ball_rebounds_from_a_thin_wall() {
    for restitution in [0.0, 0.4, 1.0] {
        for tenth in 0..10 {
            let text = format!(
                "scheme = 'moreau'\nrestitution = {restitution}\ngravity = [0, 0, 0]\nsteps = 8
                [[body]]\nfixed = true\nshape = {{ kind = 'box', size = [0.01, 3, 3] }}
                [[body]]\nname = 'ball'\nposition = ['-0.1 - 0.08 * {tenth}', 0, 0]
                velocity = [80, 0, 0]\nshape = {{ kind = 'sphere', radius = 0.04 }}"
            );
            let end = watch_soundly(&text, &[], |simulation, _| {
                assert!(body(simulation, "ball").centre().x < -0.02, "{text}");
            });
            assert_near(body(&end, "ball").velocity.x, -80.0 * restitution, 1e-5);
        }
    }
}

#[test]
fn an_elastic_ball_keeps_its_energy() {
    let text = format!(
        "{EXACT}scheme = 'moreau'\nrestitution = 1\nduration = 10\n{FLOOR}[[body]]\nmass = 1
        position = [0, 0, 3]\nshape = {{ kind = 'sphere', radius = 0.1 }}"
    );
    watch_soundly(&text, &[], |_, step| {
        assert_near(energy(step), 3.0 * GRAVITY, 1e-6)
    });
}

#[test]
fn under_moreaus_scheme_a_plank_that_rocks_on_a_log_gains_no_energy() {
    let text = format!(
        "{EXACT}scheme = 'moreau'\nfriction = 1\nduration = 20
        [[body]]\nfixed = true\nposition = [0, 0, -0.2]
        shape = {{ kind = 'cylinder', radius = 0.2, length = 1, axis = [0, 1, 0] }}
        [[body]]\nposition = [0, 0, 0.02]\nspin = [0, 0.5, 0]
        shape = {{ kind = 'box', size = [1, 0.3, 0.04] }}"
    );
    // It weighs 12 kg, and starts with a kinetic energy of 0.125 J.
    let start = 12.0 * GRAVITY * 0.02 + 0.125;
    watch_soundly(&text, &[], |_, step| assert!(energy(step) < start + 0.005));
}
