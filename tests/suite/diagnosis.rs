//! `info`, against spectra that are known in closed form.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::support::TestDir;

fn info(problem: &Value) -> Value {
    let dir = TestDir::new();
    dir.write("p.json", problem.to_string());
    dir.run_ok("info p.json");
    dir.run_ok("info p.json --json").json()
}

fn suits(info: &Value, solver: &str) -> bool {
    let all_advice = info["solvers"].as_array().unwrap();
    let advice = all_advice.iter().find(|advice| advice["solver"] == solver);
    advice.unwrap()["suits"] == true
}

/// Chains of unilateral rows with N = tridiag(−1, 2, −1), in which every row stands twice.
fn doubled_chains(chains: usize, length: usize) -> Value {
    let rows = 2 * chains * length;
    let mut entries = Vec::new();
    for row in 0..rows {
        let first_of_chain = row - row % (2 * length);
        for column in first_of_chain..first_of_chain + 2 * length {
            match (row / 2).abs_diff(column / 2) {
                0 => entries.push(json!([row, column, 2])),
                1 => entries.push(json!([row, column, -1])),
                _ => {}
            }
        }
    }
    json!({
        "N": {"rows": rows, "columns": rows, "entries": entries},
        "r": vec![-1; rows],
        "blocks": vec!["unilateral"; rows],
    })
}

#[test]
fn conditioning_and_redundancy_match_the_closed_form() {
    for (chains, length, estimated, tolerance) in [(1, 200, false, 1e-8), (30, 50, true, 0.05)] {
        let found = info(&doubled_chains(chains, length));
        let spectrum = &found["spectrum"];
        let angle = PI / (2.0 * (length + 1) as f64);
        let error =
            |key: &str, expected: f64| (spectrum[key].as_f64().unwrap() / expected - 1.0).abs();
        assert!(
            error("condition", angle.tan().powi(-2)) < tolerance,
            "{spectrum}"
        );
        assert!(
            error("largest", 4.0 * angle.cos().powi(2)) < 1e-8,
            "{spectrum}"
        );
        // The sampling error is about √(rows/2), or 2.6% here.
        assert!(
            error("redundant_rows", (chains * length) as f64) < 2.0 * tolerance,
            "{spectrum}"
        );
        assert_eq!(spectrum["estimated"], estimated);
        assert_eq!(spectrum["indefinite"], false);
        assert_eq!(found["islands"], chains);
        assert!(!suits(&found, "pgs"));
        assert!(suits(&found, "ipm"));
    }
}

fn info_with_mass(mass: Value) -> Value {
    info(&json!({
        "M": mass, "D": [[1, 0], [0, 1]], "k": [-1, 0], "b": [0, 0], "mu": 0.5, "dimension": 2,
    }))
}

fn info_with_delassus(delassus: Value) -> Value {
    info(&json!({"N": delassus, "r": [-1, 0], "mu": 0.5, "dimension": 2}))
}

#[test]
fn a_triangular_or_indefinite_mass_is_named() {
    let triangular = info_with_mass(json!([[2, 1], [0, 2]]));
    assert_eq!(triangular["triangular_mass"], true);
    assert_eq!(triangular["definite_mass"], true);
    assert!(suits(&triangular, "socp"));

    let indefinite = info_with_mass(json!([[1, 2], [2, 1]]));
    assert_eq!(indefinite["definite_mass"], false);
    assert_eq!(indefinite["spectrum"]["indefinite"], true);
    assert!(!suits(&indefinite, "socp"));
}

#[test]
fn an_unsymmetric_slightly_indefinite_or_empty_n_is_named() {
    let unsymmetric = info_with_delassus(json!([[2, 1], [0, 2]]));
    assert!(unsymmetric["definite_mass"].is_null());
    assert!(!suits(&unsymmetric, "apgd"));
    assert!(suits(&unsymmetric, "nsgs"));

    let indefinite = info_with_delassus(json!([[1, 0], [0, -5e-4]]));
    assert_eq!(indefinite["spectrum"]["indefinite"], true);
    assert_eq!(indefinite["spectrum"]["redundant_rows"], 0);

    let empty = info(&json!({"N": [], "r": [], "mu": 0.5}));
    assert!(empty["spectrum"].is_null());
}
