//! `friction` along whole motions: scenes and recorded sequences.

use std::f64::consts::{PI, TAU};

use serde_json::Value;

use crate::support::{AssertText, TestDir};

const MU: f64 = 0.4;
const HEADING: f64 = PI / 6.0;

/// A heavy block at rest, and a light one that is pushed at 30° to x and comes to rest.
const PUSH: &str = r#"
duration = 0.5
friction = 0.4

[[body]]
fixed = true
shape = { kind = "plane" }

[[body]]
name = "anvil"
mass = 10000
position = [-5, 0, 0.1]
shape = { kind = "box", size = [1, 1, 0.2] }

[[body]]
name = "puck"
mass = 1
position = [0, 0, 0.1]
velocity = ["1.5 * cos(30 * deg)", "1.5 * sin(30 * deg)", 0]
shape = { kind = "box", size = [1, 1, 0.2] }
"#;

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

fn coulomb_pyramids(motion: &Value) -> Vec<&Value> {
    let models = motion["models"].as_array().unwrap().iter();
    models
        .filter(|model| model["law"] == "coulomb" && model["facets"].is_u64())
        .collect()
}

fn needed(motion: &Value) -> Vec<&str> {
    let recommendations = motion["recommendations"].as_array().unwrap().iter();
    recommendations
        .map(|found| found["facets_needed"].as_str().unwrap())
        .collect()
}

/// A sliding block feels the pyramid's edge d that is nearest to its direction s. So one step errs
/// by μgh‖d − s‖, where the floor changes its velocity by gh√(1 + μ²).
fn sliding_blocks_error(pyramid: &Value, turn: f64) -> f64 {
    let facet = TAU / number(&pyramid["facets"]);
    let is_outer = pyramid["fit"] == "outer";
    let length = if is_outer {
        1.0 / (facet / 2.0).cos()
    } else {
        1.0
    };
    let first_edge = turn.to_radians() + if is_outer { facet / 2.0 } else { 0.0 };
    let past_an_edge = (HEADING - first_edge).rem_euclid(facet);
    let angle = past_an_edge.min(facet - past_an_edge);
    MU * (length * angle.cos() - 1.0).hypot(length * angle.sin()) / MU.hypot(1.0)
}

#[test]
fn a_sliding_blocks_errors_are_the_closed_forms_and_the_headline_agrees_with_the_drift() {
    let dir = TestDir::new();
    dir.write("push.toml", PUSH);
    let output =
        dir.run_ok("friction --scene push.toml --facets 4,5,16,64 --target-error 0.03 --out f");
    output
        .stdout
        .assert_contains("64 (inner fit), 64 (outer fit)");
    output.stdout.assert_contains("at step 1 on \"puck\"");
    output.stdout.assert_lacks("sphere-stack");
    let study = dir.read_json("f/results.json");
    assert_eq!(study["problems"], serde_json::json!([]));

    let motion = &study["motions"][0];
    let pyramids = coulomb_pyramids(motion);
    assert_eq!(pyramids.len(), 8);
    let path = 1.5_f64.powi(2) / (2.0 * MU * 9.81);
    for pyramid in pyramids {
        let unturned = sliding_blocks_error(pyramid, 0.0);
        assert!(
            (number(&pyramid["turns"][0]["error"]) - unturned).abs() < 1e-6,
            "{pyramid}"
        );
        // The worst slide is half-way between two edges.
        let half_facet = 180.0 / number(&pyramid["facets"]);
        let worst = sliding_blocks_error(pyramid, 30.0)
            .max(sliding_blocks_error(pyramid, 30.0 + half_facet));
        assert!(
            (number(&pyramid["error"]) / worst - 0.98).abs() < 0.021,
            "{pyramid}"
        );
        // Friction that errs by a share of itself moves the end by about that share of the path.
        let friction_error = unturned * MU.hypot(1.0) / MU;
        let drift = number(&pyramid["drift"]["distance"]);
        assert!(
            (0.1..2.0).contains(&(drift / (friction_error * path))),
            "{pyramid}"
        );
    }
    assert!(number(&motion["nudges"][0]["drift"]["distance"]) < 1e-8);
    for plot in ["cost", "turns", "step-errors", "drift"] {
        assert!(dir.path(&format!("f/{plot}.svg")).exists(), "{plot}");
    }
}

#[test]
fn a_free_run_on_a_turned_square_slides_straight_along_its_edge() {
    // A turn of 45° is the worst for a slide along x, and lays a side across it. The block then has
    // 1/√2 of its friction, and slides √2 times as far.
    let line =
        "friction --scene incline --set angle=0 --set speed=2 --set duration=0.7 --facets 4 --json";
    let study = TestDir::new().run_ok(line).json();
    let square = coulomb_pyramids(&study["motions"][0])[0];
    assert!(number(&square["drift"]["distance"]) < 1e-8);
    assert!((number(&square["turn"]) - 45.0).abs() < 2.0, "{square}");
    let path = 2.0_f64.powi(2) / (2.0 * 0.5 * 9.81);
    let further = number(&square["turned_drift"]["distance"]) / path;
    assert!((further - (2.0_f64.sqrt() - 1.0)).abs() < 0.01, "{square}");
}

/// The motion of a scene with this text.
fn study_of(scene: &str, flags: &str) -> Value {
    let dir = TestDir::new();
    dir.write("scene.toml", scene);
    let study = dir.run_ok(&format!("friction --scene scene.toml {flags} --json"));
    study.json()["motions"][0].clone()
}

#[test]
fn a_whirling_pendulum_elsewhere_leaves_the_blocks_errors() {
    let mut scene = PUSH.to_owned();
    for x in [10, 20, 30] {
        scene += &format!(
            r#"
[[body]]
name = "bob {x}"
mass = 1
position = [{x}.2, 0, 3]
velocity = [0, 10, 0]
shape = {{ kind = "sphere", radius = 0.05 }}

[[joint]]
kind = "ball"
bodies = ["ground", "bob {x}"]
anchor = [{x}, 0, 3]
"#
        );
    }
    let motion = study_of(&scene, "--facets 8 --rotations 0");
    for pyramid in coulomb_pyramids(&motion) {
        let expected = sliding_blocks_error(pyramid, 0.0);
        assert!(
            (number(&pyramid["error"]) - expected).abs() < 1e-5,
            "{pyramid}"
        );
    }
    let headline = motion["headline"].as_str().unwrap();
    headline.assert_contains("with the pyramid unturned");
}

/// A block on ice, whose errors in one step are small beside what the floor gives it.
fn icy_slide(heading: f64) -> String {
    format!(
        r#"
duration = 3
step = 0.02
friction = 0.02

[[body]]
fixed = true
shape = {{ kind = "plane" }}

[[body]]
position = [0, 0, 0.1]
velocity = ["0.5 * cos({heading} * deg)", "0.5 * sin({heading} * deg)", 0]
shape = {{ kind = "box", size = [1, 1, 0.2] }}
"#
    )
}

#[test]
fn neither_the_heading_nor_a_marble_elsewhere_excuses_a_drift() {
    let marble = r#"
[[body]]
position = [10, 10, 0.008]
shape = { kind = "sphere", radius = 0.008 }
"#;
    // A slide along an edge of 8 facets has no drift, and one 22.5° off is bent by a tenth.
    for scene in [icy_slide(0.0), icy_slide(13.0), icy_slide(0.0) + marble] {
        let motion = study_of(&scene, "--facets 8");
        assert!(number(&coulomb_pyramids(&motion)[0]["error"]) < 0.01);
        assert_eq!(needed(&motion)[0], "over 8");
    }
}

#[test]
fn a_planar_slide_tells_the_laws_apart_and_takes_no_facets() {
    let scene = r#"
planar = true
duration = 0.3
friction = 0.4

[[body]]
fixed = true
shape = { kind = "plane" }

[[body]]
position = [0, 0.1]
velocity = [3, 0]
shape = { kind = "box", size = [1, 0.2] }
"#;
    let motion = study_of(scene, "--facets 4");
    assert_eq!(motion["sliding_steps"], motion["steps"]);
    assert!(needed(&motion).is_empty());
    let relaxed = &motion["models"][1];
    assert_eq!(relaxed["law"], "relaxed");
    assert!(number(&relaxed["error"]) > 1.0, "{relaxed}");
}

#[test]
fn a_scene_at_rest_gets_no_recommendation() {
    let dir = TestDir::new();
    let output =
        dir.run_ok("friction --scene incline --set angle=0 --set steps=20 --facets 4,8 --out f");
    output
        .stdout
        .assert_contains("cannot tell the models apart, and recommends nothing");
    assert_eq!(
        needed(&dir.read_json("f/results.json")["motions"][0]),
        ["cannot tell"; 4]
    );

    // Nor does its last step alone.
    let line = "friction scene:incline;angle=0;steps=2 --facets 4,8 --rotations 1 --out g";
    let output = dir.run_ok(line);
    output.stdout.assert_contains("recommends nothing");
    output.stderr.assert_contains("last step alone");
}

#[test]
fn small_errors_that_add_up_are_not_enough() {
    // The cone holds the block. On 16 facets it creeps, by under 1% of gh in each step.
    let line = "friction --scene incline --set angle=26.5 --facets 16";
    let output = TestDir::new().run_ok(line);
    output.stdout.assert_contains("no: drifts");
    output.stdout.assert_contains("recommends nothing");
}

#[test]
fn a_sequence_has_its_scenes_errors_unless_the_relaxed_law_recorded_it() {
    let dir = TestDir::new();
    dir.write("push.toml", PUSH);
    dir.run_ok("simulate push.toml -s auto --law coulomb --record exact");
    dir.run_ok("simulate push.toml --record relaxed");
    let output =
        dir.run_ok("friction exact relaxed --facets 4,64 --target-error 0.03 --rotations 0 --json");
    output
        .stderr
        .assert_contains("relaxed: it was recorded under the relaxed law");
    let study = output.json();
    let exact = &study["motions"][0];
    assert_eq!(needed(exact)[..2], ["64", "64"]);
    for pyramid in coulomb_pyramids(exact) {
        assert!((number(&pyramid["error"]) - sliding_blocks_error(pyramid, 0.0)).abs() < 1e-5);
        assert_eq!(pyramid["body"], "moving body 2");
        assert!(pyramid["drift"].is_null());
    }
    for found in study["motions"][1]["recommendations"].as_array().unwrap() {
        assert!(found["facets"].is_null(), "{found}");
    }
}

#[test]
fn a_motion_that_cannot_be_solved_to_its_end_gets_no_recommendation() {
    let line = "friction --scene incline --facets 4096 --rotations 0 --time-limit 1e-9 --json";
    let output = TestDir::new().run_ok(line);
    output.stderr.assert_contains("could not be solved");
    let motion = &output.json()["motions"][0];
    assert_eq!(needed(motion), ["unknown"; 4]);
    assert!(coulomb_pyramids(motion)[0]["drift"].is_null());
}

#[test]
fn the_coulomb_datasets_slide() {
    for dataset in [
        "sphere-stack-coulomb",
        "brazil-nut-coulomb",
        "forklift-coulomb",
    ] {
        let line = format!("friction {dataset} --facets 4 --rotations 0 --json");
        let errors = &TestDir::new().run_ok(&line).json()["problems"][0];
        assert!(
            number(&errors["sliding_contacts"]) > 0.1 * number(&errors["contacts"]),
            "{errors}"
        );
        assert!(
            errors["points"][0]["best"]["solver"].is_string(),
            "{errors}"
        );
    }
}
