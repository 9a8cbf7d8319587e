//! The stepper against closed forms and the papers' scenes.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use super::formula::Formula;
use super::scene::{RECIPES, Recipe};
use super::world::Body;
use super::{Simulation, Step, Vector};
use crate::solvers::Registry;

const GRAVITY: f64 = 9.81;
const FLOOR: &str = "[[body]]\nfixed = true\nshape = { kind = 'plane' }\n";

/// Runs a built-in scene or a scene's text to its end, showing `watch` each step.
fn run(
    scene: &str,
    changes: &[&str],
    solver: &str,
    mut watch: impl FnMut(&Simulation, &Step),
) -> Simulation {
    let recipe = if scene.contains('\n') {
        Recipe::parse("test", scene.to_owned())
    } else {
        Recipe::find(scene)
    };
    let scene = recipe.unwrap().scene(changes).unwrap();
    let mut contender = Registry::standard().contender(solver).unwrap();
    let (settings, steps) = (scene.settings(&contender), scene.steps);
    let mut simulation = Simulation::new(scene);
    for _ in 0..steps {
        let step = simulation.step(&mut contender, &settings).unwrap();
        assert_eq!(step.failure, None);
        watch(&simulation, &step);
    }
    simulation
}

fn body<'a>(simulation: &'a Simulation, name: &str) -> &'a Body {
    simulation
        .world
        .bodies
        .iter()
        .find(|body| simulation.world.prototype(body).name == name)
        .unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[test]
fn a_sliding_ball_ends_rolling_at_five_sevenths_of_its_speed() {
    for solver in ["pgs", "nsgs", "nsgs:local=sphere", "lemke", "socp"] {
        let end = run("sliding-ball", &[], solver, |_, _| {});
        let ball = body(&end, "ball");
        assert_near(ball.velocity.x, 5.0 * 5.0 / 7.0, 1e-8);
        assert_near(ball.spin.y * 0.5, ball.velocity.x, 1e-8);
    }
}

#[test]
fn the_relaxed_law_lifts_a_sliding_ball_by_mu_h_times_its_slip() {
    let mut checked = 0;
    run("sliding-ball", &["steps=40"], "pgs", |simulation, step| {
        let ball = body(simulation, "ball");
        if step.impulses.first().is_some_and(|&normal| normal > 0.0) {
            assert_near(
                ball.centre().z - 0.5,
                0.3 * 0.01 * (ball.velocity.x - 0.5 * ball.spin.y),
                1e-10,
            );
            checked += 1;
        }
    });
    assert!(checked > 5);
}

#[test]
fn a_block_sticks_below_the_friction_angle_and_accelerates_above_it() {
    // atan 0.5 is 26.57°.
    assert!(
        body(&run("incline", &["angle=26.4"], "nsgs", |_, _| {}), "block")
            .velocity
            .norm()
            < 1e-8
    );
    for angle in [26.7_f64, 40.0] {
        let end = run(
            "incline",
            &[&format!("angle={angle}"), "heading=30"],
            "nsgs",
            |_, _| {},
        );
        let (sin, cos) = angle.to_radians().sin_cos();
        assert_near(
            body(&end, "block").velocity.norm(),
            GRAVITY * (sin - 0.5 * cos) * end.time(),
            1e-7,
        );
    }
}

#[test]
fn a_pendulum_has_its_period_in_space_and_in_the_plane() {
    let bob = "step = 0.001\nduration = 5\ntolerance = 1e-12\nmax_iter = 5000\n[[body]]\nname = 'bob'\nmass = 2\nshape = { kind = 'sphere', radius = 0.25 }\n";
    let scenes = [
        format!(
            "{bob}position = ['sin(0.02)', 0, '-cos(0.02)']\n[[joint]]\nkind = 'ball'\nbodies = ['ground', 'bob']\nanchor = [0, 0, 0]\n"
        ),
        format!(
            "planar = true\n{bob}position = ['sin(0.02)', '-cos(0.02)']\n[[joint]]\nkind = 'revolute'\nbodies = ['bob', 'ground']\nanchor = [0, 0]\n"
        ),
    ];
    for (scene, spread) in scenes.iter().zip([0.4, 0.5]) {
        let (mut crossings, mut before) = (Vec::new(), 1.0);
        run(scene, &[], "lemke", |simulation, _| {
            let x = body(simulation, "bob").centre().x;
            if before > 0.0 && x <= 0.0 {
                crossings.push(simulation.time() - 0.001 * x / (x - before));
            }
            before = x;
        });
        assert_near(
            crossings[1] - crossings[0],
            TAU * ((1.0 + spread * 0.0625) / GRAVITY).sqrt(),
            2e-4,
        );
    }
}

#[test]
fn a_ball_bounces_to_the_square_of_its_restitution() {
    let scene = format!(
        "scheme = 'moreau'\nrestitution = 0.8\nstep = 0.0002\n{FLOOR}[[body]]\nname = 'ball'\nposition = [0, 0, 1.1]\nshape = {{ kind = 'sphere', radius = 0.1 }}\n"
    );
    let mut peak: f64 = 0.0;
    run(&scene, &[], "nsgs", |simulation, _| {
        if simulation.time() > 0.5 {
            peak = peak.max(body(simulation, "ball").centre().z - 0.1);
        }
    });
    assert_near(peak, 0.64, 1e-3);
}

#[test]
fn the_floor_carries_the_weight_of_a_resting_pile() {
    let stones = "[[body]]\ncount = 4\nmass = 'i + 1'\nposition = ['0.05 * i', 0, '0.5 + i']\nshape = { kind = 'box', size = [2, 1, 1] }\n";
    let mut lift = 0.0;
    let end = run(
        &format!("max_iter = 100000\nsteps = 30\n{FLOOR}{stones}"),
        &[],
        "nsgs",
        |_, step| {
            let system = step.problem.rigid_system().unwrap();
            let on_floor = system
                .links
                .iter()
                .enumerate()
                .filter(|(_, link)| link.bodies.contains(&0));
            lift = on_floor
                .map(|(contact, _)| step.impulses[3 * contact])
                .sum();
        },
    );
    assert_near(lift, 10.0 * GRAVITY * 0.01, 1e-6);
    assert!(
        end.world
            .bodies
            .iter()
            .all(|body| body.velocity.norm() < 1e-6)
    );
}

#[test]
fn a_free_body_keeps_its_energy_and_precesses_at_eulers_rate() {
    let scene = "gravity = [0, 0, 0]\nstep = 0.001\n[[body]]\nname = 'top'\nmass = 1\ninertia = [1, 1, 2]\nspin = [0.3, 0, 'pi']\n";
    let end = run(scene, &[], "pgs", |_, step| {
        assert_near(
            step.statistics.kinetic_energy,
            0.5 * (0.09 + 2.0 * PI * PI),
            1e-9,
        )
    });
    // In the body, ω turns about the axis at (I₃ − I₁)ω₃/I₁: half a turn in a second.
    let top = body(&end, "top");
    assert!((top.pose.rotation.inverse() * top.spin - Vector::new(-0.3, 0.0, PI)).norm() < 1e-5);
    let momentum = top.pose.rotation
        * (top.pose.rotation.inverse() * top.spin).component_mul(&Vector::new(1.0, 1.0, 2.0));
    assert!((momentum - Vector::new(0.3, 0.0, TAU)).norm() < 1e-3);
}

#[test]
fn motors_follow_their_formulas() {
    let scene = |joint: &str| {
        format!(
            "tolerance = 1e-12\n[[body]]\nname = 'a'\nmass = 3\ninertia = 2\n[[joint]]\nbodies = ['ground', 'a']\nanchor = [0, 0, 0]\naxis = [0, 1, 0]\n{joint}\n"
        )
    };
    let end = |joint: &str| *body(&run(&scene(joint), &[], "lemke", |_, _| {}), "a");
    assert_near(
        end("kind = 'prismatic'\nposition = 't^2 / 2'").centre().y,
        0.5,
        1e-10,
    );
    assert_near(end("kind = 'prismatic'\neffort = 6").velocity.y, 2.0, 1e-10);
    assert_near(
        end("kind = 'revolute'\nspeed = '2 * t'")
            .pose
            .rotation
            .scaled_axis()
            .y,
        1.0,
        1e-10,
    );
    assert_near(
        end("kind = 'revolute'\nposition = '(4 * pi + 1) * t'")
            .pose
            .rotation
            .scaled_axis()
            .y,
        1.0,
        1e-10,
    );
    assert_near(end("kind = 'revolute'\neffort = 6").spin.y, 3.0, 1e-10);
}

#[test]
fn each_stabilisation_undoes_an_overlap_at_its_own_rate() {
    let scene = format!(
        "steps = 1\ntolerance = 1e-12\n{FLOOR}[[body]]\nname = 'ball'\nposition = [0, 0, 0.9]\nshape = {{ kind = 'sphere', radius = 1 }}\n"
    );
    for (kind, height, speed) in [
        ("none", 0.9, 0.0),
        ("full", 1.0, 10.0),
        ("scaled", 0.92, 2.0),
        ("clamped", 0.906, 0.6),
        ("post", 1.0, 0.0),
    ] {
        let ball = *body(
            &run(
                &scene,
                &[&format!("stabilization={kind}")],
                "nsgs",
                |_, _| {},
            ),
            "ball",
        );
        assert_near(ball.centre().z, height, 1e-10);
        assert_near(ball.velocity.z, speed, 1e-10);
    }
}

#[test]
fn the_detector_finds_every_overlap_that_a_search_of_all_pairs_does() {
    let mut overlaps = 0;
    run(
        "brazil-nut",
        &["bodies=150", "steps=300", "max_iter=3"],
        "pgs",
        |simulation, step| {
            let (world, detector) = (&simulation.world, &simulation.detector);
            let body_of = |collider: u32| detector.colliders[collider as usize].body as usize;
            let detected: HashSet<[usize; 2]> = detector
                .contacts
                .iter()
                .map(|contact| contact.colliders.map(body_of))
                .collect();
            let spheres: Vec<usize> = (0..world.bodies.len())
                .filter(|&index| world.inertial(&world.bodies[index]).is_some())
                .collect();
            for (place, &first) in spheres.iter().enumerate() {
                for &second in &spheres[..place] {
                    let pair = [first, second].map(|index| &world.bodies[index]);
                    let radii: f64 = pair
                        .iter()
                        .map(|body| world.prototype(body).bounding_radius(false))
                        .sum();
                    let overlap = radii - (pair[0].centre() - pair[1].centre()).norm();
                    if overlap > 0.0 {
                        assert!(
                            detected.contains(&[first, second])
                                || detected.contains(&[second, first])
                        );
                        assert!(overlap <= step.statistics.penetration + 1e-12);
                        overlaps += 1;
                    }
                }
            }
        },
    );
    assert!(overlaps > 1000, "{overlaps}");
}

#[test]
fn the_papers_spheres_settle_within_two_millimetres() {
    run(
        "sphere-stack",
        &[],
        "pgs:order=colored",
        |simulation, step| {
            assert!(simulation.time() < 4.5 || step.statistics.penetration < 2e-3);
        },
    );
}

#[test]
fn the_forklift_lifts_and_carries_its_pallet() {
    let end = run("forklift", &[], "pgs:order=colored", |_, step| {
        assert!(step.statistics.joint_error < 1e-3);
        assert_eq!(step.statistics.bilateral_rows, 34);
    });
    assert_eq!(end.world.free_bodies().count(), 8);
    let pallet = body(&end, "pallet");
    assert!(
        pallet.centre().z > 0.4
            && pallet.centre().x > 5.0
            && pallet.centre().y < -2.0
            && pallet.velocity.norm() < 1e-3
    );
}

#[test]
fn the_large_sphere_rises_and_the_controls_do_not() {
    // The mean share of the grains below it, over the last five shakes.
    let rank = |control: &str| {
        let mut ranks = Vec::new();
        run(
            "brazil-nut",
            &["bodies=300", "width=14", "shakes=20", control],
            "pgs:order=colored",
            |simulation, _| {
                let height = body(simulation, "nut").centre().z;
                ranks.push(
                    simulation
                        .world
                        .free_bodies()
                        .filter(|(body, _)| body.centre().z < height)
                        .count() as f64
                        / 300.0,
                );
            },
        );
        ranks[ranks.len() * 3 / 4..].iter().sum::<f64>() / (ranks.len() / 4) as f64
    };
    let ranks = ["seed=1", "nut_radius=1", "wall_friction=0"].map(rank);
    assert!(
        ranks[0] > 0.75 && ranks[1] < 0.65 && ranks[2] < 0.65,
        "{ranks:?}"
    );
}

#[test]
fn every_scene_and_shape_steps_without_deep_overlaps() {
    for (name, _) in RECIPES {
        let sized = Recipe::find(name)
            .unwrap()
            .parameters()
            .iter()
            .any(|parameter| parameter.key == "bodies");
        let changes = ["steps=100", if sized { "bodies=60" } else { "seed=2" }];
        // Scenes range from centimetres to metres, so an overlap is held to the size of the smallest body.
        let mut shares = Vec::new();
        let mut most_contacts = 0;
        run(name, &changes, "pgs", |simulation, step| {
            let sizes = simulation
                .world
                .free_bodies()
                .map(|(body, _)| simulation.world.prototype(body).bounding_radius(false));
            shares.push(step.statistics.penetration / sizes.fold(f64::INFINITY, f64::min));
            most_contacts = most_contacts.max(step.statistics.contacts);
            assert!(step.statistics.kinetic_energy.is_finite(), "{name}");
        });
        // An impact sinks in for a step where a scene has no look-ahead.
        assert!(
            shares.iter().all(|&share| share < 0.3) && shares[99] < 0.005,
            "{name}: {shares:?}"
        );
        assert!(most_contacts > 0, "{name}");
    }
    for shape in ["box", "cylinder", "hull", "ellipse", "compound"] {
        let end = run(
            "sphere-stack",
            &[
                "bodies=20",
                "width=8",
                "steps=300",
                &format!("shape={shape}"),
            ],
            "pgs",
            |_, step| {
                assert!(
                    step.statistics.penetration < 0.1,
                    "{shape}: {}",
                    step.statistics.penetration
                );
            },
        );
        assert!(
            end.world
                .free_bodies()
                .all(|(body, _)| body.centre().min() > 0.5 && body.velocity.norm() < 5.0),
            "{shape}"
        );
    }
}

#[test]
fn recirculation_returns_every_pebble_to_the_top() {
    let mut recycled = 0;
    let end = run(
        "pebble-bed",
        &["bodies=600", "duration=1.5"],
        "pgs",
        |_, step| recycled += step.statistics.recycled,
    );
    assert!(
        recycled > 50
            && end
                .world
                .free_bodies()
                .all(|(body, _)| body.centre().z > -0.31)
    );
}

#[test]
fn formulas_follow_the_usual_precedence() {
    let cases = [
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2^-1", 0.5),
        ("1 - 2 - 3", -4.0),
        ("8 / 2 / 2", 2.0),
        ("-7 % 3", 2.0),
        ("1.5e-1 + max(t, 1)", 3.15),
        ("1 < 2 and order <= t or 0", 1.0),
    ];
    for (text, value) in cases {
        assert_near(
            Formula::parse(text, &[("order".to_owned(), 3.0)], &["t"])
                .unwrap()
                .at(&[3.0]),
            value,
            1e-15,
        );
    }
    for text in [
        "",
        "1 +",
        "(1",
        "1 2",
        "sin(1, 2)",
        "x",
        "1,5",
        &"(".repeat(100_000),
    ] {
        assert!(Formula::parse(text, &[], &[]).is_err());
    }
}

#[test]
fn moreaus_scheme_keeps_a_swinging_joint_and_its_energy() {
    let scene = "scheme = 'moreau'\nduration = 10\n[[body]]\nname = 'bob'\nmass = 1\ninertia = 0.01\nposition = [1, 0, 0]\n\
                 [[joint]]\nkind = 'revolute'\nbodies = ['ground', 'bob']\nanchor = [0, 0, 0]\naxis = [0, 1, 0]\n";
    for stabilization in ["none", "scaled", "full", "post"] {
        run(
            scene,
            &[&format!("stabilization={stabilization}")],
            "lemke",
            |_, step| {
                let found = step.statistics;
                assert!(
                    found.joint_error < 2e-3
                        && (found.kinetic_energy + found.potential_energy).abs() < 0.1,
                    "{stabilization}: {found:?}"
                );
            },
        );
    }
}

#[test]
fn a_small_fast_sphere_does_not_pass_through_a_thin_plate() {
    let scene = "duration = 2\n[[body]]\nfixed = true\nshape = { kind = 'box', size = [1, 1, 0.02] }\n\
                 [[body]]\nname = 'shot'\nposition = [0, 0, 4]\nshape = { kind = 'sphere', radius = 0.005 }\n";
    let end = run(scene, &[], "pgs", |_, step| {
        assert!(step.statistics.penetration < 1e-6)
    });
    assert_near(body(&end, "shot").centre().z, 0.015, 1e-6);
}

#[test]
fn a_restored_simulation_goes_on_to_the_bit() {
    for (scene, size) in [
        ("pebble-bed", "bodies=300"),
        ("forklift", "trucks=1"),
        ("masonry", "bodies=9"),
        ("brazil-nut-2d", "bodies=20"),
    ] {
        let run_to = |steps: u64| {
            run(
                scene,
                &[size, &format!("steps={steps}"), "max_iter=30"],
                "pgs:order=colored",
                |_, _| {},
            )
        };
        let (mut resumed, whole) = (run_to(0), run_to(120));
        assert!(!resumed.restore(&[1.0]) && resumed.restore(&run_to(100).state()));
        let mut contender = Registry::standard().contender("pgs:order=colored").unwrap();
        let settings = Recipe::find(scene)
            .unwrap()
            .scene(&["max_iter=30", size])
            .unwrap()
            .settings(&contender);
        (0..20).for_each(|_| drop(resumed.step(&mut contender, &settings).unwrap()));
        assert!(resumed.state() == whole.state(), "{scene}");
    }
}

#[test]
fn the_unstabilised_scheme_holds_a_body_at_the_envelope() {
    let ball = format!(
        "envelope = 0.3\n{FLOOR}[[body]]\nname = 'ball'\nposition = [0, 0, 1.2]\nshape = {{ kind = 'sphere', radius = 1 }}"
    );
    for (stabilization, height) in [("stabilization=zero", 1.2), ("stabilization=none", 1.0)] {
        assert_near(
            body(&run(&ball, &[stabilization], "nsgs", |_, _| {}), "ball")
                .centre()
                .z,
            height,
            1e-7,
        );
    }
}

#[test]
fn a_dense_fill_takes_a_box_with_more_places_than_can_be_counted() {
    let scene = Recipe::find("sphere-stack")
        .unwrap()
        .scene(&["start=dense", "bodies=3", "width=1e25"])
        .unwrap();
    assert_eq!(scene.world.free_bodies().count(), 3);
}
