//! `friction`: the cone against its pyramids.

use serde_json::Value;

use crate::support::{AssertText, TestDir, quoted, shared};

/// The errors on the study's first problem, for pyramids of so many facets or for the cone.
fn errors_with(study: &Value, facets: Option<u64>) -> Vec<f64> {
    let points = study["problems"][0]["points"].as_array().unwrap();
    let matching = points
        .iter()
        .filter(|point| point["facets"].as_u64() == facets);
    matching
        .map(|point| point["error"].as_f64().unwrap())
        .collect()
}

#[test]
fn the_study_finds_a_sliding_contacts_closed_form() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,5,5], "mu": 0.5}"#,
    );
    let output = dir.run_ok(
        "friction p.json --facets 4,8,64 --target-error 0.004 --rotations 6 --scene incline \
         --set steps=20 --out f",
    );
    let recommends_64 = |line: &str| {
        let words = line.split_whitespace().take(4);
        words.eq(["p.json", "coulomb", "inner", "64"])
    };
    assert!(
        output.stdout.lines().any(recommends_64),
        "{}",
        output.stdout
    );
    output.stdout.assert_contains("Missing: 0");

    // Between two edges a square has cos 45° of the cone's friction. An octagon has an edge there.
    let study = dir.read_json("f/results.json");
    let of_square = 0.5 * (1.0 - 0.5_f64.sqrt()) / 51.0_f64.sqrt();
    assert!((errors_with(&study, Some(4))[0] - of_square).abs() < 1e-8);
    assert!(errors_with(&study, Some(8))[0] < 1e-8);
    assert!(errors_with(&study, Some(8))[1] > 1e-4);
    assert!(errors_with(&study, None).iter().all(|&error| error < 1e-8));
}

#[test]
#[ignore = "needs ../shared"]
fn in_one_frame_of_a_corpus_file_the_error_need_not_fall_with_the_facets() {
    let file = shared("corpus/3d/Rover11035.dat");
    let flags = "--facets 4,8,16,32 --rotations 0 --scene incline --json";
    let line = format!("friction {} {flags}", quoted(file));
    let study = TestDir::new().run(&line).json();
    let points = &study["problems"][0]["points"];
    for (index, known) in (1..).zip([0.29, 0.0096, 0.023, 0.023]) {
        let error = points[index]["error"].as_f64().unwrap();
        assert!((error / known - 1.0).abs() < 0.02, "{study}");
    }
}
