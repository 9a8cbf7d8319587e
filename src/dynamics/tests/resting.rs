//! Scenes in which false or missing contacts would move a body that should rest or pass by.

use super::support::{EXACT, FLOOR, GRAVITY, SCHEMES, assert_near, body, run_soundly, scene};
use crate::dynamics::{Simulation, Vector};

/// How far any body has moved by the end of a scene.
fn largest_move(text: &str, changes: &[&str]) -> f64 {
    let start = scene(text, changes).world;
    let end = run_soundly(text, changes).world;
    let moves = start.bodies.iter().zip(&end.bodies);
    moves
        .map(|(before, after)| (after.centre() - before.centre()).norm())
        .fold(0.0, f64::max)
}

#[test]
fn a_prism_stands_on_its_whole_face() {
    for sides in [3, 6, 8, 40] {
        let mut points = Vec::new();
        for side in 0..sides {
            let angle = format!("2 * pi * {side} / {sides}");
            for z in [0.0, 0.3] {
                points.push(format!("['cos({angle})', 'sin({angle})', {z}]"));
            }
        }
        let points = points.join(", ");
        let text = format!(
            "{EXACT}{FLOOR}[[body]]\ncount = 2\nposition = [0, 0, '0.3 * i']
            shape = {{ kind = 'hull', points = [{points}] }}"
        );
        assert_eq!(
            Simulation::new(scene(&text, &[])).detector.contacts.len(),
            2 * sides
        );
        assert!(largest_move(&text, &["steps=30"]) < 1e-8, "{sides}");
    }
}

#[test]
fn a_stack_of_thin_coins_stays() {
    let text = format!(
        "{EXACT}{FLOOR}[[body]]\ncount = 6\nrotation = [0, 0, 'i']
        position = ['0.001 * sin(i)', '0.001 * cos(2 * i)', '0.0005 + 0.001 * i']
        shape = {{ kind = 'cylinder', radius = 0.015, length = 0.001 }}"
    );
    for scheme in SCHEMES {
        assert!(
            largest_move(&text, &["steps=30", scheme]) < 1e-7,
            "{scheme}"
        );
    }
}

/// A half circle of stones whose corners are rounded to five decimals, so that they overlap or
/// gape by that much.
fn arch(stones: u32) -> String {
    let mut text = format!("{EXACT}friction = 0.8\n{FLOOR}");
    for stone in 0..stones {
        let mut points = Vec::new();
        for end in [stone, stone + 1] {
            let (sin, cos) = (std::f64::consts::PI * f64::from(end) / f64::from(stones)).sin_cos();
            for (radius, y) in [(1.0, -0.2), (1.0, 0.2), (1.3, -0.2), (1.3, 0.2)] {
                points.push(format!("[{:.5}, {y}, {:.5}]", radius * cos, radius * sin));
            }
        }
        text += &format!(
            "[[body]]\nshape = {{ kind = 'hull', points = [{}] }}\n",
            points.join(", ")
        );
    }
    text
}

#[test]
fn hulls_that_exactly_touch_stay_together_and_an_arch_of_them_stands() {
    assert!(largest_move(&arch(9), &["gravity=[0,0,0]"]) < 1e-9);
    assert!(largest_move(&arch(9), &["steps=50"]) < 1e-5);
}

#[test]
fn a_wheel_rests_on_a_slab_of_two_kilometres() {
    let text = format!(
        "{EXACT}duration = 20
        [[body]]\nfixed = true\nposition = [0, 0, -0.25]
        shape = {{ kind = 'box', size = [2000, 2000, 0.5] }}
        [[body]]\nposition = [700, -310, 0.4]
        shape = {{ kind = 'cylinder', radius = 0.4, length = 0.1, axis = [1, 2, 0] }}"
    );
    assert!(largest_move(&text, &[]) < 1e-6);
}

#[test]
fn a_pyramid_of_logs_stands() {
    for kind in ["cylinder", "capsule"] {
        let text = format!(
            "{EXACT}friction = 0.6\n{FLOOR}[[body]]\ncount = 3
            position = ['0.1001 * (i - 1)', '0.05 * i', '0.1 + (i == 1) * sqrt(0.04 - 0.1001^2)']
            shape = {{ kind = '{kind}', radius = 0.1, length = 1, axis = [0, 1, 0] }}"
        );
        assert!(largest_move(&text, &["steps=50"]) < 1e-6, "{kind}");
    }
}

/// Flush tiles of 0.7 m in two rows, each `ledge` higher than the one before.
fn tiles(ledge: f64) -> String {
    format!(
        "[[body]]\ncount = 20\nfixed = true
        position = ['0.7 * floor(i / 2)', '0.7 * (i % 2 - 0.5)', '{ledge} * floor(i / 2) - 0.1']
        shape = {{ kind = 'box', size = [0.7, 0.7, 0.2] }}\n"
    )
}

#[test]
fn every_shape_crosses_flush_tiles_as_it_crosses_a_plane() {
    for shape in [
        "kind = 'box', size = [0.3, 0.3, 0.2]",
        "kind = 'sphere', radius = 0.1",
        "kind = 'cylinder', radius = 0.2, length = 0.2",
        "kind = 'cylinder', radius = 0.1, length = 0.3, axis = [0, 1, 0]",
        "kind = 'capsule', radius = 0.1, length = 0.3, axis = [0, 1, 0]",
        "kind = 'ellipse', size = [0.2, 0.4, 0.2]",
    ] {
        for motion in ["velocity = [3, 0, 0]", "force = [3, 0, 0]"] {
            let mover = format!(
                "[[body]]\nname = 'mover'\nmass = 1\nposition = [0.2, 0, 0.1]\n{motion}
                shape = {{ {shape} }}"
            );
            for scheme in SCHEMES {
                let [on_tiles, on_plane] = [&tiles(0.0), FLOOR].map(|floor| {
                    let text = format!("{EXACT}friction = 0.2\nduration = 1.5\n{floor}{mover}");
                    body(&run_soundly(&text, &[scheme]), "mover").centre()
                });
                assert!(on_plane.x > 1.0);
                assert!(
                    (on_tiles - on_plane).norm() < 1e-4,
                    "{shape} {motion} {scheme}: {on_tiles} {on_plane}"
                );
            }
        }
    }
}

#[test]
fn a_box_slides_its_distance_over_tiles_but_stops_at_a_true_ledge() {
    let stop = |ledge: f64| {
        let text = format!(
            "{EXACT}friction = 0.25\nduration = 2\n{}
            [[body]]\nname = 'box'\nposition = [0, 0, 0.01]\nvelocity = [2, 0, 0]
            shape = {{ kind = 'box', size = [0.4, 0.4, 0.02] }}",
            tiles(ledge)
        );
        body(&run_soundly(&text, &[]), "box").centre().x
    };
    // Semi-implicit Euler falls short of v²/2μg by half a step's travel.
    assert_near(stop(0.0), 4.0 / (0.5 * GRAVITY) - 0.01, 1e-4);
    assert!(stop(0.005) < 0.2);
}

/// The velocity of a shape after it has flown past another at 20 m/s, this far to the side.
fn velocity_after_passing(shapes: [&str; 2], offset: f64, start: f64, law: &str) -> Vector {
    let [mover, obstacle] = shapes;
    let text = format!(
        "{EXACT}gravity = [0, 0, 0]\nduration = 0.1
        [[body]]\nfixed = true\nshape = {{ {obstacle} }}
        [[body]]\nname = 'mover'\nposition = [{start}, {offset}, 0]\nvelocity = [20, 0, 0]
        shape = {{ {mover} }}"
    );
    body(&run_soundly(&text, &[law]), "mover").velocity
}

#[test]
fn a_body_that_misses_another_keeps_its_velocity_and_one_that_grazes_it_does_not() {
    // Each reaches 0.1 m to the side.
    let shapes = [
        "kind = 'sphere', radius = 0.1",
        "kind = 'box', size = [0.1, 0.2, 0.3]",
        "kind = 'cylinder', radius = 0.1, length = 0.3",
        "kind = 'capsule', radius = 0.1, length = 0.3",
        "kind = 'ellipse', size = [0.4, 0.2, 0.3]",
    ];
    for pair in shapes
        .iter()
        .flat_map(|&mover| shapes.map(|obstacle| [mover, obstacle]))
    {
        for start in [-1.0, -1.05, -1.11, -1.17] {
            let change = |offset: f64, law: &str| {
                (velocity_after_passing(pair, offset, start, law) - Vector::x() * 20.0).norm()
            };
            assert_eq!(change(0.201, "law=coulomb"), 0.0, "{pair:?} from {start}");
            // Within the envelope, the relaxed law acts across a gap.
            assert_eq!(change(0.215, "law=relaxed"), 0.0, "{pair:?} from {start}");
            assert!(change(0.19, "law=coulomb") > 0.1, "{pair:?} from {start}");
        }
    }
}

#[test]
fn a_ball_glances_off_along_the_normal_at_which_it_strikes() {
    // The centres are 0.2 m apart and 0.1 m aside, so the normal is at 30° to the path.
    let text = format!(
        "{EXACT}gravity = [0, 0, 0]\nfriction = 0\nsteps = 1
        [[body]]\nfixed = true\nshape = {{ kind = 'sphere', radius = 0.1 }}
        [[body]]\nname = 'ball'\nposition = [-0.3, 0.1, 0]\nvelocity = [20, 0, 0]
        shape = {{ kind = 'sphere', radius = 0.1 }}"
    );
    let change = body(&run_soundly(&text, &[]), "ball").velocity - Vector::x() * 20.0;
    assert_near(change.y / change.norm(), 0.5, 1e-12);
}

#[test]
fn a_turning_blade_passes_a_post_and_a_floor_that_it_just_clears() {
    for obstacle in [
        "kind = 'plane'",
        "kind = 'sphere', radius = 0.1, position = [0, 0, -0.1]",
    ] {
        let text = format!(
            "{EXACT}gravity = [0, 0, 0]\n[[body]]\nfixed = true\nshape = {{ {obstacle} }}
            [[body]]\nname = 'blade'\nposition = [0, 0, 0.505]\nspin = [0, 37, 0]
            shape = {{ kind = 'box', size = [1, 0.1, 0.02] }}"
        );
        let blade = body(&run_soundly(&text, &[]), "blade");
        assert_eq!(blade.velocity, Vector::zeros(), "{obstacle}");
    }
}

#[test]
fn a_bullet_does_not_touch_a_ball_that_is_sheltered_from_it() {
    let ramp = "fixed = true\nrotation = [0, 1.2, 0]";
    for (shield, scheme) in [
        (ramp, SCHEMES[0]),
        (ramp, SCHEMES[1]),
        ("mass = 5", SCHEMES[1]),
    ] {
        let text = format!(
            "{EXACT}gravity = [0, 0, 0]\nfriction = 0\nsteps = 3
            [[body]]\n{shield}\nshape = {{ kind = 'box', size = [0.01, 3, 3] }}
            [[body]]\nname = 'sheltered'\nposition = [0.5, 0, 0]
            shape = {{ kind = 'sphere', radius = 0.05 }}
            [[body]]\nname = 'bullet'\nmass = 0.05\nposition = [-0.2, 0, 0]
            velocity = [100, 0, 0]\nshape = {{ kind = 'sphere', radius = 0.01 }}"
        );
        let end = run_soundly(&text, &[scheme]);
        assert_eq!(
            body(&end, "sheltered").velocity,
            Vector::zeros(),
            "{shield} {scheme}"
        );
    }
}
