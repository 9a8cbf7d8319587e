//! Friction, impacts and overlaps against closed forms.

use super::support::{FLOOR, GRAVITY, assert_near, body, run, run_watched};
use crate::problems::operator::rigid::GROUND;

#[test]
fn a_sliding_ball_ends_rolling_at_five_sevenths_of_its_speed() {
    for solver in ["pgs", "nsgs", "nsgs:local=sphere", "lemke", "socp"] {
        if solver == "socp" && !cfg!(feature = "clarabel") {
            continue;
        }
        let ball = body(&run("sliding-ball", &[], solver), "ball");
        assert_near(ball.velocity.x, 5.0 * 5.0 / 7.0, 1e-8);
        assert_near(ball.spin.y * 0.5, ball.velocity.x, 1e-8);
    }
}

#[test]
fn the_relaxed_law_lifts_a_sliding_ball_by_mu_h_times_its_slip() {
    let mut checked = 0;
    run_watched("sliding-ball", &["steps=40"], "pgs", |simulation, step| {
        let ball = body(simulation, "ball");
        if step.impulses.first().is_some_and(|&normal| normal > 0.0) {
            let slip = ball.velocity.x - 0.5 * ball.spin.y;
            assert_near(ball.centre().z - 0.5, 0.3 * 0.01 * slip, 1e-10);
            checked += 1;
        }
    });
    assert!(checked > 5);
}

#[test]
fn a_block_sticks_below_the_friction_angle_and_accelerates_above_it() {
    // atan 0.5 is 26.57°.
    let stuck = body(&run("incline", &["angle=26.4"], "nsgs"), "block");
    assert!(stuck.velocity.norm() < 1e-8);
    for angle in [26.7_f64, 40.0] {
        let changes = [&format!("angle={angle}"), "heading=30"];
        let end = run("incline", &changes, "nsgs");
        let (sin, cos) = angle.to_radians().sin_cos();
        let expected = GRAVITY * (sin - 0.5 * cos) * end.time();
        assert_near(body(&end, "block").velocity.norm(), expected, 1e-7);
    }
}

#[test]
fn a_ball_bounces_to_the_square_of_its_restitution() {
    let scene = format!(
        "scheme = 'moreau'
         restitution = 0.8
         step = 0.0002
         {FLOOR}
         [[body]]
         name = 'ball'
         position = [0, 0, 1.1]
         shape = {{ kind = 'sphere', radius = 0.1 }}"
    );
    let mut peak: f64 = 0.0;
    run_watched(&scene, &[], "nsgs", |simulation, _| {
        if simulation.time() > 0.5 {
            peak = peak.max(body(simulation, "ball").centre().z - 0.1);
        }
    });
    assert_near(peak, 0.64, 1e-3);
}

#[test]
fn the_floor_carries_the_weight_of_a_resting_pile() {
    let scene = format!(
        "max_iter = 100000
         steps = 30
         {FLOOR}
         [[body]]
         count = 4
         mass = 'i + 1'
         position = ['0.05 * i', 0, '0.5 + i']
         shape = {{ kind = 'box', size = [2, 1, 1] }}"
    );
    let mut lift = 0.0;
    let end = run_watched(&scene, &[], "nsgs", |_, step| {
        lift = 0.0;
        let links = &step.problem.rigid_system().unwrap().links;
        for (contact, link) in links.iter().enumerate() {
            if link.bodies.contains(&GROUND) {
                lift += step.impulses[3 * contact];
            }
        }
    });
    assert_near(lift, 10.0 * GRAVITY * 0.01, 1e-6);
    for body in &end.world.bodies {
        assert!(body.velocity.norm() < 1e-6);
    }
}

/// A ball of radius 1 with its centre at this height above the floor.
fn ball_at(height: f64) -> String {
    format!(
        "{FLOOR}
         [[body]]
         name = 'ball'
         position = [0, 0, {height}]
         shape = {{ kind = 'sphere', radius = 1 }}"
    )
}

#[test]
fn each_stabilisation_undoes_an_overlap_at_its_own_rate() {
    for (kind, height, speed) in [
        ("none", 0.9, 0.0),
        ("full", 1.0, 10.0),
        ("scaled", 0.92, 2.0),
        ("clamped", 0.906, 0.6),
        ("post", 1.0, 0.0),
        ("split", 1.0, 0.0),
    ] {
        let stabilization = format!("stabilization={kind}");
        let changes = ["steps=1", "tolerance=1e-12", &stabilization];
        let ball = body(&run(&ball_at(0.9), &changes, "nsgs"), "ball");
        assert_near(ball.centre().z, height, 1e-10);
        assert_near(ball.velocity.z, speed, 1e-10);
    }
}

#[test]
fn the_unstabilised_scheme_holds_a_body_at_the_envelope() {
    for (stabilization, height) in [("stabilization=zero", 1.2), ("stabilization=none", 1.0)] {
        let end = run(&ball_at(1.2), &["envelope=0.3", stabilization], "nsgs");
        assert_near(body(&end, "ball").centre().z, height, 1e-7);
    }
}
