//! Capsules, limits, joint friction, weak motors, springs, torsion and rolling: closed forms.

use std::f64::consts::{PI, TAU};

use super::support::{
    EXACT, FLOOR, GRAVITY, SCHEMES, assert_near, body, run, run_soundly, scene, watch_soundly,
};
use crate::dynamics::Vector;
use crate::dynamics::body::Body;

#[test]
fn a_capsule_has_the_mass_and_the_inertia_of_its_slices() {
    let shape = "[[body]]\ndensity = 1\nshape = { kind = 'capsule', radius = 0.3, length = 1 }";
    let slices = 200_000;
    let height = 1.6 / f64::from(slices);
    let [mut volume, mut axial, mut across, mut area, mut planar] = [0.0; 5];
    for slice in 0..slices {
        let z = (f64::from(slice) + 0.5) * height - 0.8;
        let rr = 0.09 - (z.abs() - 0.5).max(0.0).powi(2);
        volume += PI * rr * height;
        axial += PI * rr * height * rr / 2.0;
        across += PI * rr * height * (rr / 4.0 + z * z);
        area += 2.0 * rr.sqrt() * height;
        planar += 2.0 * rr.sqrt() * height * (rr / 3.0 + z * z);
    }
    for (text, mass, moments) in [
        (shape.to_owned(), volume, Vector::new(across, across, axial)),
        (
            format!("planar = true\n{shape}"),
            area,
            Vector::repeat(planar),
        ),
    ] {
        let world = scene(&text, &[]).world;
        let (_, inertial) = world.free_bodies().next().unwrap();
        assert_near(inertial.mass, mass, 1e-7);
        assert!((inertial.inertia.diagonal() - moments).norm() < 1e-7);
    }
}

#[test]
fn a_capsule_rolls_down_a_slope_and_lies_down_in_the_plane() {
    let text = format!(
        "{EXACT}gravity = [2, 0, -9]\n{FLOOR}[[body]]\nname = 'log'\nposition = [0, 0, 0.1]
        shape = {{ kind = 'capsule', radius = 0.1, length = 0.4, axis = [0, 1, 0] }}"
    );
    // The cylinder has three times the volume of the two ends.
    let moment_factor = (3.0 * 0.5 + 0.4) / 4.0;
    let log = body(&run_soundly(&text, &[]), "log");
    assert_near(log.velocity.x, 2.0 / (1.0 + moment_factor), 1e-8);

    let text = format!(
        "{EXACT}planar = true\nduration = 3\n{FLOOR}[[body]]\nname = 'log'\nposition = [0, 0.5]
        shape = {{ kind = 'capsule', radius = 0.1, length = 0.6, axis = [1, 2] }}"
    );
    assert_near(body(&run_soundly(&text, &[]), "log").centre().z, 0.1, 1e-8);
}

/// A body of mass 3 and moment 2, after a second on a joint along y with these keys.
fn on_joint(kind: &str, start: &str, keys: &str, changes: &[&str]) -> Body {
    let text = format!(
        "{EXACT}[[body]]\nname = 'a'\nmass = 3\ninertia = 2\n{start}
        [[joint]]\nkind = '{kind}'\nbodies = ['ground', 'a']\nanchor = [0, 0, 0]
        axis = [0, 1, 0]\n{keys}"
    );
    body(&run_soundly(&text, changes), "a")
}

#[test]
fn a_joint_stops_at_its_limits_and_leaves_them_freely() {
    for scheme in SCHEMES {
        for (effort, stop) in [(30, 0.3), (-30, -0.1)] {
            let keys = format!("limits = [-0.1, 0.3]\neffort = {effort}");
            let slider = on_joint("prismatic", "", &keys, &[scheme]);
            assert_near(slider.centre().y, stop, 1e-4);
            assert_near(slider.velocity.y, 0.0, 1e-6);
        }
        let keys = "limits = [0, 5]\neffort = '6 * (2 * (t > 0.501) - 1)'";
        assert_near(
            on_joint("prismatic", "", keys, &[scheme]).velocity.y,
            1.0,
            1e-8,
        );

        // The limit is more than a whole turn away.
        let crank = on_joint(
            "revolute",
            "spin = [0, 9, 0]",
            "limits = [-1, 7]",
            &[scheme],
        );
        assert_near(crank.pose.rotation.scaled_axis().y, 7.0 - TAU, 1e-4);
        assert_near(crank.spin.y, 0.0, 1e-6);
    }
}

#[test]
fn joint_friction_holds_a_smaller_load_and_brakes_at_its_own_rate() {
    for scheme in SCHEMES {
        let speed = |start: &str, keys: &str| on_joint("revolute", start, keys, &[scheme]).spin.y;
        assert_near(speed("", "friction = 4\neffort = 3.9"), 0.0, 1e-9);
        assert_near(speed("", "friction = 4\neffort = -7"), -1.5, 1e-8);
        assert_near(speed("spin = [0, 5, 0]", "friction = 4"), 3.0, 1e-8);
        assert_near(speed("spin = [0, 1, 0]", "friction = 4"), 0.0, 1e-9);
    }
}

#[test]
fn a_motor_gives_no_more_than_its_largest_effort() {
    for scheme in SCHEMES {
        let crank = |keys: &str| on_joint("revolute", "", keys, &[scheme]);
        for motor in ["speed = 100", "position = '50 * t'", "effort = 9"] {
            assert_near(crank(&format!("{motor}\nmax_effort = 4")).spin.y, 2.0, 1e-8);
        }
        assert_near(crank("speed = -1\nmax_effort = 4").spin.y, -1.0, 1e-8);
        let followed = crank("position = 't^2 / 2'\nmax_effort = 4");
        assert_near(followed.pose.rotation.scaled_axis().y, 0.5, 1e-4);
        // A weight of 30 N sinks against 24 N.
        let changes = [scheme, "gravity=[0,-10,0]"];
        let lift = on_joint("prismatic", "", "position = 0\nmax_effort = 24", &changes);
        assert_near(lift.velocity.y, -2.0, 1e-8);
    }
}

/// A ball of 2 kg and radius 0.1 m on a floor.
fn ball(keys: &str) -> String {
    format!(
        "{EXACT}{FLOOR}[[body]]\nname = 'ball'\nmass = 2\nposition = [0, 0, 0.1]
        shape = {{ kind = 'sphere', radius = 0.1 }}\n{keys}"
    )
}

#[test]
fn a_compliant_contact_sinks_by_its_load_over_its_stiffness() {
    let sag = 2.0 * GRAVITY / 5000.0;
    for scheme in SCHEMES {
        for step in ["step=0.01", "step=0.002"] {
            let end = run_soundly(&ball("stiffness = 5000\ndamping = 150"), &[scheme, step]);
            assert_near(body(&end, "ball").centre().z, 0.1 - sag, 1e-9);
        }
    }
    // Each of four corners is a spring.
    let text = format!(
        "{EXACT}stiffness = 5000\ndamping = 50\n{FLOOR}[[body]]\nname = 'box'\nmass = 2
        position = [0, 0, 0.1]\nshape = {{ kind = 'box', size = [0.2, 0.2, 0.2] }}"
    );
    assert_near(
        body(&run_soundly(&text, &[]), "box").centre().z,
        0.1 - sag / 4.0,
        1e-9,
    );
}

#[test]
fn a_compliant_contact_is_a_damped_oscillator() {
    // ω² = k/m = 2500, and the decay rate is c/2m = 5.
    let frequency = (2500.0_f64 - 25.0).sqrt();
    let sag = 2.0 * GRAVITY / 5000.0;
    let changes = ["scheme=moreau", "step=0.0002", "duration=0.3"];
    watch_soundly(
        &ball("stiffness = 5000\ndamping = 20"),
        &changes,
        |simulation, _| {
            let time = simulation.time();
            let (sin, cos) = (frequency * time).sin_cos();
            let depth = sag * (1.0 - (-5.0 * time).exp() * (cos + 5.0 / frequency * sin));
            assert_near(body(simulation, "ball").centre().z, 0.1 - depth, 1e-6);
        },
    );
}

#[test]
fn torsional_friction_brakes_a_spinning_ball_with_a_constant_torque() {
    let text = ball("torsional_friction = 0.002\nspin = [0, 0, 8]");
    let braking = 0.002 * GRAVITY / (0.4 * 0.01);
    for solver in ["pgs:order=colored", "nsgs", "auto"] {
        assert_near(
            body(&run(&text, &[], solver), "ball").spin.z,
            8.0 - braking,
            1e-7,
        );
    }
    assert_near(
        body(&run_soundly(&text, &["duration=2"]), "ball").spin.z,
        0.0,
        1e-8,
    );
}

#[test]
fn torsional_friction_takes_a_ball_along_with_its_turntable() {
    let text = ball("torsional_friction = 0.002").replace("fixed = true", "turn = [0, 0, '2 * t']");
    assert_near(body(&run_soundly(&text, &[]), "ball").spin.z, 2.0, 1e-8);
}

#[test]
fn rolling_friction_brakes_a_ball_and_holds_it_on_a_gentle_slope() {
    // The deceleration is μ_r g/r over 1 + I/mr².
    let rolling = ball("rolling_friction = 0.005\nvelocity = [0.6, 0.8, 0]\nspin = [-8, 6, 0]");
    for scheme in SCHEMES {
        let speed = body(&run_soundly(&rolling, &[scheme]), "ball")
            .velocity
            .norm();
        assert_near(speed, 1.0 - 0.05 * GRAVITY / 1.4, 1e-7);
    }
    let speed_on = |gravity: &str| {
        body(
            &run_soundly(&ball("rolling_friction = 0.005"), &[gravity]),
            "ball",
        )
        .velocity
        .x
    };
    assert_near(speed_on("gravity=[0.49,0,-10]"), 0.0, 1e-8);
    assert_near(speed_on("gravity=[0.78,0,-10]"), 0.28 / 1.4, 1e-7);

    let disk = format!(
        "planar = true\n{}",
        ball("rolling_friction = 0.005\nvelocity = [1, 0]\nspin = -10")
    );
    assert_near(
        body(&run_soundly(&disk, &[]), "ball").velocity.x,
        1.0 - 0.05 * GRAVITY / 1.5,
        1e-7,
    );
}

#[test]
fn the_impulses_of_every_kind_of_row_are_carried_to_the_next_step() {
    let text = ball(
        "rolling_friction = 0.01\ntorsional_friction = 0.01\ntorque = [0.05, 0.03, 0.02]
        [[body]]\nname = 'arm'\nmass = 1\ninertia = 1\nposition = [5, 0, 1]
        [[joint]]\nkind = 'revolute'\nbodies = ['ground', 'arm']\nanchor = [4, 0, 1]
        axis = [0, 1, 0]\nfriction = 1\nlimits = [-1, 0]\nspeed = 1\nmax_effort = 2",
    );
    watch_soundly(&text, &["steps=10"], |_, step| {
        assert_eq!(step.problem.rows(), 6 + 5 + 4);
        assert!(
            step.statistics.step < 3 || step.run.iterations <= 1,
            "{:?}",
            step.statistics
        );
    });
}

#[test]
fn a_joint_counts_its_turns_at_any_speed() {
    for scheme in SCHEMES {
        let wheel = on_joint(
            "revolute",
            "spin = [0, 400, 0]",
            "position = '400 * t'\nmax_effort = 900",
            &[scheme],
        );
        assert_near(wheel.spin.y, 400.0, 1e-6);
        let stopped = on_joint(
            "revolute",
            "spin = [0, 400, 0]",
            "limits = [-21, 21]",
            &[scheme],
        );
        assert_near(stopped.spin.y, 0.0, 1e-6);
        assert_near(
            stopped.pose.rotation.scaled_axis().y,
            21.0 - 3.0 * TAU,
            1e-4,
        );
    }
}

/// A link of 0.6 m on a hinge at the origin, which starts level.
fn hinged_link(keys: &str) -> String {
    format!(
        "[[body]]\nname = 'link'\nposition = [0.3, 0, 0]
        shape = {{ kind = 'capsule', radius = 0.03, length = 0.6, axis = [1, 0, 0] }}
        [[joint]]\nkind = 'revolute'\nbodies = ['ground', 'link']\nanchor = [0, 0, 0]
        axis = [0, 1, 0]\n{keys}"
    )
}

#[test]
fn a_link_that_falls_on_its_stop_comes_to_rest() {
    for scheme in SCHEMES {
        let text = format!("{EXACT}{}", hinged_link("limits = [0, 1.2]"));
        let link = body(&run_soundly(&text, &[scheme]), "link");
        assert!(link.velocity.norm() < 1e-4, "{scheme}: {link:?}");
    }
}

#[test]
fn a_motor_holds_a_link_still_with_the_default_iterations() {
    for keys in [
        "position = '-smooth(t)'",
        "position = '-smooth(t)'\nmax_effort = 50",
    ] {
        let link = body(&run_soundly(&hinged_link(keys), &["duration=10"]), "link");
        assert!(link.spin.norm() < 1e-6);
        assert_near(link.pose.rotation.scaled_axis().y, -1.0, 2e-4);
    }
}

#[test]
fn a_light_rod_that_carries_a_load_still_spins_freely_about_itself() {
    let text = "[[body]]\nname = 'rod'\nmass = 1\ninertia = [0.02, 0.02, 0.001]
        position = [0, 0, -0.25]\ntorque = [0, 0, 0.01]
        [[body]]\nname = 'load'\nmass = 500\ninertia = 5\nposition = [0, 0, -0.6]
        [[joint]]\nkind = 'ball'\nbodies = ['ground', 'rod']\nanchor = [0, 0, 0]
        [[joint]]\nkind = 'ball'\nbodies = ['rod', 'load']\nanchor = [0, 0, -0.5]";
    for scheme in SCHEMES {
        assert_near(
            body(&run(text, &[scheme], "lemke"), "rod").spin.z,
            10.0,
            1e-8,
        );
    }
}

#[test]
fn a_fast_ball_does_not_skip_a_stiff_wall_between_two_steps() {
    for tenth in 0..10 {
        let text = format!(
            "{EXACT}scheme = 'moreau'\ngravity = [0, 0, 0]\nsteps = 5\nstiffness = 1e8
            [[body]]\nfixed = true\nshape = {{ kind = 'box', size = [0.02, 2, 2] }}
            [[body]]\nname = 'ball'\nposition = ['-0.4 - 0.03 * {tenth}', 0, 0]
            velocity = [30, 0, 0]\nshape = {{ kind = 'sphere', radius = 0.05 }}"
        );
        assert!(
            body(&run(&text, &[], "nsgs"), "ball").centre().x < 0.0,
            "{tenth}"
        );
    }
}
